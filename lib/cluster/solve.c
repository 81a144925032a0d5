/* The eigenvectors for labels. A few vertices that hang on by a thread have a low eigenvector all
 * to themselves, which would spend a cluster on them. Such vectors are dropped, and their vertices
 * become strays, as they would if the thread were not there. */
#include "cluster/recipe.h"

/* A vertex belongs to a speck if its squared entry is this share of the usual one there. */
static const double MEMBER_SHARE = 0.1;
enum { MOST_SOLVES = 3, MOST_CHOOSING_SPARE = 11 };

typedef struct speck_search {
    const solution *solved;
    double *height; /* each vector's usual squared entry on its speck; 0 if it has none */
} speck_search;

/* Turns a vertex's entries into those of the vectors that are constant on a separate part. */
static double level_factor(const solution *solved, int64_t vertex)
{
    return unit_vector_factor(solved->laplacian, vertex) * solved->laplacian->scale[vertex];
}

/* Each vector's sum of squares, then each one's sum of fourth powers, and last the whole mass. */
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
        sums[2 * count] += mass;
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

/* Drops the specks' vectors that come before the last needed one, while enough remain. `lost` is
 * how many there are of those. */
static spectral_status drop_specks(spectral_context *ctx, int64_t k, int64_t needed, bool choosing,
                                   solution *solved, int64_t *lost)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_laplacian *laplacian = solved->laplacian;
    int64_t count = solved->pairs->count;
    double *sums = pool_array(&scratch, 2 * count + 1, sizeof *sums);
    speck_search search = {solved, pool_array(&scratch, count, sizeof(double))};
    if (!sums || !search.height)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = graph_sum(ctx, laplacian->graph, 10 + (double)count, sum_powers,
                                       solved, 2 * count + 1, sums);
    int64_t dropped = 0;
    for (int64_t j = 0; !status && j < count; j++) {
        double height = sums[count + j] / sums[j];
        int64_t clusters = choosing ? MAX(j + 1, USUAL_COUNT) : k;
        double limit =
            below_sure(STRAY_SHARE * sums[2 * count] / (double)clusters, solved->plan->sure_mass);
        bool speck = j >= laplacian->graph->component_count && j - *lost < needed &&
                     sums[j] / height < limit;
        *lost += speck;
        speck &= count - dropped > needed;
        dropped += speck;
        search.height[j] = speck ? height : 0;
    }
    return status || !dropped ? status : drop_vectors(ctx, &search, solved);
}

spectral_status solve_for_labels(spectral_context *ctx, int64_t k, bool choosing, solution *solved)
{
    const recipe *plan = solved->plan;
    const spectral_operator *op = &solved->laplacian->op;
    const shard *own = solved->laplacian->graph->shard;
    int64_t n = shard_total(own, op->n);
    int64_t needed = MIN(MAX(choosing ? k + 1 : 0, needed_vectors(plan, k)), n);
    int64_t spare = MAX(used_vectors(plan, k) - needed, 0);
    /* Most counts lie well below the last, and have their spare vectors among the needed ones. */
    spare = choosing ? MIN(spare, MOST_CHOOSING_SPARE) : spare;
    int64_t allowance = 0;
    for (int solves = 1;; solves++) {
        handle_release(solved->pairs);
        solved->pairs = NULL;
        solved->specks = NULL;
        int64_t lost = 0;
        int64_t count = MIN(needed + allowance, n);
        spectral_status status =
            own ? own->calls->eigen_solve(op, count, spare, &plan->options, &solved->pairs)
                : eigen_solve(ctx, op, count, spare, EIGEN_FOR_LABELS, &plan->options,
                              &solved->pairs);
        if (!status && plan->drops_specks)
            status = drop_specks(ctx, k, needed, choosing, solved, &lost);
        /* The first spare vectors are close enough to stand in, and where solves are dear, all. */
        int64_t stand_ins = n > SMALL_GRAPH ? spare : spare / 2;
        if (status || lost <= allowance + stand_ins || solves == MOST_SOLVES ||
            needed + allowance >= n)
            return status;
        allowance = 2 * lost;
    }
}
