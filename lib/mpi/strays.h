#ifndef MPI_STRAYS_H
#define MPI_STRAYS_H

#include "cluster/clustering.h"
#include "mpi/shard.h"

/* Gives each own vertex with the label -1 a host's label, as find_donors() chooses one, and its
 * leaf if the result has a hierarchy. */
spectral_status label_strays_across(const shard *part, spectral_clustering *result);

#endif
