#ifndef MPI_STRAYS_H
#define MPI_STRAYS_H

#include "cluster/clustering.h"
#include "mpi/shard.h"

/* Gives each owned vertex with the label -1 the label of a donor, chosen as in find_donors(), and
 * its leaf if the result has a hierarchy. */
spectral_status label_strays_across(const shard *part, spectral_clustering *result);

#endif
