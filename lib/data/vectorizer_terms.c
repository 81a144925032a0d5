#include "data/vectorizer_terms.h"

#include "data/uneven.h"

#include <xxhash.h>

enum { BATCH = 32, MOST_PROBES = 64, SHORT_TERM = 16 };

typedef struct cutting {
    const folded_texts *folded;
    const term_rules *rules;
    const dictionary *stop_words;
    term_uses *uses;
    uint64_t salt;
    int64_t most_probes;
    atomic_bool full;
} cutting;

/* Terms are batched here while their hash slots are prefetched. */
typedef struct term_batch {
    cutting *job;
    const char *bytes;
    term_slot *slots;
    uint64_t mask;
    int64_t next_use;
    int64_t from; /* terms that end before this place belong to an earlier passage */
    int count;
    uint64_t slice[BATCH];
    uint64_t hash[BATCH];
} term_batch;

static inline uint64_t load_word(const char *bytes)
{
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* One half of a short term, with zeros past its end. */
static inline uint64_t short_half(const char *term, int64_t length, int half)
{
    static const int8_t window[2 * SHORT_TERM] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                                  -1, -1, -1, -1, -1, -1, -1, -1};
    return load_word(term + 8 * half) &
           load_word((const char *)window + SHORT_TERM - length + 8 * half);
}

