#ifndef MPI_EDGES_H
#define MPI_EDGES_H

#include "cluster/clustering.h"
#include "mpi/halo.h"

/* Clusters the edges of all ranks. The result has this rank's `rows`, and its clusters are not yet
 * numbered. */
spectral_status cluster_edge_shares(const halo *rows, const edge_list *edges,
                                    const count_request *counts, const spectral_options *options,
                                    spectral_clustering **out);

#endif
