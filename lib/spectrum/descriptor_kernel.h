/* Distances between graphs' descriptors, and the kernel 1 + exp(-distance) on them. */
#ifndef SPECTRUM_DESCRIPTOR_KERNEL_H
#define SPECTRUM_DESCRIPTOR_KERNEL_H

#include "spectrum/descriptor.h"

/* Descriptors, and the class of each. */
typedef struct examples {
    int64_t count;
    int64_t class_count;
    float *descriptors;
    int32_t *labels;
} examples;

/* A descriptor's number j becomes the coordinate (x - origin[j]) scale[j]. The subtrees are one
 * part, and all before them the other. In each, two examples are 1 apart as a root mean square. */
typedef struct descriptor_scales {
    double origin[DESCRIPTOR_LENGTH];
    double scale[DESCRIPTOR_LENGTH];
} descriptor_scales;

spectral_status scales_find(spectral_context *ctx, const examples *known, descriptor_scales *out);

/* The examples that others are compared with. A squared distance takes `subtree_share` from the
 * subtrees, and the rest from the other part. */
typedef struct kernel_centers {
    descriptor_scales scales; /* with the shares */
    int64_t count;
    int64_t width;       /* the coordinates that count */
    double *coordinates; /* one column a centre */
    double *squares;     /* of the centres' lengths */
} kernel_centers;

spectral_status kernel_centers_prepare(pool *owner, const descriptor_scales *scales,
                                       double subtree_share, const float *descriptors,
                                       int64_t count, kernel_centers *out);

/* One row of the kernel for each of `count` descriptors, and one column a centre. */
MUST_CHECK spectral_status kernel_fill(spectral_context *ctx, const kernel_centers *centers,
                                       const float *descriptors, int64_t count, double *kernel,
                                       int64_t stride);

/* The distance to the nearest centre but `skipped`, which may be -1, from a row of the kernel. */
double nearest_center_distance(const double *row, int64_t count, int64_t skipped);

#endif
