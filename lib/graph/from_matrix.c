/* Graphs from a square matrix of similarities or distances. */
#include "graph/adaptive.h"
#include "graph/similarity.h"
#include "graph/sparsify.h"
#include "graph/symmetry.h"

static spectral_status weigh_adaptively(spectral_context *ctx, const spectral_graph *distances,
                                        const double *mass, const spectral_options *options,
                                        spectral_graph **out)
{
    OWNED spectral_neighbors *lists = NULL;
    spectral_options derived = options_derive(options);
    option_force(&derived, SPECTRAL_OPT_NEIGHBORS,
                 (double)adaptive_neighbors(ctx, distances->n, options));
    pair_source pairs = pairs_in_graph(distances, &derived);
    spectral_status status = pairs_nearest(ctx, &pairs, &lists);
    return status ? status : adaptive_graph_of_lists(ctx, lists, mass, NULL, out);
}

static spectral_status weigh_distances(spectral_context *ctx, const spectral_graph *distances,
                                       const double *mass, const spectral_options *options,
                                       spectral_graph **out)
{
    if (!distances->edges.start && options_ask_adaptive(ctx, options))
        return weigh_adaptively(ctx, distances, mass, options, out);
    OWNED spectral_graph *graph = NULL;
    spectral_status status = graph_create(ctx, distances->n, NULL, NULL, &graph);
    if (!status)
        status = read_similarity(ctx, options, SPECTRAL_SIMILARITY_LOCAL, graph);
    if (status)
        return status;
    if (!is_gaussian(graph->similarity.kind) &&
        graph->similarity.kind != SPECTRAL_SIMILARITY_CONSTANT)
        return fail(
            ctx, SPECTRAL_ERR_ARGUMENT,
            "for distances, the option \"similarity\" is adaptive, gaussian, local or constant");
    graph->type = choose_similarity_type(ctx, options, distances->type, graph, 1);
    bool sparse = distances->edges.start != NULL;
    int32_t kind = read_graph_kind(ctx, options, sparse ? SPECTRAL_GRAPH_FULL : SPECTRAL_GRAPH_KNN);
    pair_source pairs = pairs_in_graph(distances, options);
    if (sparse || kind != SPECTRAL_GRAPH_FULL)
        return graph_of_pairs(ctx, &pairs, kind, graph, out);

    OWNED spectral_graph *full = NULL;
    status = complete_widths(ctx, &pairs, graph);
    if (!status)
        status = weigh_all_pairs(ctx, distances, graph, &full);
    if (status)
        return status;
    return deliver_full(ctx, full, options, out);
}

spectral_status spectral_graph_from_matrix(spectral_context *ctx, const spectral_matrix *matrix,
                                           const spectral_options *options, spectral_graph **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, matrix);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "graph");
    if (matrix->rows != matrix->columns)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "a graph needs a square matrix, not one of %" PRId64 " by %" PRId64,
                    matrix->rows, matrix->columns);
    matrix_policy policy = {
        (int32_t)option_int(ctx, options, SPECTRAL_OPT_ASYMMETRY),
        choice_or(ctx, options, SPECTRAL_OPT_NEGATIVES, SPECTRAL_NEGATIVES_REJECT),
        option_int(ctx, options, SPECTRAL_OPT_DISTANCES) != 0};
    OWNED spectral_graph *source = NULL;
    status = matrix_check_complete(ctx, matrix);
    if (!status)
        status = graph_of_matrix(ctx, matrix, policy, &source);
    if (status)
        return status;
    status =
        policy.distances
            ? weigh_distances(ctx, source, matrix->weights, options, out)
            : graph_select_edges(ctx, source, read_graph_kind(ctx, options, SPECTRAL_GRAPH_FULL),
                                 options, out);
    if (!status)
        options_warn_unused(ctx, options, GRAPH_TOPICS);
    return status;
}
