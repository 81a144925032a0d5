/* Strays are the vertices of components that are too small to be clusters. They are left out of the
 * clustering, and labelled afterwards. */
#ifndef CLUSTER_STRAYS_H
#define CLUSTER_STRAYS_H

#include "cluster/counts.h"
#include "hierarchy/cells.h"

/* The grouping without the cells of stray components. With `components_only`, each cell is a
 * component that may hold any number of clusters; otherwise each group is one cluster. `components`
 * gets the number that are kept. */
spectral_status drop_strays(spectral_context *ctx, const grouping *found, bool components_only,
                            const count_request *counts, grouping **out, int64_t *components);

/* The subgraph of the vertices that have a cell. `place`, in `owner`, is each vertex's number there
 * or -1; it is NULL if every vertex has a cell. */
spectral_status graph_without_strays(pool *owner, const spectral_graph *graph, const grouping *kept,
                                     int32_t **place, spectral_graph **out);

/* Finds each vertex's donor, whose label it takes. A labelled vertex is its own donor. A stray
 * (label -1) gets the nearest labelled point or, without points, a vertex of the heaviest cluster.
 * `point` is each vertex's row, or NULL. */
spectral_status find_donors(spectral_context *ctx, const spectral_graph *graph,
                            const spectral_matrix *points, const int32_t *point,
                            const int32_t *labels, int64_t k, int32_t *donor);

#endif
