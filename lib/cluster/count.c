/* Choosing the number of clusters from the eigenvalues. */
#include "cluster/recipe.h"
#include "core/random.h"

/* The evidence that more than one cluster needs. Without any clusters, the ratio of neighbouring
 * eigenvalues stays below this on a blob, a square or a cube. */
static const double CLEAR_RATIO = 2;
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
    double zero = MAX(unit * MIN(NEAR_ZERO, NEAR_ZERO_TIMES_ROWS / (double)graph->n), DBL_MIN);
    return (values[k] + zero) / (values[k - 1] + zero) * sqrt((double)(k - 1) / (double)k);
}

/* The least eigenvalue that the same weights would give if they were placed at random: by
 * Wigner's law, 1 less twice the root mean square of the normalized similarity's eigenvalues. */
static spectral_status find_noise_edge(spectral_context *ctx, const solution *solved, double *edge)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_operator *op = &solved->laplacian->op;
    block probe = block_allocate(&scratch, op->n, 1, SPECTRAL_FLOAT64);
    block image = block_allocate(&scratch, op->n, 1, SPECTRAL_FLOAT64);
    if (!probe.values || !image.values)
        return SPECTRAL_ERR_MEMORY;
    double *x = probe.values;
    const double *y = image.values;
    int64_t count = probe.rows * probe.width;
    random_stream stream = random_open(0, 0);
    for (int64_t i = 0; i < count; i++)
        x[i] = (double)(random_bits(&stream) & 2) - 1;
    spectral_status status = op->multiply(ctx, op, &probe, &image);
    double squares = 0;
    for (int64_t i = 0; i < count; i++)
        squares += (x[i] - y[i]) * (x[i] - y[i]);
    *edge = 1 - 2 * sqrt(MAX(squares / (double)probe.width - 1, 0) / (double)op->n);
    return status;
}

/* In a well-mixed graph, each cluster pulls one eigenvalue below the noise. The widest gap among
 * those wins, allowing for the narrowing of gaps as k grows. */
static double gap_evidence(const double *values, double edge, int64_t k)
{
    return values[k - 1] < edge ? (double)k * (values[k] - values[k - 1]) : 0;
}

spectral_status rank_counts(spectral_context *ctx, const solution *solved, int64_t least,
                            int64_t most, findings *found, bool *settled)
{
    const spectral_laplacian *laplacian = solved->laplacian;
    const double *values = solved->pairs->values;
    ranked *ranking = pool_array(&found->handle.pool, most - least + 1, sizeof *ranking);
    if (!ranking)
        return SPECTRAL_ERR_MEMORY;
    found->ranking = ranking;
    found->candidates = most - least + 1;

    double best = 0;
    for (int64_t k = least; k <= most; k++) {
        double evidence = k > 1 && k < solved->pairs->count ? ratio_evidence(solved, k) : 0;
        best = MAX(best, evidence);
        /* One cluster, or one for each component, holds unless another count is clear. */
        bool fallback = k == 1 || k == laplacian->graph->component_count;
        ranking[k - least] = (ranked){-(fallback ? MAX(evidence, CLEAR_RATIO) : evidence), k};
    }
    *settled = best > CLEAR_RATIO;
    bool by_gap = !solved->plan->mesh_like && laplacian_is_normalized(laplacian) &&
                  (laplacian->tau > 0 || !*settled);
    note_text(ctx, "count_rule", by_gap ? "eigenvalue gap" : "eigenvalue ratio");
    if (by_gap) {
        double edge = 0;
        spectral_status status = find_noise_edge(ctx, solved, &edge);
        if (status)
            return status;
        note_number(ctx, "noise_edge", edge);
        for (int64_t k = least; k <= most; k++)
            ranking[k - least].key =
                k > 1 && k < solved->pairs->count ? -gap_evidence(values, edge, k) : 0;
        *settled = most >= solved->pairs->count || values[most] >= edge;
    }
    sort_ranked(ranking, found->candidates);
    return SPECTRAL_OK;
}
