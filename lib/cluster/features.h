/* From the caller's rows or texts to the rows that are clustered. */
#ifndef CLUSTER_FEATURES_H
#define CLUSTER_FEATURES_H

#include "data/vectorizer.h"
#include "graph/shard.h"
#include "metrics/geometry.h"

#include <spectral/cluster.h>

/* The steps, in order, so that a model can repeat them. Each may be NULL. */
typedef struct feature_map {
    handle handle;
    const spectral_vectorizer *vectorizer;
    int64_t columns;
    const spectral_texts *names;
    double *means; /* these fill gaps */
    double *factors;
    const spectral_matrix *basis; /* columns x rank */
} feature_map;

typedef struct features {
    handle handle;
    const spectral_matrix *rows; /* may be the caller's own */
    const feature_map *map;
    bool by_cosine; /* only a row's direction counts */
} features;

spectral_status features_of_points(spectral_context *ctx, const spectral_matrix *points,
                                   const spectral_options *options, features **out);
/* The same for one shard's rows, whose `largest` and `has_gaps` are those of all. */
spectral_status features_of_shard(spectral_context *ctx, const shard *own,
                                  const spectral_matrix *points, const spectral_options *options,
                                  features **out);
spectral_status features_of_texts(spectral_context *ctx, const spectral_texts *texts,
                                  const spectral_options *options, features **out);

/* Fills, scales and projects rows that have the map's columns. */
spectral_status feature_map_apply(spectral_context *ctx, const feature_map *map,
                                  const spectral_matrix *points, spectral_matrix **out);

/* Puts the columns of `points` into the map's order, by name where both have names. */
spectral_status feature_map_align(spectral_context *ctx, const feature_map *map,
                                  const spectral_matrix *points, spectral_matrix **out);

/* Weighted, over the values that are there. A column of gaps alone has zeros, and a constant one
 * a deviation of exactly 0. */
typedef struct column_moments {
    double *mean;
    double *deviation;
    int64_t gaps;
} column_moments;

spectral_status measure_columns(pool *owner, const shard *own, const spectral_matrix *points,
                                column_moments *out);

/* Each cluster's weighted mean, dense and in double. Gaps count as `fill`, which is also the mean
 * of a cluster without rows; NULL is zeros. */
spectral_status cluster_means(spectral_context *ctx, const spectral_matrix *rows,
                              const int32_t *labels, int64_t count, const double *fill,
                              spectral_matrix **out);

/* NULL if the columns seem to be in one unit. Otherwise, for each column that mostly holds one
 * value, such as a category's, its range, and 0 for the others. */
spectral_status find_mixed_units(pool *owner, const shard *own, const spectral_matrix *points,
                                 double **ranges);

/* Whether dense rows are amounts of many things, and differ much in their overall size, as the
 * counts of samples do that were read to different depths. */
spectral_status rows_differ_in_size(spectral_context *ctx, const spectral_matrix *points,
                                    bool *differ);

/* The leading right singular vectors, as columns. There are fewer where the data's rank is less. */
spectral_status truncated_svd(spectral_context *ctx, const spectral_matrix *points, int64_t rank,
                              uint64_t seed, spectral_matrix **basis);

/* The product of dense or sparse rows and a dense matrix, in the rows' type. */
spectral_status project_rows(spectral_context *ctx, const spectral_matrix *rows,
                             const spectral_matrix *basis, spectral_matrix **out);

/* A spread_sample() of a matrix's rows, or of all shards' if `own` is not NULL. */
spectral_status sample_matrix(spectral_context *ctx, const shard *own,
                              const spectral_matrix *matrix, int64_t count, uint64_t seed,
                              spectral_matrix **out);

#endif
