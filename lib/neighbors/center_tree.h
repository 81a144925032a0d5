/* A k-means tree over many centres, in which a beam search finds a row's nearest few in a time that
 * grows with the logarithm of their count. */
#ifndef NEIGHBORS_CENTER_TREE_H
#define NEIGHBORS_CENTER_TREE_H

#include "data/matrix.h"
#include "neighbors/cell_batch.h"

/* One level. Item i of its parent is the mean of its cell i; the root has a single cell. */
typedef struct center_tree {
    const struct center_tree *parent;
    packed_cells cells;
} center_tree;

/* The centres are floats, with padded_width(width) columns. Their rows are reordered, so that near
 * ones follow each other. */
spectral_status center_tree_build(pool *owner, spectral_matrix *centers, int64_t width,
                                  uint64_t seed, center_tree *tree);

/* Sets each query's choice to its nearest centres, in order: at least one, at most `wanted`. */
void center_tree_search(const center_tree *tree, const cell_batch *batch, int64_t wanted);

#endif
