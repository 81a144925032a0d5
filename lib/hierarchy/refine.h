/* Improving labels on the full graph, and saying how sure each is. No cluster is lost. */
#ifndef HIERARCHY_REFINE_H
#define HIERARCHY_REFINE_H

#include "hierarchy/cell_graph.h"

/* Passes with soft memberships, for a network or documents, in memory for n x k floats. Labels of
 * -1 stay if their vertices have no neighbour with a label. `confidence` is NULL, or gets each
 * vertex's membership of its cluster. */
spectral_status refine_softly(spectral_context *ctx, const spectral_graph *graph, graph_kind kind,
                              int64_t k, int passes, int32_t *labels, double *confidence);

/* For a sparse graph: the share of each vertex's weight that stays in its cluster. */
spectral_status measure_agreement(spectral_context *ctx, const spectral_graph *graph,
                                  const int32_t *labels, double *confidence);

/* The state and the steps of refine_softly(). After the start, each pass multiplies `member` by the
 * graph into `pull`, and takes the other three in order. */
typedef struct refining {
    const spectral_graph *graph;
    graph_kind kind;
    int64_t k;
    block member; /* each vertex's share in each cluster */
    block pull;   /* its weight to each cluster, and then its scores */
    /* A cluster's score is gain * pull - cost * degree. */
    double *gain;
    double *cost;
    int32_t *labels;
    double edges; /* the graph's entries */
} refining;

range_task start_memberships;
sum_task sum_clusters; /* 2k sums */
bool price_communities(refining *work, const double *sums);
sum_task choose_memberships; /* counts the vertices that move */

#endif
