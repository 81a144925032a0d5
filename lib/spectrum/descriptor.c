/* Many small graphs are described at once, each by one task. A large one goes through the same
 * passes over its vertices, each of which is then a parallel loop. */
#include "spectrum/descriptor.h"

#include "core/sort.h"
#include "data/uneven.h"
#include "kernels/walks.h"

enum {
    MOST_SOURCES = 512,
    WALK_STEPS = (MOMENTS - 1) / 2, /* a step gives two moments */
    SUBTREE_DEPTH = 3,
    TABLED_COUNTS = 512,
    /* The vertices and entries of the largest graph for a task, which cannot be cancelled. */
    LARGEST_TASK_GRAPH = 1 << 15
};
_Static_assert((int)VERTEX_FEATURES <= POOLED_FEATURES && (int)RADII <= WALK_STEPS, "all fit");

typedef struct describer {
    _Alignas(64) spectral_context *ctx; /* NULL in a task */
    spectral_status status;             /* of the passes so far; after a failure they do nothing */
    const walk_kernels *kernels;
    const float *logarithms; /* ln(1 + i) */
    graph_view graph;
    walk walk;
    int32_t *row, *column; /* what the walk reads */
    float *weight;
    uint32_t *color, *next_color; /* of each vertex, in the Weisfeiler-Lehman refinement */
    double *inverse_root;         /* of each vertex's sum of weights */
    float *log_degree;
    ranked *ranking;
} describer;

typedef struct vertex_summary {
    feature_pool features;
    int32_t degrees[DEGREE_BINS];
    int32_t clustering[CLUSTERING_BINS];
} vertex_summary;

/* Runs a task on all vertices, and sets its `width` sums. */
static inline void run_pass(describer *work, sum_task *task, int64_t width, double *sums)
{
    const int64_t n = work->graph.n;
    if (width > 0)
        memset(sums, 0, (size_t)width * sizeof *sums);
    if (!work->ctx) {
        task(work, 0, n, 0, sums);
    } else if (!work->status) {
        const double nanos = 20 + 5 * (double)view_entries(&work->graph) / (double)n;
        work->status = parallel_sum(work->ctx, n, nanos, task, work, MAX(width, 1),
                                    width ? sums : &(double){0});
    }
}

static inline float log_count(const describer *work, int64_t count)
{
    return count < TABLED_COUNTS ? work->logarithms[count] : (float)log1p((double)count);
}

static inline int64_t neighbor_count(const describer *work, int64_t vertex)
{
    return work->graph.edges.start[vertex + 1] - work->graph.edges.start[vertex];
}

static inline uint32_t hash_color(uint32_t color)
{
    return (uint32_t)(mix_bits((uint64_t)color + 1) >> 32);
}

static void prepare_vertices(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const describer *work = job;
    (void)worker, (void)sums;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        const int64_t count = neighbor_count(work, vertex);
        work->color[vertex] = hash_color((uint32_t)count);
        work->log_degree[vertex] = log_count(work, count);
        work->inverse_root[vertex] = count ? 1 / sqrt(work->graph.degree[vertex]) : 0;
    }
}

/* Later passes go over the entries, and not over rows, whose short loops would end unforeseen. */
static void normalize_entries(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const describer *work = job;
    const sparse_rows edges = work->graph.edges;
    (void)worker, (void)sums;
    for (int64_t vertex = begin; vertex < end; vertex++)
        for (int64_t entry = edges.start[vertex]; entry < edges.start[vertex + 1]; entry++) {
            const int32_t other = edges.column[entry] - work->graph.first;
            const double scaled = sparse_value(&edges, entry) * work->inverse_root[vertex];
            work->row[entry - edges.start[0]] = (int32_t)vertex;
            work->column[entry - edges.start[0]] = other;
            work->weight[entry - edges.start[0]] = (float)(scaled * work->inverse_root[other]);
        }
}

/* A new colour is the hash of the vertex's own colour and of the sum of its neighbours'. It adds 1
 * or -1 to one bucket of the sketch. */
