/* The dense solver, for any operator. */
#ifndef EIGEN_DIRECT_H
#define EIGEN_DIRECT_H

#include "eigen/subspace.h"

/* About what direct_solve() takes, on one thread. */
double direct_nanos(int64_t n, int64_t count);
double direct_bytes(int64_t n, int64_t count);

/* Opens `space` in double, and fills it. The residuals are left to be measured. */
spectral_status direct_solve(pool *owner, const eigenproblem *problem, eigen_goal goal,
                             bool by_lapack, subspace *space);

/* The operator's n x n entries. */
spectral_status direct_entries(pool *owner, const spectral_operator *op, double **entries);

#endif
