/** @file
 * Classifiers that assign a whole group of documents, points or vertices to a class.
 *
 * All methods but the centroid use only the similarities inside a group, so groups need share no
 * vocabulary or columns with the classes. A classifier holds no documents.
 */
#ifndef SPECTRAL_CLASSIFIER_H
#define SPECTRAL_CLASSIFIER_H

#include <spectral/curve.h>
#include <spectral/model.h>

SPECTRAL_BEGIN_DECLS

/** A trained model of some classes. */
typedef struct spectral_classifier spectral_classifier;

/** A classifier's results for a list of groups: one verdict for each. */
typedef struct spectral_verdicts spectral_verdicts;

/** Scores of the methods on labelled data: one row for each group size and method. */
typedef struct spectral_evaluation spectral_evaluation;

/** Options for training and evaluation. */
enum {
    SPECTRAL_OPT_MIN_CLASS_SIZE = 802,   /**< Classes with fewer rows are left out. */
    SPECTRAL_OPT_DRAWS = 803,            /**< Test groups drawn from each class, at each size. */
    SPECTRAL_OPT_PROTOCOL = 804,         /**< Whether an evaluation holds its test rows out. */
    SPECTRAL_OPT_GROUP_SIZE = 805,       /**< The rows in an evaluation's groups. */
    SPECTRAL_OPT_GROUP_SHARE = 806,      /**< The same, as a share of the rows to draw from. */
    SPECTRAL_OPT_TEST_SHARE = 807,       /**< The share of each class that is held out. */
    SPECTRAL_OPT_WITH_REPLACEMENT = 808, /**< Whether a group may hold a row twice. */
    SPECTRAL_OPT_WORD_ORDER = 809, /**< Whether the calibrated method uses the order of words. */
    SPECTRAL_OPT_FOLDS = 810       /**< The folds in the cross-validation of labelled graphs. */
};

/** Values of #SPECTRAL_OPT_PROTOCOL. */
enum {
    /** Groups are drawn from rows that training never saw; equal rows stay on one side. */
    SPECTRAL_PROTOCOL_HELD_OUT = 1,
    /** Groups are drawn from the training rows, so the scores are optimistic. */
    SPECTRAL_PROTOCOL_PAPER = 2
};

/** How far a verdict rests on estimates. */
enum {
    SPECTRAL_VERDICT_EXACT = 1,     /**< Nothing was estimated. */
    SPECTRAL_VERDICT_CERTIFIED = 2, /**< Bounds prove that exact curves give the same class. */
    SPECTRAL_VERDICT_ESTIMATED = 3  /**< Exact curves might give another class. */
};

/** Bits of a verdict's flags. */
enum {
    /** The margin is within the curves' error, or the runner-up is over half as probable. */
    SPECTRAL_VERDICT_TOO_CLOSE = 1,
    /** None of these: the group is unlike every class, or has no words. */
    SPECTRAL_VERDICT_NONE = 2,
    /** The rows clearly come from several classes. Only the centroid can see this. */
    SPECTRAL_VERDICT_MIXED = 4,
    /** The group is larger than the calibrated method's largest training sample, so subsamples of
     * it were compared. */
    SPECTRAL_VERDICT_BEYOND_LADDER = 8
};

/** Trains a classifier, with one class a group, or one for each label of
 * spectral_groups_with_labels().
 *
 * With #SPECTRAL_OPT_CLASSIFIER set, it serves that method; otherwise all that suit the data. It
 * keeps the text and graph options, and applies them to the groups that it is asked about.
 * Training tries each method on held-out rows, which gives the probabilities, the limit for "none
 * of these" and the automatic choice. A classifier for one curve method alone skips that trial,
 * unless #SPECTRAL_OPT_DRAWS is set. A class needs 2 rows, or 1 for the centroid alone.
 *
 * From labelled graphs, the curve methods learn each class's mean curve, the centroid its mean
 * descriptor, and the calibrated method a kernel ridge regression on the descriptors. The trial
 * leaves out one graph at a time. There may be 4,096 classes, and a graph may have one vertex. */
