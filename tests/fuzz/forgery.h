/* For the fuzzers of saved models. */
#ifndef FUZZ_FORGERY_H
#define FUZZ_FORGERY_H

#include "harness.h"

enum { SAMPLE_ROWS = 4 };

/* Gives the input the right kind, size and checksum, as a forger would, so that the checks behind
 * them are reached, and hands it to `load_and_use`. */
int fuzz_model(spectral_model_kind kind, const uint8_t *data, size_t size,
               void (*load_and_use)(spectral_context *, const spectral_bytes *));

/* Data to use a model on. The points have `columns` columns if that is a sensible count. */
const spectral_texts *sample_texts(void);
spectral_matrix *sample_points(int64_t columns);
/* With the columns of the stored models of a table. */
const spectral_table *sample_table(void);

#endif
