/* Graphs from points: which similarity, which pairs, and which form. */
#include "graph/adaptive.h"
#include "graph/correlation.h"
#include "graph/row_products.h"
#include "graph/rows.h"
#include "graph/similarity.h"
#include "graph/sparsify.h"
#include "graph/symmetry.h"
#include "graph/tiles.h"
#include "metrics/geometry.h"

/* A full graph is stored if it fits in the cache, or if computing a weight costs more than loading
 * it from memory. */
enum { STORED_UP_TO_POINTS = 1024, STORED_FROM_DIMENSIONS = 48 };

typedef struct graph_request {
    const spectral_matrix *points;
    const spectral_options *options;
    int32_t kind;
    bool center;
    bool non_negative; /* known only for products */
} graph_request;

static int64_t find_negative_value(void *job, int64_t begin, int64_t end, int worker)
{
    const spectral_matrix *points = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        for (int64_t e = 0; e < row_length(points, i); e++)
            if (real_at(row_values(points, i), points->type, e) < 0)
                return i;
    return end;
}

static int64_t negative_partner(const row_reader *reader, int64_t row, int worker)
{
    const spectral_graph *graph = reader->graph;
    double *values = reader->values + worker * graph->n;
    graph->form->read_row(graph, row, values);
    for (int64_t j = 0; j < graph->n; j++)
        if (values[j] < 0)
            return j;
    return -1;
}

static int64_t find_negative_pair(void *job, int64_t begin, int64_t end, int worker)
{
    while (begin < end && negative_partner(job, begin, worker) < 0)
        begin++;
    return begin;
}

static spectral_status check_not_negative(spectral_context *ctx, const spectral_graph *graph)
{
    if (graph->similarity.negatives != SPECTRAL_NEGATIVES_REJECT)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    row_reader reader;
    int64_t row = 0;
    spectral_status status = row_reader_open(&scratch, graph, &reader);
    if (!status)
        status = parallel_find(ctx, graph->n, graph->row_nanos, find_negative_pair, &reader, &row);
    if (status || row == graph->n)
        return status;
    return refuse_negative_pair(ctx, row, negative_partner(&reader, row, 0));
}

/* Finishes a graph of all pairs whose weights are computed on demand. It is sparsified, stored as a
 * dense matrix, or left implicit. */
static spectral_status deliver_all_pairs(spectral_context *ctx, const graph_request *request,
                                         spectral_graph *graph, spectral_graph **out)
{
    if (request->kind != SPECTRAL_GRAPH_FULL)
        return graph_select_edges(ctx, graph, request->kind, request->options, out);
    double bytes = (double)graph->n * (double)graph->n * (double)type_size(graph->type);
    bool implicit = graph->form->id == SPECTRAL_FORM_IMPLICIT;
    bool worth_storing =
        (graph->n <= STORED_UP_TO_POINTS || request->points->columns >= STORED_FROM_DIMENSIONS) &&
        bytes < (double)memory_available(ctx) / 2;
    int32_t form =
        choice_or(ctx, request->options, SPECTRAL_OPT_GRAPH_FORM,
                  implicit && !worth_storing ? SPECTRAL_FORM_IMPLICIT : SPECTRAL_FORM_DENSE);
    OWNED spectral_graph *stored = NULL;
    spectral_status status = SPECTRAL_OK;
    if (form == SPECTRAL_FORM_DENSE)
        status = (implicit ? tiles_store : graph_densify)(ctx, graph, &stored);
    return status ? status : deliver_full(ctx, stored ? stored : graph, request->options, out);
}

