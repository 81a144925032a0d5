/* The ranks of one call, and their collective error handling.
 *
 * Every exchange starts with team_agree(), a reduction of the ranks' statuses, and so does the end
 * of the call. A rank that fails only has to return: its final team_agree() matches whichever one
 * the others have reached. From then on no rank sends anything, and each exchange fails at once.
 *
 * In this folder, a function named `x_across` is the distributed form of the serial `x`. */
#ifndef MPI_TEAM_H
#define MPI_TEAM_H

#include "core/core.h"

#include <spectral/mpi.h>

typedef struct team {
    spectral_context *ctx;
    MPI_Comm comm; /* a duplicate, so that our messages cannot match the caller's */
    int rank;
    int size;
    spectral_status failure;
    char message[MESSAGE_SIZE];
    double bytes;        /* sent to other ranks */
    double solver_bytes; /* by PETSc */
} team;

/* Runs `work` as one public call, and returns the outcome that all ranks agree on. */
typedef spectral_status team_work(team *all, void *job);
spectral_status team_run(spectral_context *ctx, MPI_Comm comm, team_work *work, void *job);

typedef enum step_kind {
    STEP_END,
    STEP_REDUCE,
    STEP_COUNT,
    STEP_ALLGATHER,
    STEP_BROADCAST,
    STEP_ROUTE,
    STEP_EXCHANGE,
    STEP_SOLVE,
    STEP_ITERATION
} step_kind;

/* Identifies the collective operation that a rank is about to do, with a size that all ranks must
 * share. */
static inline int64_t step_of(step_kind kind, int64_t size)
{
    return size << 4 | kind;
}

/* SPECTRAL_OK if `status` is OK on every rank, and all are at the same step. Otherwise every rank
 * gets the first failure. */
spectral_status team_agree(team *all, spectral_status status, int64_t step);

/* Turns an MPI call's result into a status. */
spectral_status team_check(team *all, int code);

/* MPI_Allreduce in place. Doubles hold every count up to 2⁵³ exactly, so they serve for counts
 * too. */
spectral_status team_allreduce(team *all, MPI_Op operation, double *values, int64_t count);

/* Where this rank's `count` items start among those of all ranks, and how many those are. */
spectral_status team_offset(team *all, int64_t count, int64_t *first, int64_t *total);

/* The items of all ranks in order, on every rank; `count` becomes their number. NULL is
 * SPECTRAL_ERR_MEMORY. */
void *team_allgather(pool *owner, team *all, const void *items, int64_t *count, int64_t size);

/* Broadcasts rank 0's values. All ranks may have computed them, but different CPUs can round
 * differently. */
spectral_status team_broadcast(team *all, void *values, int64_t bytes);

/* Refuses a `value` that is not the same on all ranks. Those that pass NaN take the others'. */
spectral_status team_match(team *all, double *value, const char *what);
spectral_status team_match_options(team *all, const spectral_options *options);

/* Warns of the options in these topics that no rank read, and notes the traffic. */
spectral_status team_finish(team *all, const spectral_options *options, unsigned topics);

#endif
