/* The input of a clustering call, kept so that subsamples can be clustered or laid out. */
#ifndef CLUSTER_SUBSAMPLE_H
#define CLUSTER_SUBSAMPLE_H

#include "cluster/methods.h"
#include "core/random.h"
#include "graph/graph.h"

/* Either `graph` is set, or `method` is, with a request that has features or a matrix of
 * distances. */
typedef struct cluster_input {
    const spectral_graph *graph;
    cluster_method *method;
    method_request request;
    /* if rows of weight 0 were left out: the caller's row for each of the request's */
    const int32_t *counted;
} cluster_input;

/* A uniform sample of `count` of the `rows` rows, ascending. */
spectral_status draw_rows(spectral_context *ctx, random_stream stream, int64_t rows, int64_t count,
                          int32_t *sample);

/* The point of each listed row, with that row's weight. */
spectral_status points_of_rows(spectral_context *ctx, const features *data, const int32_t *rows,
                               int64_t count, spectral_matrix **out);

/* Clusters the listed rows alone, under these options. The result is not finished. */
spectral_status cluster_some_rows(spectral_context *ctx, const cluster_input *given,
                                  const int32_t *rows, int64_t count,
                                  const spectral_options *options, spectral_clustering **out);

#endif
