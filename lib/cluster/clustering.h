/* The result of every method. A method clusters representatives of the rows (distinct rows, centres
 * or landmarks), and clustering_spread() gives each row its representative's result. */
#ifndef CLUSTER_CLUSTERING_H
#define CLUSTER_CLUSTERING_H

#include "cluster/counts.h"
#include "cluster/levels.h"

#include <spectral/cluster.h>

/* What the pipeline found besides the labels: `count` eigenvalues, and the candidates for k. */
typedef struct pipeline_report {
    handle handle;
    int64_t count;
    double *eigenvalues;
    double *residuals;
    int64_t candidates;
    ranked *ranking; /* the key is the evidence, negated, and the index is the count */

    /* A new row's embedding is the weighted mean of its neighbours', with column j times
     * gain[j]. */
    double *gain;
    bool unit_rows;

    /* For a summary model, in place of the rows' embedding: the cells' embedding, and each vertex's
     * cell or -1. */
    const spectral_matrix *cell_embedding;
    const int32_t *vertex_cell;
} pipeline_report;

struct spectral_clustering {
    handle handle;
    int64_t rows;
    int64_t count;
    /* Layer 0 is the result, and layer 1 + i is for first_count + i clusters. */
    int32_t *labels;
    int64_t layers;
    int64_t first_count;
    uint8_t *strays;
    double *confidences; /* NULL for a method that has none */
    int64_t *sizes;      /* NULL until clustering_finish() */

    const pipeline_report *report;
    const spectral_matrix *embedding;
    const spectral_dendrogram *dendrogram;
    const spectral_graph *graph;
    const hierarchy *levels;
    /* each row's vertex in the graph and the hierarchy; NULL if it has neither */
    int32_t *vertices;
    bool is_part; /* has one rank's rows only, so cuts keep the hierarchy's cluster numbers */
    spectral_cluster_model *model;
    const spectral_notes *notes;

    /* These come after clustering_finish(), and may be NULL. */
    const spectral_matrix *layout;
    int32_t *layout_rows;
    double *stabilities;
    double *recurrences;
};

static inline int32_t *layer_labels(const spectral_clustering *clustering, int64_t layer)
{
    return clustering->labels + layer * clustering->rows;
}

/* The number of clusters that a layer is for. */
static inline int64_t layer_count(const spectral_clustering *clustering, int64_t layer)
{
    return layer ? clustering->first_count + layer - 1 : clustering->count;
}

/* The request that makes a clustering with the same layers. */
static inline count_request clustering_counts(const spectral_clustering *like)
{
    return (count_request){like->count, like->first_count, like->first_count + like->layers - 2,
                           .each = like->layers > 1};
}

/* Every label is 0, and no row is a stray. `count` is the request's `k`. */
spectral_status clustering_create(spectral_context *ctx, int64_t rows, const count_request *counts,
                                  spectral_clustering **out);

/* A clustering whose row i is row `source[i]` of `inner`. With `source` NULL it is a copy. */
spectral_status clustering_spread(spectral_context *ctx, const spectral_clustering *inner,
                                  const int32_t *source, int64_t rows, spectral_clustering **out);

/* Numbers the clusters by first appearance, counts their rows, and keeps the call's notes. */
spectral_status clustering_finish(spectral_context *ctx, spectral_clustering *clustering);

/* Allocates and fills in `sizes`. */
spectral_status clustering_count_sizes(spectral_clustering *clustering);

/* Refuses labels outside [0, count). */
spectral_status check_labels(spectral_context *ctx, const int32_t *labels, int64_t rows,
                             int64_t count);

#endif
