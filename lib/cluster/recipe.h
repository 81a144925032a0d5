/* The steps from a graph to its labels, and the choices that steer them. */
#ifndef CLUSTER_RECIPE_H
#define CLUSTER_RECIPE_H

#include "cluster/subject.h"
#include "eigen/eigen.h"

/* Up to this many vertices, solving again costs little. */
enum { SMALL_GRAPH = 20000 };

/* How much each eigenvector counts. */
typedef enum vector_weighting {
    WEIGH_EQUALLY,
    WEIGH_BY_RATIO,      /* those past the kth by λk / λ, as their waves are that much shorter */
    WEIGH_BY_GAP,        /* those past the kth down to 0 at the last, where the noise begins */
    WEIGH_BY_SIMILARITY, /* by 1 - λ, their share of the similarities */
    WEIGH_BY_KERNEL
} vector_weighting;

typedef enum refinement {
    REFINE_NOTHING,
    REFINE_NECKS,       /* a far lower NCut, if the embedding holds one */
    REFINE_COMMUNITIES, /* the likeliest planted partition */
    REFINE_TOPICS       /* spherical k-means, each document against the others */
} refinement;

typedef struct recipe {
    spectral_options options; /* with the Laplacian and its regularization filled in */
    bool textbook;            /* no strays, and components get no special care */
    bool drops_specks;
    double sure_mass; /* as in the count_request */
    bool mesh_like;

    int64_t vectors; /* a fixed number, or 0 for k + extra + spare_share * k */
    int64_t extra;
    double spare_share;
    vector_weighting weighting;
    double kernel_base; /* the kernel's eigenvalue is 1 / (base + slope * λ) */
    double kernel_slope;
    bool unit_rows;
    refinement refinement;
} recipe;

/* The options, with what a preset decides before there is a graph. */
spectral_options options_under_preset(spectral_context *ctx, const spectral_options *options);

/* For an embedding alone there is no regularization, but for documents. */
spectral_status choose_recipe(spectral_context *ctx, const subject *of, const spectral_graph *core,
                              bool for_labels, const spectral_options *options, recipe *out);

/* The number of eigenvectors that must be right for `k` clusters, and of all that are used. */
int64_t needed_vectors(const recipe *plan, int64_t k);
int64_t used_vectors(const recipe *plan, int64_t k);

/* The weight of vector `index` among the `count` that are used for `k` clusters. */
double vector_weight(const recipe *plan, const double *eigenvalues, int64_t count, int64_t k,
                     int64_t index);

/* The eigenpairs of a subject's core. */
typedef struct solution {
    const subject *of;
    const int32_t *place; /* as find_core() left it */
    const recipe *plan;
    const spectral_laplacian *laplacian;
    spectral_eigenpairs *pairs;
    uint8_t *specks; /* NULL, or 1 for each vertex whose own eigenvector was dropped */
    bool choosing;
} solution;

/* How many clusters the components give without a solve. */
static inline int64_t separate_parts(const solution *solved)
{
    return solved->plan->textbook ? 1 : solved->laplacian->graph->component_count;
}

/* Finds the pairs for `k` clusters, or for `choosing` among the counts up to `k`. They replace any
 * that were there, and are the caller's to release, also after a failure. */
spectral_status solve_for_labels(spectral_context *ctx, int64_t k, bool choosing, solution *solved);

/* A vertex's entry in the unit eigenvector of the symmetric form is that of `pairs` times this. */
static inline double unit_vector_factor(const spectral_laplacian *laplacian, int64_t vertex)
{
    double factor = laplacian_vector_factor(laplacian, vertex) * laplacian->scale[vertex];
    return factor > 0 ? 1 / factor : 0;
}

/* The rows of the first `columns` vectors, weighed for `k` clusters and with the graph's masses.
 * `faint` may be NULL; it marks the rows that are at noise level, which become zero. */
spectral_status embed_vertices(spectral_context *ctx, const solution *solved, int64_t k,
                               int64_t columns, bool unit_rows, uint8_t *faint,
                               spectral_matrix **out);

/* Labels the vertices; faint ones that nothing could place get -1. Each result may be
 * NULL. */
spectral_status label_vertices(spectral_context *ctx, const solution *solved, int64_t k,
                               int32_t *labels, uint8_t *faint, spectral_matrix **embedding);

/* Whether a solve for each component, without an embedding, costs less than one for all. */
bool pays_to_separate(const solution *solved, int64_t k);
/* That way to `k` clusters, more than there are components. `values` gets `k` eigenvalues, which
 * are the lowest if the Laplacian is not regularized. */
spectral_status label_separately(spectral_context *ctx, const solution *solved, int64_t k,
                                 int32_t *labels, uint8_t *faint, double *values);

/* kmeans_fit() for points that stand for a graph's vertices, or for some of them. */
spectral_status fit_vertices(spectral_context *ctx, const spectral_graph *graph,
                             const struct kmeans_request *request, spectral_kmeans **out);

/* Labels dense rows by column-pivoted QR. */
spectral_status label_by_pivots(spectral_context *ctx, const spectral_matrix *rows, int64_t k,
                                int32_t *labels);

static inline void unlabel_faint(const spectral_graph *graph, const uint8_t *faint, int32_t *labels)
{
    for (int64_t vertex = 0; vertex < graph->n; vertex++)
        labels[vertex] = faint[vertex] ? -1 : labels[vertex];
}

/* Replaces labels by others from the same embedding if those cut the sparse graph far less, or
 * if the labels went to islands that are no better than others. No cluster goes to `faint`
 * vertices, which keep their labels. */
spectral_status cut_at_necks(spectral_context *ctx, const spectral_graph *graph,
                             const spectral_matrix *embedding, const uint8_t *faint, int64_t k,
                             uint64_t seed, int32_t *labels);

enum { MOST_CELLS = 256 };
/* Joins `count` clusters, at most MOST_CELLS, into `k`, if edges allow that. Labels of -1 stay. */
spectral_status join_by_modularity(spectral_context *ctx, const spectral_graph *graph,
                                   int64_t count, int64_t k, int32_t *labels, bool *joined);

/* Improves labels on the graph itself. No cluster is lost, and a label of -1 is filled in where a
 * neighbour has one. */
spectral_status refine_labels(spectral_context *ctx, const spectral_graph *graph, refinement rule,
                              int64_t k, int32_t *labels);

/* The whole way, from a subject to a clustering of its rows that is not yet finished. */
spectral_status cluster_subject(spectral_context *ctx, const subject *of,
                                const count_request *counts, const spectral_options *options,
                                spectral_clustering **out);

#endif