static spectral_status from_distances(spectral_context *ctx, const graph_request *request,
                                      spectral_graph *graph, spectral_graph **out)
{
    const spectral_matrix *points = request->points;
    pair_source pairs = {points, NULL, SPECTRAL_METRIC_EUCLIDEAN, request->options};
    graph->type = choose_similarity_type(ctx, request->options, points->type, graph, 1);
    if (request->kind != SPECTRAL_GRAPH_FULL)
        return graph_of_pairs(ctx, &pairs, request->kind, graph, out);
    bool stored = points->start ||
                  option_int(ctx, request->options, SPECTRAL_OPT_GRAPH_FORM) == SPECTRAL_FORM_DENSE;
    spectral_status status =
        stored ? require_dense_weights(ctx, graph->n, graph->type) : SPECTRAL_OK;
    if (!status)
        status = complete_widths(ctx, &pairs, graph);
    if (status)
        return status;
    if (!points->start) {
        status = graph_set_implicit(ctx, graph, points);
        return status ? status : deliver_all_pairs(ctx, request, graph, out);
    }
    OWNED spectral_graph *full = NULL;
    graph->holds_distances = true;
    status = graph_set_sparse_points(ctx, graph, points, false);
    if (!status)
        status = weigh_all_pairs(ctx, graph, graph, &full);
    if (status)
        return status;
    return deliver_full(ctx, full, request->options, out);
}

static spectral_status choose_product_type(spectral_context *ctx, const graph_request *request,
                                           spectral_graph *graph)
{
    const spectral_matrix *points = request->points;
    double greatest = 1;
    if (graph->similarity.kind == SPECTRAL_SIMILARITY_DOT && points->largest > 0) {
        if (points->largest > 1e50 || points->largest < 1e-50)
            return fail(ctx, SPECTRAL_ERR_LIMIT,
                        "the largest value is %g, but dot products need one from 1e-50 to 1e50: "
                        "scale the data, or use the cosine",
                        points->largest);
        greatest = 4 * points->largest * points->largest * (double)points->columns;
    }
    graph->type = choose_similarity_type(ctx, request->options, points->type, graph, greatest);
    return SPECTRAL_OK;
}

static spectral_status from_products(spectral_context *ctx, const graph_request *request,
                                     spectral_graph *graph, spectral_graph **out)
{
    const spectral_matrix *points = request->points;
    bool cosine = graph->similarity.kind == SPECTRAL_SIMILARITY_COSINE;
    bool centers_lazily = request->center && points->start;
    bool searches =
        request->kind != SPECTRAL_GRAPH_FULL && !centers_lazily &&
        (request->non_negative || graph->similarity.negatives == SPECTRAL_NEGATIVES_CLAMP);
    OWNED spectral_matrix *centered = NULL;
    OWNED spectral_matrix *unit = NULL;
    spectral_status status = choose_product_type(ctx, request, graph);
    spectral_type wider = graph->type == SPECTRAL_FLOAT64 ? SPECTRAL_FLOAT64 : points->type;
    if (!status && request->center && !centers_lazily)
        status = center_rows(ctx, points, wider, &centered);
    points = centered ? centered : points;
    if (!status && cosine && !searches && !centers_lazily)
        status = matrix_unit_rows(ctx, points, NULL, points->rows, wider, &unit);
    if (status)
        return status;
    points = unit ? unit : points;
    if (searches) {
        pair_source pairs = {points, NULL, cosine ? SPECTRAL_METRIC_COSINE : SPECTRAL_METRIC_DOT,
                             request->options};
        return graph_of_pairs(ctx, &pairs, request->kind, graph, out);
    }
    int64_t form = option_int(ctx, request->options, SPECTRAL_OPT_GRAPH_FORM);
    if (request->non_negative && form != SPECTRAL_FORM_IMPLICIT) {
        status = graph_set_factored(ctx, graph, points);
        return status ? status : graph_deliver(ctx, graph, request->options, out);
    }
    status = points->start ? graph_set_sparse_points(ctx, graph, points, request->center)
                           : graph_set_implicit(ctx, graph, points);
    if (!status)
        status = check_not_negative(ctx, graph);
    if (status)
        return status;
    return deliver_all_pairs(ctx, request, graph, out);
}

