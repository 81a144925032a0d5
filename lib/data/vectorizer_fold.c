/* Normalization never crosses a character that does not combine with the one before it. So nearly
 * every character is folded alone, through a cache. Only the short segments that hold a combining
 * character go through utf8proc each time. */
#include "data/vectorizer_fold.h"

#include "data/uneven.h"

#include <utf8proc.h>

/* A longer run of marks is cut, as in Unicode's stream-safe form: ordering them is quadratic. */
enum { MOST_IN_SEGMENT = 32, LONGEST_DECOMPOSITION = 18 };
enum { SEGMENT_ROOM = MOST_IN_SEGMENT * LONGEST_DECOMPOSITION };
/* Folding may lengthen a document by SPARE_BYTES before it has to move. */
enum { SPARE_BYTES = 8, MOST_CACHED = 1 << 15 };
static const double BYTE_NANOS = 2;
static const utf8proc_option_t NFKC = UTF8PROC_STABLE | UTF8PROC_COMPAT | UTF8PROC_COMPOSE;

typedef struct segment {
    int64_t count;
    int32_t point[SEGMENT_ROOM];
} segment;

/* A cache entry is one machine word, so tasks can share the cache without a lock: any two would
 * store the same value. */
typedef union cached_fold {
    uint64_t bits;
    struct {
        uint8_t bytes[4];
        uint32_t point : 21;
        uint32_t length : 3; /* 0 if the fold does not fit */
        uint32_t attaches : 1;
        uint32_t unspaced : 1;
    };
} cached_fold;

typedef struct folding {
    const spectral_texts *texts;
    folded_texts *to;
    _Atomic uint64_t *cache;
    int32_t cache_mask;
    int64_t moved_from; /* in the second round, where the documents that grew are put */
} folding;

/* An output buffer. Once `room` is used up, it only counts the length. */
typedef struct fold_output {
    uint8_t *bytes;
    int64_t room;
    int64_t length;
    bool unspaced;
} fold_output;

static bool is_mark(int32_t point)
{
    utf8proc_category_t category = utf8proc_category(point);
    return category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
}

static script_kind script_of(int32_t point)
{
    static const struct {
        int32_t first, last;
        script_kind kind;
    } ranges[] = {
        {0x0E00, 0x0EFF, SCRIPT_UNSPACED},    /* Thai, Lao */
        {0x1000, 0x109F, SCRIPT_UNSPACED},    /* Burmese */
        {0x1780, 0x17FF, SCRIPT_UNSPACED},    /* Khmer */
        {0x3005, 0x3007, SCRIPT_UNSPACED},    /* ideographic repetition, closing and zero */
        {0x3040, 0x30FF, SCRIPT_UNSPACED},    /* hiragana, katakana */
        {0x3400, 0x9FFF, SCRIPT_IDEOGRAPH},   /* Han */
        {0xF900, 0xFAFF, SCRIPT_IDEOGRAPH},   /* Han, compatibility forms */
        {0x20000, 0x3FFFF, SCRIPT_IDEOGRAPH}, /* Han, supplementary planes */
    };
    for (int i = 0; i < COUNT_OF(ranges) && point >= ranges[i].first; i++)
        if (point <= ranges[i].last)
            return ranges[i].kind;
    return SCRIPT_SPACED;
}

int64_t next_character(const char *text, int64_t length, script_kind *kind)
{
    const uint8_t *bytes = (const uint8_t *)text;
    int32_t point = 0;
    int64_t used = utf8proc_iterate(bytes, length, &point);
    *kind = script_of(point);
    while (used < length) {
        int64_t size = utf8proc_iterate(bytes + used, length - used, &point);
        if (!is_mark(point))
            break;
        used += size;
    }
    return used;
}

static void map_points(const segment *from, utf8proc_option_t mapping, segment *to)
{
    to->count = 0;
    for (int64_t i = 0; i < from->count; i++) {
        int64_t room = SEGMENT_ROOM - to->count;
        int64_t made =
            utf8proc_decompose_char(from->point[i], to->point + to->count, room, mapping, NULL);
        to->count += CLAMP(made, 0, room);
    }
}

static void normalize(const segment *from, segment *to)
{
    map_points(from, NFKC, to);
    for (int64_t i = 1; i < to->count; i++) {
        int rank = utf8proc_get_property(to->point[i])->combining_class;
        for (int64_t j = i;
             rank > 0 && j > 0 && utf8proc_get_property(to->point[j - 1])->combining_class > rank;
             j--)
            SWAP(to->point[j - 1], to->point[j]);
    }
    to->count = utf8proc_normalize_utf32(to->point, to->count, NFKC);
}

static uint8_t *output_end(const fold_output *to)
{
    return to->bytes + MIN(to->length, to->room);
}

