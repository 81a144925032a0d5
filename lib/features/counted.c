#include "features/counted.h"

#include "neighbors/neighbors.h"

static spectral_status find_nearest_counted(spectral_context *ctx, const spectral_matrix *points,
                                            const features *data, spectral_neighbors **out)
{
    OWNED spectral_matrix *others = NULL;
    OWNED spectral_matrix *mapped = NULL;
    spectral_status status = matrix_copy_rows(ctx, points, points->by_weight + points->counted,
                                              points->rows - points->counted, &others);
    if (!status)
        status = feature_map_apply(ctx, data->map, others, &mapped);
    if (status)
        return status;
    neighbor_request request = {
        data->rows, mapped, data->by_cosine ? SPECTRAL_METRIC_COSINE : SPECTRAL_METRIC_EUCLIDEAN,
        .count = 1};
    mute_begin(ctx);
    status = neighbors_search(ctx, &request, NULL, out);
    mute_end(ctx);
    return status;
}

spectral_status features_of_counted_rows(spectral_context *ctx, const spectral_matrix *points,
                                         const spectral_options *options, features **out)
{
    if (!points->by_weight)
        return features_of_points(ctx, points, options, out);
    OWNED spectral_matrix *counted = NULL;
    OWNED features *data = NULL;
    OWNED spectral_neighbors *nearest = NULL;
    spectral_status status =
        matrix_copy_rows(ctx, points, points->by_weight, points->counted, &counted);
    if (!status)
        status = features_of_points(ctx, counted, options, &data);
    if (!status)
        status = find_nearest_counted(ctx, points, data, &nearest);
    if (status)
        return status;
    data->given_rows = points->rows;
    data->stand_in = pool_array(&data->handle.pool, points->rows, sizeof *data->stand_in);
    if (!data->stand_in)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t i = 0; i < points->rows; i++)
        data->stand_in[points->by_weight[i]] =
            i < points->counted ? i : nearest->index[i - points->counted];
    note_number(ctx, "rows_of_weight_zero", (double)(points->rows - points->counted));
    *out = handle_retain(data);
    return SPECTRAL_OK;
}

int32_t *spread_to_given_rows(pool *owner, const features *data, const int32_t *values)
{
    int32_t *spread = pool_array(owner, given_rows(data), sizeof *spread);
    for (int32_t row = 0; spread && row < given_rows(data); row++) {
        int32_t own = data->stand_in ? data->stand_in[row] : row;
        spread[row] = values ? values[own] : own;
    }
    return spread;
}
