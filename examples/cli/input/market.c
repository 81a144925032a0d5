/* Matrix Market files: coordinate or array, of any field and symmetry. */
#include "kinds.h"

typedef struct market {
    bool coordinate;
    int value_count; /* in an entry: 0 for a pattern, 2 for complex numbers */
    int mirror;      /* what an entry's mirror image is times it; 0 if it has none */
    int64_t rows, columns, count;
    sheet *entries;
} market;

static const char banner[] = "%%MatrixMarket";

bool is_matrix_market(span text)
{
    return span_among(span_take_word(&text), "%%MatrixMarket|%MatrixMarket");
}

static void read_banner(reader *r, span line, market *m)
{
    span rest = line, words[5];
    for (int i = 0; i < 5; i++)
        words[i] = span_take_word(&rest);
    if (!span_among(words[1], "matrix") || !span_among(words[2], "coordinate|array") ||
        !span_among(words[3], "real|double|integer|unsigned-integer|complex|pattern") ||
        !span_among(words[4], "general|symmetric|skew-symmetric|hermitian") ||
        (span_among(words[2], "array") && span_among(words[3], "pattern")))
        reader_refuse(r, "line 1 should be like \"%s matrix coordinate real general\", but is %s",
                      banner, reader_quote(r, line));
    m->coordinate = span_among(words[2], "coordinate");
    m->value_count = span_among(words[3], "pattern") ? 0 : span_among(words[3], "complex") ? 2 : 1;
    m->mirror = span_among(words[4], "general")          ? 0
                : span_among(words[4], "skew-symmetric") ? -1
                                                         : 1;
    r->format = reader_print(r, "Matrix Market (%.*s)",
                             (int)MIN(span_end(words[4]) - words[2].at, 60), words[2].at);
}

static void read_sizes(const reader *r, span text, span *rest, market *m)
{
    span line = span_of("");
    while (rest->length && (!line.length || *line.at == '%'))
        line = span_trim(span_take_line(rest));
    span words = line;
    m->rows = numeral_count(span_take_word(&words));
    m->columns = numeral_count(span_take_word(&words));
    m->count = m->coordinate ? numeral_count(span_take_word(&words)) : 0;
    int64_t number = source_line(text.at, line.length ? line.at : rest->at);
    if (m->rows < 1 || m->columns < 1 || m->count < 0 || words.length)
        reader_refuse(r, "line %" PRId64 " should give the numbers of %s, but is %s", number,
                      m->coordinate ? "rows, columns and entries" : "rows and columns",
                      reader_quote(r, line));
    if (MAX(m->rows, m->columns) > INT32_MAX)
        reader_refuse(r, "it is past the limit of %d rows or columns", INT32_MAX);
    if (m->mirror && m->rows != m->columns)
        reader_refuse(r, "line %" PRId64 ": a symmetric matrix must be square", number);
    if (!m->coordinate)
        m->count = m->mirror ? m->rows * (m->rows + m->mirror) / 2 : m->rows * m->columns;
}

static void load_entries(reader *r, span text, span body, market *m)
{
    sheet *s = m->entries = sheet_from_numbers(r, text, body, 2 * m->coordinate + m->value_count);
    if (s->rows != m->count)
        reader_refuse(r, "its header promises %" PRId64 " entries, but it has %" PRId64, m->count,
                      s->rows);
    for (int64_t j = 0; j < s->width; j++)
        column_want_numbers(s, &s->columns[j]);
    sheet_load(s);
    for (sheet_column *c = s->columns; c < s->columns + s->width; c++) {
        column_finish_numbers(s, c, "mend the entry");
        bool imaginary = m->value_count == 2 && c == &s->columns[s->width - 1];
        for (int64_t e = 0; e < s->rows; e++)
            if (isnan(c->numbers[e]) || (imaginary && c->numbers[e] != 0))
                reader_refuse(r, "%s is not a real number", sheet_place(s, e, c));
    }
}

