/* Outlines of a graph that is spread over the ranks. Every rank has all cells and the whole tree.
 * The items that the cells are made of are its own vertices, with ghosts. */
#ifndef MPI_OUTLINE_H
#define MPI_OUTLINE_H

#include "cluster/outline.h"
#include "mpi/levels.h"

/* As outline_groups(). It does not set `*out` if a network has too few groups for the request, and
 * too many cells to join. */
spectral_status outline_groups_across(const shard *part, const shard_level *vertices,
                                      const count_request *counts, uint64_t seed, outline **out);

/* As outline_components(). */
spectral_status outline_components_across(const shard *part, const shard_level *vertices,
                                          const count_request *counts, outline **out);

#endif
