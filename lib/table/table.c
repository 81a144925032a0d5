/* The table handle, and plain columns. */
#include "table/table.h"

#include <spectral/arrow.h>

spectral_status spectral_table_create(spectral_context *ctx, int64_t rows, spectral_table **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out);
    if (status)
        return status;
    if (rows < 0)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "a table cannot have %" PRId64 " rows", rows);
    if (rows > INT32_MAX)
        return fail(ctx, SPECTRAL_ERR_LIMIT, "a table of %" PRId64 " rows is past the limit of %d",
                    rows, INT32_MAX);
    *out = handle_create(ctx, sizeof **out);
    if (!*out)
        return SPECTRAL_ERR_MEMORY;
    (*out)->rows = rows;
    return SPECTRAL_OK;
}

static spectral_status make_room(spectral_context *ctx, spectral_table *table)
{
    /* The context that made the table may be gone. */
    table->handle.pool.ctx = ctx;
    if (table->count < table->capacity)
        return SPECTRAL_OK;
    if (table->count == INT32_MAX)
        return fail(ctx, SPECTRAL_ERR_LIMIT, "a table has at most %d columns", INT32_MAX);
    int64_t capacity = MIN(2 * table->capacity + 32, INT32_MAX);
    table_column *columns =
        pool_resize(&table->handle.pool, table->columns, capacity, sizeof *columns);
    if (!columns)
        return SPECTRAL_ERR_MEMORY;
    table->columns = columns;
    table->capacity = capacity;
    return SPECTRAL_OK;
}

spectral_status table_append(spectral_context *ctx, spectral_table *table, const char *name,
                             int64_t part_count, table_column **out)
{
    char numbered[MESSAGE_SIZE];
    bool unnamed = !name || !*name;
    if (unnamed)
        write_message(numbered, "column %" PRId64, table->count + 1);
    cell given = cell_of(unnamed ? numbered : name);
    if (!cell_is_utf8(given))
        return fail(ctx, SPECTRAL_ERR_DATA, "the name of column %" PRId64 ", %s, is not UTF-8",
                    table->count, quote_cell(given).text);
    spectral_status status = make_room(ctx, table);
    if (status)
        return status;
    int64_t part_bytes = part_count * (int64_t)sizeof(column_part);
    column_part *parts = pool_zeros(&table->handle.pool, part_bytes + given.length + 1, 1);
    if (!parts)
        return SPECTRAL_ERR_MEMORY;
    const char *copy = memcpy(parts + part_count, given.at, (size_t)given.length);
    *out = &table->columns[table->count++];
    **out = (table_column){
        {copy, given.length}, .unnamed = unnamed, .parts = parts, .part_count = part_count};
    return SPECTRAL_OK;
}

typedef struct plain_type {
    spectral_type type;
    value_kind kind;
    value_layout layout;
    int width;
    int scale;
} plain_type;

static const plain_type *find_plain_type(spectral_type type)
{
    static const plain_type types[] = {
        {SPECTRAL_FLOAT64, VALUES_NUMBERS, LAYOUT_FLOAT, 8, 0},
        {SPECTRAL_FLOAT32, VALUES_NUMBERS, LAYOUT_FLOAT, 4, 0},
        {SPECTRAL_INT32, VALUES_NUMBERS, LAYOUT_SIGNED, 4, 0},
        {SPECTRAL_INT64, VALUES_NUMBERS, LAYOUT_SIGNED, 8, 0},
        {SPECTRAL_FLOAT16, VALUES_NUMBERS, LAYOUT_FLOAT, 2, 0},
        {SPECTRAL_INT8, VALUES_NUMBERS, LAYOUT_SIGNED, 1, 0},
        {SPECTRAL_UINT8, VALUES_NUMBERS, LAYOUT_UNSIGNED, 1, 0},
        {SPECTRAL_COLUMN_BOOLEAN, VALUES_BOOLEANS, LAYOUT_UNSIGNED, 1, 0},
        {SPECTRAL_COLUMN_DATE, VALUES_DATES, LAYOUT_SIGNED, 4, IN_DAYS},
        {SPECTRAL_COLUMN_TIMESTAMP, VALUES_DATES, LAYOUT_SIGNED, 8, 6},
        {SPECTRAL_COLUMN_STRING, VALUES_STRINGS, LAYOUT_POINTERS, sizeof(char *), 0}};
    for (int64_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].type == type)
            return &types[i];
    return NULL;
}

