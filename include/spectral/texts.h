/** @file
 * Lists of UTF-8 texts: documents, names and labels.
 */
#ifndef SPECTRAL_TEXTS_H
#define SPECTRAL_TEXTS_H

#include <spectral/context.h>

SPECTRAL_BEGIN_DECLS

/** A list of at most 2³¹ - 1 texts. */
typedef struct spectral_texts spectral_texts;

/** Copies `count` texts. Text i is `bytes[offsets[i]]` up to, but without, `bytes[offsets[i + 1]]`,
 * so `offsets` has `count + 1` entries. */
SPECTRAL_API spectral_status spectral_texts_create(spectral_context *ctx, int64_t count,
                                                   const char *bytes, const int64_t *offsets,
                                                   spectral_texts **out);

/** Copies `count` strings that end in NUL. */
SPECTRAL_API spectral_status spectral_texts_from_strings(spectral_context *ctx, int64_t count,
                                                         const char *const *strings,
                                                         spectral_texts **out);

/** Frees a list of texts. */
SPECTRAL_API void spectral_texts_free(spectral_texts *texts);

/** How many texts there are. */
SPECTRAL_API int64_t spectral_texts_count(const spectral_texts *texts);

/** A text, with a NUL after it; NULL if there is no such text. */
SPECTRAL_API const char *spectral_texts_at(const spectral_texts *texts, int64_t index);

/** A text's length in bytes; 0 if there is no such text. */
SPECTRAL_API int64_t spectral_texts_length(const spectral_texts *texts, int64_t index);

SPECTRAL_END_DECLS
#endif
