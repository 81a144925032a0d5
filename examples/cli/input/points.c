/* A table as a matrix: of points, or of similarities. */
#include "encoding.h"
#include "kinds.h"

enum { PART_VALUES = 1 << 18 };

static void give_role(const sheet *s, const char *flag, const char *list, spectral_role role,
                      spectral_role *roles)
{
    for (sheet_column **c = sheet_list(s, flag, list); *c; c++) {
        if (*c == s->index)
            (*c)->treatment = NULL;
        roles[*c - s->columns] = role;
    }
}

static spectral_role *requested_roles(const sheet *s)
{
    const input_options *options = s->r->options;
    spectral_role *roles = reader_array(s->r, s->width, sizeof *roles);
    if (options->text && options->gathers_categories)
        reader_refuse(s->r, "--text beside numbers needs the classes in one file, with --label");
    give_role(s, "numbers", options->numbers, SPECTRAL_ROLE_NUMBERS, roles);
    give_role(s, "categories", options->categories, SPECTRAL_ROLE_CATEGORIES, roles);
    give_role(s, "text", options->text, SPECTRAL_ROLE_TEXT, roles);
    for (int64_t j = 0; j < s->width; j++) {
        const sheet_column *c = &s->columns[j];
        bool may_name_rows = j == 0 && (!column_is_numeric(c) || s->width > s->rows);
        if (c->treatment)
            roles[j] = SPECTRAL_ROLE_IGNORED;
        else if ((s->array && !roles[j]) || (s->r->in->kind == INPUT_MATRIX && !may_name_rows))
            roles[j] = SPECTRAL_ROLE_NUMBERS;
    }
    return roles;
}

static void follow_model(sheet *s, const spectral_role *roles)
{
    for (int64_t j = 0; j < s->width; j++) {
        const char **treatment = &s->columns[j].treatment;
        if (roles[j] != SPECTRAL_ROLE_IGNORED)
            *treatment = NULL;
        else if (!*treatment)
            *treatment = "left out: not in the model";
    }
}

static number_block load_columns(sheet *s, const spectral_role *roles)
{
    bool *as_numbers = reader_array(s->r, s->width, sizeof *as_numbers);
    for (int64_t j = 0; j < s->width; j++)
        as_numbers[j] = (!roles[j] || roles[j] == SPECTRAL_ROLE_NUMBERS) &&
                        (column_is_numeric(&s->columns[j]) || !s->columns[j].sample.words);
    return sheet_load_block(s, as_numbers);
}

static int32_t encoding_flags(const reader *r)
{
    const input_options *o = r->options;
    bool features_are_columns = !o->transpose && r->in->kind != INPUT_MATRIX;
    int32_t flags = features_are_columns ? 0 : SPECTRAL_ENCODE_NUMBERS_ONLY;
    if (o->numbers_only)
        flags |= SPECTRAL_ENCODE_ANSWERS;
    if (o->fill_gaps && features_are_columns)
        flags |= SPECTRAL_ENCODE_FILL_GAPS;
    if (o->gathers_categories)
        flags |= SPECTRAL_ENCODE_GROWING;
    return flags | (o->piece ? SPECTRAL_ENCODE_SAMPLE : 0);
}

/* The flag that takes in a column which the library left out. */
static const char *hint_for(const sheet_column *c, spectral_role role)
{
    if (role == SPECTRAL_ROLE_LABEL)
        return " (--truth scores against them, --numbers or --categories takes them in)";
    if (role != SPECTRAL_ROLE_ID && role != SPECTRAL_ROLE_IGNORED)
        return "";
    if (2 * c->sample.phrases > c->sample.words + c->sample.numbers && role == SPECTRAL_ROLE_ID)
        return " (--as points --text takes it in)";
    return c->sample.numbers && !c->irregular && c->numbers ? " (--numbers takes it in)" : "";
}

static void take_treatments(sheet *s, const spectral_encoding *encoding)
{
    const char *last = "";
    for (int64_t j = 0; j < s->width; j++) {
        sheet_column *c = &s->columns[j];
        if (c->treatment)
            continue;
        spectral_role role = spectral_encoding_role(encoding, j);
        const char *report = spectral_encoding_report(encoding, j), *hint = hint_for(c, role);
        if (*hint || strcmp(report, last) != 0)
            last = reader_print(s->r, "%s%s", report, hint);
        c->treatment = last;
        if (role == SPECTRAL_ROLE_ID && !s->names)
            s->names = c;
    }
}

static bool may_borrow_block(const sheet *s, const spectral_encoding *encoding)
{
    for (int64_t f = 0; f < spectral_matrix_columns(spectral_encoding_points(encoding)); f++) {
        const sheet_column *c = &s->columns[spectral_encoding_source(encoding, f)];
        if (!c->numbers || c->irregular)
            return false;
    }
    return true;
}

/* The column that names the rows, with its cells; NULL if there is none. */
static sheet_column *row_names(sheet *s)
{
    sheet_column *c = s->id ? s->id : s->index ? s->index : s->names;
    if (c && !c->cells_loaded) {
        column_want_cells(s, c);
        sheet_load(s);
    }
    return c;
}

