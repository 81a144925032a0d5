/* Local moving on a level whose groups have members on many ranks. */
#ifndef MPI_MOVES_H
#define MPI_MOVES_H

#include "hierarchy/moves.h"
#include "mpi/levels.h"

/* As move_cells(). Several ranks may together empty a group that each of them would keep. */
spectral_status move_across(const shard_level *level, const move_request *request,
                            const partition *groups);

/* As gather_cells(). The partition goes into `owner`. */
spectral_status gather_across(pool *owner, const shard_level *level, const move_request *request,
                              partition *out);

/* The same, but no group has members on two ranks. It exchanges only the result, and is as good
 * where few links cross between the ranks. */
spectral_status gather_within(pool *owner, const shard_level *level, const move_request *request,
                              partition *out);

#endif
