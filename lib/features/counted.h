/* Rows of weight 0 take no part, and get the results of the nearest row that does. */
#ifndef FEATURES_COUNTED_H
#define FEATURES_COUNTED_H

#include "features/features.h"

/* As features_of_points(). If some rows weigh 0, the features are those of the others, and have a
 * `stand_in` for each row that was given. */
spectral_status features_of_counted_rows(spectral_context *ctx, const spectral_matrix *points,
                                         const spectral_options *options, features **out);

/* Extends values for the features' rows, or their numbers if `values` is NULL, to the given rows.
 * NULL is SPECTRAL_ERR_MEMORY. */
int32_t *spread_to_given_rows(pool *owner, const features *data, const int32_t *values);

static inline int64_t given_rows(const features *data)
{
    return data->stand_in ? data->given_rows : data->rows->rows;
}

#endif
