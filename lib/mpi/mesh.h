#ifndef MPI_MESH_H
#define MPI_MESH_H

#include "mpi/levels.h"

/* Contracts as group_mesh() does, to a level that is small enough to gather. `cell` starts as each
 * vertex's global index, with ghosts, and ends as that of its cell. */
spectral_status contract_mesh(const shard_level *vertices, int64_t fewest, uint64_t seed,
                              int32_t *cell, shard_level **out);

#endif
