/* A Chebyshev filter on a block of doubles, with every product in float.
 *
 * For a column x with the residual r = (A - θ) x, a polynomial gives p(A) x = p(θ) x + z, where the
 * correction z is linear in r. Rounding errs by a share of z, which shrinks as x converges, so the
 * block still reaches the precision of double. */
#ifndef EIGEN_CORRECTION_H
#define EIGEN_CORRECTION_H

#include "eigen/subspace.h"

/* T_degree((A - centre) / radius). After each `period` of degrees, the corrections lose their parts
 * along the null vectors and the first `locked` columns, which would soon drown the rest. */
typedef struct chebyshev {
    double centre, radius;
    int degree;
    int period;
    int64_t locked;
} chebyshev;

/* Whether the problem and its block allow it, and rows in float take fewer cache lines. */
bool correction_pays(const spectral_context *ctx, const eigenproblem *problem, const block *x);

/* `residual` is spoilt. Its memory must hold two blocks of floats. `source` is one more. */
spectral_status filter_by_correction(spectral_context *ctx, const eigenproblem *problem,
                                     chebyshev polynomial, subspace *space, const block *residual,
                                     const block *source);

#endif
