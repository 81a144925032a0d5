/* Where a layout starts. */
#ifndef LAYOUT_START_H
#define LAYOUT_START_H

#include "hierarchy/cell_graph.h"
#include "kernels/forces.h"

/* Places a sparse graph's vertices by the eigenvectors of its cells. */
spectral_status layout_start(spectral_context *ctx, const spectral_graph *graph, uint64_t seed,
                             planar *place);

/* The borders between cells as a graph, without the weight inside each. */
spectral_status graph_of_cells(spectral_context *ctx, const cell_graph *cells,
                               spectral_graph **out);

#endif
