#ifndef MPI_COMMUNITIES_H
#define MPI_COMMUNITIES_H

#include "hierarchy/cells.h"
#include "mpi/levels.h"

/* As group_network(). Every rank gets all cells; the items are its own vertices and its ghosts. It
 * does not set `*out` if a network needs more cells than it has groups, and has too many cells to
 * gather. */
spectral_status group_network_across(const shard *part, const shard_level *vertices, int64_t fewest,
                                     uint64_t seed, grouping **out);

#endif
