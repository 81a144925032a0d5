#ifndef GRAPH_GRAPH_H
#define GRAPH_GRAPH_H

#include "data/block.h"

#include <spectral/graph.h>

/* Symmetric, with positive weights and no self-loops. */
typedef struct spectral_graph {
    handle handle;
    int64_t n;
    sparse_rows edges;    /* the sparse form, each edge both ways; `start` is NULL in other forms */
    const double *degree; /* exactly 0 for an isolated vertex */
    const double *mass;   /* how many rows each vertex stands for, or NULL for ones */
    int64_t component_count;
    const int32_t *component; /* numbered by first appearance */
} spectral_graph;

/* y = S x in any form, for blocks of one type and width. */
spectral_status graph_multiply(spectral_context *ctx, const spectral_graph *graph, const block *x,
                               const block *y);

/* About how long graph_multiply() takes on one thread for 16 float columns. */
double graph_product_nanos(const spectral_graph *graph);

/* Writes all n x n weights, row by row, `stride` apart. */
spectral_status graph_fill(spectral_context *ctx, const spectral_graph *graph, double *weights,
                           int64_t stride);

/* The graph among these vertices, which become 0 to count - 1. */
spectral_status graph_subgraph(spectral_context *ctx, const spectral_graph *graph,
                               const int32_t *vertices, int64_t count, spectral_graph **out);

/* Whether neighbourhoods grow slowly, as in a mesh or among points in few dimensions, rather than
 * exponentially, as in a social network. It looks at a small sample. */
spectral_status graph_is_mesh_like(spectral_context *ctx, const spectral_graph *graph,
                                   bool *mesh_like);

#endif
