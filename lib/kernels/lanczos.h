/* The vector work of many Lanczos runs side by side, each in one column of row-major blocks. */
#ifndef KERNELS_LANCZOS_H
#define KERNELS_LANCZOS_H

#include "kernels/dispatch.h"

enum { LANCZOS_COLUMNS = 16 };

typedef struct lanczos_functions {
    /* Adds each column's Σ a b to `sums`. */
    void (*dots)(const void *a, const void *b, int64_t rows, double *sums);
    /* Sets each column of `older` to factors[0] product + factors[1] current + factors[2] older,
     * and adds its Σ of squares to `sums`. */
    void (*recur)(const void *product, const void *current, void *older, int64_t rows,
                  const double (*factors)[LANCZOS_COLUMNS], double *sums);
} lanczos_functions;

typedef struct lanczos_kernels {
    lanczos_functions in_float;
    lanczos_functions in_double;
} lanczos_kernels;
KERNEL_FAMILY(lanczos_kernels)

#endif
