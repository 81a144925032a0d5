/* Finding the n - 1 merges. Sorted by height, with ties in this order, they form the dendrogram. */
#ifndef LINKAGE_JOINS_H
#define LINKAGE_JOINS_H

#include "linkage/lines.h"

/* The clusters that hold these two leaves merge at this height. */
typedef struct join {
    int32_t leaves[2];
    double height;
} join;

/* The edges of a minimum spanning tree, by Prim's method. Sorted, they are the single linkage. */
spectral_status joins_by_prim(line_store *store, join *joins);

/* The same in about n log n steps, for the points that it suits. */
bool suits_boruvka(const spectral_matrix *data, spectral_metric distance, int64_t leaves);
spectral_status joins_by_boruvka(spectral_context *ctx, const spectral_matrix *data,
                                 leaf_list leaves, join *joins);

/* Any other linkage, by nearest-neighbour chains. */
spectral_status joins_by_chains(line_store *store, join *joins);

#endif
