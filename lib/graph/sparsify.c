#include "graph/sparsify.h"

#include "graph/similarity.h"

int32_t read_graph_kind(spectral_context *ctx, const spectral_options *options, int32_t kind)
{
    if (option_int(ctx, options, SPECTRAL_OPT_GRAPH_FORM) >= SPECTRAL_FORM_FACTORED)
        kind = SPECTRAL_GRAPH_FULL;
    else if (option_is_set(options, SPECTRAL_OPT_EPSILON))
        kind = SPECTRAL_GRAPH_EPSILON;
    else if (option_is_set(options, SPECTRAL_OPT_NEIGHBORS))
        kind = SPECTRAL_GRAPH_KNN;
    kind = choice_or(ctx, options, SPECTRAL_OPT_GRAPH, kind);
    note_text(ctx, "graph", "%s", spectral_option_choice(SPECTRAL_OPT_GRAPH, kind));
    return kind;
}

spectral_status complete_widths(spectral_context *ctx, const pair_source *source,
                                spectral_graph *graph)
{
    if (!needs_widths(&graph->similarity))
        return SPECTRAL_OK;
    OWNED spectral_neighbors *lists = NULL;
    spectral_status status = pairs_nearest(ctx, source, &lists);
    return status ? status : choose_widths(ctx, lists, graph);
}

/* Converts a similarity threshold to a distance. The map is its own inverse. */
static double convert_threshold(spectral_metric metric, double value)
{
    return metric == SPECTRAL_METRIC_EUCLIDEAN ? value
           : metric == SPECTRAL_METRIC_COSINE  ? 1 - value
                                               : -value;
}

static spectral_status choose_radius(spectral_context *ctx, const pair_source *source,
                                     const spectral_neighbors *nearest, double *radius)
{
    double epsilon = option_real(ctx, source->options, SPECTRAL_OPT_EPSILON);
    *radius = convert_threshold(source->metric, epsilon);
    spectral_status status =
        isnan(epsilon) ? median_last_distance(ctx, nearest, false, 0, radius) : SPECTRAL_OK;
    note_number(ctx, "epsilon",
                isnan(epsilon) ? convert_threshold(source->metric, *radius) : epsilon);
    return status;
}

/* The lists that become edges. A full graph comes here only if its source is sparse. */
static spectral_status list_pairs(spectral_context *ctx, const pair_source *source, int32_t kind,
                                  spectral_graph *graph, spectral_neighbors **out)
{
    OWNED spectral_neighbors *nearest = NULL;
    bool by_rank = kind == SPECTRAL_GRAPH_KNN || kind == SPECTRAL_GRAPH_MUTUAL;
    bool by_radius = kind == SPECTRAL_GRAPH_EPSILON;
    bool lacks_radius = by_radius && !option_is_set(source->options, SPECTRAL_OPT_EPSILON);
    spectral_status status = SPECTRAL_OK;
    if (by_rank || lacks_radius || needs_widths(&graph->similarity))
        status = pairs_nearest(ctx, source, &nearest);
    if (!status && needs_widths(&graph->similarity))
        status = choose_widths(ctx, nearest, graph);
    double radius = INFINITY;
    if (!status && by_radius)
        status = choose_radius(ctx, source, nearest, &radius);
    if (status || !by_rank)
        return status ? status : pairs_within(ctx, source, radius, out);
    *out = handle_retain(nearest);
    return SPECTRAL_OK;
}

spectral_status graph_finish_from_lists(spectral_context *ctx, const spectral_neighbors *lists,
                                        int32_t kind, spectral_graph *graph)
{
    spectral_status status = weigh_lists(ctx, lists, kind == SPECTRAL_GRAPH_MUTUAL, graph);
    if (!status)
        status = graph_finish(ctx, graph);
    if (status)
        return status;
    return list_start(lists, lists->rows) > 0 ? check_underflow(ctx, graph) : SPECTRAL_OK;
}

spectral_status graph_of_pairs(spectral_context *ctx, const pair_source *source, int32_t kind,
                               spectral_graph *graph, spectral_graph **out)
{
    OWNED spectral_neighbors *lists = NULL;
    OWNED spectral_graph *joined = NULL;
    if (source->points)
        stage_begin(ctx, "neighbors");
    spectral_status status = list_pairs(ctx, source, kind, graph, &lists);
    if (source->points)
        stage_begin(ctx, "graph");
    if (!status)
        status = graph_finish_from_lists(ctx, lists, kind, graph);
    if (status)
        return status;
    if (option_int(ctx, source->options, SPECTRAL_OPT_CONNECT) && graph->component_count > 1)
        status = graph_connect(ctx, graph, source, &joined);
    return status ? status : graph_deliver(ctx, joined ? joined : graph, source->options, out);
}

spectral_status graph_select_edges(spectral_context *ctx, const spectral_graph *source,
                                   int32_t kind, const spectral_options *options,
                                   spectral_graph **out)
{
    if (kind == SPECTRAL_GRAPH_FULL && source->edges.start)
        note_text(ctx, "graph", "every given edge");
    /* The cast is safe: only an unfinished graph is changed, and no caller has seen one. */
    if (kind == SPECTRAL_GRAPH_FULL)
        return graph_deliver(ctx, (spectral_graph *)source, options, out);
    OWNED spectral_graph *graph = NULL;
    spectral_status status = graph_create(ctx, source->n, source->mass, NULL, &graph);
    if (!status)
        status = graph_copy_ids(graph, source->ids, NULL);
    if (status)
        return status;
    graph->type = source->type;
    if (source->edges.start && !source->edges.values)
        graph->similarity.kind = SPECTRAL_SIMILARITY_CONSTANT;
    pair_source pairs = pairs_in_graph(source, options);
    return graph_of_pairs(ctx, &pairs, kind, graph, out);
}

spectral_status deliver_full(spectral_context *ctx, spectral_graph *graph,
                             const spectral_options *options, spectral_graph **out)
{
    OWNED spectral_graph *result = NULL;
    spectral_status status = graph_deliver(ctx, graph, options, &result);
    if (!status)
        status = check_underflow(ctx, result);
    if (status)
        return status;
    *out = handle_retain(result);
    return SPECTRAL_OK;
}

spectral_status spectral_graph_sparsify(spectral_context *ctx, const spectral_graph *graph,
                                        const spectral_options *options, spectral_graph **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, graph);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "graph");
    status = graph_select_edges(ctx, graph, read_graph_kind(ctx, options, SPECTRAL_GRAPH_KNN),
                                options, out);
    if (!status)
        options_warn_unused(ctx, options, GRAPH_TOPICS);
    return status;
}
