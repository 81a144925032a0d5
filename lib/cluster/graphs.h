/* The graph that the public clustering calls build from their features. */
#ifndef CLUSTER_GRAPHS_H
#define CLUSTER_GRAPHS_H

#include "features/features.h"
#include "graph/graph.h"

/* It may keep the features' points, and have its vertices in another order. */
spectral_status graph_of_features(spectral_context *ctx, const features *data,
                                  const spectral_options *options, spectral_graph **out);

/* Finds the vertex of each of `rows` rows. `point` is each row's point, or NULL. The result is in
 * `owner`, or is `point` itself if the graph keeps the points' order. */
spectral_status find_row_vertices(pool *owner, const spectral_graph *graph, const int32_t *point,
                                  int64_t rows, const int32_t **vertex);

#endif
