#ifndef MPI_LISTS_H
#define MPI_LISTS_H

#include "mpi/shard.h"

/* The shard of the adaptive graph, from lists that hold global indices. It uses up the lists,
 * which are in the order of `points`, and keeps the points. */
spectral_status shard_of_lists(const halo *rows, const spectral_matrix *points,
                               spectral_neighbors *lists, shard **out);

#endif
