/* Direct solvers for symmetric matrices of doubles.
 *
 * A matrix is row-major, with `stride` elements from row to row. The eigen-solvers read its lower
 * triangle alone (column <= row), and leave it as it is. Any finite scale will do; errors are a
 * small multiple of ε‖A‖. Results do not depend on any thread count. */
#ifndef EIGEN_DENSE_H
#define EIGEN_DENSE_H

#include "core/parallel.h"
#include "kernels/cholesky.h"

/* The `count` lowest eigenvalues, ascending. A value that is not finite is SPECTRAL_ERR_DATA. */
MUST_CHECK spectral_status dense_eigenvalues(spectral_context *ctx, const double *a, int64_t n,
                                             int64_t stride, int64_t count, double *values);

/* The same with orthonormal eigenvectors, as the first `count` columns of the n rows of `vectors`,
 * which may be `a` itself. */
MUST_CHECK spectral_status dense_eigenpairs(spectral_context *ctx, const double *a, int64_t n,
                                            int64_t stride, int64_t count, double *values,
                                            double *vectors, int64_t vectors_stride);

/* The bytes that those two allocate, for memory_require; `vectors` is 0 for values alone. A few
 * vectors take 12 n² more if they turn out too crowded for inverse iteration. */
double dense_eigen_bytes(int64_t n, int64_t vectors);

/* The same by LAPACK's drivers, which use the BLAS's threads and cannot be cancelled. The matrix
 * has both triangles and a stride of n, and is overwritten. `vectors` is NULL for values alone, and
 * is not `a`. */
MUST_CHECK spectral_status dense_lapack(spectral_context *ctx, double *a, int64_t n, int64_t count,
                                        double *values, double *vectors, int64_t vectors_stride);
double dense_lapack_bytes(int64_t n, int64_t vectors);

/* Refuses, before the matrix is made, a size that is past LAPACK's 32-bit integers. */
MUST_CHECK spectral_status dense_lapack_check(spectral_context *ctx, int64_t n, int64_t vectors);

/* All n eigenvalues, ascending, for tasks: it reads nothing of the context but the vector path.
 * `workspace` has dense_serial_workspace(n) doubles, a multiple of 8 that grows with n, and starts
 * on a cache line. False if a value is not finite. */
int64_t dense_serial_workspace(int64_t n);
bool dense_eigenvalues_serial(const spectral_context *ctx, const double *a, int64_t n,
                              int64_t stride, double *values, double *workspace);

/* Tasks may call the rest too. */

/* Replaces A, of which the upper triangle counts, by the upper triangular R with A = RᵀR. False,
 * with A spoilt, once a pivot is not above `tolerance` times its diagonal entry of A. */
static inline bool dense_cholesky(const spectral_context *ctx, double *a, int64_t n, int64_t stride,
                                  double tolerance)
{
    return cholesky_kernels_for(ctx)->factor(a, n, stride, tolerance);
}

/* Replaces x by the solution of RᵀR y = x. */
static inline void dense_cholesky_solve(const spectral_context *ctx, const double *r, int64_t n,
                                        int64_t stride, double *x)
{
    cholesky_kernels_for(ctx)->solve(r, n, stride, x);
}

#endif
