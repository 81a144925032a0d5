#include "spectrum/quadrature.h"

#include "core/sort.h"
#include "spectrum/lanczos.h"

enum { FIRST_STEPS = 8, MOST_ROUNDS = 4 };
/* Past its budget, a curve is taken at this multiple of the tolerance. */
static const double ROUGH = 5;

typedef struct quadrature {
    lanczos_runs *runs;
    int64_t n;
    double budget;
    int steps;
    int round;
    /* Each probe of each round has room for MOST_LANCZOS_STEPS nodes. */
    gauss_node *nodes;
    int node_count[MOST_ROUNDS * PROBES];
    ranked *order;
} quadrature;

double curve_tolerance(const double *values, int64_t n, bool normalized)
{
    /* Normalized curves all have the same area, so it is no measure of how they differ. */
    double area_share = normalized ? 0 : 4e-4;
    double sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += 0.01 * fabs(values[i] - values[n / 2]) + area_share * values[i];
    return sum / (double)n;
}

static double tolerance_of(const quadrature *work, const double *values)
{
    return curve_tolerance(values, work->n, laplacian_is_normalized(work->runs->laplacian));
}

/* By a model of the cost, not by a clock, so that results repeat. */
static double round_nanos(const quadrature *work, int steps)
{
    double step = work->runs->laplacian->op.product_nanos + 10 * (double)work->n;
    return steps * (step + 25.0 * PROBES * steps);
}

static int more_steps(int steps)
{
    return MIN(steps * 3 / 2, MOST_LANCZOS_STEPS);
}

/* A rule is a staircase, and in a large graph all probes' stairs would fall in the same places.
 * Rules of different lengths average to a smooth curve. */
static void find_rules(void *job, int64_t begin, int64_t end, int worker)
{
    quadrature *work = job;
    (void)worker;
    for (int probe = (int)begin; probe < end; probe++) {
        int rule = work->round * PROBES + probe;
        int steps = work->steps - probe * work->steps / (4 * PROBES);
        work->node_count[rule] =
            lanczos_rule(work->runs, probe, steps, work->nodes + rule * MOST_LANCZOS_STEPS);
    }
}

static spectral_status run_to(spectral_context *ctx, quadrature *work, int steps)
{
    work->steps = steps;
    spectral_status status = lanczos_advance(ctx, work->runs, steps);
    return status ? status : parallel_for(ctx, PROBES, 25.0 * steps * steps, find_rules, work);
}

/* Pools every `stride`th rule from `first` on, and gives each eigenvalue the mean of its 1/n. */
static void pool_rules(const quadrature *work, int first, int stride, double *values)
{
    int rules = (work->round + 1) * PROBES;
    int64_t count = 0;
    for (int rule = first; rule < rules; rule += stride)
        for (int i = 0; i < work->node_count[rule]; i++) {
            int64_t node = rule * MOST_LANCZOS_STEPS + i;
            work->order[count++] = (ranked){-MAX(work->nodes[node].value, 0), node};
        }
    sort_ranked(work->order, count);

    memset(values, 0, (size_t)work->n * sizeof *values);
    int64_t cell = 0;
    double room = 1;
    for (int64_t i = 0; i < count; i++) {
        double value = -work->order[i].key;
        double mass = work->nodes[work->order[i].index].weight * (double)work->n * stride / rules;
        for (; mass >= room && cell < work->n - 1; cell++) {
            values[cell] += room * value;
            mass -= room;
            room = 1;
        }
        values[cell] += mass * value;
        room -= mass;
    }
}

static double mean_gap(const double *a, const double *b, int64_t n)
{
    double sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += fabs(a[i] - b[i]);
    return sum / (double)n;
}

/* The standard error of the pooled curve, from how far the curves of parts of the probes stray. */
static double probe_noise(const quadrature *work, const double *values, double *room)
{
    enum { PARTS = 4 };
    double squares = 0;
    for (int part = 0; part < PARTS; part++) {
        pool_rules(work, part, PARTS, room);
        squares += pow(mean_gap(values, room, work->n), 2);
    }
    return sqrt(squares / (PARTS * (PARTS - 1)));
}

static spectral_status start_round(spectral_context *ctx, quadrature *work, uint64_t seed)
{
    spectral_status status =
        fill_random_signs(ctx, &work->runs->current, seed * MOST_ROUNDS + (uint64_t)work->round);
    return status ? status : lanczos_start(ctx, work->runs);
}

