/* The hierarchy that a result keeps: a merge tree of which one cut is the final clustering. */
#ifndef CLUSTER_LEVELS_H
#define CLUSTER_LEVELS_H

#include "hierarchy/cells.h"
#include "hierarchy/tree.h"

enum { MOST_LEVELS = 40 };

typedef struct hierarchy {
    handle handle;
    int64_t vertices;
    int32_t *leaf; /* each vertex's leaf; -1 for a stray until it is labelled */
    const merge_tree *tree;
    int64_t level_count;
    int64_t level[MOST_LEVELS]; /* counts of clusters, ascending */
} hierarchy;

/* The leaves are the cells of `found`, split along the borders of the `k` clusters. `finest` is the
 * graph that those cells were contracted from. Strays have the label -1. */
spectral_status hierarchy_create(spectral_context *ctx, const cell_graph *finest,
                                 const grouping *found, const int32_t *labels, int64_t k,
                                 hierarchy **out);

/* Each vertex's label among `k`, which is at most their number. */
spectral_status hierarchy_cut(spectral_context *ctx, const hierarchy *levels, int64_t k,
                              int32_t *labels);

/* The evidence for the merge from `count` clusters to one fewer; NaN if there is none. */
double hierarchy_evidence(const hierarchy *levels, int64_t count);

#endif
