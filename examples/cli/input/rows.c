/* Walks a sheet's rows, in parts that threads share. */
#include "sheet.h"

typedef struct sheet_part {
    span text;
    int64_t first_row, rows;
    int64_t empty_rows;
    span bad_line; /* the first that is too long, or has too few or too many cells */
} sheet_part;

enum { ARRAY_PART_VALUES = 1 << 18 };

int64_t sheet_split(const sheet *s, span line, span *out)
{
    int64_t count = 0, j = 0;
    for (; line.length >= 0; j++) {
        span cell = line_take_cell(&line, s->divider);
        if (out && j < s->width)
            out[j] = cell;
        if (cell.length || j < s->width)
            count = j + 1;
    }
    for (; out && j < s->width; j++)
        out[j] = span_of("");
    return count;
}

bool sheet_line_is_empty(const sheet *s, span line)
{
    while (line.length >= 0)
        if (line_take_cell(&line, s->divider).length)
            return false;
    return true;
}

span sheet_last_filled_line(const sheet *s, span text)
{
    for (;;) {
        const char *newline = memrchr(text.at, '\n', (size_t)text.length);
        span line = span_between(newline ? newline + 1 : text.at, span_end(text));
        if (!newline || !sheet_line_is_empty(s, line))
            return line;
        text.length -= line.length + 1;
    }
}

static bool starts_with_mark(span line)
{
    return line.length && (*line.at == '#' || *line.at == '%');
}

bool starts_like_comment(span line)
{
    return starts_with_mark(line) &&
           (line.length == 1 || line.at[1] == ' ' || line.at[1] == *line.at);
}

/* A row may start with '#' too: "#N/A", or a hashtag. */
static bool is_comment(const sheet *s, span line)
{
    if (!starts_with_mark(span_trim(line)))
        return false;
    span rest = line, first = line_take_cell(&rest, s->divider);
    if (cell_is_gap(first))
        return false;
    if (sheet_split(s, line, NULL) != s->width)
        return true;
    if (starts_like_comment(line) && (s->divider == ' ' || s->r->options->kind == INPUT_EDGES))
        return true;
    /* Spreadsheets write "####" or "#SPILL!" in place of a number. */
    bool is_error = first.length > 2 && !span_find(first, ' ') && strchr("#!", span_end(first)[-1]);
    return s->numeric_start && !(is_error && s->width > 1);
}

typedef enum line_kind { LINE_ROW, LINE_EMPTY_ROW, LINE_OTHER } line_kind;

static line_kind classify_slowly(const sheet *s, span line)
{
    if (!sheet_line_is_empty(s, line))
        return is_comment(s, line) ? LINE_OTHER : LINE_ROW;
    return sheet_split(s, line, NULL) == s->width ? LINE_EMPTY_ROW : LINE_OTHER;
}

static inline line_kind classify(const sheet *s, span line)
{
    if (!line.length || (signed char)*line.at <= '%' || *line.at == s->divider) {
        line_kind kind = classify_slowly(s, line);
        if (kind != LINE_ROW)
            return kind;
    }
    return span_equal(line, s->header_line) ? LINE_OTHER : LINE_ROW;
}

static inline bool counts_as_row(const sheet *s, line_kind kind)
{
    return kind == LINE_ROW || (kind == LINE_EMPTY_ROW && s->keeps_empty_rows);
}

bool sheet_take_row(const sheet *s, span *rest, span *line)
{
    while (rest->length) {
        *line = span_take_line(rest);
        if (counts_as_row(s, classify(s, *line)))
            return true;
    }
    return false;
}

int64_t sheet_line_at(const sheet *s, const char *place)
{
    return s->lines_above + source_line(s->origin, place);
}

const char *sheet_row_place(const sheet *s, int64_t row)
{
    if (s->array)
        return reader_print(s->r, "row %" PRId64, row);
    const sheet_part *part = s->parts;
    while (row >= part->first_row + part->rows)
        part++;
    span rest = part->text, line = rest;
    for (int64_t i = part->first_row; i <= row; i++)
        sheet_take_row(s, &rest, &line);
    return reader_print(s->r, "line %" PRId64, sheet_line_at(s, line.at));
}

const char *sheet_place(const sheet *s, int64_t row, const sheet_column *c)
{
    const char *place = reader_print(s->r, "%s, column %" PRId64, sheet_row_place(s, row),
                                     (int64_t)(c - s->columns) + 1);
    return c->unnamed ? place : reader_print(s->r, "%s (%s)", place, reader_quote(s->r, c->name));
}

