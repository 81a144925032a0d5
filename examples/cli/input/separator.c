/* Finds what stands between a text's cells: the mark that gives most lines one width. */
#include "sheet.h"

typedef struct candidate {
    char separator;
    int64_t width;
    int agreeing; /* lines of that width */
    int lines;    /* from the first of them on, so that a title does not count against it */
    int total;
    span last; /* the last line that agrees */
} candidate;

/* Past the quoted cell that starts at `at`, or `at` if its quote is an ordinary character. */
static const char *skip_quoted(const char *at, const char *end, char separator)
{
    for (const char *quote = at; (quote = span_find(span_between(quote + 1, end), '"'));) {
        const char *next = ++quote;
        if (next < end && *next == '"')
            continue;
        while (next < end && *next == ' ' && separator != ' ')
            next++;
        return next == end || *next == separator || is_blank(*next) ? next : at;
    }
    return at;
}

/* Takes a record off the text, and counts its cells. */
static int64_t take_record(span *text, char separator)
{
    const char *at = text->at, *end = span_end(*text);
    int64_t count = separator != ' ';
    for (bool at_start = true; at < end && *at != '\n' && count <= MOST_COLUMNS; at++) {
        if (separator == ' ' ? is_blank(*at) : *at == separator) {
            count += separator != ' ';
            at_start = true;
        } else if (at_start && *at != ' ') {
            count += separator == ' ';
            at_start = false;
            const char *past = *at == '"' ? skip_quoted(at, end, separator) : at;
            at = past > at ? past - 1 : at;
        }
    }
    *text = span_between(at, end);
    span_take_line(text);
    return count;
}

static candidate try_separator(span text, char separator)
{
    int64_t widths[SAMPLE_ROWS];
    span lines[SAMPLE_ROWS];
    int count = 0;
    for (int64_t bytes = 0; text.length && sample_has_room(count, bytes);) {
        span rest = text, line = span_take_line(&rest);
        if (!span_trim(line).length || starts_like_comment(line)) {
            text = rest;
            continue;
        }
        bytes += line.length;
        lines[count] = line;
        widths[count++] = take_record(&text, separator);
    }
    candidate best = {separator, 1, 0, count, count, span_of("")};
    for (int first = 0; first < count; first++) {
        candidate found = {separator, widths[first], 0, count - first, count, lines[first]};
        for (int i = first; i < count; i++)
            if (widths[i] == found.width) {
                found.agreeing++;
                found.last = lines[i];
            }
        if (found.width > 1 && found.agreeing > best.agreeing)
            best = found;
    }
    return best;
}

static int64_t count_numbers(span line, char separator)
{
    int64_t count = 0;
    while (line.length >= 0) {
        span cell = line_take_cell(&line, separator);
        unsigned form = numeral_form(cell);
        count += form && !(form & SPECTRAL_CELL_WORDED) && !span_ends(cell, ",");
    }
    return count;
}

/* In prose a blank follows each comma, and few cells are numbers. */
static bool is_prose(const candidate *c)
{
    for (int64_t i = 0; i + 1 < c->last.length; i++)
        if (c->last.at[i] == c->separator && c->last.at[i + 1] != ' ')
            return false;
    return 2 * count_numbers(c->last, c->separator) < c->width;
}

static bool blanks_fit(const reader *r, const candidate *c)
{
    const input_options *options = r->options;
    span line = c->last;
    switch (options->kind) {
    case INPUT_TEXT:
        return false;
    case INPUT_TABLE: /* a name may have blanks in it */
        return options->truth || options->label || options->group || options->keep ||
               numeral_count(span_take_word(&line)) >= 0;
    case INPUT_AUTO:
        return 2 * count_numbers(line, ' ') >= c->width ||
               (c->width <= 3 && c->agreeing == c->total);
    default:
        return true;
    }
}

static bool fits(const reader *r, const candidate *c)
{
    if (c->width < 2 || 2 * c->agreeing <= c->lines)
        return false;
    /* A few lines at the end of many say nothing. */
    if (3 * c->lines < c->total || (c->agreeing == 1 && c->total > 2))
        return false;
    if (c->separator == ' ')
        return blanks_fit(r, c);
    input_kind kind = r->options->kind;
    bool may_be_lines = (kind == INPUT_AUTO || kind == INPUT_TEXT) && c->separator != '\t' &&
                        !options_name_columns(r->options) && !source_has_extension(r, "csv");
    return !may_be_lines || !is_prose(c);
}

/* A table whose lines disagree is refused by line, and not mistaken for a column of texts. */
static bool is_ragged_table(const reader *r, const candidate *c)
{
    input_kind kind = r->options->kind;
    return c->lines == c->total && !is_prose(c) && kind != INPUT_TEXT && kind != INPUT_TABLE &&
           (kind != INPUT_AUTO || source_has_extension(r, "csv|tsv"));
}

static candidate best_candidate(const sheet *s)
{
    candidate best = {.separator = '\n', .width = 1}, ragged = best;
    span head = {s->body.at, MIN(s->body.length, SAMPLE_BYTES)};
    for (const char *mark = "\t;|,"; *mark; mark++) {
        if (!span_find(head, *mark))
            continue;
        candidate c = try_separator(s->body, *mark);
        if (c.agreeing > best.agreeing && fits(s->r, &c))
            best = c;
        if (c.agreeing > ragged.agreeing && is_ragged_table(s->r, &c))
            ragged = c;
    }
    if (best.width > 1 && best.separator != ',' && best.separator != '\t')
        return best;
    if (best.separator == '\t' && best.agreeing == best.lines)
        return best;
    /* Blanks win over decimal commas ("1,5 2,5"), and over tabs that only some lines use. */
    candidate blanks = try_separator(s->body, ' ');
    bool all_numbers = count_numbers(blanks.last, ' ') == blanks.width;
    bool better =
        best.width == 1 || (all_numbers && blanks.agreeing >= best.agreeing &&
                            (best.separator == '\t' || count_numbers(best.last, ',') < best.width));
    if (better && fits(s->r, &blanks))
        return blanks;
    return best.width > 1 ? best : ragged;
}

void sheet_choose_separator(sheet *s)
{
    span rest = s->body, first = span_take_line(&rest);
    if (first.length > MOST_LINE_BYTES)
        source_refuse_long_line(s->r, sheet_line_at(s, first.at));
    char given = s->r->options->separator;
    span_take(&first, "\"");
    span_take_last(&first, "\"");
    if (span_take(&first, "sep=") && first.length == 1) { /* Excel's hint */
        given = given ? given : *first.at;
        s->body = rest;
    }
    candidate chosen = given ? try_separator(s->body, given) : best_candidate(s);
    if (chosen.width > MOST_COLUMNS)
        reader_refuse(s->r, "line %" PRId64 " has more than the limit of %d columns",
                      sheet_line_at(s, chosen.last.at), MOST_COLUMNS);
    s->separator = s->divider = chosen.separator;
    s->width = chosen.width;
}
