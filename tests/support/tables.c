#include "support/tables.h"

#include <stdio.h>

spectral_table *new_table(int64_t rows)
{
    spectral_table *table = NULL;
    assert_ok(spectral_table_create(ctx, rows, &table));
    return keep(table, spectral_table_free);
}

void add_numbers(spectral_table *table, const char *name, const double *values)
{
    assert_ok(spectral_table_add_column(ctx, table, name, SPECTRAL_FLOAT64, values, 1, NULL));
}

void add_strings(spectral_table *table, const char *name, const char *const *values)
{
    assert_ok(spectral_table_add_column(ctx, table, name, SPECTRAL_COLUMN_STRING, values, 1, NULL));
}

spectral_table *table_of(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = memcpy(test_array((int64_t)size, 1), text, size);
    const char **cells = test_array((int64_t)size + 1, sizeof *cells);
    int64_t count = 1;
    int64_t rows = 0;
    cells[0] = copy;
    for (char *at = copy; *at; at++) {
        if (*at != ',' && *at != ';')
            continue;
        rows += *at == ';';
        *at = '\0';
        cells[count++] = at + 1;
    }
    int64_t width = count / (rows + 1);
    assert_int_equal(count, width * (rows + 1));
    spectral_table *table = new_table(rows);
    for (int64_t j = 0; j < width; j++)
        assert_ok(spectral_table_add_column(ctx, table, cells[j], SPECTRAL_COLUMN_STRING,
                                            cells + width + j, width, NULL));
    return table;
}

const spectral_encoding *encoded(const spectral_table *table, const spectral_texts *like,
                                 int32_t flags)
{
    spectral_encoding *encoding = NULL;
    assert_ok(spectral_table_encode(ctx, table, like, flags, options, &encoding));
    return keep(encoding, spectral_encoding_free);
}

const spectral_texts *names_of(const spectral_encoding *encoding)
{
    return spectral_matrix_column_names(spectral_encoding_points(encoding));
}

const char *spelled(const spectral_encoding *encoding)
{
    const spectral_matrix *points = spectral_encoding_points(encoding);
    const spectral_texts *names = names_of(encoding);
    int64_t rows = spectral_matrix_rows(points);
    int64_t columns = spectral_matrix_columns(points);
    char *text = test_array(columns * (rows + 4), 32);
    char *end = text;
    for (int64_t j = 0; names && j < columns; j++)
        end += snprintf(end, 100, "%s%.90s", j ? "," : "", spectral_texts_at(names, j));
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++) {
            double value = spectral_matrix_at(points, i, j);
            const char *lead = j ? " " : i ? "; " : ": ";
            end += isnan(value) ? snprintf(end, 32, "%snan", lead)
                                : snprintf(end, 32, "%s%.12g", lead, value);
        }
    return text;
}

static void release_schema(struct ArrowSchema *schema)
{
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array)
{
    array->release = NULL;
}

arrow_column *arrow_array(const char *name, const char *format, int64_t length, const void *valid,
                          const void *values, const void *bytes)
{
    arrow_column *column = test_array(1, sizeof *column);
    const void **buffers = test_array(4, sizeof *buffers);
    buffers[0] = valid;
    buffers[1] = values;
    buffers[2] = bytes;
    column->schema = (struct ArrowSchema){format, name, .release = release_schema};
    column->array = (struct ArrowArray){length, valid ? -1 : 0, .n_buffers = bytes ? 3 : 2,
                                        .buffers = buffers, .release = release_array};
    return column;
}

arrow_column *arrow_strings(const char *name, int64_t length, const char *const *strings)
{
    int32_t *offsets = test_array(length + 1, sizeof *offsets);
    uint8_t *valid = test_array(length / 8 + 1, 1);
    for (int64_t i = 0; i < length; i++) {
        offsets[i + 1] = offsets[i] + (strings[i] ? (int32_t)strlen(strings[i]) : 0);
        valid[i / 8] |= (strings[i] != NULL) << i % 8;
    }
    char *bytes = test_array(offsets[length] + 1, 1);
    for (int64_t i = 0; i < length; i++)
        if (strings[i])
            memcpy(bytes + offsets[i], strings[i], (size_t)(offsets[i + 1] - offsets[i]));
    return arrow_array(name, "u", length, valid, offsets, bytes);
}

arrow_column *arrow_batch(arrow_column *const *columns)
{
    arrow_column *batch = arrow_array("", "+s", columns[0]->array.length, NULL, NULL, NULL);
    int64_t count = 0;
    while (columns[count])
        count++;
    batch->array.n_buffers = 1;
    batch->schema.n_children = batch->array.n_children = count;
    batch->schema.children = test_array(count, sizeof(void *));
    batch->array.children = test_array(count, sizeof(void *));
    for (int64_t j = 0; j < count; j++) {
        batch->schema.children[j] = &columns[j]->schema;
        batch->array.children[j] = &columns[j]->array;
    }
    return batch;
}

spectral_table *table_of_batch(const arrow_column *batch)
{
    spectral_table *table = NULL;
    assert_ok(spectral_table_from_arrow(ctx, &batch->schema, &batch->array, &table));
    return keep(table, spectral_table_free);
}
