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

static bool feed(rewriting *out, span bytes)
{
    size_t length = (size_t)bytes.length;
    return csv_parse(out->parser, bytes.at, length, put_cell, end_record, out) == length;
}

/* Any blank separates cells, but libcsv has one delimiter, so it is set to each blank in turn. */
static bool feed_words(rewriting *out, span line)
{
    const char *start = line.at;
    for (const char *at = start; at < span_end(line); at++)
        if (is_blank(*at) && *at != (char)csv_get_delim(out->parser)) {
            if (!feed(out, span_between(start, at)))
                return false;
            csv_set_delim(out->parser, (unsigned char)*at);
            start = at;
        }
    return feed(out, span_between(start, span_end(line)));
}

static bool feed_line(rewriting *out, span line)
{
    if (line.length > MOST_LINE_BYTES)
        return false;
    const char *start = out->end;
    out->record_ended = false;
    bool fed = out->s->separator == ' ' ? feed_words(out, line) : feed(out, line);
    if (!fed || !feed(out, span_of("\n")))
        return false;
    /* A lone "" is a cell, and must not become an empty line. Its quotes have left room. */
    if (out->s->width == 1 && out->record_ended &&
        !span_trim(span_between(start, out->end)).length) {
        out->end[-1] = CELL_BREAK;
        *out->end++ = '\n';
    }
    return true;
}

static bool has_quoted_cell(span line, char separator)
{
    /* A row of CSV may start as a comment does, and a comment may have a stray quote. */
    bool is_csv = separator == ',' || separator == ';';
    if (!span_find(line, '"') ||
        (starts_like_comment(line) && (!is_csv || span_count(line, '"') % 2)))
        return false;
    while (line.length >= 0)
        if (span_starts(line_take_cell(&line, separator), "\""))
            return true;
    return false;
}

static void copy_line(rewriting *out, span line)
{
    char separator = out->s->separator;
    if (separator != ' ' || starts_like_comment(line)) {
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

/* Whether the line is a whole record. The cells after its last quote need no parser. */
static bool copy_whole_line(rewriting *out, span line)
{
    char separator = out->s->separator;
    if (!has_quoted_cell(line, separator)) {
        copy_line(out, line);
        return true;
    }
    const char *quote = memrchr(line.at, '"', (size_t)line.length);
    const char *cut =
        separator == ' ' ? NULL : span_find(span_between(quote, span_end(line)), separator);
    if (!feed_line(out, cut ? span_between(line.at, cut) : line) || !out->record_ended)
        return false;
    if (cut) {
        out->end[-1] = CELL_BREAK;
        copy_line(out, span_between(cut + 1, span_end(line)));
    }
    return true;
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
    if (csv_error(out->parser) == CSV_ENOMEM)
        reader_refuse(s->r, "out of memory");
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
    return starts_like_comment(line) || has_quoted_cell(line, s->separator);
}

/* Returns the end of the new text, or NULL if quotes are ordinary characters after all. */
static char *rewrite_records(const sheet *s, char *text)
{
    rewriting out = {s, reader_resource(s->r, sizeof *out.parser, free_parser), text, false};
    start_parser(&out, true);
    for (span rest = s->body; rest.length;) {
        span line = span_take_line(&rest), after = rest;
        char *start = out.end;
        if (!has_quoted_cell(line, s->separator)) {
            copy_line(&out, line);
        } else if (!copy_record(&out, line, &rest)) {
            if (quotes_are_optional(s))
                return NULL;
            out.end = start;
            rest = after;
            copy_careless_line(&out, line);
        }
    }
    return out.end;
}

typedef struct quoted_part {
    const sheet *s;
    span lines;
    char *start, *end; /* of what is written; `end` is NULL if a line was no record */
} quoted_part;

static void rewrite_part(void *parts, int64_t index)
{
    quoted_part *part = (quoted_part *)parts + index;
    struct csv_parser parser;
    rewriting out = {part->s, &parser, part->start, false};
    start_parser(&out, true);
    bool whole = true;
    for (span rest = part->lines; whole && rest.length;)
        whole = copy_whole_line(&out, span_take_line(&rest));
    csv_free(&parser);
    part->end = whole ? out.end : NULL;
}

/* As a rule each line is a record, and threads can share them. Returns NULL if it is not so. */
static char *rewrite_lines(const sheet *s, char *text)
{
    int64_t step = part_bytes(s->body), count = 0;
    quoted_part *parts = reader_array(s->r, s->body.length / step + 1, sizeof *parts);
    for (span rest = s->body; rest.length; count++) {
        span lines = span_take_lines(&rest, step);
        parts[count] = (quoted_part){s, lines, text + (lines.at - s->body.at), NULL};
    }
    reader_parallel(s->r, count, rewrite_part, parts);
    for (const quoted_part *part = parts; part < parts + count; part++) {
        if (!part->end)
            return NULL;
        memmove(text, part->start, (size_t)(part->end - part->start));
        text += part->end - part->start;
    }
    return text;
}

void sheet_remove_quotes(sheet *s)
{
    if (!may_be_quoted(s))
        return;
    char *text = reader_array(s->r, s->body.length + 2, 1), *end = rewrite_lines(s, text);
    if (!end)
        end = rewrite_records(s, text);
    if (!end) {
        reader_release(s->r, text);
        return;
    }
    *end = '\0';
    s->lines_above = sheet_line_at(s, s->body.at) - 1;
    s->origin = text;
    s->body = span_between(text, end);
    s->divider = CELL_BREAK;
}
