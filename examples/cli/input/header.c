/* Tells titles, comments, the header and a row of units from the first row of data. */
#include "top.h"

enum { MOST_TITLE_LINES = 30, SUREST_COUNT = 8 };

/* Whether a line is 0, 1, 2 and so on, or the same from 1, and the next does not count as well. */
static bool numbers_the_columns(const top *t, int index, const evidence *seen)
{
    return seen->counting && seen->numbers == t->lines[index].filled && seen->numbers > 1 &&
           seen->first_number <= 1 && index + 2 < t->count && t->s->separator != ' ' &&
           !sheet_lists_links(t->s) && !top_weigh(t, t->lines[index + 1].cells).counting;
}

/* A line of numbers whose first cell is empty, or says "user", over a column of names or ids. */
static bool heads_row_names(const top *t, int index, const evidence *seen)
{
    const top_line *line = &t->lines[index];
    input_kind kind = t->s->r->options->kind;
    if (kind == INPUT_EDGES &&
        !(seen->counting && seen->first_number == 0 && !line->cells[0].length))
        return false;
    if (line->cells[0].length)
        return seen->known && seen->numbers == line->filled - 1 && !top_recurs(t, index, 0);
    return line->filled == t->s->width - 1 && top_first_cells_differ(t, index + 1) &&
           (t->profiles[0].words || kind == INPUT_RATINGS || kind == INPUT_MATRIX ||
            (seen->counting && seen->first_number == 0));
}

static bool is_year(int64_t number)
{
    return number >= 1900 && number <= 2100;
}

/* Years, or the numbers that pandas gives to columns without names. */
static bool numbers_are_headings(const top *t, int index, const evidence *seen)
{
    const top_line *line = &t->lines[index];
    int64_t width = t->s->width, fractional = 0;
    if (seen->numbers < 2 || index + 1 == t->count)
        return false;
    if (heads_row_names(t, index, seen) || (seen->counting && seen->words))
        return true;
    if (seen->counting && is_year(seen->first_number))
        return !sheet_lists_links(t->s) &&
               !is_year(top_weigh(t, t->lines[index + 1].cells).first_number);
    if (!numbers_the_columns(t, index, seen))
        return false;
    if (t->s->r->options->kind == INPUT_MATRIX && t->complete)
        return t->count - index - 1 == line->filled;
    for (int64_t j = 0; j < width; j++)
        fractional += t->profiles[j].fractions > 0 && !t->profiles[j].counts;
    return line->filled >= SUREST_COUNT ||
           (seen->first_number == 0 && t->count > 3 && fractional >= (width == 2 ? 2 : 1));
}

/* Without numbers: short words over phrases, or over categories that do not take them up. */
static bool stands_out(const top *t, int index)
{
    const sheet *s = t->s;
    if (sheet_lists_links(s) || s->r->options->kind == INPUT_TABLE || t->count < 4 ||
        (s->width == 1 && !source_has_extension(s->r, "csv|tsv")))
        return false;
    bool over_phrases = false, over_categories = true;
    for (int64_t j = 0; j < s->width; j++) {
        column_profile own = {0};
        profile_add(&own, t->lines[index].cells[j]);
        if (own.phrases)
            return false;
        over_phrases |= 4 * t->profiles[j].phrases > 3 * t->profiles[j].words;
        over_categories &= !t->profiles[j].words || top_recurs(t, index + 1, j);
    }
    return over_phrases || over_categories;
}

/* Above 0 if the line can be the header, and higher with more proof. */
static int64_t header_score(const top *t, int index)
{
    const top_line *line = &t->lines[index];
    int64_t used = 0;
    for (int64_t j = 0; j < t->s->width; j++)
        used += t->profiles[j].numbers + t->profiles[j].words > 0;
    if (line->count != t->s->width || (2 * line->filled <= used && line->cells[0].length))
        return 0;
    evidence seen = top_weigh(t, line->cells);
    int64_t score = 1 + seen.words + seen.known + 2 * seen.named;
    if (seen.named || seen.words > seen.numbers || numbers_are_headings(t, index, &seen))
        return score;
    /* A name in an edge list may well be a usual heading; a user or an item hardly is. */
    int64_t least_known = t->s->r->options->kind == INPUT_PAIRS ? 1 : 2;
    if (seen.numbers || (sheet_lists_links(t->s) && seen.known < least_known))
        return 0;
    if (t->count == 1)
        return seen.known || (t->s->width > 1 && t->s->separator != ' ' &&
                              t->s->r->options->kind != INPUT_TEXT)
                   ? score
                   : 0;
    if (index + 1 == t->count || top_any_recurs(t, index))
        return 0;
    if (seen.known > top_weigh(t, t->lines[index + 1].cells).known)
        return score;
    return !t->has_numbers && stands_out(t, index);
}