static spectral_status from_correlations(spectral_context *ctx, const spectral_matrix *data,
                                         int32_t negatives, const spectral_options *options,
                                         spectral_graph **out)
{
    OWNED spectral_matrix *correlation = NULL;
    OWNED spectral_graph *graph = NULL;
    matrix_policy policy = {SPECTRAL_ASYMMETRY_REJECT, negatives, false};
    spectral_status status =
        allocate_dense_weights(ctx, data->columns, SPECTRAL_FLOAT64, &correlation);
    if (!status)
        status = correlate_columns(ctx, data, NULL, data->rows, correlation->values, NULL);
    if (!status)
        status = graph_of_matrix(ctx, correlation, policy, &graph);
    if (status)
        return status;
    return graph_select_edges(ctx, graph, read_graph_kind(ctx, options, SPECTRAL_GRAPH_FULL),
                              options, out);
}

static spectral_status from_rows(spectral_context *ctx, const spectral_matrix *points,
                                 const spectral_options *options, spectral_graph *graph,
                                 spectral_graph **out)
{
    OWNED spectral_matrix *measured = NULL;
    spectral_status status = matrix_check_complete(ctx, points);
    if (!status)
        status = matrix_alias(ctx, points, &measured);
    if (status)
        return status;
    status = matrix_largest(ctx, points, &measured->largest);
    graph_request request = {.points = measured, .options = options};
    bool by_product = is_product(graph->similarity.kind);
    request.center = by_product && option_int(ctx, options, SPECTRAL_OPT_CENTER);
    if (!status && by_product && !request.center) {
        int64_t first = 0;
        status = parallel_find(ctx, points->rows, 2 + 0.5 * mean_row_length(points),
                               find_negative_value, (void *)points, &first);
        request.non_negative = first == points->rows;
    }
    if (status)
        return status;
    request.kind = read_graph_kind(ctx, options,
                                   points->start && request.non_negative ? SPECTRAL_GRAPH_FULL
                                                                         : SPECTRAL_GRAPH_KNN);
    return (by_product ? from_products : from_distances)(ctx, &request, graph, out);
}

static spectral_status graph_from_options(spectral_context *ctx, const spectral_matrix *points,
                                          const spectral_options *options, spectral_graph **out)
{
    OWNED spectral_graph *graph = NULL;
    int32_t default_similarity =
        points->start ? SPECTRAL_SIMILARITY_COSINE : SPECTRAL_SIMILARITY_LOCAL;
    spectral_status status = graph_create(ctx, points->rows, points->weights, NULL, &graph);
    if (!status)
        status = read_similarity(ctx, options, default_similarity, graph);
    if (status)
        return status;
    return graph->similarity.kind == SPECTRAL_SIMILARITY_CORRELATION
               ? from_correlations(ctx, points, graph->similarity.negatives, options, out)
               : from_rows(ctx, points, options, graph, out);
}

/* The graph keeps its points, so they must not be the caller's. */
static spectral_status adaptive_graph_in_row_order(spectral_context *ctx,
                                                   const spectral_matrix *points,
                                                   const spectral_options *options,
                                                   spectral_graph **out)
{
    OWNED spectral_matrix *copy = NULL;
    OWNED spectral_graph *graph = NULL;
    spectral_status status = matrix_check_complete(ctx, points);
    if (!status)
        status = matrix_copy_rows(ctx, points, NULL, points->rows, &copy);
    if (!status)
        status = adaptive_graph_of_points(ctx, copy, options, &graph);
    return status ? status : graph_in_row_order(ctx, graph, out);
}

spectral_status spectral_graph_from_points(spectral_context *ctx, const spectral_matrix *points,
                                           const spectral_options *options, spectral_graph **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, points);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "graph");
    if (points->rows == 0 || points->columns == 0)
        return matrix_check_complete(ctx, points);
    status =
        (points_ask_adaptive(ctx, points, options) ? adaptive_graph_in_row_order
                                                   : graph_from_options)(ctx, points, options, out);
    if (!status)
        options_warn_unused(ctx, options, GRAPH_TOPICS);
    return status;
}
