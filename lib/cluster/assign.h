/* Labelling each vertex, given a segmentation and a count k. Strays get -1. */
#ifndef CLUSTER_ASSIGN_H
#define CLUSTER_ASSIGN_H

#include "cluster/clustering.h"
#include "cluster/segmentation.h"
#include "embed/coordinates.h"
#include "hierarchy/mixture.h"

typedef struct assignment {
    const segmentation *segments;
    const spectral_graph *graph;
    const embedding_plan *embedding;
    int64_t k;
    bool refine;
    bool keep_embedding;
    uint64_t seed;
    bool embeds_cells; /* the cells' embedding is enough, if the labels come from the cells */
} assignment;

/* Labels each cell. If k is somewhat above the number of groups, the groups are split spectrally;
 * otherwise the merge tree is cut. */
spectral_status label_cells(spectral_context *ctx, const segmentation *segments, int64_t k,
                            const spectral_options *options, int32_t *labels);

/* Gaussians that cross or overlap have no density valley between them, and so form one group. This
 * gives the number of components of a mixture that fits far better than one Gaussian does, or else
 * 1. */
spectral_status count_by_mixture(spectral_context *ctx, const segmentation *segments,
                                 const spectral_options *options, int64_t *count);

/* Each fills in the labels, the confidences, the eigenvalues and, if it is kept, the embedding. */
spectral_status assign_by_cells(spectral_context *ctx, const assignment *task,
                                pipeline_report *report, spectral_clustering *result);
spectral_status assign_by_eigenvectors(spectral_context *ctx, const assignment *task,
                                       pipeline_report *report, spectral_clustering *result);

/* Replaces the labels by those of plan_normalized_cut(), if their normalized cut is lower and none
 * of their clusters is tiny. */
spectral_status lower_normalized_cut(spectral_context *ctx, const assignment *task,
                                     int32_t *labels);

/* Stores `columns` eigenvalues in the report, of which the getters show the first k + 1. */
spectral_status record_eigenvalues(pipeline_report *report, const double *values, int64_t columns,
                                   int64_t k);

/* Steps of assign_by_cells(), which lib/mpi shares. The last gives the eigenvalues and the
 * embedding. */
spectral_status fit_refining_mixture(spectral_context *ctx, const cell_graph *cells,
                                     const int32_t *cell_labels, int64_t k, mixture **out);
bool refines_softly(const graph_traits *traits, int64_t k);
move_request refining_moves(const graph_traits *traits, uint64_t seed);
spectral_status describe_spectrum(spectral_context *ctx, const assignment *task,
                                  pipeline_report *report, spectral_clustering *result);

/* Steps of assign_by_eigenvectors(), which lib/mpi shares. `core` is the graph without strays. */
spectral_status label_components(pool *scratch, const assignment *task,
                                 spectral_clustering *result);
spectral_status record_pairs(const assignment *task, const solution *solved,
                             pipeline_report *report);
bool is_worth_refining(const assignment *task, const spectral_graph *core, double inertia);
void expand_core_results(const int32_t *place, spectral_clustering *result);

/* Whether lower_normalized_cut() refuses one of `k` clusters with this mass. */
bool is_tiny_cluster(const spectral_graph *graph, double mass, int64_t k);

#endif
