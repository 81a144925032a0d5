/* Choosing which pairs become edges. */
#ifndef GRAPH_SPARSIFY_H
#define GRAPH_SPARSIFY_H

#include "graph/pairs.h"

#define GRAPH_TOPICS (TOPIC(GRAPH) | TOPIC(NEIGHBORS))

/* The option "graph", or what other options imply, or else `kind`. */
int32_t read_graph_kind(spectral_context *ctx, const spectral_options *options, int32_t kind);

/* Completes the similarity of `graph` from the nearest pairs, if it needs that. */
spectral_status complete_widths(spectral_context *ctx, const pair_source *source,
                                spectral_graph *graph);

/* Gives the graph the edges of these lists, and finishes it. */
spectral_status graph_finish_from_lists(spectral_context *ctx, const spectral_neighbors *lists,
                                        int32_t kind, spectral_graph *graph);

/* Gives `graph`, which has its similarity and its type, the pairs of this kind, and delivers it. */
spectral_status graph_of_pairs(spectral_context *ctx, const pair_source *source, int32_t kind,
                               spectral_graph *graph, spectral_graph **out);

/* Keeps the pairs of this kind from a graph of similarities, and ends with graph_deliver(). */
spectral_status graph_select_edges(spectral_context *ctx, const spectral_graph *source,
                                   int32_t kind, const spectral_options *options,
                                   spectral_graph **out);

/* graph_deliver() for a full graph. It fails if every Gaussian weight underflows. */
spectral_status deliver_full(spectral_context *ctx, spectral_graph *graph,
                             const spectral_options *options, spectral_graph **out);

#endif