static void refine_colors(void *job, int64_t begin, int64_t end, int worker, double *sketch)
{
    const describer *work = job;
    const int64_t *start = work->walk.start;
    (void)worker;
    const uint32_t *restrict color = work->color;
    uint32_t *restrict next = work->next_color;
    for (int64_t vertex = begin; vertex < end; vertex++)
        next[vertex] = color[vertex] * 0x9E3779B1U;
    for (int64_t entry = start[begin] - start[0]; entry < start[end] - start[0]; entry++)
        next[work->row[entry]] += color[work->column[entry]];
    for (int64_t vertex = begin; vertex < end; vertex++) {
        next[vertex] = hash_color(next[vertex]);
        sketch[next[vertex] % SUBTREE_BUCKETS] += (int)(next[vertex] >> 31) * 2 - 1;
    }
}

static void sketch_subtrees(describer *work, float *out)
{
    double sketches[SUBTREE_DEPTH][SUBTREE_BUCKETS];
    for (int depth = 0; depth < SUBTREE_DEPTH; depth++) {
        run_pass(work, refine_colors, SUBTREE_BUCKETS, sketches[depth]);
        SWAP(work->color, work->next_color);
    }
    double squares[8] = {0}; /* several, so that the additions need not wait for each other */
    for (int first = 0; first < SUBTREE_BUCKETS; first += 8)
        for (int i = 0; i < 8; i++) {
            for (int depth = 1; depth < SUBTREE_DEPTH; depth++)
                sketches[0][first + i] += sketches[depth][first + i];
            squares[i] += sketches[0][first + i] * sketches[0][first + i];
        }
    for (int i = 1; i < 8; i++)
        squares[0] += squares[i];
    const double scale = 1 / sqrt(MAX(squares[0], 1));
    for (int i = 0; i < SUBTREE_BUCKETS; i++)
        out[i] = (float)(scale * sketches[0][i]);
}

static void key_vertices(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const describer *work = job;
    (void)worker, (void)sums;
    for (int64_t vertex = begin; vertex < end; vertex++)
        work->ranking[vertex] =
            (ranked){(double)neighbor_count(work, vertex) + 0x1p-32 * work->color[vertex], vertex};
}

/* All vertices, or some that are evenly spaced in the order of degree and colour. The numbering
 * then matters only among vertices that the colours do not tell apart. */
static int choose_sources(describer *work, int32_t sources[MOST_SOURCES])
{
    const int64_t n = work->graph.n;
    if (n <= MOST_SOURCES) {
        for (int32_t vertex = 0; vertex < n; vertex++)
            sources[vertex] = vertex;
        return (int)n;
    }
    run_pass(work, key_vertices, 0, NULL);
    if (!work->ctx)
        sort_ranked(work->ranking, n);
    else if (!work->status)
        work->status = parallel_sort_ranked(work->ctx, work->ranking, n);
    if (work->status)
        return 0;
    for (int64_t i = 0; i < MOST_SOURCES; i++)
        sources[i] = (int32_t)work->ranking[(2 * i + 1) * n / MOST_SOURCES / 2].index;
    return MOST_SOURCES;
}

static void clear_walk(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const walk *state = &((const describer *)job)->walk;
    const size_t count = (size_t)(end - begin);
    (void)worker, (void)sums;
    memset(state->current + begin * state->lanes, 0, count * (size_t)state->lanes * sizeof(float));
    memset(state->previous + begin * state->lanes, 0, count * (size_t)state->lanes * sizeof(float));
    memset(state->reached + begin, 0, count * sizeof *state->reached);
}

static void count_closed_pairs(void *job, int64_t begin, int64_t end, int worker, double *counts)
{
    const describer *work = job;
    (void)worker;
    work->kernels->count_closed_pairs(&work->walk, begin, end, counts);
}

static void take_step(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const describer *work = job;
    (void)worker;
    work->kernels->step(&work->walk, begin, end, (walk_sums *)sums);
}

