/* Passes over rows of distances. */
#ifndef KERNELS_AGGLOMERATE_H
#define KERNELS_AGGLOMERATE_H

#include "kernels/dispatch.h"

#include <spectral/linkage.h>

/* Two clusters that merge. */
typedef struct merging_pair {
    spectral_linkage linkage; /* any but single */
    double mass[2];
    double distance;
} merging_pair;

typedef struct agglomerate_kernels {
    void (*take_roots)(double *to, const double *from, int64_t count);
    /* The first place of the least value. */
    int64_t (*least)(const double *values, int64_t count);
    /* Lowers each key to its distance, and where that is less, sets its source. */
    void (*relax)(double *keys, int64_t *sources, const double *distances, int64_t source,
                  int64_t count);
    /* Turns the squared distances from a centre of this mass into Ward's, squared. */
    void (*weigh_for_ward)(double *distances, double mass, const double *masses, int64_t count);
    /* Lance and Williams's update: the first cluster's distances become those of the pair. Ward's
     * are squared. */
    void (*combine)(const merging_pair *pair, double *first, const double *second,
                    const double *masses, int64_t count);
} agglomerate_kernels;
KERNEL_FAMILY(agglomerate_kernels)

#endif