static int64_t index_at(const market *m, int64_t entry, int axis)
{
    const sheet *s = m->entries;
    double index = s->columns[axis].numbers[entry];
    int64_t most = axis ? m->columns : m->rows;
    if (index < 1 || index > (double)most || index != (int32_t)index)
        reader_refuse(s->r, "%s: the %s is %.15g, but should be from 1 to %" PRId64,
                      sheet_row_place(s, entry), axis ? "column" : "row", index, most);
    return (int64_t)index - 1;
}

/* An array goes down the columns, and from the diagonal on if it is symmetric. */
static triplets list_entries(const reader *r, const market *m)
{
    int64_t room = m->count * (m->mirror ? 2 : 1);
    triplets list = {m->rows, m->columns, 0, reader_array(r, 2 * room, sizeof(int32_t)),
                     reader_array(r, room, sizeof(double))};
    const double *values = m->value_count ? m->entries->columns[2 * m->coordinate].numbers : NULL;
    bool above = false, below = false;
    for (int64_t e = 0, row = m->mirror < 0, column = 0; e < m->count; e++, row++) {
        if (m->coordinate) {
            row = index_at(m, e, 0);
            column = index_at(m, e, 1);
        } else if (row == m->rows) {
            column++;
            row = m->mirror ? column + (m->mirror < 0) : 0;
        }
        double value = values ? values[e] : 1;
        triplets_add(r, &list, row, column, value);
        if (m->mirror && row != column)
            triplets_add(r, &list, column, row, m->mirror * value);
        above |= row < column;
        below |= row > column;
    }
    if (m->mirror && above && below)
        reader_warn(r, "it is marked symmetric but has entries on both sides of the diagonal; "
                       "where both are given, they are added");
    for (int64_t j = 0; j < m->entries->width; j++)
        reader_release(r, m->entries->columns[j].numbers);
    return list;
}

static void deliver_array(const reader *r, const triplets *list)
{
    int across = r->options->transpose;
    int64_t columns = across ? list->rows : list->columns;
    double *values = reader_array(r, list->rows * list->columns, sizeof *values);
    for (int64_t e = 0; e < list->count; e++)
        values[list->places[2 * e + across] * columns + list->places[2 * e + !across]] =
            list->values[e];
    deliver_dense(r, across ? list->columns : list->rows, columns, SPECTRAL_FLOAT64, values);
}

static void deliver_edges(const reader *r, const market *m, const triplets *list)
{
    const char *weight = r->options->weight;
    if (m->rows != m->columns || !m->coordinate)
        reader_refuse(r, "only a square matrix in coordinate form is an edge list; use --as points "
                         "or --as matrix");
    bool weighted = m->value_count && !(weight && strcmp(weight, "none") == 0);
    r->in->rows = m->rows;
    r->in->edges = (input_edges){list->count, SPECTRAL_INT32, reader_keep(list->places),
                                 weighted ? reader_keep(list->values) : NULL};
}

void read_matrix_market(reader *r, span text)
{
    input *in = r->in;
    market m = {0};
    span rest = span_trim(text);
    read_banner(r, span_take_line(&rest), &m);
    read_sizes(r, text, &rest, &m);
    load_entries(r, text, rest, &m);
    triplets list = list_entries(r, &m);
    if (in->kind == INPUT_RATINGS || in->kind == INPUT_PAIRS) {
        deliver_ratings(r, &list, counting_texts(r, 1, m.rows), counting_texts(r, 1, m.columns));
    } else if (in->kind == INPUT_EDGES) {
        deliver_edges(r, &m, &list);
    } else {
        if (in->kind == INPUT_AUTO && m.rows == m.columns && (m.coordinate || m.mirror))
            in->kind = INPUT_MATRIX;
        if (m.coordinate)
            deliver_sparse(r, &list);
        else
            deliver_array(r, &list);
        settle_matrix_kind(r);
    }
    /* The file spells its vertices from 1. */
    in->first_id = m.coordinate && (in->kind == INPUT_MATRIX || in->kind == INPUT_EDGES);
}
