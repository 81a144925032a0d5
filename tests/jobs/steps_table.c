/* The calls of spectral/table.h. */
#include <math.h>
#include <spectral/arrow.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "jobs/steps.h"

enum { CELL_SIZE = 24 };
enum { NAME, SPEND, JOINED, PLAN, REMARK, STRING_COLUMNS };

static void write_cell(char *cell, int column, int64_t row, int group)
{
    static const char *const plans[] = {"basic", "Plus", "plus", "pro", "NA"};
    int noise = (int)(row * 7919 % 101);
    if (column == NAME)
        (void)snprintf(cell, CELL_SIZE, "P%dx", (int)row);
    else if (column == SPEND)
        (void)snprintf(cell, CELL_SIZE, "$%d.%02d", 300 * group + noise, (int)(row % 97));
    else if (column == JOINED)
        (void)snprintf(cell, CELL_SIZE, "%d/%d/%d", 1 + noise % 28, 1 + noise % 5, 2000 + group);
    else if (column == PLAN)
        (void)snprintf(cell, CELL_SIZE, "%s", plans[row % 17 ? group + (group > noise % 2) : 4]);
    else /* The topics differ in shape, since rounding would rotate tied components. */
        (void)snprintf(cell, CELL_SIZE, "t%d%d t%d%d t%d2", group, noise % (3 + group) == 0, group,
                       2 + (noise % 7 < 1 + group), noise % 5 ? group : 0);
}

/* Ids, numbers with gaps, and strings of every meaning. */
void mixed_table(work *w)
{
    static const char *const names[] = {"name", "spend", "joined", "plan", "remark"};
    int64_t rows = w->has.rows;
    char *text = work_array(w, rows * STRING_COLUMNS, CELL_SIZE);
    const char **cells = work_array(w, rows * STRING_COLUMNS, sizeof *cells);
    double *numbers = work_array(w, 2 * rows, sizeof *numbers);
    for (int64_t i = 0; i < rows * STRING_COLUMNS; i++) {
        int64_t row = i / STRING_COLUMNS;
        write_cell(text + i * CELL_SIZE, (int)(i % STRING_COLUMNS), row, w->has.labels[row]);
        cells[i] = text + i * CELL_SIZE;
        numbers[2 * row] = (double)(3 * row);
        numbers[2 * row + 1] = row % 11 ? 9.0 * w->has.labels[row] + sin((double)row) : NAN;
    }
    spectral_table *table = MAKE(w, table, spectral_table_create, rows);
    for (int j = 0; j < STRING_COLUMNS; j++)
        (void)CALL(w, spectral_table_add_column, table, names[j], SPECTRAL_COLUMN_STRING, cells + j,
                   STRING_COLUMNS, NULL);
    for (int j = 0; j < 2; j++)
        (void)CALL(w, spectral_table_add_column, table, j ? "size" : "Order No", SPECTRAL_FLOAT64,
                   numbers + j, 2, NULL);
    const spectral_texts *kinds =
        MAKE(w, texts, spectral_texts_from_strings, GROUPS, (const char *[]){"a", "b", "é"});
    (void)CALL(w, spectral_table_add_texts, table, "kind", kinds, w->has.labels);
    (void)CALL(w, spectral_table_set_role, table, REMARK, SPECTRAL_ROLE_TEXT);
    (void)CALL(w, spectral_table_set_decimal, table, SPEND, SPECTRAL_CELL_POINT);
    w->has.table = table;
}

static const spectral_texts *encode(work *w, const spectral_table *table,
                                    const spectral_texts *like, int32_t flags)
{
    const spectral_encoding *found =
        MAKE(w, encoding, spectral_table_encode, table, like, flags, w->options);
    if (!found)
        return NULL;
    record_matrix(w, spectral_encoding_points(found));
    for (int64_t j = 0; j < spectral_table_columns(table); j++)
        record(w, spectral_encoding_role(found, j));
    return spectral_matrix_column_names(spectral_encoding_points(found));
}

void encode_table(work *w)
{
    const spectral_texts *like = encode(w, w->has.table, NULL, SPECTRAL_ENCODE_FILL_GAPS);
    encode(w, w->has.table, like, SPECTRAL_ENCODE_GROWING);
}

/* By names that carry no rules, and in another order. */
void match_table(work *w)
{
    const spectral_texts *like = MAKE(w, texts, spectral_texts_from_strings, 4,
                                      (const char *[]){"SIZE", "plan=pro", "plan=plus", "joined"});
    spectral_role roles[STRING_COLUMNS + 3];
    if (CALL(w, spectral_table_match, w->has.table, like, roles))
        encode(w, w->has.table, like, 0);
}

void group_table(work *w)
{
    w->has.groups = MAKE(w, groups, spectral_groups_from_table, w->has.table, w->has.classifier,
                         w->has.labels, NULL);
}

