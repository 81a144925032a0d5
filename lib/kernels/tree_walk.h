/* Searching a k-d tree for a packet of nearby queries at once, one in each vector lane. */
#ifndef KERNELS_TREE_WALK_H
#define KERNELS_TREE_WALK_H

#include "kernels/dispatch.h"

enum { TREE_LEAF = 16, TREE_MOST_COLUMNS = 32, TREE_MOST_DEPTH = 64, MOST_LANES = 8 };

typedef struct tree_node {
    int32_t begin;
    int32_t end;
    int32_t children; /* the first of two; 0 in a leaf */
    int32_t least_row;
} tree_node;

/* Points have places in the order of the leaves. */
typedef struct kd_tree {
    int64_t columns;
    int64_t count;
    double *coordinates;
    int32_t *row;
    int64_t nodes;
    tree_node *node;
    double *box; /* for each node, its least coordinates and then its greatest */
} kd_tree;

typedef struct packet {
    const double *coordinates;
    int64_t count;
    int64_t own_place; /* where the first query is in the tree; -1 if the queries are not in it */
} packet;

/* A row and its place as one positive double, so that vectors of any width can order by row. */
static inline int32_t tag_row(uint64_t tag)
{
    return (int32_t)((tag - (UINT64_C(1) << 52)) >> 31);
}

static inline int32_t tag_place(uint64_t tag)
{
    return (int32_t)(tag & INT32_MAX);
}

typedef void pair_found(void *job, int64_t query_place, int32_t place, double squared_distance);

typedef struct tree_kernels {
    int lanes; /* the most queries in a packet */
    /* Query i's neighbour of rank j goes to [j * lanes + i] of both arrays, which start on a cache
     * line. Returns how many points and boxes were measured. */
    int64_t (*nearest)(const kd_tree *tree, const packet *queries, int64_t count, double *squares,
                       uint64_t *tags);
    /* Reports each point whose squared distance is at most `reach`, with `first` + the lane. */
    void (*within)(const kd_tree *tree, const packet *queries, double reach, int64_t first,
                   pair_found *found, void *job);
} tree_kernels;
KERNEL_FAMILY(tree_kernels)

#endif
