/* Columns whose cells are not all plain numbers. Decimal marks and units are settled for a whole
 * column at once, never cell by cell. */
#include "sheet.h"

typedef struct survey {
    column_tally tally;
    int64_t worded;                                 /* numbers whose unit is a word */
    bool one_unit;                                  /* every number has the same unit */
    int64_t first_word, first_worded, other_symbol; /* rows, or -1 */
    int64_t
        needs[READS_EITHER_WAY + 1]; /* the first row with a mark that has just these readings */
} survey;

static void note_first(int64_t *first, int64_t row)
{
    *first = *first < 0 ? row : *first;
}

static void survey_number(survey *found, const numeral *number, int64_t row)
{
    column_tally *tally = &found->tally;
    if (tally->numbers++ && !span_equal(number->unit, tally->unit)) {
        found->one_unit = false;
        if (number->unit.length && tally->unit.length)
            note_first(&found->other_symbol, row);
    }
    if (!tally->unit.length)
        tally->unit = number->unit;
    if (number->worded) {
        found->worded++;
        note_first(&found->first_worded, row);
    }
    if (numeral_has_mark(number))
        note_first(&found->needs[number->readings], row);
}

static survey survey_column(const sheet *s, const sheet_column *c)
{
    survey found = {{.unit = span_of("")}, 0, true, -1, -1, -1, {-1, -1, -1, -1}};
    for (int64_t row = 0; row < s->rows; row++) {
        span cell = cells_at(&c->cells, row);
        numeral number;
        if (numeral_recognize(cell, &number)) {
            survey_number(&found, &number, row);
        } else if (!cell_is_gap(cell)) {
            found.tally.words++;
            note_first(&found.first_word, row);
        }
    }
    /* "yes" beside "maybe", or "2nd" beside "3rd", is a word. */
    if (found.worded && (!found.one_unit || found.tally.words)) {
        found.tally.numbers -= found.worded;
        found.tally.words += found.worded;
        if (!found.one_unit && (found.first_word < 0 || found.first_worded < found.first_word))
            found.first_word = found.first_worded;
    }
    return found;
}

column_tally column_count_values(const sheet *s, const sheet_column *c)
{
    return survey_column(s, c).tally;
}

static _Noreturn void refuse_cell(const sheet *s, const sheet_column *c, int64_t row,
                                  const char *fault)
{
    reader_refuse(s->r, "%s: %s %s", sheet_place(s, row, c),
                  reader_quote(s->r, cells_at(&c->cells, row)), fault);
}

/* The column's own cells decide, then the rest of the table, and only then custom. */
static unsigned choose_reading(const sheet *s, const sheet_column *c, const survey *found)
{
    int64_t point = found->needs[READS_WITH_POINT], comma = found->needs[READS_WITH_COMMA];
    int64_t either = found->needs[READS_EITHER_WAY];
    if (s->r->options->decimal) {
        int64_t wrong = s->readings == READS_WITH_POINT ? comma : point;
        if (wrong >= 0)
            refuse_cell(s, c, wrong, "is not a number with the mark that --decimal names");
        return s->readings;
    }
    if (point >= 0 && comma >= 0)
        refuse_cell(s, c, MAX(point, comma),
                    reader_print(s->r, "has another decimal mark than %s in %s; use one throughout",
                                 reader_quote(s->r, cells_at(&c->cells, MIN(point, comma))),
                                 sheet_row_place(s, MIN(point, comma))));
    if (comma >= 0)
        return READS_WITH_COMMA;
    if (point >= 0 || either < 0 || s->readings == READS_WITH_POINT)
        return READS_WITH_POINT;
    bool dotted = span_find(cells_at(&c->cells, either), '.') != NULL;
    if (s->readings == READS_WITH_COMMA &&
        (s->separator != ',' || !dotted || found->tally.unit.length))
        return READS_WITH_COMMA;
    if (dotted && s->readings == READS_EITHER_WAY && s->separator != ';' &&
        (!found->tally.unit.length || found->worded || span_starts(found->tally.unit, "%")))
        return READS_WITH_POINT;
    refuse_cell(s, c, either,
                "may have a decimal mark or a mark between thousands; say which the file uses "
                "with --decimal point or --decimal comma");
}

void column_convert(sheet *s, sheet_column *c, const char *advice)
{
    survey found = survey_column(s, c);
    if (found.first_word >= 0)
        refuse_cell(s, c, found.first_word,
                    reader_print(s->r, "is not a number; %s%s", advice,
                                 found.first_word || s->has_header || s->array
                                     ? ""
                                     : " (if the line is a header, add --header yes)"));
    if (found.other_symbol >= 0)
        refuse_cell(s, c, found.other_symbol,
                    reader_print(s->r, "has another unit than the %s above it; use one throughout",
                                 reader_quote(s->r, found.tally.unit)));
    unsigned mark = choose_reading(s, c, &found);
    column_want_numbers(s, c);
    c->numbers_loaded = true;
    for (int64_t row = 0; row < s->rows; row++) {
        numeral number;
        bool is_number = numeral_recognize(cells_at(&c->cells, row), &number);
        double value = is_number ? numeral_value(&number, mark) : NAN;
        if (isinf(value))
            refuse_cell(s, c, row, "is infinite, or too large for a number");
        c->numbers[row * c->stride] = value;
    }
}

void column_finish_numbers(sheet *s, sheet_column *c, const char *advice)
{
    if (!c->irregular)
        return;
    column_want_cells(s, c);
    if (!c->cells_loaded)
        sheet_load(s);
    column_convert(s, c, advice);
}
