/* The eigenvectors for labels. A few vertices that hang on by a thread have a low eigenvector all
 * to themselves, which would spend a cluster on them. Such vectors are dropped, and their vertices
 * become strays, as they would if the thread were not there. If that leaves too few vectors, the
 * solve is repeated: without the specks where weak edges give them away, or else for more. */
#include "cluster/recipe.h"

/* A vertex belongs to a speck if its squared entry is this share of the usual one there. */
static const double MEMBER_SHARE = 0.1;
/* An edge below this share of its lesser end's degree is a thread. */
static const double THREAD = 1e-3;
enum { MOST_SOLVES = 3, MOST_CHOOSING_SPARE = 11 };

typedef struct wish {
    int64_t k;
    bool choosing;
    int64_t needed;
    int64_t spare; /* these need not converge */
} wish;

typedef struct speck_search {
    const solution *solved;
    double *height; /* each vector's usual squared entry on its speck; 0 if it has none */
} speck_search;

/* Turns a vertex's entries into those of the vectors that are constant on a separate part. */
static double level_factor(const solution *solved, int64_t vertex)
{
    return unit_vector_factor(solved->laplacian, vertex) * solved->laplacian->scale[vertex];
}

/* Each vector's sum of squares, and then each one's sum of fourth powers. */
static void sum_powers(void *job, int64_t begin, int64_t end, int worker, double *restrict sums)
{
    const solution *solved = job;
    const spectral_matrix *vectors = solved->pairs->vectors;
    int64_t count = vectors->columns;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        const void *row = row_values(vectors, vertex);
        double factor = level_factor(solved, vertex);
        double mass = vertex_mass(solved->laplacian->graph, vertex);
        for (int64_t j = 0; j < count; j++) {
            double entry = real_at(row, vectors->type, j) * factor;
            sums[j] += mass * (entry * entry);
            sums[count + j] += mass * (entry * entry) * (entry * entry);
        }
    }
}

static void drop_range(void *job, int64_t begin, int64_t end, int worker)
{
    const speck_search *search = job;
    const spectral_matrix *vectors = search->solved->pairs->vectors;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        void *row = row_values(vectors, vertex);
        double factor = level_factor(search->solved, vertex);
        for (int64_t j = 0, kept = 0; j < vectors->columns; j++) {
            double entry = real_at(row, vectors->type, j);
            if (search->height[j] == 0)
                real_put(row, vectors->type, kept++, entry);
            else if (entry * factor * (entry * factor) > MEMBER_SHARE * search->height[j])
                search->solved->specks[vertex] = 1;
        }
    }
}

static spectral_status drop_vectors(spectral_context *ctx, speck_search *search, solution *solved)
{
    spectral_eigenpairs *pairs = solved->pairs;
    solved->specks = pool_zeros(&pairs->handle.pool, pairs->vectors->rows, 1);
    if (!solved->specks)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_for(ctx, pairs->vectors->rows, 10 + 2 * (double)pairs->count, drop_range, search);
    int64_t kept = 0;
    for (int64_t j = 0; j < pairs->count; j++) {
        pairs->values[kept] = pairs->values[j];
        pairs->residuals[kept] = pairs->residuals[j];
        kept += search->height[j] == 0;
    }
    pairs->count = pairs->vectors->columns = kept;
    return status;
}

/* The least mass of a group that is no speck, among so many clusters. */
static double speck_limit(const solution *solved, int64_t clusters)
{
    return below_sure(STRAY_SHARE * solved->laplacian->graph->total_mass / (double)clusters,
                      solved->plan->sure_mass);
}

/* Drops the specks' vectors that come before the last needed one, while enough remain. `lost` is
 * how many there are of those. */
