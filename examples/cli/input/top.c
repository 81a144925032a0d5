#include "top.h"

#include "headings.h"

enum { LONGEST_HEADING = 80 };

top_line top_split(const sheet *s, span text)
{
    top_line line = {.text = text, .cells = reader_array(s->r, s->width, sizeof(span))};
    line.count = sheet_split(s, text, line.cells);
    for (int64_t j = 0; j < s->width; j++)
        line.filled += line.cells[j].length > 0;
    return line;
}

bool top_is_numeric(const top *t, int64_t j)
{
    return t->profiles[j].numbers > t->profiles[j].words;
}

void top_read(top *t)
{
    const sheet *s = t->s;
    bool after_empty_line = false, has_comments = s->width > 1 || s->r->options->kind != INPUT_TEXT;
    int64_t bytes = 0;
    span comment = span_of("");
    span rest = s->body;
    while (rest.length && sample_has_room(t->count, bytes)) {
        span text = span_take_line(&rest);
        if (sheet_line_is_empty(s, text)) {
            after_empty_line = true;
        } else if (has_comments && starts_like_comment(text)) {
            comment = text;
        } else {
            t->lines[t->count] = top_split(s, text);
            t->lines[t->count].comment = comment;
            t->lines[t->count++].after_empty_line = after_empty_line;
            comment.length = 0;
            after_empty_line = false;
            bytes += MAX(text.length, s->width);
        }
    }
    t->complete = !rest.length;
    t->profiles = reader_array(s->r, s->width, sizeof *t->profiles);
    for (int64_t j = 0; j < s->width; j++) {
        for (int i = t->count / 2; i < t->count; i++)
            profile_add(&t->profiles[j], t->lines[i].cells[j]);
        t->has_numbers |= top_is_numeric(t, j);
    }
}

evidence top_weigh(const top *t, const span *row)
{
    const reader *r = t->s->r;
    evidence seen = {.counting = true};
    for (int64_t j = 0; j < t->s->width; j++) {
        span cell = row[j];
        unsigned form = numeral_form(cell);
        bool is_number = form != 0, worded = form & SPECTRAL_CELL_WORDED;
        if (is_number && top_is_numeric(t, j) && (!worded || !t->profiles[j].counts)) {
            int64_t count = numeral_count(cell);
            seen.first_number = seen.numbers ? seen.first_number : count;
            seen.counting &= count >= 0 && count == seen.first_number + seen.numbers;
            seen.numbers++;
        } else if (!cell_is_gap(cell)) {
            seen.words += top_is_numeric(t, j);
            /* Where many words stand over numbers, no more proof is needed. */
            if (cell.length > LONGEST_HEADING || seen.words > SAMPLE_ROWS)
                continue;
            span key = key_of_heading(r, cell);
            seen.named += !is_number && options_name_heading(r, key);
            seen.known += span_among(key, SOURCE_HEADINGS
                                     "|" TARGET_HEADINGS "|" WEIGHT_HEADINGS "|" USER_HEADINGS
                                     "|" ITEM_HEADINGS "|" RATING_HEADINGS "|" TEXT_HEADINGS
                                     "|" LABEL_HEADINGS "|" ID_HEADINGS "|" OTHER_HEADINGS);
        }
    }
    return seen;
}

/* "node7" is of a kind with "node12". */
static span stem_of(span cell)
{
    if (cell.length && is_letter(*cell.at) && is_digit(span_end(cell)[-1]))
        while (is_digit(span_end(cell)[-1]))
            cell.length--;
    return cell;
}

bool top_recurs(const top *t, int index, int64_t j)
{
    span cell = stem_of(t->lines[index].cells[j]);
    for (int i = index + 1; cell.length && i < t->count; i++) {
        const span *row = t->lines[i].cells;
        if (span_equal(cell, stem_of(row[j])) ||
            (j < 2 && t->s->width > 1 && span_equal(cell, stem_of(row[1 - j]))))
            return true;
    }
    return false;
}

bool top_any_recurs(const top *t, int index)
{
    for (int64_t j = 0; j < t->s->width; j++)
        if (top_recurs(t, index, j))
            return true;
    return false;
}

bool sheet_lists_links(const sheet *s)
{
    input_kind kind = s->r->options->kind;
    return kind == INPUT_EDGES || kind == INPUT_RATINGS || kind == INPUT_PAIRS;
}

bool top_first_cells_differ(const top *t, int from)
{
    lexicon names = {0};
    lexicon_add(t->s->r, &names, span_of(""));
    for (int i = from; i < t->count; i++)
        lexicon_add(t->s->r, &names, t->lines[i].cells[0]);
    return names.count == 1 + t->count - from;
}
