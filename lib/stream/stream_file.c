/* Saving a stream, and resuming it. Its model or classifier is a whole model file within. */
#include "stream/stream.h"

static const int64_t MOST_STREAM_ROWS = INT64_C(1) << 60;

typedef struct saved_stream {
    handle handle;
    const spectral_chunked *stream;
    const spectral_bytes *model; /* while saving; NULL if there is none yet */
} saved_stream;

static bool matches_features(const spectral_chunked *stream)
{
    return stream->matching == SPECTRAL_MATCHING_FEATURES;
}

static void put_options(archive_writer *to, const spectral_options *options)
{
    for (int i = 0; i < option_count; i++) {
        const option_value *value = &options->value[i];
        if (value->source == OPTION_UNSET)
            continue;
        archive_put_int(to, option_rows[i].key);
        if (option_rows[i].type == SPECTRAL_OPTION_MATRIX)
            archive_put_matrix(to, value->object);
        else if (option_rows[i].type == SPECTRAL_OPTION_TEXTS)
            archive_put_texts(to, value->object);
        else
            archive_put_real(to, value->number);
    }
    archive_put_int(to, 0);
}

static void put_stream(archive_writer *to, const void *whole)
{
    const saved_stream *saved = whole;
    const stream_state *state = saved->stream->state;
    archive_put_int(to, saved->stream->k);
    archive_put_int(to, saved->stream->matching);
    put_options(to, &saved->stream->options);
    archive_put_int(to, state->rows);
    if (state->rows == 0)
        return;
    archive_put_int(to, state->fitted_rows);
    archive_put_int(to, state->count);
    archive_put_int(to, state->of_texts);
    archive_put_int(to, saved->model ? spectral_bytes_size(saved->model) : 0);
    if (saved->model)
        archive_put_bytes(to, spectral_bytes_data(saved->model), spectral_bytes_size(saved->model));
    if (!matches_features(saved->stream)) {
        archive_put_array(to, SPECTRAL_INT32, state->number_of_class, class_count(state));
        return;
    }
    archive_put_int(to, state->stale);
    archive_put_texts(to, state->kept->texts);
    archive_put_matrix(to, state->kept->points);
    archive_put_array(to, SPECTRAL_FLOAT64, state->keys, state->kept->count);
    archive_put_array(to, SPECTRAL_INT32, state->labels, state->kept->count);
}

spectral_status spectral_chunked_save(spectral_context *ctx, const spectral_chunked *stream,
                                      spectral_bytes **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, stream);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_bytes *model = NULL;
    if (stream->state->model)
        status = spectral_cluster_model_save(ctx, stream->state->model, &model);
    else if (stream->state->classifier)
        status = spectral_classifier_save(ctx, stream->state->classifier, &model);
    if (status)
        return status;
    saved_stream saved = {.stream = stream, .model = model};
    return archive_save(ctx, SPECTRAL_MODEL_STREAM, put_stream, &saved, out);
}

/* The calls that check a caller's options check a file's too. What they refuse is damage. */
static void take_status(archive_reader *from, spectral_status status)
{
    if (status == SPECTRAL_ERR_ARGUMENT)
        archive_refuse(from, "its options are not valid");
    else if (!from->status)
        from->status = status;
}

static spectral_status get_option(archive_reader *from, handle *owner, spectral_option key,
                                  spectral_options *options)
{
    spectral_context *ctx = from->ctx;
    spectral_option_kind type = spectral_option_type(key);
    if (type == SPECTRAL_OPTION_MATRIX) {
        const spectral_matrix *matrix = archive_get_matrix(from, owner);
        return from->status ? from->status : spectral_options_set_matrix(ctx, options, key, matrix);
    }
    if (type == SPECTRAL_OPTION_TEXTS) {
        const spectral_texts *texts = archive_get_texts(from, owner);
        return from->status ? from->status : spectral_options_set_texts(ctx, options, key, texts);
    }
    double most = type == SPECTRAL_OPTION_REAL ? INFINITY : 0x1p62;
    double number = archive_get_real(from, -most, most);
    if (from->status)
        return from->status;
    return type == SPECTRAL_OPTION_REAL
               ? spectral_options_set_real(ctx, options, key, number)
               : spectral_options_set_int(ctx, options, key, (int64_t)number);
}

