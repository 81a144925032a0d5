/* The test of graph_is_mesh_like(): balls around random vertices vote. */
#ifndef GRAPH_MESH_H
#define GRAPH_MESH_H

#include "graph/graph.h"

/* Up to SEEDS balls vote. A ball must reach LEAST_BALL vertices to vote, and stops growing at
 * LARGEST_BALL. */
enum { SEEDS = 9, LEAST_BALL = 16, LARGEST_BALL = 8192 };

/* `size` counts the ball's vertices after each hop, from 0 to `hops`. */
bool ball_grows_slowly(const int32_t *size, int64_t hops);

/* Statistics of a sparse graph. They are sums over vertices, so those of its parts can be added. */
typedef struct shape_sums {
    double linked; /* the vertices that have an edge */
    double edges;
    double squares; /* of each one's number of edges */
    double pairs;   /* sampled edges */
    /* the sum, over those, of the share of one end's neighbours that the other has too */
    double joined;
} shape_sums;

shape_sums measure_shape(const spectral_graph *graph);

/* Whether a graph that was given as edges could be a mesh. If not, the vote is skipped. */
bool may_be_mesh(shape_sums sums);

#endif