static void refuse_bad_line(const sheet *s)
{
    for (int64_t i = 0; i < s->part_count; i++) {
        span line = s->parts[i].bad_line;
        if (!line.at)
            continue;
        int64_t number = sheet_line_at(s, line.at);
        if (line.length > MOST_LINE_BYTES)
            source_refuse_long_line(s->r, number);
        if (s->fixed_layout)
            reader_refuse(
                s->r, "line %" PRId64 " should be one entry of %s, as line 1 implies, but is %s",
                number, reader_count(s->r, s->width, "number"), reader_quote(s->r, line));
        reader_refuse(s->r,
                      "line %" PRId64 " has %s, but the table has %s: %s; mend the line, or check "
                      "--separator (\"none\" reads whole lines)",
                      number, reader_count(s->r, sheet_split(s, line, NULL), "cell"),
                      reader_count(s->r, s->width, "column"), reader_quote(s->r, line));
    }
}

static void count_part(void *job, int64_t index)
{
    const sheet *s = job;
    sheet_part part = s->parts[index];
    for (span rest = part.text; rest.length && !part.bad_line.at;) {
        span line = span_take_line(&rest);
        line_kind kind = classify(s, line);
        part.rows += counts_as_row(s, kind);
        part.empty_rows += kind == LINE_EMPTY_ROW;
        if (line.length > MOST_LINE_BYTES || (kind == LINE_ROW && line.length < s->width - 1))
            part.bad_line = line;
    }
    s->parts[index] = part;
}

void sheet_count_rows(sheet *s)
{
    int64_t step = part_bytes(s->body);
    s->rows = s->empty_rows = s->part_count = 0;
    s->parts = reader_array(s->r, s->body.length / step + 1, sizeof *s->parts);
    for (span rest = s->body; rest.length;)
        s->parts[s->part_count++].text = span_take_lines(&rest, step);
    reader_parallel(s->r, s->part_count, count_part, s);
    refuse_bad_line(s);
    for (int64_t i = 0; i < s->part_count; i++) {
        s->parts[i].first_row = s->rows;
        s->rows += s->parts[i].rows;
        s->empty_rows += s->parts[i].empty_rows;
    }
    if (s->rows > INT32_MAX)
        reader_refuse(s->r, "it has more than the limit of %d rows", INT32_MAX);
}

void column_want_cells(const sheet *s, sheet_column *c)
{
    if (!c->cells.places)
        c->cells = (cells){s->origin, reader_array(s->r, s->rows, sizeof(uint64_t)), 1};
}

void column_want_numbers(const sheet *s, sheet_column *c)
{
    if (!c->numbers) {
        c->numbers = reader_array(s->r, s->rows, sizeof *c->numbers);
        c->stride = 1;
    }
}

/* What one pass takes from one column. */
typedef struct load_order {
    double *numbers;
    int32_t *indices;
    int64_t stride;
    const cells *cells;
    bool *irregular;
} load_order;

typedef struct loading {
    const sheet *s;
    load_order *orders;
    int decimal;
} loading;

static void mark_irregular(const load_order *order)
{
    if (!__atomic_load_n(order->irregular, __ATOMIC_RELAXED))
        __atomic_store_n(order->irregular, true, __ATOMIC_RELAXED);
}

static int32_t index_of(span cell)
{
    double value = 0;
    bool fits = numeral_plain(cell, '.', &value) && value >= 1 && value <= INT32_MAX;
    return fits && value == (int32_t)value ? (int32_t)value - 1 : -1;
}

static inline void load_cell(const loading *job, const load_order *order, int64_t row, span cell)
{
    if (order->cells)
        cells_put(order->cells, row, cell.at - job->s->origin, cell.length);
    if (order->indices)
        order->indices[row * order->stride] = index_of(cell);
    if (!order->numbers)
        return;
    double *value = &order->numbers[row * order->stride];
    if (numeral_plain(cell, job->decimal, value))
        return;
    *value = NAN;
    if (!__atomic_load_n(order->irregular, __ATOMIC_RELAXED) && !cell_is_gap(cell))
        mark_irregular(order);
}

/* Most cells are a number and nothing else, and need no search for their end. Returns where the
 * number ends, or NULL. */
