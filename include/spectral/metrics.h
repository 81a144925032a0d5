/** @file
 * Scores for labelings: against known labels, or against the distances between the rows.
 */
#ifndef SPECTRAL_METRICS_H
#define SPECTRAL_METRICS_H

#include <spectral/options.h>

SPECTRAL_BEGIN_DECLS

/** A way to score labels against the truth. */
typedef int32_t spectral_score;
/** Values of #spectral_score. The first three do not depend on how clusters are numbered. */
enum {
    /** The adjusted Rand index: 1 for the same partition, near 0 for a random one. */
    SPECTRAL_SCORE_ARI = 1,
    /** Mutual information over the mean of the two entropies; 1 if both are 0. */
    SPECTRAL_SCORE_NMI = 2,
    /** The share of rows that agree under the best one-to-one matching of clusters to classes. */
    SPECTRAL_SCORE_MATCHED_ACCURACY = 3,
    /** The share of rows whose label is not the true one. */
    SPECTRAL_SCORE_ERROR_RATE = 4,
    /** The mean of 2 TP / (2 TP + FP + FN) over each label that occurs on either side. */
    SPECTRAL_SCORE_MACRO_F1 = 5
};

/** Scores `count` labels, at least 1, against as many true ones. Every int32_t is a label like any
 * other. Memory is O(count) however many labels differ, and so is time but for the matching. */
SPECTRAL_API spectral_status spectral_labels_score(spectral_context *ctx, int64_t count,
                                                   const int32_t *truth, const int32_t *labels,
                                                   spectral_score score, double *value);

/** The confusion matrix, sparse: entry (i, j) counts the rows of true label i that got the label j.
 * It is square, and its size is the greatest label of either side, plus 1. Labels may not be
 * negative. */
SPECTRAL_API spectral_status spectral_labels_confusion(spectral_context *ctx, int64_t count,
                                                       const int32_t *truth, const int32_t *labels,
                                                       spectral_matrix **out);

/** The mean over the rows of (b - a) / max(a, b), where a is a row's mean distance to the rest of
 * its cluster and b its least mean distance to another cluster. A row alone in its cluster scores
 * 0, and so does a single cluster. Row weights count as repeats.
 *
 * It is exact up to 10,000 rows. Past that it is estimated from a seeded sample, and the note
 * "silhouette" says so. */
SPECTRAL_API spectral_status spectral_labels_silhouette(
    spectral_context *ctx, const spectral_matrix *points, spectral_metric metric,
    const int32_t *labels, const spectral_options *options, double *value);

SPECTRAL_END_DECLS
#endif
