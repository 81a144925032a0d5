/* Choosing the number of clusters from the eigenvalues. */
#include "cluster/recipe.h"
#include "core/random.h"

/* What a blob, a square or a cube shows without any clusters: a ratio of neighbouring eigenvalues
 * below the first figure, and a thinness near the second. Chance adds to that about the third
 * figure over the root of n. */
static const double CLEAR_RATIO = 2.5;
static const double SMOOTH_THINNESS = 3;
static const double CHANCE = 3.5;
/* A conductance below this over the root of n is as good as none. */
static const double THINNEST = 0.02;
/* Labels are looked at for this many counts, but not for a weak one with under this share of the
 * leader's ratio. */
static const double HOPELESS_SHARE = 0.1;
enum { FINALISTS = 5, ROOM = 10, BULK_GROWTH = 100 };
/* Evidence past this leaves no doubt. */
static const double CERTAIN = 10;
/* Eigenvalues below this, and below the second figure over n, all mean "as good as separate". */
static const double NEAR_ZERO = 1e-5;
static const double NEAR_ZERO_TIMES_ROWS = 0.01;

/* On a graph that follows a shape, clusters show as a jump by a large factor. The lowest
 * eigenvalues of a shape without clusters grow like a power of k, so early jumps count for less. */
static double ratio_evidence(const solution *solved, int64_t k)
{
    const spectral_laplacian *laplacian = solved->laplacian;
    const spectral_graph *graph = laplacian->graph;
    const double *values = solved->pairs->values;
    double unit = laplacian_is_normalized(laplacian) ? 1 : laplacian->op.upper_bound / 2;
    double zero =
        MAX(unit * MIN(NEAR_ZERO, NEAR_ZERO_TIMES_ROWS / (double)graph_total(graph)), DBL_MIN);
    double growth = pow((double)k / (double)(k - 1), solved->plan->on_a_line ? 2 : 0.5);
    return (values[k] + zero) / (values[k - 1] + zero) / (growth * CLEAR_RATIO);
}

/* The least eigenvalue that the same weights would give if they were placed at random: by
 * Wigner's law, 1 less twice the root mean square of the normalized similarity's eigenvalues. */
static spectral_status find_noise_edge(spectral_context *ctx, const solution *solved, double *edge)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_operator *op = &solved->laplacian->op;
    const spectral_graph *graph = solved->laplacian->graph;
    block probe = block_allocate(&scratch, op->n, 1, SPECTRAL_FLOAT64);
    block image = block_allocate(&scratch, op->n, 1, SPECTRAL_FLOAT64);
    if (!probe.values || !image.values)
        return SPECTRAL_ERR_MEMORY;
    double *x = probe.values;
    const double *y = image.values;
    int64_t count = probe.rows * probe.width;
    random_stream stream = random_open(0, (uint64_t)shard_first(graph->shard));
    for (int64_t i = 0; i < count; i++)
        x[i] = (double)(random_bits(&stream) & 2) - 1;
    spectral_status status = op->multiply(ctx, op, &probe, &image);
    double squares = 0;
    for (int64_t i = 0; i < count; i++)
        squares += (x[i] - y[i]) * (x[i] - y[i]);
    status = status ? status : shard_sum(graph->shard, &squares, 1);
    *edge = 1 - 2 * sqrt(MAX(squares / (double)probe.width - 1, 0) / (double)graph_total(graph));
    return status;
}

/* A smooth shape that is cut in pieces loses about the root of its eigenvalue at each border, as
 * in Cheeger's inequality. True clusters meet at necks, and lose far less. */
static spectral_status weigh_necks(spectral_context *ctx, const solution *solved, ranked *candidate)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = solved->laplacian->graph;
    int64_t k = candidate->index;
    int32_t *labels = pool_array(&scratch, graph->n, sizeof *labels);
    if (!labels)
        return SPECTRAL_ERR_MEMORY;
    cut_scores scores = {0};
    spectral_status status = SPECTRAL_OK;
    if (k > graph->component_count) {
        mute_begin(ctx);
        status = label_vertices(ctx, solved, k, labels, NULL, NULL);
        mute_end(ctx);
        for (int64_t vertex = 0; vertex < graph->n; vertex++)
            labels[vertex] = MAX(labels[vertex], 0);
        if (!status)
            status = graph_cut_scores(ctx, graph, labels, k, &scores);
    }
    double root = sqrt((double)graph_total(graph));
    double thinness = sqrt(solved->pairs->values[k]) / (scores.conductance + THINNEST / root);
    candidate->key *= sqrt(thinness / SMOOTH_THINNESS) / (1 + CHANCE / root);
    return status;
}

