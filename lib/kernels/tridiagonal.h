/* Eigenvalues and eigenvectors of a symmetric tridiagonal matrix whose norm is below 1. */
#ifndef KERNELS_TRIDIAGONAL_H
#define KERNELS_TRIDIAGONAL_H

#include "kernels/dispatch.h"

/* The least square of a subdiagonal entry that find_values takes: far below rounding, and large
 * enough that its determinants cannot underflow between two rescalings. */
#define LEAST_SQUARE 0x1p-116

typedef struct tridiagonal_kernels {
    /* The eigenvalues of ranks [begin, end), each to within ε; neighbours may be out of order by
     * that much. squares[i] is the square of entry (i, i - 1), and squares[0] is 0. */
    void (*find_values)(const double *diagonal, const double *squares, int64_t n, int64_t begin,
                        int64_t end, double *values);

    /* Takes from x its parts along `count` orthonormal rows, and scales it to unit length. The
     * rows' `length` is a multiple of 8. Returns the norm that it divided by. */
    double (*orthonormalize)(double *x, const double *rows, int64_t count, int64_t length);
} tridiagonal_kernels;
KERNEL_FAMILY(tridiagonal_kernels)

#endif
