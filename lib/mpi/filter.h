#ifndef MPI_FILTER_H
#define MPI_FILTER_H

#include "eigen/eigen.h"
#include "mpi/shard.h"

/* Tries to find `pairs->count` pairs of a network's regularized Laplacian, of which `wanted` must
 * be close enough for labels. If the graph or the options do not suit it, or it fails to converge,
 * `pairs->converged` is false. */
spectral_status filter_across(const shard *part, const spectral_laplacian *laplacian,
                              int64_t wanted, const spectral_options *options,
                              spectral_eigenpairs *pairs);

#endif