static spectral_texts *keep_names(const reader *r, const spectral_matrix *points)
{
    spectral_texts **names = reader_texts_slot(r);
    *names = spectral_retain(spectral_matrix_column_names(points));
    return *names;
}

static void refuse_matrix_gaps(const sheet *s, const spectral_encoding *encoding)
{
    const spectral_matrix *points = spectral_encoding_points(encoding);
    int64_t columns = spectral_matrix_columns(points);
    for (int64_t row = 0; row < s->rows; row++)
        for (int64_t f = 0; f < columns; f++)
            if (isnan(spectral_matrix_at(points, row, f)))
                reader_refuse(
                    s->r, "%s has no value, but a matrix of similarities needs them all",
                    sheet_place(s, row, &s->columns[spectral_encoding_source(encoding, f)]));
}

typedef struct transposition {
    const spectral_matrix *points;
    int64_t rows, columns, step;
    double *values;
} transposition;

static void transpose_rows(void *argument, int64_t index)
{
    const transposition *job = argument;
    for (int64_t row = index * job->step; row < MIN((index + 1) * job->step, job->rows); row++)
        for (int64_t f = 0; f < job->columns; f++)
            job->values[f * job->rows + row] = spectral_matrix_at(job->points, row, f);
}

static void deliver_transposed(sheet *s, const spectral_matrix *points, number_block block)
{
    const reader *r = s->r;
    int64_t columns = spectral_matrix_columns(points);
    transposition job = {points, s->rows, columns, 8 + PART_VALUES / columns,
                         reader_array(r, s->rows * columns, sizeof(double))};
    reader_parallel(r, howmany(s->rows, job.step), transpose_rows, &job);
    reader_release(r, block.values);
    deliver_dense(r, columns, s->rows, SPECTRAL_FLOAT64, job.values);
    sheet_column *names = row_names(s);
    if (names) {
        names->treatment = "the names of the features";
        name_matrix(r, cells_texts(r, &names->cells, s->rows));
    }
    s->id = NULL;
    if (s->has_header)
        r->in->ids = keep_names(r, points);
}

/* What a person needs to read the points. */
static void describe_points(sheet *s, const spectral_encoding *encoding)
{
    input *in = s->r->in;
    int64_t features = spectral_matrix_columns(spectral_encoding_points(encoding));
    in->roles = reader_array(s->r, features, sizeof *in->roles);
    reader_keep(in->roles);
    for (int64_t f = 0; f < features; f++)
        in->roles[f] = spectral_encoding_role(encoding, spectral_encoding_source(encoding, f));
    if (s->id || !s->names || s->array)
        return;
    if (!s->names->cells_loaded) {
        column_want_cells(s, s->names);
        sheet_load(s);
    }
    in->row_names = cells_texts(s->r, &s->names->cells, s->rows);
}

static void deliver_points(const sheet *s, const spectral_encoding *encoding, number_block block)
{
    const reader *r = s->r;
    spectral_matrix **matrix = reader_matrix_slot(r);
    r->in->matrix = *matrix = spectral_retain(spectral_encoding_points(encoding));
    if (may_borrow_block(s, encoding))
        reader_keep(block.values);
    else
        reader_release(r, block.values);
}

/* By the first column, or else by the header. R heads the columns "V1" to "Vn" and counts the rows
 * from 1, and neither is a name. */
static void name_vertices(sheet *s, const spectral_encoding *encoding)
{
    const sheet_column *first = &s->columns[spectral_encoding_source(encoding, 0)];
    if (!s->id && span_equal(first->name, span_of("V1")))
        return;
    s->id = row_names(s);
    if (s->id)
        s->id->treatment = "the names of the vertices";
    else if (s->has_header)
        s->r->in->ids = keep_names(s->r, spectral_encoding_points(encoding));
}

void read_points(sheet *s)
{
    const reader *r = s->r;
    const input_options *options = r->options;
    spectral_role *roles = requested_roles(s);
    bool by_model = options->features && !options->transpose && sheet_match_model(s, roles);
    if (by_model)
        follow_model(s, roles);
    number_block block = load_columns(s, roles);
    const spectral_encoding *encoding =
        sheet_encode(s, roles, by_model ? options->features : NULL, encoding_flags(r),
                     by_model ? "mend it, since the model needs this column"
                              : "mend it, or name the column in --ignore or --categories");
    take_treatments(s, encoding);
    if (r->in->kind == INPUT_MATRIX)
        refuse_matrix_gaps(s, encoding);
    if (options->describes_rows && !options->transpose)
        describe_points(s, encoding);
    if (options->transpose)
        deliver_transposed(s, spectral_encoding_points(encoding), block);
    else
        deliver_points(s, encoding, block);
    settle_matrix_kind(r);
    if (r->in->kind == INPUT_MATRIX && !options->transpose)
        name_vertices(s, encoding);
}
