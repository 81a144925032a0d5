#include "cluster/features.h"

#include "neighbors/neighbors.h"

/* Frequent words say little about topics, and there is no stop list. */
static const double CLUSTERING_IDF_POWER = 2;
/* Under such weights a document's nearest neighbours would be those that share one rare word. */
static const double NEIGHBOR_IDF_POWER = 0.5;
/* Documents share too few terms for k-means to make small cells of them, so KASP has an SVD. */
enum { KASP_RANK = 20 };

spectral_status sample_matrix(spectral_context *ctx, const shard *own,
                              const spectral_matrix *matrix, int64_t count, uint64_t seed,
                              spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *rows = spread_sample(&scratch, shard_total(own, matrix->rows), count, seed);
    if (!rows)
        return SPECTRAL_ERR_MEMORY;
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        rows[kept] = rows[i] - (int32_t)shard_first(own);
        kept += rows[kept] >= 0 && rows[kept] < matrix->rows;
    }
    spectral_status status = matrix_select_rows(ctx, matrix, rows, kept, matrix->type, out);
    return status ? status : shard_join_rows(ctx, own, out);
}

typedef struct transform {
    const feature_map *map;
    spectral_matrix *points;
} transform;

static void transform_range(void *job, int64_t begin, int64_t end, int worker)
{
    const transform *work = job;
    const spectral_matrix *points = work->points;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        void *values = row_values(points, row);
        for (int64_t i = 0; i < row_length(points, row); i++) {
            int64_t column = entry_column(points, row, i);
            double value = real_at(values, points->type, i);
            value = isnan(value) ? work->map->means[column] : value;
            real_put(values, points->type, i,
                     work->map->factors ? value * work->map->factors[column] : value);
        }
    }
}

static spectral_status fill_and_scale(spectral_context *ctx, const feature_map *map,
                                      const spectral_matrix *points, spectral_matrix **out)
{
    if (!points->has_gaps && !map->factors) {
        *out = handle_retain(points);
        return SPECTRAL_OK;
    }
    OWNED spectral_matrix *copy = NULL;
    spectral_status status =
        matrix_select_rows(ctx, points, NULL, points->rows, points->type, &copy);
    if (!status)
        status = parallel_for(ctx, copy->rows, 2 * mean_row_length(copy), transform_range,
                              &(transform){map, copy});
    if (status || (status = matrix_inspect(ctx, copy, false)))
        return status;
    *out = handle_retain(copy);
    return SPECTRAL_OK;
}

static spectral_status project_if(spectral_context *ctx, const spectral_matrix *rows,
                                  const spectral_matrix *basis, spectral_matrix **out)
{
    if (basis)
        return project_rows(ctx, rows, basis, out);
    *out = handle_retain(rows);
    return SPECTRAL_OK;
}

spectral_status feature_map_apply(spectral_context *ctx, const feature_map *map,
                                  const spectral_matrix *points, spectral_matrix **out)
{
    OWNED spectral_matrix *scaled = NULL;
    spectral_status status = fill_and_scale(ctx, map, points, &scaled);
    return status ? status : project_if(ctx, scaled, map->basis, out);
}

/* Completes the map with a basis if one is asked for, and applies it. */
static spectral_status features_create(spectral_context *ctx, feature_map *map,
                                       const spectral_matrix *points, bool by_cosine,
                                       const spectral_options *options, features **out)
{
    OWNED spectral_matrix *scaled = NULL;
    OWNED spectral_matrix *basis = NULL;
    OWNED spectral_matrix *rows = NULL;
    spectral_status status = fill_and_scale(ctx, map, points, &scaled);
    int64_t rank = option_int(ctx, options, SPECTRAL_OPT_SVD);
    if (!rank && by_cosine && option_is_set(options, SPECTRAL_OPT_METHOD) &&
        option_int(ctx, options, SPECTRAL_OPT_METHOD) == SPECTRAL_METHOD_KASP)
        rank = KASP_RANK;
    if (!status && rank) {
        stage_begin(ctx, "svd");
        status = truncated_svd(ctx, scaled, rank, option_seed(ctx, options), &basis);
    }
    if (status || (status = project_if(ctx, scaled, basis, &rows)))
        return status;
    if (basis)
        note_number(ctx, "svd_rank", (double)basis->columns);
    map->basis = handle_hold(&map->handle, basis);

    features *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    made->rows = handle_hold(&made->handle, rows);
    made->map = handle_hold(&made->handle, map);
    made->by_cosine = by_cosine;
    *out = made;
    return SPECTRAL_OK;
}

