/* Columns whose cells are not all plain numbers. Decimal marks and units are settled for a whole
 * column at once, never cell by cell. */
#include "sheet.h"

typedef struct survey {
    column_tally tally;
    int64_t first_word; /* a row, or -1 */
    int64_t
        needs[READS_EITHER_WAY + 1]; /* the first row with a mark that has just these readings */
} survey;

static void note_first(int64_t *first, int64_t row)
{
    *first = *first < 0 ? row : *first;
}

static bool is_currency(span unit, bool worded)
{
    return unit.length && !worded && !span_starts(unit, "%");
}

/* A currency may be left off, since the amount is the same; another unit only off a 0. */
static bool has_unit_of(const column_tally *tally, const numeral *number)
{
    if (span_equal(number->unit, tally->unit))
        return true;
    return !number->unit.length && (is_currency(tally->unit, tally->worded) ||
                                    (!tally->worded && numeral_count(number->digits) == 0));
}

bool tally_takes(const column_tally *tally, span cell)
{
    numeral number;
    return numeral_recognize(cell, &number) && has_unit_of(tally, &number);
}

/* Boyer and Moore's majority vote among the first numbers. A 0 needs no unit, and has no vote. */
static column_tally elect_unit(const sheet *s, const sheet_column *c)
{
    column_tally leader = {.unit = span_of("")};
    int lead = 0, votes = 0;
    for (int64_t row = 0; row < s->rows && votes < SAMPLE_ROWS; row++) {
        span cell = cells_at(&c->cells, row);
        numeral number;
        if (numeral_count(cell) == 0 || !numeral_recognize(cell, &number))
            continue;
        if (!lead)
            leader = (column_tally){.unit = number.unit, .worded = number.worded};
        lead += span_equal(number.unit, leader.unit) ? 1 : -1;
        votes++;
    }
    return leader;
}

/* Such as "2.5 kg/m2", whose unit is not one that a numeral may have. */
static bool starts_with_fraction(span cell)
{
    span word = span_take_word(&cell);
    double value = 0;
    return span_find(word, '.') && is_digit(span_end(word)[-1]) && numeral_plain(word, '.', &value);
}

static survey survey_column(const sheet *s, const sheet_column *c)
{
    survey found = {elect_unit(s, c), -1, {-1, -1, -1, -1}};
    column_tally *tally = &found.tally;
    for (int64_t row = 0; row < s->rows; row++) {
        span cell = cells_at(&c->cells, row);
        numeral number;
        bool is_numeral = numeral_recognize(cell, &number);
        bool has_mark = is_numeral && numeral_has_mark(&number);
        tally->quantities +=
            is_numeral ? has_mark || number.unit.length : starts_with_fraction(cell);
        if (is_numeral && !tally->unit.length && is_currency(number.unit, number.worded))
            tally->unit = number.unit;
        if (is_numeral && has_unit_of(tally, &number)) {
            tally->numbers++;
            if (has_mark)
                note_first(&found.needs[number.readings], row);
        } else if (!cell_is_gap(cell)) {
            tally->words++;
            note_first(&found.first_word, row);
        }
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
        (!found->tally.unit.length || found->tally.worded || span_starts(found->tally.unit, "%")))
        return READS_WITH_POINT;
    refuse_cell(s, c, either,
                "may have a decimal mark or a mark between thousands; say which the file uses "
                "with --decimal point or --decimal comma");
}

static _Noreturn void refuse_word(const sheet *s, const sheet_column *c, const survey *found,
                                  const char *advice)
{
    const reader *r = s->r;
    int64_t row = found->first_word;
    numeral number;
    const char *fault = "is not a number";
    if (numeral_recognize(cells_at(&c->cells, row), &number))
        fault = reader_print(
            r, "has %s unit, where others have %s", number.unit.length ? "another" : "no",
            found->tally.unit.length ? reader_quote(r, found->tally.unit) : "none");
    bool may_be_header = row == 0 && !s->has_header && !s->array;
    refuse_cell(s, c, row,
                reader_print(r, "%s; %s%s", fault, advice,
                             may_be_header ? " (if the line is a header, add --header yes)" : ""));
}

void column_convert(sheet *s, sheet_column *c, const char *advice)
{
    survey found = survey_column(s, c);
    if (found.first_word >= 0)
        refuse_word(s, c, &found, advice);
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
