/* Finding texts by their bytes: terms, class names, column names and ids. */
#ifndef DATA_DICTIONARY_H
#define DATA_DICTIONARY_H

#include "data/string_table.h"
#include "data/texts.h"

/* An index of texts that belong to someone else. Tasks may share it. */
typedef struct dictionary {
    const spectral_texts *texts;
    string_table table;
} dictionary;

spectral_status dictionary_build(pool *owner, const spectral_texts *texts, dictionary *out);

/* The first text with these bytes, or -1. */
int32_t dictionary_find(const dictionary *index, const char *bytes, int64_t length);

/* Numbers the distinct texts by first appearance. Writes each text's number into `codes`, and
 * lists the distinct ones unless `distinct` is NULL. */
spectral_status texts_number(spectral_context *ctx, const spectral_texts *texts, int32_t *codes,
                             spectral_texts **distinct);

/* For each of `wanted`, its first place in `known`, or -1. */
spectral_status texts_match(spectral_context *ctx, const spectral_texts *known,
                            const spectral_texts *wanted, int32_t *places);

/* Copies the listed texts. */
spectral_status texts_select(spectral_context *ctx, const spectral_texts *texts,
                             const int32_t *indices, int64_t count, spectral_texts **out);

#endif
