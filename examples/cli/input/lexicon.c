#include "lexicon.h"

#include <stdlib.h>
#include <utf8proc.h>
#include <xxhash.h>

#include "numeral.h"

void text_list_extend(const reader *r, text_list *list, span text)
{
    int64_t *end = &list->offsets[list->count];
    list->bytes = reader_grow(r, list->bytes, *end + text.length, 1);
    memcpy(list->bytes + *end, text.at, (size_t)text.length);
    *end += text.length;
}

void text_list_add(const reader *r, text_list *list, span text)
{
    list->offsets = reader_grow(r, list->offsets, list->count + 2, sizeof *list->offsets);
    list->offsets[list->count + 1] = list->offsets[list->count];
    list->count++;
    text_list_extend(r, list, text);
}

/* Returns the handle's slot. */
static spectral_texts **finish_in_slot(const reader *r, text_list *list)
{
    list->offsets = reader_grow(r, list->offsets, 1, sizeof *list->offsets);
    list->bytes = reader_grow(r, list->bytes, 1, 1);
    char *end = list->bytes + list->offsets[list->count];
    for (char *at = list->bytes; (at = memchr(at, INNER_NEWLINE, (size_t)(end - at)));)
        *at = '\n';
    spectral_texts **texts = reader_texts_slot(r);
    reader_check(r, spectral_texts_create(r->ctx, list->count, list->bytes, list->offsets, texts));
    reader_release(r, list->bytes);
    reader_release(r, list->offsets);
    return texts;
}

spectral_texts *text_list_finish(const reader *r, text_list *list)
{
    return *finish_in_slot(r, list);
}

spectral_texts **cells_texts_in_slot(const reader *r, const cells *list, int64_t count)
{
    int64_t *offsets = reader_array(r, count + 1, sizeof *offsets);
    for (int64_t i = 0; i < count; i++)
        offsets[i + 1] = offsets[i] + cells_at(list, i).length;
    text_list texts = {reader_array(r, offsets[count], 1), offsets, count};
    for (int64_t i = 0; i < count; i++)
        memcpy(texts.bytes + offsets[i], cells_at(list, i).at,
               (size_t)(offsets[i + 1] - offsets[i]));
    return finish_in_slot(r, &texts);
}

spectral_texts *cells_texts(const reader *r, const cells *list, int64_t count)
{
    return *cells_texts_in_slot(r, list, count);
}

/* A name of up to eight bytes is identified by its length and fingerprint, so the ids of a large
 * graph cost one cache miss each. */
typedef struct lexicon_slot {
    uint64_t fingerprint;
    uint32_t length;
    int32_t code_plus_one; /* 0 in a free slot */
} lexicon_slot;

enum { BATCH = 32, CACHED_SLOTS = 1 << 14, PART_CELLS = 1 << 12 };

static inline uint64_t fingerprint_of(span name)
{
    if (name.length > 8)
        return XXH3_64bits(name.at, (size_t)name.length);
    uint64_t fingerprint = 0;
    for (int64_t i = 0; i < name.length; i++)
        fingerprint |= (uint64_t)(uint8_t)name.at[i] << 8 * i;
    return fingerprint;
}

/* The same, by one load that takes in the bytes before a short name. */
static inline uint64_t fingerprint_of_cell(const cells *list, span name)
{
    if (name.length > 8 || !name.length || span_end(name) - list->base < 8)
        return fingerprint_of(name);
    uint64_t word;
    memcpy(&word, span_end(name) - sizeof word, sizeof word);
    return le64toh(word) >> (64 - 8 * name.length);
}

static inline uint64_t home_of(const lexicon *known, uint64_t fingerprint)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    fingerprint *= golden;
    return (fingerprint ^ fingerprint >> 32) * golden >> (64 - known->bits);
}

static inline lexicon_slot *probe(const lexicon *known, span name, uint64_t fingerprint)
{
    uint64_t mask = ((uint64_t)1 << known->bits) - 1;
    for (uint64_t i = home_of(known, fingerprint);; i = (i + 1) & mask) {
        lexicon_slot *slot = &known->slots[i];
        if (!slot->code_plus_one ||
            (slot->fingerprint == fingerprint && slot->length == name.length &&
             (name.length <= 8 || span_equal(name, known->names[slot->code_plus_one - 1]))))
            return slot;
    }
}

/* Leaves room for a batch of new names. A table that fits in the cache is kept sparser, since there
 * a collision costs more than a load. */
