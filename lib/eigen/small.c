#include "eigen/small.h"

#include "eigen/dense.h"
#include "kernels/gram_schmidt.h"

static void copy_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const small *pair = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        memcpy(small_entry(pair[1], i, 0), small_entry(pair[0], i, 0),
               (size_t)pair->columns * sizeof(double));
}

spectral_status small_copy(spectral_context *ctx, small from, small to)
{
    return parallel_for(ctx, from.rows, 4 + (double)from.columns, copy_rows, (small[]){from, to});
}

spectral_status small_multiply(spectral_context *ctx, gemm_form form, double alpha, small a,
                               small b, double beta, small c)
{
    return gemm_parallel(ctx, &(gemm){SPECTRAL_FLOAT64, form, c.rows, c.columns,
                                      form == GEMM_TN ? a.rows : a.columns, alpha, a.at, a.stride,
                                      b.at, b.stride, beta, c.at, c.stride});
}

static spectral_status solve_quietly(spectral_context *ctx, small a, double *values)
{
    mute_begin(ctx);
    spectral_status status =
        dense_eigenpairs(ctx, a.at, a.rows, a.stride, a.rows, values, a.at, a.stride);
    mute_end(ctx);
    return status;
}

spectral_status small_ritz_pairs(spectral_context *ctx, small a, small basis, double *values,
                                 small vectors)
{
    SCOPED pool scratch = scratch_open(ctx);
    small image = small_allocate(&scratch, basis.rows, basis.columns);
    if (!image.at)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = small_multiply(ctx, GEMM_NN, 1, a, basis, 0, image);
    if (!status)
        status = small_multiply(ctx, GEMM_TN, 1, basis, image, 0, vectors);
    if (status)
        return status;
    return solve_quietly(ctx, vectors, values);
}

spectral_status small_whiten(spectral_context *ctx, small gram, const double *lengths, double least,
                             small coefficients, whitening *outcome)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t n = gram.rows;
    small unit = small_allocate(&scratch, n, n);
    double *scale = pool_array(&scratch, n, sizeof *scale);
    double *values = pool_array(&scratch, n, sizeof *values);
    if (!unit.at || !scale || !values)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < n; i++) {
        scale[i] = lengths[i] > 0 ? 1 / sqrt(lengths[i]) : 0;
        for (int64_t j = 0; j <= i; j++)
            *small_entry(unit, i, j) = *small_entry(gram, i, j) * scale[i] * scale[j];
    }
    spectral_status status = solve_quietly(ctx, unit, values);
    if (status)
        return status;

    *outcome = (whitening){0};
    for (int64_t j = 0; j < n; j++) {
        double share = values[n - 1 - j];
        if (share > least)
            *outcome = (whitening){j + 1, share};
        double factor = share > least ? 1 / sqrt(share) : 0;
        for (int64_t i = 0; i < n; i++)
            *small_entry(coefficients, i, j) = factor * scale[i] * *small_entry(unit, i, n - 1 - j);
    }
    return SPECTRAL_OK;
}

int64_t small_orthonormalize_rows(const spectral_context *ctx, small a)
{
    const gram_schmidt_kernels *kernels = gram_schmidt_kernels_for(ctx);
    int64_t kept = 0;
    for (int64_t i = 0; i < a.rows; i++) {
        double *row =
            memmove(small_entry(a, kept, 0), small_entry(a, i, 0), (size_t)a.stride * sizeof *row);
        /* The first sweep scales the row, and the third removes what rounding left of the second.
         */
        kept += kernels->orthonormalize(row, a.at, 0, a.stride) > 0 &&
                kernels->orthonormalize(row, a.at, kept, a.stride) > 1e-10 &&
                kernels->orthonormalize(row, a.at, kept, a.stride) > 0;
    }
    return kept;
}
