/* The Louvain method (Blondel et al. 2008), with local moving again on the way back down. */
#ifndef HIERARCHY_LOUVAIN_H
#define HIERARCHY_LOUVAIN_H

#include "hierarchy/moves.h"

/* Moves that raise the modularity at this resolution. */
move_request at_resolution(const cell_graph *level, double resolution, uint64_t seed);

/* Groups are numbered by first appearance. */
spectral_status louvain(spectral_context *ctx, const cell_graph *level, const move_request *request,
                        int32_t *group, int64_t *count);

/* Moves the cells of each group g into the group joined[g], which is below `*count`, and lets them
 * choose again. */
spectral_status join_groups(spectral_context *ctx, const cell_graph *level, const int32_t *joined,
                            const move_request *request, int32_t *group, int64_t *count);

#endif
