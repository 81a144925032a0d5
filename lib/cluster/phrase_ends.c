#include "cluster/phrase_ends.h"

#include "core/random.h"
#include "data/matrix.h"
#include "data/texts.h"

/* The sample has about this many bytes. A text is in it by chance, and gives at most TEXT_BYTES. */
enum { SAMPLE_BYTES = 1 << 22, TEXT_BYTES = 1 << 16, LONGEST_WORD = 32 };

static bool is_space(char byte)
{
    return (unsigned char)byte <= ' ';
}

static bool ends_phrase(char byte)
{
    return byte == '.' || byte == ',' || byte == ';' || byte == ':' || byte == '!' || byte == '?';
}

static bool is_lone_mark(const char *token, int64_t length)
{
    return length == 1 && (ends_phrase(*token) || *token == '"' || *token == ')');
}

/* Copies the last word of each phrase, and a space after it. The mark may stand apart from its
 * word, as in French and in tokenized text. Returns the bytes written, at most `length` + 1. */
static int64_t copy_last_words(const char *text, int64_t length, char *to)
{
    int64_t written = 0;
    const char *word = text;
    int64_t word_length = 0;
    for (int64_t start = 0, end = 0; start < MIN(length, TEXT_BYTES); start = end + 1) {
        end = start;
        while (end < MIN(length, TEXT_BYTES) && !is_space(text[end]))
            end++;
        if (end == start || end == TEXT_BYTES)
            continue;
        if (!is_lone_mark(text + start, end - start)) {
            word = text + start;
            word_length = end - start <= LONGEST_WORD ? end - start : 0;
        }
        if (word_length && (end == length || ends_phrase(text[end - 1]))) {
            memcpy(to + written, word, (size_t)word_length);
            written += word_length;
            to[written++] = ' ';
            word_length = 0;
        }
    }
    return written;
}

static bool is_sampled(const spectral_texts *texts, int64_t row)
{
    random_stream stream = random_open(0, (uint64_t)row);
    return random_below(&stream, texts->start[texts->count]) < SAMPLE_BYTES;
}

/* One text that holds the sample's last words. */
static spectral_status gather_last_words(spectral_context *ctx, const spectral_texts *texts,
                                         spectral_texts **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    spectral_status status = SPECTRAL_OK;
    int64_t room = 0;
    for (int64_t row = 0; !status && row < texts->count; status = checkpoint_at(ctx, row++))
        if (is_sampled(texts, row))
            room += MIN(text_length(texts, row), TEXT_BYTES) + 1;
    if (status)
        return status;
    char *words = pool_array(&scratch, room, 1);
    if (!words)
        return SPECTRAL_ERR_MEMORY;
    int64_t length = 0;
    for (int64_t row = 0; !status && row < texts->count; status = checkpoint_at(ctx, row++))
        if (is_sampled(texts, row))
            length += copy_last_words(text_at(texts, row), text_length(texts, row), words + length);
    if (!status)
        status = texts_allocate(ctx, 1, length, out);
    if (!status)
        texts_put(*out, 0, words, length);
    return status;
}

spectral_status count_phrase_ends(spectral_context *ctx, const spectral_vectorizer *vectorizer,
                                  const spectral_texts *texts, double *ends)
{
    OWNED spectral_texts *last_words = NULL;
    OWNED spectral_matrix *counts = NULL;
    spectral_status status = gather_last_words(ctx, texts, &last_words);
    if (!status)
        status = vectorizer_count(ctx, vectorizer, last_words, &counts);
    for (int64_t entry = 0; !status && entry < counts->start[1]; entry++)
        ends[counts->column[entry]] += real_at(counts->values, counts->type, entry);
    return status;
}
