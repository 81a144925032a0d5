/* A neighbour embedding with the kernel of t-SNE (van der Maaten and Hinton 2008),
 * q_ij = 1 / (1 + |y_i - y_j|²), and a repulsion that is sampled, as in UMAP. The force on vertex i
 * is
 *
 *     F_i = Σ_j p_ij q_ij (y_j - y_i) + γ mean_k q_ik² (y_i - y_k),
 *
 * where j runs over its neighbours, whose p_ij sum to 1, and k over a random sample. A step is
 * F_i / Σ_j p_ij q_ij, which would take the vertex to the weighted mean of its neighbours however
 * far they are, times a falling rate, with momentum.
 *
 * Every step reads the last step's places alone, so the result is the same on any thread count. The
 * cost is O(steps x edges). */
#include "layout/descent.h"

#include "core/random.h"
#include "graph/form.h"

/* The count is even, so that the last step writes the caller's array. */
enum { STEPS = 300 };
static const float MOMENTUM = 0.8F;
/* It bounds the step of a vertex whose neighbours are all far. */
static const float LEAST_STIFFNESS = 0.1F;
/* γ is √n, within these limits. With less, the vertices of a small graph would collapse
 * together. */
static const double LEAST_REPULSION = 4;
static const double MOST_REPULSION = 25;
/* γ starts at this share and grows over this share of the steps, so that groups form before they
 * can block each other's way. It is t-SNE's early exaggeration. */
static const double FIRST_REPULSION = 0.05;
static const double RAMP = 0.6;

typedef struct springs {
    const spectral_graph *graph;
    double *inverse_degree;
    int64_t *start;
    int32_t *neighbor;
    float *stiffness;
} springs;

/* The weight without the vertices' masses: equal rows are one point of the layout, and attract no
 * more than one row does. */
static double weight_without_mass(const spectral_graph *graph, int64_t vertex, int64_t entry)
{
    return sparse_value(&graph->edges, entry) /
           pair_mass(graph, vertex, graph->edges.column[entry]);
}

static void count_springs(void *job, int64_t begin, int64_t end, int worker)
{
    const springs *work = job;
    const int64_t *edge_start = work->graph->edges.start;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        double degree = DBL_MIN;
        for (int64_t entry = edge_start[vertex]; entry < edge_start[vertex + 1]; entry++)
            degree += weight_without_mass(work->graph, vertex, entry);
        work->inverse_degree[vertex] = 1 / degree;
        int64_t edges = edge_start[vertex + 1] - edge_start[vertex];
        work->start[vertex] = round_up(MAX(edges, 1), SPRING_GROUP);
    }
}

/* p_ij is in proportion to the sum of the edge's shares of its two ends' degrees. */
static void fill_springs(void *job, int64_t begin, int64_t end, int worker)
{
    const springs *work = job;
    const sparse_rows *edges = &work->graph->edges;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        int64_t spring = work->start[vertex];
        float total = 0;
        for (int64_t entry = edges->start[vertex]; entry < edges->start[vertex + 1]; entry++) {
            int32_t other = edges->column[entry];
            double shares = weight_without_mass(work->graph, vertex, entry) *
                            (work->inverse_degree[vertex] + work->inverse_degree[other]);
            work->neighbor[spring] = other;
            /* Subnormal numbers would slow every step. */
            work->stiffness[spring] = shares > 1e-9 ? (float)shares : 0;
            total += work->stiffness[spring++];
        }
        for (; spring < work->start[vertex + 1]; spring++) {
            work->neighbor[spring] = (int32_t)vertex;
            work->stiffness[spring] = 0;
        }
        /* A spring to itself keeps an isolated vertex from taking longer steps than the rest. */
        if (total == 0) {
            work->neighbor[spring - 1] = (int32_t)vertex;
            work->stiffness[spring - 1] = total = 1;
        }
        for (spring = work->start[vertex]; spring < work->start[vertex + 1]; spring++)
            work->stiffness[spring] /= total;
    }
}

static spectral_status make_springs(pool *owner, springs *work)
{
    const spectral_graph *graph = work->graph;
    work->inverse_degree = pool_array(owner, graph->n, sizeof(double));
    work->start = pool_array(owner, graph->n + 1, sizeof(int64_t));
    if (!work->inverse_degree || !work->start)
        return SPECTRAL_ERR_MEMORY;
    double row_nanos = 5 + 4 * (double)graph->edges.start[graph->n] / (double)graph->n;
    spectral_status status = parallel_for(owner->ctx, graph->n, row_nanos, count_springs, work);
    if (status)
        return status;
    int64_t count = counts_to_starts(work->start, graph->n);
    work->neighbor = pool_array(owner, count, sizeof(int32_t));
    work->stiffness = pool_array(owner, count, sizeof(float));
    if (!work->neighbor || !work->stiffness)
        return SPECTRAL_ERR_MEMORY;
    return parallel_for(owner->ctx, graph->n, row_nanos, fill_springs, work);
}

typedef struct descent {
    const force_kernels *kernels;
    force_step step;
    int64_t vertices;
    uint64_t seed;
} descent;

static void move_batches(void *job, int64_t begin, int64_t end, int worker)
{
    const descent *work = job;
    (void)worker;
    for (int64_t batch = begin; batch < end; batch++) {
        planar repellers[REPELLERS];
        random_stream stream = random_open(work->seed, (uint64_t)batch);
        for (int i = 0; i < REPELLERS; i++)
            repellers[i] = work->step.place[random_below(&stream, work->vertices)];
        int64_t first = batch * FORCE_BATCH;
        work->kernels->move_batch(&work->step, first, MIN(work->vertices - first, FORCE_BATCH),
                                  repellers);
    }
}

spectral_status layout_descend(spectral_context *ctx, const spectral_graph *graph, uint64_t seed,
                               planar *place)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t n = graph->n;
    springs lists = {.graph = graph};
    planar *places[2] = {place, pool_array(&scratch, n, sizeof *place)};
    planar *velocity = pool_zeros(&scratch, n, sizeof *velocity);
    if (!places[1] || !velocity)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = make_springs(&scratch, &lists);
    if (status)
        return status;

    descent work = {force_kernels_for(ctx),
                    {lists.start, lists.neighbor, lists.stiffness, .velocity = velocity,
                     .momentum = MOMENTUM, .least_stiffness = LEAST_STIFFNESS},
                    .vertices = n};
    int64_t batches = divide_up(n, FORCE_BATCH);
    double batch_nanos = 10 * FORCE_BATCH + 0.5 * (double)lists.start[n] / (double)batches;
    double repulsion = CLAMP(sqrt((double)n), LEAST_REPULSION, MOST_REPULSION);
    for (int step = 0; !status && step < STEPS; step++) {
        double done = (double)step / STEPS;
        work.step.place = places[step % 2];
        work.step.next_place = places[1 - step % 2];
        work.step.rate = (float)(1 - done);
        work.step.repulsion =
            (float)(repulsion / REPELLERS * pow(FIRST_REPULSION, MAX(1 - done / RAMP, 0)));
        work.seed = mix_bits(seed) + (uint64_t)step;
        status = parallel_for(ctx, batches, batch_nanos, move_batches, &work);
        if (!status)
            status = stage_progress(ctx, done);
    }
    return status;
}
