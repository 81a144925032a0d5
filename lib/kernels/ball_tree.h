/* A tree of balls with up to 16 branches a node, searched for one query at a time. */
#ifndef KERNELS_BALL_TREE_H
#define KERNELS_BALL_TREE_H

#include "core/numbers.h"
#include "kernels/dispatch.h"

enum { BRANCHES = 16, BALL_TREE_DEPTH = 32, MOST_NEAREST = 10, MOST_PATIENCE = 1024 };

/* A node's children, one in each lane. Their centres follow it, column by column, scaled and in the
 * type of the rows. */
typedef struct ball_fork {
    float radius[BRANCHES];  /* scaled; negative in a lane that is not in use */
    int32_t rows[BRANCHES];  /* of a leaf; 0 for a child that is a fork */
    int32_t place[BRANCHES]; /* a leaf's first row, or a fork's number */
} ball_fork;

/* Dense rows, and a power of two that brings their values below 2^25. */
typedef struct ball_rows {
    const void *values;
    int64_t stride;
    int64_t columns;
    double scale;
} ball_rows;

/* A leaf's rows follow each other. Without forks, all `count` rows are one leaf. */
typedef struct ball_tree {
    ball_rows rows;
    int64_t count;
    const char *forks;
    int64_t fork_bytes;
    /* A search stops after this many distances without a gain, or twice as many in all. */
    int64_t patience;
} ball_tree;

/* A key is a scaled squared distance as the bits of a float, with a lane in the lowest ones. */
static inline int key_lane(int32_t key)
{
    return key & (BRANCHES - 1);
}

static inline float key_square(int32_t key)
{
    float square;
    memcpy(&square, &key, sizeof square);
    return square;
}

/* The rows that a search found, nearest first, with their scaled squared distances. */
typedef struct ball_hits {
    int count;
    int32_t row[MOST_NEAREST];
    double square[MOST_NEAREST];
} ball_hits;

typedef struct ball_functions {
    /* Copies the first `count` rows into the lanes, and clears the other lanes' centres. */
    void (*pack)(const ball_rows *centers, int count, ball_fork *fork);
    /* The key of each listed row's nearest centre. */
    void (*assign)(const ball_fork *fork, const ball_rows *rows, const int32_t *listed,
                   int64_t count, int32_t *keys);
    /* Adds each listed row, scaled, to the row of `sums` that its key's lane names. */
    void (*accumulate)(const ball_rows *rows, const int32_t *listed, int64_t count,
                       const int32_t *keys, double *sums);
    /* The query is scaled, has the rows' type, and lies within ±2^45. */
    void (*search)(const ball_tree *tree, const void *query, int wanted, ball_hits *hits);
    /* The sum of the listed rows times their weights, without the scale. */
    void (*blend)(const ball_rows *rows, const int32_t *listed, const double *weights, int count,
                  double *sums);
} ball_functions;

typedef struct ball_kernels {
    ball_functions of_float;
    ball_functions of_double;
} ball_kernels;
KERNEL_FAMILY(ball_kernels)

static inline const ball_functions *ball_functions_for(const spectral_context *ctx,
                                                       spectral_type type)
{
    const ball_kernels *kernels = ball_kernels_for(ctx);
    return type == SPECTRAL_FLOAT32 ? &kernels->of_float : &kernels->of_double;
}

#endif
