/* Which rows a stream keeps: a uniform sample, but with a minimum for each cluster, so that a rare
 * one is not lost however long the stream grows. */
#ifndef STREAM_SAMPLE_H
#define STREAM_SAMPLE_H

#include "core/core.h"

#include <spectral/cluster.h>

/* Writes `count` of the clustering's rows to `chosen`, in ascending order. `keys` has a uniform
 * random number for each row, and the lowest are preferred. */
spectral_status sample_choose(spectral_context *ctx, const spectral_clustering *clustering,
                              const double *keys, int64_t count, int32_t *chosen);

#endif
