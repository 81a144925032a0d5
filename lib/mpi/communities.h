#ifndef MPI_COMMUNITIES_H
#define MPI_COMMUNITIES_H

#include "hierarchy/cells.h"
#include "mpi/levels.h"

/* As group_network(). The cells are joined, and the items are the own vertices, with ghosts. Where
 * a network needs more cells than it has groups, and has too many to join, `*out` is not set. */
spectral_status group_network_across(const shard *part, const shard_level *vertices, int64_t fewest,
                                     uint64_t seed, grouping **out);

#endif
