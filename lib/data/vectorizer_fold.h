/* Folding: NFKC, case folding, NFKC again, and a space for all but letters, digits and marks. */
#ifndef DATA_VECTORIZER_FOLD_H
#define DATA_VECTORIZER_FOLD_H

#include "data/dictionary.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "text is scanned a word at a time, in little-endian order"
#endif

/* So many bytes after a folded document may be read. The first of them is a space. */
enum { FOLD_SLACK = 16 };

/* Documents, or their passages. */
typedef struct folded_texts {
    int64_t count;
    const int64_t *raw_start; /* the offsets before folding, by which parallel loops are split */
    char *bytes;
    int64_t *start;
    int64_t *length;
    bool *has_unspaced; /* whether a document holds a script without spaces */
    bool is_joined;     /* see join_passages() */
} folded_texts;

/* `*invalid` is the place in the texts' bytes where they first are not UTF-8, or else -1. */
spectral_status fold_texts(pool *owner, const spectral_texts *texts, int64_t *invalid,
                           folded_texts *out);

/* Leaves one space between words, and takes out those in `stop_words`, which may be NULL. */
spectral_status squeeze_words(spectral_context *ctx, const folded_texts *folded,
                              const dictionary *stop_words);

typedef enum script_kind { SCRIPT_SPACED, SCRIPT_UNSPACED, SCRIPT_IDEOGRAPH } script_kind;

/* The bytes of the character, with its marks, that starts some folded text. */
int64_t next_character(const char *text, int64_t length, script_kind *kind);

#endif
