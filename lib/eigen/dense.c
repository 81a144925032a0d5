#include "eigen/dense.h"

#include "eigen/dense_stages.h"
#include "kernels/scan.h"

/* The direct way passes over the triangle once a row, which is fast only while it is in cache. */
enum { LARGEST_DIRECT = 768 };

static double *carve(double *workspace, int64_t *used, int64_t size)
{
    double *part = workspace ? workspace + *used : NULL;
    *used += round_up(size, 8);
    return part;
}

/* Returns the doubles that the job needs, and shares out the workspace if there is one. */
static int64_t lay_out(reduction *job, double *workspace)
{
    const int64_t n = job->n;
    int64_t used = 0;
    job->diagonal = carve(workspace, &used, n);
    job->subdiagonal = carve(workspace, &used, n);
    job->squares = carve(workspace, &used, n);
    if (n <= LARGEST_DIRECT) {
        job->lower = carve(workspace, &used, staircase_row(round_up(n, 8)));
        job->work = carve(workspace, &used, 4 * round_up(n, 8));
        return used;
    }
    job->lower = carve(workspace, &used, band_tiles_size(n));
    job->work = carve(workspace, &used, band_work_size(n));
    job->band = carve(workspace, &used, chase_band_size(n));
    job->chase_reflectors = carve(workspace, &used, chase_reflectors_size(n, job->for_vectors));
    return used;
}

int64_t dense_serial_workspace(int64_t n)
{
    return lay_out(&(reduction){.n = n}, NULL);
}

static int64_t strip_rows(int64_t n)
{
    return round_up(n, 4) + (n > LARGEST_DIRECT ? BAND : 0);
}

double dense_eigen_bytes(int64_t n, int64_t vectors)
{
    double size = (double)lay_out(&(reduction){.n = n, .for_vectors = vectors > 0}, NULL);
    size += (double)round_up(vectors, STRIP) * (double)strip_rows(n);
    return size * sizeof(double) + (vectors > 0 ? tridiagonal_pairs_bytes(n, vectors) : 0);
}

static void measure_rows(void *state, int64_t begin, int64_t end, int worker)
{
    const reduction *job = state;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        job->diagonal[i] =
            scan_kernels_for(job->ctx)->largest[SPECTRAL_FLOAT64](job->a + i * job->stride, i + 1);
}

/* A power of two scales without rounding. */
static spectral_status choose_scale(reduction *job)
{
    spectral_status status = reduction_loop(job, job->n, 0.1 * (double)job->n, measure_rows, job);
    if (status)
        return status;
    double largest = 0;
    for (int64_t i = 0; i < job->n; i++) {
        if (!isfinite(job->diagonal[i]))
            return job->caller ? fail(job->caller, SPECTRAL_ERR_DATA,
                                      "row %" PRId64 " of an eigenproblem is not finite", i)
                               : SPECTRAL_ERR_DATA;
        largest = MAX(largest, job->diagonal[i]);
    }
    (void)frexp(largest, &job->exponent);
    job->exponent = CLAMP(job->exponent, DBL_MIN_EXP, -DBL_MIN_EXP);
    return SPECTRAL_OK;
}

static void reduce_directly(const reduction *job)
{
    const int64_t n = job->n;
    const int64_t last_step = staircase_row((n - 1) / 8 * 8);
    const double scale = ldexp(1, -job->exponent);
    memset(job->lower + last_step, 0,
           (size_t)(staircase_row(round_up(n, 8)) - last_step) * sizeof(double));
    for (int64_t i = 0; i < n; i++) {
        double *row = job->lower + staircase_row(i);
        job->kernels->copy_scaled(row, job->a + i * job->stride, i + 1, scale);
        for (int64_t j = i / 8 * 8; j < i; j++)
            job->lower[staircase_row(j) + i] = row[j];
    }
    job->kernels->reduce_staircase(job->lower, n, job->diagonal, job->subdiagonal, job->work);
}

static spectral_status reduce(reduction *job, double *workspace)
{
    job->kernels = reduction_kernels_for(job->ctx);
    lay_out(job, workspace);
    spectral_status status = choose_scale(job);
    if (status)
        return status;
    if (job->n <= LARGEST_DIRECT) {
        reduce_directly(job);
    } else {
        status = band_reduce(job);
        status = status ? status : chase_reduce(job);
        if (status)
            return status;
    }
    tridiagonal_normalize(job);
    return SPECTRAL_OK;
}

