/* Clustering all rows together, by any method but the chunked one, which calls these. */
#ifndef CLUSTER_CLUSTER_H
#define CLUSTER_CLUSTER_H

#include <spectral/cluster.h>
#include <stdbool.h>

spectral_status cluster_points_at_once(spectral_context *ctx, const spectral_matrix *points,
                                       int64_t k, const spectral_options *options,
                                       spectral_clustering **out);
spectral_status cluster_texts_at_once(spectral_context *ctx, const spectral_texts *texts, int64_t k,
                                      const spectral_options *options, spectral_clustering **out);

/* Whether the options say that the matrix holds distances between its rows. */
bool points_are_distances(spectral_context *ctx, const spectral_options *options);

#endif
