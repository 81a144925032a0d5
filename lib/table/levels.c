#include "table/levels.h"

#include "core/platform.h"
#include "data/dictionary.h"
#include "table/date.h"

enum { BLOCK_ROWS = 256, FIRST_ROWS = 4096, UNSEEN = -2 };

typedef struct level_search {
    const table_column *column;
    const double *numbers; /* of a column without strings, whose bytes are then compared */
    column_levels *levels;
    string_table table;
    int64_t capacity; /* of the levels; the table has twice as many slots */
} level_search;

static void read_block(const level_search *search, int64_t top, int64_t count, cell *cells)
{
    if (!search->numbers) {
        column_read_cells(search->column, top, top + count, cells);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        const double *number = &search->numbers[top + i];
        cells[i] = isnan(*number) ? (cell){0} : (cell){(const char *)number, sizeof *number};
    }
}

static uint32_t hash_cell(const level_search *search, cell text)
{
    return text.at ? string_hash(&search->table, text.at, text.length) : 0;
}

/* A null equals no level. */
static bool level_equals(const void *levels, int32_t index, const char *bytes, int64_t length)
{
    return bytes && cells_equal(((const level *)levels)[index].text, (cell){bytes, length});
}

static string_place probe(const level_search *search, cell text, uint32_t hash)
{
    return string_table_probe(&search->table, hash, level_equals, search->levels->items, text.at,
                              text.length);
}

static spectral_status make_room(pool *owner, level_search *search, int64_t more)
{
    column_levels *levels = search->levels;
    if (levels->count + more <= search->capacity)
        return SPECTRAL_OK;
    while (search->capacity < levels->count + more)
        search->capacity = MAX(2 * search->capacity, 1);
    level *items = pool_resize(owner, levels->items, search->capacity, sizeof *items);
    if (!items)
        return SPECTRAL_ERR_MEMORY;
    levels->items = items;
    return string_table_grow(owner, &search->table, 2 * search->capacity);
}

static void look_up_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const level_search *search = job;
    cell cells[BLOCK_ROWS];
    (void)worker;
    for (int64_t top = FIRST_ROWS + begin; top < FIRST_ROWS + end; top += BLOCK_ROWS) {
        int64_t count = MIN(BLOCK_ROWS, FIRST_ROWS + end - top);
        read_block(search, top, count, cells);
        for (int64_t i = 0; i < count; i++) {
            uint64_t slot = probe(search, cells[i], hash_cell(search, cells[i])).seen;
            search->levels->codes[top + i] = !cells[i].at ? -1
                                             : slot       ? string_slot_index(slot)
                                                          : UNSEEN;
        }
    }
}

static void add_block(level_search *search, int64_t top, int64_t count)
{
    column_levels *levels = search->levels;
    cell cells[BLOCK_ROWS];
    uint32_t hashes[BLOCK_ROWS];
    read_block(search, top, count, cells);
    for (int64_t i = 0; i < count; i++) {
        hashes[i] = hash_cell(search, cells[i]);
        __builtin_prefetch((const void *)&search->table.slots[hashes[i] & search->table.mask]);
    }
    for (int64_t i = 0; i < count; i++) {
        string_place place = probe(search, cells[i], hashes[i]);
        if (cells[i].at && !place.seen) {
            place.seen = string_slot(hashes[i], levels->count);
            atomic_store_explicit(place.slot, place.seen, memory_order_relaxed);
            levels->items[levels->count++] = (level){cells[i], (int32_t)(top + i), 0};
        }
        levels->codes[top + i] = string_slot_index(place.seen);
    }
}

/* Numbers the rows in order, and counts them. If they were `looked_up`, few blocks need more. */
static spectral_status add_rows(pool *owner, level_search *search, int64_t begin, int64_t end,
                                bool looked_up)
{
    column_levels *levels = search->levels;
    for (int64_t top = begin; top < end; top += BLOCK_ROWS) {
        int64_t count = MIN(BLOCK_ROWS, end - top);
        bool unseen = !looked_up;
        for (int64_t i = 0; looked_up && i < count; i++)
            unseen |= levels->codes[top + i] == UNSEEN;
        spectral_status status = top % FIRST_ROWS == 0 ? checkpoint(owner->ctx) : SPECTRAL_OK;
        if (!status && unseen)
            status = make_room(owner, search, count);
        if (status)
            return status;
        if (unseen)
            add_block(search, top, count);
        for (int64_t row = top; row < top + count; row++)
            if (levels->codes[row] >= 0)
                levels->items[levels->codes[row]].rows++;
    }
    return SPECTRAL_OK;
}

/* Where the first rows show few levels, all threads look the other rows up among those. */
static spectral_status number_rows(pool *owner, level_search *search, int64_t rows)
{
    spectral_status status = add_rows(owner, search, 0, MIN(rows, FIRST_ROWS), false);
    bool few = rows > FIRST_ROWS && 16 * search->levels->count < FIRST_ROWS;
    if (!status && few)
        status = parallel_for(owner->ctx, rows - FIRST_ROWS, 15, look_up_rows, search);
    if (!status)
        status = add_rows(owner, search, FIRST_ROWS, rows, few);
    pool_drop((const void *)search->table.slots);
    return status;
}

static void read_numbers(void *job, int64_t begin, int64_t end, int worker)
{
    const level_search *search = job;
    double *numbers = (double *)search->numbers;
    (void)worker;
    column_read_numbers(search->column, begin, end, numbers + begin, 1);
    for (int64_t row = begin; row < end; row++)
        numbers[row] += 0.0; /* makes -0 into 0 */
}

