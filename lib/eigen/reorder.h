/* Numbering a mesh so that neighbours lie close in memory. */
#ifndef EIGEN_REORDER_H
#define EIGEN_REORDER_H

#include "eigen/aggregate.h"

/* Whether most edges, in a sample, join rows of this block that no cache holds together. */
bool is_scattered(const eigenproblem *problem, const block *shape);

/* An order that keeps together the members of each group, of each group of groups, and so on, as
 * groups of one: `group` is a vertex's new number, and `members.column` the reverse. */
spectral_status nested_order(pool *owner, const eigenproblem *problem, grouping *order);

/* Replaces row i of x by its row from[i]. */
spectral_status permute_rows(spectral_context *ctx, const block *x, const int32_t *from);

#endif
