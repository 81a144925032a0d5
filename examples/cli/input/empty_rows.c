/* Decides whether the rows that have no value stay. */
#include "sheet.h"

/* Spreadsheets pad a table with empty rows. So many at the end may be that, as may those without
 * which the table would be a square matrix. */
static bool may_be_padding(const sheet *s)
{
    enum { LEAST_PADDING = 10 };
    const input_options *options = s->r->options;
    if (s->width == 1 || (options->piece && options->piece->more_follows))
        return false;
    span rest = span_between(span_end(sheet_last_filled_line(s, s->body)), span_end(s->body)), line;
    int at_end = 0;
    while (at_end < LEAST_PADDING && sheet_take_row(s, &rest, &line))
        at_end++;
    bool square = s->r->in->kind == INPUT_AUTO && s->width > 3 &&
                  s->rows - s->empty_rows == sheet_free_count(s);
    return at_end == LEAST_PADDING || square;
}

void sheet_settle_empty_rows(sheet *s, bool ids_are_positions)
{
    const input_options *options = s->r->options;
    if (!s->empty_rows || !s->keeps_empty_rows)
        return;
    if (!ids_are_positions || options->empty_rows < 0) {
        s->keeps_empty_rows = false;
        sheet_count_rows(s);
    } else if (!options->empty_rows && !options->numbers_only) {
        const char *rows = reader_count(s->r, s->empty_rows, "row");
        if (may_be_padding(s))
            reader_refuse(s->r,
                          "it has %s without any value, which may be padding; say with "
                          "--empty-rows keep or --empty-rows skip",
                          rows);
        reader_warn(s->r, "kept %s without any value; see --empty-rows", rows);
    }
}
