/* The default graph of points: nearest neighbours, with Gaussian weights of an adaptive width. */
#ifndef GRAPH_ADAPTIVE_H
#define GRAPH_ADAPTIVE_H

#include "graph/graph.h"

/* The default length of a neighbour list, and the rank of the neighbour for `near_spacing`. */
enum { ADAPTIVE_NEIGHBORS = 14, NEAR_RANK = 4 };

/* Local density and dimension, from one vertex's neighbour list. Lengths are in geometry.unit. A
 * spacing is the logarithm of the distance to a neighbour, minus ln(the neighbours' relative mass)
 * / dimension. `spacing` is for the last neighbour, and `near_spacing` for number NEAR_RANK. */
typedef struct neighborhood {
    float reach; /* the distance to the last neighbour */
    float spacing;
    float near_spacing;
    float inverse_dimension; /* from how fast distances grow along the list */
} neighborhood;

/* What the neighbour lists show of the point cloud. */
typedef struct geometry {
    handle handle;
    neighborhood *around; /* one for each vertex */
    int64_t neighbors;
    double unit;      /* the median distance to the last neighbour */
    double dimension; /* the intrinsic dimension, at the scale of the nearest neighbours */
    double disorder;  /* 1 for random points, and 0 for evenly spaced ones */
    const spectral_matrix *points; /* NULL where only distances are known */
    int32_t *point;                /* each vertex's row, or NULL where they are the same */
} geometry;

static inline int32_t vertex_point(const geometry *shape, int64_t vertex)
{
    return shape->point ? shape->point[vertex] : (int32_t)vertex;
}

/* Whether the options leave the graph to the library, or name this one. */
bool options_ask_adaptive(spectral_context *ctx, const spectral_options *options);

/* The same for points. Sparse points get the adaptive graph only if the option "similarity" names
 * it. */
static inline bool points_ask_adaptive(spectral_context *ctx, const spectral_matrix *points,
                                       const spectral_options *options)
{
    return (!points->start || option_is_set(options, SPECTRAL_OPT_SIMILARITY)) &&
           options_ask_adaptive(ctx, options);
}

/* The option "neighbors", or the default, but less than `rows`. */
int64_t adaptive_neighbors(spectral_context *ctx, int64_t rows, const spectral_options *options);

/* The vertices are in the lists' order. `mass` is NULL, or has a weight for each row. */
spectral_status adaptive_graph_of_lists(spectral_context *ctx, const spectral_neighbors *lists,
                                        const double *mass, const spectral_matrix *points,
                                        spectral_graph **out);

/* The graph keeps `points`, and numbers its vertices so that near ones are near in memory. */
spectral_status adaptive_graph_of_points(spectral_context *ctx, const spectral_matrix *points,
                                         const spectral_options *options, spectral_graph **out);

/* The same graph with vertex i for row i. It holds the first as `reordered`. */
spectral_status graph_in_row_order(spectral_context *ctx, const spectral_graph *graph,
                                   spectral_graph **out);

#endif
