#include "table/parsing.h"

#include "table/date.h"

enum { VOTERS = 200 };

static bool is_currency(cell unit, bool worded)
{
    return unit.length && !worded && !cell_starts(unit, "%");
}

/* A currency may be left off, since the amount is the same; another unit only off a 0. */
bool survey_takes(const number_survey *survey, int64_t level_index)
{
    const numeral *number = &survey->numerals[level_index];
    if (!number->marks)
        return false;
    if (cells_equal(number->unit, survey->unit))
        return true;
    return !number->unit.length && (is_currency(survey->unit, survey->worded) ||
                                    (!survey->worded && numeral_is_zero(number)));
}

/* Boyer and Moore's majority vote among the first numbers. A 0 needs no unit, and has no vote. */
static void elect_unit(const column_levels *levels, int64_t rows, number_survey *survey)
{
    int lead = 0;
    int votes = 0;
    for (int64_t row = 0; row < rows && votes < VOTERS; row++) {
        if (levels->codes[row] < 0)
            continue;
        const numeral *number = &survey->numerals[levels->codes[row]];
        if (!number->marks || (!number->unit.length && numeral_is_zero(number)))
            continue;
        if (!lead) {
            survey->unit = number->unit;
            survey->worded = number->worded;
        }
        lead += cells_equal(number->unit, survey->unit) ? 1 : -1;
        votes++;
    }
}

/* Such as "2.5 kg/m2", whose unit is not one that a numeral may have. */
static bool starts_with_fraction(cell text)
{
    if (!cell_take(&text, "-"))
        cell_take(&text, "+");
    cell_take_digits(&text);
    return cell_take(&text, ".") && cell_take_digits(&text) && (!text.length || is_white(*text.at));
}

static void note_first(int64_t *first, int64_t level_index)
{
    if (*first < 0)
        *first = level_index;
}

static void tally_level(const level *item, int64_t index, number_survey *survey)
{
    const numeral *number = &survey->numerals[index];
    if (number->marks ? number->marked || number->unit.length : starts_with_fraction(item->text))
        survey->quantities += item->rows;
    if (!survey->unit.length && is_currency(number->unit, number->worded))
        survey->unit = number->unit;
    if (survey_takes(survey, index)) {
        survey->numbers += item->rows;
        if (number->marked)
            note_first(&survey->first_with[number->marks], index);
    } else if (!cell_is_gap(item->text)) {
        survey->words += item->rows;
        note_first(&survey->first_word, index);
    }
}

typedef struct level_pass {
    const column_levels *levels;
    numeral *numerals;
    int form;
    double *values;
} level_pass;

static void read_numerals(void *job, int64_t begin, int64_t end, int worker)
{
    const level_pass *pass = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        pass->numerals[i] = numeral_read(pass->levels->items[i].text);
}

spectral_status survey_numbers(pool *owner, const column_levels *levels, int64_t rows,
                               number_survey *out)
{
    *out = (number_survey){.unit = cell_of(""),
                           .numerals = pool_array(owner, levels->count, sizeof(numeral)),
                           .first_word = -1,
                           .first_with = {-1, -1, -1, -1}};
    if (!out->numerals)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_for(owner->ctx, levels->count, 80, read_numerals,
                                          &(level_pass){levels, .numerals = out->numerals});
    if (!status)
        elect_unit(levels, rows, out);
    for (int64_t i = 0; !status && i < levels->count; i++) {
        tally_level(&levels->items[i], i, out);
        status = checkpoint_at(owner->ctx, i);
    }
    return status;
}

static spectral_status refuse_level(spectral_context *ctx, const column_parsing *job,
                                    int64_t level_index, cell_fault fault, const char *cause)
{
    const level *item = &job->levels->items[level_index];
    fault.row = item->first_row;
    return refuse_cell(ctx, job->table, job->column, fault, "%s %s", quote_cell(item->text).text,
                       cause);
}

static cell_fault word_fault(const column_parsing *job)
{
    return (cell_fault){"word", .other_row = -1, .advice = job->advice};
}

static spectral_status refuse_word(spectral_context *ctx, const number_survey *survey,
                                   const column_parsing *job)
{
    const numeral *number = &survey->numerals[survey->first_word];
    char cause[MESSAGE_SIZE] = "is not a number";
    if (number->marks)
        write_message(cause, "has %s unit, where others have %s",
                      number->unit.length ? "another" : "no",
                      survey->unit.length ? quote_cell(survey->unit).text : "none");
    return refuse_level(ctx, job, survey->first_word, word_fault(job), cause);
}

/* Refuses the later of two levels that need different forms. */
static spectral_status refuse_conflict(spectral_context *ctx, const column_parsing *job,
                                       int64_t one, int64_t other, const char *form)
{
    const level *earlier = &job->levels->items[MIN(one, other)];
    char cause[MESSAGE_SIZE];
    write_message(cause, "has another %s than %s", form, quote_cell(earlier->text).text);
    return refuse_level(
        ctx, job, MAX(one, other),
        (cell_fault){"value", .other_row = earlier->first_row, .advice = "use one throughout"},
        cause);
}

