/* Means and deviations of columns, over all rows or by cluster. */
#ifndef FEATURES_COLUMNS_H
#define FEATURES_COLUMNS_H

#include "data/matrix.h"

/* Weighted, over the values that are there. A column of gaps alone has zeros, and a constant one
 * a deviation of exactly 0. */
typedef struct column_moments {
    double *mean;
    double *deviation;
    int64_t gaps;
} column_moments;

spectral_status measure_columns(pool *owner, const spectral_matrix *points, column_moments *out);

/* Each cluster's weighted mean, dense and in double. Gaps count as `fill`, which is also the mean
 * of a cluster without rows; NULL is zeros. */
spectral_status cluster_means(spectral_context *ctx, const spectral_matrix *rows,
                              const int32_t *labels, int64_t count, const double *fill,
                              spectral_matrix **out);

#endif
