/* Local moving for vertices with few edges. Comparing all pairs of a row's groups in vectors takes
 * no branch, and so less time than a hash table. */
#ifndef KERNELS_MOVES_H
#define KERNELS_MOVES_H

#include "kernels/dispatch.h"

enum { LONGEST_MOVER = 64, MOST_MOVERS = 32 };

/* A vertex gains (its share of weight to a group) - (the group's penalty) by being in it. */
typedef struct mover {
    int64_t first; /* its edges, of which there are 1 to LONGEST_MOVER */
    int32_t count;
    int32_t group;     /* its own, and then the best */
    double scale;      /* turns a weight into a share */
    float own_penalty; /* of its group without it */
    float least_share; /* that it must have in a group to join it */
} mover;

typedef struct move_tables {
    const int32_t *column; /* with MEMORY_SLACK, as the weights */
    const void *weights;   /* NULL if all are 1 */
    bool doubles;
    const int32_t *group;
    const float *penalty;
} move_tables;

typedef struct move_kernels {
    /* Takes up to MOST_MOVERS. A tie goes to the vertex's own group, then to the earliest edge. */
    void (*choose)(const move_tables *tables, mover *movers, int count);
} move_kernels;
KERNEL_FAMILY(move_kernels)

#endif
