/* SPECTRAL_METHOD_CHUNKED on data that is all in memory. */
#ifndef CLUSTER_CHUNKED_H
#define CLUSTER_CHUNKED_H

#include <spectral/cluster.h>

/* One of the two inputs is set. */
spectral_status cluster_in_chunks(spectral_context *ctx, const spectral_texts *texts,
                                  const spectral_matrix *points, int64_t k,
                                  const spectral_options *options, spectral_clustering **out);

#endif
