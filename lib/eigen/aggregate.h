/* One step of coarsening: vertices that are strongly tied become one. */
#ifndef EIGEN_AGGREGATE_H
#define EIGEN_AGGREGATE_H

#include "eigen/problem.h"

typedef struct grouping {
    int32_t *group;      /* each vertex's */
    sparse_rows members; /* each group's vertices */
} grouping;

/* A vertex whose degree over its mass is at most `loner_ratio` stays alone: it may carry one of the
 * lowest eigenvectors. */
spectral_status aggregate(pool *owner, const eigenproblem *fine, double loner_ratio,
                          grouping *groups);

/* The problem among the groups: weights, masses and grounds are summed. */
spectral_status contract(pool *owner, const eigenproblem *fine, const grouping *groups,
                         spectral_type type, eigenproblem *coarse);

#endif