static void make_room(const reader *r, lexicon *known)
{
    int64_t old_size = known->slots ? (int64_t)1 << known->bits : 0;
    if ((old_size < CACHED_SLOTS ? 8 : 2) * (known->count + BATCH) <= old_size)
        return;
    if (known->count > INT32_MAX / 2)
        reader_refuse(r, "it has more than the limit of %d distinct names", INT32_MAX / 2);
    lexicon_slot *old = known->slots;
    known->bits = MAX(known->bits + 1, 9);
    int64_t size = (int64_t)1 << known->bits;
    known->slots = reader_array(r, size, sizeof *known->slots);
    /* A fresh page that is read before it is written would fault twice. */
    memset(known->slots, 0, (size_t)size * sizeof *known->slots);
    known->names = reader_grow(r, known->names, size / 2, sizeof *known->names);
    for (int64_t i = 0; i < old_size; i++)
        if (old[i].code_plus_one)
            *probe(known, (span){"", -1}, old[i].fingerprint) = old[i];
    reader_release(r, old);
}

static inline int32_t insert(lexicon *known, span name, uint64_t fingerprint)
{
    lexicon_slot *slot = probe(known, name, fingerprint);
    if (!slot->code_plus_one) {
        known->names[known->count++] = name;
        *slot = (lexicon_slot){fingerprint, (uint32_t)name.length, (int32_t)known->count};
    }
    return slot->code_plus_one - 1;
}

int32_t lexicon_add(const reader *r, lexicon *known, span name)
{
    make_room(r, known);
    return insert(known, name, fingerprint_of(name));
}

int32_t lexicon_find(const lexicon *known, span name)
{
    return known->slots ? probe(known, name, fingerprint_of(name))->code_plus_one - 1 : -1;
}

typedef struct lookup {
    const lexicon *known;
    const cells *list;
    int64_t begin, end;
    int32_t *codes;
} lookup;

static void find_cells(void *argument, int64_t part)
{
    const lookup job = *(const lookup *)argument;
    int64_t begin = job.begin + part * PART_CELLS, end = MIN(begin + PART_CELLS, job.end);
    for (int64_t top = begin; top < end; top += BATCH) {
        uint64_t fingerprints[BATCH];
        int64_t size = MIN(BATCH, end - top);
        for (int64_t i = 0; i < size; i++) {
            fingerprints[i] = fingerprint_of_cell(job.list, cells_at(job.list, top + i));
            __builtin_prefetch(&job.known->slots[home_of(job.known, fingerprints[i])]);
        }
        for (int64_t i = 0; i < size; i++)
            job.codes[top + i] =
                probe(job.known, cells_at(job.list, top + i), fingerprints[i])->code_plus_one - 1;
    }
}

/* Adds the cells that have no code yet. */
static void add_strangers(const reader *r, lexicon *known, const lookup *job)
{
    for (int64_t next = job->begin; next < job->end;) {
        int64_t strangers[BATCH], size = 0;
        uint64_t fingerprints[BATCH];
        for (; next < job->end && size < BATCH; next++) {
            strangers[size] = next;
            size += job->codes[next] < 0;
        }
        make_room(r, known);
        for (int64_t i = 0; i < size; i++) {
            fingerprints[i] = fingerprint_of_cell(job->list, cells_at(job->list, strangers[i]));
            __builtin_prefetch(&known->slots[home_of(known, fingerprints[i])]);
        }
        for (int64_t i = 0; i < size; i++)
            job->codes[strangers[i]] =
                insert(known, cells_at(job->list, strangers[i]), fingerprints[i]);
    }
}

/* In rounds: all threads look up the names that are known, and one then adds the others in order.
 * While most names are new, the first step is not worth its time. */
void lexicon_add_cells(const reader *r, lexicon *known, const cells *list, int64_t count,
                       int32_t *codes)
{
    bool mostly_new = true;
    for (lookup job = {known, list, 0, 0, codes}; job.end < count; job.begin = job.end) {
        int64_t size = MIN(2 * PART_CELLS + job.begin / 4, count - job.begin),
                before = known->count;
        job.end += size;
        if (mostly_new)
            memset(codes + job.begin, 0xff, (size_t)size * sizeof *codes);
        else
            reader_parallel(r, howmany(size, PART_CELLS), find_cells, &job);
        add_strangers(r, known, &job);
        mostly_new = 4 * (known->count - before) > size;
    }
}

void lexicon_release(const reader *r, lexicon *known)
{
    reader_release(r, known->slots);
    reader_release(r, known->names);
    *known = (lexicon){0};
}

spectral_texts *lexicon_texts(const reader *r, const lexicon *known)
{
    text_list texts = {0};
    for (int64_t i = 0; i < known->count; i++)
        text_list_add(r, &texts, known->names[i]);
    return text_list_finish(r, &texts);
}

static void free_mapped(void *slot)
{
    free(*(void **)slot);
}

