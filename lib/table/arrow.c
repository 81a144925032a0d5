/* Tables from the Arrow C data interface. It does not give the sizes of most buffers, so this
 * checks all that can be: counts, pointers, the order of offsets, and the range of indices. */
#include "table/table.h"

#include <spectral/arrow.h>
#include <stdlib.h>

/* With no length or offset past this, no place in a buffer overflows. */
static const int64_t MOST_VALUES = (int64_t)1 << 48;
enum { MOST_DECIMAL_DIGITS = 76 };

typedef struct arrow_type {
    const char *format; /* one that ends in ':' is followed by a time zone */
    value_kind kind;
    value_layout layout;
    int width;
    int scale;
} arrow_type;

/* Times of day and durations are numbers of seconds. */
static const arrow_type TYPES[] = {
    {"g", VALUES_NUMBERS, LAYOUT_FLOAT, 8, 0},        {"f", VALUES_NUMBERS, LAYOUT_FLOAT, 4, 0},
    {"e", VALUES_NUMBERS, LAYOUT_FLOAT, 2, 0},        {"l", VALUES_NUMBERS, LAYOUT_SIGNED, 8, 0},
    {"i", VALUES_NUMBERS, LAYOUT_SIGNED, 4, 0},       {"s", VALUES_NUMBERS, LAYOUT_SIGNED, 2, 0},
    {"c", VALUES_NUMBERS, LAYOUT_SIGNED, 1, 0},       {"L", VALUES_NUMBERS, LAYOUT_UNSIGNED, 8, 0},
    {"I", VALUES_NUMBERS, LAYOUT_UNSIGNED, 4, 0},     {"S", VALUES_NUMBERS, LAYOUT_UNSIGNED, 2, 0},
    {"C", VALUES_NUMBERS, LAYOUT_UNSIGNED, 1, 0},     {"b", VALUES_BOOLEANS, LAYOUT_BITS, 0, 0},
    {"u", VALUES_STRINGS, LAYOUT_OFFSETS, 4, 0},      {"U", VALUES_STRINGS, LAYOUT_OFFSETS, 8, 0},
    {"vu", VALUES_STRINGS, LAYOUT_VIEWS, 16, 0},      {"n", VALUES_NUMBERS, LAYOUT_NONE, 0, 0},
    {"tdD", VALUES_DATES, LAYOUT_SIGNED, 4, IN_DAYS}, {"tdm", VALUES_DATES, LAYOUT_SIGNED, 8, 3},
    {"tss:", VALUES_DATES, LAYOUT_SIGNED, 8, 0},      {"tsm:", VALUES_DATES, LAYOUT_SIGNED, 8, 3},
    {"tsu:", VALUES_DATES, LAYOUT_SIGNED, 8, 6},      {"tsn:", VALUES_DATES, LAYOUT_SIGNED, 8, 9},
    {"tts", VALUES_NUMBERS, LAYOUT_SIGNED, 4, 0},     {"ttm", VALUES_NUMBERS, LAYOUT_SIGNED, 4, 3},
    {"ttu", VALUES_NUMBERS, LAYOUT_SIGNED, 8, 6},     {"ttn", VALUES_NUMBERS, LAYOUT_SIGNED, 8, 9},
    {"tDs", VALUES_NUMBERS, LAYOUT_SIGNED, 8, 0},     {"tDm", VALUES_NUMBERS, LAYOUT_SIGNED, 8, 3},
    {"tDu", VALUES_NUMBERS, LAYOUT_SIGNED, 8, 6},     {"tDn", VALUES_NUMBERS, LAYOUT_SIGNED, 8, 9}};

static const arrow_type OTHER_TYPE = {.kind = VALUES_OTHER};

/* "precision,scale" or "precision,scale,bits". */
static arrow_type read_decimal_type(const char *parameters)
{
    char *end = NULL;
    (void)strtoll(parameters, &end, 10);
    if (*end != ',')
        return OTHER_TYPE;
    int64_t scale = strtoll(end + 1, &end, 10);
    int64_t bits = *end == ',' ? strtoll(end + 1, &end, 10) : 128;
    if (*end || scale < -MOST_DECIMAL_DIGITS || scale > MOST_DECIMAL_DIGITS ||
        (bits != 32 && bits != 64 && bits != 128 && bits != 256))
        return OTHER_TYPE;
    return (arrow_type){"d:", VALUES_NUMBERS, LAYOUT_SIGNED, (int)bits / 8, (int)scale};
}

