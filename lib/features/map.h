/* What was done to the training rows, so that a model can repeat it. */
#ifndef FEATURES_MAP_H
#define FEATURES_MAP_H

#include "data/vectorizer.h"
#include "features/storage.h"

/* Model files hold these numbers, and those of row_storage. */
typedef enum row_transform {
    TRANSFORM_COLUMNS, /* times `factors`, if there are any */
    TRANSFORM_TERMS,   /* weigh_terms() by `factors` */
    TRANSFORM_COUNTS   /* normalize_counts() to `depth` */
} row_transform;

/* The steps, in order. Each pointer may be NULL. */
typedef struct feature_map {
    handle handle;
    const spectral_vectorizer *vectorizer;
    int64_t columns;
    const spectral_texts *names;
    const spectral_matrix *donors; /* these fill gaps, or else the means do */
    double *means;
    row_storage storage;
    row_transform transform;
    double *factors;
    double depth;
    const spectral_matrix *basis; /* columns x rank */
    double *center;               /* subtracted after the basis; rows then get length 1 */

    /* These concern the training rows alone, and are not saved. */
    bool by_cosine;
    double *jitter; /* each column's width of noise in dequantize() */
    int64_t gaps;
} feature_map;

/* A copy with each column times its factor. */
spectral_status scale_columns(spectral_context *ctx, const spectral_matrix *rows,
                              const double *factors, spectral_matrix **out);

/* Fills, transforms and projects rows that have the map's columns. */
spectral_status feature_map_apply(spectral_context *ctx, const feature_map *map,
                                  const spectral_matrix *points, spectral_matrix **out);

/* Puts the columns of `points` into the map's order, by name where both have names. */
spectral_status feature_map_align(spectral_context *ctx, const feature_map *map,
                                  const spectral_matrix *points, spectral_matrix **out);

#endif
