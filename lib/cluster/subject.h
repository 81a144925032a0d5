/* What a whole-chain call clusters, so that it can be looked at again in part. */
#ifndef CLUSTER_SUBJECT_H
#define CLUSTER_SUBJECT_H

#include "cluster/methods.h"
#include "core/random.h"
#include "graph/graph.h"

/* A graph; or a method, whose request has features or else a matrix of distances. */
typedef struct subject {
    const spectral_graph *graph;
    cluster_method *method;
    method_request request;
    const int32_t *counted; /* if some rows weigh 0, the given row of each of the request's */
} subject;

/* A uniform sample of `count` of the `rows` rows, ascending. */
spectral_status draw_rows(spectral_context *ctx, random_stream stream, int64_t rows, int64_t count,
                          int32_t *sample);

/* The point of each listed row, with that row's weight. */
spectral_status points_of_rows(spectral_context *ctx, const features *data, const int32_t *rows,
                               int64_t count, spectral_matrix **out);

/* Clusters the listed rows alone, under these options. The result is not finished. */
spectral_status cluster_some_rows(spectral_context *ctx, const subject *whole, const int32_t *rows,
                                  int64_t count, const spectral_options *options,
                                  spectral_clustering **out);

#endif