spectral_status spectral_table_add_column(spectral_context *ctx, spectral_table *table,
                                          const char *name, spectral_type type, const void *values,
                                          int64_t stride, const uint8_t *nulls)
{
    spectral_status status = CHECK_POINTERS(ctx, table, values);
    if (status)
        return status;
    const plain_type *form = find_plain_type(type);
    if (!form)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "column %" PRId64 " cannot have the type %d",
                    table->count, type);
    if (fabs((double)stride) * (double)MAX(table->rows, 1) > 0x1p56)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "column %" PRId64 " cannot have the stride %" PRId64, table->count, stride);
    table_column *column = NULL;
    status = table_append(ctx, table, name, 1, &column);
    if (status)
        return status;
    column->plain = true;
    column->kind = form->kind;
    column->scale = form->scale;
    column->parts->rows = table->rows;
    column->parts->entries = (value_array){form->layout, form->width, stride * form->width,
                                           .values = values, .null_bytes = nulls};
    return SPECTRAL_OK;
}

typedef struct index_check {
    const value_array *indices;
    int64_t least;
    int64_t count;
} index_check;

static int64_t find_bad_index(void *job, int64_t begin, int64_t end, int worker)
{
    const index_check *check = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        int64_t index = array_integer(check->indices, row);
        if ((index < check->least || index >= check->count) && !array_is_null(check->indices, row))
            return row;
    }
    return end;
}

spectral_status table_check_indices(spectral_context *ctx, const spectral_table *table,
                                    int64_t column, const column_part *part, int64_t least,
                                    int64_t count)
{
    int64_t row = 0;
    spectral_status status = parallel_find(ctx, part->rows, 2, find_bad_index,
                                           &(index_check){&part->indices, least, count}, &row);
    if (status || row == part->rows)
        return status;
    return refuse_cell(ctx, table, column, BAD_VALUE(part->first_row + row),
                       "the index %" PRId64 " is outside a dictionary of %" PRId64 " entries",
                       array_integer(&part->indices, row), count);
}

spectral_status spectral_table_add_texts(spectral_context *ctx, spectral_table *table,
                                         const char *name, const spectral_texts *texts,
                                         const int32_t *codes)
{
    spectral_status status = CHECK_POINTERS(ctx, table, texts);
    if (status)
        return status;
    if (!codes && texts->count != table->rows)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "column %" PRId64 " has %" PRId64 " texts for %" PRId64 " rows", table->count,
                    texts->count, table->rows);
    SCOPED pool scratch = scratch_open(ctx);
    table_column *column = NULL;
    status = table_append(ctx, table, name, 1, &column);
    if (status)
        return status;
    column->kind = VALUES_STRINGS;
    column->parts->rows = table->rows;
    column->parts->entries = (value_array){LAYOUT_TEXTS, 8, 8, .values = (const char *)texts->start,
                                           .bytes = texts->bytes};
    if (codes) {
        column->parts->indices = (value_array){LAYOUT_SIGNED, 4, 4, .values = (const char *)codes};
        status = table_check_indices(ctx, table, table->count - 1, column->parts, -1, texts->count);
    }
    if (!status && !handle_hold(&table->handle, texts))
        status = SPECTRAL_ERR_MEMORY;
    if (status)
        table->count--;
    return status;
}