static spectral_status drop_specks(spectral_context *ctx, wish asked, solution *solved,
                                   int64_t *lost)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_laplacian *laplacian = solved->laplacian;
    int64_t count = solved->pairs->count;
    double *sums = pool_array(&scratch, 2 * count, sizeof *sums);
    speck_search search = {solved, pool_array(&scratch, count, sizeof(double))};
    if (!sums || !search.height)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        graph_sum(ctx, laplacian->graph, 10 + (double)count, sum_powers, solved, 2 * count, sums);
    int64_t dropped = 0;
    for (int64_t j = 0; !status && j < count; j++) {
        double height = sums[count + j] / sums[j];
        int64_t clusters = asked.choosing ? MAX(j + 1, USUAL_COUNT) : asked.k;
        bool speck = j >= laplacian->graph->component_count && j - *lost < asked.needed &&
                     sums[j] / height < speck_limit(solved, clusters);
        *lost += speck;
        speck &= count - dropped > asked.needed;
        dropped += speck;
        search.height[j] = speck ? height : 0;
    }
    return status || !dropped ? status : drop_vectors(ctx, &search, solved);
}

static spectral_status find_pairs(spectral_context *ctx, const spectral_laplacian *laplacian,
                                  const recipe *plan, int64_t count, int64_t spare,
                                  spectral_eigenpairs **out)
{
    const shard *own = laplacian->graph->shard;
    return own ? own->calls->eigen_solve(&laplacian->op, count, spare, &plan->options, out)
               : eigen_solve(ctx, &laplacian->op, count, spare, EIGEN_FOR_LABELS, &plan->options,
                             out);
}

/* The graph without the small groups that hang on by threads, unless that changes the number of
 * components or leaves under half. `place` is each vertex's number there, or -1. */
static spectral_status cut_threads(pool *owner, const solution *solved, int64_t k, int32_t **place,
                                   spectral_graph **out)
{
    spectral_context *ctx = owner->ctx;
    const spectral_graph *graph = solved->laplacian->graph;
    int32_t *component = pool_array(owner, graph->n, sizeof *component);
    int64_t count = 0;
    spectral_status status = component
                                 ? graph_strong_components(ctx, graph, THREAD, component, &count)
                                 : SPECTRAL_ERR_MEMORY;
    if (status || count == graph->component_count)
        return status;
    const part *parts = measure_parts(owner, graph, component, count);
    bool *kept = pool_array(owner, count, sizeof *kept);
    if (!parts || !kept)
        return SPECTRAL_ERR_MEMORY;
    double left = 0;
    for (int64_t c = 0; c < count; c++) {
        kept[c] = parts[c].mass >= speck_limit(solved, k);
        left += kept[c] ? parts[c].size : 0;
    }
    if (2 * left < (double)graph_total(graph) || left == (double)graph_total(graph))
        return SPECTRAL_OK;
    OWNED spectral_graph *rest = NULL;
    if (!(status = keep_parts(owner, graph, component, kept, place, &rest)) &&
        rest->component_count == graph->component_count)
        *out = handle_retain(rest);
    return status;
}

static spectral_status solve(spectral_context *ctx, wish asked, bool may_cut, solution *solved);

/* Specks that hang on by weak edges are all found at once, and the rest is solved without them. */
static spectral_status solve_without_threads(spectral_context *ctx, wish asked, solution *solved,
                                             bool *done)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *rest = NULL;
    OWNED spectral_laplacian *laplacian = NULL;
    OWNED spectral_matrix *vectors = NULL;
    const spectral_laplacian *whole = solved->laplacian;
    int64_t n = whole->graph->n;
    int32_t *place = NULL;
    spectral_status status = cut_threads(&scratch, solved, asked.k, &place, &rest);
    if (status || !rest || graph_total(rest) < MAX(asked.needed, asked.k + asked.choosing) ||
        (status = laplacian_create(ctx, rest, whole->kind, whole->tau, &laplacian)))
        return status;
    *done = true;
    solved->laplacian = laplacian;
    status = solve(ctx, asked, false, solved);
    solved->laplacian = whole;
    if (status || (status = spread_rows(ctx, solved->pairs->vectors, place, n, &vectors)))
        return status;
    uint8_t *specks = pool_array(&solved->pairs->handle.pool, n, 1);
    for (int64_t vertex = 0; specks && vertex < n; vertex++)
        specks[vertex] = place[vertex] < 0 || (solved->specks && solved->specks[place[vertex]]);
    solved->specks = specks;
    solved->pairs->vectors = handle_hold(&solved->pairs->handle, vectors);
    return specks ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

