/* The Louvain method (Blondel et al. 2008), with local moving again on the way back down. */
#ifndef HIERARCHY_LOUVAIN_H
#define HIERARCHY_LOUVAIN_H

#include "hierarchy/moves.h"

/* Moves that raise the modularity at this resolution. */
move_request at_resolution(const cell_graph *level, double resolution, uint64_t seed);

/* Groups are numbered by first appearance. */
spectral_status louvain(spectral_context *ctx, const cell_graph *level, const move_request *request,
                        int32_t *group, int64_t *count);

/* The same from the cells' first groups, whose graph is `groups`. */
spectral_status join_groups(spectral_context *ctx, const cell_graph *level,
                            const cell_graph *groups, const move_request *request, int32_t *group,
                            int64_t *count);

#endif
