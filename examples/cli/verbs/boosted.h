/* Similarities between questions from boosted trees, through XGBoost. */
#ifndef CLI_BOOSTED_H
#define CLI_BOOSTED_H

#include "command.h"

/* Loads XGBoost, or dies. Returns a callback, and sets its `user`.
 *
 * It predicts each question from the others. Entry (i, j) is the root of the share of question i's
 * variance that splits on question j explain, which puts it on the scale of a correlation. */
spectral_item_similarity_fn *boosted_open(command *cmd, const spectral_matrix *answers,
                                          void **user);

#endif
