/* Refusing a chain of stages before the first of them starts. */
#ifndef CLUSTER_MEMORY_NEED_H
#define CLUSTER_MEMORY_NEED_H

#include "cluster/clustering.h"

/* For the graph of `rows` distinct rows and its labels. `points` are those rows if they get the
 * default graph of neighbours; any other graph checks its own size. */
spectral_status require_clustering_memory(spectral_context *ctx, int64_t rows,
                                          const spectral_matrix *points,
                                          const count_request *counts,
                                          const spectral_options *options);

spectral_status require_embedding_memory(spectral_context *ctx, int64_t rows, int64_t dimensions,
                                         const spectral_options *options);

#endif
