#include "cluster/graphs.h"

#include "graph/adaptive.h"

#include <spectral/cluster.h>

/* The bytes for each neighbour while the graph is built. */
enum { LISTED_BYTES = 20 };

static spectral_status graph_from_options(spectral_context *ctx, const features *data,
                                          const spectral_options *options, spectral_graph **out)
{
    spectral_options derived = options_derive(options);
    option_suggest(&derived, SPECTRAL_OPT_GRAPH_PRECISION, SPECTRAL_PRECISION_SINGLE);
    if (!option_is_set(&derived, SPECTRAL_OPT_SIGMA))
        option_suggest(&derived, SPECTRAL_OPT_SIMILARITY,
                       data->by_cosine ? SPECTRAL_SIMILARITY_COSINE : SPECTRAL_SIMILARITY_LOCAL);
    if (data->by_cosine && option_is_set(&derived, SPECTRAL_OPT_PRESET))
        option_suggest(&derived, SPECTRAL_OPT_GRAPH, SPECTRAL_GRAPH_FULL);
    if (option_int(ctx, &derived, SPECTRAL_OPT_SIMILARITY) == SPECTRAL_SIMILARITY_CORRELATION)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the correlation compares columns, not rows: make its graph first, and "
                    "cluster that");
    return spectral_graph_from_points(ctx, data->points, &derived, out);
}

spectral_status graph_of_features(spectral_context *ctx, const features *data,
                                  const spectral_options *options, spectral_graph **out)
{
    const spectral_matrix *points = data->points;
    /* For dense rows, the feature stage has already applied the cosine by scaling them to unit
     * length. So that option alone does not rule out the default graph. */
    spectral_options rest = options_derive(options);
    if (data->by_cosine && !points->start && !option_is_set(options, SPECTRAL_OPT_GRAPH) &&
        option_int(ctx, options, SPECTRAL_OPT_SIMILARITY) == SPECTRAL_SIMILARITY_COSINE)
        option_unset(&rest, SPECTRAL_OPT_SIMILARITY);
    bool is_specified =
        option_is_set(options, SPECTRAL_OPT_PRESET) || option_is_set(options, SPECTRAL_OPT_CENTER);
    bool documents = data->by_cosine && points->start;
    if (is_specified ||
        !(documents ? points_ask_adaptive(ctx, points, &rest) : options_ask_adaptive(ctx, &rest)))
        return graph_from_options(ctx, data, options, out);

    double listed = (double)points->rows * (double)adaptive_neighbors(ctx, points->rows, options);
    spectral_status status =
        memory_require(ctx, LISTED_BYTES * listed,
                       "at the least, clustering %" PRId64 " distinct rows", points->rows);
    return status ? status : adaptive_graph_of_points(ctx, points, options, out);
}

spectral_status find_row_vertices(pool *owner, const spectral_graph *graph, const int32_t *point,
                                  int64_t rows, const int32_t **vertex)
{
    *vertex = point;
    if (!graph->geometry || !graph->geometry->point)
        return SPECTRAL_OK;
    int32_t *of_point = pool_array(owner, graph->n, sizeof *of_point);
    int32_t *of_row = point ? pool_array(owner, rows, sizeof *of_row) : of_point;
    if (!of_point || !of_row)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t i = 0; i < graph->n; i++)
        of_point[graph->geometry->point[i]] = i;
    for (int64_t row = 0; point && row < rows; row++)
        of_row[row] = of_point[point[row]];
    *vertex = of_row;
    return SPECTRAL_OK;
}
