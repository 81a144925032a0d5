#include "encoding.h"

number_block sheet_load_block(sheet *s, const bool *as_numbers)
{
    number_block block = {0};
    for (int64_t j = 0; j < s->width; j++)
        block.width += !s->columns[j].treatment && as_numbers[j];
    double *next = block.values = reader_array(s->r, s->rows * block.width, sizeof *next);
    for (int64_t j = 0; j < s->width; j++) {
        sheet_column *c = &s->columns[j];
        if (!c->treatment && as_numbers[j]) {
            c->numbers = next++;
            c->stride = block.width;
        } else if (!c->treatment) {
            column_want_cells(s, c);
        }
    }
    sheet_load(s);
    bool again = false;
    for (sheet_column *c = s->columns; c < s->columns + s->width; c++)
        if (c->irregular && !c->cells_loaded) {
            column_want_cells(s, c);
            again = true;
        }
    if (again)
        sheet_load(s);
    return block;
}

/* Some of a sheet's columns as a table. It has a context of its own, since the caller's would show
 * the warnings that belong into the result. */
typedef struct sheet_table {
    const sheet *s;
    const sheet_column *first;
    spectral_context *ctx;
    spectral_table *table;
    spectral_encoding *encoding;
    const char *advice;
} sheet_table;

static void close_table(void *object)
{
    sheet_table *t = object;
    spectral_encoding_free(t->encoding);
    spectral_table_free(t->table);
    spectral_context_free(t->ctx);
}

static const char *noted(const sheet_table *t, const char *name)
{
    const spectral_notes *notes = spectral_context_notes(t->ctx);
    return spectral_notes_text(notes, spectral_notes_find(notes, name));
}

static int64_t noted_place(const sheet_table *t, const char *name)
{
    return numeral_count(span_of(noted(t, name)));
}

static const char *remedy(const sheet_table *t)
{
    const sheet *s = t->s;
    if (noted_place(t, "fault_other_row") >= 0)
        return reader_print(s->r, " in %s; use one throughout",
                            sheet_row_place(s, noted_place(t, "fault_other_row")));
    if (strcmp(noted(t, "fault_kind"), "decimal mark") == 0)
        return s->r->options->decimal
                   ? "; check --decimal"
                   : "; say which the file uses with --decimal point or --decimal comma";
    if (strcmp(noted(t, "fault_kind"), "word") != 0)
        return "";
    bool may_be_header = noted_place(t, "fault_row") == 0 && !s->has_header && !s->array;
    return reader_print(s->r, "; %s%s", t->advice,
                        may_be_header ? " (if the line is a header, add --header yes)" : "");
}

/* Names a faulty cell by its line in the file. */
static void check(const sheet_table *t, spectral_status status)
{
    if (!status)
        return;
    int64_t row = status == SPECTRAL_ERR_DATA ? noted_place(t, "fault_row") : -1;
    int64_t column = noted_place(t, "fault_column");
    if (row < 0 || column < 0)
        reader_refuse(t->s->r, "%s", spectral_context_error(t->ctx));
    reader_refuse(t->s->r, "%s: %s%s", sheet_place(t->s, row, t->first + column), noted(t, "fault"),
                  remedy(t));
}

static sheet_table *open_table(const sheet *s, const sheet_column *first, const char *advice)
{
    const reader *r = s->r;
    sheet_table *t = reader_resource(r, sizeof *t, close_table);
    *t = (sheet_table){s, first, .advice = advice};
    if (spectral_context_create(&t->ctx))
        reader_refuse(r, "out of memory");
    check(t, spectral_context_set_threads(t->ctx, spectral_context_threads(r->ctx)));
    check(t, spectral_context_set_memory_limit(t->ctx, MAX(r->reading->bytes_left, 1)));
    check(t, spectral_table_create(t->ctx, s->rows, &t->table));
    return t;
}

static bool has_only_points(const sheet *s, const sheet_column *c)
{
    double value = 0;
    for (int64_t row = 0; row < s->rows; row++) {
        span cell = cells_at(&c->cells, row);
        if (!numeral_plain(cell, '.', &value) && !cell_is_gap(cell))
            return false;
    }
    return true;
}

