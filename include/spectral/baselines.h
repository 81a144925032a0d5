/** @file
 * What Borkowski et al. (2023) compare their classifiers with, and their diagnosis of why
 * eigenvectors fail on short texts.
 */
#ifndef SPECTRAL_BASELINES_H
#define SPECTRAL_BASELINES_H

#include <spectral/classifier.h>
#include <spectral/cluster.h>

SPECTRAL_BEGIN_DECLS

/** The scores of each baseline under each preset. */
typedef struct spectral_baselines spectral_baselines;

/** A way to label single rows by their eigenvectors. */
typedef int32_t spectral_baseline;
/** Values of #spectral_baseline. The first four are scored on the rows that named the clusters, so
 * their error is the clusters' impurity. */
enum {
    /** As many clusters as classes; each takes its commonest class, the first of a tie. */
    SPECTRAL_BASELINE_NATURAL = 1,
    SPECTRAL_BASELINE_CLUSTERS_2 = 2, /**< The same with twice as many clusters. */
    SPECTRAL_BASELINE_CLUSTERS_4 = 3, /**< With 4 times as many. */
    SPECTRAL_BASELINE_CLUSTERS_8 = 4, /**< With 8 times as many. */
    /** A CART decision tree (Gini) on the embedding of all rows, scored on the rows that it was not
     * trained on: a third, or #SPECTRAL_OPT_TEST_SHARE. Equal rows stay on one side. */
    SPECTRAL_BASELINE_TREE = 5
};

/** Options for the baselines. */
enum {
    SPECTRAL_OPT_BASELINE_ROWS = 850,  /**< Larger data is sampled down to so many rows. */
    SPECTRAL_OPT_TREE_COMPLEXITY = 851 /**< What a split of the tree must gain to stay. */
};

/** A baseline's name, such as "natural"; NULL if there is no such baseline. */
SPECTRAL_API const char *spectral_baseline_name(spectral_baseline baseline);

/** Scores the baselines on classes of documents or points, under all ten presets or under
 * #SPECTRAL_OPT_PRESET. Classes below #SPECTRAL_OPT_MIN_CLASS_SIZE, 15 by default, are left out.
 *
 * All presets together take three solves, each of 8 vectors a class. The presets with an SVD take
 * time quadratic in the rows, which is why large data is sampled. */
SPECTRAL_API spectral_status spectral_baselines_evaluate(spectral_context *ctx,
                                                         const spectral_groups *classes,
                                                         const spectral_options *options,
                                                         spectral_baselines **out);

/** Frees the scores. */
SPECTRAL_API void spectral_baselines_free(spectral_baselines *baselines);

/** The share of rows that got a wrong class. NaN if that preset was not run. */
SPECTRAL_API double spectral_baselines_error(const spectral_baselines *baselines, int32_t preset,
                                             spectral_baseline baseline);

/** The macro F1. NaN if that preset was not run. */
SPECTRAL_API double spectral_baselines_f1(const spectral_baselines *baselines, int32_t preset,
                                          spectral_baseline baseline);

/** The confusion matrix, sparse: entry (i, j) counts the rows of group i that were given group j.
 * NULL if that preset was not run. */
SPECTRAL_API const spectral_matrix *
spectral_baselines_confusion(const spectral_baselines *baselines, int32_t preset,
                             spectral_baseline baseline);

/** Tells how far each column of a dense matrix, such as spectral_eigenpairs_vectors(), is
 * concentrated in a few elements, in O(n log n) a column.
 *
 * An element's mass is its square, over the sum of its column's squares. Each result has one entry
 * for each column, and is 0 for a column of zeros. `largest` is the greatest mass. `half_count` is
 * the least number of elements that hold half the mass. `half_spread` is the standard deviation of
 * the masses of those heaviest elements, with their count as the divisor, over their mean. */
SPECTRAL_API spectral_status spectral_eigenvectors_mass(spectral_context *ctx,
                                                        const spectral_matrix *vectors,
                                                        double *largest, int64_t *half_count,
                                                        double *half_spread);

SPECTRAL_END_DECLS
#endif