static inline const char *load_number(const loading *job, const load_order *order, int64_t row,
                                      const char *at)
{
    const char *readable = span_end(job->s->body);
    if (order->numbers && !order->cells)
        return numeral_scan(at, readable, job->decimal, &order->numbers[row * order->stride]);
    if (order->numbers)
        return NULL;
    uint64_t whole = 0;
    const char *stop = numeral_scan_digits(at, readable, &whole);
    if (stop == at || (order->indices && stop - at > 9))
        return NULL;
    if (order->indices)
        order->indices[row * order->stride] = (int32_t)whole - 1;
    if (order->cells)
        cells_put(order->cells, row, at - job->s->origin, stop - at);
    return stop;
}

static inline bool load_row(const loading *job, int64_t row, span line, char divider)
{
    const char *end = span_end(line);
    for (const load_order *order = job->orders; order < job->orders + job->s->width; order++) {
        if (line.length < 0)
            return false;
        const char *stop = load_number(job, order, row, line.at);
        if (stop && (stop == end || (*stop == divider && (divider != ' ' || stop[1] > ' '))))
            line = span_between(stop + 1, end);
        else
            load_cell(job, order, row, line_take_cell(&line, divider));
    }
    return line.length < 0 || sheet_line_is_empty(job->s, line);
}

/* A line that was added by hand to a TSV of numbers may have spaces for its tabs. */
static bool load_retyped_row(const loading *job, int64_t row, span line)
{
    const sheet *s = job->s;
    return s->divider == '\t' && s->numeric_start && column_is_numeric(&s->columns[s->width - 1]) &&
           !span_find(line, '\t') && load_row(job, row, line, ' ');
}

static void load_text_part(void *argument, int64_t index)
{
    const loading *job = argument;
    sheet_part *part = &job->s->parts[index];
    span rest = part->text, line;
    for (int64_t row = part->first_row; sheet_take_row(job->s, &rest, &line); row++)
        if (!load_row(job, row, line, job->s->divider) && !load_retyped_row(job, row, line)) {
            part->bad_line = line;
            return;
        }
}

static int64_t array_part_rows(const sheet *s)
{
    return 1 + ARRAY_PART_VALUES / s->width;
}

static void load_array_part(void *argument, int64_t index)
{
    const loading *job = argument;
    const sheet *s = job->s;
    int64_t step = array_part_rows(s);
    for (int64_t row = index * step; row < MIN((index + 1) * step, s->rows); row++)
        for (int64_t j = 0; j < s->width; j++) {
            const load_order *order = &job->orders[j];
            if (!order->numbers)
                continue;
            order->numbers[row * order->stride] = npy_at(s->array, row, j);
            if (isinf(order->numbers[row * order->stride]))
                mark_irregular(order);
        }
}

static void spell_array_column(const sheet *s, int64_t j)
{
    char *text = NULL;
    int64_t used = 0;
    for (int64_t row = 0; row < s->rows; row++) {
        text = reader_grow(s->r, text, used + NPY_TEXT_SIZE, 1);
        int length = npy_spell(s->array, row, j, text + used);
        cells_put(&s->columns[j].cells, row, used, length);
        used += length + 1;
    }
    s->columns[j].cells.base = text;
}

/* The mark that needs no second look. Any other makes its column irregular. */
static int plain_decimal_mark(const sheet *s)
{
    if (s->readings == READS_WITH_COMMA)
        return s->separator == ',' ? NO_DECIMAL_MARK : ',';
    return s->readings == READS_WITH_POINT || s->separator != ';' ? '.' : NO_DECIMAL_MARK;
}

void sheet_load(sheet *s)
{
    loading job = {s, reader_array(s->r, s->width, sizeof *job.orders), plain_decimal_mark(s)};
    for (int64_t j = 0; j < s->width; j++) {
        sheet_column *c = &s->columns[j];
        bool wants_cells = c->cells.places && !c->cells_loaded;
        job.orders[j] = (load_order){c->numbers_loaded ? NULL : c->numbers, c->indices, c->stride,
                                     wants_cells ? &c->cells : NULL, &c->irregular};
        c->cells_loaded |= wants_cells;
        c->numbers_loaded = c->numbers != NULL;
        if (wants_cells && s->array)
            spell_array_column(s, j);
    }
    if (s->array)
        reader_parallel(s->r, howmany(s->rows, array_part_rows(s)), load_array_part, &job);
    else
        reader_parallel(s->r, s->part_count, load_text_part, &job);
    refuse_bad_line(s);
    reader_release(s->r, job.orders);
}
