/* The ranks of one call, and how they fail together.
 *
 * Every exchange starts with a vote on whether all is well, and so does the end of the call. A rank
 * that fails only has to return: its closing vote meets whichever vote the others have come to.
 * From then on no rank sends anything, and each exchange fails at once. */
#ifndef MPI_TEAM_H
#define MPI_TEAM_H

#include "core/core.h"

#include <spectral/mpi.h>

typedef struct team {
    spectral_context *ctx;
    MPI_Comm comm; /* a duplicate, so that no message meets the caller's */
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
    STEP_JOIN,
    STEP_FOLLOW,
    STEP_ROUTE,
    STEP_EXCHANGE,
    STEP_SOLVE,
    STEP_ITERATION
} step_kind;

/* Names what a rank is about to do, with a size that all must share. */
static inline int64_t step_of(step_kind kind, int64_t size)
{
    return size << 4 | kind;
}

/* OK if it is on every rank, and all are at the same step. */
spectral_status team_vote(team *all, spectral_status status, int64_t step);

/* Turns an MPI call's result into a status. */
spectral_status team_check(team *all, int code);

/* Doubles hold every count up to 2⁵³ exactly, so they serve for those too. */
spectral_status team_reduce(team *all, MPI_Op operation, double *values, int64_t count);

/* Where this rank's `count` items start among those of all ranks, and how many those are. */
spectral_status team_place(team *all, int64_t count, int64_t *first, int64_t *total);

/* The items of all ranks in order, on every rank; `count` becomes their number. NULL is
 * SPECTRAL_ERR_MEMORY. */
void *team_join(pool *owner, team *all, const void *items, int64_t *count, int64_t size);

/* Takes rank 0's values. All ranks have worked them out, but CPUs may round differently. */
spectral_status team_follow(team *all, void *values, int64_t bytes);

/* Refuses a `value` that is not the same on all ranks. Those that pass NaN take the others'. */
spectral_status team_match(team *all, double *value, const char *what);
spectral_status team_match_options(team *all, const spectral_options *options);

/* Warns of the options in these topics that no rank read, and notes the traffic. */
spectral_status team_conclude(team *all, const spectral_options *options, unsigned topics);

#endif