static arrow_type read_type(const struct ArrowSchema *schema)
{
    if (!schema->format)
        return OTHER_TYPE;
    cell format = cell_of(schema->format);
    if (cell_take(&format, "d:"))
        return read_decimal_type(format.at);
    for (int64_t i = 0; i < COUNT_OF(TYPES); i++) {
        cell known = cell_of(TYPES[i].format);
        if (cell_ends(known, ":") ? cell_starts(format, known.at) : cells_equal(format, known))
            return TYPES[i];
    }
    return OTHER_TYPE;
}

static bool is_index_type(const arrow_type *type)
{
    return (type->layout == LAYOUT_SIGNED || type->layout == LAYOUT_UNSIGNED) && !type->format[1];
}

/* One array of one column. */
typedef struct array_import {
    spectral_context *ctx;
    const spectral_table *table;
    int64_t column;
    const struct ArrowArray *array;
    int64_t skipped; /* by the batch's own offset */
    int64_t count;
    int64_t first_row; /* or -1 for a dictionary */
    value_array *to;
} array_import;

static spectral_status refuse_array(const array_import *job, const char *fault)
{
    return fail(job->ctx, SPECTRAL_ERR_DATA, "column %" PRId64 " (%s): its Arrow %s %s",
                job->column, quote_cell(job->table->columns[job->column].name).text,
                job->first_row < 0 ? "dictionary" : "array", fault);
}

static int64_t find_bad_offset(void *argument, int64_t begin, int64_t end, int worker)
{
    const value_array *array = ((const array_import *)argument)->to;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        int64_t start = array_integer(array, i);
        int64_t stop = array_integer(array, i + 1);
        if (start < 0 || stop < start || stop > MOST_VALUES || (stop > start && !array->bytes))
            return i;
    }
    return end;
}

/* The buffers of views are the validity, the views, the strings, and last the strings' sizes. */
static int64_t find_bad_view(void *argument, int64_t begin, int64_t end, int worker)
{
    const array_import *job = argument;
    const value_array *array = job->to;
    int64_t buffers = job->array->n_buffers - 3;
    const char *sizes = array->buffers[buffers];
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        struct {
            int32_t length, prefix, buffer, offset;
        } view;
        memcpy(&view, array->values + (array->offset + i) * VIEW_BYTES, sizeof view);
        if (array_is_null(array, i) || (view.length >= 0 && view.length <= INLINE_BYTES))
            continue;
        if (view.length < 0 || view.buffer < 0 || view.buffer >= buffers || view.offset < 0 ||
            !sizes || !array->buffers[view.buffer])
            return i;
        int64_t size = 0;
        memcpy(&size, sizes + view.buffer * sizeof size, sizeof size);
        if ((int64_t)view.offset + view.length > size)
            return i;
    }
    return end;
}

static spectral_status check_strings(array_import *job)
{
    bool views = job->to->layout == LAYOUT_VIEWS;
    int64_t bad = 0;
    spectral_status status =
        parallel_find(job->ctx, job->count, 3, views ? find_bad_view : find_bad_offset, job, &bad);
    if (status || bad == job->count)
        return status;
    char fault[MESSAGE_SIZE] = "a view that points outside its buffers";
    if (!views)
        write_message(fault, "broken offsets, from %" PRId64 " to %" PRId64 "%s",
                      array_integer(job->to, bad), array_integer(job->to, bad + 1),
                      job->to->bytes ? "" : " in no buffer");
    if (job->first_row >= 0)
        return refuse_cell(job->ctx, job->table, job->column, BAD_VALUE(job->first_row + bad),
                           "the string has %s", fault);
    char entry[MESSAGE_SIZE];
    write_message(entry, "has at entry %" PRId64 " %s", bad, fault);
    return refuse_array(job, entry);
}

static bool has_valid_extent(const struct ArrowArray *array)
{
    return array->length >= 0 && array->length <= MOST_VALUES && array->offset >= 0 &&
           array->offset <= MOST_VALUES;
}

static spectral_status import_array(array_import *job, const arrow_type *type)
{
    const struct ArrowArray *array = job->array;
    if (!array)
        return refuse_array(job, "is missing");
    if (job->first_row < 0)
        job->count = array->length;
    if (!has_valid_extent(array) || array->length < job->skipped + job->count)
        return refuse_array(job, "has a length or an offset that does not fit the batch");
    *job->to = (value_array){type->layout, type->width, type->width,
                             .offset = array->offset + job->skipped};
    if (type->layout == LAYOUT_NONE || job->count == 0)
        return SPECTRAL_OK;
    int64_t buffers = type->kind == VALUES_STRINGS ? 3 : 2;
    if (type->layout == LAYOUT_VIEWS ? array->n_buffers < buffers : array->n_buffers != buffers)
        return refuse_array(job, "has another number of buffers than its type needs");
    if (!array->buffers || !array->buffers[1])
        return refuse_array(job, "has no buffer of values");
    if (array->null_count > 0 && !array->buffers[0])
        return refuse_array(job, "has nulls, but no buffer that marks them");
    job->to->valid_bits = array->null_count ? array->buffers[0] : NULL;
    job->to->values = array->buffers[1];
    if (type->kind != VALUES_STRINGS)
        return SPECTRAL_OK;
    job->to->bytes = array->buffers[2];
    job->to->buffers = array->buffers + 2;
    return check_strings(job);
}

