#ifndef MPI_POINTS_H
#define MPI_POINTS_H

#include "cluster/clustering.h"
#include "mpi/halo.h"

/* A clustering of the rank's own `rows` that is not yet numbered. */
spectral_status cluster_point_shares(const halo *rows, const spectral_matrix *points,
                                     const count_request *counts, const spectral_options *options,
                                     spectral_clustering **out);

/* Gives the rows weights of 1 if they have none, but another rank's do. */
spectral_status match_weights(team *all, spectral_matrix *points);

#endif
