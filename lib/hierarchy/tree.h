/* The merge tree of cells, and cuts of it. */
#ifndef HIERARCHY_TREE_H
#define HIERARCHY_TREE_H

#include "hierarchy/cell_graph.h"

/* Merges cells until every border is real. Groups are numbered by first appearance. */
spectral_status merge_weak_borders(spectral_context *ctx, const cell_graph *cells, int32_t *group,
                                   int64_t *groups);

typedef struct merge {
    int32_t cell[2]; /* one of each cluster */
    double linkage;
    double evidence; /* that the two are apart; only known up to the count `judged` */
} merge;

typedef struct merge_tree {
    handle handle;
    int64_t leaves;
    int64_t judged;
    merge *merges; /* in order */
} merge_tree;

/* The merge that turns `count` clusters, at least 2, into one fewer. */
static inline const merge *merge_from(const merge_tree *tree, int64_t count)
{
    return &tree->merges[tree->leaves - count];
}

/* The tree whose cut at `groups` is the given groups, none of which is empty. Clusters without a
 * border merge last, by the distances of their centres if there are points, and else by size. */
spectral_status merge_tree_build(spectral_context *ctx, const cell_graph *cells,
                                 const int32_t *group, int64_t groups, merge_tree **out);

/* Each leaf's cluster among `count`, which is at most the number of leaves. */
void merge_tree_cut(const merge_tree *tree, int64_t count, int32_t *labels);

/* The count from `least` to `most` that lasts longest: the linkage falls most on the way past it.
 */
int64_t most_persistent_count(const merge_tree *tree, int64_t least, int64_t most);

#endif
