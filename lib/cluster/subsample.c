#include "cluster/subsample.h"

#include "cluster/pipeline.h"

/* Selection sampling (Knuth's algorithm S). */
spectral_status draw_rows(spectral_context *ctx, random_stream stream, int64_t rows, int64_t count,
                          int32_t *sample)
{
    spectral_status status = SPECTRAL_OK;
    for (int64_t row = 0, drawn = 0; !status && drawn < count; status = checkpoint_at(ctx, row++))
        if (random_below(&stream, rows - row) < count - drawn)
            sample[drawn++] = (int32_t)row;
    return status;
}

spectral_status points_of_rows(spectral_context *ctx, const features *data, const int32_t *rows,
                               int64_t count, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *points = NULL;
    if (!data->point)
        return matrix_select_rows(ctx, data->points, rows, count, data->points->type, out);
    int32_t *point = pool_array(&scratch, count, sizeof *point);
    double *weights = pool_array(&scratch, count, sizeof *weights);
    if (!point || !weights)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count; i++) {
        point[i] = data->point[rows[i]];
        weights[i] = row_weight(data->rows, rows[i]);
    }
    spectral_status status =
        matrix_select_rows(ctx, data->points, point, count, data->points->type, &points);
    if (status)
        return status;
    points->weights = pool_adopt(&points->handle.pool, weights);
    *out = handle_retain(points);
    return SPECTRAL_OK;
}

/* The rows keep the scaling that was fitted on all of them. */
static spectral_status cluster_some_features(spectral_context *ctx, const cluster_input *given,
                                             method_request request, const int32_t *rows,
                                             int64_t count, spectral_clustering **out)
{
    OWNED spectral_matrix *points = NULL;
    OWNED features *merged = NULL;
    const features *data = given->request.data;
    spectral_status status = points_of_rows(ctx, data, rows, count, &points);
    if (!status && data->point)
        status = features_of_mapped(ctx, points, data->by_cosine, &merged);
    if (status)
        return status;
    features unmerged = {.rows = points, .points = points, .by_cosine = data->by_cosine};
    request.data = merged ? merged : &unmerged;
    request.rows = points;
    return given->method(ctx, &request, out);
}

static spectral_status cluster_some_distances(spectral_context *ctx, const cluster_input *given,
                                              method_request request, const int32_t *rows,
                                              int64_t count, spectral_clustering **out)
{
    OWNED spectral_matrix *distances = NULL;
    spectral_status status = select_distances(ctx, request.rows, rows, count, &distances);
    request.rows = distances;
    return status ? status : given->method(ctx, &request, out);
}

spectral_status cluster_some_rows(spectral_context *ctx, const cluster_input *given,
                                  const int32_t *rows, int64_t count,
                                  const spectral_options *options, spectral_clustering **out)
{
    method_request request = given->request;
    request.options = options;
    request.counts.each = false;
    request.counts = count_request_within(ctx, request.counts, count);
    if (request.data)
        return cluster_some_features(ctx, given, request, rows, count, out);
    if (!given->graph)
        return cluster_some_distances(ctx, given, request, rows, count, out);
    OWNED spectral_graph *part = NULL;
    spectral_status status = graph_subgraph(ctx, given->graph, rows, count, &part);
    return status ? status : cluster_vertices(ctx, part, NULL, &request.counts, options, out);
}
