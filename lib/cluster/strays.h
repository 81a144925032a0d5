/* Strays: small components, which are left out and then given a neighbour's cluster. */
#ifndef CLUSTER_STRAYS_H
#define CLUSTER_STRAYS_H

#include "cluster/counts.h"
#include "hierarchy/cells.h"

/* The grouping without the cells of stray components. With `whole`, each cell is a component that
 * may hold any number of clusters; otherwise each group is one. `components` counts those that
 * stay. */
spectral_status drop_strays(spectral_context *ctx, const grouping *found, bool whole,
                            const count_request *counts, grouping **out, int64_t *components);

/* The graph of the vertices that have a cell. `place`, in `owner`, is each vertex's number there or
 * -1; it is NULL if all have. */
spectral_status graph_without_strays(pool *owner, const spectral_graph *graph, const grouping *kept,
                                     int32_t **place, spectral_graph **out);

/* For each vertex, the one whose cluster it takes: itself, or for a label of -1 the nearest
 * point's, or without points one of the heaviest cluster. `point` is each vertex's row, or NULL. */
spectral_status find_hosts(spectral_context *ctx, const spectral_graph *graph,
                           const spectral_matrix *points, const int32_t *point,
                           const int32_t *labels, int64_t k, int32_t *host);

#endif