/* Takes the first step from a source, and writes the features that its neighbours give. */
static void start_walk(const describer *work, int64_t source, int lane, float *features)
{
    const walk *state = &work->walk;
    const int64_t count = neighbor_count(work, source);
    const int64_t first = state->start[source] - state->start[0];
    double square = 0, degree_sum = 0, degree_square = 0;
    state->previous[source * state->lanes + lane] = 1;
    for (int64_t entry = first; entry < first + count; entry++) {
        const int64_t other = state->column[entry];
        const double weight = state->weight[entry], degree = work->log_degree[other];
        state->current[other * state->lanes + lane] = state->weight[entry];
        state->reached[other] |= 1U << lane;
        square += weight * weight;
        degree_sum += degree;
        degree_square += degree * degree;
    }
    const double share = 1 / (double)MAX(count, 1);
    const double mean = degree_sum * share;
    const bool weighted = work->graph.degree[source] != (double)count;
    memset(features, 0, POOLED_FEATURES * sizeof *features);
    features[VERTEX_DEGREE] = work->log_degree[source];
    features[VERTEX_NEIGHBOR_DEGREE] = (float)mean;
    features[VERTEX_NEIGHBOR_SPREAD] = (float)sqrt(fabs(degree_square * share - mean * mean));
    features[VERTEX_WEIGHT] = weighted ? (float)log(work->graph.degree[source] * share) : 0;
    features[VERTEX_MOMENTS] = (float)(2 * square - 1);
}

/* Adds a source to both histograms, and returns its clustering coefficient. That has a bin for 0,
 * one for 1, and even ones between. */
static float tally_source(int64_t degree, double closed_pairs, vertex_summary *summary)
{
    int bin = 0;
    for (int i = 0; i < DEGREE_BINS - 1; i++)
        bin += degree > DEGREE_BIN_ENDS[i];
    summary->degrees[bin]++;
    const double pairs = (double)MAX(degree * (degree - 1), 1);
    summary->clustering[(closed_pairs > 0) + (int)((CLUSTERING_BINS - 2) * closed_pairs / pairs)]++;
    return (float)(closed_pairs / pairs);
}

static void summarize_sources(describer *work, const int32_t *sources, int count,
                              vertex_summary *summary)
{
    _Alignas(64) float features[WALK_LANES][POOLED_FEATURES];
    double closed_pairs[WALK_LANES];
    walk_sums steps[WALK_STEPS];
    walk *state = &work->walk;
    state->lanes = count > NARROW_WALK_LANES ? WALK_LANES : NARROW_WALK_LANES;
    run_pass(work, clear_walk, 0, NULL);
    if (work->status)
        return;
    for (int lane = 0; lane < count; lane++)
        start_walk(work, sources[lane], lane, features[lane]);
    run_pass(work, count_closed_pairs, WALK_LANES, closed_pairs);
    for (int lane = 0; lane < count; lane++)
        state->reached[sources[lane]] |= 1U << lane;
    for (int step = 0; step < WALK_STEPS; step++) {
        run_pass(work, take_step, sizeof(walk_sums) / sizeof(double), (double *)&steps[step]);
        SWAP(state->current, state->previous);
        SWAP(state->reached, state->next_reached);
    }
    if (work->status)
        return;
    for (int lane = 0; lane < count; lane++) {
        float *own = features[lane];
        own[VERTEX_CLUSTERING] =
            tally_source(neighbor_count(work, sources[lane]), closed_pairs[lane], summary);
        /* T₂ₖ₋₁ = 2 Tₖ Tₖ₋₁ - T₁, whose diagonal is 0, and T₂ₖ = 2 Tₖ² - 1. */
        for (int step = 0; step < WALK_STEPS; step++) {
            own[VERTEX_MOMENTS + 2 * step + 1] = (float)(2 * steps[step].product[lane]);
            own[VERTEX_MOMENTS + 2 * step + 2] = (float)(2 * steps[step].square[lane] - 1);
        }
        for (int step = 0; step < RADII; step++)
            own[VERTEX_REACH + step] = log_count(work, (int64_t)steps[step].reached[lane] - 1);
    }
    work->kernels->pool_rows(features[0], count, &summary->features);
}

