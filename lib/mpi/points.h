#ifndef MPI_POINTS_H
#define MPI_POINTS_H

#include "cluster/clustering.h"
#include "mpi/halo.h"

/* Clusters the points of all ranks. The result has this rank's `rows`, and its clusters are not yet
 * numbered. */
spectral_status cluster_point_shares(const halo *rows, const spectral_matrix *points,
                                     const count_request *counts, const spectral_options *options,
                                     spectral_clustering **out);

/* Gives the rows weights of 1 if they have none, but another rank's do. */
spectral_status match_weights(team *all, spectral_matrix *points);

#endif
