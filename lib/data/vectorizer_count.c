/* From the occurrences ("uses") of terms to a matrix of counts. */
#include "core/sort.h"
#include "data/uneven.h"
#include "data/vectorizer_passages.h"
#include "data/vectorizer_terms.h"

enum { SHORT_ROW = 32 };

typedef struct counting {
    const spectral_texts *documents;
    spectral_texts passages;
    folded_texts folded;
    term_uses uses;

    _Atomic uint64_t *firsts; /* a bit for each use that is its term's first */
    int64_t *firsts_before;   /* for each word of those bits */
    uint64_t *slices;         /* by column */
    spectral_texts *terms;
    dictionary known;

    spectral_matrix *counts;
    term_order *order;
} counting;

static void mark_firsts(void *job, int64_t begin, int64_t end, int worker)
{
    const counting *count = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        if (count->uses.slots[i].slice) {
            int64_t first = first_use(&count->uses.slots[i]);
            atomic_fetch_or(&count->firsts[first / 64], (uint64_t)1 << first % 64);
        }
}

static void rank_firsts(void *job, int64_t begin, int64_t end, int worker)
{
    const counting *count = job;
    (void)worker;
    for (term_slot *slot = count->uses.slots + begin; slot < count->uses.slots + end; slot++)
        if (slot->slice) {
            int64_t first = first_use(slot);
            uint64_t earlier = count->firsts[first / 64] & (((uint64_t)1 << first % 64) - 1);
            slot->column = count->firsts_before[first / 64] + __builtin_popcountll(earlier);
            count->slices[slot->column] = slot->slice;
        }
}

static void copy_terms(void *job, int64_t begin, int64_t end, int worker)
{
    const counting *count = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        char *term = count->terms->bytes + count->terms->start[i];
        int64_t length = slice_length(count->slices[i]);
        memcpy(term, count->folded.bytes + slice_offset(count->slices[i]), (size_t)length);
        term[length] = '\0';
    }
}

static spectral_status list_terms(spectral_context *ctx, counting *job, int64_t terms)
{
    int64_t total = 0;
    spectral_status status = SPECTRAL_OK;
    for (int64_t i = 0; !status && i < terms; status = checkpoint_at(ctx, i++))
        total += slice_length(job->slices[i]);
    if (!status)
        status = texts_allocate(ctx, terms, total, &job->terms);
    if (status)
        return status;
    for (int64_t i = 0; !status && i < terms; status = checkpoint_at(ctx, i++))
        job->terms->start[i + 1] = job->terms->start[i] + slice_length(job->slices[i]) + 1;
    return status ? status : parallel_for(ctx, terms, 10, copy_terms, job);
}

/* A term's column is the number of terms that were used before it. The caller releases
 * `job->terms`, also after a failure. */
static spectral_status number_terms(spectral_context *ctx, counting *job)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t words = job->uses.start[job->passages.count] / 64 + 1;
    job->firsts = pool_zeros(&scratch, words, sizeof *job->firsts);
    job->firsts_before = pool_array(&scratch, words + 1, sizeof *job->firsts_before);
    if (!job->firsts || !job->firsts_before)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_for(ctx, job->uses.slot_count, 3, mark_firsts, job);
    if (status)
        return status;
    for (int64_t i = 0; i < words; i++)
        job->firsts_before[i] = __builtin_popcountll(job->firsts[i]);
    int64_t terms = counts_to_starts(job->firsts_before, words);
    job->slices = pool_array(&scratch, terms, sizeof *job->slices);
    if (!job->slices)
        return SPECTRAL_ERR_MEMORY;
    status = parallel_touch(ctx, job->slices, terms * (int64_t)sizeof *job->slices);
    if (!status)
        status = parallel_for(ctx, job->uses.slot_count, 3, rank_firsts, job);
    if (status)
        return status;
    return list_terms(ctx, job, terms);
}

static void match_terms(void *job, int64_t begin, int64_t end, int worker)
{
    const counting *count = job;
    (void)worker;
    for (term_slot *slot = count->uses.slots + begin; slot < count->uses.slots + end; slot++)
        if (slot->slice)
            slot->column =
                dictionary_find(&count->known, count->folded.bytes + slice_offset(slot->slice),
                                slice_length(slot->slice));
}

