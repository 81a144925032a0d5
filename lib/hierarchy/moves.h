/* Local moving (Blondel et al. 2008): each cell goes to the neighbouring group G with the greatest
 *
 *     weight(cell, G) - resolution * volume(cell_sums) * size(G),
 *
 * where the size counts vertices or volume. The result is the same on any thread count. */
#ifndef HIERARCHY_MOVES_H
#define HIERARCHY_MOVES_H

#include "hierarchy/cell_graph.h"

typedef struct move_request {
    double resolution;
    bool by_volume;
    int passes;
    bool keeps_groups; /* the last cell of a group stays */
    double
        least_neck; /* a cell joins no group with less weight to it than this share of its width */
    uint64_t seed;
    const double *sizes;     /* NULL, or each group's, where groups have cells outside the level */
    const uint8_t *choosers; /* NULL, or 1 for the only cells that choose in the first pass */
} move_request;

/* Improves groups that are below `count`. A cell with the group -1 stays, and so must its
 * neighbours. */
spectral_status move_cells(spectral_context *ctx, const cell_graph *level,
                           const move_request *request, int32_t *group, int64_t count);

/* The same from one group for each cell. Groups are numbered by first appearance. */
spectral_status gather_cells(spectral_context *ctx, const cell_graph *level,
                             const move_request *request, int32_t *group, int64_t *count);

#endif
