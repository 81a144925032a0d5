/* A graph's segmentation, which is all that the pipeline knows before it labels a vertex: the cells
 * without the strays, their groups, and the merge tree through those groups. A group is a set of
 * cells whose borders with other groups are significant; the manual calls it a natural cluster. */
#ifndef CLUSTER_SEGMENTATION_H
#define CLUSTER_SEGMENTATION_H

#include "cluster/strays.h"

typedef struct segmentation {
    handle handle;
    const cell_graph *finest; /* the graph that the cells were contracted from */
    const grouping *kept;
    const merge_tree *tree;
    int64_t components;
    bool components_only; /* each cell is a connected component; no search for groups was made */
} segmentation;

/* Finds the cells and their groups. */
spectral_status segment_groups(spectral_context *ctx, const cell_graph *vertices,
                               const count_request *counts, uint64_t seed, segmentation **out);

/* Finds only the connected components. With `counts` NULL, none is dropped as strays. */
spectral_status segment_components(spectral_context *ctx, const cell_graph *vertices,
                                   const count_request *counts, segmentation **out);

/* From groups that were found elsewhere. */
spectral_status segmentation_create(spectral_context *ctx, const cell_graph *finest,
                                    const grouping *found, bool components_only,
                                    const count_request *counts, segmentation **out);

#endif
