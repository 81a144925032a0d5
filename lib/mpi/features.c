#include "mpi/features.h"

#include "core/random.h"
#include "features/dequantize.h"
#include "hierarchy/cell_graph.h"
#include "model/model.h"
#include "mpi/samples.h"

/* The feature map is fitted on a sample of FITTED_VALUES values, within these bounds on its
 * rows. */
enum { FITTED_VALUES = 1 << 22, FEWEST_FITTED = 1 << 11, MOST_FITTED = 1 << 15 };
/* The model's sample has about this many rows of a small cluster, or all of them. */
enum { REFERENCES_A_CLUSTER = 64 };

static spectral_status warn_of_gaps(team *all, const spectral_matrix *points)
{
    double gaps = 0;
    for (int64_t row = 0; row < points->rows; row++)
        for (int64_t j = 0; j < points->columns; j++)
            gaps += isnan(real_at(row_values(points, row), points->type, j)) != 0;
    spectral_status status = team_allreduce(all, MPI_SUM, &gaps, 1);
    warn(all->ctx, "%.0f missing values were filled from similar rows", gaps);
    return status;
}

/* A rank without rows takes the shape of its features from those of the sample. */
static spectral_status map_rows(spectral_context *ctx, const feature_map *map,
                                const spectral_matrix *points, const spectral_matrix *sample,
                                spectral_matrix **out)
{
    OWNED spectral_matrix *mapped = NULL;
    OWNED spectral_matrix *dense = NULL;
    spectral_status status = feature_map_apply(ctx, map, points->rows ? points : sample, &mapped);
    if (!status)
        status = store_rows(ctx, mapped, STORAGE_DENSE, &dense);
    if (status)
        return status;
    return points->rows ? matrix_alias(ctx, dense, out)
                        : matrix_select_rows(ctx, dense, NULL, 0, dense->type, out);
}

/* Dequantization noise is a function of a row's values, so equal rows stay equal and can be merged
 * later. */
static spectral_status make_points(spectral_context *ctx, const features *data,
                                   spectral_matrix **out)
{
    const spectral_matrix *rows = data->rows;
    if (data->by_cosine)
        return matrix_unit_rows(ctx, rows, NULL, rows->rows, rows->type, out);
    if (!data->map->jitter)
        return matrix_alias(ctx, rows, out);
    spectral_status status = matrix_select_rows(ctx, rows, NULL, rows->rows, rows->type, out);
    return status ? status : dequantize(ctx, data->map->jitter, *out);
}

spectral_status features_across(const halo *rows, const spectral_matrix *points,
                                const spectral_options *options, features **out)
{
    spectral_context *ctx = rows->all->ctx;
    OWNED spectral_matrix *sample = NULL;
    OWNED spectral_matrix *mapped = NULL;
    OWNED spectral_matrix *distinct = NULL;
    OWNED feature_map *map = NULL;
    OWNED features *data = handle_create(ctx, sizeof *data);
    int64_t wanted = CLAMP(FITTED_VALUES / points->columns, FEWEST_FITTED, MOST_FITTED);
    spectral_status status =
        data ? allgather_sample(rows, points, wanted, 0, &sample) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    sample->has_gaps = points->has_gaps;
    status = feature_map_fit(ctx, sample, rows->total, options, &map);
    if (!status && points->has_gaps)
        status = warn_of_gaps(rows->all, points);
    if (!status)
        status = map_rows(ctx, map, points, sample, &mapped);
    if (status)
        return status;
    data->map = handle_hold(&data->handle, map);
    data->rows = handle_hold(&data->handle, mapped);
    data->by_cosine = map->by_cosine;
    status = make_points(ctx, data, &distinct);
    data->points = handle_hold(&data->handle, distinct);
    if (!status)
        *out = handle_retain(data);
    return status;
}

/* A uniform sample, with small clusters oversampled. Returns how many rows it lists. */
static int64_t draw_references(const halo *rows, const spectral_clustering *result, int64_t columns,
                               int32_t *listed)
{
    double rate = (double)point_sample_size(columns) / (double)rows->total;
    int64_t count = 0;
    for (int32_t row = 0; row < rows->own; row++) {
        double least = REFERENCES_A_CLUSTER / (double)result->sizes[result->labels[row]];
        random_stream stream = random_open(0, (uint64_t)halo_global_index(rows, row));
        listed[count] = row;
        count += random_uniform(&stream) < MAX(rate, least);
    }
    return count;
}

spectral_status attach_model_across(const halo *rows, const features *data, bool keeps_rows,
                                    spectral_clustering *result)
{
    team *all = rows->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    OWNED spectral_matrix *references = NULL;
    OWNED spectral_cluster_model *model = NULL;
    int32_t *listed = pool_array(&scratch, rows->own, sizeof *listed);
    if (!listed)
        return SPECTRAL_ERR_MEMORY;
    int64_t count = draw_references(rows, result, data->rows->columns, listed);
    spectral_status status = allgather_points(all, data->rows, listed, count, &references);
    if (status)
        return status;
    model_source source = {references, data->by_cosine, .count = result->count,
                           .keeps_rows = keeps_rows};
    source.labels = allgather_listed(&scratch, all, result->labels, sizeof(int32_t), listed, count);
    if (!source.labels)
        return SPECTRAL_ERR_MEMORY;
    source.strays = allgather_listed(&scratch, all, result->strays, 1, listed, count);
    status = source.strays ? model_create(all->ctx, &source, &model) : SPECTRAL_ERR_MEMORY;
    if (!status && !keeps_rows)
        status = model_warn_of_missing_clusters(all->ctx, model);
    if (!status)
        status = model_set_map(all->ctx, model, data->map, keeps_rows);
    if (status)
        return status;
    result->model = handle_hold(&result->handle, model);
    return SPECTRAL_OK;
}
