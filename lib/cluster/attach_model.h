/* Giving a clustering its model. */
#ifndef CLUSTER_ATTACH_MODEL_H
#define CLUSTER_ATTACH_MODEL_H

#include "cluster/clustering.h"
#include "model/model.h"

/* The source's labels, strays and embedding are taken from the clustering. */
spectral_status attach_model(spectral_context *ctx, const spectral_options *options,
                             model_source source, spectral_clustering *clustering);

/* For a clustering that went through stand-ins, and has a model that keeps those. Unless the
 * options ask for that model, it is replaced by a summary of all rows. */
spectral_status summarize_stand_ins(spectral_context *ctx, const spectral_options *options,
                                    const spectral_matrix *rows, spectral_clustering *clustering);

#endif
