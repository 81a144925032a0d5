/* 2D layouts of rows: features → neighbour graph → coordinates. */
#include "cluster/layouts.h"

#include "cluster/graphs.h"
#include "features/counted.h"
#include "graph/adaptive.h"
#include "layout/layout.h"
#include "layout/sample.h"
#include "metrics/labels.h"

#include <spectral/layout.h>

/* If a graph has more edges than this for each sampled vertex, only the sample is laid out. */
enum { EDGES_PER_SAMPLED_VERTEX = 100 };

/* Documents are clustered on all pairs, but a layout needs neighbours. */
static spectral_options prefer_neighbors(spectral_context *ctx, int64_t rows,
                                         const spectral_options *options)
{
    spectral_options derived = options_derive(options);
    if (!option_is_set(options, SPECTRAL_OPT_EPSILON))
        option_suggest(&derived, SPECTRAL_OPT_NEIGHBORS,
                       (double)adaptive_neighbors(ctx, rows, options));
    return derived;
}

/* `point` is each of `rows` rows' point, or NULL where they are the same. */
static spectral_status layout_rows(spectral_context *ctx, const spectral_graph *graph,
                                   const int32_t *point, int64_t rows,
                                   const spectral_options *options, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *coordinates = NULL;
    const int32_t *vertex = NULL;
    spectral_status status = layout_vertices(ctx, graph, options, &coordinates);
    if (!status)
        status = find_row_vertices(&scratch, graph, point, rows, &vertex);
    return status ? status : matrix_spread_rows(ctx, coordinates, vertex, rows, out);
}

static spectral_status layout_features(spectral_context *ctx, const features *data,
                                       const spectral_options *options, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *graph = NULL;
    const int32_t *point = spread_to_given_rows(&scratch, data, data->point);
    if (!point)
        return SPECTRAL_ERR_MEMORY;
    spectral_options derived = prefer_neighbors(ctx, data->points->rows, options);
    spectral_status status = graph_of_features(ctx, data, &derived, &graph);
    return status ? status : layout_rows(ctx, graph, point, given_rows(data), &derived, out);
}

static spectral_status layout_graph(spectral_context *ctx, const spectral_graph *graph,
                                    const spectral_options *options, spectral_matrix **out)
{
    const spectral_graph *ordered = graph->reordered ? graph->reordered : graph;
    return layout_rows(ctx, ordered, NULL, graph->n, options, out);
}

typedef struct row_sample {
    int32_t *rows;
    int64_t count;
    const int32_t *labels;    /* of all rows */
    spectral_options options; /* the seed alone */
    bool used_labels;
} row_sample;

static spectral_status layout_sampled_points(spectral_context *ctx, const features *data,
                                             bool by_cosine, const row_sample *sample,
                                             spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *points = NULL;
    OWNED features *distinct = NULL;
    int32_t *rows = pool_copy(&scratch, sample->rows, sample->count, sizeof *rows);
    if (!rows)
        return SPECTRAL_ERR_MEMORY;
    if (data->stand_in)
        labels_compose(rows, sample->count, data->stand_in);
    spectral_status status = points_of_rows(ctx, data, rows, sample->count, &points);
    if (!status)
        status = features_of_mapped(ctx, points, by_cosine, &distinct);
    return status ? status : layout_features(ctx, distinct, &sample->options, out);
}

static spectral_status layout_sampled_network(spectral_context *ctx, const spectral_graph *graph,
                                              row_sample *sample, spectral_matrix **out)
{
    OWNED spectral_matrix *points = NULL;
    OWNED features *distinct = NULL;
    sample->used_labels = true;
    spectral_status status = diffuse_labels(ctx, graph, sample->labels, sample->rows, sample->count,
                                            option_seed(ctx, &sample->options), &points);
    if (!status)
        status = features_of_mapped(ctx, points, false, &distinct);
    return status ? status : layout_features(ctx, distinct, &sample->options, out);
}

/* Few edges of a sparse graph have both ends in a sample. So the whole graph is laid out, unless it
 * is large. */