void group_by_column(work *w)
{
    spectral_table *table = MAKE(w, table, spectral_table_create, w->has.rows);
    for (int j = 0; j < 2; j++)
        (void)CALL(w, spectral_table_add_column, table, j ? "kind" : "size", SPECTRAL_INT32,
                   w->has.labels, 1, NULL);
    (void)CALL(w, spectral_table_set_role, table, 1, SPECTRAL_ROLE_LABEL);
    const spectral_groups *groups =
        MAKE(w, groups, spectral_groups_from_table, table, NULL, NULL, NULL);
    for (int g = 0; groups && g < GROUPS; g++)
        record(w, (double)spectral_groups_size(groups, g));
}

/* A stream that gives one array of strings twice. */
typedef struct repeated_array {
    struct ArrowSchema schema;
    struct ArrowArray array;
    const void *buffers[3];
    int given;
} repeated_array;

static void release_schema(struct ArrowSchema *schema)
{
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array)
{
    array->release = NULL;
}

static void release_stream(struct ArrowArrayStream *stream)
{
    stream->release = NULL;
}

static int give_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    *out = ((const repeated_array *)stream->private_data)->schema;
    return 0;
}

static int give_array(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    repeated_array *source = stream->private_data;
    *out = source->given++ < 2 ? source->array : (struct ArrowArray){0};
    return 0;
}

/* A letter for each row's group. `offsets` has room for one more than the rows. */
static repeated_array *letters(work *w, int32_t *offsets)
{
    int64_t rows = w->has.rows;
    char *bytes = work_array(w, rows, 1);
    for (int32_t row = 0; row < rows; row++) {
        bytes[row] = (char)('a' + w->has.labels[row]);
        offsets[row + 1] = row + 1;
    }
    repeated_array *source = work_array(w, 1, sizeof *source);
    *source = (repeated_array){
        {"u", "letter", .release = release_schema},
        {rows, .n_buffers = 3, .buffers = source->buffers, .release = release_array},
        .buffers = {NULL, offsets, bytes}};
    return source;
}

void import_arrow(work *w)
{
    repeated_array *source = letters(w, work_array(w, w->has.rows + 1, sizeof(int32_t)));
    struct ArrowArrayStream stream = {give_schema, give_array, NULL, release_stream, source};
    encode(w, MAKE(w, table, spectral_table_from_arrow, &source->schema, &source->array), NULL, 0);
    encode(w, MAKE(w, table, spectral_table_from_arrow_stream, &stream), NULL, 0);
}

/* The last call had to refuse its data with these words, after which the job goes on. It may
 * instead have run out of memory, or been cancelled. */
static void expect_refusal(work *w, const char *words)
{
    if (w->status && w->status != SPECTRAL_ERR_DATA)
        return;
    const char *message = spectral_context_error(w->ctx);
    if (!w->status || !strstr(message, words)) {
        (void)fprintf(stderr, "%s: expected \"%s\", not \"%s\"\n", w->call, words, message);
        abort();
    }
    w->status = SPECTRAL_OK;
    for (; *message; message++)
        record(w, (unsigned char)*message);
}

/* Numbers as strings, with two faulty cells. The first must be named on any number of threads. */
static void refuse_cells(work *w, const char *faulty, const char *words)
{
    int64_t rows = w->has.rows;
    const char **cells = work_array(w, rows, sizeof *cells);
    for (int64_t row = 0; row < rows; row++)
        cells[row] = row == rows / 2 || row == rows - 1 ? faulty : row % 2 ? "1.5" : "2.25";
    spectral_table *table = MAKE(w, table, spectral_table_create, rows);
    (void)CALL(w, spectral_table_add_column, table, "x", SPECTRAL_COLUMN_STRING, cells, 1, NULL);
    encode(w, table, NULL, 0);
    char expected[100];
    (void)snprintf(expected, sizeof expected, "row %d, column 0 (\"x\"): %s", (int)(rows / 2),
                   words);
    expect_refusal(w, expected);
}

static void refuse_columns(work *w)
{
    spectral_table *table = MAKE(w, table, spectral_table_create, w->has.rows);
    (void)CALL(w, spectral_table_add_column, table, "since", SPECTRAL_INT32, w->has.labels, 1,
               NULL);
    encode(w, table, MAKE(w, texts, spectral_texts_from_strings, 1, (const char *[]){"city"}), 0);
    expect_refusal(w, "no column \"city\"");
    (void)CALL(w, spectral_table_set_role, table, 0, SPECTRAL_ROLE_DATES);
    encode(w, table, NULL, 0);
    expect_refusal(w, "row 0, column 0 (\"since\"): the value is a number");
}

static void refuse_offsets(work *w)
{
    int32_t *offsets = work_array(w, w->has.rows + 1, sizeof *offsets);
    repeated_array *source = letters(w, offsets);
    offsets[w->has.rows - 1] = 0;
    struct ArrowArrayStream stream = {give_schema, give_array, NULL, release_stream, source};
    (void)MAKE(w, table, spectral_table_from_arrow_stream, &stream);
    expect_refusal(w, "column 0 (\"letter\"): the string has broken offsets");
}

void refuse_bad_tables(work *w)
{
    refuse_cells(w, "about 6", "\"about 6\" is not a number");
    refuse_cells(w, "\xff", "\"?\" is not UTF-8");
    refuse_columns(w);
    refuse_offsets(w);
}