spectral_status dense_check_range(spectral_context *ctx, int64_t count, const double *values)
{
    if (isfinite(values[0]) && isfinite(values[count - 1]))
        return SPECTRAL_OK;
    if (ctx)
        set_error(ctx, "an eigenvalue is too large for a double; scale the matrix down");
    return SPECTRAL_ERR_DATA;
}

static spectral_status restore_scale(const reduction *job, int64_t count, double *values)
{
    for (int64_t i = 0; i < count; i++)
        values[i] = ldexp(values[i], job->exponent);
    return dense_check_range(job->caller, count, values);
}

static spectral_status solve_values(reduction *job, int64_t count, double *values,
                                    double *workspace)
{
    if (count == 0)
        return SPECTRAL_OK;
    spectral_status status = reduce(job, workspace);
    status = status ? status : tridiagonal_values(job, count, values);
    return status ? status : restore_scale(job, count, values);
}

bool dense_eigenvalues_serial(const spectral_context *ctx, const double *a, int64_t n,
                              int64_t stride, double *values, double *workspace)
{
    reduction job = {.ctx = ctx, .a = a, .n = n, .stride = stride};
    return solve_values(&job, n, values, workspace) == SPECTRAL_OK;
}

spectral_status dense_eigenvalues(spectral_context *ctx, const double *a, int64_t n, int64_t stride,
                                  int64_t count, double *values)
{
    SCOPED pool scratch = scratch_open(ctx);
    reduction job = {.ctx = ctx, .caller = ctx, .a = a, .n = n, .stride = stride};
    double *workspace = pool_array(&scratch, lay_out(&job, NULL), sizeof *workspace);
    return workspace ? solve_values(&job, count, values, workspace) : SPECTRAL_ERR_MEMORY;
}

typedef struct delivery {
    const reduction *job;
    const strips *vectors;
    int64_t count;
    double *to;
    int64_t stride;
} delivery;

static void reflect_strips(void *state, int64_t begin, int64_t end, int worker)
{
    const delivery *out = state;
    const reduction *job = out->job;
    (void)worker;
    for (int64_t strip = begin; strip < end; strip++)
        for (int64_t k = 2; k < job->n; k++)
            job->kernels->reflect_strip(strip_at(out->vectors, strip),
                                        job->lower + staircase_row(k), round_up(k, 4));
}

static void deliver_rows(void *state, int64_t begin, int64_t end, int worker)
{
    const delivery *out = state;
    (void)worker;
    for (int64_t column = 0; column < out->count; column += STRIP)
        for (int64_t i = begin; i < end; i++)
            memcpy(out->to + i * out->stride + column, strips_entry(out->vectors, i, column),
                   (size_t)MIN(out->count - column, STRIP) * sizeof(double));
}

static spectral_status transform_back(delivery *out)
{
    const reduction *job = out->job;
    const double n = (double)job->n;
    if (job->n <= LARGEST_DIRECT)
        return parallel_for(job->caller, out->vectors->count, 0.7 * n * n, reflect_strips, out);
    spectral_status status = chase_transform_back(job, out->vectors);
    return status ? status : band_transform_back(job, out->vectors);
}

spectral_status dense_eigenpairs(spectral_context *ctx, const double *a, int64_t n, int64_t stride,
                                 int64_t count, double *values, double *vectors,
                                 int64_t vectors_stride)
{
    if (count == 0)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    reduction job = {
        .ctx = ctx, .caller = ctx, .a = a, .n = n, .stride = stride, .for_vectors = true};
    strips found = {.count = divide_up(count, STRIP), .rows = strip_rows(n)};
    found.values = pool_zeros(&scratch, found.count * found.rows, STRIP * sizeof(double));
    double *workspace = pool_array(&scratch, lay_out(&job, NULL), sizeof *workspace);
    if (!found.values || !workspace)
        return SPECTRAL_ERR_MEMORY;

    delivery out = {&job, &found, count, vectors, vectors_stride};
    spectral_status status = reduce(&job, workspace);
    status = status ? status : tridiagonal_pairs(&job, count, values, &found);
    status = status ? status : restore_scale(&job, count, values);
    status = status ? status : transform_back(&out);
    return status ? status : parallel_for(ctx, n, (double)count, deliver_rows, &out);
}
