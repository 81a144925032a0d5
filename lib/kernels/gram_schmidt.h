/* One step of modified Gram-Schmidt. */
#ifndef KERNELS_GRAM_SCHMIDT_H
#define KERNELS_GRAM_SCHMIDT_H

#include "kernels/dispatch.h"

typedef struct gram_schmidt_kernels {
    /* Subtracts from x its projections on `count` rows, which are orthonormal or zero, and scales
     * it to unit length. The rows' `length` is a multiple of 8. Returns the norm that it divided
     * by; if that is 0, x stays zero. */
    double (*orthonormalize)(double *x, const double *rows, int64_t count, int64_t length);
} gram_schmidt_kernels;
KERNEL_FAMILY(gram_schmidt_kernels)

#endif
