/* Spectral clustering of the cells' graph, which is small enough for the dense solver. */
#ifndef HIERARCHY_SPLIT_H
#define HIERARCHY_SPLIT_H

#include "hierarchy/tree.h"

/* The dense solver adds at most this many clusters to the blocks, and finds so many vectors. */
enum { MOST_SPLITS = 200 };

/* Labels the cells with `k` clusters, by splitting the tree's cut at `blocks`, which is less. The
 * splits go to the blocks with the lowest eigenvalues. */
spectral_status split_blocks(spectral_context *ctx, const cell_graph *cells, const merge_tree *tree,
                             int64_t blocks, int64_t k, const spectral_options *options,
                             int32_t *labels);

typedef struct cell_spectrum {
    int64_t count;
    double *values;           /* of the normalized Laplacian, ascending */
    spectral_matrix *vectors; /* NULL, or a unit row for each cell, which the caller releases */
} cell_spectrum;

/* The lowest pairs for `k` clusters. They are Ritz pairs of the whole graph, so each value is an
 * upper bound. The values go into `owner`. */
spectral_status find_cell_spectrum(pool *owner, const cell_graph *cells, const merge_tree *tree,
                                   int64_t k, bool with_vectors, cell_spectrum *out);

#endif
