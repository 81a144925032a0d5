/* Equal rows, found through one hash table that all tasks share. A slot ends up with the least of
 * its equal rows, so the outcome does not depend on their order of arrival. */
#include "core/random.h"
#include "neighbors/neighbors.h"

#include <xxhash.h>

enum { BATCH = 64, CHUNK_BYTES = 4096, SHORT_ROW = 8 };

/* A slot is 0, or a hash's low half above the row's number plus 1. */
typedef struct row_table {
    const spectral_matrix *matrix;
    uint64_t *slots;
    uint64_t slot_count;
    int32_t *earlier; /* an earlier equal row plus 1, or 0 */
    atomic_bool any_equal;
} row_table;

/* Adding zero turns -0 into 0. */
static uint64_t hash_long_row(const spectral_matrix *matrix, int64_t row)
{
    union {
        float floats[CHUNK_BYTES / sizeof(float)];
        double doubles[CHUNK_BYTES / sizeof(double)];
    } chunk;
    const char *values = row_values(matrix, row);
    spectral_type type = working_type(matrix->type);
    int64_t size = type_size(type);
    uint64_t hash = 0;
    for (int64_t first = 0; first < matrix->columns; first += CHUNK_BYTES / size) {
        int64_t count = MIN(CHUNK_BYTES / size, matrix->columns - first);
        const void *from = values + first * type_size(matrix->type);
        if (type != matrix->type) {
            convert_reals(&chunk, type, from, matrix->type, count);
            from = &chunk;
        }
        if (type == SPECTRAL_FLOAT32)
            for (int64_t i = 0; i < count; i++)
                chunk.floats[i] = ((const float *)from)[i] + 0.0F;
        else
            for (int64_t i = 0; i < count; i++)
                chunk.doubles[i] = ((const double *)from)[i] + 0.0;
        hash = mix_bits(hash) + XXH3_64bits(&chunk, (size_t)(count * size));
    }
    return hash;
}

static uint64_t hash_row(const spectral_matrix *matrix, int64_t row)
{
    if (!matrix->start && matrix->columns > SHORT_ROW)
        return hash_long_row(matrix, row);
    int64_t start = row_start(matrix, row);
    uint64_t hash = 0;
    for (int64_t e = 0; e < row_length(matrix, row); e++) {
        double value = real_at(matrix->values, matrix->type, start + e);
        uint64_t column = (uint64_t)(matrix->start ? matrix->column[start + e] : e);
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = value == 0 ? hash : mix_bits((hash ^ bits) + column);
    }
    return hash;
}

/* The first entry from `entry` on that is not zero, or the row's end. */
static int64_t skip_zeros(const spectral_matrix *sparse, int64_t row, int64_t entry)
{
    while (entry < sparse->start[row + 1] && real_at(sparse->values, sparse->type, entry) == 0)
        entry++;
    return entry;
}

static bool rows_equal(const spectral_matrix *matrix, int64_t a, int64_t b)
{
    int64_t i = row_start(matrix, a);
    int64_t j = row_start(matrix, b);
    if (!matrix->start) {
        size_t bytes = (size_t)(matrix->columns * type_size(matrix->type));
        if (!memcmp(row_values(matrix, a), row_values(matrix, b), bytes))
            return true;
        for (int64_t c = 0; c < matrix->columns; c++)
            if (real_at(matrix->values, matrix->type, i + c) !=
                real_at(matrix->values, matrix->type, j + c))
                return false;
        return true;
    }
    for (;; i++, j++) {
        i = skip_zeros(matrix, a, i);
        j = skip_zeros(matrix, b, j);
        if (i == matrix->start[a + 1] || j == matrix->start[b + 1])
            return i == matrix->start[a + 1] && j == matrix->start[b + 1];
        if (matrix->column[i] != matrix->column[j] ||
            real_at(matrix->values, matrix->type, i) != real_at(matrix->values, matrix->type, j))
            return false;
    }
}

static uint64_t home_slot(const row_table *table, uint64_t hash)
{
    return (hash >> 32) * table->slot_count >> 32;
}

/* Of two equal rows that meet, the lesser keeps the slot and the greater is pointed to it. */
static void enter_row(row_table *table, int64_t row, uint64_t hash)
{
    uint64_t entry = hash << 32 | (uint64_t)(row + 1);
    for (uint64_t at = home_slot(table, hash);; at = at + 1 < table->slot_count ? at + 1 : 0) {
        uint64_t *slot = &table->slots[at];
        uint64_t held = __atomic_load_n(slot, __ATOMIC_RELAXED);
        if (!held && __atomic_compare_exchange_n(slot, &held, entry, false, __ATOMIC_RELAXED,
                                                 __ATOMIC_RELAXED))
            return;
        if (held >> 32 != entry >> 32 || !rows_equal(table->matrix, row, (uint32_t)held - 1))
            continue;
        while (entry < held && !__atomic_compare_exchange_n(slot, &held, entry, false,
                                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            continue;
        table->earlier[(uint32_t)MAX(entry, held) - 1] = (int32_t)(uint32_t)MIN(entry, held);
        if (!atomic_load_explicit(&table->any_equal, memory_order_relaxed))
            atomic_store(&table->any_equal, true);
        return;
    }
}

static void enter_rows(void *job, int64_t begin, int64_t end, int worker)
{
    row_table *table = job;
    (void)worker;
    for (int64_t first = begin; first < end; first += BATCH) {
        uint64_t hash[BATCH];
        int64_t count = MIN(BATCH, end - first);
        for (int64_t i = 0; i < count; i++) {
            hash[i] = hash_row(table->matrix, first + i);
            __builtin_prefetch(&table->slots[home_slot(table, hash[i])], 1);
        }
        for (int64_t i = 0; i < count; i++)
            enter_row(table, first + i, hash[i]);
    }
}

/* Turns the links to earlier rows into groups, in place. */
static spectral_status number_groups(const row_table *table, pool *owner, duplicate_rows *out)
{
    const spectral_matrix *matrix = table->matrix;
    int32_t *group = pool_adopt(owner, table->earlier);
    int64_t distinct = 0;
    for (int64_t row = 0; row < matrix->rows; row++)
        distinct += group[row] == 0;
    *out = (duplicate_rows){0, pool_array(owner, distinct, sizeof *out->first),
                            pool_zeros(owner, distinct, sizeof *out->weight), group};
    if (!out->first || !out->weight)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < matrix->rows; row++) {
        if (group[row] == 0)
            out->first[out->distinct] = (int32_t)row;
        group[row] = group[row] ? group[group[row] - 1] : (int32_t)out->distinct++;
        out->weight[group[row]] += row_weight(matrix, row);
    }
    return SPECTRAL_OK;
}

spectral_status find_duplicate_rows(spectral_context *ctx, const spectral_matrix *matrix,
                                    pool *owner, duplicate_rows *out)
{
    SCOPED pool scratch = scratch_open(ctx);
    *out = (duplicate_rows){.distinct = matrix->rows};
    row_table table = {.matrix = matrix, .slot_count = 2 * (uint64_t)matrix->rows + 1};
    table.slots = pool_zeros(&scratch, (int64_t)table.slot_count, sizeof *table.slots);
    table.earlier = pool_zeros(&scratch, matrix->rows, sizeof *table.earlier);
    if (!table.slots || !table.earlier)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_for(ctx, matrix->rows, 15 + 0.3 * mean_row_length(matrix), enter_rows, &table);
    return status || !table.any_equal ? status : number_groups(&table, owner, out);
}
