/* Spectral clustering of a graph that is spread over the ranks. */
#ifndef MPI_PIPELINE_H
#define MPI_PIPELINE_H

#include "cluster/clustering.h"
#include "mpi/shard.h"

/* As cluster_vertices(). The result starts with a row for each owned vertex. The vertices of its
 * hierarchy are cells, and every rank has them all. */
spectral_status cluster_shard(const shard *part, const count_request *counts,
                              const spectral_options *options, spectral_clustering **out);

#endif
