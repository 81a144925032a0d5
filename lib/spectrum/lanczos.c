#include "spectrum/lanczos.h"

typedef struct sign_job {
    const block *probes;
    uint64_t seed;
} sign_job;

static void fill_sign_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const sign_job *work = job;
    (void)worker;
    block probes = *work->probes;
    for (int64_t row = begin; row < end; row++) {
        uint32_t bits = sign_bits(work->seed, row);
        for (int probe = 0; probe < PROBES; probe++)
            real_put(probes.values, probes.type, row * PROBES + probe,
                     (int)(bits >> probe & 1) * 2 - 1);
    }
}

spectral_status fill_random_signs(spectral_context *ctx, const block *probes, uint64_t seed)
{
    return parallel_for(ctx, probes->rows, 15, fill_sign_rows, &(sign_job){probes, seed});
}

/* Float must hold the cube of the operator's norm, and still resolve a typical eigenvalue. */
static bool float_suffices(const spectral_laplacian *laplacian)
{
    const spectral_graph *graph = laplacian->graph;
    if (laplacian->kind != SPECTRAL_LAPLACIAN_COMBINATORIAL)
        return laplacian->op.takes_float;
    return laplacian->op.takes_float && graph->greatest_degree > 1e-6 &&
           graph->greatest_degree < MIN(1e9, 100 * graph->volume / (double)graph->n);
}

lanczos_runs *lanczos_allocate(pool *owner, const spectral_laplacian *laplacian)
{
    lanczos_runs *runs = pool_array(owner, 1, sizeof *runs);
    if (!runs)
        return NULL;
    spectral_type type = float_suffices(laplacian) ? SPECTRAL_FLOAT32 : SPECTRAL_FLOAT64;
    runs->laplacian = laplacian;
    runs->current = block_allocate(owner, laplacian->op.n, PROBES, type);
    runs->older = block_allocate(owner, laplacian->op.n, PROBES, type);
    runs->product = block_allocate(owner, laplacian->op.n, PROBES, type);
    return runs->current.values && runs->older.values && runs->product.values ? runs : NULL;
}

typedef struct step_job {
    const lanczos_functions *kernel;
    const lanczos_runs *runs;
    const block *partner;
    double factors[3][PROBES];
} step_job;

static step_job step_job_for(const spectral_context *ctx, const lanczos_runs *runs,
                             const block *partner)
{
    const lanczos_kernels *kernels = lanczos_kernels_for(ctx);
    bool in_float = runs->current.type == SPECTRAL_FLOAT32;
    return (step_job){in_float ? &kernels->in_float : &kernels->in_double, runs, partner, {{0}}};
}

static void dot_rows(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const step_job *work = job;
    (void)worker;
    work->kernel->dots(block_row(&work->runs->current, begin), block_row(work->partner, begin),
                       end - begin, sums);
}

static void recur_rows(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const step_job *work = job;
    (void)worker;
    work->kernel->recur(block_row(work->partner, begin), block_row(&work->runs->current, begin),
                        block_row(&work->runs->older, begin), end - begin, work->factors, sums);
}

spectral_status lanczos_start(spectral_context *ctx, lanczos_runs *runs)
{
    step_job work = step_job_for(ctx, runs, &runs->current);
    spectral_status status =
        parallel_sum(ctx, runs->current.rows, 2, dot_rows, &work, PROBES, runs->length);
    runs->steps = 0;
    for (int probe = 0; probe < PROBES && !status; probe++) {
        runs->length[probe] = sqrt(runs->length[probe]);
        runs->older_length[probe] = INFINITY;
        runs->useful_steps[probe] = 0;
    }
    return status;
}

static spectral_status lanczos_step(spectral_context *ctx, lanczos_runs *runs)
{
    const spectral_operator *op = &runs->laplacian->op;
    step_job work = step_job_for(ctx, runs, &runs->product);
    double sums[PROBES];
    spectral_status status = op->multiply(ctx, op, &runs->current, &runs->product);
    if (!status)
        status = parallel_sum(ctx, op->n, 2, dot_rows, &work, PROBES, sums);
    if (status)
        return status;
    for (int probe = 0; probe < PROBES; probe++) {
        double length = runs->length[probe];
        if (length == 0)
            continue;
        double diagonal = sums[probe] / length / length;
        runs->diagonal[probe][runs->useful_steps[probe]++] = diagonal;
        work.factors[0][probe] = 1 / length;
        work.factors[1][probe] = -diagonal / length;
        work.factors[2][probe] = -length / runs->older_length[probe];
    }
    status = parallel_sum(ctx, op->n, 4, recur_rows, &work, PROBES, sums);
    double noise = op->upper_bound * (runs->current.type == SPECTRAL_FLOAT32 ? 1e-6 : 1e-14);
    for (int probe = 0; probe < PROBES && !status; probe++) {
        double length = sqrt(sums[probe]);
        runs->beside[probe][runs->steps] = length;
        runs->older_length[probe] = runs->length[probe];
        runs->length[probe] = length > noise ? length : 0;
    }
    SWAP(runs->current, runs->older);
    runs->steps++;
    return status;
}

spectral_status lanczos_advance(spectral_context *ctx, lanczos_runs *runs, int steps)
{
    spectral_status status = SPECTRAL_OK;
    while (runs->steps < steps && !status)
        status = lanczos_step(ctx, runs);
    return status;
}

/* One implicit QR sweep with Wilkinson's shift over the unreduced part [first, last]. The weights
 * hold the first row of the rotations so far. */
static void sweep(gauss_node *node, double *beside, int first, int last)
{
    double half = (node[last - 1].value - node[last].value) / 2;
    double square = beside[last - 1] * beside[last - 1];
    double shift = node[last].value - square / (half + copysign(sqrt(half * half + square), half));
    double kept = node[first].value - shift;
    double bulge = beside[first];
    for (int i = first; i < last; i++) {
        double length = sqrt(kept * kept + bulge * bulge);
        double cosine = length > 0 ? kept / length : 1;
        double sine = length > 0 ? bulge / length : 0;
        if (i > first)
            beside[i - 1] = length;
        double turn = sine * (node[i + 1].value - node[i].value) + 2 * cosine * beside[i];
        node[i].value += sine * turn;
        node[i + 1].value -= sine * turn;
        kept = beside[i] = cosine * turn - beside[i];
        if (i + 1 < last) {
            bulge = sine * beside[i + 1];
            beside[i + 1] *= cosine;
        }
        double weight = node[i].weight;
        node[i].weight = cosine * weight + sine * node[i + 1].weight;
        node[i + 1].weight = cosine * node[i + 1].weight - sine * weight;
    }
}

/* Golub and Welsch: the weights are the squared first components of the eigenvectors. */
int lanczos_rule(const lanczos_runs *runs, int probe, int steps, gauss_node *nodes)
{
    int count = MIN(steps, runs->useful_steps[probe]);
    double beside[MOST_LANCZOS_STEPS] = {0};
    for (int i = 0; i < count; i++) {
        nodes[i] = (gauss_node){runs->diagonal[probe][i], i == 0};
        beside[i] = runs->beside[probe][i];
    }
    double negligible = 1e-11 * runs->laplacian->op.upper_bound;
    int sweeps_left = 30 * count;
    for (int last = count - 1; last > 0 && sweeps_left > 0;) {
        int first = last;
        while (first > 0 && fabs(beside[first - 1]) > negligible)
            first--;
        if (first == last) {
            last--;
        } else {
            sweep(nodes, beside, first, last);
            sweeps_left--;
        }
    }
    for (int i = 0; i < count; i++)
        nodes[i].weight *= nodes[i].weight;
    return count;
}
