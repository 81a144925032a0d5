/* Opens a sheet: its layout, its columns, and what a sample of its rows holds. */
#include "sheet.h"

enum { MOST_FOOTNOTES = 5 };

/* Ends the body above a line, and above the empty rows that set it off. */
static void end_body_above(sheet *s, span line)
{
    span above = span_between(s->body.at, line.at);
    s->body = span_between(above.at, span_end(sheet_last_filled_line(s, above)));
}

/* Drops the lines of --skip, and the fence of a table that was copied from Markdown. */
static void trim_body(sheet *s)
{
    for (int64_t i = 0; i < s->r->options->skip && s->body.length; i++)
        span_take_line(&s->body);
    if (span_ends(s->body, "\x1a")) /* how DOS ends a file */
        s->body.length--;
    if (span_starts(s->body, "```")) {
        span_take_line(&s->body);
        span last = sheet_last_filled_line(s, s->body);
        if (span_starts(last, "```"))
            s->body.length = last.at - s->body.at;
    }
}

/* MovieLens puts "::" between cells. */
static span replace_double_colons(const reader *r, span text)
{
    span rest = text, line = span_take_line(&rest);
    input_kind kind = r->options->kind;
    if ((kind != INPUT_RATINGS && kind != INPUT_PAIRS) || !line.length || !is_digit(*line.at) ||
        !span_starts(span_after(line, (int64_t)strspn(line.at, "0123456789")), "::"))
        return text;
    char *copy = memcpy(reader_array(r, text.length + 1, 1), text.at, (size_t)text.length);
    for (char *at = copy; (at = strstr(at, "::"));) {
        *at++ = '\t';
        *at++ = ' ';
    }
    return (span){copy, text.length};
}

/* A note is one cell of words, set off by an empty line or alone in brackets as "(4 rows)" is. */
static void drop_footnotes(sheet *s)
{
    span whole = s->body;
    for (int count = 1; count <= MOST_FOOTNOTES && s->width > 1 && s->separator != ' '; count++) {
        span line = sheet_last_filled_line(s, s->body), rest = line;
        span cell = line_take_cell(&rest, s->divider);
        bool in_brackets = span_starts(cell, "(") && rest.length < 0;
        if (line.at == s->body.at || !span_find(cell, ' ') || !sheet_line_is_empty(s, rest) ||
            (numeral_form(cell) && !in_brackets))
            break;
        end_body_above(s, line);
        if (in_brackets || span_end(s->body) + 1 < line.at) {
            reader_warn(s->r, "skipped %s below the table, starting with %s",
                        reader_count(s->r, count, "line"), reader_quote(s->r, cell));
            return;
        }
    }
    s->body = whole;
}

static void drop_total_row(sheet *s)
{
    span line = sheet_last_filled_line(s, s->body), rest = line, first = span_of("");
    input_kind kind = s->r->options->kind;
    while (rest.length >= 0 && !first.length)
        first = line_take_cell(&rest, s->divider);
    span_take_last(&first, ":");
    if (kind == INPUT_EDGES || kind == INPUT_TEXT || kind == INPUT_TABLE || s->width == 1 ||
        !span_among(first, "total|totals|grand total|sum|summe|gesamt|suma|razem|totale|totaal"))
        return;
    if (memmem(s->body.at, (size_t)(line.at - s->body.at), first.at, (size_t)first.length))
        return;
    reader_warn(s->r, "skipped a row of totals below the table: %s", reader_quote(s->r, line));
    end_body_above(s, line);
}

