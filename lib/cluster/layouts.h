/* The layout that a clustering keeps. */
#ifndef CLUSTER_LAYOUTS_H
#define CLUSTER_LAYOUTS_H

#include "cluster/subsample.h"

/* Computes the result's layout, and the list of rows that it shows. */
spectral_status keep_layout(spectral_context *ctx, const cluster_input *given,
                            spectral_clustering *result);

#endif
