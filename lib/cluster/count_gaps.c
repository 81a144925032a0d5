/* The count of a well-mixed graph, where each cluster pulls one eigenvalue below the noise. */
#include "cluster/count.h"
#include "spectrum/lanczos.h"

enum { LANCZOS_STEPS = 32 };
/* A range that holds under this share of the eigenvalues before it is a gap. */
static const double EMPTY_SHARE = 0.1;

typedef struct probing {
    block signs;
    block image;
} probing;

static void sum_squares(void *job, int64_t begin, int64_t end, int worker, double *sum)
{
    const probing *work = job;
    (void)worker;
    for (int64_t i = begin * PROBES; i < end * PROBES; i++) {
        double similar = real_at(work->signs.values, work->signs.type, i) -
                         real_at(work->image.values, work->image.type, i);
        *sum += similar * similar / PROBES;
    }
}

/* The sum of (1 - λ)² over all eigenvalues, by random probes. */
static spectral_status measure_power(spectral_context *ctx, const spectral_laplacian *laplacian,
                                     double *power)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_operator *op = &laplacian->op;
    const spectral_graph *graph = laplacian->graph;
    spectral_type type = op->takes_float ? SPECTRAL_FLOAT32 : SPECTRAL_FLOAT64;
    probing work = {block_allocate(&scratch, op->n, PROBES, type),
                    block_allocate(&scratch, op->n, PROBES, type)};
    if (!work.signs.values || !work.image.values)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        fill_random_signs(ctx, &work.signs, (uint64_t)shard_first(graph->shard));
    if (status || (status = op->multiply(ctx, op, &work.signs, &work.image)))
        return status;
    return graph_sum(ctx, graph, 2 * PROBES, sum_squares, &work, 1, power);
}

/* Where the spectrum would begin if all but its first `k` eigenvalues were noise. By Wigner's law
 * that is 1 less twice their root mean square distance from 1. */
static double noise_edge(const solution *solved, double power, int64_t k)
{
    for (int64_t j = 0; j < k; j++)
        power -= (1 - solved->pairs->values[j]) * (1 - solved->pairs->values[j]);
    return 1 - 2 * sqrt(MAX(power, 0) / (double)(graph_total(solved->laplacian->graph) - k));
}

/* The kth eigenvalue counts as noise here, so that it cannot clear an edge that it has moved. */
static bool is_signal(const solution *solved, double power, int64_t k)
{
    return solved->pairs->values[k - 1] < noise_edge(solved, power, k - 1);
}

spectral_status clears_noise(spectral_context *ctx, const solution *solved, int64_t k, bool *clears)
{
    double power = 0;
    spectral_status status = measure_power(ctx, solved->laplacian, &power);
    *clears = k <= solved->pairs->count && is_signal(solved, power, k);
    return status;
}

/* The widest gap wins, allowing for the narrowing of gaps as k grows. */
spectral_status rank_by_gap(spectral_context *ctx, const solution *solved, count_window *window)
{
    const double *values = solved->pairs->values;
    int64_t known = solved->pairs->count;
    double power = 0;
    spectral_status status = measure_power(ctx, solved->laplacian, &power);
    int64_t signals = 1;
    while (signals < MIN(known, window->most + 1) && is_signal(solved, power, signals + 1))
        signals++;
    window->candidates = 0;
    for (int64_t k = window->least; k <= window->most; k++) {
        double gap = k > 1 && k <= signals && k < known ? values[k] - values[k - 1] : 0;
        window->ranking[window->candidates++] = (ranked){-(double)k * gap, k};
    }
    window->settled = signals <= window->most;
    note_text(ctx, "count_rule", "eigenvalue gap");
    note_number(ctx, "noise_edge", noise_edge(solved, power, MIN(signals, window->most)));
    return status;
}

/* The numbers of eigenvalues below the two bounds, by Gauss quadrature. */
static spectral_status count_below(spectral_context *ctx, const spectral_laplacian *laplacian,
                                   const double bounds[2], double counts[2])
{
    SCOPED pool scratch = scratch_open(ctx);
    lanczos_runs *runs = lanczos_allocate(&scratch, laplacian);
    if (!runs)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = fill_random_signs(ctx, &runs->current, 0);
    if (status || (status = lanczos_start(ctx, runs)) ||
        (status = lanczos_advance(ctx, runs, LANCZOS_STEPS)))
        return status;
    for (int probe = 0; probe < PROBES; probe++) {
        gauss_node nodes[LANCZOS_STEPS];
        for (int i = lanczos_rule(runs, probe, LANCZOS_STEPS, nodes); i--;)
            for (int b = 0; b < 2; b++)
                if (nodes[i].value < bounds[b])
                    counts[b] += nodes[i].weight * (double)laplacian->op.n / PROBES;
    }
    return SPECTRAL_OK;
}

/* Many clusters of one kind have eigenvalues that lie close together, and far from the noise.
 * Counting them costs far less than finding them. */
spectral_status estimate_far_count(spectral_context *ctx, const solution *solved, int64_t most,
                                   double *count)
{
    *count = 0;
    if (solved->laplacian->graph->shard || most >= solved->pairs->count)
        return SPECTRAL_OK;
    double power = 0;
    spectral_status status = measure_power(ctx, solved->laplacian, &power);
    double last = solved->pairs->values[most];
    double room = noise_edge(solved, power, most) - last;
    if (status || last - solved->pairs->values[1] > room)
        return status;
    double counts[2] = {0};
    status = count_below(ctx, solved->laplacian, (double[]){last + room * 0.5, last + room * 0.9},
                         counts);
    *count = counts[1] - counts[0] < EMPTY_SHARE * counts[0] ? counts[1] : 0;
    return status;
}
