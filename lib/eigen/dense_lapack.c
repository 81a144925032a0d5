/* The plain way through LAPACK. When dsyevr has spoilt one triangle, the other is left to check its
 * result with, and to try dsyevd on. */
#include "eigen/dense.h"
#include "eigen/dense_stages.h"
#include "kernels/lapack.h"
#include "kernels/scan.h"

/* dsyevr pays for up to these shares of the vectors, and of the values alone. */
static const double SUBSET_SHARE = 0.25;
static const double VALUES_SHARE = 0.04;

typedef struct lapack_job {
    spectral_context *ctx;
    double *a;
    int64_t n;
    int64_t count;
    double largest;
    double *diagonal;
    double *values;
    bool spoilt; /* the upper triangle is */
    bool solved;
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

double dense_lapack_bytes(int64_t n, int64_t vectors)
{
    bool subset = is_subset(n, vectors);
    lapack_workspace work = lapack_workspace_for(n, !subset);
    return 8 * (double)work.real_count + 4 * (double)work.integer_count +
           (subset ? 16 * (double)vectors * (double)n : 0);
}

static bool allocate_workspace(pool *owner, int64_t n, bool all_pairs, lapack_workspace *work)
{
    *work = lapack_workspace_for(n, all_pairs);
    work->reals = pool_array(owner, work->real_count, sizeof *work->reals);
    work->integers = pool_array(owner, work->integer_count, sizeof *work->integers);
    return work->reals && work->integers && lapack_has_address_space(owner->ctx);
}

static spectral_status survey(lapack_job *job)
{
    for (int64_t i = 0; i < job->n; i++) {
        const double *row = job->a + i * job->n;
        double largest = scan_kernels_for(job->ctx)->largest[SPECTRAL_FLOAT64](row + i, job->n - i);
        if (!isfinite(largest))
            return fail(job->ctx, SPECTRAL_ERR_DATA,
                        "row %" PRId64 " of an eigenproblem is not finite", i);
        job->largest = MAX(job->largest, largest);
        job->diagonal[i] = row[i];
        spectral_status status = checkpoint(job->ctx);
        if (status)
            return status;
    }
    return SPECTRAL_OK;
}

/* Clears job->solved unless the vectors are orthonormal and have small residuals. */
static spectral_status check_vectors(pool *owner, lapack_job *job)
{
    const int64_t n = job->n;
    const int64_t count = job->count;
    const double tolerance = 64 * (double)n * DBL_EPSILON;
    double *products = pool_array(owner, count * n, sizeof *products);
    if (!products)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    lapack_multiply_symmetric(job->a, n, count, job->rows, products);
    for (int64_t j = 0; j < count && !(status = checkpoint(job->ctx)); j++)
        for (int64_t i = j * n; i < (j + 1) * n; i++)
            job->solved &=
                fabs(products[i] - job->values[j] * job->rows[i]) <= tolerance * job->largest;
    if (!status)
        lapack_gram(job->rows, n, count, products);
    for (int64_t j = 0; j < count && !(status = checkpoint(job->ctx)); j++)
        for (int64_t i = 0; i <= j; i++)
            job->solved &= fabs(products[j * count + i] - (i == j)) <= tolerance;
    return status;
}

static spectral_status try_subset(pool *owner, lapack_job *job, bool with_vectors)
{
    const int64_t n = job->n;
    lapack_workspace work;
    double *rows = with_vectors ? pool_array(owner, job->count * n, sizeof *rows) : NULL;
    if ((with_vectors && !rows) || !allocate_workspace(owner, n, false, &work))
        return SPECTRAL_ERR_MEMORY;
    job->rows = rows;
    job->solved = lapack_solve_lowest(job->a, n, job->count, job->values, rows, &work);
    job->spoilt = true;
    for (int64_t i = 0; i < n; i++)
        job->a[i * n + i] = job->diagonal[i];
    return job->solved && with_vectors ? check_vectors(owner, job) : checkpoint(job->ctx);
}

static spectral_status solve_all(pool *owner, lapack_job *job, bool with_vectors)
{
    spectral_status status = dense_lapack_check(job->ctx, job->n, with_vectors ? job->n : 0);
    if (status)
        return status;
    lapack_workspace work;
    if (!allocate_workspace(owner, job->n, with_vectors, &work))
        return SPECTRAL_ERR_MEMORY;
    if (!lapack_solve_all(job->a, job->n, job->spoilt, with_vectors, job->values, &work))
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
    lapack_job job = {ctx,
                      a,
                      n,
                      count,
                      .diagonal = pool_array(&scratch, n, sizeof(double)),
                      .values = pool_array(&scratch, n + LAPACK_OVERRUN, sizeof(double))};
    status = job.diagonal && job.values ? survey(&job) : SPECTRAL_ERR_MEMORY;
    if (!status && (vectors ? is_subset(n, count) : (double)count <= VALUES_SHARE * (double)n))
        status = try_subset(&scratch, &job, vectors != NULL);
    if (!status && !job.solved)
        status = solve_all(&scratch, &job, vectors != NULL);
    if (status)
        return status;
    memcpy(values, job.values, (size_t)count * sizeof *values);
    for (int64_t i = 0; vectors && i < n && !(status = checkpoint(ctx)); i++)
        for (int64_t j = 0; j < count; j++)
            vectors[i * vectors_stride + j] = job.rows[j * n + i];
    return status ? status : dense_check_range(ctx, count, values);
}
