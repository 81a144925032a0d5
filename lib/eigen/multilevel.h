/* The solver for sparse Laplacians with tiny eigenvalues: it solves a coarse graph first, carries
 * the vectors up level by level, and on each runs LOBPCG with a multigrid preconditioner. */
#ifndef EIGEN_MULTILEVEL_H
#define EIGEN_MULTILEVEL_H

#include "eigen/subspace.h"

/* With `has_start`, `space` holds the vectors to start from, and coarse graphs only precondition.
 */
spectral_status multilevel_solve(spectral_context *ctx, const eigenproblem *problem, bool has_start,
                                 subspace *space);

#endif
