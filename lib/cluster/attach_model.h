/* Giving a clustering its model. */
#ifndef CLUSTER_ATTACH_MODEL_H
#define CLUSTER_ATTACH_MODEL_H

#include "cluster/clustering.h"
#include "model/model.h"

/* The source's labels, strays and embedding are taken from the clustering. */
spectral_status attach_model(spectral_context *ctx, const spectral_options *options,
                             model_source source, spectral_clustering *clustering);

/* For a clustering of representatives (centres or landmarks), whose model holds those. Unless the
 * option "keep-training-rows" is set, this replaces the model by a summary of all rows. */
spectral_status summarize_representatives(spectral_context *ctx, const spectral_options *options,
                                          const spectral_matrix *rows,
                                          spectral_clustering *clustering);

#endif
