/* Areas between piecewise linear curves on [0, 1]. */
#ifndef KERNELS_AREA_H
#define KERNELS_AREA_H

#include "kernels/dispatch.h"

enum { CURVES_AT_ONCE = 8 };

/* Its positions rise strictly from 0 to 1. */
typedef struct polyline {
    int64_t count;
    const double *position;
    const double *value;
} polyline;

typedef struct area_kernels {
    /* ∫ |a - b|, exactly. */
    double (*between)(const polyline *a, const polyline *b);

    /* The same for each of the first `count` curves of a bundle, which has CURVES_AT_ONCE values at
     * each position. `areas` has room for as many. */
    void (*from_bundle)(const polyline *bundle, int64_t count, const polyline *b, double *areas);
} area_kernels;
KERNEL_FAMILY(area_kernels)

#endif
