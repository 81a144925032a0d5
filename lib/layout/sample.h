/* Laying out a sample of a large sparse graph's vertices, at the cost of a few passes over its
 * edges. */
#ifndef LAYOUT_SAMPLE_H
#define LAYOUT_SAMPLE_H

#include "graph/graph.h"

/* For a mesh: each vertex joins the sampled one that is fewest hops away, and vertex i of the
 * result is the region of `sample[i]`. */
spectral_status contract_around_sample(spectral_context *ctx, const spectral_graph *graph,
                                       const int32_t *sample, int64_t count, spectral_graph **out);

/* For a network, where such regions would cross every border: a point for each sampled vertex. Each
 * cluster gets a random vector, and steps of the random walk blend these. A point is the sum
 * of a few random neighbours' vectors, so clusters mix as far as their edges cross. */
spectral_status diffuse_labels(spectral_context *ctx, const spectral_graph *graph,
                               const int32_t *labels, const int32_t *sample, int64_t count,
                               uint64_t seed, spectral_matrix **out);

#endif
