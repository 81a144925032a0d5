/* Eigenvectors that do not depend on how they were found: signs, and the basis of a repeated
 * eigenvalue, come from projecting seeded vectors onto the eigenspace. */
#ifndef EIGEN_CANONICAL_H
#define EIGEN_CANONICAL_H

#include "eigen/subspace.h"

/* `*rotated` tells whether any basis changed, and with it the residuals. */
spectral_status canonical_bases(spectral_context *ctx, const eigenproblem *problem, uint64_t seed,
                                subspace *space, bool *rotated);

/* The sign, 1 or -1, that each column is to be given. */
spectral_status canonical_signs(spectral_context *ctx, const eigenproblem *problem, uint64_t seed,
                                const subspace *space, double *signs);

#endif
