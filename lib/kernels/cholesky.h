/* Small Cholesky factors; eigen/dense.h describes the calls. */
#ifndef KERNELS_CHOLESKY_H
#define KERNELS_CHOLESKY_H

#include "kernels/dispatch.h"

typedef struct cholesky_kernels {
    bool (*factor)(double *a, int64_t n, int64_t stride, double tolerance);
    void (*solve)(const double *r, int64_t n, int64_t stride, double *x);
} cholesky_kernels;
KERNEL_FAMILY(cholesky_kernels)

#endif
