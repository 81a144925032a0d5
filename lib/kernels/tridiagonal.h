/* Eigenvalues of a symmetric tridiagonal matrix whose norm is below 1. */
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
} tridiagonal_kernels;
KERNEL_FAMILY(tridiagonal_kernels)

#endif
