/* Features of rows that are spread over the ranks, and a model of them. Both come from samples. */
#ifndef MPI_FEATURES_H
#define MPI_FEATURES_H

#include "cluster/clustering.h"
#include "features/features.h"
#include "mpi/halo.h"

/* As features_of_points(), but equal rows are not merged, and the points are dense. */
spectral_status features_across(const halo *rows, const spectral_matrix *points,
                                const spectral_options *options, features **out);

/* Gives a numbered result the same model on every rank. */
spectral_status attach_model_across(const halo *rows, const features *data, bool keeps_rows,
                                    spectral_clustering *result);

#endif
