#ifndef DATA_TEXTS_H
#define DATA_TEXTS_H

#include "core/core.h"

#include <spectral/texts.h>

/* Zeros after the last text, so that reading 16 bytes at a time meets no uninitialized byte. */
enum { TEXTS_PADDING = 16 };

/* Text i is bytes + start[i], and has a NUL after it. */
struct spectral_texts {
    handle handle;
    int64_t count;
    int64_t *start;
    char *bytes;
    /* If these are the names of a table's features: how each is made from the table's columns.
     * Otherwise NULL. */
    const struct column_rules *rules;
};

static inline const char *text_at(const spectral_texts *texts, int64_t index)
{
    return texts->bytes + texts->start[index];
}

static inline int64_t text_length(const spectral_texts *texts, int64_t index)
{
    return texts->start[index + 1] - texts->start[index] - 1;
}

/* Room for `count` texts of `total` bytes in all. Fill it in order with texts_put(). */
spectral_status texts_allocate(spectral_context *ctx, int64_t count, int64_t total,
                               spectral_texts **out);
void texts_put(spectral_texts *texts, int64_t index, const char *bytes, int64_t length);

#endif