/* Ordering a run of marks is quadratic, and no language has a long one. */
static bool has_long_run_of_marks(span name, utf8proc_option_t how)
{
    enum { MOST_MARKS = 32, LEAST_MARK_BYTES = 2, LONGEST_DECOMPOSITION = 18 };
    int run = 0;
    while (run <= MOST_MARKS && run + name.length / LEAST_MARK_BYTES > MOST_MARKS) {
        int32_t point = 0, parts[LONGEST_DECOMPOSITION] = {0};
        int64_t size = utf8proc_iterate((const uint8_t *)name.at, name.length, &point);
        if (size < 0)
            break;
        utf8proc_decompose_char(point, parts, LONGEST_DECOMPOSITION, how | UTF8PROC_COMPOSE, NULL);
        run = utf8proc_get_property(parts[0])->combining_class ? run + 1 : 0;
        name = span_after(name, size);
    }
    return run > MOST_MARKS;
}

static span normalize(const reader *r, span name, utf8proc_option_t how)
{
    bool plain = true;
    for (int64_t i = 0; i < name.length; i++) {
        char byte = name.at[i];
        plain &= !(byte & 0x80) && !(how & UTF8PROC_CASEFOLD && byte >= 'A' && byte <= 'Z');
    }
    if (plain || has_long_run_of_marks(name, how))
        return name;
    uint8_t **mapped = reader_resource(r, sizeof *mapped, free_mapped);
    int64_t length =
        utf8proc_map((const uint8_t *)name.at, name.length, mapped, how | UTF8PROC_COMPOSE);
    if (length == UTF8PROC_ERROR_NOMEM)
        reader_refuse(r, "out of memory");
    return length < 0 ? name : (span){(const char *)*mapped, length};
}

span key_of_name(const reader *r, span name)
{
    span size = name;
    int sign = span_take(&size, "-") ? -1 : 1;
    int64_t count = numeral_count_as_real(size);
    return count < 0 ? normalize(r, name, 0) : span_of(reader_print(r, "%" PRId64, sign * count));
}

span key_of_category(const reader *r, span name)
{
    span key = normalize(r, key_of_name(r, name), UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
    span_take_last(&key, ".");
    return key;
}

span key_of_heading(const reader *r, span name)
{
    span folded = normalize(r, name, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
    char *key = reader_array(r, folded.length + 1, 1);
    int64_t length = 0;
    for (int64_t i = 0; i < folded.length; i++)
        if (!is_blank(folded.at[i]) && !strchr(folded.length > 1 ? "_-.#" : "_-.", folded.at[i]))
            key[length++] = folded.at[i];
    return (span){key, length};
}

void lexicon_merge(const reader *r, lexicon *known, spelling_key *key, bool drop_missing,
                   int32_t *codes, int64_t count)
{
    bool settled = true;
    for (int64_t i = 0; settled && i < known->count; i++) {
        span name = known->names[i];
        settled = span_equal(key(r, name), name) && !(drop_missing && cell_is_missing(name));
    }
    if (settled)
        return;
    lexicon keys = {0};
    int32_t *new_code = reader_array(r, known->count, sizeof *new_code);
    for (int64_t i = 0; i < known->count; i++) {
        span name = known->names[i];
        int64_t next = keys.count;
        bool dropped = drop_missing && cell_is_missing(name);
        new_code[i] = dropped ? -1 : lexicon_add(r, &keys, key(r, name));
        if (new_code[i] == next)
            known->names[next] = name;
    }
    for (int64_t i = 0; i < count; i++)
        codes[i] = new_code[codes[i]];
    known->count = keys.count;
    lexicon_release(r, &keys);
    reader_release(r, new_code);
}

/* Single letters are left alone: "a" and "A" are often meant to differ. */
void lexicon_warn_of_misspellings(const reader *r, const lexicon *known, const char *noun)
{
    lexicon keys = {0};
    for (int64_t i = 0; i < known->count; i++) {
        span name = known->names[i];
        int32_t first = lexicon_add(r, &keys, name.length > 1 ? key_of_category(r, name) : name);
        if (first != i) {
            reader_warn(r, "%s and %s are taken as different %s",
                        reader_quote(r, known->names[first]), reader_quote(r, name), noun);
            break;
        }
    }
    lexicon_release(r, &keys);
}

void lexicon_warn_of_odd_id(const reader *r, const lexicon *known)
{
    enum { RARE = 20 };
    int64_t odd = 0;
    span example = span_of("");
    for (int64_t i = 0; i < known->count; i++)
        if (!is_digit(*known->names[i].at) && !odd++)
            example = known->names[i];
    if (odd && RARE * odd < known->count && (odd == 1 || cell_is_gap(example)))
        reader_warn(r, "took %s as an id, though the others are numbers", reader_quote(r, example));
}

input_labels cells_labels(const reader *r, const cells *list, int64_t count, spelling_key *key)
{
    lexicon known = {0};
    int32_t *codes = reader_keep(reader_array(r, count, sizeof *codes));
    lexicon_add_cells(r, &known, list, count, codes);
    lexicon_merge(r, &known, key, true, codes, count);
    lexicon_warn_of_misspellings(r, &known, "labels");
    input_labels labels = {codes, lexicon_texts(r, &known)};
    lexicon_release(r, &known);
    return labels;
}
