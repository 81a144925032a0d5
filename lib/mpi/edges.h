#ifndef MPI_EDGES_H
#define MPI_EDGES_H

#include "cluster/clustering.h"
#include "mpi/halo.h"

/* A clustering of the rank's own `rows` that is not yet numbered. */
spectral_status cluster_edge_shares(const halo *rows, const edge_list *edges,
                                    const count_request *counts, const spectral_options *options,
                                    spectral_clustering **out);

#endif