/* Takes half as many steps again until that hardly moves the curve, and returns the last move. */
static spectral_status settle_steps(spectral_context *ctx, quadrature *work, double *values,
                                    double *earlier, double *move)
{
    for (int steps = FIRST_STEPS;; steps = more_steps(steps)) {
        spectral_status status = run_to(ctx, work, steps);
        if (status)
            return status;
        pool_rules(work, 0, 1, values);
        *move = steps > FIRST_STEPS ? mean_gap(values, earlier, work->n) : INFINITY;
        double slack = round_nanos(work, more_steps(steps)) > work->budget ? ROUGH : 1;
        if (*move <= slack * tolerance_of(work, values) || steps == MOST_LANCZOS_STEPS)
            return SPECTRAL_OK;
        memcpy(earlier, values, (size_t)work->n * sizeof *values);
    }
}

static spectral_status quadrature_open(pool *scratch, const spectral_laplacian *laplacian,
                                       quadrature *work)
{
    int64_t capacity = MOST_ROUNDS * PROBES * MOST_LANCZOS_STEPS;
    *work = (quadrature){.runs = lanczos_allocate(scratch, laplacian), .n = laplacian->op.n};
    work->nodes = pool_array(scratch, capacity, sizeof *work->nodes);
    work->order = pool_array(scratch, capacity, sizeof *work->order);
    return work->runs && work->nodes && work->order ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

spectral_status quadrature_spectrum(spectral_context *ctx, const spectral_laplacian *laplacian,
                                    uint64_t seed, double budget, double *values, double *error)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t n = laplacian->op.n;
    quadrature work;
    double *other = pool_array(&scratch, n, sizeof *other);
    if (!other || quadrature_open(&scratch, laplacian, &work))
        return SPECTRAL_ERR_MEMORY;
    work.budget = budget;
    double move = 0;
    spectral_status status = start_round(ctx, &work, seed);
    if (!status)
        status = settle_steps(ctx, &work, values, other, &move);

    while (!status) {
        double noise = probe_noise(&work, values, other);
        *error = hypot(move, noise);
        if (noise <= tolerance_of(&work, values) * M_SQRT1_2 || ++work.round == MOST_ROUNDS ||
            (work.round + 1) * round_nanos(&work, work.steps) > budget)
            break;
        status = start_round(ctx, &work, seed);
        if (!status)
            status = run_to(ctx, &work, work.steps);
        if (!status)
            pool_rules(&work, 0, 1, values);
    }
    return status;
}

/* The top eigenvector often sits on the heaviest vertex, and sometimes, as in a ring, on all. The
 * starts mix the two guesses in several proportions. */
static spectral_status start_near_top(spectral_context *ctx, lanczos_runs *runs, uint64_t seed)
{
    const spectral_graph *graph = runs->laplacian->graph;
    spectral_status status = fill_random_signs(ctx, &runs->current, seed);
    if (status)
        return status;
    int64_t heaviest = 0;
    for (int64_t vertex = 1; vertex < graph->n; vertex++)
        heaviest = graph->degree[vertex] > graph->degree[heaviest] ? vertex : heaviest;
    for (int probe = 1; probe < PROBES; probe++)
        real_put(block_row(&runs->current, heaviest), runs->current.type, probe,
                 ldexp(sqrt((double)graph->n), probe - PROBES / 2));
    return lanczos_start(ctx, runs);
}

spectral_status quadrature_top(spectral_context *ctx, const spectral_laplacian *laplacian,
                               uint64_t seed, double *top, double *error)
{
    SCOPED pool scratch = scratch_open(ctx);
    quadrature work;
    spectral_status status = quadrature_open(&scratch, laplacian, &work);
    if (!status)
        status = start_near_top(ctx, work.runs, seed);
    *top = 0;
    for (int steps = FIRST_STEPS; !status; steps = more_steps(steps)) {
        status = run_to(ctx, &work, steps);
        double earlier = *top;
        for (int probe = 0; probe < PROBES && !status; probe++)
            for (int i = 0; i < work.node_count[probe]; i++)
                *top = MAX(*top, work.nodes[probe * MOST_LANCZOS_STEPS + i].value);
        /* At the slowest the gap falls as 1 / steps², so less is left than was just gained. */
        *error = *top - earlier + 1e-6 * *top;
        if (*error <= 1e-3 * *top || steps == MOST_LANCZOS_STEPS)
            break;
    }
    return status;
}
