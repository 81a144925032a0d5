/* The clustering methods. Each gives a clustering of the rows that is not yet finished, with a
 * model if the options ask for one; the model has no feature map yet. */
#ifndef CLUSTER_METHODS_H
#define CLUSTER_METHODS_H

#include "cluster/clustering.h"
#include "features/features.h"

typedef struct method_request {
    int32_t method;
    const features *data; /* NULL for given distances */
    const spectral_matrix *rows;
    bool by_cosine;
    count_request counts;
    const spectral_options *options;
} method_request;

typedef spectral_status cluster_method(spectral_context *ctx, const method_request *request,
                                       spectral_clustering **out);

cluster_method cluster_spectrally;
cluster_method cluster_by_kmeans;
cluster_method cluster_by_linkage; /* also of given distances */
cluster_method cluster_by_kasp;
cluster_method cluster_by_nystrom;

/* Spectral clustering of `rows`, which represent the request's rows. */
spectral_status cluster_representatives(spectral_context *ctx, const method_request *request,
                                        const spectral_matrix *rows,
                                        const spectral_options *options, spectral_clustering **out);

/* The distances among the listed items. */
spectral_status select_distances(spectral_context *ctx, const spectral_matrix *distances,
                                 const int32_t *items, int64_t count, spectral_matrix **out);

/* Spectral clustering of the items of a matrix of distances. */
cluster_method cluster_distances_spectrally;

/* Makes a clustering without labels yet. Its count is the caller's, or else the one that spectral
 * clustering chooses. */
spectral_status start_clustering(spectral_context *ctx, const method_request *request,
                                 spectral_clustering **out);

/* Fails early if the labels will come from eigenvectors that cannot fit under the memory limit. */
spectral_status require_vector_memory(spectral_context *ctx, const method_request *request,
                                      int64_t points, bool documents);

#endif
