/** @file
 * k-means on dense or sparse rows.
 */
#ifndef SPECTRAL_KMEANS_H
#define SPECTRAL_KMEANS_H

#include <spectral/options.h>

SPECTRAL_BEGIN_DECLS

/** A fitted k-means: centres, and a label for each row. */
typedef struct spectral_kmeans spectral_kmeans;

/** Options for k-means. */
enum {
    SPECTRAL_OPT_RESTARTS = 200,      /**< How many seedings are tried. */
    SPECTRAL_OPT_KMEANS_PASSES = 201, /**< The most passes of the final run. */
    SPECTRAL_OPT_START_CENTERS = 202, /**< k rows to start from, instead of seeding. */
    SPECTRAL_OPT_SPHERICAL = 203,     /**< Cluster the rows' directions, by cosine. */
    SPECTRAL_OPT_SEEDING = 204,       /**< Run the textbook method from this seeding. Since 1.1. */
    SPECTRAL_OPT_CENTER_SHIFT = 205,  /**< Stop once the centres move this little. Since 1.1. */
    SPECTRAL_OPT_START_ORDER = 206    /**< Number clusters as the given centres. Since 1.1. */
};

/** The choices of #SPECTRAL_OPT_SEEDING. */
enum {
    SPECTRAL_SEEDING_GREEDY = 1, /**< Greedy k-means++. */
    SPECTRAL_SEEDING_RANDOM = 2  /**< Rows drawn by their weight. */
};

/** Groups the rows into `k` clusters of low inertia, Σ wᵢ‖xᵢ - c(i)‖², where w are the matrix's row
 * weights and c(i) is the centre nearest to row i. Spherical k-means takes rows and centres at unit
 * length; a zero row joins the heaviest cluster.
 *
 * `k` is from 1 to the number of rows. Where fewer than `k` rows differ there are fewer clusters,
 * and a warning. No cluster is empty, and clusters are numbered by first appearance, unless
 * #SPECTRAL_OPT_START_ORDER is set. A pass takes at most O(k × entries) time. Sparse rows stay
 * sparse; the centres are dense. */
SPECTRAL_API spectral_status spectral_kmeans_fit(spectral_context *ctx,
                                                 const spectral_matrix *points, int64_t k,
                                                 const spectral_options *options,
                                                 spectral_kmeans **out);

/** A k-means with the given centres, in their order, for spectral_kmeans_assign(). Nothing is
 * fitted: each centre is the one row of its cluster, whose weight is the row's, and the inertia is
 * 0. Under #SPECTRAL_OPT_SPHERICAL the centres are scaled to length 1. Since 1.1. */
SPECTRAL_API spectral_status spectral_kmeans_from_centers(spectral_context *ctx,
                                                          const spectral_matrix *centers,
                                                          const spectral_options *options,
                                                          spectral_kmeans **out);

/** Writes each row's nearest centre into `labels`. `nearest` and `second` may be NULL; they get the
 * Euclidean distances to the nearest and to the second nearest centre (infinity if there is one
 * centre), for a spherical fit from the row at unit length. */
SPECTRAL_API spectral_status spectral_kmeans_assign(spectral_context *ctx,
                                                    const spectral_kmeans *kmeans,
                                                    const spectral_matrix *points, int32_t *labels,
                                                    double *nearest, double *second);

/** Frees a fitted k-means. */
SPECTRAL_API void spectral_kmeans_free(spectral_kmeans *kmeans);

/** How many clusters there are. */
SPECTRAL_API int64_t spectral_kmeans_count(const spectral_kmeans *kmeans);

/** The cluster of each row that was fitted. */
SPECTRAL_API const int32_t *spectral_kmeans_labels(const spectral_kmeans *kmeans);

/** The centres: dense, in double, one row a cluster. */
SPECTRAL_API const spectral_matrix *spectral_kmeans_centers(const spectral_kmeans *kmeans);

/** The inertia; infinity if it is past the range of double. */
SPECTRAL_API double spectral_kmeans_inertia(const spectral_kmeans *kmeans);

SPECTRAL_END_DECLS
#endif
