#ifndef MPI_EIGEN_H
#define MPI_EIGEN_H

#include "embed/coordinates.h"
#include "mpi/shard.h"

/* As solve_for_labels(). The vectors have the owned vertices' rows. If the solver breaks down in an
 * `optional` solve, `*out` is not set. */
spectral_status solve_across(const shard *part, const embedding_plan *plan, int64_t k,
                             bool optional, solution **out);

#endif
