/* Decides which columns of a table are numbers, dates or categories, and which say nothing about
 * how alike two rows are. */
#include "encode/encoder.h"

enum { MOST_NUMBERED_CATEGORIES = 10, PHRASE_SAMPLE = 200 };

static const char ADVICE[] = "mend it, or give the column another role";

static bool takes_numbers_only(const encoder *work)
{
    return work->flags & (SPECTRAL_ENCODE_NUMBERS_ONLY | SPECTRAL_ENCODE_ANSWERS);
}

static spectral_status assign_categories(encoder *work, int64_t column)
{
    const column_reading *reading = &work->readings[column];
    int64_t count = reading->category_count;
    const char *noun = count == 1 ? "category" : "categories";
    if (count == 0)
        return assign_role(work, column, SPECTRAL_ROLE_IGNORED, "left out: empty");
    if (!reading->gaps)
        return assign_role(work, column, SPECTRAL_ROLE_CATEGORIES, "%" PRId64 " %s", count, noun);
    warn(work->ctx, "column %s has %" PRId64 " gap%s, filled as none of its categories",
         column_title(work, column).text, reading->gaps, plural(reading->gaps));
    return assign_role(work, column, SPECTRAL_ROLE_CATEGORIES,
                       "%" PRId64 " %s, with %" PRId64 " gap%s", count, noun, reading->gaps,
                       plural(reading->gaps));
}

static spectral_status assign_dates(encoder *work, int64_t column)
{
    return assign_role(work, column, SPECTRAL_ROLE_DATES, "dates, as days since 1970");
}

static spectral_status assign_numbers(encoder *work, int64_t column)
{
    cell unit = work->readings[column].unit;
    spectral_role role = SPECTRAL_ROLE_NUMBERS;
    if (work->table->columns[column].kind == VALUES_BOOLEANS || cell_starts(unit, YES_OR_NO))
        return assign_role(work, column, role, "yes or no, as 1 or 0");
    if (cell_starts(unit, "%"))
        return assign_role(work, column, role, "percentages, as fractions");
    if (unit.length)
        return assign_role(work, column, role, "numbers, in %s", quote_cell(unit).text);
    return assign_role(work, column, role, "numbers");
}

/* Whether a column of numbers and words is meant as numbers. It is not if it has few values that
 * are labels ("3+", "2nd", "maybe"), or words as varied as codes are ("A/5 21171"). */
static bool is_meant_as_numbers(const number_survey *survey, const column_reading *reading,
                                bool few)
{
    if (!few && 2 * survey->quantities > survey->numbers + survey->words)
        return true;
    if (!survey->numbers || (few && survey->words > survey->numbers))
        return false;
    int64_t distinct_words = 0;
    for (int64_t k = 0; k < reading->category_count; k++) {
        int32_t example = reading->examples[k];
        distinct_words +=
            !cell_is_gap(reading->levels.items[example].text) && !survey_takes(survey, example);
    }
    if (few && reading->category_count <= MOST_NUMBERED_CATEGORIES &&
        (survey->worded || survey->words >= 3 * distinct_words))
        return false;
    return 10 * survey->words <= survey->numbers || distinct_words < 3;
}

static bool holds_phrases(const column_reading *reading)
{
    int64_t count = MIN(reading->category_count, PHRASE_SAMPLE);
    int64_t phrases = 0;
    for (int64_t k = 0; k < count; k++)
        phrases += cell_is_phrase(reading->levels.items[reading->examples[k]].text);
    return 2 * phrases > count;
}

static spectral_status assign_words(encoder *work, int64_t column, const number_survey *survey,
                                    bool few)
{
    const column_reading *reading = &work->readings[column];
    int64_t count = reading->category_count;
    bool constant = count == 1 && survey->numbers + survey->words == work->table->rows &&
                    !(work->flags & SPECTRAL_ENCODE_GROWING);
    if (constant)
        return assign_role(work, column, SPECTRAL_ROLE_IGNORED, "left out: one value throughout");
    if (few && takes_numbers_only(work))
        return assign_role(work, column, SPECTRAL_ROLE_IGNORED, "left out: not numbers");
    if (few)
        return assign_categories(work, column);
    return assign_role(work, column, SPECTRAL_ROLE_ID,
                       "left out: %" PRId64 " different value%s, as %s", count, plural(count),
                       holds_phrases(reading) ? "names and free text have" : "names and ids have");
}

