/* A rank's shard: its own range of vertices, and the ghosts that it needs from the others. */
#ifndef MPI_HALO_H
#define MPI_HALO_H

#include "graph/graph.h"
#include "mpi/route.h"

typedef struct halo {
    shard shard;
    team *all;
    int64_t own;
    const int64_t *starts; /* of each rank's range, and then the total */
    int32_t *ghost;        /* their numbers in the whole, rising */
    route way;             /* from each ghost to its owner */
    int32_t *wanted;       /* the own vertex that each arrival stands for */
} halo;

/* The ranges of ranks that have `own` vertices each, with no ghosts yet. */
spectral_status halo_open(pool *owner, team *all, int64_t own, halo *out);

/* The same ranges, with a ghost for each of `numbers` that another rank owns. They change from
 * numbers in the whole to this rank's own. */
spectral_status halo_reach(pool *owner, const halo *ranges, int32_t *numbers, int64_t count,
                           halo *out);

static inline int32_t halo_number(const halo *around, int64_t vertex)
{
    return vertex < around->own ? (int32_t)(around->shard.first + vertex)
                                : around->ghost[vertex - around->own];
}

static inline bool halo_owns(const halo *around, int32_t number)
{
    return (uint64_t)(number - around->shard.first) < (uint64_t)around->own;
}

static inline const halo *halo_of(const spectral_graph *graph)
{
    return (const halo *)graph->shard;
}

/* Sets the ghosts' values, which come after the own ones, to their owners'. */
spectral_status halo_fill(const halo *around, void *values, int64_t size);

/* Makes a finished shard of the first rows of `edges`, whose columns `around` numbers. */
spectral_status shard_graph(const halo *around, const sparse_rows *edges, const double *mass,
                            spectral_graph **out);

/* The shard's calls. */
spectral_status shard_components(const spectral_graph *graph, double share, int32_t *component,
                                 int64_t *count);
spectral_status shard_without_weak_edges(const spectral_graph *graph, double share,
                                         spectral_graph **out);
spectral_status shard_subgraph(const spectral_graph *graph, const int32_t *vertices, int64_t count,
                               spectral_graph **out);
spectral_status shard_grow_ball(const spectral_graph *graph, int64_t seed, int64_t largest,
                                int32_t *size, int64_t *hops);
spectral_status shard_eigen_solve(const spectral_operator *op, int64_t count, int64_t spare,
                                  const spectral_options *options, spectral_eigenpairs **out);
spectral_status shard_kmeans_fit(const shard *own, const struct kmeans_request *request,
                                 spectral_kmeans **out);

/* For each own vertex, the least number in its component, if weak edges are ignored. */
spectral_status shard_roots(const spectral_graph *graph, double share, int32_t *root);

#endif
