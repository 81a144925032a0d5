#include "data/dictionary.h"

static bool text_equals(const void *texts, int32_t index, const char *bytes, int64_t length)
{
    return text_length(texts, index) == length &&
           !memcmp(text_at(texts, index), bytes, (size_t)length);
}

/* Tasks fill the slots concurrently. Among equal texts the least index wins, so lookups do not
 * depend on timing. */
static void insert_texts(void *job, int64_t begin, int64_t end, int worker)
{
    const dictionary *index = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        const char *bytes = text_at(index->texts, i);
        int64_t length = text_length(index->texts, i);
        uint32_t hash = string_hash(&index->table, bytes, length);
        uint64_t mine = string_slot(hash, i);
        for (bool done = false; !done;) {
            string_place place =
                string_table_probe(&index->table, hash, text_equals, index->texts, bytes, length);
            done = (place.seen && place.seen < mine) ||
                   atomic_compare_exchange_weak(place.slot, &place.seen, mine);
        }
    }
}

spectral_status dictionary_build(pool *owner, const spectral_texts *texts, dictionary *out)
{
    *out = (dictionary){.texts = texts, .table.salt = hash_salt(texts)};
    spectral_status status =
        string_table_grow(owner, &out->table, texts->count + texts->count / 2 + 1);
    return status ? status : parallel_for(owner->ctx, texts->count, 25, insert_texts, out);
}

int32_t dictionary_find(const dictionary *index, const char *bytes, int64_t length)
{
    uint32_t hash = string_hash(&index->table, bytes, length);
    string_place place =
        string_table_probe(&index->table, hash, text_equals, index->texts, bytes, length);
    return string_slot_index(place.seen);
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
