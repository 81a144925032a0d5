/* Which clusters recur when the method is run again on subsamples. */
#ifndef CLUSTER_STABILITY_H
#define CLUSTER_STABILITY_H

#include "cluster/subsample.h"

/* Gives a finished clustering its stabilities and recurrences, and takes notes. */
spectral_status measure_stability(spectral_context *ctx, const cluster_input *given,
                                  spectral_clustering *result);

#endif
