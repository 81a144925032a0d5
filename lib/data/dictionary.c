#include "data/dictionary.h"

#include <xxhash.h>

/* An open-addressing table. A slot is the upper 32 bits of a text's hash, followed by its index
 * plus one; 0 is free. Tasks fill the slots concurrently. Among equal texts the least index wins,
 * so lookups do not depend on timing. */
static const uint64_t INDEX_BITS = UINT32_MAX;

static uint64_t hash_of(const dictionary *index, const char *bytes, int64_t length)
{
    return XXH3_64bits_withSeed(bytes, (size_t)length, index->salt);
}

static int32_t slot_text(uint64_t slot)
{
    return (int32_t)((int64_t)(slot & INDEX_BITS) - 1);
}

static bool slot_holds(const dictionary *index, uint64_t slot, uint64_t hash, const char *bytes,
                       int64_t length)
{
    return (slot ^ hash) <= INDEX_BITS && text_length(index->texts, slot_text(slot)) == length &&
           !memcmp(text_at(index->texts, slot_text(slot)), bytes, (size_t)length);
}

static void insert_texts(void *job, int64_t begin, int64_t end, int worker)
{
    const dictionary *index = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        const char *bytes = text_at(index->texts, i);
        int64_t length = text_length(index->texts, i);
        uint64_t hash = hash_of(index, bytes, length);
        uint64_t mine = (hash & ~INDEX_BITS) | (uint64_t)(i + 1);
        for (uint64_t place = hash;;) {
            _Atomic uint64_t *slot = &index->slots[place & index->mask];
            uint64_t seen = atomic_load_explicit(slot, memory_order_relaxed);
            if (seen && !slot_holds(index, seen, hash, bytes, length))
                place++;
            else if ((seen && seen < mine) || atomic_compare_exchange_weak(slot, &seen, mine))
                break;
        }
    }
}

spectral_status dictionary_build(pool *owner, const spectral_texts *texts, dictionary *out)
{
    int64_t slots = 2;
    while (slots < texts->count + texts->count / 2 + 1)
        slots *= 2;
    *out = (dictionary){.texts = texts,
                        .slots = pool_zeros(owner, slots, sizeof *out->slots),
                        .mask = (uint64_t)slots - 1,
                        .salt = hash_salt(texts)};
    return out->slots ? parallel_for(owner->ctx, texts->count, 25, insert_texts, out)
                      : SPECTRAL_ERR_MEMORY;
}

int32_t dictionary_find(const dictionary *index, const char *bytes, int64_t length)
{
    uint64_t hash = hash_of(index, bytes, length);
    for (uint64_t place = hash;; place++) {
        uint64_t slot =
            atomic_load_explicit(&index->slots[place & index->mask], memory_order_relaxed);
        if (!slot || slot_holds(index, slot, hash, bytes, length))
            return slot_text(slot);
    }
}

typedef struct matching {
    dictionary known;
    const spectral_texts *wanted;
    int32_t *places;
} matching;

static void match_texts(void *job, int64_t begin, int64_t end, int worker)
{
    const matching *match = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        match->places[i] = dictionary_find(&match->known, text_at(match->wanted, i),
                                           text_length(match->wanted, i));
}

spectral_status texts_match(spectral_context *ctx, const spectral_texts *known,
                            const spectral_texts *wanted, int32_t *places)
{
    SCOPED pool scratch = scratch_open(ctx);
    matching job = {.wanted = wanted, .places = places};
    spectral_status status = dictionary_build(&scratch, known, &job.known);
    return status ? status : parallel_for(ctx, wanted->count, 25, match_texts, &job);
}

spectral_status texts_select(spectral_context *ctx, const spectral_texts *texts,
                             const int32_t *indices, int64_t count, spectral_texts **out)
{
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++)
        total += text_length(texts, indices[i]);
    spectral_status status = texts_allocate(ctx, count, total, out);
    for (int64_t i = 0; !status && i < count; i++)
        texts_put(*out, i, text_at(texts, indices[i]), text_length(texts, indices[i]));
    return status;
}

spectral_status texts_number(spectral_context *ctx, const spectral_texts *texts, int32_t *codes,
                             spectral_texts **distinct)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *firsts = pool_array(&scratch, texts->count, sizeof *firsts);
    spectral_status status = firsts ? texts_match(ctx, texts, texts, codes) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    int32_t count = 0;
    for (int32_t i = 0; i < texts->count; i++) {
        firsts[count] = i;
        codes[i] = codes[i] == i ? count++ : codes[codes[i]];
    }
    return distinct ? texts_select(ctx, texts, firsts, count, distinct) : SPECTRAL_OK;
}
