/* Tells the columns that name the rows from those that describe them. */
#include "encode/encoder.h"

enum { SHORTEST_COUNTER = 10, UNBROKEN_SAMPLE_ROWS = 200 };

bool heading_is(const table_column *column, const char *headings)
{
    spelling_key room;
    return !column->unnamed && cell_among(heading_spelling(column->name, &room), headings);
}

/* "store_id" or "userId", but not "paid". */
bool has_id_heading(const table_column *column)
{
    if (!column->unnamed && column->name.length > 2) {
        cell tail = cell_after(column->name, column->name.length - 2);
        char before = tail.at[-1];
        bool camel = before >= 'a' && before <= 'z' && *tail.at == 'I';
        if (cell_among(tail, "id") && (camel || strchr("_ .-", before)))
            return true;
    }
    return heading_is(column, "id|rowid|rownames|uuid|customerid|userid|itemid|productid|orderid|"
                              "zip|zipcode|postcode|postalcode");
}

/* pandas and R write an index without a heading, and data frames then give it one of these. */
bool is_row_index(const spectral_table *table, int64_t column)
{
    const table_column *source = &table->columns[column];
    return table->count > 1 &&
           (cell_starts(source->name, "Unnamed: 0") || cell_starts(source->name, "__index_level_"));
}

/* "Order No" or "Kundennummer"; but so are "kids_no" and "paid". */
static bool may_have_id_heading(const spectral_table *table, int64_t column)
{
    const table_column *source = &table->columns[column];
    if (source->unnamed)
        return column == 0 && !table->columns[1].unnamed;
    spelling_key room;
    cell key = heading_spelling(source->name, &room);
    bool first = column == (table->columns[0].unnamed || is_row_index(table, 0));
    return cell_among(key, "index|idx|row|#|phone|telephone|mobile") || cell_ends(key, "no") ||
           cell_ends(key, "nr") || cell_ends(key, "number") || cell_ends(key, "nummer") ||
           cell_ends(key, "key") || (first && cell_ends(key, "id"));
}

typedef struct column_scan {
    const encoder *work;
    int64_t column;
    double step;
} column_scan;

static int64_t find_fraction(void *job, int64_t begin, int64_t end, int worker)
{
    const column_scan *scan = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        double value = reading_number(scan->work, scan->column, row);
        if (value > floor(value))
            return row;
    }
    return end;
}

static int64_t find_other_step(void *job, int64_t begin, int64_t end, int worker)
{
    const column_scan *scan = job;
    double value = reading_number(scan->work, scan->column, begin);
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        double next = reading_number(scan->work, scan->column, row + 1);
        if (next != value + scan->step)
            return row;
        value = next;
    }
    return end;
}

/* Whether the task finds nothing. Most columns fail at once, so the start is tried without a loop.
 */
static spectral_status holds_throughout(search_task *task, column_scan scan, int64_t count,
                                        bool *holds)
{
    int64_t start = MIN(count, SHORTEST_COUNTER);
    int64_t first = 0;
    spectral_status status = SPECTRAL_OK;
    if (task(&scan, 0, start, 0) == start)
        status = parallel_find(scan.work->ctx, count, 10, task, &scan, &first);
    *holds = first == count;
    return status;
}

static spectral_status rises_by(const encoder *work, int64_t column, double step, bool *rises)
{
    int64_t rows = work->table->rows;
    if (work->flags & SPECTRAL_ENCODE_SAMPLE && step != 0)
        rows = MIN(rows, UNBROKEN_SAMPLE_ROWS);
    return holds_throughout(find_other_step, (column_scan){work, column, step}, rows - 1, rises);
}

/* A column that counts the rows is an id, unless the points may be on a line or a curve. */
static spectral_status find_counter(const encoder *work, int64_t column, bool *counts)
{
    *counts = false;
    if (work->table->rows < SHORTEST_COUNTER)
        return SPECTRAL_OK;
    bool rises = false;
    spectral_status status = rises_by(work, column, 1, &rises);
    if (!rises || heading_is(&work->table->columns[column], "x|x0|x1|t"))
        return status;
    int varying = 0;
    for (int64_t other = 0; !status && other < work->table->count && varying < 2; other++) {
        if (other == column || work->result->roles[other] != SPECTRAL_ROLE_NUMBERS)
            continue;
        bool constant = false;
        status = rises_by(work, other, 0, &constant);
        if (!status)
            status = rises_by(work, other, 1, &rises);
        varying += !constant && !rises;
    }
    *counts = varying == 2;
    return status;
}

static spectral_status find_repeat(const encoder *work, int64_t column, bool *distinct)
{
    SCOPED pool scratch = scratch_open(work->ctx);
    column_levels levels = work->readings[column].levels;
    spectral_status status =
        levels.codes ? SPECTRAL_OK : levels_find(&scratch, work->table, column, &levels);
    *distinct = levels.count >= work->table->rows;
    return status;
}

spectral_status find_numbered_id(encoder *work, int64_t column, bool *is_id)
{
    bool whole = false;
    double first = reading_number(work, column, 0);
    *is_id = false;
    if (first > floor(first))
        return SPECTRAL_OK;
    bool like_id = has_id_heading(&work->table->columns[column]);
    spectral_status status = like_id ? SPECTRAL_OK : find_counter(work, column, &like_id);
    if (!status && !like_id && may_have_id_heading(work->table, column))
        status = find_repeat(work, column, &like_id);
    if (!status && like_id)
        status = holds_throughout(find_fraction, (column_scan){work, column, 0}, work->table->rows,
                                  &whole);
    *is_id = whole;
    return status;
}
