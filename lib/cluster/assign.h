/* From an outline to a label for each vertex. Strays get -1. */
#ifndef CLUSTER_ASSIGN_H
#define CLUSTER_ASSIGN_H

#include "cluster/clustering.h"
#include "cluster/outline.h"
#include "embed/coordinates.h"
#include "hierarchy/mixture.h"

typedef struct assignment {
    const outline *sketch;
    const spectral_graph *graph;
    const embedding_plan *embedding;
    int64_t k;
    bool refine;
    bool keep_embedding;
    uint64_t seed;
    bool embeds_cells; /* if labels come from the cells, their coordinates will do */
} assignment;

/* A label for each cell: a cut of the tree, or for more clusters than groups, a spectral split. */
spectral_status label_cells(spectral_context *ctx, const outline *sketch, int64_t k,
                            const spectral_options *options, int32_t *labels);

/* Gaussians that cross or overlap leave no valley. So where there is one group, this gives the
 * count of a mixture that fits far better than one Gaussian does, or else 1. */
spectral_status count_by_mixture(spectral_context *ctx, const outline *sketch,
                                 const spectral_options *options, int64_t *count);

/* Each fills in the labels, the confidences, the eigenvalues and, if it is kept, the embedding. */
spectral_status assign_by_cells(spectral_context *ctx, const assignment *task, findings *found,
                                spectral_clustering *result);
spectral_status assign_by_eigenvectors(spectral_context *ctx, const assignment *task,
                                       findings *found, spectral_clustering *result);

/* Replaces the labels by those of plan_normalized_cut(), if their normalized cut is lower and none
 * of their clusters is tiny. */
spectral_status lower_normalized_cut(spectral_context *ctx, const assignment *task,
                                     int32_t *labels);

/* Gives the findings `columns` eigenvalues, and says that the first k + 1 are there. */
spectral_status record_eigenvalues(findings *found, const double *values, int64_t columns,
                                   int64_t k);

/* Steps of assign_by_cells(). The last gives the eigenvalues and the embedding. */
spectral_status fit_refining_mixture(spectral_context *ctx, const cell_graph *cells,
                                     const int32_t *cell_labels, int64_t k, mixture **out);
bool refines_softly(const graph_traits *traits, int64_t k);
move_request refining_moves(const graph_traits *traits, uint64_t seed);
spectral_status describe_spectrum(spectral_context *ctx, const assignment *task, findings *found,
                                  spectral_clustering *result);

/* Steps of assign_by_eigenvectors(). */
spectral_status label_components(pool *scratch, const assignment *task,
                                 spectral_clustering *result);
spectral_status record_pairs(const assignment *task, const solution *solved, findings *found);
bool pays_to_refine(const assignment *task, const spectral_graph *core, double inertia);
void place_members(const int32_t *place, spectral_clustering *result);

/* Whether lower_normalized_cut() refuses one of `k` clusters with this mass. */
bool is_tiny_cluster(const spectral_graph *graph, double mass, int64_t k);

#endif
