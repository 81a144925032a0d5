/* Subspace iteration with Chebyshev filters: many cheap products between two projections. */
#ifndef EIGEN_FILTERED_H
#define EIGEN_FILTERED_H

#include "eigen/subspace.h"

/* Improves `space` from the start that it holds, until it converges or must stop. */
spectral_status filtered_solve(spectral_context *ctx, const eigenproblem *problem, subspace *space);

#endif
