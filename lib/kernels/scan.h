/* Passes over plain arrays. */
#ifndef KERNELS_SCAN_H
#define KERNELS_SCAN_H

#include "kernels/dispatch.h"

typedef struct scan_kernels {
    /* The largest magnitude; not finite if any value is not. */
    double (*largest_float)(const float *values, int64_t count);
    double (*largest_double)(const double *values, int64_t count);
} scan_kernels;
KERNEL_FAMILY(scan_kernels)

#endif
