/* The layout that a clustering keeps. */
#ifndef CLUSTER_PICTURE_H
#define CLUSTER_PICTURE_H

#include "cluster/subject.h"

/* Whether the options ask for a layout of so small a sample of this graph that it should come from
 * the clustering's embedding. */
bool layout_needs_embedding(spectral_context *ctx, const spectral_graph *graph,
                            const spectral_options *options);

/* Gives the result its layout, and the rows of that. */
spectral_status keep_layout(spectral_context *ctx, const subject *whole,
                            spectral_clustering *result);

#endif
