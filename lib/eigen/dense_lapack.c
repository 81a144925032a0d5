/* The plain way through LAPACK. The matrix is mirrored first, so that when dsyevr has spoilt one
 * triangle, the other is left to check its result with, and to try dsyevd on. */
#include "eigen/dense.h"
#include "eigen/dense_stages.h"
#include "kernels/lapack.h"
#include "kernels/scan.h"

/* dsyevr pays for up to this share of the vectors. */
static const double SUBSET_SHARE = 0.25;

typedef struct lapack_job {
    spectral_context *ctx;
    double *a;
    int64_t n;
    int64_t count;
    double largest;
    double *values;     /* n */
    const double *rows; /* the eigenvectors, once they are found */
} lapack_job;

static spectral_status refuse_past(spectral_context *ctx, int64_t n, int most)
{
    if (n <= most)
        return SPECTRAL_OK;
    return fail(ctx, SPECTRAL_ERR_LIMIT,
                "LAPACK's 32-bit sizes allow %d rows for this job, not %" PRId64
                "; set the option \"solver\" to dense",
                most, n);
}

static bool is_subset(int64_t n, int64_t vectors)
{
    return (double)vectors <= SUBSET_SHARE * (double)n;
}

spectral_status dense_lapack_check(spectral_context *ctx, int64_t n, int64_t vectors)
{
    return refuse_past(ctx, n,
                       is_subset(n, vectors) ? LAPACK_MOST_ROWS : LAPACK_MOST_ROWS_FOR_ALL_PAIRS);
}

static bool allocate_workspace(pool *owner, int64_t n, bool all_pairs, lapack_workspace *work)
{
    *work = lapack_workspace_for(n, all_pairs);
    work->reals = pool_array(owner, work->real_count, sizeof *work->reals);
    work->integers = pool_array(owner, work->integer_count, sizeof *work->integers);
    return work->reals && work->integers;
}

static spectral_status mirror(lapack_job *job)
{
    for (int64_t i = 0; i < job->n; i++) {
        const double *row = job->a + i * job->n;
        double largest = scan_kernels_for(job->ctx)->largest_double(row, i + 1);
        if (!isfinite(largest))
            return fail(job->ctx, SPECTRAL_ERR_DATA,
                        "row %" PRId64 " of an eigenproblem is not finite", i);
        job->largest = MAX(job->largest, largest);
        for (int64_t j = 0; j < i; j++)
            job->a[j * job->n + i] = row[j];
    }
    return checkpoint(job->ctx);
}

/* Sets job->rows if dsyevr finds all the pairs, with small residuals. */
static spectral_status try_subset(pool *owner, lapack_job *job)
{
    const int64_t n = job->n;
    lapack_workspace work;
    double *diagonal = pool_array(owner, n, sizeof *diagonal);
    double *rows = pool_array(owner, job->count * n, sizeof *rows);
    double *products = pool_array(owner, job->count * n, sizeof *products);
    if (!diagonal || !rows || !products || !allocate_workspace(owner, n, false, &work))
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < n; i++)
        diagonal[i] = job->a[i * n + i];
    bool good = lapack_solve_lowest(job->a, n, job->count, job->values, rows, &work);
    for (int64_t i = 0; i < n; i++)
        job->a[i * n + i] = diagonal[i];
    if (good)
        lapack_multiply_symmetric(job->a, n, job->count, rows, products);
    const double tolerance = 64 * (double)n * DBL_EPSILON * job->largest;
    for (int64_t i = 0; good && i < job->count * n; i++)
        good = fabs(products[i] - job->values[i / n] * rows[i]) <= tolerance;
    job->rows = good ? rows : NULL;
    return checkpoint(job->ctx);
}

static spectral_status solve_all(pool *owner, lapack_job *job, bool with_vectors)
{
    spectral_status status = dense_lapack_check(job->ctx, job->n, with_vectors ? job->n : 0);
    if (status)
        return status;
    lapack_workspace work;
    if (!allocate_workspace(owner, job->n, with_vectors, &work))
        return SPECTRAL_ERR_MEMORY;
    if (!lapack_solve_all(job->a, job->n, with_vectors, job->values, &work))
        return fail(job->ctx, SPECTRAL_ERR_CONVERGENCE,
                    "LAPACK's dsyevd did not converge on a matrix of %" PRId64 " rows", job->n);
    job->rows = job->a;
    return checkpoint(job->ctx);
}

spectral_status dense_lapack(spectral_context *ctx, double *a, int64_t n, int64_t count,
                             double *values, double *vectors, int64_t vectors_stride)
{
    spectral_status status = dense_lapack_check(ctx, n, vectors ? count : 0);
    if (status || count == 0)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    BLAS_GUARD int guard = parallel_enter_blas();
    lapack_job job = {ctx, a, n, count, .values = pool_array(&scratch, n, sizeof(double))};
    status = job.values ? mirror(&job) : SPECTRAL_ERR_MEMORY;
    if (!status && vectors && is_subset(n, count))
        status = try_subset(&scratch, &job);
    if (!status && !job.rows)
        status = solve_all(&scratch, &job, vectors != NULL);
    if (status)
        return status;
    memcpy(values, job.values, (size_t)count * sizeof *values);
    for (int64_t i = 0; vectors && i < n; i++)
        for (int64_t j = 0; j < count; j++)
            vectors[i * vectors_stride + j] = job.rows[j * n + i];
    return dense_check_range(ctx, count, values);
}
