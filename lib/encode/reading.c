/* Reads a column as numbers, dates or categories. */
#include "encode/encoder.h"

void reading_numbers(const encoder *work, int64_t column, int64_t begin, int64_t end, double *out,
                     int64_t stride)
{
    const column_reading *reading = &work->readings[column];
    if (!reading->values) {
        column_read_numbers(&work->table->columns[column], begin, end, out, stride);
        return;
    }
    for (int64_t row = begin; row < end; row++) {
        int32_t code = reading->levels.codes[row];
        out[(row - begin) * stride] = code < 0 ? NAN : reading->values[code];
    }
}

double reading_number(const encoder *work, int64_t column, int64_t row)
{
    double value = NAN;
    reading_numbers(work, column, row, row + 1, &value, 1);
    return value;
}

static bool kind_suits_role(value_kind kind, spectral_role role)
{
    if (kind == VALUES_STRINGS || role == SPECTRAL_ROLE_AUTO || role == SPECTRAL_ROLE_CATEGORIES)
        return true;
    return role != SPECTRAL_ROLE_TEXT && (role == SPECTRAL_ROLE_DATES) == (kind == VALUES_DATES);
}

spectral_status check_type(const encoder *work, int64_t column, spectral_role role)
{
    static const char *const values[] = {
        [VALUES_NUMBERS] = "a number", [VALUES_BOOLEANS] = "a boolean", [VALUES_DATES] = "a date"};
    static const char *const needs[] = {[SPECTRAL_ROLE_NUMBERS] = "numbers",
                                        [SPECTRAL_ROLE_DATES] = "dates",
                                        [SPECTRAL_ROLE_TEXT] = "text"};
    const table_column *source = &work->table->columns[column];
    if (source->kind == VALUES_OTHER)
        return refuse_arrow_type(work->ctx, work->table, column);
    if (kind_suits_role(source->kind, role))
        return SPECTRAL_OK;
    spectral_status status = SPECTRAL_OK;
    for (int64_t row = 0; !status && row < work->table->rows; row++) {
        if (!isnan(reading_number(work, column, row)))
            return refuse_cell(work->ctx, work->table, column, BAD_VALUE(row),
                               "the value is %s, but the column must hold %s", values[source->kind],
                               needs[role]);
        status = checkpoint_at(work->ctx, row);
    }
    return status;
}

spectral_status read_levels(encoder *work, int64_t column)
{
    column_levels *levels = &work->readings[column].levels;
    const table_column *source = &work->table->columns[column];
    if (levels->codes)
        return SPECTRAL_OK;
    spectral_status status = levels_find(&work->handle.pool, work->table, column, levels);
    if (!status && source->kind != VALUES_STRINGS)
        status = levels_spell(&work->handle.pool, source, levels);
    return status;
}

static column_parsing parsing_of(const encoder *work, int64_t column, const char *advice)
{
    const column_reading *reading = &work->readings[column];
    return (column_parsing){work->table, column, &reading->levels, advice, reading->form, NULL};
}

static void keep_parsing(encoder *work, const column_parsing *job)
{
    column_reading *reading = &work->readings[job->column];
    reading->values = job->values;
    reading->form = job->form;
}

spectral_status read_numbers(encoder *work, int64_t column, const number_survey *survey,
                             const char *advice)
{
    SCOPED pool scratch = scratch_open(work->ctx);
    number_survey own;
    column_parsing job = parsing_of(work, column, advice);
    spectral_status status = read_levels(work, column);
    if (!status && !survey)
        status = survey_numbers(&scratch, job.levels, work->table->rows, &own);
    if (status)
        return status;
    survey = survey ? survey : &own;
    status = parse_numbers(&work->handle.pool, survey, &job);
    keep_parsing(work, &job);
    work->readings[column].unit = survey->unit;
    return status;
}

spectral_status read_dates(encoder *work, int64_t column, const char *advice)
{
    column_parsing job = parsing_of(work, column, advice);
    spectral_status status = read_levels(work, column);
    if (!status)
        status = parse_dates(&work->handle.pool, &job);
    keep_parsing(work, &job);
    return status;
}

