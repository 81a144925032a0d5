/* The small dense problems inside the iterative solvers. Matrices are row-major doubles. */
#ifndef EIGEN_SMALL_H
#define EIGEN_SMALL_H

#include "core/core.h"
#include "kernels/gemm.h"

/* A matrix, or a window on one. */
typedef struct small {
    double *at;
    int64_t rows;
    int64_t columns;
    int64_t stride;
} small;

/* Zeroed; `at` is NULL on SPECTRAL_ERR_MEMORY. */
static inline small small_allocate(pool *owner, int64_t rows, int64_t columns)
{
    return (small){pool_zeros(owner, rows * columns, sizeof(double)), rows, columns, columns};
}

/* The same, with each row padded to whole cache lines. */
static inline small small_allocate_padded(pool *owner, int64_t rows, int64_t columns)
{
    small padded = small_allocate(owner, rows, round_up(columns, 8));
    padded.columns = columns;
    return padded;
}

static inline double *small_entry(small a, int64_t row, int64_t column)
{
    return a.at + row * a.stride + column;
}

static inline small small_window(small a, int64_t top, int64_t left, int64_t rows, int64_t columns)
{
    return (small){small_entry(a, top, left), rows, columns, a.stride};
}

/* Into the first columns of `to`. */
MUST_CHECK spectral_status small_copy(spectral_context *ctx, small from, small to);

/* c = alpha op(a) op(b) + beta c. */
MUST_CHECK spectral_status small_multiply(spectral_context *ctx, gemm_form form, double alpha,
                                          small a, small b, double beta, small c);

/* All pairs of basisᵀ a basis, ascending; the vectors fill a square of basis.columns. */
MUST_CHECK spectral_status small_ritz_pairs(spectral_context *ctx, small a, small basis,
                                            double *values, small vectors);

/* Finds coefficients that make vectors with this Gram matrix orthonormal, strongest direction
 * first. Vector j is measured against the squared length lengths[j]; directions with less than
 * `least` of that get zero coefficients. `weakest` is the least share that was kept. */
typedef struct whitening {
    int64_t rank;
    double weakest;
} whitening;
MUST_CHECK spectral_status small_whiten(spectral_context *ctx, small gram, const double *lengths,
                                        double least, small coefficients, whitening *outcome);

/* Makes the rows of a matrix from small_allocate_padded() orthonormal in their order. Dependent
 * ones drop out; returns how many are left. */
int64_t small_orthonormalize_rows(const spectral_context *ctx, small a);

#endif