/* Ranks by counting, without the mispredicted branches that dominate a sort of a few items. */
static void sort_short_row(int32_t *items, int64_t count)
{
    typedef int32_t quad __attribute__((vector_size(16)));
    int32_t copy[SHORT_ROW + 8] = {0};
    memcpy(copy, items, (size_t)count * sizeof *items);
    int32_t rank[SHORT_ROW];
    for (int i = 0; i < count; i += 8) {
        quad mine[2];
        quad below[2] = {{0}, {0}};
        memcpy(mine, copy + i, sizeof mine);
        for (int j = 0; j < count; j++) {
            below[0] -= copy[j] < mine[0];
            below[1] -= copy[j] < mine[1];
        }
        memcpy(rank + i, below, sizeof below);
    }
    /* Equal items have one rank, and follow each other from there. */
    uint8_t taken[SHORT_ROW] = {0};
    for (int i = 0; i < count; i++)
        items[rank[i] + taken[rank[i]]++] = copy[i];
}

/* Turns each document's slots into sorted columns, and counts the distinct ones. */
static void sort_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const counting *count = job;
    const term_uses *uses = &count->uses;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        int32_t *use = uses->use + uses->start[row];
        int64_t kept = 0;
        for (int64_t i = 0; i < uses->length[row]; i++) {
            int32_t column = (int32_t)uses->slots[use[i]].column;
            use[kept] = column;
            kept += column >= 0;
        }
        (kept <= SHORT_ROW ? sort_short_row : sort_int32)(use, kept);
        int64_t distinct = kept > 0;
        for (int64_t i = 1; i < kept; i++)
            distinct += use[i] != use[i - 1];
        uses->length[row] = kept;
        count->counts->start[row] = distinct;
    }
}

static void fill_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const counting *count = job;
    const spectral_matrix *counts = count->counts;
    float *values = counts->values;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const int32_t *use = count->uses.use + count->uses.start[row];
        int64_t entry = counts->start[row] - 1;
        int64_t run = 0;
        int32_t before = -1;
        for (int64_t i = 0; i < count->uses.length[row]; before = use[i++]) {
            int64_t repeats = use[i] == before;
            entry += 1 - repeats;
            run = run * repeats + 1;
            counts->column[entry] = use[i];
            values[entry] = (float)run;
        }
    }
}

static spectral_status fill_counts(spectral_context *ctx, counting *job,
                                   const spectral_texts *terms, spectral_matrix **out)
{
    OWNED spectral_matrix *counts = NULL;
    spectral_status status =
        matrix_allocate_sparse(ctx, job->passages.count, terms->count, SPECTRAL_FLOAT32, &counts);
    if (status)
        return status;
    counts->names = handle_hold(&counts->handle, terms);
    job->counts = counts;
    pool_drop(job->folded.bytes);
    const spectral_texts *passages = &job->passages;
    status = parallel_uneven(ctx, passages->start, passages->count, 1, sort_rows, job);
    if (!status)
        status = matrix_allocate_entries(counts);
    if (!status)
        status = parallel_uneven(ctx, passages->start, passages->count, 0.5, fill_rows, job);
    if (!status)
        status = merge_passages(ctx, job->documents, passages, counts);
    if (status)
        return status;
    *out = handle_retain(counts);
    return SPECTRAL_OK;
}

static spectral_status cut_texts(pool *owner, const spectral_texts *texts, const char *noun,
                                 const term_rules *rules, const dictionary *stop_words,
                                 counting *job)
{
    spectral_context *ctx = owner->ctx;
    /* Folding can lengthen a text elevenfold. */
    if (texts->start[texts->count] + 2 * FOLD_SLACK * texts->count > MOST_FOLDED_BYTES / 12)
        return fail(ctx, SPECTRAL_ERR_LIMIT, "the documents are past the limit of 20 GB in all");
    job->documents = texts;
    int64_t invalid = -1;
    spectral_status status = split_passages(owner, texts, &job->passages);
    if (!status)
        status = fold_texts(owner, &job->passages, &invalid, &job->folded);
    if (status)
        return status;
    if (invalid >= 0) {
        int64_t faulty = item_holding(texts->start, texts->count, invalid);
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "%s %" PRId64 " is not UTF-8: its byte %" PRId64 " is 0x%02X", noun, faulty,
                    invalid - texts->start[faulty], (uint8_t)texts->bytes[invalid]);
    }
    if (stop_words || rules->word_ngrams > 1)
        status = squeeze_words(ctx, &job->folded, stop_words);
    if (!status && rules->word_ngrams > 1 && job->passages.count > texts->count)
        status = join_passages(owner, texts, &job->folded);
    return status ? status : find_terms(owner, &job->folded, rules, stop_words, &job->uses);
}