/* Overwrites `points`. */
static void fold_segment(segment *points, fold_output *to)
{
    segment folded;
    normalize(points, &folded);
    map_points(&folded, UTF8PROC_CASEFOLD, points);
    normalize(points, &folded);
    for (int64_t i = 0; i < folded.count; i++) {
        utf8proc_category_t category = utf8proc_category(folded.point[i]);
        bool kept = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
        to->length += utf8proc_encode_char(kept ? folded.point[i] : ' ', output_end(to));
        to->unspaced |= kept && script_of(folded.point[i]) != SCRIPT_SPACED;
    }
}

static cached_fold fold_alone(int32_t point)
{
    int32_t parts[LONGEST_DECOMPOSITION] = {0};
    utf8proc_decompose_char(point, parts, LONGEST_DECOMPOSITION, NFKC, NULL);
    /* Beside marks, only the vowels and finals of Hangul and one Kirat Rai vowel compose. */
    bool attaches =
        is_mark(parts[0]) || (parts[0] >= 0x1160 && parts[0] <= 0x11FF) || parts[0] == 0x16D67;

    cached_fold fold = {0};
    uint8_t bytes[2 * sizeof fold.bytes] = {0};
    fold_output to = {.bytes = bytes, .room = sizeof fold.bytes};
    segment alone;
    alone.count = 1;
    alone.point[0] = point;
    fold_segment(&alone, &to);
    memcpy(fold.bytes, bytes, sizeof fold.bytes);
    fold.point = point;
    fold.length = to.length <= to.room ? to.length : 0;
    fold.attaches = attaches;
    fold.unspaced = to.unspaced;
    return fold;
}

/* Looks up the character at `text`, which is not ASCII. Returns its bytes, or less than 1. */
static inline int64_t look_up(const folding *job, const uint8_t *text, cached_fold *fold)
{
    int32_t point = (text[0] & 0x1F) << 6 | (text[1] & 0x3F);
    int64_t size = 2;
    if (text[0] < 0xC2 || text[0] > 0xDF || (text[1] & 0xC0) != 0x80)
        size = utf8proc_iterate(text, 4, &point); /* the NUL after a text ends a cut sequence */
    if (size < 1)
        return size;
    _Atomic uint64_t *entry = &job->cache[point & job->cache_mask];
    fold->bits = atomic_load_explicit(entry, memory_order_relaxed);
    if (fold->point != point) {
        *fold = fold_alone(point);
        atomic_store_explicit(entry, fold->bits, memory_order_relaxed);
    }
    return size;
}

/* Folds the valid character at `text` and all that attach to it. Returns their bytes. */
static int64_t fold_slowly(const folding *job, const uint8_t *text, fold_output *to)
{
    segment points;
    points.count = 1;
    int64_t used = utf8proc_iterate(text, 4, &points.point[0]);
    while (points.count < MOST_IN_SEGMENT && text[used] >= 0x80) {
        cached_fold fold = {0};
        int64_t size = look_up(job, text + used, &fold);
        if (size < 1 || !fold.attaches)
            break;
        points.point[points.count++] = fold.point;
        used += size;
    }
    fold_segment(&points, to);
    return used;
}

/* Folds 16 bytes as if they were ASCII, and returns how many at their start are. */
static inline int64_t fold_ascii(const uint8_t *text, uint8_t *folded)
{
    typedef uint8_t byte_vector __attribute__((vector_size(16)));
    byte_vector bytes;
    memcpy(&bytes, text, sizeof bytes);
    byte_vector lower = bytes | ' ';
    byte_vector kept = (byte_vector)((byte_vector)(lower - 'a') < 26) |
                       (byte_vector)((byte_vector)(bytes - '0') < 10);
    lower = (lower & kept) | ' ';
    memcpy(folded, &lower, sizeof lower);

    uint64_t half[2];
    memcpy(half, text, sizeof half);
    half[0] &= 0x8080808080808080U;
    half[1] &= 0x8080808080808080U;
    if (half[0])
        return __builtin_ctzll(half[0]) / 8;
    return half[1] ? 8 + __builtin_ctzll(half[1]) / 8 : 16;
}

/* Returns the place of the first invalid byte, or `length`. */
static int64_t fold_text(const folding *job, const uint8_t *text, int64_t length, fold_output *to)
{
    int64_t at = 0;
    /* Where the last character starts in the text and in the output. A combining mark makes us fold
     * again from there. */
    int64_t last_at = 0;
    int64_t last_length = 0;
    while (at < length) {
        if (text[at] < 0x80) {
            int64_t plain = fold_ascii(text + at, output_end(to));
            plain = MIN(plain, length - at);
            at += plain;
            to->length += plain;
            last_at = at - 1;
            last_length = to->length - 1;
            continue;
        }
        cached_fold fold = {0};
        int64_t size = look_up(job, text + at, &fold);
        if (size < 1)
            return at;
        if (!fold.attaches) {
            last_at = at;
            last_length = to->length;
        }
        if (fold.attaches || fold.length == 0) {
            to->length = last_length;
            last_at = at = last_at + fold_slowly(job, text + last_at, to);
            last_length = to->length;
        } else {
            memcpy(output_end(to), fold.bytes, sizeof fold.bytes);
            at += size;
            to->length += fold.length;
            to->unspaced |= fold.unspaced;
        }
    }
    memset(output_end(to), ' ', FOLD_SLACK);
    return length;
}

