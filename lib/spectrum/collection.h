/* Training and evaluating a classifier on labelled graphs, of which a class may have many. */
#ifndef SPECTRUM_COLLECTION_H
#define SPECTRUM_COLLECTION_H

#include "spectrum/classifier.h"

/* The graphs of the classes that have at least `least_size`, and the names of the old classes and
 * then of those. If the source's graphs have no labels, each is a class. */
spectral_status collection_choose(pool *owner, const spectral_classifier *old,
                                  const group_source *source, int64_t least_size,
                                  labelled_graphs *graphs, spectral_texts **names);

/* The old classes and then these, without names, and with a trial if `tried`. */
spectral_status collection_learn(spectral_context *ctx, const spectral_classifier *old,
                                 const group_source *source, const labelled_graphs *added,
                                 bool tried, spectral_classifier **out);

/* Judges each graph by a classifier that was trained on the other folds, or on all graphs if
 * `folds` is 1. Every class has 2 graphs or more. It fills the samples and the verdicts of `asked`,
 * which `owner` holds, and lists their true classes. */
spectral_status collection_cross_validate(handle *owner, const spectral_classifier *empty,
                                          const labelled_graphs *all, int64_t folds, inquiry *asked,
                                          int32_t *truth);

#endif
