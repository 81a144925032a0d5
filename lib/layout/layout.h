/* The 2D layout of a graph. */
#ifndef LAYOUT_LAYOUT_H
#define LAYOUT_LAYOUT_H

#include "graph/graph.h"

/* A dense n x 2 matrix of floats. A graph of all pairs is first cut down to each vertex's heaviest
 * edges. It reads the options "seed" and, for such a graph, "neighbors". */
spectral_status layout_vertices(spectral_context *ctx, const spectral_graph *graph,
                                const spectral_options *options, spectral_matrix **out);

#endif
