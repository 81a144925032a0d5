/* Distances that the caller gives: a square matrix, or the pairs in one row or column. */
#ifndef METRICS_GIVEN_H
#define METRICS_GIVEN_H

#include "data/matrix.h"

/* Refuses another shape, a negative distance and asymmetry, and counts the items. */
spectral_status given_check(spectral_context *ctx, const spectral_matrix *distances,
                            int64_t *items);

/* The distances from one item to `count` others, and 0 to itself. */
void given_read(const spectral_matrix *distances, int64_t item, const int32_t *others,
                int64_t count, double *out);

#endif
