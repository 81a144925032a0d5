/** @file
 * Grouping the questions of an exam or a questionnaire by how students answer them.
 *
 * Questions are a graph's vertices. A grouping is judged by holding out a few questions, and
 * predicting each student's mean on them: as the average, over those questions, of the student's
 * mean on the other questions of the same cluster. Clusters come from some students, and the
 * squared error from others.
 */
#ifndef SPECTRAL_ITEMS_H
#define SPECTRAL_ITEMS_H

#include <spectral/cluster.h>

SPECTRAL_BEGIN_DECLS

/** A cluster for each question, and how well the clusters predict. */
typedef struct spectral_items spectral_items;

/** Options for questions. */
enum {
    SPECTRAL_OPT_HELD_QUESTIONS = 1000,   /**< How many questions a trial holds out. */
    SPECTRAL_OPT_STUDENT_FOLDS = 1001,    /**< The number of folds of students. */
    SPECTRAL_OPT_TRIALS = 1002,           /**< How many sets of questions each fold holds out. */
    SPECTRAL_OPT_ADJUST_DIFFICULTY = 1003 /**< Subtract each question's mean before predicting. */
};

/** A way to group the questions. */
typedef int32_t spectral_grouping;
/** Values of #spectral_grouping. */
enum {
    SPECTRAL_GROUPING_CLUSTERS = 1, /**< The clusters that the library finds. */
    SPECTRAL_GROUPING_TOPICS = 2,   /**< The caller's topics. */
    SPECTRAL_GROUPING_SINGLE = 3    /**< All questions in one cluster. */
};

/** Measures similarities from `count` of the students, whose rows of the answers are `students`.
 * It fills `similarity`, which is questions x questions and starts as zeros, and returns 0, or
 * anything else to fail. The two directions' magnitudes are averaged. It is called once a fold and
 * once for all students, and must not use the call's context. */
typedef int32_t spectral_item_similarity_fn(void *user, int64_t count, const int32_t *students,
                                            double *similarity);

/** Clusters the columns of `answers`, which has a row for each student and may have gaps.
 *
 * `topics` is NULL, or a topic for each question, from 0 to questions - 1, or -1 for none.
 * `similarity` is NULL for the magnitude of the pairwise-complete correlation. Either way, pairs
 * that few students share are shrunk towards what one common factor predicts.
 *
 * Cross-validation chooses the count, from 2 up, if `k` is #SPECTRAL_AUTO, and it chooses among
 * the full graph and connected k-nearest and ε graphs. Where the similarities' eigenvalues show a
 * count beyond doubt, no lower one is chosen. #SPECTRAL_OPT_MIN_CLUSTERS,
 * #SPECTRAL_OPT_MAX_CLUSTERS, #SPECTRAL_OPT_GRAPH, #SPECTRAL_OPT_NEIGHBORS and
 * #SPECTRAL_OPT_EPSILON narrow the choice. A question whose answers do not vary is set aside with
 * a warning; at least 3 questions and 4 students must remain. O(students x questions²). */
SPECTRAL_API spectral_status spectral_items_cluster(spectral_context *ctx,
                                                    const spectral_matrix *answers,
                                                    const int32_t *topics, int64_t k,
                                                    spectral_item_similarity_fn *similarity,
                                                    void *user, const spectral_options *options,
                                                    spectral_items **out);

/** Frees a result. */
SPECTRAL_API void spectral_items_free(spectral_items *items);

/** The number of clusters. */
SPECTRAL_API int64_t spectral_items_count(const spectral_items *items);

/** Each question's cluster, numbered by first appearance; -1 if it was set aside. */
SPECTRAL_API const int32_t *spectral_items_labels(const spectral_items *items);

/** For each question, 1 if it is reverse-scored (it correlates negatively with the questions most
 * like it), and 0 if not. The answers to such a question are mirrored within their range before
 * they are averaged. */
SPECTRAL_API const uint8_t *spectral_items_reversed(const spectral_items *items);

/** The similarities that were clustered: questions x questions, with NaN on the diagonal and for
 * a question that was set aside. */
SPECTRAL_API const double *spectral_items_similarities(const spectral_items *items);

/** A grouping's held-out mean squared error, less that of `baseline` unless that is 0. If `margin`
 * is not NULL, it gets half the width of the 95% interval. Both are NaN for topics that were not
 * given, and if too few students could be scored. */
SPECTRAL_API double spectral_items_error(const spectral_items *items, spectral_grouping grouping,
                                         spectral_grouping baseline, double *margin);

/** Says in plain English which differences between the errors are significant. */
SPECTRAL_API const char *spectral_items_verdict(const spectral_items *items);

/** What cross-validation tried, a row for each candidate. The columns are the number of clusters,
 * the neighbours (0 unless it is a k-nearest graph), ε (0 unless it is an ε graph) and the error.
 */
SPECTRAL_API const spectral_matrix *spectral_items_candidates(const spectral_items *items);

SPECTRAL_END_DECLS
#endif