static void put_summary(const vertex_summary *summary, int count, float *out)
{
    const double share = 1.0 / count;
    for (int i = 0; i < VERTEX_FEATURES; i++) {
        const double mean = summary->features.sum[i] * share;
        const double variance = summary->features.square[i] * share - mean * mean;
        out[DESCRIPTOR_MEANS + i] = (float)mean;
        out[DESCRIPTOR_DEVIATIONS + i] = sqrtf(fabsf((float)variance));
        out[DESCRIPTOR_MINIMA + i] = summary->features.least[i];
        out[DESCRIPTOR_MAXIMA + i] = summary->features.most[i];
    }
    for (int bin = 0; bin < DEGREE_BINS; bin++)
        out[DESCRIPTOR_DEGREES + bin] = sqrtf((float)(summary->degrees[bin] * share));
    for (int bin = 0; bin < CLUSTERING_BINS; bin++)
        out[DESCRIPTOR_CLUSTERING + bin] = sqrtf((float)(summary->clustering[bin] * share));
}

static void put_sizes(const describer *work, float *out)
{
    const graph_view *graph = &work->graph;
    const int64_t edges = view_entries(graph) / 2;
    int32_t last = 0; /* components are numbered by first appearance */
    for (int64_t vertex = 0; vertex < graph->n; vertex++)
        last = MAX(last, graph->component[vertex]);
    const int64_t components = last - graph->component[0] + 1;
    out[0] = log_count(work, graph->n);
    out[1] = log_count(work, edges);
    out[2] = logf((float)(1 + 2 * (double)edges / (double)graph->n));
    out[3] = log_count(work, components);
    out[4] = log_count(work, edges - graph->n + components);
}

static void describe(describer *work, graph_view graph, float *out)
{
    work->graph = graph;
    work->walk.start = graph.edges.start;
    put_sizes(work, out + DESCRIPTOR_SIZES);
    run_pass(work, prepare_vertices, 0, NULL);
    run_pass(work, normalize_entries, 0, NULL);
    sketch_subtrees(work, out + DESCRIPTOR_SUBTREES);

    int32_t sources[MOST_SOURCES];
    const int count = choose_sources(work, sources);
    vertex_summary summary = {0};
    for (int i = 0; i < POOLED_FEATURES; i++) {
        summary.features.least[i] = FLT_MAX;
        summary.features.most[i] = -FLT_MAX;
    }
    for (int first = 0; first < count; first += WALK_LANES)
        summarize_sources(work, sources + first, MIN(count - first, WALK_LANES), &summary);
    if (!work->status)
        put_summary(&summary, count, out);
}

/* For graphs of up to so many vertices and entries. False is SPECTRAL_ERR_MEMORY. */
static bool describer_allocate(pool *owner, const float *logarithms, int64_t n, int64_t entries,
                               describer *work)
{
    *work = (describer){.kernels = walk_kernels_for(owner->ctx), .logarithms = logarithms};
    float *reals = pool_array(owner, (2 * WALK_LANES + 1) * n + entries, sizeof *reals);
    uint32_t *words = pool_array(owner, 4 * n, sizeof *words);
    work->column = pool_array(owner, 2 * entries, sizeof *work->column);
    work->inverse_root = pool_array(owner, n, sizeof *work->inverse_root);
    work->ranking = pool_array(owner, n, sizeof *work->ranking);
    if (!reals || !words || !work->column || !work->inverse_root || !work->ranking)
        return false;
    work->row = work->column + entries;
    work->log_degree = reals + 2 * n * WALK_LANES;
    work->weight = work->log_degree + n;
    work->color = words + 2 * n;
    work->next_color = words + 3 * n;
    work->walk = (walk){.row = work->row,
                        .column = work->column,
                        .weight = work->weight,
                        .current = reals,
                        .previous = reals + n * WALK_LANES,
                        .reached = words,
                        .next_reached = words + n};
    return true;
}

