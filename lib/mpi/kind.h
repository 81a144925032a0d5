/* Telling meshes from networks, by the serial tests. */
#ifndef MPI_KIND_H
#define MPI_KIND_H

#include "mpi/shard.h"

/* As graph_is_mesh_like() and graph_find_kind(). */
spectral_status shard_is_mesh_like(const shard *part, bool *mesh_like);
spectral_status shard_find_kind(const shard *part, graph_kind *kind);

#endif
