/* The calls of spectral/features.h. */
#include "features/counted.h"

/* The part of the features that a caller sees. `input` may be a view, and so must not be kept. */
static spectral_status publish(spectral_context *ctx, const features *data,
                               const spectral_matrix *input, const spectral_options *options,
                               spectral_features **out)
{
    OWNED spectral_matrix *copy = NULL;
    OWNED spectral_features *result = handle_create(ctx, sizeof *result);
    if (!result)
        return SPECTRAL_ERR_MEMORY;
    int64_t rows = data->rows->rows;
    spectral_status status = SPECTRAL_OK;
    if (input && data->points == input)
        status = matrix_copy_rows(ctx, input, NULL, rows, &copy);
    if (status)
        return status;
    result->points = handle_hold(&result->handle, copy ? copy : data->points);
    result->point = spread_to_given_rows(&result->handle.pool, data, data->point);
    if (!result->point)
        return SPECTRAL_ERR_MEMORY;
    options_warn_unused(ctx, options, TOPIC(TEXT));
    result->notes = notes_keep(&result->handle.pool);
    if (!result->notes)
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(result);
    return SPECTRAL_OK;
}

spectral_status spectral_features_from_points(spectral_context *ctx, const spectral_matrix *rows,
                                              const spectral_options *options,
                                              spectral_features **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, rows);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED features *data = NULL;
    status = features_of_counted_rows(ctx, rows, options, &data);
    return status ? status : publish(ctx, data, rows, options, out);
}

spectral_status spectral_features_from_texts(spectral_context *ctx, const spectral_texts *texts,
                                             const spectral_options *options,
                                             spectral_features **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, texts);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED features *data = NULL;
    status = features_of_texts(ctx, texts, options, &data);
    return status ? status : publish(ctx, data, NULL, options, out);
}

void spectral_features_free(spectral_features *result)
{
    handle_release(result);
}

const spectral_matrix *spectral_features_points(const spectral_features *result)
{
    return result->points;
}

const int32_t *spectral_features_row_points(const spectral_features *result)
{
    return result->point;
}

const spectral_notes *spectral_features_notes(const spectral_features *result)
{
    return result->notes;
}