static int64_t trim_levels(void *job, int64_t begin, int64_t end, int worker)
{
    level *items = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        if (!cell_is_utf8(items[i].text))
            return i;
        items[i].text = cell_trim(items[i].text);
    }
    return end;
}

static spectral_status refuse_bytes(spectral_context *ctx, const spectral_table *table,
                                    int64_t column, int64_t row, cell text)
{
    return refuse_cell(ctx, table, column, BAD_VALUE(row), "%s is not UTF-8",
                       quote_cell(text).text);
}

spectral_status levels_find(pool *owner, const spectral_table *table, int64_t column,
                            column_levels *out)
{
    spectral_context *ctx = owner->ctx;
    *out = (column_levels){.codes = pool_array(owner, table->rows, sizeof *out->codes)};
    if (!out->codes)
        return SPECTRAL_ERR_MEMORY;
    level_search search = {&table->columns[column], .levels = out,
                           .table.salt = hash_salt(out->codes)};
    spectral_status status = SPECTRAL_OK;
    if (search.column->kind != VALUES_STRINGS) {
        search.numbers = pool_array(owner, table->rows, sizeof(double));
        status = search.numbers ? parallel_for(ctx, table->rows, 3, read_numbers, &search)
                                : SPECTRAL_ERR_MEMORY;
    }
    if (!status)
        status = number_rows(owner, &search, table->rows);
    if (status || search.numbers || !out->items)
        return status;
    int64_t bad = 0;
    status = parallel_find(ctx, out->count, 40, trim_levels, out->items, &bad);
    if (status || bad == out->count)
        return status;
    return refuse_bytes(ctx, table, column, out->items[bad].first_row, out->items[bad].text);
}

/* With the fewest digits, from 6 or 15 on, that give the value back. */
static void spell_number(char text[MESSAGE_SIZE], double value, bool single)
{
    if (value == floor(value) && fabs(value) < 1e18) {
        write_message(text, "%" PRId64, (int64_t)value);
        return;
    }
    for (int digits = single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        write_message(text, "%.*g", digits, value);
        double back = platform_parse_real(text, NULL);
        if (single ? (float)back == (float)value : back == value)
            return;
    }
}

spectral_status levels_spell(pool *owner, const table_column *column, column_levels *levels)
{
    enum { ROOM = 32 };
    char *bytes = pool_array(owner, levels->count, ROOM);
    spectral_status status = bytes ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; !status && i < levels->count; i++) {
        char text[MESSAGE_SIZE];
        double value = 0;
        memcpy(&value, levels->items[i].text.at, sizeof value);
        if (column->kind == VALUES_BOOLEANS)
            write_message(text, "%s", value != 0 ? "true" : "false");
        else if (column->kind == VALUES_DATES)
            date_write(text, value);
        else
            spell_number(text, value, column_is_single_precision(column));
        size_t length = MIN(strlen(text), ROOM - 1);
        levels->items[i].text = (cell){memcpy(bytes + i * ROOM, text, length + 1), (int64_t)length};
        status = checkpoint_at(owner->ctx, i);
    }
    return status;
}

/* Levels with the same text share a number. Those that stand for no value get -1. */
static spectral_status number_levels(spectral_context *ctx, const column_levels *levels,
                                     int32_t *numbers, spectral_texts **names)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_texts *texts = NULL;
    int32_t *codes = pool_array(&scratch, levels->count, sizeof *codes);
    if (!codes)
        return SPECTRAL_ERR_MEMORY;
    text_builder list = {.owner = &scratch};
    for (int64_t i = 0; !list.status && i < levels->count; i++) {
        numbers[i] = cell_is_missing(levels->items[i].text) ? -1 : (int32_t)list.count;
        if (numbers[i] >= 0)
            text_builder_add(&list, levels->items[i].text);
    }
    spectral_status status = text_builder_finish(&list, &texts);
    if (!status)
        status = texts_number(ctx, texts, codes, names);
    for (int64_t i = 0; !status && i < levels->count; i++)
        numbers[i] = numbers[i] < 0 ? -1 : codes[numbers[i]];
    return status;
}

spectral_status column_labels(spectral_context *ctx, const spectral_table *table, int64_t column,
                              int32_t *labels, spectral_texts **names)
{
    SCOPED pool scratch = scratch_open(ctx);
    column_levels levels;
    spectral_status status = levels_find(&scratch, table, column, &levels);
    if (!status && table->columns[column].kind != VALUES_STRINGS)
        status = levels_spell(&scratch, &table->columns[column], &levels);
    if (status)
        return status;
    int32_t *numbers = pool_array(&scratch, levels.count, sizeof *numbers);
    if (!numbers)
        return SPECTRAL_ERR_MEMORY;
    status = number_levels(ctx, &levels, numbers, names);
    for (int64_t row = 0; !status && row < table->rows; row++) {
        labels[row] = levels.codes[row] < 0 ? -1 : numbers[levels.codes[row]];
        status = checkpoint_at(ctx, row);
    }
    return status;
}

spectral_status column_texts(spectral_context *ctx, const spectral_table *table, int64_t column,
                             spectral_texts **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    text_builder list = {.owner = &scratch};
    for (int64_t row = 0; !list.status && row < table->rows; row++) {
        cell text = {0};
        if (table->columns[column].kind == VALUES_STRINGS)
            column_read_cells(&table->columns[column], row, row + 1, &text);
        if (!cell_is_utf8(text))
            return refuse_bytes(ctx, table, column, row, text);
        text_builder_add(&list, text);
    }
    return text_builder_finish(&list, out);
}
