#include "eigen/direct.h"

#include "eigen/dense.h"

/* Pairs past the wanted ones, so that a tie at the edge is seen whole. */
enum { GUARDS = 8 };

double direct_nanos(int64_t n, int64_t count)
{
    double side = (double)n;
    return side * side * (0.013 * side + 0.1 * (double)count + 2) + 30 * side * (double)count;
}

static double bytes_for(int64_t n, int64_t count, bool by_lapack)
{
    return 8.0 * (double)n * (double)(n + block_width(count, SPECTRAL_FLOAT64)) +
           (by_lapack ? dense_lapack_bytes : dense_eigen_bytes)(n, count);
}

double direct_bytes(int64_t n, int64_t count)
{
    return bytes_for(n, MIN(count + GUARDS, n), false);
}

spectral_status direct_entries(pool *owner, const spectral_operator *op, double **entries)
{
    *entries = pool_array(owner, op->n * op->n, sizeof **entries);
    if (!*entries)
        return SPECTRAL_ERR_MEMORY;
    return (op->fill ? op->fill : operator_fill_by_products)(owner->ctx, op, *entries);
}

typedef struct lifting {
    const eigenproblem *problem;
    double *entries;
} lifting;

/* Moves the known null vectors to the top of the spectrum. */
static void lift_null_vectors(void *job, int64_t begin, int64_t end, int worker)
{
    const lifting *work = job;
    const eigenproblem *problem = work->problem;
    const double *scale = problem->op->laplacian->scale;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        int32_t own = problem->component[i];
        double factor = 1.25 * problem->upper_bound * problem->mass[i] * scale[i] /
                        problem->component_mass[own];
        for (int64_t j = 0; j < problem->n; j++)
            work->entries[i * problem->n + j] +=
                problem->component[j] == own ? factor * problem->mass[j] * scale[j] : 0;
    }
}

spectral_status direct_solve(pool *owner, const eigenproblem *problem, eigen_goal goal,
                             bool by_lapack, subspace *space)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t n = problem->n;
    int64_t count =
        MIN(goal.wanted + MAX(goal.spare, goal.for_labels ? 0 : GUARDS), n - problem->null_count);
    lifting work = {problem, NULL};
    spectral_status status = memory_require(ctx, bytes_for(n, count, by_lapack),
                                            "the dense eigen-solver on %" PRId64 " rows", n);
    if (!status && by_lapack)
        status = dense_lapack_check(ctx, n, count);
    if (!status)
        status = subspace_open(owner, problem, goal, count, SPECTRAL_FLOAT64, space);
    if (!status)
        status = direct_entries(&scratch, problem->op, &work.entries);
    if (!status && problem->null_count)
        status = parallel_for(ctx, n, (double)n, lift_null_vectors, &work);
    if (status)
        return status;
    for (int64_t i = 0; i < n; i++)
        space->norm = MAX(space->norm, fabs(work.entries[i * n + i]));
    status = by_lapack ? dense_lapack(ctx, work.entries, n, count, space->values, space->x.values,
                                      space->x.width)
                       : dense_eigenpairs(ctx, work.entries, n, n, count, space->values,
                                          space->x.values, space->x.width);
    if (status)
        return status;

    space->norm = fmax(space->norm, fmax(fabs(space->values[0]), fabs(space->values[count - 1])));
    space->excess = 0;
    space->required = count;
    if (!problem->mass)
        return SPECTRAL_OK;
    return block_add(ctx, &space->x, {space->x.values, 1, .by_row = problem->op->laplacian->scale});
}