/* `index_type` is NULL without a dictionary. */
static spectral_status import_part(array_import job, const arrow_type *type,
                                   const arrow_type *index_type, column_part *part)
{
    part->first_row = job.first_row;
    part->rows = job.count;
    job.to = index_type ? &part->indices : &part->entries;
    spectral_status status = import_array(&job, index_type ? index_type : type);
    if (status || !index_type)
        return status;
    array_import entries = {job.ctx,         job.table,           job.column, job.array->dictionary,
                            .first_row = -1, .to = &part->entries};
    status = import_array(&entries, type);
    return status ? status
                  : table_check_indices(job.ctx, job.table, job.column, part, 0, entries.count);
}

/* All the batches of a table. */
typedef struct batch_list {
    const struct ArrowSchema *schema;
    const struct ArrowArray *batches;
    int64_t count;
} batch_list;

static bool is_struct(const struct ArrowSchema *schema)
{
    return !strcmp(schema->format, "+s");
}

static spectral_status keep_format(spectral_table *table, const char *format, table_column *column)
{
    quotation quoted = quote_cell(cell_of(format ? format : ""));
    column->kind = VALUES_OTHER;
    column->arrow_format = pool_copy(&table->handle.pool, quoted.text, sizeof quoted.text, 1);
    return column->arrow_format ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

static spectral_status import_column(spectral_context *ctx, const batch_list *all,
                                     spectral_table *table)
{
    int64_t j = table->count;
    bool nested = is_struct(all->schema);
    const struct ArrowSchema *schema = nested ? all->schema->children[j] : all->schema;
    if (!schema)
        return fail(ctx, SPECTRAL_ERR_DATA, "the Arrow schema lacks column %" PRId64, j);
    table_column *column = NULL;
    spectral_status status = table_append(ctx, table, schema->name, all->count, &column);
    if (status)
        return status;
    const struct ArrowSchema *values = schema->dictionary ? schema->dictionary : schema;
    arrow_type type = read_type(values);
    arrow_type index_type = read_type(schema);
    if (type.kind == VALUES_OTHER || values->dictionary)
        return keep_format(table, values->format, column);
    if (schema->dictionary && !is_index_type(&index_type))
        return keep_format(table, schema->format, column);
    column->kind = type.kind;
    column->scale = type.scale;
    for (int64_t i = 0, row = 0; !status && i < all->count; i++) {
        const struct ArrowArray *batch = &all->batches[i];
        array_import job = {.ctx = ctx,
                            .table = table,
                            .column = j,
                            .array = nested ? batch->children[j] : batch,
                            .skipped = nested ? batch->offset : 0,
                            .count = batch->length,
                            .first_row = row};
        status =
            import_part(job, &type, schema->dictionary ? &index_type : NULL, &column->parts[i]);
        row += batch->length;
    }
    return status;
}

static spectral_status check_schema(spectral_context *ctx, const struct ArrowSchema *schema)
{
    if (!schema->release || !schema->format)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the Arrow schema is released, or has no format");
    if (is_struct(schema) && (schema->n_children < 0 || (schema->n_children && !schema->children)))
        return fail(ctx, SPECTRAL_ERR_DATA, "the Arrow schema lacks its columns");
    return SPECTRAL_OK;
}

static spectral_status refuse_null_rows(spectral_context *ctx, const struct ArrowArray *batch,
                                        int64_t first_row)
{
    if (!batch->null_count || batch->n_buffers < 1 || !batch->buffers)
        return SPECTRAL_OK;
    value_array rows = {LAYOUT_BITS, .offset = batch->offset, .valid_bits = batch->buffers[0]};
    for (int64_t row = 0; rows.valid_bits && row < batch->length; row++)
        if (array_is_null(&rows, row))
            return fail(ctx, SPECTRAL_ERR_DATA,
                        "row %" PRId64 " is null as a whole, which no row of a record batch is",
                        first_row + row);
    return SPECTRAL_OK;
}

static spectral_status count_batch(spectral_context *ctx, const struct ArrowSchema *schema,
                                   const struct ArrowArray *batch, spectral_table *table)
{
    int64_t first_row = table->rows;
    if (!has_valid_extent(batch))
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "the Arrow batch at row %" PRId64 " has the length %" PRId64
                    " and the offset %" PRId64,
                    first_row, batch->length, batch->offset);
    if (batch->length > INT32_MAX - first_row)
        return fail(ctx, SPECTRAL_ERR_LIMIT, "the table is past the limit of %d rows", INT32_MAX);
    table->rows += batch->length;
    if (!is_struct(schema))
        return SPECTRAL_OK;
    if (batch->n_children != schema->n_children || (batch->n_children && !batch->children))
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "the Arrow batch at row %" PRId64 " does not have the %" PRId64
                    " columns of its schema",
                    first_row, schema->n_children);
    return refuse_null_rows(ctx, batch, first_row);
}

