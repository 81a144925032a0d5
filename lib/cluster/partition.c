/* Spectral clustering of one graph: its core, one solve, labels, and a place for each stray. */
#include "cluster/recipe.h"

/* Extending an eigenvector divides by 1 - λ, but by no less than this. */
static const double LEAST_SIMILARITY = 0.05;

typedef struct partitioning {
    const subject *of;
    const spectral_graph *core;
    const int32_t *place;
    count_request counts;
    bool wants_embedding;
} partitioning;

static int64_t separate_parts(const partitioning *work, const recipe *plan)
{
    return plan->textbook ? 1 : work->core->component_count;
}

/* Solves for a window of counts, and for a wider one if none of them stands out. */
static spectral_status choose_count(spectral_context *ctx, const partitioning *work,
                                    solution *solved, findings *found)
{
    const count_request *counts = &work->counts;
    int64_t n = graph_total(work->core);
    int64_t parts = separate_parts(work, solved->plan);
    int64_t limit = MIN(counts->most ? counts->most : MAX(n / 3, MAX(parts, counts->least)), n);
    int64_t least = MIN(MAX(counts->least, parts), limit);
    /* Many components are the answer by themselves. */
    if (least <= parts && parts >= MIN(LAST_WINDOW, limit)) {
        found->ranking =
            pool_copy(&found->handle.pool, &(ranked){-INFINITY, least}, 1, sizeof(ranked));
        found->candidates = 1;
        note_text(ctx, "count_rule", "components");
        return found->ranking ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    }
    int64_t most = counts->most ? limit : MIN(least + FIRST_WINDOW - 1, limit);
    for (bool last = false;; last = true) {
        bool settled = false;
        spectral_status status = solve_for_labels(ctx, most, most + 1, true, solved);
        if (status || (status = rank_counts(ctx, solved, least, most, found, &settled)))
            return status;
        found->count = MIN(most + 1, n);
        if (settled || last || most == limit)
            return SPECTRAL_OK;
        most = MIN(least + LAST_WINDOW - 1, limit);
    }
}

static spectral_status record_pairs(const solution *solved, int64_t k, findings *found)
{
    pool *owner = &found->handle.pool;
    const spectral_eigenpairs *pairs = solved->pairs;
    int64_t columns = pairs ? pairs->count : k;
    /* One more than was needed shows the gap. */
    found->count = MIN(MAX(found->count, needed_vectors(solved->plan, k) + 1), columns);
    /* Without a solve, only the zeros of a Laplacian that is not regularized are known. */
    if (!pairs && solved->laplacian->tau > 0)
        found->count = 0;
    found->eigenvalues = pool_zeros(owner, columns, sizeof(double));
    found->residuals = pool_zeros(owner, columns, sizeof(double));
    found->gain = pool_zeros(owner, columns, sizeof(double));
    if (!found->eigenvalues || !found->residuals || !found->gain)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t j = 0; pairs && j < columns; j++) {
        found->eigenvalues[j] = pairs->values[j];
        found->residuals[j] = pairs->residuals[j];
        bool normalized = laplacian_is_normalized(solved->laplacian);
        found->gain[j] = normalized ? 1 / MAX(1 - pairs->values[j], LEAST_SIMILARITY) : 1;
    }
    return SPECTRAL_OK;
}

static spectral_status label_layer(spectral_context *ctx, const partitioning *work,
                                   const solution *solved, int64_t layer,
                                   spectral_clustering *result)
{
    OWNED spectral_matrix *embedding = NULL;
    int32_t *labels = layer_labels(result, layer);
    int64_t k = MIN(layer_count(result, layer), graph_total(work->core));
    bool by_vectors = k > separate_parts(work, solved->plan) && k < graph_total(work->core);
    bool embed = layer == 0 && work->wants_embedding;
    spectral_status status = SPECTRAL_OK;
    if (k == graph_total(work->core))
        for (int32_t vertex = 0; vertex < work->core->n; vertex++)
            labels[vertex] = (int32_t)shard_first(work->core->shard) + vertex;
    else if (!by_vectors)
        status = group_parts(ctx, work->of, work->core, work->place, k, labels);
    if (!status && (by_vectors || embed))
        status = label_vertices(ctx, solved, k, by_vectors ? labels : NULL,
                                by_vectors && layer == 0 ? result->strays : NULL,
                                embed ? &embedding : NULL);
    if (embedding)
        result->embedding = handle_hold(&result->handle, embedding);
    return status;
}