/* A stream with the file's options, which has not been fed. */
static spectral_chunked *get_settings(archive_reader *from, handle *owner)
{
    spectral_context *ctx = from->ctx;
    spectral_options *options = NULL;
    spectral_chunked *stream = NULL;
    int64_t k = archive_get_int(from, SPECTRAL_AUTO, INT32_MAX);
    int64_t matching = archive_get_int(from, 1, INT32_MAX);
    if (!from->status)
        take_status(from, spectral_options_create(ctx, &options));
    while (!from->status) {
        spectral_option key = (spectral_option)archive_get_int(from, 0, INT32_MAX);
        if (!key)
            break;
        take_status(from, get_option(from, owner, key, options));
    }
    if (!from->status)
        take_status(from, spectral_options_set_int(ctx, options, SPECTRAL_OPT_MATCHING, matching));
    if (!from->status)
        take_status(from, spectral_chunked_create(ctx, k, options, &stream));
    spectral_options_free(options);
    return stream;
}

static void get_model(archive_reader *from, const spectral_chunked *stream, stream_state *state)
{
    OWNED spectral_bytes *bytes = NULL;
    OWNED spectral_cluster_model *model = NULL;
    OWNED spectral_classifier *classifier = NULL;
    int64_t size = archive_get_int(from, matches_features(stream), from->end);
    const char *data = archive_get_bytes(from, size);
    if (from->status || size == 0)
        return;
    from->status = spectral_bytes_view(from->ctx, data, size, &bytes);
    if (from->status)
        return;
    from->status = matches_features(stream)
                       ? spectral_cluster_model_load(from->ctx, bytes, &model)
                       : spectral_classifier_load(from->ctx, bytes, &classifier);
    state->model = handle_hold(&state->handle, model);
    state->classifier = handle_hold(&state->handle, classifier);
}

static bool rows_fit_model(const stream_state *state, const spectral_texts *texts,
                           const spectral_matrix *points)
{
    const feature_map *map = state->model->map;
    if (state->of_texts)
        return texts && !points && map->vectorizer;
    return points && !texts && !map->vectorizer && points->columns == map->columns;
}

static void get_kept_rows(archive_reader *from, stream_state *state)
{
    OWNED records *kept = NULL;
    handle *owner = &state->handle;
    state->stale = archive_get_int(from, 0, 1);
    const spectral_texts *texts = archive_get_texts(from, owner);
    const spectral_matrix *points = archive_get_rows(from, owner);
    if (!archive_expect(from, rows_fit_model(state, texts, points),
                        "its rows do not fit its model"))
        return;
    /* The model's names hold the rules of a table's columns, which the next model needs too. */
    spectral_matrix *loaded = (spectral_matrix *)points;
    if (points && points->names && state->model->map->names)
        loaded->names = handle_hold(&loaded->handle, state->model->map->names);
    from->status = records_create(from->ctx, texts, points, &kept);
    state->kept = handle_hold(owner, kept);
    if (!archive_expect(from,
                        kept->count > state->rows - state->fitted_rows &&
                            kept->count <= state->rows && state->model->count <= state->count,
                        "its counts do not agree"))
        return;
    state->keys = archive_get_array(from, owner, SPECTRAL_FLOAT64, kept->count, 0, 1);
    state->labels =
        archive_get_array(from, owner, SPECTRAL_INT32, kept->count, 0, (double)state->count - 1);
}

static void get_state(archive_reader *from, const spectral_chunked *stream, stream_state *state)
{
    state->rows = archive_get_int(from, 0, MOST_STREAM_ROWS);
    if (state->rows == 0)
        return;
    state->fitted_rows = archive_get_int(from, 0, state->rows);
    state->count = archive_get_int(from, 1, MIN(state->rows, INT32_MAX));
    state->of_texts = archive_get_int(from, 0, 1);
    get_model(from, stream, state);
    if (matches_features(stream))
        get_kept_rows(from, state);
    else
        state->number_of_class = archive_get_array(from, &state->handle, SPECTRAL_INT32,
                                                   class_count(state), 0, (double)state->count - 1);
}

static void get_stream(archive_reader *from, void *whole)
{
    saved_stream *saved = whole;
    OWNED handle *option_values = handle_create(from->ctx, sizeof *option_values);
    OWNED stream_state *state = handle_create(from->ctx, sizeof *state);
    if (!option_values || !state) {
        from->status = SPECTRAL_ERR_MEMORY;
        return;
    }
    OWNED spectral_chunked *stream = get_settings(from, option_values);
    if (!stream)
        return;
    get_state(from, stream, state);
    stream->state = handle_replace(&stream->handle, stream->state, state);
    saved->stream = handle_hold(&saved->handle, stream);
}

spectral_status spectral_chunked_load(spectral_context *ctx, const spectral_bytes *bytes,
                                      spectral_chunked **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, bytes);
    if (status)
        return status;
    OWNED saved_stream *saved = NULL;
    status = archive_load(ctx, SPECTRAL_MODEL_STREAM, get_stream, bytes, sizeof *saved, &saved);
    if (!status)
        *out = handle_retain(saved->stream);
    return status;
}