/* Where clusters lie within clusters, several counts are beyond doubt, and the finest is best. */
static double saturated(ranked candidate)
{
    return candidate.key < -CERTAIN ? -(CERTAIN + (double)candidate.index) : candidate.key;
}

/* Eigenvalues that still climb by orders of magnitude after a count belong to further clusters.
 * And a small graph is cheap to solve again, so there only a sure count will do. */
static bool ends_the_search(const solution *solved, ranked candidate, int64_t most)
{
    const double *values = solved->pairs->values;
    if (candidate.key >= -1 || most >= solved->pairs->count ||
        values[most] > BULK_GROWTH * values[candidate.index])
        return false;
    return graph_total(solved->laplacian->graph) > SMALL_GRAPH ||
           (candidate.key < -CERTAIN && candidate.index + ROOM <= most);
}

static bool is_fallback(const solution *solved, int64_t k)
{
    return k == 1 || k == solved->laplacian->graph->component_count;
}

/* One cluster, or one for each component, holds unless the evidence for another count is over 1. */
static spectral_status rank_by_ratio(spectral_context *ctx, const solution *solved, int64_t most,
                                     findings *found, bool *settled)
{
    const spectral_laplacian *laplacian = solved->laplacian;
    ranked *ranking = found->ranking;
    for (int64_t i = 0; i < found->candidates; i++) {
        int64_t k = ranking[i].index;
        ranking[i].key = k > 1 && k < solved->pairs->count ? -ratio_evidence(solved, k) : 0;
    }
    sort_ranked(ranking, found->candidates);
    bool has_necks = solved->plan->mesh_like && laplacian->graph->edges.start &&
                     laplacian_is_normalized(laplacian);
    double leader = ranking[0].key;
    int64_t kept = 0;
    *settled = false;
    for (int64_t i = 0; i < found->candidates; i++) {
        ranked candidate = ranking[i];
        bool fallback = is_fallback(solved, candidate.index);
        if (has_necks && i >= FINALISTS && !fallback)
            continue;
        bool in_the_race = candidate.key < MAX(leader * HOPELESS_SHARE, -1);
        spectral_status status =
            has_necks && in_the_race ? weigh_necks(ctx, solved, &candidate) : SPECTRAL_OK;
        if (status)
            return status;
        *settled |= has_necks ? ends_the_search(solved, candidate, most) : candidate.key < -1;
        ranking[kept++] = (ranked){MIN(saturated(candidate), -(double)fallback), candidate.index};
    }
    found->candidates = kept;
    note_text(ctx, "count_rule", has_necks ? "eigenvalue ratio and necks" : "eigenvalue ratio");
    return SPECTRAL_OK;
}

/* In a well-mixed graph, each cluster pulls one eigenvalue below the noise. The widest gap among
 * those wins, allowing for the narrowing of gaps as k grows. */
static spectral_status rank_by_gap(spectral_context *ctx, const solution *solved, int64_t most,
                                   findings *found, bool *settled)
{
    const double *values = solved->pairs->values;
    double edge = 0;
    spectral_status status = find_noise_edge(ctx, solved, &edge);
    for (int64_t i = 0; i < found->candidates; i++) {
        int64_t k = found->ranking[i].index;
        bool above_noise = k > 1 && k < solved->pairs->count && values[k - 1] < edge;
        found->ranking[i].key = above_noise ? (double)k * (values[k - 1] - values[k]) : 0;
    }
    *settled = most >= solved->pairs->count || values[most] >= edge;
    note_text(ctx, "count_rule", "eigenvalue gap");
    note_number(ctx, "noise_edge", edge);
    return status;
}

spectral_status rank_counts(spectral_context *ctx, const solution *solved, int64_t least,
                            int64_t most, findings *found, bool *settled)
{
    const spectral_laplacian *laplacian = solved->laplacian;
    stage_begin(ctx, "count");
    found->candidates = most - least + 1;
    found->ranking = pool_array(&found->handle.pool, found->candidates, sizeof(ranked));
    if (!found->ranking)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t k = least; k <= most; k++)
        found->ranking[k - least] = (ranked){0, k};

    bool well_mixed = !solved->plan->mesh_like && laplacian_is_normalized(laplacian);
    spectral_status status = SPECTRAL_OK;
    *settled = false;
    if (!well_mixed || laplacian->tau == 0)
        status = rank_by_ratio(ctx, solved, most, found, settled);
    if (!status && well_mixed && !*settled)
        status = rank_by_gap(ctx, solved, most, found, settled);
    sort_ranked(found->ranking, found->candidates);
    return status;
}
