/* Spectral clustering of one graph: its core, one solve, labels, and a place for each stray. */
#include "cluster/count.h"

#include <spectral/metrics.h>

/* Extending an eigenvector divides by 1 - λ, but by no less than this. */
static const double LEAST_SIMILARITY = 0.05;
/* Two labellings with this adjusted Rand index differ only along their borders. */
static const double SAME_CLUSTERS = 0.5;

typedef struct partitioning {
    const subject *of;
    const spectral_graph *core;
    const int32_t *place;
    count_request counts;
    bool wants_embedding;
} partitioning;

static spectral_status record_pairs(const solution *solved, int64_t k, findings *found)
{
    pool *owner = &found->handle.pool;
    const spectral_eigenpairs *pairs = solved->pairs;
    int64_t columns = pairs ? pairs->count : k;
    /* One more than was needed shows the gap. */
    found->count = MIN(MAX(found->count, needed_vectors(solved->plan, k) + 1), columns);
    /* Without a solve, only the zeros of a Laplacian that is not regularized are known. */
    if (!pairs && (solved->laplacian->tau > 0 || k == graph_total(solved->laplacian->graph)))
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
    bool by_vectors = k > separate_parts(solved) && k < graph_total(work->core);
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

/* One solve serves every count, unless each component is better off with its own. */
static spectral_status cluster_core(spectral_context *ctx, const partitioning *work,
                                    solution *solved, spectral_clustering **out)
{
    OWNED spectral_clustering *result = NULL;
    OWNED findings *found = handle_create(ctx, sizeof *found);
    if (!found)
        return SPECTRAL_ERR_MEMORY;
    const recipe *plan = solved->plan;
    count_request counts = work->counts;
    spectral_status status = SPECTRAL_OK;
    if (counts.k == SPECTRAL_AUTO && !(status = choose_count(ctx, &counts, solved, found)))
        counts.k = found->ranking[0].index;
    int64_t greatest = MIN(count_request_greatest(&counts), graph_total(work->core));
    bool separately = !solved->pairs && !work->wants_embedding && !counts.each &&
                      pays_to_separate(solved, greatest);
    bool singletons = greatest == graph_total(work->core) && !counts.each;
    bool needs_pairs = work->wants_embedding || (greatest > separate_parts(solved) && !singletons);
    if (!status && !solved->pairs && needs_pairs && !separately)
        status = solve_for_labels(ctx, greatest, false, solved);
    if (status || (status = record_pairs(solved, greatest, found)) ||
        (status = clustering_create(ctx, work->core->n, &counts, &result)))
        return status;
    found->unit_rows = plan->unit_rows &&
                       option_int(ctx, &plan->options, SPECTRAL_OPT_ASSIGN) != SPECTRAL_ASSIGN_QR;
    result->found = handle_hold(&result->handle, found);

    status = separately ? label_separately(ctx, solved, greatest, result->labels, result->strays,
                                           found->eigenvalues)
                        : label_layer(ctx, work, solved, 0, result);
    mute_begin(ctx);
    for (int64_t layer = 1; !status && layer < result->layers; layer++)
        status = label_layer(ctx, work, solved, layer, result);
    mute_end(ctx);
    if (!status)
        *out = handle_retain(result);
    return status;
}

/* All of a graph's `count` labels, or an even sample of those of all shards. NULL is
 * SPECTRAL_ERR_MEMORY. */
static const int32_t *gather_labels(pool *owner, const shard *own, const int32_t *labels,
                                    int64_t *count)
{
    enum { SAMPLE = 1 << 16 };
    if (!own)
        return labels;
    int64_t step = divide_up(own->total, SAMPLE);
    *count = divide_up(*count, step);
    int32_t *sample = pool_array(owner, *count, sizeof *sample);
    for (int64_t i = 0; sample && i < *count; i++)
        sample[i] = labels[i * step];
    return sample ? shard_join(owner, own, sample, count, sizeof *sample) : NULL;
}

/* Stripes that make up just the count are the clusters after all, unless others stand out once
 * they are blurred. `labels` are the core's, and `result` is the whole graph's. */
static spectral_status restore_stripes(spectral_context *ctx, const solution *solved,
                                       const int32_t *labels, spectral_clustering *result)
{
    const int32_t *stripe = solved->of->stripe;
    bool stands_out = true;
    double agreement = 0;
    SCOPED pool scratch = scratch_open(ctx);
    const shard *own = solved->of->graph->shard;
    int64_t count = result->rows;
    const int32_t *before = gather_labels(&scratch, own, stripe, &(int64_t){count});
    const int32_t *after = before ? gather_labels(&scratch, own, result->labels, &count) : NULL;
    if (!after)
        return SPECTRAL_ERR_MEMORY;
    mute_begin(ctx);
    spectral_status status =
        spectral_labels_score(ctx, count, before, after, SPECTRAL_SCORE_ARI, &agreement);
    if (!status && agreement < SAME_CLUSTERS && solved->pairs)
        status = count_stands_out(ctx, solved, result->count, labels, &stands_out);
    mute_end(ctx);
    if (!status && (agreement >= SAME_CLUSTERS || !stands_out)) {
        memcpy(result->labels, stripe, (size_t)result->rows * sizeof *stripe);
        note_text(ctx, "refinement", "the stripes are the clusters");
    }
    return status;
}

/* The clustering of the whole graph's vertices, strays too. `sure_mass` is NULL, or as
 * find_small_clusters() leaves it. */
static spectral_status cluster_vertices(spectral_context *ctx, const partitioning *work,
                                        const recipe *plan, double *sure_mass,
                                        spectral_clustering **out)
{
    OWNED spectral_laplacian *laplacian = NULL;
    OWNED spectral_clustering *inner = NULL;
    OWNED spectral_clustering *result = NULL;
    spectral_status status = spectral_laplacian_create(ctx, work->core, &plan->options, &laplacian);
    if (status)
        return status;
    solution solved = {work->of, work->place, plan, .laplacian = laplacian};
    status = cluster_core(ctx, work, &solved, &inner);
    OWNED spectral_eigenpairs *pairs = solved.pairs;
    if (!status && work->place)
        status = clustering_spread(ctx, inner, work->place, work->of->graph->n, &result);
    else if (!status)
        result = handle_retain(inner);
    if (!status && sure_mass && pairs && work->counts.k != SPECTRAL_AUTO) {
        mute_begin(ctx);
        status = find_small_clusters(ctx, &solved, inner->count, inner->labels, result->strays,
                                     sure_mass);
        mute_end(ctx);
    }
    for (int64_t layer = 0; !status && layer < result->layers; layer++)
        status =
            adopt_strays(ctx, work->of, layer_count(result, layer), layer_labels(result, layer));
    if (!status && work->of->stripe)
        status = restore_stripes(ctx, &solved, inner->labels, result);
    if (!status)
        *out = handle_retain(result);
    return status;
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

/* Leaves `out`, and sets the request's `sure_mass`, if it took small clusters for strays. */
static spectral_status partition(spectral_context *ctx, const subject *of, count_request *counts,
                                 const spectral_options *options, spectral_clustering **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *core = NULL;
    OWNED spectral_clustering *result = NULL;
    int32_t *place = NULL;
    recipe plan;
    spectral_status status = find_core(&scratch, of, counts, options, &place, &core);
    if (status || (status = choose_recipe(ctx, of, core, true, options, &plan)))
        return status;
    plan.sure_mass = counts->sure_mass;
    partitioning work = {of, core, place, *counts,
                         option_int(ctx, options, SPECTRAL_OPT_KEEP_EMBEDDING)};
    status = cluster_vertices(ctx, &work, &plan, plan.sure_mass > 0 ? NULL : &counts->sure_mass,
                              &result);
    if (!status && counts->sure_mass == plan.sure_mass)
        *out = handle_retain(result);
    return status;
}

spectral_status cluster_subject(spectral_context *ctx, const subject *of,
                                const count_request *counts, const spectral_options *options,
                                spectral_clustering **out)
{
    OWNED spectral_clustering *result = NULL;
    count_request request = *counts;
    int64_t fewest = counts->k == SPECTRAL_AUTO ? counts->least : counts->k;
    if (fewest > graph_total(of->graph)) {
        warn(ctx,
             "there are only %" PRId64 " distinct rows, so there are that many clusters and "
             "not %" PRId64,
             graph_total(of->graph), fewest);
        request.k = counts->k == SPECTRAL_AUTO ? SPECTRAL_AUTO : graph_total(of->graph);
    }
    spectral_status status = SPECTRAL_OK;
    while (!status && !result)
        status = partition(ctx, of, &request, options, &result);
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
