/* Which eigenvectors of the full graph are found, and how they become coordinates. */
#ifndef EMBED_PLAN_H
#define EMBED_PLAN_H

#include "graph/graph.h"

/* How much each eigenvector counts. */
typedef enum vector_weighting {
    WEIGH_EQUALLY,
    WEIGH_BY_HEAT,       /* see heat_weight() */
    WEIGH_BY_SIMILARITY, /* by 1 - λ, their share of the similarities */
    WEIGH_BY_KERNEL
} vector_weighting;

typedef struct embedding_plan {
    spectral_options options; /* with the Laplacian and its regularization filled in */
    int64_t vectors;          /* a fixed number, or 0 for k + extra + spare_share * k */
    int64_t extra;
    double spare_share; /* these need not converge */
    bool rough;         /* nor need two thirds of a fixed number */
    vector_weighting weighting;
    double kernel_base; /* the kernel's eigenvalue is 1 / (base + slope * λ) */
    double kernel_slope;
    bool unit_rows;
    bool by_pivots;
} embedding_plan;

/* The options, with what a preset decides before there is a graph. */
spectral_options options_under_preset(spectral_context *ctx, const spectral_options *options);

/* Whether an option speaks of the full graph's eigenvectors, so that labels must come from those.
 */
bool options_ask_eigenvectors(spectral_context *ctx, const spectral_options *options);

/* For an embedding alone, only documents are regularized, and only a kernel weighs the vectors. */
spectral_status plan_embedding(spectral_context *ctx, graph_kind kind, bool for_labels,
                               const spectral_options *options, embedding_plan *out);

/* The defaults, with one run of k-means, for a stage that only looks for groups. */
embedding_plan plan_trial(graph_kind kind, uint64_t seed);

/* Shi and Malik's (2000) relaxation of the normalized cut into `k` clusters. */
embedding_plan plan_normalized_cut(uint64_t seed, int64_t k);

/* The number of eigenvectors that must be right for `k` clusters, and of all that are used. */
int64_t needed_vectors(const embedding_plan *plan, int64_t k);
int64_t used_vectors(const embedding_plan *plan, int64_t k);

/* The heat kernel exp(-t (λ - λ₀)) for the vector `index` of `count`, at the time when the first
 * vector past `k` clusters has faded to 1/e. Vectors on both sides of the kth then count, so close
 * eigenvalues there do no harm. */
double heat_weight(const double *eigenvalues, int64_t count, int64_t k, int64_t index);

double vector_weight(const embedding_plan *plan, const double *eigenvalues, int64_t count,
                     int64_t k, int64_t index);

#endif
