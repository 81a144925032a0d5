/* Gathering samples of rows from all ranks. */
#ifndef MPI_SAMPLES_H
#define MPI_SAMPLES_H

#include "data/matrix.h"
#include "mpi/halo.h"

/* This rank's part of an even sample of `wanted` rows, or of all. NULL is SPECTRAL_ERR_MEMORY. */
int32_t *sample_share(pool *owner, const halo *rows, int64_t wanted, uint64_t seed, int64_t *count);

/* The listed dense rows of all ranks, or the first `count` of each, with their weights. */
spectral_status allgather_points(team *all, const spectral_matrix *points, const int32_t *listed,
                                 int64_t count, spectral_matrix **out);

/* sample_share(), and then allgather_points(). */
spectral_status allgather_sample(const halo *rows, const spectral_matrix *points, int64_t wanted,
                                 uint64_t seed, spectral_matrix **out);

/* The listed values of all ranks, each of `size` bytes. NULL is SPECTRAL_ERR_MEMORY. */
void *allgather_listed(pool *owner, team *all, const void *values, int64_t size,
                       const int32_t *listed, int64_t count);

#endif
