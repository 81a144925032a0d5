/* Writes quoted text again without its quotes, so that one fast splitter serves every table.
 * libcsv reads each record in which a cell opens with a quote. */
#include <csv.h>

#include "sheet.h"

typedef struct rewriting {
    const sheet *s;
    struct csv_parser *parser;
    char *end; /* of what is written; never further on than what is read */
    bool record_ended;
} rewriting;

static void put_cell(void *bytes, size_t length, void *job)
{
    rewriting *out = job;
    const char *cell = bytes;
    if (!cell && out->s->separator == ' ') /* one more blank of a run */
        return;
    for (size_t i = 0; cell && i < length; i++)
        if (cell[i] != '\r' || i + 1 == length || cell[i + 1] != '\n')
            *out->end++ = cell[i] == '\n' ? INNER_NEWLINE : cell[i];
    *out->end++ = CELL_BREAK;
}

static void end_record(int terminator, void *job)
{
    rewriting *out = job;
    (void)terminator;
    out->end[-1] = '\n';
    out->record_ended = true;
}

static int is_newline(unsigned char byte)
{
    return byte == '\n';
}

static int is_padding(unsigned char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static void free_parser(void *parser)
{
    csv_free(parser);
}

static void start_parser(rewriting *out, bool strict)
{
    csv_init(out->parser, CSV_EMPTY_IS_NULL | (strict ? CSV_STRICT : 0));
    csv_set_delim(out->parser, out->s->separator == '\n' ? CELL_BREAK : out->s->separator);
    csv_set_term_func(out->parser, is_newline);
    csv_set_space_func(out->parser, is_padding);
    csv_set_blk_size(out->parser, 1 << 16);
}

static void restart_parser(rewriting *out, bool strict)
{
    csv_free(out->parser);
    start_parser(out, strict);
}

static bool feed_line(rewriting *out, span line)
{
    size_t length = (size_t)line.length;
    out->record_ended = false;
    bool taken = line.length <= MOST_LINE_BYTES &&
                 csv_parse(out->parser, line.at, length, put_cell, end_record, out) == length &&
                 csv_parse(out->parser, "\n", 1, put_cell, end_record, out) == 1;
    if (csv_error(out->parser) == CSV_ENOMEM)
        reader_refuse(out->s->r, "out of memory");
    return taken;
}

static bool has_quoted_cell(span line, char separator)
{
    if (!span_find(line, '"') || line_is_remark(line))
        return false;
    while (line.length >= 0)
        if (span_starts(line_take_cell(&line, separator), "\""))
            return true;
    return false;
}

static void copy_line(rewriting *out, span line)
{
    char separator = out->s->separator;
    if (separator != ' ' || line_is_remark(line)) {
        char mark = separator == ' ' ? CELL_BREAK : separator;
        for (int64_t i = 0; i < line.length; i++)
            out->end[i] = line.at[i] == mark ? CELL_BREAK : line.at[i];
        out->end += line.length + 1;
    } else {
        while (line.length >= 0) {
            span cell = line_take_cell(&line, ' ');
            put_cell((void *)cell.at, (size_t)cell.length, out);
        }
    }
    end_record('\n', out);
}

/* Whether quotes may as well be ordinary characters, and count only if all are well formed. */
static bool quotes_are_optional(const sheet *s)
{
    return s->separator != ',' && s->separator != ';';
}

/* Reads the record that starts with `line`, and takes its further lines off `rest`. */
static bool copy_record(rewriting *out, span line, span *rest)
{
    const sheet *s = out->s;
    const char *start = line.at;
    while (feed_line(out, line)) {
        if (out->record_ended)
            return true;
        if (!rest->length || rest->at - start > MOST_LINE_BYTES)
            break;
        bool whole_row = s->width > 1 && sheet_split(s, line, NULL) == s->width;
        line = span_take_line(rest);
        if (quotes_are_optional(s) && whole_row && sheet_split(s, line, NULL) == s->width)
            break;
    }
    return false;
}

/* Stray quotes do no harm where the record still ends with its line. */
static void copy_careless_line(rewriting *out, span line)
{
    restart_parser(out, false);
    if (!feed_line(out, line) || !out->record_ended)
        reader_refuse(out->s->r,
                      "line %" PRId64 " has a quote that is not closed at the end of a cell: %s; "
                      "write a quote inside a cell twice, or use --separator none",
                      sheet_line_at(out->s, line.at), reader_quote(out->s->r, line));
    restart_parser(out, true);
}

static bool may_be_quoted(const sheet *s)
{
    const char *quote = span_find(s->body, '"');
    if (!quote || !quotes_are_optional(s))
        return quote != NULL;
    if (s->separator == '\n' && !source_has_extension(s->r, "csv|tsv"))
        return false;
    const char *newline = memrchr(s->body.at, '\n', (size_t)(quote - s->body.at));
    span rest = span_between(newline ? newline + 1 : s->body.at, span_end(s->body));
    span line = span_take_line(&rest);
    return line_is_remark(line) || has_quoted_cell(line, s->separator);
}

void sheet_remove_quotes(sheet *s)
{
    if (!may_be_quoted(s))
        return;
    char *text = reader_array(s->r, s->body.length + 2, 1);
    rewriting out = {s, reader_resource(s->r, sizeof *out.parser, free_parser), text, false};
    start_parser(&out, true);
    for (span rest = s->body; rest.length;) {
        span line = span_take_line(&rest), after = rest;
        char *start = out.end;
        if (!has_quoted_cell(line, s->separator)) {
            copy_line(&out, line);
        } else if (!copy_record(&out, line, &rest)) {
            if (quotes_are_optional(s)) {
                reader_release(s->r, text);
                return;
            }
            out.end = start;
            rest = after;
            copy_careless_line(&out, line);
        }
    }
    *out.end = '\0';
    s->lines_above = sheet_line_at(s, s->body.at) - 1;
    s->origin = text;
    s->body = span_between(text, out.end);
    s->divider = CELL_BREAK;
}
