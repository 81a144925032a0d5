/* The library's calls of LAPACK. These routines call no BLAS, so they start no threads, and tasks
 * may use them. Their input must be finite, and n in [1, 2^31). */
#ifndef KERNELS_LAPACK_H
#define KERNELS_LAPACK_H

#include <stdint.h>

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
