/* Walks through a sparse graph from up to 32 sources at once, one in each lane. */
#ifndef KERNELS_WALKS_H
#define KERNELS_WALKS_H

#include "kernels/dispatch.h"

enum { WALK_LANES = 32, NARROW_WALK_LANES = 16, POOLED_FEATURES = 32 };

/* M is the normalized adjacency matrix, Tₖ the Chebyshev polynomial, and eₛ the indicator of a
 * source. Vertices count from 0. */
typedef struct walk {
    const int64_t *start;  /* of each vertex's entries, less start[0] */
    const int32_t *row;    /* each entry's vertex */
    const int32_t *column; /* and its other end */
    const float *weight;   /* each entry of M */
    int lanes;             /* WALK_LANES or NARROW_WALK_LANES: the floats of each vertex below */
    float *current;        /* Tₖ(M) eₛ */
    float *previous;       /* Tₖ₋₁(M) eₛ */
    uint32_t *reached;     /* bit s is set if the vertex is within k edges of source s */
    uint32_t *next_reached;
} walk;

/* What a step sums over the vertices, for each source. */
typedef struct walk_sums {
    double product[WALK_LANES]; /* Tₖ₊₁(M) eₛ · Tₖ(M) eₛ */
    double square[WALK_LANES];  /* |Tₖ₊₁(M) eₛ|² */
    double reached[WALK_LANES]; /* the vertices within k + 1 edges */
} walk_sums;

/* Of each of some features, over some rows. */
typedef struct feature_pool {
    double sum[POOLED_FEATURES];
    double square[POOLED_FEATURES];
    float least[POOLED_FEATURES];
    float most[POOLED_FEATURES];
} feature_pool;

typedef struct walk_kernels {
    /* For a range of vertices, writes step k + 1 to `previous` and `next_reached`, and adds to the
     * sums. */
    void (*step)(const walk *state, int64_t begin, int64_t end, walk_sums *sums);
    /* While `reached` marks just the sources' neighbours: adds, for each source, the entries of
     * these vertices that join two of its neighbours. That is twice its triangles in all. */
    void (*count_closed_pairs)(const walk *state, int64_t begin, int64_t end, double *counts);
    /* Adds `count` rows of POOLED_FEATURES numbers. */
    void (*pool_rows)(const float *rows, int64_t count, feature_pool *pooled);
} walk_kernels;
KERNEL_FAMILY(walk_kernels)

#endif
