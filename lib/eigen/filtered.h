/* Subspace iteration with Chebyshev filters: many cheap products between two projections. */
#ifndef EIGEN_FILTERED_H
#define EIGEN_FILTERED_H

#include "eigen/subspace.h"

/* Improves `space` from the start that it holds. It returns unconverged after `most_products`, or
 * once the block's eigenvalues are all under `stiff_below`, where a preconditioner does better. */
spectral_status filtered_solve(spectral_context *ctx, const eigenproblem *problem,
                               double most_products, double stiff_below, subspace *space);

#endif
