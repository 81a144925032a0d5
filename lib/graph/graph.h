/* The graph as later stages see it. They build one with the public constructors. */
#ifndef GRAPH_GRAPH_H
#define GRAPH_GRAPH_H

#include "data/block.h"
#include "neighbors/neighbors.h"

#include <spectral/graph.h>

/* How a graph's weights came from its points. */
typedef struct similarity {
    int32_t kind;        /* a SPECTRAL_SIMILARITY_ constant; 0 if the weights were given */
    int32_t negatives;   /* a SPECTRAL_NEGATIVES_ constant */
    double sigma;        /* of the Gaussian */
    const double *scale; /* each vertex's own sigma, if the kind is local */
} similarity;

/* Symmetric, with positive weights and no self-loops. */
typedef struct spectral_graph {
    handle handle;
    int64_t n;
    sparse_rows edges; /* the sparse form, sorted, each edge both ways; `start` is NULL otherwise */
    const double *degree; /* exactly 0 for an isolated vertex */
    const double *mass;   /* how many rows each vertex stands for, or NULL for ones */
    const int64_t *ids;   /* the caller's name for each vertex, or NULL */
    int64_t component_count;
    const int32_t *component; /* numbered by first appearance */

    double volume; /* the sum of the degrees */
    double total_mass;
    double least_degree;    /* of those above 0; 0 if there is no edge */
    double greatest_degree; /* at most 1e100 */
    similarity similarity;

    const struct graph_form *form;
    const void *storage; /* the form's own */
    spectral_type type;  /* of the weights */
    double product_nanos;
    double row_nanos;
    bool holds_distances; /* only while it is the source of another graph */

    /* Only for the adaptive graph (graph/adaptive.h), which has one of the two: its geometry or,
     * for a copy in row order, the original that has it. */
    const struct geometry *geometry;
    const struct spectral_graph *reordered;
} spectral_graph;

/* What a border between clusters looks like depends on the kind of graph. */
typedef enum graph_kind {
    KIND_MESH,     /* neighbours among points, or any graph whose neighbourhoods grow as slowly */
    KIND_NETWORK,  /* a sparse graph in which a few hops reach most vertices */
    KIND_DOCUMENTS /* the cosine of every pair */
} graph_kind;

static inline double vertex_mass(const spectral_graph *graph, int64_t vertex)
{
    return graph->mass ? graph->mass[vertex] : 1;
}

/* A Gaussian weight below 2 to this power is no edge, in float and in double alike. */
enum { LEAST_WEIGHT_EXPONENT = -100 };

static inline double gaussian_exponent(double distance, double sigma_a, double sigma_b)
{
    return -0.5 * M_LOG2E * ((distance / sigma_a) * (distance / sigma_b));
}

/* The Gaussian or locally scaled similarity of two points with these sigmas. */
static inline double gaussian_weight(double distance, double sigma_a, double sigma_b)
{
    double exponent = gaussian_exponent(distance, sigma_a, sigma_b);
    return exponent >= LEAST_WEIGHT_EXPONENT ? exp2(exponent) : 0;
}

/* Whether products with float blocks, scaled by the degrees' inverse roots, stay in range. */
static inline bool graph_takes_float(const spectral_graph *graph)
{
    return graph->volume == 0 || (graph->least_degree > 1e-32 && graph->greatest_degree < 1e16);
}

/* The graph of lists whose entries have these weights, which are not negative; distances are not
 * read. `asymmetry` says how a pair's two weights make one: the mean, the max or the min, with 0
 * for one that is not listed. `mass`, which may be NULL, is copied and changes no weight. */
spectral_status graph_from_weighted_lists(spectral_context *ctx, const spectral_neighbors *lists,
                                          const float *weights, const double *mass,
                                          int32_t asymmetry, spectral_graph **out);

/* The edges of spectral_graph_from_edges(), as the caller gave them. */
typedef struct edge_list {
    int64_t count;
    spectral_type index_type;
    const void *sources;
    const void *targets;
    int64_t stride;
    const double *weights;
    const int64_t *ids; /* for messages: what the caller calls each vertex, or NULL */
    /* The check of the list sets these in its own copy. */
    int32_t negatives;
    int64_t vertex_limit;
} edge_list;

/* Makes the checks of spectral_graph_from_edges() on a list of edges among `vertices` vertices. */
spectral_status graph_check_edges(spectral_context *ctx, int64_t vertices, edge_list list,
                                  const spectral_options *options);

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
 * exponentially, as in a social network. It looks at a small sample. Only a sparse graph can be. */
spectral_status graph_is_mesh_like(spectral_context *ctx, const spectral_graph *graph,
                                   bool *mesh_like);

/* The same, but also false if one hop triples a ball, as it does inside high-dimensional
 * clusters. */
spectral_status graph_grows_slowly(spectral_context *ctx, const spectral_graph *graph,
                                   bool *slowly);

/* Points with a geometry and graphs that are stored in full are meshes, and the factored form is
 * that of documents. Any other is judged by graph_is_mesh_like(). */
spectral_status graph_find_kind(spectral_context *ctx, const spectral_graph *graph,
                                graph_kind *kind);

/* The sparse graph with each weight divided by the geometric mean of its two ends' mean weights. */
spectral_status graph_normalize_weights(spectral_context *ctx, const spectral_graph *graph,
                                        spectral_graph **out);

/* The factor that a vertex contributes to that: 1 / sqrt(its mean edge weight). */
double graph_weight_factor(const spectral_graph *graph, int64_t vertex);

/* A null model for the factored form: the cosine graph after each term's uses are moved to random
 * rows. */
spectral_status graph_shuffle_terms(spectral_context *ctx, const spectral_graph *graph,
                                    uint64_t seed, spectral_graph **out);

/* The connected components without weak edges: a number for each vertex, and their count. An edge
 * is weak if its weight is below `share` times the lesser degree of its ends. */
spectral_status graph_strong_components(spectral_context *ctx, const spectral_graph *graph,
                                        double share, int32_t *component, int64_t *count);

typedef struct cut_scores {
    double weight;
    double ratio;
    double normalized;
    double modularity;
    double conductance;
} cut_scores;

/* Every score of a partition whose labels are 0 to clusters - 1, in one pass. */
spectral_status graph_cut_scores(spectral_context *ctx, const spectral_graph *graph,
                                 const int32_t *labels, int64_t clusters, cut_scores *scores);

/* The two steps of graph_cut_scores(). The first gives the weight that leaves each cluster; unless
 * the graph is sparse, `cut` needs room for a multiple of 32. */
spectral_status graph_sum_cuts(spectral_context *ctx, const spectral_graph *graph,
                               const int32_t *labels, int64_t clusters, double *cut);
void score_cuts(const spectral_graph *graph, const double *cut, const double *volume,
                const double *size, int64_t clusters, cut_scores *scores);

#endif