SPECTRAL_API spectral_status spectral_classifier_train(spectral_context *ctx,
                                                       const spectral_groups *classes,
                                                       const spectral_options *options,
                                                       spectral_classifier **out);

/** A new classifier with more classes after the old ones, which are not trained again. For a
 * classifier of labelled graphs, the regression is fitted again from the descriptors that it holds,
 * and graphs without labels are one class each. */
SPECTRAL_API spectral_status spectral_classifier_add(spectral_context *ctx,
                                                     const spectral_classifier *classifier,
                                                     const spectral_groups *classes,
                                                     const spectral_options *options,
                                                     spectral_classifier **out);

/** Saves a classifier. If it serves the centroid method, the bytes reveal each class's terms and
 * their mean weights; otherwise they hold no term but the stop words. One of labelled graphs holds
 * the descriptors of up to 4,096 of them, unless it serves a curve method alone. */
SPECTRAL_API spectral_status spectral_classifier_save(spectral_context *ctx,
                                                      const spectral_classifier *classifier,
                                                      spectral_bytes **out);

/** Loads what spectral_classifier_save() made. */
SPECTRAL_API spectral_status spectral_classifier_load(spectral_context *ctx,
                                                      const spectral_bytes *bytes,
                                                      spectral_classifier **out);

/** Frees a classifier. */
SPECTRAL_API void spectral_classifier_free(spectral_classifier *classifier);

/** The classes' names, in the order that numbers them. */
SPECTRAL_API const spectral_texts *
spectral_classifier_class_names(const spectral_classifier *classifier);

/** What the classifier was trained on: a `SPECTRAL_GROUPS_` constant. */
SPECTRAL_API int32_t spectral_classifier_input(const spectral_classifier *classifier);

/** How many labelled graphs it has learnt from; 0 if each class was one group. */
SPECTRAL_API int64_t spectral_classifier_graph_count(const spectral_classifier *classifier);

/** How many columns the training points had; 0 for texts and graphs, and without the centroid
 * method. */
SPECTRAL_API int64_t spectral_classifier_columns(const spectral_classifier *classifier);

/** The names of the training points' columns; NULL if they had none. */
SPECTRAL_API const spectral_texts *
spectral_classifier_column_names(const spectral_classifier *classifier);

/** 1 if the classifier can be asked for this method. */
SPECTRAL_API int32_t spectral_classifier_serves(const spectral_classifier *classifier,
                                                spectral_classifier_method method);

/** The share of held-out groups of about this size that the method got wrong in training; NaN if
 * it was not tried. For labelled graphs the size does not matter. */
SPECTRAL_API double spectral_classifier_trial_error(const spectral_classifier *classifier,
                                                    spectral_classifier_method method,
                                                    int64_t group_size);

/** The curve of one class. */
SPECTRAL_API spectral_status spectral_classifier_curve(spectral_context *ctx,
                                                       const spectral_classifier *classifier,
                                                       int64_t class_index,
                                                       spectral_classifier_method method,
                                                       spectral_curve **out);

/** The curve of one group as the classifier sees it: with the similarity of its classes. */
SPECTRAL_API spectral_status spectral_classifier_group_curve(
    spectral_context *ctx, const spectral_classifier *classifier, const spectral_groups *groups,
    int64_t group, spectral_classifier_method method, const spectral_options *options,
    spectral_curve **out);

/** Classifies each group. A group of one row can be classified by the centroid alone. */
SPECTRAL_API spectral_status spectral_classify(spectral_context *ctx,
                                               const spectral_classifier *classifier,
                                               const spectral_groups *groups,
                                               const spectral_options *options,
                                               spectral_verdicts **out);

/** Frees verdicts. */
SPECTRAL_API void spectral_verdicts_free(spectral_verdicts *verdicts);

/** How many verdicts there are: one a group. */
SPECTRAL_API int64_t spectral_verdicts_count(const spectral_verdicts *verdicts);

