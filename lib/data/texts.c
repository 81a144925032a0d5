#include "data/texts.h"

#include "data/uneven.h"

static spectral_status check_count(spectral_context *ctx, int64_t count)
{
    if (count < 0)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the count of texts is negative: %" PRId64, count);
    if (count > INT32_MAX)
        return fail(ctx, SPECTRAL_ERR_LIMIT, "%" PRId64 " texts are past the limit of %d", count,
                    INT32_MAX);
    return SPECTRAL_OK;
}

spectral_status texts_allocate(spectral_context *ctx, int64_t count, int64_t total,
                               spectral_texts **out)
{
    spectral_status status = memory_require(ctx, (double)total + 9.0 * (double)count,
                                            "a list of %" PRId64 " texts", count);
    if (status)
        return status;
    OWNED spectral_texts *texts = handle_create(ctx, sizeof *texts);
    if (!texts)
        return SPECTRAL_ERR_MEMORY;
    texts->count = count;
    texts->start = pool_array(&texts->handle.pool, count + 1, sizeof *texts->start);
    texts->bytes = pool_array(&texts->handle.pool, total + count + TEXTS_PADDING, 1);
    if (!texts->start || !texts->bytes)
        return SPECTRAL_ERR_MEMORY;
    memset(texts->bytes + total + count, 0, TEXTS_PADDING);
    texts->start[0] = 0;
    *out = handle_retain(texts);
    return SPECTRAL_OK;
}

void texts_put(spectral_texts *texts, int64_t index, const char *bytes, int64_t length)
{
    char *text = texts->bytes + texts->start[index];
    memcpy(text, bytes, (size_t)length);
    text[length] = '\0';
    texts->start[index + 1] = texts->start[index] + length + 1;
}

typedef struct text_copy {
    spectral_texts *to;
    const char *bytes;
    const char *const *strings; /* in place of `bytes` */
} text_copy;

/* The loop is over bytes, since one text may be as long as all the others. */
static void copy_text_bytes(void *job, int64_t begin, int64_t end, int worker)
{
    const text_copy *copy = job;
    const spectral_texts *to = copy->to;
    (void)worker;
    for (int64_t i = item_holding(to->start, to->count, begin); begin < end;
         begin = to->start[++i]) {
        int64_t nul = to->start[i + 1] - 1;
        const char *from =
            copy->strings ? copy->strings[i] + (begin - to->start[i]) : copy->bytes + (begin - i);
        memcpy(to->bytes + begin, from, (size_t)(MIN(nul, end) - begin));
        if (nul < end)
            to->bytes[nul] = '\0';
    }
}

static spectral_status copy_texts(spectral_context *ctx, text_copy copy, spectral_texts **out)
{
    spectral_status status =
        parallel_for(ctx, copy.to->start[copy.to->count], 0.5, copy_text_bytes, &copy);
    *out = status ? NULL : handle_retain(copy.to);
    return status;
}

spectral_status spectral_texts_create(spectral_context *ctx, int64_t count, const char *bytes,
                                      const int64_t *offsets, spectral_texts **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, bytes, offsets);
    if (!status)
        status = check_count(ctx, count);
    if (status)
        return status;
    for (int64_t i = 0; i <= count; i++)
        if (offsets[i] < (i ? offsets[i - 1] : 0))
            return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                        "offset %" PRId64 " is %" PRId64 ", but offsets rise from 0 or more", i,
                        offsets[i]);
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_texts *texts = NULL;
    status = texts_allocate(ctx, count, offsets[count] - offsets[0], &texts);
    for (int64_t i = 0; !status && i < count; i++) {
        texts->start[i + 1] = offsets[i + 1] - offsets[0] + i + 1;
        status = checkpoint_at(ctx, i);
    }
    return status ? status : copy_texts(ctx, (text_copy){texts, .bytes = bytes + offsets[0]}, out);
}

spectral_status spectral_texts_from_strings(spectral_context *ctx, int64_t count,
                                            const char *const *strings, spectral_texts **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, strings);
    if (!status)
        status = check_count(ctx, count);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++) {
        status = checkpoint_at(ctx, i);
        if (status)
            return status;
        if (!strings[i])
            return fail(ctx, SPECTRAL_ERR_ARGUMENT, "string %" PRId64 " is NULL", i);
        total += (int64_t)strlen(strings[i]);
    }
    OWNED spectral_texts *texts = NULL;
    status = texts_allocate(ctx, count, total, &texts);
    for (int64_t i = 0; !status && i < count; i++) {
        texts->start[i + 1] = texts->start[i] + (int64_t)strlen(strings[i]) + 1;
        status = checkpoint_at(ctx, i);
    }
    return status ? status : copy_texts(ctx, (text_copy){texts, .strings = strings}, out);
}

void spectral_texts_free(spectral_texts *texts)
{
    handle_release(texts);
}

int64_t spectral_texts_count(const spectral_texts *texts)
{
    return texts->count;
}

const char *spectral_texts_at(const spectral_texts *texts, int64_t index)
{
    return index >= 0 && index < texts->count ? text_at(texts, index) : NULL;
}

int64_t spectral_texts_length(const spectral_texts *texts, int64_t index)
{
    return index >= 0 && index < texts->count ? text_length(texts, index) : 0;
}