static spectral_status import_columns(spectral_context *ctx, const batch_list *all,
                                      spectral_table *table)
{
    int64_t columns = is_struct(all->schema) ? all->schema->n_children : 1;
    spectral_status status = SPECTRAL_OK;
    while (!status && table->count < columns) {
        status = import_column(ctx, all, table);
        if (!status)
            status = checkpoint_at(ctx, table->count);
    }
    return status;
}

static spectral_status hand_over(spectral_status status, spectral_table *table,
                                 spectral_table **out)
{
    if (status)
        spectral_table_free(table);
    else
        *out = table;
    return status;
}

spectral_status spectral_table_from_arrow(spectral_context *ctx, const struct ArrowSchema *schema,
                                          const struct ArrowArray *batch, spectral_table **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, schema, batch);
    if (status)
        return status;
    if (!batch->release)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the Arrow array is released");
    SCOPED pool scratch = scratch_open(ctx);
    spectral_table *table = NULL;
    status = check_schema(ctx, schema);
    if (!status)
        status = spectral_table_create(ctx, 0, &table);
    if (!status)
        status = count_batch(ctx, schema, batch, table);
    if (!status)
        status = import_columns(ctx, &(batch_list){schema, batch, 1}, table);
    return hand_over(status, table, out);
}

static spectral_status refuse_stream(spectral_context *ctx, struct ArrowArrayStream *stream,
                                     int code, int64_t row)
{
    const char *cause = stream->get_last_error ? stream->get_last_error(stream) : NULL;
    return fail(ctx, SPECTRAL_ERR_CALLBACK,
                "the Arrow stream failed at row %" PRId64 " with the error %d%s%.250s", row, code,
                cause ? ": " : "", cause ? cause : "");
}

static spectral_status take_batches(spectral_context *ctx, struct ArrowArrayStream *stream,
                                    const struct ArrowSchema *schema, spectral_table *table)
{
    for (int64_t capacity = 0;;) {
        if (table->batch_count == capacity) {
            capacity = 2 * capacity + 4;
            struct ArrowArray *batches =
                pool_resize(&table->handle.pool, table->batches, capacity, sizeof *batches);
            if (!batches)
                return SPECTRAL_ERR_MEMORY;
            table->batches = batches;
        }
        struct ArrowArray batch = {0};
        int code = stream->get_next(stream, &batch);
        if (code)
            return refuse_stream(ctx, stream, code, table->rows);
        if (!batch.release)
            return SPECTRAL_OK;
        table->batches[table->batch_count++] = batch;
        spectral_status status = count_batch(ctx, schema, &batch, table);
        if (!status)
            status = checkpoint(ctx);
        if (status)
            return status;
    }
}

spectral_status spectral_table_from_arrow_stream(spectral_context *ctx,
                                                 struct ArrowArrayStream *stream,
                                                 spectral_table **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, stream);
    if (status)
        return status;
    if (!stream->release || !stream->get_schema || !stream->get_next)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the Arrow stream is released, or lacks a callback");
    SCOPED pool scratch = scratch_open(ctx);
    struct ArrowSchema schema = {0};
    int code = stream->get_schema(stream, &schema);
    if (code)
        return refuse_stream(ctx, stream, code, 0);
    spectral_table *table = NULL;
    status = check_schema(ctx, &schema);
    if (!status)
        status = spectral_table_create(ctx, 0, &table);
    if (!status)
        status = take_batches(ctx, stream, &schema, table);
    if (!status)
        status =
            import_columns(ctx, &(batch_list){&schema, table->batches, table->batch_count}, table);
    if (schema.release)
        schema.release(&schema);
    return hand_over(status, table, out);
}
