/* The library's calls of LAPACK and BLAS. Input must be finite, and n at least 1: LAPACK may stop
 * the process on a wrong size, and hang on NaN. */
#ifndef KERNELS_LAPACK_H
#define KERNELS_LAPACK_H

#include <spectral/context.h>
#include <stdbool.h>
#include <stdint.h>

/* The drivers may start the BLAS's threads, so tasks must not call them. Matrices are n x n and
 * row-major, and each row of `vectors` is an eigenvector. */

/* The greatest n for which n², and for which dsyevd's workspace for vectors, fit in 32 bits. */
enum { LAPACK_MOST_ROWS = 46340, LAPACK_MOST_ROWS_FOR_ALL_PAIRS = 32766 };

typedef struct lapack_workspace {
    int64_t real_count;
    int64_t integer_count;
    double *reals;
    int32_t *integers;
} lapack_workspace;

/* OpenBLAS maps a buffer of 128 MiB, and tries for ever where there is no room for it. So ask this
 * last before a driver. False is SPECTRAL_ERR_MEMORY. */
bool lapack_has_address_space(spectral_context *ctx);

/* Sizes from the documented least, with room for blocking; the arrays are NULL. */
lapack_workspace lapack_workspace_for(int64_t n, bool all_pairs);

/* dsyevd on either triangle: all n values and, if asked, the vectors in place of `a`. */
bool lapack_solve_all(double *a, int64_t n, bool lower, bool with_vectors, double *values,
                      const lapack_workspace *work);

/* dsyevr on the upper triangle, which it spoils with the diagonal. `vectors` may be NULL. `values`
 * has room for n + LAPACK_OVERRUN: after a failure, some versions rescale that many. False also if
 * it finds too few, which it may do without complaint where eigenvalues tie. */
enum { LAPACK_OVERRUN = 3 };
bool lapack_solve_lowest(double *a, int64_t n, int64_t count, double *values, double *vectors,
                         const lapack_workspace *work);

/* Each of `count` rows times the symmetric matrix in the lower triangle of `a`. */
void lapack_multiply_symmetric(const double *a, int64_t n, int64_t count, const double *vectors,
                               double *products);

/* The lower triangle of the rows' count x count inner products. */
void lapack_gram(const double *vectors, int64_t n, int64_t count, double *products);

/* The rest call no BLAS. */

/* The pivoted LU factors of a tridiagonal matrix. */
typedef struct tridiagonal_factors {
    int32_t n;
    double *entries; /* 4 n */
    int32_t *swaps;  /* n */
} tridiagonal_factors;

/* Factors T - shift I, for a symmetric T. */
void lapack_factor_shifted(const tridiagonal_factors *factors, const double *diagonal,
                           const double *subdiagonal, double shift);

/* Replaces x by the solution, with pivots nudged off zero where that would overflow. */
void lapack_solve_shifted(const tridiagonal_factors *factors, double *x);

#endif