static int64_t first_room(const spectral_texts *texts, int64_t index)
{
    return text_length(texts, index) + SPARE_BYTES;
}

/* If the text has an invalid byte, its length is set to ~(that byte's offset). */
static void fold_document(const folding *job, int64_t index, int64_t room)
{
    folded_texts *folded = job->to;
    fold_output to = {.bytes = (uint8_t *)folded->bytes + folded->start[index], .room = room};
    int64_t length = text_length(job->texts, index);
    int64_t valid = fold_text(job, (const uint8_t *)text_at(job->texts, index), length, &to);
    folded->length[index] = valid < length ? ~valid : to.length;
    folded->has_unspaced[index] = to.unspaced;
}

static void fold_documents(void *job, int64_t begin, int64_t end, int worker)
{
    const folding *fold = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        fold->to->start[i] = fold->texts->start[i] + i * (SPARE_BYTES + FOLD_SLACK);
        fold_document(fold, i, first_room(fold->texts, i));
    }
}

static void refold_moved(void *job, int64_t begin, int64_t end, int worker)
{
    const folding *fold = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        if (fold->to->start[i] >= fold->moved_from)
            fold_document(fold, i, fold->to->length[i]);
}

/* Gives each document that outgrew its room a new place at the end. */
static spectral_status move_grown(pool *owner, folding *job)
{
    folded_texts *folded = job->to;
    int64_t size = job->moved_from;
    for (int64_t i = 0; i < folded->count; i++)
        if (folded->length[i] > first_room(job->texts, i)) {
            folded->start[i] = size;
            size += folded->length[i] + FOLD_SLACK;
        }
    if (size == job->moved_from)
        return SPECTRAL_OK;
    folded->bytes = pool_resize(owner, folded->bytes, size, 1);
    if (!folded->bytes)
        return SPECTRAL_ERR_MEMORY;
    return parallel_uneven(owner->ctx, folded->raw_start, folded->count, BYTE_NANOS, refold_moved,
                           job);
}

spectral_status fold_texts(pool *owner, const spectral_texts *texts, int64_t *invalid,
                           folded_texts *out)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t count = texts->count;
    int64_t total = texts->start[count];
    int32_t cached = 256;
    while (cached < MIN(total, MOST_CACHED))
        cached *= 2;
    folding job = {.texts = texts,
                   .to = out,
                   .cache = pool_zeros(&scratch, cached, sizeof *job.cache),
                   .cache_mask = cached - 1,
                   .moved_from = total + count * (SPARE_BYTES + FOLD_SLACK)};
    *out = (folded_texts){.count = count,
                          .raw_start = texts->start,
                          .bytes = pool_array(owner, job.moved_from, 1),
                          .start = pool_array(owner, count, sizeof *out->start),
                          .length = pool_array(owner, count, sizeof *out->length),
                          .has_unspaced = pool_array(owner, count, sizeof *out->has_unspaced)};
    if (!job.cache || !out->bytes || !out->start || !out->length || !out->has_unspaced)
        return SPECTRAL_ERR_MEMORY;

    spectral_status status =
        parallel_uneven(ctx, texts->start, count, BYTE_NANOS, fold_documents, &job);
    *invalid = -1;
    for (int64_t i = 0; !status && i < count && *invalid < 0; i++)
        *invalid = out->length[i] < 0 ? texts->start[i] + ~out->length[i] : -1;
    return status || *invalid >= 0 ? status : move_grown(owner, &job);
}

typedef struct squeezing {
    const folded_texts *folded;
    const dictionary *stop_words;
} squeezing;

static void squeeze_documents(void *job, int64_t begin, int64_t end, int worker)
{
    const squeezing *squeeze = job;
    const folded_texts *folded = squeeze->folded;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        char *text = folded->bytes + folded->start[i];
        int64_t kept = 0;
        for (int64_t at = 0, size = 0; at < folded->length[i]; at += size + 1) {
            size = 0;
            while (text[at + size] != ' ')
                size++;
            if (size == 0 ||
                (squeeze->stop_words && dictionary_find(squeeze->stop_words, text + at, size) >= 0))
                continue;
            memmove(text + kept, text + at, (size_t)size + 1);
            kept += size + 1;
        }
        folded->length[i] = MAX(kept - 1, 0);
    }
}

spectral_status squeeze_words(spectral_context *ctx, const folded_texts *folded,
                              const dictionary *stop_words)
{
    squeezing job = {folded, stop_words};
    return parallel_uneven(ctx, folded->raw_start, folded->count, 2 * BYTE_NANOS, squeeze_documents,
                           &job);
}
