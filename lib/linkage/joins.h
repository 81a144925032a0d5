/* Finding the n - 1 merges. Sorted by height, and ties by their order here, they are a dendrogram.
 */
#ifndef LINKAGE_JOINS_H
#define LINKAGE_JOINS_H

#include "linkage/lines.h"

/* The clusters that hold these two leaves merge at this height. */
typedef struct join {
    int32_t leaves[2];
    double height;
} join;

/* The edges of a minimum spanning tree, by Prim's method, which sorted are single linkage. */
spectral_status joins_by_prim(line_store *store, join *joins);

/* The same in about n log n steps, for the points that it suits. */
bool suits_boruvka(const spectral_matrix *data, spectral_metric distance, int64_t leaves);
spectral_status joins_by_boruvka(spectral_context *ctx, const spectral_matrix *data,
                                 leaf_list leaves, join *joins);

/* Any other linkage, by following nearest neighbours until two are each other's. */
spectral_status joins_by_pairs(line_store *store, join *joins);

#endif