static bool looks_like_units(const top *t, const top_line *line)
{
    for (int64_t j = 0; j < t->s->width; j++) {
        span cell = line->cells[j];
        if (span_starts(cell, "[") || span_starts(cell, "(") || span_find(cell, '/') ||
            span_among(cell, "-|%|€|$|eur|usd|mm|cm|m|km|mg|g|kg|ml|l|ms|s|min|h|days|years|°c|hz"))
            return true;
    }
    return false;
}

/* Whether line `index` is a better header than a full line of words above it, which is then a
 * title. */
static bool outdoes_full_title(const top *t, int index)
{
    const top_line *line = &t->lines[index];
    if (index != 1 || line->filled < t->s->width || !top_weigh(t, t->lines[0].cells).words)
        return false;
    evidence seen = top_weigh(t, line->cells);
    return seen.named || seen.known ||
           (seen.words > 1 && !seen.numbers && !looks_like_units(t, line));
}

/* The header is the best of the lines that only titles stand above. A title leaves cells empty,
 * though over two columns it need not, if an empty line follows. */
static int choose_header(const top *t)
{
    int best = -1;
    int64_t best_score = 0;
    bool only_titles = true;
    for (int i = 0; i < MIN(t->count, MOST_TITLE_LINES); i++) {
        const top_line *line = &t->lines[i];
        bool under_title = !only_titles && outdoes_full_title(t, i);
        if (only_titles || under_title || (t->s->width <= 2 && line->after_empty_line && i < 8)) {
            int64_t score = header_score(t, i);
            bool fuller = best >= 0 && line->filled + (line->after_empty_line || under_title) >
                                           t->lines[best].filled;
            if (score > best_score || (score == best_score && fuller)) {
                best = i;
                best_score = score;
            }
        }
        only_titles &= line->count != t->s->width ||
                       (line->filled < t->s->width && 2 * top_weigh(t, line->cells).numbers <= 2);
    }
    return best;
}

static int first_data_line(const top *t)
{
    int i = 0;
    for (; i < t->count - 1; i++) {
        const top_line *line = &t->lines[i];
        bool lone_word = t->s->width > 1 && line->filled == 1 && !cell_is_gap(line->cells[0]) &&
                         !top_weigh(t, line->cells).numbers &&
                         (top_is_numeric(t, 0) || t->lines[i + 1].after_empty_line);
        bool is_comment =
            *line->text.at == '#' && top_is_numeric(t, 0) && !cell_is_gap(line->cells[0]);
        if (line->count == t->s->width && !lone_word && !is_comment)
            break;
    }
    return i;
}

/* R's write.table() gives the column of row names no heading, so its header is one cell short. */
static bool lacks_index_heading(const top *t, int index)
{
    const top_line *line = &t->lines[index];
    if (line->count != t->s->width - 1 || line->count < 2 || line->filled < line->count ||
        t->lines[index + 1].after_empty_line || top_weigh(t, line->cells).numbers)
        return false;
    return top_first_cells_differ(t, index + 1) && !t->profiles[0].fractions;
}

/* NumPy and SNAP write the header as a comment. */
static span *headings_in_comment(const top *t, const top_line *below)
{
    const sheet *s = t->s;
    if (!below->comment.length || s->width == 1)
        return NULL;
    top_line line = top_split(s, span_after(below->comment, 1));
    if (line.count != s->width || line.filled < MAX(below->filled, s->width - 1))
        return NULL;
    evidence seen = top_weigh(t, line.cells);
    bool proven = seen.known || seen.named || (seen.words && s->separator != ' ');
    return proven && !seen.numbers ? line.cells : NULL;
}

static void skip_titles(const top *t, int count, bool has_header)
{
    const sheet *s = t->s;
    for (int i = 0; !has_header && i < count; i++) {
        const top_line *line = &t->lines[i];
        /* One word over "1,5" may head a column with decimal commas. */
        span rest = span_trim(line->text);
        span_take_word(&rest);
        bool one_heading = !sheet_lists_links(s) && s->width == 2 && s->separator == ',' &&
                           line->count == 1 && !rest.length;
        bool like_header = i == count - 1 && (line->filled > 1 || one_heading) &&
                           s->separator != ' ' && !t->lines[count].after_empty_line &&
                           *line->text.at != '#';
        if (like_header || 2 * top_weigh(t, line->cells).numbers > line->filled)
            reader_refuse(s->r,
                          "line %" PRId64 " has %s, but the lines below it have %" PRId64
                          "; mend it, check --separator, or drop it with --skip %" PRId64,
                          sheet_line_at(s, line->text.at), reader_count(s->r, line->count, "cell"),
                          s->width, sheet_line_at(s, line->text.at));
    }
    if (count)
        reader_warn(s->r, "skipped %s above the table, starting with %s",
                    reader_count(s->r, count, "line"), reader_quote(s->r, t->lines[0].text));
}

