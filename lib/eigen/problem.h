/* An operator as the iterative solvers use it.
 *
 * A Laplacian is taken as the pencil K u = λ mass u, so A = K / mass, which is symmetric in inner
 * products weighted by the mass. That needs no scaled copy of the weights, makes each null vector
 * constant on its component, and is what coarse levels sum up. Other operators have no mass. */
#ifndef EIGEN_PROBLEM_H
#define EIGEN_PROBLEM_H

#include "eigen/block_algebra.h"
#include "laplacian/laplacian.h"

typedef struct eigenproblem {
    int64_t n;
    const spectral_operator *op;
    double lower_bound; /* 0 if unknown */
    double upper_bound; /* NaN if unknown */

    const double *mass;
    const double *ground;
    const double *degree;
    sparse_rows edges; /* if `start` is set, products use these and not the operator */

    /* The components whose null vectors are known, and kept out of every block. */
    int64_t null_count;
    const int32_t *component;
    const double *component_mass;
} eigenproblem;

/* The problem's arrays come from `owner`. */
spectral_status problem_open(pool *owner, const spectral_operator *op, eigenproblem *problem);

/* Float holds the pencil's vectors, and products of two of them, if the masses are moderate. */
bool problem_fits_float(const eigenproblem *problem);

/* The same, if its rounding is also far under the low eigenvalues, which follow the least degree.
 */
bool problem_takes_float(const eigenproblem *problem);

/* A Laplacian's diagonal entry at a vertex of the mean degree. */
double problem_usual_diagonal(const eigenproblem *problem);

/* The step `kind` on the problem's edges, with K shifted by sigma times the mass. */
sparse_step problem_step(const eigenproblem *problem, sparse_step_kind kind, double sigma,
                         const block *x, const block *y);

/* y = A x. */
spectral_status problem_multiply(spectral_context *ctx, const eigenproblem *problem, const block *x,
                                 const block *y);

/* y = alpha A x + beta x + gamma y. A problem without edges needs a spare block. */
typedef struct recurrence {
    double alpha, beta, gamma;
} recurrence;
spectral_status problem_recur(spectral_context *ctx, const eigenproblem *problem, recurrence terms,
                              const block *x, const block *y, const block *spare);

/* Takes the null vectors out of x. `removed`, unless NULL, gets the squared length that each column
 * loses. */
spectral_status problem_deflate(spectral_context *ctx, const eigenproblem *problem, const block *x,
                                double *removed);

#endif
