/* What the pipeline knows before it labels a vertex: cells without the strays, their groups, and
 * the merge tree through those groups. */
#ifndef CLUSTER_OUTLINE_H
#define CLUSTER_OUTLINE_H

#include "cluster/strays.h"

typedef struct outline {
    handle handle;
    const cell_graph *finest; /* the level that the cells were made of */
    const grouping *kept;
    const merge_tree *tree;
    int64_t components;
    bool whole; /* each cell is a component, and its groups were not looked for */
} outline;

/* Finds the cells, and the groups whose borders are real. */
spectral_status outline_groups(spectral_context *ctx, const cell_graph *vertices,
                               const count_request *counts, uint64_t seed, outline **out);

/* Looks at the components alone. With `counts` NULL, none is a stray. */
spectral_status outline_components(spectral_context *ctx, const cell_graph *vertices,
                                   const count_request *counts, outline **out);

/* From groups that were found elsewhere. */
spectral_status outline_create(spectral_context *ctx, const cell_graph *finest,
                               const grouping *found, bool whole, const count_request *counts,
                               outline **out);

#endif
