/* The test of graph_is_mesh_like(): balls around random vertices vote. */
#ifndef GRAPH_MESH_H
#define GRAPH_MESH_H

#include "graph/graph.h"

/* So many balls vote, of those that reach the least size. They grow up to the largest. */
enum { SEEDS = 9, LEAST_BALL = 16, LARGEST_BALL = 8192 };

/* `size` counts the ball's vertices after each hop, from 0 to `hops`. */
bool ball_grows_slowly(const int32_t *size, int64_t hops);

/* Sums over a sparse graph's vertices, which add up over parts of it. */
typedef struct shape_sums {
    double linked; /* the vertices that have an edge */
    double edges;
    double squares; /* of each one's number of edges */
    double pairs;   /* sampled edges */
    double joined;  /* the share of its neighbours that one end has in common with the other */
} shape_sums;

shape_sums measure_shape(const spectral_graph *graph);

/* Whether a graph that was given as edges is worth the vote. */
bool may_be_mesh(shape_sums sums);

#endif
