/* All distances among a few points, from their differences, so that nothing cancels. */
#ifndef KERNELS_GAPS_H
#define KERNELS_GAPS_H

#include "kernels/dispatch.h"

typedef struct gap_kernels {
    /* Adds the squared distances of n points below the diagonal of an n x n matrix. The points are
     * given column after column, and 8 numbers after them may be read. */
    void (*add_squares)(const double *points, int64_t columns, int64_t n, double *matrix);
} gap_kernels;
KERNEL_FAMILY(gap_kernels)

#endif
