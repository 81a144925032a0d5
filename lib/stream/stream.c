#include "stream/stream.h"

spectral_status spectral_chunked_create(spectral_context *ctx, int64_t k,
                                        const spectral_options *options, spectral_chunked **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out);
    if (status)
        return status;
    if (k != SPECTRAL_AUTO && (k < 1 || k > INT32_MAX))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "k must be from 1 to %d, not %" PRId64, INT32_MAX,
                    k);
    OWNED stream_state *state = handle_create(ctx, sizeof *state);
    OWNED spectral_chunked *stream = handle_create(ctx, sizeof *stream);
    if (!state || !stream)
        return SPECTRAL_ERR_MEMORY;
    stream->state = handle_hold(&stream->handle, state);
    stream->k = k;
    stream->matching = option_int(ctx, options, SPECTRAL_OPT_MATCHING);
    stream->options = options_derive(options);
    for (int i = 0; i < option_count; i++) {
        const void *object = stream->options.value[i].object;
        if (object && !handle_hold(&stream->handle, object))
            return SPECTRAL_ERR_MEMORY;
    }
    option_unset(&stream->options, SPECTRAL_OPT_MATCHING);
    option_unset(&stream->options, SPECTRAL_OPT_CHUNK_SIZE);
    if (option_int(ctx, options, SPECTRAL_OPT_METHOD) == SPECTRAL_METHOD_CHUNKED)
        option_unset(&stream->options, SPECTRAL_OPT_METHOD);

    if (stream->matching == SPECTRAL_MATCHING_FEATURES &&
        option_int(ctx, options, SPECTRAL_OPT_KEPT_ROWS) < k)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the option \"kept-rows\" is too low for %" PRId64 " clusters", k);
    if (stream->matching != SPECTRAL_MATCHING_FEATURES &&
        option_int(ctx, options, SPECTRAL_OPT_KEEP_MODEL))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "a model labels new rows by their features, so it needs the option "
                    "\"matching\" to be features");
    if (option_int(ctx, options, SPECTRAL_OPT_EACH_COUNT))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the option \"each-count\" does not go with the method chunked");
    if (option_int(ctx, options, SPECTRAL_OPT_STABILITY) ||
        option_int(ctx, options, SPECTRAL_OPT_KEEP_LAYOUT))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the options \"stability\" and \"keep-layout\" need all rows at once, so they "
                    "do not go with the method chunked");
    *out = handle_retain(stream);
    return SPECTRAL_OK;
}

/* NULL is SPECTRAL_ERR_MEMORY. */
static stream_state *state_after(spectral_context *ctx, const stream_state *state, int64_t rows,
                                 bool of_texts)
{
    stream_state *next = handle_create(ctx, sizeof *next);
    if (next) {
        next->rows = state->rows + rows;
        next->count = state->count;
        next->of_texts = of_texts;
    }
    return next;
}

static spectral_status feed(spectral_context *ctx, spectral_chunked *stream,
                            const spectral_texts *texts, const spectral_matrix *points,
                            int32_t *labels, uint8_t *strays)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED records *chunk = NULL;
    const stream_state *state = stream->state;
    if (state->rows > 0 && state->of_texts != (texts != NULL))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the stream began with %s, and takes nothing else",
                    state->of_texts ? "texts" : "points");
    spectral_status status = records_create(ctx, texts, points, &chunk);
    if (status || chunk->count == 0)
        return status;
    OWNED stream_state *next = state_after(ctx, state, chunk->count, texts != NULL);
    if (next && !strays)
        strays = pool_array(&scratch, chunk->count, 1);
    if (!next || !strays)
        return SPECTRAL_ERR_MEMORY;
    chunk_step *step =
        stream->matching == SPECTRAL_MATCHING_FEATURES ? step_by_features : step_by_spectra;
    status = step(ctx, stream, chunk, labels, strays, next);
    if (status)
        return status;

    if (state->rows == 0)
        options_warn_unused(ctx, &stream->options, EVERY_TOPIC);
    note_text(ctx, "method", "chunked");
    note_text(ctx, "matching", "%s",
              spectral_option_choice(SPECTRAL_OPT_MATCHING, stream->matching));
    stream->state = handle_replace(&stream->handle, state, next);
    return SPECTRAL_OK;
}

spectral_status spectral_chunked_feed_points(spectral_context *ctx, spectral_chunked *stream,
                                             const spectral_matrix *points, int32_t *labels,
                                             uint8_t *strays)
{
    spectral_status status = CHECK_POINTERS(ctx, stream, points, labels);
    return status ? status : feed(ctx, stream, NULL, points, labels, strays);
}

spectral_status spectral_chunked_feed_texts(spectral_context *ctx, spectral_chunked *stream,
                                            const spectral_texts *texts, int32_t *labels,
                                            uint8_t *strays)
{
    spectral_status status = CHECK_POINTERS(ctx, stream, texts, labels);
    return status ? status : feed(ctx, stream, texts, NULL, labels, strays);
}

spectral_status spectral_chunked_flush(spectral_context *ctx, spectral_chunked *stream)
{
    spectral_status status = CHECK_POINTERS(ctx, stream);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    const stream_state *state = stream->state;
    if (stream->matching != SPECTRAL_MATCHING_FEATURES || state->fitted_rows == state->rows)
        return SPECTRAL_OK;
    OWNED stream_state *next = state_after(ctx, state, 0, state->of_texts);
    status = next ? flush_by_features(ctx, stream, next) : SPECTRAL_ERR_MEMORY;
    if (!status)
        stream->state = handle_replace(&stream->handle, state, next);
    return status;
}

void spectral_chunked_free(spectral_chunked *stream)
{
    handle_release(stream);
}

int64_t spectral_chunked_rows(const spectral_chunked *stream)
{
    return stream->state->rows;
}

int64_t spectral_chunked_count(const spectral_chunked *stream)
{
    return stream->state->count;
}

int32_t spectral_chunked_is_stale(const spectral_chunked *stream)
{
    return stream->state->stale;
}

const spectral_cluster_model *spectral_chunked_model(const spectral_chunked *stream)
{
    return stream->state->model;
}
