/* Cutting folded documents into terms, and numbering those. */
#ifndef DATA_VECTORIZER_TERMS_H
#define DATA_VECTORIZER_TERMS_H

#include "data/vectorizer.h"
#include "data/vectorizer_fold.h"

/* Every term is a slice of the folded bytes: its offset, its length and some bits of its hash. */
enum { TAG_BITS = 10, LENGTH_BITS = 16, LONGEST_TERM = (1 << LENGTH_BITS) - 1 };
#define MOST_FOLDED_BYTES ((int64_t)1 << (64 - LENGTH_BITS - TAG_BITS))

static inline int64_t slice_offset(uint64_t slice)
{
    return (int64_t)(slice >> (LENGTH_BITS + TAG_BITS));
}

static inline int64_t slice_length(uint64_t slice)
{
    return (int64_t)(slice >> TAG_BITS) & LONGEST_TERM;
}

/* All tasks fill one hash table. Which slot a term gets depends on timing; its first use does not,
 * and that is what terms are numbered by. Unlike in a string_table, a slot holds the slice itself,
 * since a term has no index yet. */
typedef struct term_slot {
    _Atomic uint64_t slice; /* 0 while the slot is free */
    union {
        _Atomic int64_t first_use; /* stored as INT64_MAX - the use, so that 0 means none */
        int64_t column;            /* replaces it after tokenizing; -1 leaves the term out */
    };
} term_slot;

/* Document i uses the terms in the slots use[start[i]] to use[start[i] + length[i] - 1]. */
typedef struct term_uses {
    term_slot *slots;
    int64_t slot_count;
    int64_t *start;
    int64_t *length;
    int32_t *use;
} term_uses;

static inline int64_t first_use(const term_slot *slot)
{
    return INT64_MAX - atomic_load_explicit(&slot->first_use, memory_order_relaxed);
}

/* `stop_words` may be NULL. For word n-grams the documents must have been squeezed. */
spectral_status find_terms(pool *owner, const folded_texts *folded, const term_rules *rules,
                           const dictionary *stop_words, term_uses *out);

#endif
