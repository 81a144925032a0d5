#ifndef MPI_REFINE_H
#define MPI_REFINE_H

#include "mpi/shard.h"

/* As refine_softly() for a network. `labels` has ghosts, which are neither read nor set. */
spectral_status refine_softly_across(const shard *part, int64_t k, int32_t *labels);

#endif
