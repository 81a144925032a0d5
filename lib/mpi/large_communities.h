#ifndef MPI_LARGE_COMMUNITIES_H
#define MPI_LARGE_COMMUNITIES_H

#include "mpi/levels.h"

/* Where a network's groups save little, this tries a few large communities and the components, and
 * keeps the core's choice. `group` has ghosts, and `*groups`, its joined graph, may be replaced. */
spectral_status try_large_communities(const shard *part, const shard_level *vertices, uint64_t seed,
                                      int32_t *group, cell_graph **groups);

#endif
