/* Spectral clustering of a graph's vertices. */
#ifndef CLUSTER_PIPELINE_H
#define CLUSTER_PIPELINE_H

#include "cluster/assign.h"

/* The result has a row for each vertex, and is not yet finished. `points` is NULL, or what the
 * graph was made of; strays then join the nearest cluster. */
spectral_status cluster_vertices(spectral_context *ctx, const spectral_graph *graph,
                                 const spectral_matrix *points, const count_request *counts,
                                 const spectral_options *options, spectral_clustering **out);

typedef struct pipeline_plan {
    const spectral_graph *given;
    const spectral_matrix *points;
    count_request counts;
    embedding_plan embedding;
    uint64_t seed;
    bool is_preset; /* a preset: no strays, and no refinement */
    bool exact;     /* an option asks for the full graph's eigenvectors */
    bool normalizes_weights;
    bool refine;
    bool keep_embedding;
    bool keep_model;
    bool keep_hierarchy;
} pipeline_plan;

/* Fills in a plan that has its graph, its points and its counts. */
spectral_status read_pipeline_options(spectral_context *ctx, graph_kind kind,
                                      const spectral_options *options, pipeline_plan *plan);

/* Whether `k` labels need the groups, and not the components alone. */
bool needs_groups(const pipeline_plan *plan, const cell_graph *vertices, int64_t k);

/* Whether `k` labels come from the full graph's eigenvectors, and not from the cells. */
bool needs_eigenvectors(const segmentation *segments, int64_t k);

/* Whether the labels from the cells must compete with those of lower_normalized_cut(). */
bool tries_normalized_cut(const assignment *task, graph_kind kind);

void warn_if_weak(spectral_context *ctx, const pipeline_plan *plan, const segmentation *segments,
                  int64_t k);

/* Fills in the report's candidates, and sets `k` to the first. */
spectral_status choose_count(spectral_context *ctx, const pipeline_plan *plan,
                             const segmentation *groups, pipeline_report *report, int64_t *k);

/* Makes a result with room for confidences, and the report that it holds. */
spectral_status create_result(spectral_context *ctx, int64_t rows, const count_request *counts,
                              pipeline_report **report, spectral_clustering **out);

#endif