/* Leaves the role as it is if the column should hold numbers after all. */
static spectral_status judge_words(encoder *work, int64_t column, const number_survey *survey)
{
    const column_reading *reading = &work->readings[column];
    if (survey->numbers && has_id_heading(&work->table->columns[column]))
        return assign_role(work, column, SPECTRAL_ROLE_ID, "left out: ids");
    bool is_scale = false;
    spectral_status status = read_categories(work, column, false);
    if (!status && work->flags & SPECTRAL_ENCODE_ANSWERS)
        status = read_scale(work, column, &is_scale);
    if (status)
        return status;
    if (is_scale)
        return assign_role(work, column, SPECTRAL_ROLE_NUMBERS, "answers in words, as numbers");
    bool few = reading->category_count <= MOST_CATEGORIES &&
               3 * reading->category_count <= 2 * (survey->numbers + survey->words);
    bool mostly_numbers = survey->numbers >= survey->words && !(survey->worded && few);
    if ((takes_numbers_only(work) && mostly_numbers) || is_meant_as_numbers(survey, reading, few))
        return SPECTRAL_OK;
    status = assign_words(work, column, survey, few);
    if (!status && survey->numbers > survey->words && !survey->worded)
        warn(work->ctx, "column %s has words among its numbers (%s)",
             column_title(work, column).text, work->result->reports[column]);
    return status;
}

static spectral_status judge_strings(encoder *work, int64_t column)
{
    SCOPED pool scratch = scratch_open(work->ctx);
    const column_levels *levels = &work->readings[column].levels;
    date_finding dates = NO_DATES;
    spectral_status status = read_levels(work, column);
    if (!status && !takes_numbers_only(work))
        status = survey_dates(work->ctx, levels, &dates);
    if (status)
        return status;
    if (dates == DATES_IN_DOUBT) {
        warn(work->ctx,
             "left out column %s, whose dates do not show one order of day and month; write the "
             "year first",
             column_title(work, column).text);
        return assign_role(work, column, SPECTRAL_ROLE_IGNORED,
                           "left out: dates that may start with the day or the month");
    }
    if (dates == DATES) {
        status = read_dates(work, column, ADVICE);
        return status ? status : assign_dates(work, column);
    }
    number_survey survey;
    status = survey_numbers(&scratch, levels, work->table->rows, &survey);
    if (!status && survey.words)
        status = judge_words(work, column, &survey);
    if (status || work->result->roles[column] != SPECTRAL_ROLE_AUTO)
        return status;
    status = read_numbers(work, column, &survey, ADVICE);
    return status ? status : assign_numbers(work, column);
}

static spectral_status judge_column(encoder *work, int64_t column)
{
    const table_column *source = &work->table->columns[column];
    if (is_row_index(work->table, column))
        return assign_role(work, column, SPECTRAL_ROLE_ID, "left out: the row index");
    if (work->table->count > 1 && heading_is(source, "label|labels|truth|cluster"))
        return assign_role(work, column, SPECTRAL_ROLE_LABEL, "left out: labels");
    if (source->kind == VALUES_OTHER && has_id_heading(source))
        return assign_role(work, column, SPECTRAL_ROLE_ID, "left out: ids");
    spectral_status status = check_type(work, column, SPECTRAL_ROLE_AUTO);
    if (status)
        return status;
    if (source->kind == VALUES_STRINGS)
        return judge_strings(work, column);
    if (source->kind != VALUES_DATES)
        return assign_numbers(work, column);
    if (takes_numbers_only(work))
        return assign_role(work, column, SPECTRAL_ROLE_IGNORED, "left out: not numbers");
    return assign_dates(work, column);
}

static spectral_status follow_role(encoder *work, int64_t column, spectral_role role)
{
    static const char *const left_out[] = {[SPECTRAL_ROLE_IGNORED] = "ignored",
                                           [SPECTRAL_ROLE_ID] = "ids",
                                           [SPECTRAL_ROLE_LABEL] = "known labels"};
    if (role_is_left_out(role))
        return assign_role(work, column, role, "%s", left_out[role]);
    bool strings = work->table->columns[column].kind == VALUES_STRINGS;
    spectral_status status = check_type(work, column, role);
    if (status)
        return status;
    switch (role) {
    case SPECTRAL_ROLE_TEXT:
        return fit_text(work, column);
    case SPECTRAL_ROLE_CATEGORIES:
        status = read_categories(work, column, true);
        return status ? status : assign_categories(work, column);
    case SPECTRAL_ROLE_DATES:
        status = strings ? read_dates(work, column, ADVICE) : SPECTRAL_OK;
        return status ? status : assign_dates(work, column);
    default:
        status = strings ? read_numbers(work, column, NULL, ADVICE) : SPECTRAL_OK;
        return status ? status : assign_numbers(work, column);
    }
}

