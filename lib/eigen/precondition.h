/* Rough inverses of A + shift, which turn residuals into directions of search. */
#ifndef EIGEN_PRECONDITION_H
#define EIGEN_PRECONDITION_H

#include "eigen/subspace.h"

typedef struct preconditioner {
    /* Replaces `residual` by about (A + shift)⁻¹ times it. `spare` is free to use. */
    spectral_status (*apply)(spectral_context *ctx, void *state, double shift,
                             const block *residual, const block *spare);
    void *state;
    bool is_close;    /* so close to the inverse that its result measures the error */
    bool takes_float; /* also for a block of doubles */
} preconditioner;

/* The point under the unsettled eigenvalues from which their ratios are best measured. An inverse
 * tells eigenvalues apart by those ratios, which from 0 may all be nearly 1. */
double preconditioner_origin(const subspace *space);

/* What the shift adds to A - origin. It keeps the inverse from blowing up along null vectors. */
double preconditioner_margin(const subspace *space, double origin);

/* Applies it to the residuals of `space`, in float where that is enough. Only a rough solve, and
 * a block that is one tie, keep the lengths of the results. */
spectral_status precondition(spectral_context *ctx, const preconditioner *helper,
                             const eigenproblem *problem, const subspace *space,
                             const block *residual, const block *spare);

/* The caller's own, or a Laplacian's diagonal. `apply` is NULL if neither is of use. */
preconditioner plain_preconditioner(const spectral_operator *op);

/* For a problem with edges. It follows `space`, and counts its products there. */
spectral_status polynomial_preconditioner(pool *owner, const eigenproblem *problem, subspace *space,
                                          preconditioner *helper);

#endif
