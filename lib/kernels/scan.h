/* Passes over plain arrays. */
#ifndef KERNELS_SCAN_H
#define KERNELS_SCAN_H

#include "kernels/dispatch.h"
#include "kernels/elements.h"

typedef struct scan_kernels {
    /* The largest magnitude; not finite if any value is not. */
    double (*largest[ELEMENT_TYPES])(const void *values, int64_t count);
} scan_kernels;
KERNEL_FAMILY(scan_kernels)

#endif
