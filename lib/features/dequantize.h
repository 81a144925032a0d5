/* Filling the space between the levels of a column of few values. */
#ifndef FEATURES_DEQUANTIZE_H
#define FEATURES_DEQUANTIZE_H

#include "features/survey.h"

/* With more columns than this, neighbours differ in so many that no single one parts them. */
enum { MOST_DEQUANTIZED_COLUMNS = 64 };

/* Each column's width of noise after `factors`, which may be NULL; or NULL if no column needs any.
 * It needs find_structure(). */
spectral_status choose_jitter(pool *owner, const table_survey *survey, const double *factors,
                              double **widths);

/* Adds the noise to dense rows, in place. */
spectral_status dequantize(spectral_context *ctx, const double *widths, spectral_matrix *points);

#endif