/* Keeps the first of the examples that have one key. */
static spectral_status merge_spellings(spectral_context *ctx, column_reading *reading)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_texts *keys = NULL;
    int64_t count = reading->category_count;
    int32_t *codes = pool_array(&scratch, count, sizeof *codes);
    if (!codes)
        return SPECTRAL_ERR_MEMORY;
    text_builder list = {.owner = &scratch};
    spelling_key room;
    for (int64_t i = 0; !list.status && i < count; i++)
        text_builder_add(
            &list, category_spelling(reading->levels.items[reading->examples[i]].text, &room));
    spectral_status status = text_builder_finish(&list, &keys);
    if (!status)
        status = texts_number(ctx, keys, codes, NULL);
    reading->category_count = 0;
    for (int64_t i = 0; !status && i < count; i++)
        if (codes[i] == reading->category_count)
            reading->examples[reading->category_count++] = reading->examples[i];
    return status;
}

spectral_status read_categories(encoder *work, int64_t column, bool exactly)
{
    column_reading *reading = &work->readings[column];
    const column_levels *levels = &reading->levels;
    spectral_status status = read_levels(work, column);
    if (status)
        return status;
    reading->examples = pool_array(&work->handle.pool, levels->count, sizeof *reading->examples);
    if (!reading->examples)
        return SPECTRAL_ERR_MEMORY;
    reading->category_count = 0;
    reading->gaps = work->table->rows;
    for (int32_t i = 0; !status && i < levels->count; i++) {
        if (!cell_is_missing(levels->items[i].text)) {
            reading->examples[reading->category_count++] = i;
            reading->gaps -= levels->items[i].rows;
        }
        status = checkpoint_at(work->ctx, i);
    }
    if (status || (!exactly && reading->category_count > 100 * (int64_t)MOST_CATEGORIES))
        return status;
    return merge_spellings(work->ctx, reading);
}

static spectral_status place_categories(encoder *work, int64_t rule, int64_t column)
{
    column_reading *reading = &work->readings[column];
    const column_levels *levels = &reading->levels;
    spectral_status status = read_levels(work, column);
    if (status)
        return status;
    reading->categories = pool_array(&work->handle.pool, levels->count, sizeof(int32_t));
    if (!reading->categories)
        return SPECTRAL_ERR_MEMORY;
    int64_t unseen = 0;
    cell example = {0};
    for (int64_t i = 0; !status && i < levels->count; i++) {
        cell text = levels->items[i].text;
        bool missing = cell_is_missing(text);
        reading->categories[i] = missing ? -1 : rules_find_category(work->names->rules, rule, text);
        if (!missing && reading->categories[i] < 0) {
            example = unseen ? example : text;
            unseen += levels->items[i].rows;
        }
        status = checkpoint_at(work->ctx, i);
    }
    if (unseen)
        warn(work->ctx,
             "column %s has a category that the model has not seen, such as %s, in %" PRId64
             " row%s",
             column_title(work, column).text, quote_cell(example).text, unseen, plural(unseen));
    return status;
}

static spectral_status read_strings_for_rule(encoder *work, int64_t column, spectral_role role)
{
    date_finding finding = role == SPECTRAL_ROLE_DATES ? DATES : NO_DATES;
    spectral_status status = read_levels(work, column);
    if (!status && role == SPECTRAL_ROLE_AUTO)
        status = survey_dates(work->ctx, &work->readings[column].levels, &finding);
    if (status)
        return status;
    if (finding != NO_DATES)
        return read_dates(work, column, "the model has dates in this column");
    return read_numbers(work, column, NULL, "the model has numbers in this column");
}

spectral_status read_for_rule(encoder *work, int64_t rule)
{
    const column_rule *wanted = &work->names->rules->of[rule];
    int64_t column = work->sources[rule];
    column_reading *reading = &work->readings[column];
    spectral_status status = check_type(work, column, wanted->role);
    if (status)
        return status;
    if (wanted->role == SPECTRAL_ROLE_CATEGORIES)
        return place_categories(work, rule, column);
    if (reading->is_read)
        return SPECTRAL_OK;
    if (wanted->text)
        return read_text(work, column, wanted->text);
    reading->form = wanted->form;
    if (work->table->columns[column].kind == VALUES_STRINGS)
        return read_strings_for_rule(work, column, wanted->role);
    return SPECTRAL_OK;
}