typedef struct collection_job {
    const spectral_groups *groups;
    const sample *graphs;
    describer *workers;
    float *descriptors;
    float logarithms[TABLED_COUNTS];
} collection_job;

static bool fits_a_task(const graph_view *graph)
{
    return graph->edges.start && graph->n + view_entries(graph) <= LARGEST_TASK_GRAPH;
}

static void describe_range(void *job, int64_t begin, int64_t end, int worker)
{
    const collection_job *all = job;
    for (int64_t i = begin; i < end; i++) {
        const graph_view graph = view_graph(all->groups, all->graphs[i].group);
        if (fits_a_task(&graph))
            describe(&all->workers[worker], graph, all->descriptors + i * DESCRIPTOR_LENGTH);
    }
}

static spectral_status describe_small_graphs(spectral_context *ctx, collection_job *all,
                                             int64_t count)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t *cost = pool_zeros(&scratch, count + 1, sizeof *cost);
    all->workers = pool_array(&scratch, parallel_workers(ctx), sizeof *all->workers);
    if (!cost || !all->workers)
        return SPECTRAL_ERR_MEMORY;
    int64_t most_vertices = 0, most_entries = 0;
    for (int64_t i = 0; i < count; i++) {
        const graph_view graph = view_graph(all->groups, all->graphs[i].group);
        if (!fits_a_task(&graph))
            continue;
        most_vertices = MAX(most_vertices, graph.n);
        most_entries = MAX(most_entries, view_entries(&graph));
        cost[i] = 50 + divide_up(MIN(graph.n, MOST_SOURCES), WALK_LANES) *
                           (4 * graph.n + view_entries(&graph));
    }
    counts_to_starts(cost, count);
    for (int worker = 0; worker < parallel_workers(ctx); worker++)
        if (!describer_allocate(&scratch, all->logarithms, most_vertices, most_entries,
                                &all->workers[worker]))
            return SPECTRAL_ERR_MEMORY;
    return parallel_uneven(ctx, cost, count, 15, describe_range, all);
}

static spectral_status describe_large_graph(spectral_context *ctx, const collection_job *all,
                                            int64_t index)
{
    SCOPED pool scratch = scratch_open(ctx);
    const int32_t group = all->graphs[index].group;
    graph_view graph = view_graph(all->groups, group);
    OWNED spectral_matrix *listed = NULL;
    if (!graph.edges.start) {
        spectral_status status = spectral_graph_to_matrix(ctx, all->groups->graphs[group], &listed);
        if (status)
            return status;
        graph.edges = sparse_rows_of(listed);
    }
    describer work;
    if (!describer_allocate(&scratch, all->logarithms, graph.n, view_entries(&graph), &work))
        return SPECTRAL_ERR_MEMORY;
    work.ctx = ctx;
    describe(&work, graph, all->descriptors + index * DESCRIPTOR_LENGTH);
    return work.status;
}

spectral_status descriptors_find(spectral_context *ctx, const spectral_groups *groups,
                                 sample_list graphs, float *descriptors)
{
    collection_job all = {.groups = groups, .graphs = graphs.items, .descriptors = descriptors};
    for (int count = 0; count < TABLED_COUNTS; count++)
        all.logarithms[count] = (float)log1p(count);
    spectral_status status = describe_small_graphs(ctx, &all, graphs.count);
    for (int64_t i = 0; i < graphs.count && !status; i++) {
        const graph_view graph = view_graph(groups, graphs.items[i].group);
        if (!fits_a_task(&graph))
            status = describe_large_graph(ctx, &all, i);
    }
    return status;
}

spectral_status spectral_groups_describe(spectral_context *ctx, const spectral_groups *graphs,
                                         float *descriptors)
{
    spectral_status status = CHECK_POINTERS(ctx, graphs, descriptors);
    if (!status)
        status = check_are_graphs(ctx, graphs, "described");
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "descriptors");
    return descriptors_find(ctx, graphs, graphs->members, descriptors);
}
