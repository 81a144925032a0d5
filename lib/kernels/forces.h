/* One step of a layout in the plane; layout/descent.c has the formulas. */
#ifndef KERNELS_FORCES_H
#define KERNELS_FORCES_H

#include "kernels/dispatch.h"

/* Lists of springs are padded to a multiple of SPRING_GROUP, with a stiffness of 0. The vertices of
 * a batch are all repelled by the same sample. */
enum { SPRING_GROUP = 4, FORCE_BATCH = 64, REPELLERS = 64 };

typedef struct planar {
    float x, y;
} planar;

typedef struct force_step {
    const int64_t *start;
    const int32_t *neighbor;
    const float *stiffness;
    const planar *place;
    planar *next_place;
    planar *velocity;
    float repulsion; /* of one sampled vertex */
    float rate;
    float momentum;
    float least_stiffness;
} force_step;

typedef struct force_kernels {
    /* Moves up to FORCE_BATCH vertices, from `first` on. */
    void (*move_batch)(const force_step *step, int64_t first, int64_t count,
                       const planar repellers[REPELLERS]);
} force_kernels;
KERNEL_FAMILY(force_kernels)

#endif
