/* Aggregation multigrid for a sparse Laplacian, with the K-cycle of Notay and Vassilevski (2008):
 * two conjugate gradient steps on a coarse level make up for the crude interpolation. */
#ifndef EIGEN_MULTIGRID_H
#define EIGEN_MULTIGRID_H

#include "eigen/aggregate.h"
#include "eigen/small.h"

enum { MOST_LEVELS = 40, DOT_ROWS = 5 };

typedef struct level {
    eigenproblem problem;
    grouping groups;  /* the way to the next level */
    int64_t linked;   /* the vertices that have an edge */
    double stiffness; /* their degrees over their masses, in all */
    bool is_last;
    bool accelerated; /* small enough beside the levels above to be visited twice */
    double *relaxation;
    block right_side, first, second, spare;
    double *dots;
    /* On the last level, if it has edges: its eigenpairs, and room for two blocks of doubles. */
    double *values;
    small vectors, room;
} level;

typedef struct hierarchy {
    int count;
    int faithful; /* the levels that lost no low eigenvector */
    level level[MOST_LEVELS];
} hierarchy;

/* For blocks like `shape`. */
spectral_status hierarchy_build(pool *owner, const eigenproblem *problem, const block *shape,
                                hierarchy *levels);

/* A preconditioner's function; its state is a level of a hierarchy. */
spectral_status multigrid_apply(spectral_context *ctx, void *state, double shift,
                                const block *residual, const block *spare);

#endif
