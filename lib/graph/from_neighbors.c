/* Graphs from the caller's neighbour lists. */
#include "graph/adaptive.h"
#include "graph/similarity.h"
#include "graph/sparsify.h"

static spectral_status check_lists(spectral_context *ctx, const spectral_neighbors *lists,
                                   int32_t natural, int32_t kind, int32_t similarity_kind)
{
    if (kind != SPECTRAL_GRAPH_KNN && kind != SPECTRAL_GRAPH_MUTUAL)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "for lists of neighbours, the option \"graph\" is knn or mutual");
    if (similarity_kind == natural || similarity_kind == SPECTRAL_SIMILARITY_CONSTANT ||
        (is_gaussian(similarity_kind) && lists->metric != SPECTRAL_METRIC_DOT))
        return SPECTRAL_OK;
    return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                "the lists' distances do not give the similarity \"%s\"",
                spectral_option_choice(SPECTRAL_OPT_SIMILARITY, similarity_kind));
}

static spectral_status weigh_by_options(spectral_context *ctx, const spectral_neighbors *neighbors,
                                        const spectral_options *options, spectral_graph **out)
{
    OWNED spectral_graph *graph = NULL;
    int32_t natural = neighbors->metric == SPECTRAL_METRIC_EUCLIDEAN ? SPECTRAL_SIMILARITY_LOCAL
                      : neighbors->metric == SPECTRAL_METRIC_COSINE  ? SPECTRAL_SIMILARITY_COSINE
                                                                     : SPECTRAL_SIMILARITY_DOT;
    spectral_status status = graph_create(ctx, neighbors->rows, NULL, NULL, &graph);
    if (!status)
        status = read_similarity(ctx, options, natural, graph);
    if (status)
        return status;
    if (graph->similarity.kind != SPECTRAL_SIMILARITY_DOT)
        graph->type = choose_similarity_type(ctx, options, SPECTRAL_FLOAT64, graph, 1);
    int32_t kind = choice_or(ctx, options, SPECTRAL_OPT_GRAPH, SPECTRAL_GRAPH_KNN);
    status = check_lists(ctx, neighbors, natural, kind, graph->similarity.kind);
    if (!status && needs_widths(&graph->similarity))
        status = choose_widths(ctx, neighbors, graph);
    if (!status)
        status = graph_finish_from_lists(ctx, neighbors, kind, graph);
    return status ? status : graph_deliver(ctx, graph, options, out);
}

spectral_status spectral_graph_from_neighbors(spectral_context *ctx,
                                              const spectral_neighbors *neighbors,
                                              const spectral_options *options, spectral_graph **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, neighbors);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "graph");
    if (neighbors->of_queries || neighbors->rows == 0)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "a graph needs lists of each row's neighbours among the other rows");
    bool adaptive = neighbors->metric == SPECTRAL_METRIC_EUCLIDEAN && !neighbors->start &&
                    options_ask_adaptive(ctx, options);
    status = adaptive ? adaptive_graph_of_lists(ctx, neighbors, NULL, NULL, out)
                      : weigh_by_options(ctx, neighbors, options, out);
    if (!status)
        options_warn_unused(ctx, options, GRAPH_TOPICS);
    return status;
}
