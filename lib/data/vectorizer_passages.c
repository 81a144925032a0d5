#include "data/vectorizer_passages.h"

#include "core/sort.h"
#include "data/uneven.h"

enum { PASSAGE_BYTES = 1 << 17 };

/* ASCII that separates words. '<', '=' and '>' are excluded, since a combining mark may compose
 * with them. */
static bool separates_words(uint8_t byte)
{
    return byte < '0' || byte == ':' || byte == ';' || byte == '?';
}

spectral_status split_passages(pool *owner, const spectral_texts *documents, spectral_texts *out)
{
    int64_t most = documents->count;
    for (int64_t i = 0; i < documents->count; i++)
        most += text_length(documents, i) / PASSAGE_BYTES;
    *out = (spectral_texts){
        .count = documents->count, .start = documents->start, .bytes = documents->bytes};
    if (most == documents->count)
        return SPECTRAL_OK;
    out->start = pool_array(owner, most + 1, sizeof *out->start);
    if (!out->start)
        return SPECTRAL_ERR_MEMORY;
    out->count = 0;
    for (int64_t i = 0, at = 0; i < documents->count; at++) {
        out->start[out->count++] = at;
        at = MIN(at + PASSAGE_BYTES, documents->start[i + 1] - 1);
        while (!separates_words((uint8_t)documents->bytes[at]))
            at++;
        i += at + 1 == documents->start[i + 1];
    }
    out->start[out->count] = documents->start[documents->count];
    return SPECTRAL_OK;
}

typedef struct joining {
    const folded_texts *from;
    char *bytes;
    int64_t *start;
} joining;

static void copy_passages(void *job, int64_t begin, int64_t end, int worker)
{
    const joining *join = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        char *to = join->bytes + join->start[i];
        int64_t length = join->from->length[i];
        memcpy(to, join->from->bytes + join->from->start[i], (size_t)length);
        memset(to + length, ' ', (size_t)(join->start[i + 1] - join->start[i] - length));
    }
}

spectral_status join_passages(pool *owner, const spectral_texts *documents, folded_texts *folded)
{
    joining job = {folded, .start = pool_array(owner, folded->count + 1, sizeof *job.start)};
    if (!job.start)
        return SPECTRAL_ERR_MEMORY;
    job.start[0] = 2;
    for (int64_t i = 0, document = 0; i < folded->count; i++) {
        bool is_last = folded->raw_start[i + 1] == documents->start[document + 1];
        job.start[i + 1] = job.start[i] + folded->length[i] + (folded->length[i] > 0) + is_last;
        document += is_last;
        /* A word n-gram may start in this passage and end in the next. */
        if (!is_last)
            folded->has_unspaced[i + 1] |= folded->has_unspaced[i];
    }
    job.bytes = pool_array(owner, job.start[folded->count], 1);
    if (!job.bytes)
        return SPECTRAL_ERR_MEMORY;
    memset(job.bytes, ' ', 2);
    spectral_status status =
        parallel_uneven(owner->ctx, job.start, folded->count, 0.5, copy_passages, &job);
    pool_drop(folded->bytes);
    folded->bytes = job.bytes;
    folded->start = job.start;
    folded->is_joined = true;
    return status;
}

/* Sums the entries from `begin` to `end` by column, and writes them from `*kept` on. `sums` is zero
 * before and after. */
static spectral_status merge_entries(spectral_context *ctx, spectral_matrix *counts, int64_t begin,
                                     int64_t end, double *sums, int64_t *kept)
{
    float *values = counts->values;
    int32_t *columns = counts->column + *kept;
    int64_t distinct = 0;
    spectral_status status = SPECTRAL_OK;
    for (int64_t e = begin; !status && e < end; e++) {
        int32_t column = counts->column[e];
        columns[distinct] = column;
        distinct += sums[column] == 0;
        sums[column] += values[e];
        status = checkpoint_at(ctx, e);
    }
    if (!status)
        status = parallel_sort_int32(ctx, columns, distinct);
    if (status)
        return status;
    for (int64_t i = 0; !status && i < distinct; i++) {
        values[(*kept)++] = (float)sums[columns[i]];
        sums[columns[i]] = 0;
        status = checkpoint_at(ctx, i);
    }
    return status;
}

spectral_status merge_passages(spectral_context *ctx, const spectral_texts *documents,
                               const spectral_texts *passages, spectral_matrix *counts)
{
    if (passages->count == documents->count)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    double *sums = pool_zeros(&scratch, counts->columns, sizeof *sums);
    spectral_status status = sums ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    float *values = counts->values;
    int64_t kept = 0;
    for (int64_t i = 0, next = 0; !status && i < documents->count; i++) {
        int64_t first = next;
        while (passages->start[next] < documents->start[i + 1])
            next++;
        int64_t begin = counts->start[first];
        int64_t count = counts->start[next] - begin;
        counts->start[i] = kept;
        if (next > first + 1) {
            status = merge_entries(ctx, counts, begin, begin + count, sums, &kept);
            continue;
        }
        memmove(counts->column + kept, counts->column + begin, (size_t)count * sizeof(int32_t));
        memmove(values + kept, values + begin, (size_t)count * sizeof *values);
        kept += count;
        status = checkpoint(ctx);
    }
    counts->rows = documents->count;
    counts->start[counts->rows] = kept;
    return status;
}