/** Each group's class, or -1 for none of these. A curve method that was asked for by name gives
 * the nearest class to every group that has words, and only sets the flag. */
SPECTRAL_API const int32_t *spectral_verdicts_classes(const spectral_verdicts *verdicts);

/** Each group's nearest class; a tie goes to the first. */
SPECTRAL_API const int32_t *spectral_verdicts_nearest(const spectral_verdicts *verdicts);

/** The distance from each group to each class, group after group, in its method's units. */
SPECTRAL_API const double *spectral_verdicts_distances(const spectral_verdicts *verdicts);

/** Each class's probability, if the group is of one of them and all are as likely beforehand (for
 * the calibrated method on labelled graphs, as frequent as in training); laid out as the distances.
 * NaN where training made no trial, and for a curve method where the group is over 4 times as large
 * as any that was tried. */
SPECTRAL_API const double *spectral_verdicts_probabilities(const spectral_verdicts *verdicts);

/** How much farther the second class is than the nearest; infinite with one class. */
SPECTRAL_API const double *spectral_verdicts_margins(const spectral_verdicts *verdicts);

/** The #spectral_classifier_method that gave each verdict. */
SPECTRAL_API const int32_t *spectral_verdicts_methods(const spectral_verdicts *verdicts);

/** Whether each verdict is exact, certified or estimated. */
SPECTRAL_API const int32_t *spectral_verdicts_certainties(const spectral_verdicts *verdicts);

/** Each verdict's flags. */
SPECTRAL_API const int32_t *spectral_verdicts_flags(const spectral_verdicts *verdicts);

/** Trains on labelled rows, draws groups from each class, and scores the verdicts of every method
 * that suits the data, or of #SPECTRAL_OPT_CLASSIFIER. The notes name each choice.
 * Labelled graphs are cross-validated in #SPECTRAL_OPT_FOLDS stratified folds instead, without the
 * classes of one graph. */
SPECTRAL_API spectral_status spectral_classifier_evaluate(spectral_context *ctx,
                                                          const spectral_groups *classes,
                                                          const spectral_options *options,
                                                          spectral_evaluation **out);

/** Frees an evaluation. */
SPECTRAL_API void spectral_evaluation_free(spectral_evaluation *evaluation);

/** The names of the classes that took part. */
SPECTRAL_API const spectral_texts *
spectral_evaluation_class_names(const spectral_evaluation *evaluation);

/** How many rows the evaluation has. */
SPECTRAL_API int64_t spectral_evaluation_count(const spectral_evaluation *evaluation);

/** Each row's #spectral_classifier_method. */
SPECTRAL_API const int32_t *spectral_evaluation_methods(const spectral_evaluation *evaluation);

/** Each row's group size; the mean size where it is a share of the class. */
SPECTRAL_API const double *spectral_evaluation_sizes(const spectral_evaluation *evaluation);

/** Each row's share of groups whose nearest class was not their own. */
SPECTRAL_API const double *spectral_evaluation_errors(const spectral_evaluation *evaluation);

/** Each row's macro F1, over the classes that groups were drawn from or given. */
SPECTRAL_API const double *spectral_evaluation_f1(const spectral_evaluation *evaluation);

/** Each row's expected calibration error: the mean gap between the nearest class's probability and
 * how often it was right, over ten bins of probability. NaN without probabilities. */
SPECTRAL_API const double *spectral_evaluation_calibration(const spectral_evaluation *evaluation);

/** Each row's share of groups that were flagged as none of these, or as mixed. */
SPECTRAL_API const double *spectral_evaluation_false_alarms(const spectral_evaluation *evaluation);

/** A row's confusion matrix: entry `i * classes + j` counts the groups of class i that were nearest
 * to class j. NULL if there is no such row. */
SPECTRAL_API const int64_t *spectral_evaluation_confusion(const spectral_evaluation *evaluation,
                                                          int64_t row);

SPECTRAL_END_DECLS
#endif
