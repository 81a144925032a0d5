/* Subspace iteration with Chebyshev filters: many cheap products between two projections. */
#ifndef EIGEN_FILTERED_H
#define EIGEN_FILTERED_H

#include "eigen/subspace.h"

/* Improves `space` from the start that it holds, until it converges or must stop. */
spectral_status filtered_solve(spectral_context *ctx, const eigenproblem *problem, subspace *space);

/* A polynomial that stays within ±1 from `cut` to `upper`, and grows fastest outside. */
typedef struct filter {
    double cut;
    double upper;
    double lowest;  /* no eigenvalue is thought to be under it */
    double highest; /* nor over this, if `upper` is only a guess */
    int degree;
    bool by_correction;
    int64_t locked; /* the first columns, which a correction keeps clear of */
} filter;

/* The logarithm of the growth for each degree. */
double growth_rate(const filter *shape, double value);

/* The first filter, from the values and the residuals of noise, and each next one. These three read
 * no vector. */
filter guess_filter(const eigenproblem *problem, const subspace *space, bool by_correction);
void refine_filter(filter *shape, const eigenproblem *problem, const subspace *space);

/* Raises `upper` if the block shows eigenvalues above it, and returns the first such column. */
int64_t catch_escapes(filter *shape, const eigenproblem *problem, const subspace *space);

#endif
