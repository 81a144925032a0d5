/** @file
 * Agglomerative clustering: a dendrogram, and its cuts.
 */
#ifndef SPECTRAL_LINKAGE_H
#define SPECTRAL_LINKAGE_H

#include <spectral/metrics.h>

SPECTRAL_BEGIN_DECLS

/** The n - 1 merges that join n rows into one cluster. */
typedef struct spectral_dendrogram spectral_dendrogram;

/** How far apart two clusters are. */
typedef int32_t spectral_linkage;
/** Values of #spectral_linkage. */
enum {
    SPECTRAL_LINKAGE_SINGLE = 1,   /**< The least distance between their rows. */
    SPECTRAL_LINKAGE_COMPLETE = 2, /**< The greatest. */
    SPECTRAL_LINKAGE_AVERAGE = 3,  /**< The mean. */
    SPECTRAL_LINKAGE_WARD = 4      /**< sqrt(2 × the inertia that their merge adds). */
};

/** Options for linkage. */
enum {
    SPECTRAL_OPT_LINKAGE_DISTANCE = 700 /**< A #spectral_metric; Euclidean by default. */
};

/** Merges the two nearest clusters until one is left, in at most O(n²) distances. Row weights
 * count as repeats. Ward's linkage by cosine is that of the rows at unit length.
 *
 * Single linkage, and Ward's of dense points, need memory in proportion to the input. The others
 * keep a table of distances, and are refused with the bytes needed where it cannot fit. */
SPECTRAL_API spectral_status spectral_dendrogram_create(spectral_context *ctx,
                                                        const spectral_matrix *data,
                                                        spectral_linkage linkage,
                                                        const spectral_options *options,
                                                        spectral_dendrogram **out);

/** Frees a dendrogram. */
SPECTRAL_API void spectral_dendrogram_free(spectral_dendrogram *dendrogram);

/** How many rows were clustered. */
SPECTRAL_API int64_t spectral_dendrogram_leaves(const spectral_dendrogram *dendrogram);

/** The merges by rising height, as SciPy lays them out: n - 1 rows of the two clusters (the lesser
 * first), their distance, and their number of leaves. Merge i makes the cluster n + i. */
SPECTRAL_API const spectral_matrix *
spectral_dendrogram_merges(const spectral_dendrogram *dendrogram);

/** Writes a label for each leaf after the first n - `k` merges: exactly `k` clusters, from 1 to n,
 * numbered by first appearance. It warns if a tie of heights makes that cut one of several. */
SPECTRAL_API spectral_status spectral_dendrogram_cut(spectral_context *ctx,
                                                     const spectral_dendrogram *dendrogram,
                                                     int64_t k, int32_t *labels);

/** The number of clusters after each merge up to `height`, itself included: the `k` that cuts the
 * dendrogram at that height. */
SPECTRAL_API int64_t spectral_dendrogram_count_at(const spectral_dendrogram *dendrogram,
                                                  double height);

SPECTRAL_END_DECLS
#endif
