/* The locally optimal block preconditioned conjugate gradient method (Knyazev 2001), with an
 * orthonormal basis (Hetmaniuk and Lehoucq 2006). */
#ifndef EIGEN_LOBPCG_H
#define EIGEN_LOBPCG_H

#include "eigen/subspace.h"

typedef struct preconditioner {
    /* Replaces `residual` by about (A + shift)⁻¹ times it. `spare` is free to use. */
    spectral_status (*apply)(spectral_context *ctx, void *state, double shift,
                             const block *residual, const block *spare);
    void *state;
    bool is_close; /* so close to the inverse that its result measures the error */
} preconditioner;

/* Improves `space` from the start that it holds; it returns unconverged after `most_products`.
 * `helper` may be NULL. */
spectral_status lobpcg_solve(spectral_context *ctx, const eigenproblem *problem,
                             const preconditioner *helper, double most_products, subspace *space);

#endif
