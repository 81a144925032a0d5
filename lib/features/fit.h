/* Choosing the steps of a feature map from the data. */
#ifndef FEATURES_FIT_H
#define FEATURES_FIT_H

#include "features/map.h"

/* Makes every decision from these rows, which may be a sample of the map's `population`. */
spectral_status feature_map_fit(spectral_context *ctx, const spectral_matrix *rows,
                                int64_t population, const spectral_options *options,
                                feature_map **out);

/* Also gives the documents' vectors, which the map is then to be applied to. */
spectral_status feature_map_fit_texts(spectral_context *ctx, const spectral_texts *texts,
                                      const spectral_options *options, spectral_matrix **vectors,
                                      feature_map **out);

#endif
