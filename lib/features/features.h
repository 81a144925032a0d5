/* From the caller's rows or texts to the points that are clustered. */
#ifndef FEATURES_FEATURES_H
#define FEATURES_FEATURES_H

#include "features/columns.h"
#include "features/fit.h"
#include "features/map.h"
#include "features/storage.h"
#include "features/svd.h"
#include "metrics/geometry.h"

#include <spectral/cluster.h>
#include <spectral/features.h>

typedef struct spectral_features {
    handle handle;
    /* Every row after the map, as a model sees new rows; may be the caller's own. */
    const spectral_matrix *rows;
    /* The distinct rows, with weights, dequantized: what the graph is made of; may be `rows`. */
    const spectral_matrix *points;
    int32_t *point;    /* each row's point, or NULL where they are the same */
    int32_t *stand_in; /* NULL, or for each of `given_rows` one of `rows`; see features/counted.h */
    int64_t given_rows;
    const feature_map *map;
    /* Only a row's direction counts. Sparse points are then documents, and dense ones have length
     * 1, unless the method builds no graph of them. */
    bool by_cosine;
    const spectral_notes *notes; /* set by the public calls alone */
} features;

spectral_status features_of_points(spectral_context *ctx, const spectral_matrix *points,
                                   const spectral_options *options, features **out);
spectral_status features_of_texts(spectral_context *ctx, const spectral_texts *texts,
                                  const spectral_options *options, features **out);

/* The second half of features_of_points(), for a map that was fitted on other rows. */
spectral_status features_by_map(spectral_context *ctx, const feature_map *map,
                                const spectral_matrix *points, const spectral_options *options,
                                features **out);

/* Merges rows that have been through a map already. The result has no map. */
spectral_status features_of_mapped(spectral_context *ctx, const spectral_matrix *rows,
                                   bool by_cosine, features **out);

#endif
