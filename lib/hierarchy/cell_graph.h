/* A graph whose vertices have been contracted into cells. Every field of a cell or a border is a
 * sum or a maximum, so contracting again needs no second look at the vertices. */
#ifndef HIERARCHY_CELL_GRAPH_H
#define HIERARCHY_CELL_GRAPH_H

#include "graph/adaptive.h"

typedef struct cell_sums {
    double size; /* in vertices */
    double mass;
    double volume;
    double inner; /* the weight inside, with each edge counted both ways */
    /* About what a cut through the middle would weigh. */
    double width;
    /* Sums over the vertices' neighborhoods, or 0 if the graph has no geometry. */
    double spacing;
    double inverse_dimension;
} cell_sums;

typedef struct border {
    double weight;
    float edges;
    float
        spacing; /* the sum of weight x spacing, at the ends on the side of the row that holds it */
} border;

/* What stays the same at every level of contraction. */
typedef struct graph_traits {
    graph_kind kind;
    double vertices;
    double mean_mass;
    double volume;
    int64_t entries; /* of a sparse graph: twice its edges */
    /* From the geometry, or 0 if there is none. */
    double unit;
    double dimension;
    double disorder;
    int64_t columns;
} graph_traits;

/* Whether a few hops lead anywhere, as in a network or among points in many dimensions. Small cells
 * then cross real borders, and only optimizing the whole partition finds those. */
static inline bool is_well_mixed(const graph_traits *traits)
{
    return traits->kind != KIND_MESH || traits->dimension > 3.5;
}

/* Evenly spaced points show less by chance than random ones: this share, for a measure that grows
 * with a power of their disorder. */
static inline double chance_share(const graph_traits *traits, double power)
{
    return pow(MAX(traits->disorder, 0.2), power);
}

/* Some of the points, or all. */
typedef struct point_sample {
    handle handle;
    const spectral_matrix *points; /* dense */
    int32_t *vertex;
    float *near_spacing;
} point_sample;

/* The most points that a sample has. */
int64_t point_sample_size(int64_t columns);

typedef struct cell_graph {
    handle handle;
    graph_traits traits;
    const point_sample *sample; /* NULL where the graph has no dense points */
    int32_t *sample_cell;       /* each sampled point's, or -1 */

    int64_t count;
    sparse_rows links; /* each border both ways, in no order; the values are the weights */
    /* Where each vertex is still a cell, `graph` is set in place of the three arrays. */
    const spectral_graph *graph;
    cell_sums *cells;
    float *edges;
    float *spacing;
} cell_graph;

static inline cell_sums cell_at(const cell_graph *level, int64_t index)
{
    const spectral_graph *graph = level->graph;
    if (!graph)
        return level->cells[index];
    neighborhood around = graph->geometry ? graph->geometry->around[index] : (neighborhood){0};
    return (cell_sums){1, vertex_mass(graph, index), graph->degree[index],
                       .spacing = around.spacing, .inverse_dimension = around.inverse_dimension};
}

static inline border border_at(const cell_graph *level, int64_t index, int64_t entry)
{
    double weight = sparse_value(&level->links, entry);
    if (!level->graph)
        return (border){weight, level->edges[entry], level->spacing[entry]};
    const geometry *shape = level->graph->geometry;
    return (border){weight, 1, shape ? (float)weight * shape->around[index].spacing : 0};
}

static inline int64_t link_count(const cell_graph *level)
{
    return level->links.start[level->count];
}

/* Asks for the first two cache lines of a cell's links and of their weights. */
static inline __attribute__((always_inline)) void prefetch_links(const cell_graph *level,
                                                                 int64_t index)
{
    const sparse_rows *links = &level->links;
    int64_t first = links->start[index];
    int64_t last = MIN(links->start[index + 1], first + 16);
    __builtin_prefetch(links->column + first);
    __builtin_prefetch(links->column + last);
    if (links->values) {
        __builtin_prefetch((const char *)links->values + first * type_size(links->type));
        __builtin_prefetch((const char *)links->values + last * type_size(links->type));
    }
}

void cell_add(cell_sums *sum, const cell_sums *part);

/* The graph with one cell for each vertex. It has links only if the graph is sparse. */
spectral_status cells_of_vertices(spectral_context *ctx, const spectral_graph *graph,
                                  graph_kind kind, cell_graph **out);

/* Contracts such a graph into its components, without reading an edge. */
spectral_status contract_components(spectral_context *ctx, const cell_graph *vertices,
                                    cell_graph **out);

/* Makes cell g of the cells whose `group` is g, which is below `count`. Those with -1 are left out,
 * with their borders. */
spectral_status contract_cells(spectral_context *ctx, const cell_graph *level, const int32_t *group,
                               int64_t count, cell_graph **out);

#endif
