/* A rank's part of a graph: the complete rows of the vertices that it owns. */
#ifndef MPI_SHARD_H
#define MPI_SHARD_H

#include "hierarchy/cell_graph.h"
#include "mpi/halo.h"

/* A graph with up to this many entries may be gathered on every rank, and left to the serial
 * code. */
enum { GATHERED_LINKS = 1 << 19 };

typedef struct shard {
    handle handle;
    halo map;
    int64_t entries; /* of all ranks */
    /* Two views of the rows, whose columns are local indices of `map`. The second also has the
     * ghosts as vertices, with a degree but no edges. Totals and components in both are those of
     * the whole graph. */
    spectral_graph *own;
    spectral_graph *ghosted;

    /* For points: the owned vertices' rows, a sample of all ranks', and this rank's vertices in it.
     */
    const spectral_matrix *points;
    const point_sample *sample;
    int32_t *sampled;
    int64_t sampled_count;
} shard;

/* The shard of the first rows of `source`, which it keeps. `map` numbers the columns, and lives
 * in the pool of `source`. `mass` is NULL, or has one value for each owned vertex. */
spectral_status shard_create(const halo *map, const spectral_graph *source, const double *mass,
                             shard **out);

/* As graph_normalize_weights(). */
spectral_status shard_normalize_weights(const shard *part, shard **out);

/* The graph among the owned vertices whose `place` is not negative. Those get their new numbers. */
spectral_status shard_subgraph(const shard *part, int32_t *place, shard **out);

/* The whole graph, on every rank. */
spectral_status shard_allgather(const shard *part, spectral_graph **out);

/* Notes the edges and the components, as the serial constructors do. */
void note_shard(const shard *part);

#endif
