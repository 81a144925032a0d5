/* Graphs of cells that are spread over the ranks, and their contraction. */
#ifndef MPI_LEVELS_H
#define MPI_LEVELS_H

#include "mpi/partition.h"
#include "mpi/shard.h"

typedef struct shard_level {
    handle handle;
    halo map;
    cell_graph *cells; /* with ghosts, which have only a size and a volume; it has no sample */
    int64_t links;     /* of all ranks */
} shard_level;

/* The level with one cell for each vertex. It keeps the shard. */
spectral_status level_of_vertices(const shard *part, graph_kind kind, shard_level **out);

/* Makes each group a cell, on the rank that owns its number. */
spectral_status level_contract(const shard_level *level, const partition *groups,
                               shard_level **out);

/* Gathers the whole level on every rank. */
spectral_status level_allgather(const shard_level *level, cell_graph **out);

/* level_contract(), and then level_allgather(). */
spectral_status level_allgather_groups(const shard_level *level, const partition *groups,
                                       cell_graph **out);

/* Gives a gathered level the shard's sample of points, if it has one. `cell` is each owned
 * vertex's. */
spectral_status attach_sample(const shard *part, const int32_t *cell, cell_graph *joined);

/* The graph of the components, with the sample, on every rank. */
spectral_status allgather_components(const shard *part, const shard_level *vertices,
                                     cell_graph **out);

#endif