spectral_status index_stop_words(spectral_context *ctx, const spectral_texts *list, handle *owner,
                                 dictionary *out)
{
    /* The list is tokenized like a document, so that "Don't" stops both "don" and "t". */
    SCOPED pool scratch = scratch_open(ctx);
    counting job = {0};
    spectral_status status =
        cut_texts(&scratch, list, "stop word", &(term_rules){.word_ngrams = 1}, NULL, &job);
    if (!status)
        status = number_terms(ctx, &job);
    OWNED spectral_texts *words = job.terms;
    handle_hold(owner, words);
    return status ? status : dictionary_build(&owner->pool, words, out);
}

static spectral_status cut_documents(pool *owner, const spectral_texts *documents,
                                     const term_rules *rules, counting *job)
{
    if (!rules->stop_words)
        return cut_texts(owner, documents, "document", rules, NULL, job);
    dictionary stop_words;
    OWNED handle *list = handle_create(owner->ctx, sizeof *list);
    spectral_status status =
        list ? index_stop_words(owner->ctx, rules->stop_words, list, &stop_words)
             : SPECTRAL_ERR_MEMORY;
    return status ? status : cut_texts(owner, documents, "document", rules, &stop_words, job);
}

static int64_t first_passage(const counting *job, int64_t document)
{
    if (job->passages.count == job->documents->count)
        return document;
    return item_holding(job->passages.start, job->passages.count, job->documents->start[document]);
}

static void copy_order(void *job, int64_t begin, int64_t end, int worker)
{
    const counting *count = job;
    const term_order *order = count->order;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const int32_t *use = count->uses.use + count->uses.start[first_passage(count, row)];
        for (int64_t i = order->start[row]; i < order->start[row + 1]; i++)
            order->column[i] = (int32_t)count->uses.slots[*use++].column;
    }
}

static spectral_status keep_order(pool *owner, counting *job)
{
    const int64_t rows = job->documents->count;
    term_order *order = job->order;
    order->start = pool_array(owner, rows + 1, sizeof *order->start);
    if (!order->start)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < rows; row++) {
        const int64_t length = job->uses.length[first_passage(job, row)];
        order->start[row] = MIN(length, MOST_ORDERED_TERMS);
    }
    order->column = pool_array(owner, counts_to_starts(order->start, rows), sizeof *order->column);
    if (!order->column)
        return SPECTRAL_ERR_MEMORY;
    return parallel_uneven(owner->ctx, order->start, rows, 3, copy_order, job);
}

spectral_status count_terms_in_order(pool *owner, const spectral_texts *documents,
                                     const term_rules *rules, term_order *order,
                                     spectral_matrix **out)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    counting job = {.order = order};
    spectral_status status = cut_documents(&scratch, documents, rules, &job);
    if (!status)
        status = number_terms(ctx, &job);
    OWNED spectral_texts *terms = job.terms;
    if (!status && order)
        status = keep_order(owner, &job);
    return status ? status : fill_counts(ctx, &job, terms, out);
}

spectral_status count_terms(spectral_context *ctx, const spectral_texts *documents,
                            const term_rules *rules, int64_t min_documents, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *counts = NULL;
    spectral_status status = count_terms_in_order(&scratch, documents, rules, NULL, &counts);
    if (status)
        return status;
    if (min_documents > 1)
        return drop_rare_terms(ctx, counts, min_documents, out);
    *out = handle_retain(counts);
    return SPECTRAL_OK;
}

spectral_status vectorizer_count(spectral_context *ctx, const spectral_vectorizer *vectorizer,
                                 const spectral_texts *documents, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    counting job = {.known = vectorizer->index};
    const dictionary *stop_words = vectorizer->rules.stop_words ? &vectorizer->stop_index : NULL;
    spectral_status status =
        cut_texts(&scratch, documents, "document", &vectorizer->rules, stop_words, &job);
    if (!status)
        status = parallel_for(ctx, job.uses.slot_count, 10, match_terms, &job);
    if (status)
        return status;
    return fill_counts(ctx, &job, vectorizer->terms, out);
}
