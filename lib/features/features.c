/* The stage as a whole: fit a map, apply it, merge equal rows, and dequantize. */
#include "features/features.h"

#include "features/dequantize.h"
#include "features/plan.h"
#include "neighbors/neighbors.h"

/* On the full graph, equal documents agree by themselves unless there are few others. */
enum { FEW_DOCUMENTS = 256 };

static void replace_points(features *data, const spectral_matrix *points)
{
    data->points = handle_replace(&data->handle, data->points, points);
}

static spectral_status normalize_points(spectral_context *ctx, features *data)
{
    OWNED spectral_matrix *directions = NULL;
    const spectral_matrix *points = data->points;
    spectral_status status =
        matrix_unit_rows(ctx, points, NULL, points->rows, points->type, &directions);
    if (!status)
        replace_points(data, directions);
    return status;
}

/* Equal rows would fill each other's lists of neighbours, so they become one point with the weight
 * of all. */
static spectral_status merge_points(spectral_context *ctx, bool every_pair, features *data)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *distinct = NULL;
    const spectral_matrix *points = data->points;
    duplicate_rows copies;
    stage_begin(ctx, "duplicates");
    spectral_status status = find_duplicate_rows(ctx, points, &scratch, &copies);
    if (status || !copies.group)
        return status;
    if (data->by_cosine && points->start && every_pair && copies.distinct >= FEW_DOCUMENTS)
        return SPECTRAL_OK;
    status = matrix_copy_rows(ctx, points, copies.first, copies.distinct, &distinct);
    if (status)
        return status;
    note_number(ctx, "distinct_rows", (double)copies.distinct);
    distinct->weights = pool_adopt(&distinct->handle.pool, copies.weight);
    data->point = pool_adopt(&data->handle.pool, copies.group);
    replace_points(data, distinct);
    return SPECTRAL_OK;
}

static spectral_status dequantize_points(spectral_context *ctx, features *data)
{
    OWNED spectral_matrix *copy = NULL;
    const spectral_matrix *points = data->points;
    spectral_status status =
        matrix_select_rows(ctx, points, NULL, points->rows, points->type, &copy);
    if (!status)
        status = dequantize(ctx, data->map->jitter, copy);
    if (!status)
        replace_points(data, copy);
    return status;
}

static spectral_status make_points(spectral_context *ctx, const feature_plan *plan,
                                   const feature_map *map, const spectral_matrix *rows,
                                   bool by_cosine, features **out)
{
    OWNED features *data = handle_create(ctx, sizeof *data);
    if (!data)
        return SPECTRAL_ERR_MEMORY;
    data->rows = handle_hold(&data->handle, rows);
    data->points = handle_hold(&data->handle, rows);
    data->map = handle_hold(&data->handle, map);
    data->by_cosine = by_cosine;
    spectral_status status = SPECTRAL_OK;
    if (plan->builds_graph && by_cosine && !rows->start)
        status = normalize_points(ctx, data);
    if (!status && plan->merges)
        status = merge_points(ctx, plan->every_pair, data);
    if (!status && map && map->jitter)
        status = dequantize_points(ctx, data);
    if (!status)
        *out = handle_retain(data);
    return status;
}

spectral_status features_of_mapped(spectral_context *ctx, const spectral_matrix *rows,
                                   bool by_cosine, features **out)
{
    feature_plan plan = feature_plan_read(ctx, NULL);
    return make_points(ctx, &plan, NULL, rows, by_cosine, out);
}

spectral_status features_by_map(spectral_context *ctx, const feature_map *map,
                                const spectral_matrix *points, const spectral_options *options,
                                features **out)
{
    OWNED spectral_matrix *rows = NULL;
    feature_plan plan = feature_plan_read(ctx, options);
    spectral_status status = feature_map_apply(ctx, map, points, &rows);
    return status ? status : make_points(ctx, &plan, map, rows, map->by_cosine, out);
}

spectral_status features_of_points(spectral_context *ctx, const spectral_matrix *points,
                                   const spectral_options *options, features **out)
{
    OWNED feature_map *map = NULL;
    spectral_status status = feature_map_fit(ctx, points, points->rows, options, &map);
    if (status)
        return status;
    if (map->gaps)
        warn(ctx, "%" PRId64 " missing values were filled from similar rows", map->gaps);
    return features_by_map(ctx, map, points, options, out);
}

spectral_status features_of_texts(spectral_context *ctx, const spectral_texts *texts,
                                  const spectral_options *options, features **out)
{
    OWNED spectral_matrix *vectors = NULL;
    OWNED feature_map *map = NULL;
    spectral_status status = feature_map_fit_texts(ctx, texts, options, &vectors, &map);
    return status ? status : features_by_map(ctx, map, vectors, options, out);
}
