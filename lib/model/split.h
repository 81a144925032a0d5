/* Hierarchical k-means: rows are divided among up to 16 centres, and each part again. */
#ifndef MODEL_SPLIT_H
#define MODEL_SPLIT_H

#include "data/matrix.h"
#include "kernels/ball_tree.h"

typedef struct row_node {
    int32_t begin; /* the node's rows are order[begin] to order[begin + rows - 1] */
    int32_t rows;  /* may be 0 */
    int32_t quota; /* the most leaves that it may be divided into */
    int32_t first_child;
    int32_t children; /* 0 in a leaf */
    double radius;    /* of its rows around its centre */
} row_node;

/* Nodes are numbered level by level, the roots first. */
typedef struct row_tree {
    handle handle;
    int32_t *order;
    int64_t count;
    row_node *node;
    const spectral_matrix *centers; /* one a node, and zero for a root */
} row_tree;

typedef struct split_request {
    const spectral_matrix *rows; /* dense */
    const int32_t *copies;       /* how many rows each stands for; NULL for ones */
    int64_t least;               /* no part is split off that stands for fewer rows */
    int64_t roots;
    const row_node *root; /* runs of the rows, each with a quota */
} split_request;

/* Each row goes to the nearest centre at every level, as a search for it would. It takes
 * O(entries) time a level. */
spectral_status split_rows(spectral_context *ctx, const split_request *request, row_tree **out);

/* Numbers the leaves that have rows, writes each row's, and returns their count. */
int64_t number_leaves(const row_tree *tree, int32_t *leaf_of_row);

/* The power of two that rows are scaled by before their distances are squared. */
double ball_scale(const spectral_matrix *rows);

static inline ball_rows ball_rows_from(const spectral_matrix *rows, int64_t first, double scale)
{
    return (ball_rows){row_values(rows, first), rows->stride, rows->columns, scale};
}

static inline int64_t ball_fork_bytes(const spectral_matrix *rows)
{
    return (int64_t)sizeof(ball_fork) + BRANCHES * rows->columns * type_size(rows->type);
}

#endif