/* Also finds which decimal marks all the sample's numbers allow; neither, if columns differ. */
static void profile_sample(sheet *s)
{
    span *row = reader_array(s->r, s->width, sizeof *row), rest = s->body, line;
    unsigned *readings = reader_array(s->r, s->width, sizeof *readings);
    memset(readings, 0xff, (size_t)s->width * sizeof *readings);
    while (sample_has_room(s->sampled, rest.at - s->body.at) && sheet_take_row(s, &rest, &line)) {
        if (sheet_line_is_empty(s, line))
            continue;
        s->sampled++;
        sheet_split(s, line, row);
        for (int64_t j = 0; j < s->width; j++) {
            profile_add(&s->columns[j].sample, row[j]);
            unsigned form = numeral_count(row[j]) < 0 ? numeral_form(row[j]) : 0;
            if (form)
                readings[j] &= form;
        }
    }
    s->readings = READS_EITHER_WAY;
    for (int64_t j = 0; j < s->width; j++)
        if (column_is_numeric(&s->columns[j]))
            s->readings &= readings[j];
    if (s->r->options->decimal)
        s->readings = s->r->options->decimal == '.' ? READS_WITH_POINT : READS_WITH_COMMA;
}

static const char *describe_format(const sheet *s)
{
    const char *format = s->separator == ','    ? "CSV"
                         : s->separator == '\t' ? "TSV"
                         : s->separator == '\n' ? "lines"
                         : s->separator == ' '  ? "blank-separated columns"
                                                : reader_print(s->r, "CSV (%c)", s->separator);
    return reader_print(s->r, "%s with%s a header%s", format, s->has_header ? "" : "out",
                        s->readings == READS_WITH_COMMA ? ", with decimal commas" : "");
}

static sheet *new_sheet(reader *r, span text, char divider, int64_t width)
{
    sheet *s = reader_array(r, 1, sizeof *s);
    *s = (sheet){.r = r,
                 .width = width,
                 .body = text,
                 .origin = text.at,
                 .lines_above = lines_left_out(r),
                 .separator = divider,
                 .divider = divider,
                 .header_line = span_of(""),
                 .readings = READS_WITH_POINT};
    return s;
}

static void drop_lead(sheet *s, const input_piece *piece)
{
    int64_t line = sheet_line_at(s, s->body.at) - piece->lines_left_out;
    while (line <= piece->lead_lines && s->body.length) {
        span text = span_take_line(&s->body);
        line += source_line(text.at, span_end(text));
    }
    sheet_count_rows(s);
}

sheet *sheet_from_text(reader *r, span text)
{
    sheet *s = new_sheet(r, replace_double_colons(r, text), '\n', 1);
    trim_body(s);
    sheet_choose_separator(s);
    sheet_remove_quotes(s);
    const input_piece *piece = r->options->piece;
    bool has_end = !piece || !piece->more_follows;
    if (has_end)
        drop_footnotes(s);
    sheet_find_header(s);
    if (has_end)
        drop_total_row(s);
    while (has_end && s->width == 1 && s->body.length && is_blank(span_end(s->body)[-1]))
        s->body.length--;
    s->keeps_empty_rows = r->options->kind != INPUT_TABLE;
    sheet_count_rows(s);
    if (s->rows == (s->keeps_empty_rows ? s->empty_rows : 0))
        reader_refuse(r, "it has %s",
                      s->has_header ? "a header but no rows; if that line is a row, add --header no"
                                    : "no rows");
    profile_sample(s);
    if (piece && piece->lead_lines)
        drop_lead(s, piece);
    r->format = describe_format(s);
    return s;
}

sheet *sheet_from_numbers(reader *r, span body, int64_t lines_above, int64_t width)
{
    sheet *s = new_sheet(r, body, ' ', width);
    s->lines_above = lines_above;
    s->numeric_start = s->fixed_layout = true;
    sheet_make_columns(s, NULL);
    sheet_count_rows(s);
    return s;
}

sheet *sheet_from_array(reader *r, const npy_array *array)
{
    if (array->columns > MOST_COLUMNS)
        reader_refuse(r, "columns can have roles only in a table of at most %d", MOST_COLUMNS);
    sheet *s = new_sheet(r, span_of(""), ' ', array->columns);
    s->array = array;
    s->rows = array->rows;
    sheet_make_columns(s, NULL);
    for (int64_t j = 0; j < s->width; j++)
        s->columns[j].sample = (column_profile){.filled = 1,
                                                .numbers = 1,
                                                .counts = !npy_is_real(array),
                                                .fractions = npy_is_real(array)};
    return s;
}