static spectral_status cluster_core(spectral_context *ctx, const partitioning *work,
                                    const recipe *plan, spectral_clustering **out)
{
    OWNED spectral_laplacian *laplacian = NULL;

    OWNED spectral_clustering *result = NULL;
    OWNED findings *found = handle_create(ctx, sizeof *found);
    if (!found)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = spectral_laplacian_create(ctx, work->core, &plan->options, &laplacian);
    if (status)
        return status;
    solution solved = {plan, laplacian, NULL, NULL};
    count_request counts = work->counts;
    if (counts.k == SPECTRAL_AUTO && !(status = choose_count(ctx, work, &solved, found)))
        counts.k = found->ranking[0].index;
    int64_t greatest = MIN(count_request_greatest(&counts), graph_total(work->core));
    bool needs_pairs = work->wants_embedding || greatest > separate_parts(work, plan);
    if (!status && !solved.pairs && needs_pairs)
        status = solve_for_labels(ctx, greatest, 0, false, &solved);
    OWNED spectral_eigenpairs *pairs = solved.pairs;
    if (status || (status = record_pairs(&solved, greatest, found)) ||
        (status = clustering_create(ctx, work->core->n, &counts, &result)))
        return status;
    found->unit_rows = plan->unit_rows &&
                       option_int(ctx, &plan->options, SPECTRAL_OPT_ASSIGN) != SPECTRAL_ASSIGN_QR;
    result->found = handle_hold(&result->handle, found);

    status = label_layer(ctx, work, &solved, 0, result);
    mute_begin(ctx);
    for (int64_t layer = 1; !status && layer < result->layers; layer++)
        status = label_layer(ctx, work, &solved, layer, result);
    mute_end(ctx);
    if (!status)
        *out = handle_retain(result);
    return status;
}

/* The clustering of the whole graph's vertices, strays too. */
static spectral_status cluster_vertices(spectral_context *ctx, const partitioning *work,
                                        const recipe *plan, spectral_clustering **out)
{
    OWNED spectral_clustering *result = NULL;
    spectral_status status = cluster_core(ctx, work, plan, &result);
    if (!status && work->place) {
        OWNED spectral_clustering *inner = result;
        result = NULL;
        status = clustering_spread(ctx, inner, work->place, work->of->graph->n, &result);
    }
    for (int64_t layer = 0; !status && layer < result->layers; layer++)
        status =
            adopt_strays(ctx, work->of, layer_count(result, layer), layer_labels(result, layer));
    if (!status)
        *out = handle_retain(result);
    return status;
}

/* Tries the plain Laplacian too, and takes its labels if their modularity is clearly higher. */
static spectral_status try_unregularized(spectral_context *ctx, const partitioning *work,
                                         recipe *plan, spectral_clustering **best)
{
    OWNED spectral_clustering *trial = NULL;
    const spectral_graph *graph = work->of->graph;
    option_force(&plan->options, SPECTRAL_OPT_REGULARIZATION, 0);
    plan->weighting = WEIGH_BY_RATIO;
    mute_begin(ctx);
    spectral_status status = cluster_vertices(ctx, work, plan, &trial);
    mute_end(ctx);
    cut_scores before;
    cut_scores after;
    if (status ||
        (status = graph_cut_scores(ctx, graph, (*best)->labels, (*best)->count, &before)) ||
        (status = graph_cut_scores(ctx, graph, trial->labels, trial->count, &after)))
        return status;
    if (after.modularity > before.modularity + 1e-3) {
        note_number(ctx, "regularization", 0);
        SWAP(trial, *best);
    }
    return SPECTRAL_OK;
}

static spectral_status note_cut_scores(spectral_context *ctx, const spectral_graph *graph,
                                       const spectral_clustering *result)
{
    cut_scores scores;
    stage_begin(ctx, "scores");
    spectral_status status = graph_cut_scores(ctx, graph, result->labels, result->count, &scores);
    if (status)
        return status;
    note_number(ctx, "ncut", scores.normalized);
    note_number(ctx, "modularity", scores.modularity);
    note_number(ctx, "conductance", scores.conductance);
    return SPECTRAL_OK;
}

spectral_status cluster_subject(spectral_context *ctx, const subject *of,
                                const count_request *counts, const spectral_options *options,
                                spectral_clustering **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *core = NULL;
    OWNED spectral_clustering *result = NULL;
    partitioning work = {.of = of,
                         .counts = *counts,
                         .wants_embedding = option_int(ctx, options, SPECTRAL_OPT_KEEP_EMBEDDING)};
    if (counts->k > graph_total(of->graph)) {
        warn(ctx,
             "there are only %" PRId64 " distinct rows, so there are that many clusters and "
             "not %" PRId64,
             graph_total(of->graph), counts->k);
        work.counts.k = graph_total(of->graph);
    }
    int32_t *place = NULL;
    recipe plan;
    spectral_status status = find_core(&scratch, of, &work.counts, options, &place, &core);
    if (status || (status = choose_recipe(ctx, of, core, true, options, &plan)))
        return status;
    work.core = core;
    work.place = place;
    status = cluster_vertices(ctx, &work, &plan, &result);
    if (!status && plan.in_doubt && work.counts.k > core->component_count)
        status = try_unregularized(ctx, &work, &plan, &result);
    if (!status && option_int(ctx, options, SPECTRAL_OPT_SCORES))
        status = note_cut_scores(ctx, of->graph, result);
    if (status)
        return status;
    if (option_int(ctx, options, SPECTRAL_OPT_KEEP_GRAPH))
        result->graph = handle_hold(&result->handle, of->graph);
    if (of->vertex || result->graph || result->embedding)
        return clustering_spread(ctx, result, of->vertex, of->rows, out);
    *out = handle_retain(result);
    return SPECTRAL_OK;
}
