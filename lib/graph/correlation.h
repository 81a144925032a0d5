#ifndef GRAPH_CORRELATION_H
#define GRAPH_CORRELATION_H

#include "data/matrix.h"

/* Pearson's correlation of each pair of columns, over those of the listed rows (the first `count`
 * if `rows` is NULL) that have both. It is 0 where either column is constant on those rows.
 * `overlap`, which may be NULL, gets their number, or their weight if rows have weights. Both
 * results are columns x columns, and exactly symmetric. */
spectral_status correlate_columns(spectral_context *ctx, const spectral_matrix *data,
                                  const int32_t *rows, int64_t count, double *correlation,
                                  double *overlap);

#endif