/* Words over numbers ("cm"), or a dash for each column that has no unit. */
static bool is_units_line(const top *t, int index)
{
    if (index + 2 >= t->count)
        return false;
    const top_line *line = &t->lines[index];
    int64_t dashes = 0;
    for (int64_t j = 0; j < t->s->width; j++)
        dashes += span_among(line->cells[j], "-");
    evidence seen = top_weigh(t, line->cells);
    if (seen.numbers || !t->has_numbers)
        return false;
    int empty_rows = t->s->r->options->empty_rows;
    if (dashes < line->filled)
        return seen.words > 1 || (seen.words + dashes == line->filled && looks_like_units(t, line));
    if (!empty_rows && !sheet_lists_links(t->s))
        reader_refuse(t->s->r,
                      "line %" PRId64 " may be a row of gaps or of units; say with "
                      "--empty-rows keep or --empty-rows skip",
                      sheet_line_at(t->s, line->text.at));
    return empty_rows <= 0;
}

static void refuse_counting_row(const top *t, int index)
{
    evidence seen = top_weigh(t, t->lines[index].cells);
    if (seen.numbers > 2 && seen.first_number == 0 && numbers_the_columns(t, index, &seen) &&
        t->s->r->options->kind != INPUT_MATRIX)
        reader_refuse(
            t->s->r, "%s may number the columns, or be a row; say with --header yes or --header no",
            reader_quote(t->s->r, t->lines[index].text));
}

/* A separator at the end of each row makes no column. */
static void drop_empty_last_columns(top *t)
{
    sheet *s = t->s;
    int64_t width = 1, whole = s->width;
    for (int i = 0; i < t->count; i++)
        for (int64_t j = width; j < whole; j++)
            width = t->lines[i].cells[j].length ? j + 1 : width;
    /* Without a header, the column may yet have values further down. */
    if (t->count && t->lines[0].count == whole && t->lines[t->count - 1].count == whole)
        return;
    s->width = width;
    for (int i = 0; i < t->count; i++)
        t->lines[i].count = sheet_split(s, t->lines[i].text, NULL);
}

void sheet_find_header(sheet *s)
{
    top *t = reader_array(s->r, 1, sizeof *t);
    t->s = s;
    top_read(t);
    if (!t->count)
        reader_refuse(s->r, "it is empty, or has nothing but comments");
    drop_empty_last_columns(t);
    int requested = s->r->options->header, first = first_data_line(t);
    int header = requested < 0 ? -1 : choose_header(t);
    span *headings = NULL;
    if (header < 0 && requested >= 0 && first > 0 && lacks_index_heading(t, first - 1)) {
        header = first - 1;
        span *row = t->lines[header].cells;
        memmove(row + 1, row, (size_t)(s->width - 1) * sizeof *row);
        row[0] = span_of("");
    } else if (header < 0 && requested >= 0) {
        headings = headings_in_comment(t, &t->lines[first]);
        header = requested > 0 && !headings ? first : -1;
    }
    skip_titles(t, header < 0 ? first : header, header >= 0);
    if (header < 0 && !headings && !requested)
        refuse_counting_row(t, first);
    /* Empty rows may come first, and a line of text may start as a comment does. */
    const char *start = s->body.at;
    if (first > 0 || (t->lines[0].comment.length && (s->width > 1 || top_is_numeric(t, 0))))
        start = t->lines[first].text.at;
    if (header >= 0) {
        headings = t->lines[header].cells;
        if (top_weigh(t, headings).words)
            s->header_line = t->lines[header].text;
        if (is_units_line(t, header + 1))
            reader_warn(s->r, "skipped a row of units below the header: %s",
                        reader_quote(s->r, t->lines[++header].text));
        span rest = span_between(t->lines[header].text.at, span_end(s->body));
        span_take_line(&rest);
        start = rest.at;
    }
    s->body = span_between(start, span_end(s->body));
    s->numeric_start = top_is_numeric(t, 0);
    sheet_make_columns(s, headings);
}