/* Sets the means where something needs them, and the factors where columns are to be scaled. */
static spectral_status fit_columns(spectral_context *ctx, const shard *own, feature_map *map,
                                   const spectral_matrix *points, bool by_cosine,
                                   const spectral_options *options)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t scaling = option_int(ctx, options, SPECTRAL_OPT_SCALING);
    double *ranges = NULL;
    spectral_status status = SPECTRAL_OK;
    /* A width or a radius of the caller's is in the data's own units. */
    bool measured =
        option_is_set(options, SPECTRAL_OPT_SIGMA) || option_is_set(options, SPECTRAL_OPT_EPSILON);
    if (!scaling && !by_cosine && !measured &&
        (status = find_mixed_units(&scratch, own, points, &ranges)))
        return status;
    bool scale = ranges || scaling == SPECTRAL_SCALING_STANDARD;
    note_text(ctx, "scaling", "%s",
              ranges  ? "standard: the columns were scaled, as their units seem to differ"
              : scale ? "standard"
                      : "none");
    if (!scale && !points->has_gaps && !option_int(ctx, options, SPECTRAL_OPT_KEEP_MODEL))
        return SPECTRAL_OK;

    column_moments moments;
    if ((status = measure_columns(&scratch, own, points, &moments)))
        return status;
    map->means = pool_adopt(&map->handle.pool, moments.mean);
    if (moments.gaps)
        warn(ctx, "%" PRId64 " missing values were filled with their column's mean", moments.gaps);
    if (!scale)
        return SPECTRAL_OK;
    map->factors = pool_adopt(&map->handle.pool, moments.deviation);
    for (int64_t column = 0; column < map->columns; column++) {
        double unit = MAX(moments.deviation[column], ranges ? ranges[column] : 0);
        map->factors[column] = unit > 0 ? 1 / unit : 1;
    }
    return SPECTRAL_OK;
}

spectral_status features_of_points(spectral_context *ctx, const spectral_matrix *points,
                                   const spectral_options *options, features **out)
{
    if (points->rows == 0 || points->columns == 0)
        return matrix_check_complete(ctx, points);
    return features_of_shard(ctx, NULL, points, options, out);
}

spectral_status features_of_shard(spectral_context *ctx, const shard *own,
                                  const spectral_matrix *points, const spectral_options *options,
                                  features **out)
{
    stage_begin(ctx, "features");
    OWNED feature_map *map = handle_create(ctx, sizeof *map);
    if (!map)
        return SPECTRAL_ERR_MEMORY;
    map->columns = points->columns;
    map->names = handle_hold(&map->handle, points->names);
    /* Rows that are mostly zeros list what they have, as documents do. Fuller ones are points,
     * however they are stored. */
    bool by_cosine = points->start && 3 * mean_row_length(points) < (double)points->columns;
    spectral_status status = fit_columns(ctx, own, map, points, by_cosine, options);
    return status ? status : features_create(ctx, map, points, by_cosine, options, out);
}

spectral_status features_of_texts(spectral_context *ctx, const spectral_texts *texts,
                                  const spectral_options *options, features **out)
{
    spectral_options derived = options_derive(options);
    bool every_pair = option_is_set(options, SPECTRAL_OPT_GRAPH)
                          ? option_int(ctx, options, SPECTRAL_OPT_GRAPH) == SPECTRAL_GRAPH_FULL
                          : !option_is_set(options, SPECTRAL_OPT_NEIGHBORS);
    if (!option_is_set(options, SPECTRAL_OPT_WEIGHTING))
        option_suggest(&derived, SPECTRAL_OPT_IDF_POWER,
                       every_pair ? CLUSTERING_IDF_POWER : NEIGHBOR_IDF_POWER);
    stage_begin(ctx, "terms");
    OWNED spectral_matrix *counts = NULL;
    OWNED spectral_matrix *vectors = NULL;
    OWNED spectral_vectorizer *vectorizer = NULL;
    spectral_status status = vectorizer_fit(ctx, texts, &derived, &counts, &vectorizer);
    if (status)
        return status;
    if (counts->columns == 0)
        return fail(ctx, SPECTRAL_ERR_DATA, "no document has a term");
    if ((status = vectorizer_weigh(ctx, vectorizer, counts, SPECTRAL_FLOAT32, &vectors)))
        return status;

    OWNED feature_map *map = handle_create(ctx, sizeof *map);
    if (!map)
        return SPECTRAL_ERR_MEMORY;
    map->vectorizer = handle_hold(&map->handle, vectorizer);
    map->columns = vectors->columns;
    return features_create(ctx, map, vectors, true, options, out);
}