static spectral_status find_value(const encoder *work, int64_t column, bool *found)
{
    spectral_status status = SPECTRAL_OK;
    *found = false;
    for (int64_t row = 0; !status && !*found && row < work->table->rows; row++) {
        *found = !isnan(reading_number(work, column, row));
        status = checkpoint_at(work->ctx, row);
    }
    return status;
}

/* Leaves out numbers or dates that are empty or ids. That needs the other columns' roles. */
static spectral_status review_column(encoder *work, int64_t column, bool has_other_features)
{
    const table_column *source = &work->table->columns[column];
    spectral_role role = work->result->roles[column];
    if (source->role || (role != SPECTRAL_ROLE_NUMBERS && role != SPECTRAL_ROLE_DATES))
        return SPECTRAL_OK;
    bool has_value = false;
    bool is_id = false;
    spectral_status status = find_value(work, column, &has_value);
    if (!status && !has_value && (source->unnamed || !(work->flags & SPECTRAL_ENCODE_ANSWERS)))
        return assign_role(work, column, SPECTRAL_ROLE_IGNORED, "left out: empty");
    if (!status && has_other_features && role == SPECTRAL_ROLE_NUMBERS)
        status = find_numbered_id(work, column, &is_id);
    return is_id ? assign_role(work, column, SPECTRAL_ROLE_ID, "left out: ids") : status;
}

static spectral_status list_rules(encoder *work)
{
    const spectral_table *table = work->table;
    rule_list list;
    spectral_status status = rule_list_open(work, table->count, &list);
    if (status)
        return status;
    work->sources = pool_array(&work->handle.pool, table->count, sizeof *work->sources);
    if (!work->sources)
        return SPECTRAL_ERR_MEMORY;
    int64_t count = 0;
    for (int32_t j = 0; j < table->count; j++) {
        column_reading *reading = &work->readings[j];
        spectral_role role = work->result->roles[j];
        if (role_is_left_out(role))
            continue;
        reading->is_read = true;
        work->sources[count++] = j;
        rule_list_add(&list, table->columns[j].name,
                      (column_rule){role, .form = reading->form, .mean = NAN, .gain = 1,
                                    .text = reading->text});
        for (int64_t k = 0; role == SPECTRAL_ROLE_CATEGORIES && k < reading->category_count; k++)
            rule_list_add_category(&list, reading->levels.items[reading->examples[k]].text);
    }
    if (count == 0)
        return fail(work->ctx, SPECTRAL_ERR_DATA,
                    "the table has no column of numbers%s; the last is %s (%s)",
                    takes_numbers_only(work) ? "" : ", of dates or of a few categories",
                    column_title(work, table->count - 1).text,
                    work->result->reports[table->count - 1]);
    return rule_list_finish(work, &list);
}

spectral_status choose_rules(encoder *work)
{
    const spectral_table *table = work->table;
    if (table->rows == 0 || table->count == 0)
        return fail(work->ctx, SPECTRAL_ERR_DATA, "the table has no %s",
                    table->count ? "rows" : "columns");
    spectral_status status = SPECTRAL_OK;
    int64_t candidates = 0;
    for (int64_t j = 0; !status && j < table->count; j++) {
        spectral_role given = table->columns[j].role;
        status = given ? follow_role(work, j, given) : judge_column(work, j);
        candidates += !role_is_left_out(given) && work->result->roles[j] != SPECTRAL_ROLE_LABEL;
        if (!status)
            status = checkpoint_at(work->ctx, j);
    }
    for (int64_t j = 0; !status && j < table->count; j++) {
        status = review_column(work, j, candidates > 1);
        if (!status)
            status = checkpoint_at(work->ctx, j);
    }
    if (!status && work->flags & SPECTRAL_ENCODE_ANSWERS &&
        !(work->flags & SPECTRAL_ENCODE_NUMBERS_ONLY))
        status = keep_questions(work);
    return status ? status : list_rules(work);
}