static inline uint64_t fold_product(uint64_t a, uint64_t b)
{
    unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_term(const char *term, int64_t length, uint64_t salt)
{
    if (length > SHORT_TERM)
        return XXH3_64bits_withSeed(term, (size_t)length, salt);
    uint64_t mixed = fold_product(short_half(term, length, 0) ^ salt,
                                  short_half(term, length, 1) ^ (salt * 0x9E3779B97F4A7C15U));
    return fold_product(mixed, 0xBF58476D1CE4E5B9U);
}

static inline bool same_term(const char *bytes, uint64_t a, uint64_t b)
{
    if ((a ^ b) & ((1U << (LENGTH_BITS + TAG_BITS)) - 1))
        return false;
    const char *one = bytes + slice_offset(a);
    const char *other = bytes + slice_offset(b);
    int64_t length = slice_length(a);
    if (length > SHORT_TERM)
        return !memcmp(one, other, (size_t)length);
    return !((short_half(one, length, 0) ^ short_half(other, length, 0)) |
             (short_half(one, length, 1) ^ short_half(other, length, 1)));
}

static inline uint64_t claim_slot(const term_batch *batch, uint64_t slice, uint64_t hash)
{
    for (int64_t probes = 0; probes < batch->job->most_probes; probes++, hash++) {
        _Atomic uint64_t *held = &batch->slots[hash & batch->mask].slice;
        uint64_t seen = atomic_load_explicit(held, memory_order_relaxed);
        if (!seen && atomic_compare_exchange_strong(held, &seen, slice))
            return hash & batch->mask;
        if (same_term(batch->bytes, seen, slice))
            return hash & batch->mask;
    }
    atomic_store(&batch->job->full, true);
    return 0;
}

static void flush_terms(term_batch *batch)
{
    int32_t *use = batch->job->uses->use;
    for (int i = 0; i < batch->count; i++) {
        uint64_t slot = claim_slot(batch, batch->slice[i], batch->hash[i]);
        _Atomic int64_t *first = &batch->slots[slot].first_use;
        int64_t mine = INT64_MAX - batch->next_use;
        int64_t known = atomic_load_explicit(first, memory_order_relaxed);
        while (known < mine && !atomic_compare_exchange_weak(first, &known, mine))
            continue;
        use[batch->next_use++] = (int32_t)slot;
    }
    batch->count = 0;
}

static inline void add_term(term_batch *batch, int64_t offset, int64_t length)
{
    const char *term = batch->bytes + offset;
    if (offset + length < batch->from)
        return;
    if (length > LONGEST_TERM)
        for (length = LONGEST_TERM; (term[length] & 0xC0) == 0x80;)
            length--;
    uint64_t hash = hash_term(term, length, batch->job->salt);
    __builtin_prefetch(&batch->slots[hash & batch->mask]);
    batch->hash[batch->count] = hash;
    batch->slice[batch->count] =
        (uint64_t)(offset << LENGTH_BITS | length) << TAG_BITS | hash >> (64 - TAG_BITS);
    if (++batch->count == BATCH)
        flush_terms(batch);
}

static void add_piece(term_batch *batch, int64_t from, int64_t to)
{
    const dictionary *stop_words = batch->job->stop_words;
    if (!stop_words || dictionary_find(stop_words, batch->bytes + from, to - from) < 0)
        add_term(batch, from, to - from);
}

/* Adds the terms of the run at `at` whose characters all have spaces, or all have none. Returns
 * where that run ends. */
static int64_t cut_run(term_batch *batch, int64_t at, int64_t end, bool *unspaced)
{
    const term_rules *rules = batch->job->rules;
    int64_t ngram = rules->character_ngrams;
    int64_t starts[LONGEST_NGRAM] = {0};
    int64_t first = at;
    int64_t count = 0;
    bool last_added = false;
    for (; at < end; count++) {
        script_kind kind = SCRIPT_SPACED;
        int64_t size = next_character(batch->bytes + at, end - at, &kind);
        if (count > 0 && *unspaced != (kind != SCRIPT_SPACED))
            break;
        *unspaced = kind != SCRIPT_SPACED;
        starts[count % ngram] = at;
        last_added = kind == SCRIPT_IDEOGRAPH && ngram > 1;
        if (last_added)
            add_piece(batch, at, at + size);
        at += size;
        if (count + 1 >= ngram && (*unspaced || rules->split_words))
            add_piece(batch, starts[(count + 1) % ngram], at);
    }
    bool cut = count >= ngram && (*unspaced || rules->split_words);
    if (!cut && !(count == 1 && last_added))
        add_piece(batch, first, at);
    return at;
}

/* Returns whether the token holds a script without spaces. */
static bool cut_token(term_batch *batch, int64_t at, int64_t end)
{
    bool any = false;
    for (bool unspaced = false; at < end; any |= unspaced)
        at = cut_run(batch, at, end, &unspaced);
    return any;
}

/* The top bit of the first space in a word, and maybe of later bytes. */
static inline uint64_t first_space(uint64_t word)
{
    word ^= 0x2020202020202020U;
    return (word - 0x0101010101010101U) & ~word & 0x8080808080808080U;
}

static inline int64_t token_length(const char *token)
{
    for (int64_t length = 0;; length += 16) {
        uint64_t low = first_space(load_word(token + length));
        uint64_t high = first_space(load_word(token + length + 8));
        /* Without a branch on which half, which would be mispredicted. */
        uint64_t in_high = -(uint64_t)(low == 0);
        if (low | high)
            return length + (int64_t)(in_high & 8) + __builtin_ctzll(low | (high & in_high)) / 8;
    }
}

/* A bit for each of up to 64 bytes that is no space. */
static inline uint64_t word_bits(const char *text, int64_t count)
{
    const uint64_t low = 0x7F7F7F7F7F7F7F7FU;
    uint64_t bits = 0;
    for (int i = 0; i < 8; i++) {
        uint64_t word = load_word(text + 8 * i) ^ 0x2020202020202020U;
        bits |= (((((word & low) + low) | word) & ~low) * 0x0002040810204081U) >> 56 << 8 * i;
    }
    return count < 64 ? bits & (((uint64_t)1 << count) - 1) : bits;
}

/* Plain words, 64 bytes at a time. One that runs past them starts the next 64. */
static void cut_words(term_batch *batch, int64_t at, int64_t end)
{
    while (at < end) {
        uint64_t bits = word_bits(batch->bytes + at, end - at);
        uint64_t starts = bits & ~(bits << 1);
        uint64_t ends = ~bits & bits << 1;
        for (; ends; starts &= starts - 1, ends &= ends - 1)
            add_term(batch, at + __builtin_ctzll(starts),
                     __builtin_ctzll(ends) - __builtin_ctzll(starts));
        if (starts == 1) {
            int64_t length = token_length(batch->bytes + at);
            add_term(batch, at, length);
            at += length;
        } else {
            at += starts ? __builtin_ctzll(starts) : 64;
        }
    }
}

static bool has_pieces(const cutting *job, int64_t document)
{
    return job->rules->character_ngrams > 0 &&
           (job->rules->split_words || job->folded->has_unspaced[document]);
}

/* Where the last `count` words before `at` start, as far as its document has them. */
static int64_t earlier_words(const char *joined, int64_t at, int64_t count)
{
    for (; count > 0 && joined[at - 2] != ' '; count--)
        for (at--; joined[at - 1] != ' ';)
            at--;
    return at;
}

static void cut_document(term_batch *batch, int64_t document)
{
    const cutting *job = batch->job;
    bool pieces = has_pieces(job, document);
    int64_t ngram = job->rules->word_ngrams;
    int64_t starts[LONGEST_NGRAM];
    int64_t words = 0;
    int64_t at = batch->from = job->folded->start[document];
    int64_t end = at + job->folded->length[document];
    if (!pieces && ngram == 1) {
        cut_words(batch, at, end);
        return;
    }
    if (job->folded->is_joined && at < end)
        at = earlier_words(batch->bytes, at, ngram - 1);
    for (; at < end; at++) {
        int64_t length = token_length(batch->bytes + at);
        if (length == 0)
            continue;
        if (!pieces)
            add_term(batch, at, length);
        if (pieces && cut_token(batch, at, at + length)) {
            words = 0;
        } else {
            starts[words++ % LONGEST_NGRAM] = at;
            for (int64_t n = 2; n <= MIN(ngram, words); n++) {
                int64_t from = starts[(words - n) % LONGEST_NGRAM];
                add_term(batch, from, at + length - from);
            }
        }
        at += length;
    }
}

static void cut_documents(void *job, int64_t begin, int64_t end, int worker)
{
    cutting *cut = job;
    const term_uses *uses = cut->uses;
    (void)worker;
    if (atomic_load(&cut->full))
        return;
    /* The range's uses are packed from its first document's offset, so that a batch can span
     * documents. */
    term_batch batch = {.job = cut,
                        .bytes = cut->folded->bytes,
                        .slots = uses->slots,
                        .mask = (uint64_t)uses->slot_count - 1,
                        .next_use = uses->start[begin]};
    for (int64_t i = begin; i < end; i++) {
        uses->start[i] = batch.next_use + batch.count;
        cut_document(&batch, i);
        uses->length[i] = batch.next_use + batch.count - uses->start[i];
    }
    flush_terms(&batch);
}

static int64_t count_words(const char *text, int64_t length)
{
    int64_t count = 0;
    for (uint64_t bits = 0; length > 0; text += 64, length -= 64) {
        uint64_t carry = bits >> 63;
        bits = word_bits(text, length);
        count += __builtin_popcountll(bits & ~(bits << 1 | carry));
    }
    return count;
}

/* Gives each document room for the most terms that its words allow. */
static void measure_documents(void *job, int64_t begin, int64_t end, int worker)
{
    const cutting *cut = job;
    const folded_texts *folded = cut->folded;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        cut->uses->start[i] = count_words(folded->bytes + folded->start[i], folded->length[i]) *
                                  cut->rules->word_ngrams +
                              (has_pieces(cut, i) ? folded->length[i] : 0);
}

static spectral_status reserve_uses(spectral_context *ctx, cutting *job)
{
    const folded_texts *folded = job->folded;
    spectral_status status =
        parallel_uneven(ctx, folded->raw_start, folded->count, 0.3, measure_documents, job);
    if (!status)
        counts_to_starts(job->uses->start, folded->count);
    return status;
}

spectral_status find_terms(pool *owner, const folded_texts *folded, const term_rules *rules,
                           const dictionary *stop_words, term_uses *out)
{
    spectral_context *ctx = owner->ctx;
    *out = (term_uses){.start = pool_array(owner, folded->count + 1, sizeof *out->start),
                       .length = pool_array(owner, folded->count, sizeof *out->length)};
    if (!out->start || !out->length)
        return SPECTRAL_ERR_MEMORY;
    cutting job = {.folded = folded, .rules = rules, .stop_words = stop_words, .uses = out};
    job.salt = hash_salt(out->start);
    spectral_status status = reserve_uses(ctx, &job);
    if (status)
        return status;
    int64_t most = out->start[folded->count];
    out->use = pool_array(owner, most, sizeof *out->use);
    if (!out->use)
        return SPECTRAL_ERR_MEMORY;

    /* Size the table by Heaps' law: a vocabulary grows more slowly than its text. If the table
     * fills, start again with a larger one. */
    double expected = MIN(2.0 * (double)most, 20.0 * rules->word_ngrams * pow((double)most, 0.7));
    int64_t slots = 16;
    while ((double)slots < expected)
        slots *= 2;
    for (; slots <= (int64_t)INT32_MAX + 1; slots *= 4) {
        out->slot_count = slots;
        out->slots = pool_zeros(owner, slots, sizeof *out->slots);
        if (!out->slots)
            return SPECTRAL_ERR_MEMORY;
        job.most_probes = slots >= 2 * most ? slots : MOST_PROBES;
        double nanos = 15.0 * (double)most / (double)(folded->raw_start[folded->count] + 1);
        status =
            parallel_uneven(ctx, folded->raw_start, folded->count, 1 + nanos, cut_documents, &job);
        if (status || !atomic_exchange(&job.full, false))
            return status;
        pool_drop(out->slots);
        status = reserve_uses(ctx, &job);
        if (status)
            return status;
    }
    return fail(ctx, SPECTRAL_ERR_LIMIT, "the documents have too many distinct terms");
}
