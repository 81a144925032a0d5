/* Moving a graph's vertices in the plane until neighbours lie together. */
#ifndef LAYOUT_DESCENT_H
#define LAYOUT_DESCENT_H

#include "graph/graph.h"
#include "kernels/forces.h"

/* Improves the places of a sparse graph's vertices, from those of layout_start(). */
spectral_status layout_descend(spectral_context *ctx, const spectral_graph *graph, uint64_t seed,
                               planar *place);

#endif
