/* One step of coarsening: vertices that are strongly tied become one. */
#ifndef EIGEN_AGGREGATE_H
#define EIGEN_AGGREGATE_H

#include "eigen/problem.h"

typedef struct grouping {
    int32_t *group;      /* each vertex's */
    sparse_rows members; /* each group's vertices */
} grouping;

/* With `spare_loners`, a vertex that is loosely tied for its mass stays alone: it may carry one of
 * the lowest eigenvectors. Without it, every vertex that has an edge gets company. */
spectral_status aggregate(pool *owner, const eigenproblem *fine, bool spare_loners,
                          grouping *groups);

/* The problem among the groups: weights, masses and grounds are summed. */
spectral_status contract(pool *owner, const eigenproblem *fine, const grouping *groups,
                         spectral_type type, eigenproblem *coarse);

#endif
