#include "reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "system/system.h"

/* Stands before each allocation. */
typedef struct holding {
    _Alignas(max_align_t) struct holding *older;
    struct holding *newer;
    void (*dispose)(void *object);
    int64_t bytes;
    bool kept;
} holding;

enum { QUOTED_BYTES = 48 };

void reader_refuse(const reader *r, const char *format, ...)
{
    input_error *error = r->reading->error;
    int used = snprintf(error->text, sizeof error->text, "%.250s: ", r->in->name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text + used, sizeof error->text - (size_t)used, format, arguments);
    va_end(arguments);
    longjmp(r->reading->escape, 1);
}

void reader_check(const reader *r, spectral_status status)
{
    if (status)
        reader_refuse(r, "%s", spectral_context_error(r->ctx));
}

/* A message is cut at this length. */
typedef char message[1024];

static char *keep_message(const reader *r, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(reader_keep(reader_array(r, (int64_t)size, 1)), text, size);
}

char *reader_print(const reader *r, const char *format, ...)
{
    message text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return keep_message(r, text);
}

void reader_warn(const reader *r, const char *format, ...)
{
    input *in = &r->reading->result;
    message text;
    int used = r->in == in ? 0 : snprintf(text, sizeof text, "%.250s: ", r->in->name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, sizeof text - (size_t)used, format, arguments);
    va_end(arguments);
    in->warnings =
        reader_keep(reader_grow(r, in->warnings, in->warning_count + 1, sizeof *in->warnings));
    in->warnings[in->warning_count++] = keep_message(r, text);
}

void reader_add_treatment(const reader *r, const char *columns, const char *treatment)
{
    input *in = r->in;
    in->treatments = reader_keep(
        reader_grow(r, in->treatments, in->treatment_count + 1, sizeof *in->treatments));
    in->treatments[in->treatment_count++] = (input_treatment){columns, treatment};
}

const char *reader_quote(const reader *r, span text)
{
    char shown[QUOTED_BYTES + 1] = "";
    int64_t length = MIN(text.length, QUOTED_BYTES);
    while (length > 0 && length < text.length && (text.at[length] & 0xc0) == 0x80)
        length--;
    for (int64_t i = 0; i < length; i++) {
        char byte = text.at[i];
        shown[i] = is_blank(byte) || byte == INNER_NEWLINE ? ' ' : byte == CELL_BREAK ? ',' : byte;
    }
    return reader_print(r, "\"%s%s\"", shown, length < text.length ? "..." : "");
}

const char *reader_count(const reader *r, int64_t count, const char *noun)
{
    return reader_print(r, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

static void link_holding(reading *all, holding *held)
{
    *(held->newer ? &held->newer->older : &all->newest) = held;
    if (held->older)
        held->older->newer = held;
}

static _Noreturn void refuse_memory(const reader *r, double bytes)
{
    reader_refuse(r, "reading it needs %.0f more bytes, past the memory that is free or allowed",
                  bytes);
}

static int64_t bytes_within_limit(const reader *r, int64_t count, size_t size, int64_t held)
{
    double bytes = (double)count * (double)size;
    if (bytes + sizeof(holding) > (double)(r->reading->bytes_left + held))
        refuse_memory(r, bytes);
    return count * (int64_t)size;
}

void *reader_array(const reader *r, int64_t count, size_t size)
{
    int64_t bytes = bytes_within_limit(r, count, size, 0);
    holding *held = calloc(1, sizeof *held + (size_t)bytes);
    if (!held)
        refuse_memory(r, (double)bytes);
    system_prefer_huge_pages(held, bytes);
    *held = (holding){.older = r->reading->newest, .bytes = bytes};
    link_holding(r->reading, held);
    r->reading->bytes_left -= bytes;
    return held + 1;
}

void *reader_keep(void *array)
{
    ((holding *)array - 1)->kept = true;
    return array;
}

void *reader_grow(const reader *r, void *array, int64_t count, size_t size)
{
    if (!array)
        return reader_array(r, count, size);
    holding *held = (holding *)array - 1;
    if (count * (int64_t)size <= held->bytes)
        return array;
    int64_t bytes = bytes_within_limit(r, count + count / 2, size, held->bytes);
    held = realloc(held, sizeof *held + (size_t)bytes);
    if (!held)
        refuse_memory(r, (double)bytes);
    link_holding(r->reading, held);
    r->reading->bytes_left -= bytes - held->bytes;
    held->bytes = bytes;
    return held + 1;
}

static void release_holding(reading *all, holding *held)
{
    *(held->newer ? &held->newer->older : &all->newest) = held->older;
    if (held->older)
        held->older->newer = held->newer;
    if (held->dispose)
        held->dispose(held + 1);
    all->bytes_left += held->bytes;
    free(held);
}

void reader_release(const reader *r, void *array)
{
    if (array)
        release_holding(r->reading, (holding *)array - 1);
}

void reading_release(reading *all, bool result_too)
{
    for (holding *held = all->newest, *older; held; held = older) {
        older = held->older;
        if (result_too || !held->kept)
            release_holding(all, held);
    }
}

void *reader_resource(const reader *r, size_t size, void (*dispose)(void *object))
{
    void *object = reader_array(r, 1, size);
    ((holding *)object - 1)->dispose = dispose;
    return object;
}

static void dispose_matrix(void *slot)
{
    spectral_matrix_free(*(spectral_matrix **)slot);
}

static void dispose_texts(void *slot)
{
    spectral_texts_free(*(spectral_texts **)slot);
}

spectral_matrix **reader_matrix_slot(const reader *r)
{
    return reader_keep(reader_resource(r, sizeof(void *), dispose_matrix));
}

spectral_texts **reader_texts_slot(const reader *r)
{
    return reader_keep(reader_resource(r, sizeof(void *), dispose_texts));
}

void reader_parallel(const reader *r, int64_t count, void (*task)(void *job, int64_t index),
                     void *job)
{
    int threads = spectral_context_threads(r->ctx); /* libgomp rebuilds a team whose size changes */
    if (threads > 1 && count > 1) {
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic) num_threads(threads)
#endif
        for (int64_t i = 0; i < count; i++)
            task(job, i);
    } else {
        for (int64_t i = 0; i < count; i++)
            task(job, i);
    }
}