/* The column's own cells decide, then the caller or the model, and only then the default. */
static spectral_status choose_mark(spectral_context *ctx, const number_survey *survey,
                                   column_parsing *job)
{
    int32_t given = job->table->columns[job->column].decimal_marks;
    int64_t point = survey->first_with[SPECTRAL_CELL_POINT];
    int64_t comma = survey->first_with[SPECTRAL_CELL_COMMA];
    int64_t either = survey->first_with[EITHER_MARK];
    cell_fault fault = {"decimal mark", .other_row = -1};
    if (given & SPECTRAL_CELL_STRICT) {
        job->form = given & EITHER_MARK;
        int64_t wrong = job->form == SPECTRAL_CELL_POINT ? comma : point;
        if (wrong < 0)
            return SPECTRAL_OK;
        return refuse_level(ctx, job, wrong, fault, "is not a number with the given decimal mark");
    }
    if (point >= 0 && comma >= 0)
        return refuse_conflict(ctx, job, point, comma, "decimal mark");
    if (point >= 0 || comma >= 0)
        job->form = comma >= 0 ? SPECTRAL_CELL_COMMA : SPECTRAL_CELL_POINT;
    if (point >= 0 || comma >= 0 || either < 0)
        return SPECTRAL_OK;
    bool dotted = cell_holds(job->levels->items[either].text, '.');
    if (given)
        job->form = given;
    else if (!job->form && dotted && !is_currency(survey->unit, survey->worded))
        job->form = SPECTRAL_CELL_POINT;
    if (job->form && job->form != EITHER_MARK)
        return SPECTRAL_OK;
    fault.advice = "convert the column to numbers";
    return refuse_level(ctx, job, either, fault,
                        "may have a decimal mark or a mark between thousands");
}

static int64_t convert_numerals(void *job, int64_t begin, int64_t end, int worker)
{
    const level_pass *pass = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        const numeral *number = &pass->numerals[i];
        pass->values[i] = number->marks ? numeral_value(number, pass->form) : NAN;
        if (isinf(pass->values[i]))
            return i;
    }
    return end;
}

spectral_status parse_numbers(pool *owner, const number_survey *survey, column_parsing *job)
{
    spectral_context *ctx = owner->ctx;
    if (survey->first_word >= 0)
        return refuse_word(ctx, survey, job);
    spectral_status status = choose_mark(ctx, survey, job);
    if (status)
        return status;
    job->values = pool_array(owner, job->levels->count, sizeof *job->values);
    if (!job->values)
        return SPECTRAL_ERR_MEMORY;
    int64_t bad = 0;
    status =
        parallel_find(ctx, job->levels->count, 60, convert_numerals,
                      &(level_pass){job->levels, survey->numerals, job->form, job->values}, &bad);
    if (status || bad == job->levels->count)
        return status;
    return refuse_level(ctx, job, bad, BAD_VALUE(0), "is infinite, or too large for a number");
}

/* Each is the first such level, or -1. */
typedef struct date_survey {
    int64_t word;
    int64_t date;
    int64_t needing[EITHER_ORDER + 1]; /* whose value depends on the order, and allows just these */
} date_survey;

static spectral_status look_at_dates(spectral_context *ctx, const column_levels *levels,
                                     date_survey *out)
{
    *out = (date_survey){-1, -1, {-1, -1, -1, -1}};
    spectral_status status = SPECTRAL_OK;
    for (int64_t i = 0; !status && i < levels->count && out->word < 0; i++) {
        written_date date = date_read(levels->items[i].text);
        if (date.orders)
            note_first(&out->date, i);
        else if (!cell_is_gap(levels->items[i].text))
            out->word = i;
        if (date.orders && (date.orders != EITHER_ORDER || date.days[0] != date.days[1]))
            note_first(&out->needing[date.orders], i);
        status = checkpoint_at(ctx, i);
    }
    return status;
}

spectral_status survey_dates(spectral_context *ctx, const column_levels *levels, date_finding *out)
{
    date_survey seen;
    spectral_status status = look_at_dates(ctx, levels, &seen);
    int orders = (seen.needing[DAY_FIRST] >= 0) + (seen.needing[MONTH_FIRST] >= 0);
    bool in_doubt = orders == 2 || (orders == 0 && seen.needing[EITHER_ORDER] >= 0);
    *out = seen.word >= 0 || seen.date < 0 ? NO_DATES : in_doubt ? DATES_IN_DOUBT : DATES;
    return status;
}

static void convert_dates(void *job, int64_t begin, int64_t end, int worker)
{
    const level_pass *pass = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        written_date date = date_read(pass->levels->items[i].text);
        pass->values[i] = date.orders ? date.days[pass->form == MONTH_FIRST] : NAN;
    }
}

spectral_status parse_dates(pool *owner, column_parsing *job)
{
    spectral_context *ctx = owner->ctx;
    date_survey seen;
    spectral_status status = look_at_dates(ctx, job->levels, &seen);
    if (status)
        return status;
    int64_t day = seen.needing[DAY_FIRST];
    int64_t month = seen.needing[MONTH_FIRST];
    if (seen.word >= 0)
        return refuse_level(ctx, job, seen.word, word_fault(job), "is not a date");
    if (day >= 0 && month >= 0)
        return refuse_conflict(ctx, job, day, month, "order of day and month");
    if (day >= 0 || month >= 0)
        job->form = day >= 0 ? DAY_FIRST : MONTH_FIRST;
    if (!job->form && seen.needing[EITHER_ORDER] >= 0)
        return refuse_level(ctx, job, seen.needing[EITHER_ORDER], BAD_VALUE(0),
                            "may start with its day or its month; write the year first");
    job->values = pool_array(owner, job->levels->count, sizeof *job->values);
    if (!job->values)
        return SPECTRAL_ERR_MEMORY;
    return parallel_for(ctx, job->levels->count, 80, convert_dates,
                        &(level_pass){job->levels, NULL, job->form, job->values});
}
