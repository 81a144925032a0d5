#ifndef GRAPH_SPARSIFY_H
#define GRAPH_SPARSIFY_H

#include "graph/form.h"

#define GRAPH_TOPICS (TOPIC(GRAPH) | TOPIC(NEIGHBORS))

/* Keeps the edges that the option "graph", or else `kind`, asks for, and delivers the result. */
spectral_status graph_refine(spectral_context *ctx, spectral_graph *source, int32_t kind,
                             const spectral_options *options, spectral_graph **out);

#endif
