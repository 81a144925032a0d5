/* Choosing a solver from the operator, and moving on to another if the first does not suit. */
#ifndef EIGEN_STRATEGY_H
#define EIGEN_STRATEGY_H

#include "eigen/subspace.h"

static inline bool solver_is_direct(int64_t solver)
{
    return solver == SPECTRAL_SOLVER_DENSE || solver == SPECTRAL_SOLVER_LAPACK;
}

/* Whether a direct solver is asked for, or is the quicker way to `count` pairs. */
bool strategy_prefers_direct(spectral_context *ctx, const spectral_operator *op, int64_t count,
                             bool for_labels, const spectral_options *options);

/* Opens `space` and solves. `*solver` is the one that finished, converged or not. */
spectral_status strategy_solve(pool *owner, const eigenproblem *problem, eigen_goal goal,
                               const spectral_options *options, subspace *space, int32_t *solver);

#endif