static spectral_status solve(spectral_context *ctx, wish asked, bool may_cut, solution *solved)
{
    int64_t n = graph_total(solved->laplacian->graph);
    int64_t allowance = 0;
    for (int solves = 1;; solves++) {
        handle_release(solved->pairs);
        solved->pairs = NULL;
        solved->specks = NULL;
        int64_t lost = 0;
        int64_t count = MIN(asked.needed + allowance, n);
        spectral_status status =
            find_pairs(ctx, solved->laplacian, solved->plan, count, asked.spare, &solved->pairs);
        if (!status && solved->plan->drops_specks)
            status = drop_specks(ctx, asked, solved, &lost);
        /* The first spare vectors are close enough to stand in, and where solves are dear, all. */
        int64_t stand_ins = n > SMALL_GRAPH ? asked.spare : asked.spare / 2;
        if (status || lost <= allowance + stand_ins || solves == MOST_SOLVES || count == n)
            return status;
        /* Nothing but specks, and again: there is no end of them in sight. */
        if (solves > 1 && lost + solved->laplacian->graph->component_count >= count + asked.spare)
            return SPECTRAL_OK;
        bool done = false;
        if (may_cut && solves == 1 &&
            ((status = solve_without_threads(ctx, asked, solved, &done)) || done))
            return status;
        allowance = 2 * lost;
    }
}

static wish plan_pairs(const solution *solved, int64_t k, bool choosing)
{
    const recipe *plan = solved->plan;
    const spectral_graph *graph = solved->laplacian->graph;
    int64_t needed = MIN(MAX(choosing ? k + 1 : 0, needed_vectors(plan, k)), graph_total(graph));
    int64_t spare = MAX(used_vectors(plan, k) - needed, 0);
    /* Most counts lie well below the last, and have their spare vectors among the needed ones. */
    spare = choosing ? MIN(spare, MOST_CHOOSING_SPARE) : spare;
    /* A block is a whole number of lines anyway, and both of these have a use for more vectors. */
    if (spare && (choosing || plan->refinement == REFINE_COMMUNITIES))
        spare = block_width(needed + spare, SPECTRAL_FLOAT32) - needed;
    /* In a wide window of a well-mixed graph, the last eigenvalues are either noise, which is slow
     * to converge and only has to lie high, or come along with those before them. */
    bool wide = choosing && spare && k >= LAST_WINDOW && !plan->mesh_like && !graph->shard;
    int64_t rough = wide ? needed / 3 : 0;
    return (wish){k, choosing, needed - rough, spare + rough};
}

/* Where the specks have left fewer vertices than clusters, they are clusters themselves. */
static spectral_status keep_needed_specks(spectral_context *ctx, wish asked, solution *solved)
{
    const spectral_graph *graph = solved->laplacian->graph;
    double left = 0;
    for (int64_t vertex = 0; vertex < graph->n; vertex++)
        left += !solved->specks[vertex];
    spectral_status status = shard_sum(graph->shard, &left, 1);
    if (status || left >= (double)asked.k)
        return status;
    handle_release(solved->pairs);
    solved->pairs = NULL;
    solved->specks = NULL;
    return find_pairs(ctx, solved->laplacian, solved->plan, asked.needed, asked.spare,
                      &solved->pairs);
}

spectral_status solve_for_labels(spectral_context *ctx, int64_t k, bool choosing, solution *solved)
{
    bool may_cut = solved->laplacian->graph->edges.start &&
                   !option_is_set(&solved->plan->options, SPECTRAL_OPT_START_VECTORS);
    solved->choosing = choosing;
    wish asked = plan_pairs(solved, k, choosing);
    spectral_status status = solve(ctx, asked, may_cut, solved);
    return status || choosing || !solved->specks ? status : keep_needed_specks(ctx, asked, solved);
}