/* What the rest of the file says of a column's decimal mark. Between semicolons a point may well
 * group thousands, and between commas it may be decimal even if other columns have commas. */
static int32_t decimal_marks(const sheet *s, const sheet_column *c)
{
    if (s->r->options->decimal)
        return (int32_t)s->readings | SPECTRAL_CELL_STRICT;
    if (s->readings == READS_EITHER_WAY && s->separator != ';')
        return 0;
    if (!s->readings ||
        (s->readings == READS_WITH_COMMA && s->separator == ',' && has_only_points(s, c)))
        return READS_EITHER_WAY;
    return (int32_t)s->readings;
}

/* A column that is not `loaded` has only its name. */
static void add_column(sheet_table *t, const sheet_column *c, spectral_role role, bool loaded)
{
    static const double gap = NAN;
    const char *name = c->unnamed ? NULL : c->name.at;
    int64_t index = c - t->first;
    if (loaded && (!c->numbers || c->irregular)) {
        spectral_texts **texts = cells_texts_in_slot(t->s->r, &c->cells, t->s->rows);
        check(t, spectral_table_add_texts(t->ctx, t->table, name, *texts, NULL));
        reader_release(t->s->r, texts);
        check(t, spectral_table_set_decimal(t->ctx, t->table, index, decimal_marks(t->s, c)));
    } else {
        check(t,
              spectral_table_add_column(t->ctx, t->table, name, SPECTRAL_FLOAT64,
                                        loaded ? c->numbers : &gap, loaded ? c->stride : 0, NULL));
    }
    check(t, spectral_table_set_role(t->ctx, t->table, index, role));
}

bool sheet_match_model(const sheet *s, spectral_role *roles)
{
    const input_options *options = s->r->options;
    sheet_table *t = open_table(s, s->columns, "");
    for (int64_t j = 0; j < s->width; j++)
        add_column(t, &s->columns[j], roles[j], false);
    spectral_status status = spectral_table_match(t->ctx, t->table, options->features, roles);
    if (status != SPECTRAL_ERR_DATA || !options->columns_may_differ)
        check(t, status);
    reader_release(s->r, t);
    return !status;
}

static void encode(sheet_table *t, const spectral_texts *like, int32_t flags)
{
    const reader *r = t->s->r;
    spectral_status status = spectral_table_encode(t->ctx, t->table, like, flags,
                                                   r->options->text_options, &t->encoding);
    if (status == SPECTRAL_ERR_DATA && !like && noted_place(t, "fault_row") < 0)
        reader_refuse(r, "%s; check --separator and --as", spectral_context_error(t->ctx));
    check(t, status);
    spectral_table_free(t->table);
    t->table = NULL;
    const spectral_notes *notes = spectral_context_notes(t->ctx);
    for (int64_t i = 0; i < spectral_notes_count(notes); i++)
        if (spectral_notes_kind(notes, i) == SPECTRAL_NOTE_WARNING)
            reader_warn(r, "%s", spectral_notes_text(notes, i));
}

const spectral_encoding *sheet_encode(const sheet *s, const spectral_role *roles,
                                      const spectral_texts *like, int32_t flags, const char *advice)
{
    sheet_table *t = open_table(s, s->columns, advice);
    for (int64_t j = 0; j < s->width; j++)
        add_column(t, &s->columns[j], roles[j], roles[j] != SPECTRAL_ROLE_IGNORED);
    encode(t, like, flags);
    return t->encoding;
}

void column_finish_numbers(sheet *s, sheet_column *c, const char *advice)
{
    if (!c->irregular)
        return;
    column_want_cells(s, c);
    if (!c->cells_loaded)
        sheet_load(s);
    sheet_table *t = open_table(s, c, advice);
    add_column(t, c, SPECTRAL_ROLE_NUMBERS, true);
    encode(t, NULL, 0);
    for (int64_t row = 0; row < s->rows; row++)
        c->numbers[row * c->stride] =
            spectral_matrix_at(spectral_encoding_points(t->encoding), row, 0);
    reader_release(s->r, t);
}