static spectral_status layout_sampled_vertices(spectral_context *ctx, const spectral_graph *graph,
                                               row_sample *sample, spectral_matrix **out)
{
    OWNED spectral_graph *part = NULL;
    OWNED spectral_matrix *coordinates = NULL;
    const int64_t *start = graph->edges.start;
    if (sample->count == graph->n ||
        (start && start[graph->n] / 2 <= EDGES_PER_SAMPLED_VERTEX * sample->count)) {
        spectral_status status = layout_graph(ctx, graph, &sample->options, &coordinates);
        return status ? status
                      : matrix_spread_rows(ctx, coordinates, sample->rows, sample->count, out);
    }
    bool is_mesh = graph->geometry || graph->reordered;
    spectral_status status =
        start && !is_mesh ? graph_is_mesh_like(ctx, graph, &is_mesh) : SPECTRAL_OK;
    if (status)
        return status;
    if (start && !is_mesh)
        return layout_sampled_network(ctx, graph, sample, out);
    status = (start ? contract_around_sample : graph_subgraph)(ctx, graph, sample->rows,
                                                               sample->count, &part);
    return status ? status : layout_graph(ctx, part, &sample->options, out);
}

static spectral_status layout_sampled_items(spectral_context *ctx, const spectral_matrix *distances,
                                            row_sample *sample, spectral_matrix **out)
{
    OWNED spectral_graph *graph = NULL;
    spectral_options options = options_derive(NULL);
    option_force(&options, SPECTRAL_OPT_DISTANCES, 1);
    option_force(&options, SPECTRAL_OPT_ASYMMETRY, SPECTRAL_ASYMMETRY_MEAN);
    spectral_status status = spectral_graph_from_matrix(ctx, distances, &options, &graph);
    return status ? status : layout_sampled_vertices(ctx, graph, sample, out);
}

spectral_status keep_layout(spectral_context *ctx, const cluster_input *given,
                            spectral_clustering *result)
{
    OWNED spectral_matrix *coordinates = NULL;
    const method_request *request = &given->request;
    uint64_t seed = option_seed(ctx, request->options);
    int64_t most = option_int(ctx, request->options, SPECTRAL_OPT_LAYOUT_ROWS);
    row_sample sample = {.count = most ? MIN(most, result->rows) : result->rows,
                         .labels = result->labels,
                         .options = options_derive(NULL)};
    option_force(&sample.options, SPECTRAL_OPT_SEED, (double)seed);
    sample.rows = pool_array(&result->handle.pool, sample.count, sizeof *sample.rows);
    if (!sample.rows)
        return SPECTRAL_ERR_MEMORY;
    stage_begin(ctx, "layout");
    spectral_status status =
        draw_rows(ctx, random_open(seed, 0), result->rows, sample.count, sample.rows);
    if (status)
        return status;

    mute_begin(ctx);
    if (given->graph)
        status = layout_sampled_vertices(ctx, given->graph, &sample, &coordinates);
    else if (request->data)
        status =
            layout_sampled_points(ctx, request->data, request->by_cosine, &sample, &coordinates);
    else
        status = layout_sampled_items(ctx, request->rows, &sample, &coordinates);
    mute_end(ctx);
    if (sample.used_labels)
        note_text(ctx, "layout_of", "diffused labels");
    result->layout = handle_hold(&result->handle, coordinates);
    result->layout_rows = sample.rows;
    return status;
}

/* One of `points` and `texts` is set. */
static spectral_status layout_data(spectral_context *ctx, const spectral_matrix *points,
                                   const spectral_texts *texts, const spectral_options *options,
                                   spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED features *data = NULL;
    spectral_options derived = prefer_neighbors(ctx, points ? points->rows : texts->count, options);
    spectral_status status = points ? features_of_counted_rows(ctx, points, &derived, &data)
                                    : features_of_texts(ctx, texts, &derived, &data);
    if (!status)
        status = layout_features(ctx, data, options, out);
    if (!status)
        options_warn_unused(ctx, options, EVERY_TOPIC);
    return status;
}

spectral_status spectral_layout_points(spectral_context *ctx, const spectral_matrix *points,
                                       const spectral_options *options, spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, points);
    return status ? status : layout_data(ctx, points, NULL, options, out);
}

spectral_status spectral_layout_texts(spectral_context *ctx, const spectral_texts *texts,
                                      const spectral_options *options, spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, texts);
    return status ? status : layout_data(ctx, NULL, texts, options, out);
}

spectral_status spectral_layout_graph(spectral_context *ctx, const spectral_graph *graph,
                                      const spectral_options *options, spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, graph);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    status = layout_graph(ctx, graph, options, out);
    if (!status)
        options_warn_unused(ctx, options, EVERY_TOPIC);
    return status;
}
