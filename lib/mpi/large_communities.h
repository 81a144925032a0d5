#ifndef MPI_LARGE_COMMUNITIES_H
#define MPI_LARGE_COMMUNITIES_H

#include "mpi/levels.h"

/* If a network's groups shorten its description only a little, this also tries a few large
 * communities and the components, and keeps what choose_grouping() prefers. `group` has ghosts.
 * `*groups`, its graph on every rank, may be replaced. */
spectral_status try_large_communities(const shard *part, const shard_level *vertices, uint64_t seed,
                                      int32_t *group, cell_graph **groups);

#endif
