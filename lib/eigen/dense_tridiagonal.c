/* Eigenvalues of the tridiagonal matrix, and a few eigenvectors by inverse iteration. */
#include "core/random.h"
#include "core/sort.h"
#include "eigen/dense_stages.h"
#include "kernels/gram_schmidt.h"
#include "kernels/lapack.h"
#include "kernels/tridiagonal.h"

enum { VALUES_A_TASK = 32, LEAST_SOLVES = 2, MOST_SOLVES = 6 };

/* Vectors of eigenvalues further apart than this come out orthogonal by themselves. */
static const double NEAR = 1e-3;
/* Eigenvalues closer than this are tied. They share a shift that stands off far enough to draw
 * out all of their vectors alike. */
static const double TIED = 32 * DBL_EPSILON;
static const double STAND_OFF = 8 * DBL_EPSILON;

void tridiagonal_normalize(reduction *job)
{
    const int64_t n = job->n;
    job->subdiagonal[n - 1] = 0;
    double bound = 0;
    for (int64_t i = 0; i < n; i++) {
        double above = i > 0 ? fabs(job->subdiagonal[i - 1]) : 0;
        bound = MAX(bound, above + fabs(job->diagonal[i]) + fabs(job->subdiagonal[i]));
    }
    int exponent = 0;
    (void)frexp(bound * (1 + 64 * DBL_EPSILON), &exponent);
    const double scale = ldexp(1, -exponent);
    job->exponent += exponent;
    job->squares[0] = 0;
    for (int64_t i = 0; i < n; i++) {
        job->diagonal[i] *= scale;
        job->subdiagonal[i] *= scale;
        if (i + 1 < n)
            job->squares[i + 1] = MAX(job->subdiagonal[i] * job->subdiagonal[i], LEAST_SQUARE);
    }
}

static bool is_diagonal(const reduction *job)
{
    for (int64_t i = 0; i < job->n; i++)
        if (job->subdiagonal[i] != 0)
            return false;
    return true;
}

typedef struct value_search {
    const reduction *job;
    int64_t count;
    double *values;
} value_search;

static void find_values(void *state, int64_t begin, int64_t end, int worker)
{
    const value_search *search = state;
    const reduction *job = search->job;
    (void)worker;
    tridiagonal_kernels_for(job->ctx)->find_values(
        job->diagonal, job->squares, job->n, begin * VALUES_A_TASK,
        MIN(end * VALUES_A_TASK, search->count), search->values);
}

spectral_status tridiagonal_values(const reduction *job, int64_t count, double *values)
{
    if (is_diagonal(job)) {
        sort_double(job->diagonal, job->n);
        memcpy(values, job->diagonal, (size_t)count * sizeof *values);
        return SPECTRAL_OK;
    }
    spectral_status status =
        reduction_loop(job, divide_up(count, VALUES_A_TASK), 40 * (double)job->n, find_values,
                       &(value_search){job, count, values});
    for (int64_t i = 1; !status && i < count; i++)
        values[i] = MAX(values[i], values[i - 1]);
    return status;
}

/* ‖T x - λ x‖, where x has a zero past its end. */
static double residual(const reduction *job, const double *x, double value)
{
    double sum = 0;
    double from_above = 0;
    for (int64_t i = 0; i < job->n; i++) {
        double entry =
            from_above + (job->diagonal[i] - value) * x[i] + job->subdiagonal[i] * x[i + 1];
        from_above = job->subdiagonal[i] * x[i];
        sum += entry * entry;
    }
    return sqrt(sum);
}

/* Finds row `index` of `rows`, orthogonal to the `near` rows before it; false if it is not good. */
static bool iterate(const reduction *job, const tridiagonal_factors *factors, double value,
                    double *rows, int64_t index, int64_t near)
{
    const gram_schmidt_kernels *kernels = gram_schmidt_kernels_for(job->ctx);
    const int64_t length = round_up(job->n + 1, 8);
    const double tolerance = (64 + (double)job->n / 4) * DBL_EPSILON;
    double *x = rows + index * length;
    random_stream stream = random_open(0, (uint64_t)index);
    for (int64_t i = 0; i < job->n; i++)
        x[i] = random_uniform(&stream) - 0.5;
    for (int solves = 1; solves <= MOST_SOLVES; solves++) {
        lapack_solve_shifted(factors, x);
        kernels->orthonormalize(x, x - near * length, near, length);
        if (solves < LEAST_SOLVES)
            continue;
        /* One pass leaves errors as large as the parts that it took out. */
        if (kernels->orthonormalize(x, x - near * length, near, length) > 0 &&
            residual(job, x, value) <= tolerance)
            return true;
    }
    return false;
}

/* Sets *done unless some vector did not come out well. */
static spectral_status inverse_iteration(const reduction *job, int64_t count, const double *values,
                                         const strips *vectors, bool *done)
{
    SCOPED pool scratch = scratch_open(job->caller);
    const int64_t length = round_up(job->n + 1, 8);
    double *rows = pool_zeros(&scratch, count * length, sizeof *rows);
    tridiagonal_factors factors = {(int32_t)job->n,
                                   pool_array(&scratch, 4 * job->n, sizeof(double)),
                                   pool_array(&scratch, job->n, sizeof(int32_t))};
    if (!rows || !factors.entries || !factors.swaps)
        return SPECTRAL_ERR_MEMORY;

    for (int64_t j = 0, first_near = 0; j < count; j++) {
        if (j == 0 || values[j] - values[j - 1] > TIED)
            lapack_factor_shifted(&factors, job->diagonal, job->subdiagonal, values[j] - STAND_OFF);
        while (values[j] - values[first_near] > NEAR)
            first_near++;
        if (!iterate(job, &factors, values[j], rows, j, j - first_near))
            return SPECTRAL_OK;
        double *column = strips_entry(vectors, 0, j);
        for (int64_t i = 0; i < job->n; i++)
            column[i * STRIP] = rows[j * length + i];
        spectral_status status = checkpoint(job->caller);
        if (status)
            return status;
    }
    *done = true;
    return SPECTRAL_OK;
}

/* Whether inverse iteration, at 40 ns a row of a vector and 1 ns a row of a pair of near vectors,
 * beats divide and conquer. Before the eigenvalues are known, `values` is NULL. */
static bool iteration_pays(int64_t n, int64_t count, const double *values)
{
    int64_t near_pairs = 0;
    for (int64_t j = 0, first_near = 0; values && j < count; j++) {
        while (values[j] - values[first_near] > NEAR)
            first_near++;
        near_pairs += j - first_near;
    }
    return 40 * (count + 2) + near_pairs < 600 + n * (3 + n / 128);
}

double tridiagonal_pairs_bytes(int64_t n, int64_t count)
{
    return iteration_pays(n, count, NULL)
               ? 8 * (double)count * (double)round_up(n + 1, 8) + 36 * (double)n
               : tridiagonal_divide_bytes(n);
}

spectral_status tridiagonal_pairs(const reduction *job, int64_t count, double *values,
                                  const strips *vectors)
{
    bool done = false;
    spectral_status status = SPECTRAL_OK;
    if (iteration_pays(job->n, count, NULL) && !is_diagonal(job)) {
        status = tridiagonal_values(job, count, values);
        if (!status && iteration_pays(job->n, count, values))
            status = inverse_iteration(job, count, values, vectors, &done);
    }
    return status || done ? status : tridiagonal_divide(job, count, values, vectors);
}
