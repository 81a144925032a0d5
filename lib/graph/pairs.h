/* Finding near pairs, among points or in another graph. */
#ifndef GRAPH_PAIRS_H
#define GRAPH_PAIRS_H

#include "graph/form.h"

/* One of `points` and `rows` is set. The distance in a graph of similarities is the negative of a
 * weight without its masses, as for SPECTRAL_METRIC_DOT. */
typedef struct pair_source {
    const spectral_matrix *points;
    const spectral_graph *rows;
    spectral_metric metric;
    const spectral_options *options;
} pair_source;

static inline pair_source pairs_in_graph(const spectral_graph *graph,
                                         const spectral_options *options)
{
    return (pair_source){NULL, graph,
                         graph->holds_distances ? SPECTRAL_METRIC_EUCLIDEAN : SPECTRAL_METRIC_DOT,
                         options};
}

/* As many as the option "neighbors" asks for. */
spectral_status pairs_nearest(spectral_context *ctx, const pair_source *source,
                              spectral_neighbors **out);

/* Each pair is listed in one direction only. */
spectral_status pairs_within(spectral_context *ctx, const pair_source *source, double radius,
                             spectral_neighbors **out);

typedef struct cross_search {
    const int32_t *part; /* each vertex's, from 0 */
    int64_t parts;
    int32_t skipped; /* the part whose vertices need no answer */
    int32_t *partner;
    double *distance; /* starts as infinity, which stays where there is no partner */
} cross_search;

/* Finds each vertex's nearest vertex in another part. */
spectral_status pairs_across_parts(spectral_context *ctx, const pair_source *source,
                                   const cross_search *search);

/* The finished sparse graph `graph`, with the strongest edges that join its components. */
spectral_status graph_connect(spectral_context *ctx, const spectral_graph *graph,
                              const pair_source *source, spectral_graph **out);

#endif