static spectral_status check_column(spectral_context *ctx, const spectral_table *table,
                                    int64_t column)
{
    spectral_status status = CHECK_POINTERS(ctx, table);
    if (!status && (column < 0 || column >= table->count))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "there is no column %" PRId64 " among %" PRId64,
                    column, table->count);
    return status;
}

spectral_status spectral_table_set_role(spectral_context *ctx, spectral_table *table,
                                        int64_t column, spectral_role role)
{
    spectral_status status = check_column(ctx, table, column);
    if (status)
        return status;
    if (role < SPECTRAL_ROLE_AUTO || role > SPECTRAL_ROLE_TEXT)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "there is no role %d", role);
    table->columns[column].role = role;
    return SPECTRAL_OK;
}

spectral_status spectral_table_set_decimal(spectral_context *ctx, spectral_table *table,
                                           int64_t column, int32_t marks)
{
    spectral_status status = check_column(ctx, table, column);
    if (status)
        return status;
    int32_t allowed = marks & ~SPECTRAL_CELL_STRICT;
    bool one = allowed == SPECTRAL_CELL_POINT || allowed == SPECTRAL_CELL_COMMA;
    if (!one && marks != 0 && marks != (SPECTRAL_CELL_POINT | SPECTRAL_CELL_COMMA))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the bits %d name no decimal marks", marks);
    table->columns[column].decimal_marks = marks;
    return SPECTRAL_OK;
}

spectral_status refuse_arrow_type(spectral_context *ctx, const spectral_table *table,
                                  int64_t column)
{
    const table_column *source = &table->columns[column];
    return fail(ctx, SPECTRAL_ERR_DATA,
                "column %" PRId64 " (%s) has the Arrow type %s, which cannot be used; "
                "convert it, or leave it out",
                column, quote_cell(source->name).text, source->arrow_format);
}

spectral_status refuse_cell(spectral_context *ctx, const spectral_table *table, int64_t column,
                            cell_fault fault, const char *format, ...)
{
    char cause[MESSAGE_SIZE];
    char other[MESSAGE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    format_message(cause, format, arguments);
    va_end(arguments);
    note_text(ctx, "fault", "%s", cause);
    note_text(ctx, "fault_kind", "%s", fault.kind);
    note_number(ctx, "fault_row", (double)fault.row);
    note_number(ctx, "fault_column", (double)column);
    if (fault.other_row >= 0) {
        note_number(ctx, "fault_other_row", (double)fault.other_row);
        write_message(other, " in row %" PRId64, fault.other_row);
    }
    return fail(ctx, SPECTRAL_ERR_DATA, "row %" PRId64 ", column %" PRId64 " (%s): %s%s%s%s",
                fault.row, column, quote_cell(table->columns[column].name).text, cause, other,
                fault.advice ? "; " : "", fault.advice ? fault.advice : "");
}

void spectral_table_free(spectral_table *table)
{
    if (!table || atomic_fetch_sub(&table->handle.references, 1) > 1)
        return;
    for (int64_t i = 0; i < table->batch_count; i++)
        table->batches[i].release(&table->batches[i]);
    atomic_store(&table->handle.references, 1);
    handle_release(table);
}

int64_t spectral_table_rows(const spectral_table *table)
{
    return table->rows;
}

int64_t spectral_table_columns(const spectral_table *table)
{
    return table->count;
}

const char *spectral_table_column_name(const spectral_table *table, int64_t column)
{
    return column >= 0 && column < table->count ? table->columns[column].name.at : NULL;
}

int64_t spectral_table_find(const spectral_table *table, const char *name)
{
    if (!name)
        return -1;
    for (int64_t j = 0; j < table->count; j++)
        if (cells_equal(table->columns[j].name, cell_of(name)))
            return j;
    spelling_key rooms[2];
    cell key = heading_spelling(cell_of(name), &rooms[0]);
    for (int64_t j = 0; j < table->count; j++)
        if (cells_equal(heading_spelling(table->columns[j].name, &rooms[1]), key))
            return j;
    return -1;
}
