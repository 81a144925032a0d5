/* A graph whose vertices are spread over processes, as libspectral-mpi makes it.
 *
 * Each process holds a shard: consecutive vertices with all of their edges. There `n`, `degree`,
 * `mass` and `component` speak of its own vertices, of which there may be none. Columns from `n` on
 * are ghosts, the vertices of others. Component numbers and all totals are the whole graph's.
 *
 * All processes run the same code, and must make the calls below in the same order. So a branch
 * around one may depend on graph_total() or on a sum, but never on `n`. A process that fails just
 * returns: the others' next call then fails too. With a NULL shard, the calls do nothing. */
#ifndef GRAPH_SHARD_H
#define GRAPH_SHARD_H

#include "data/matrix.h"

#include <spectral/eigen.h>
#include <spectral/kmeans.h>

struct kmeans_request;

typedef struct shard {
    const struct shard_calls *calls;
    int64_t first; /* the number of its first vertex in the whole */
    int64_t total;
    int64_t ghosts;
} shard;

typedef struct shard_calls {
    spectral_status (*sum)(const shard *own, double *values, int64_t count);
    void *(*join)(pool *owner, const shard *own, const void *items, int64_t *count, int64_t size);
    void *(*extend)(pool *owner, const shard *own, const void *values, int64_t size);

    /* These stand in for the functions of the same names. */
    spectral_status (*strong_components)(const spectral_graph *graph, double share,
                                         int32_t *component, int64_t *count);
    spectral_status (*without_weak_edges)(const spectral_graph *graph, double share,
                                          spectral_graph **out);
    spectral_status (*subgraph)(const spectral_graph *graph, const int32_t *vertices, int64_t count,
                                spectral_graph **out);
    spectral_status (*grow_ball)(const spectral_graph *graph, int64_t seed, int64_t largest,
                                 int32_t *size, int64_t *hops);
    spectral_status (*eigen_solve)(const spectral_operator *op, int64_t count, int64_t spare,
                                   const spectral_options *options, spectral_eigenpairs **out);
    spectral_status (*kmeans_fit)(const shard *own, const struct kmeans_request *request,
                                  spectral_kmeans **out);
} shard_calls;

static inline int64_t shard_first(const shard *own)
{
    return own ? own->first : 0;
}

static inline int64_t shard_total(const shard *own, int64_t rows)
{
    return own ? own->total : rows;
}

/* Replaces each value by its sum over the processes. */
static inline spectral_status shard_sum(const shard *own, double *values, int64_t count)
{
    return own ? own->calls->sum(own, values, count) : SPECTRAL_OK;
}

/* The items of all processes, in order; `count` becomes theirs. NULL is SPECTRAL_ERR_MEMORY. */
static inline void *shard_join(pool *owner, const shard *own, const void *items, int64_t *count,
                               int64_t size)
{
    return own ? own->calls->join(owner, own, items, count, size) : (void *)items;
}

/* A value for each own vertex, and then the ghosts' values. NULL is SPECTRAL_ERR_MEMORY. */
static inline void *shard_extend(pool *owner, const shard *own, const void *values, int64_t size)
{
    return own ? own->calls->extend(owner, own, values, size) : (void *)values;
}

/* Replaces dense rows without spare columns by those of all processes, with their weights. */
spectral_status shard_join_rows(spectral_context *ctx, const shard *own, spectral_matrix **rows);

#endif
