/* The locally optimal block preconditioned conjugate gradient method (Knyazev 2001), with an
 * orthonormal basis (Hetmaniuk and Lehoucq 2006). */
#ifndef EIGEN_LOBPCG_H
#define EIGEN_LOBPCG_H

#include "eigen/precondition.h"

/* Improves `space` from the start that it holds, until it converges or must stop. */
spectral_status lobpcg_solve(spectral_context *ctx, const eigenproblem *problem,
                             const preconditioner *helper, subspace *space);

#endif
