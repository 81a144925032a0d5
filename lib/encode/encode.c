/* The encoding of a table as a whole, and its public calls. */
#include "encode/encoder.h"

#include "features/columns.h"
#include "features/gaps.h"

enum { PUBLIC_FLAGS = 2 * SPECTRAL_ENCODE_SAMPLE - 1 };

static spectral_status encoder_create(spectral_context *ctx, const spectral_table *table,
                                      int32_t flags, const spectral_options *options, encoder **out)
{
    OWNED spectral_encoding *result = handle_create(ctx, sizeof *result);
    OWNED encoder *work = result ? handle_create(ctx, sizeof *work) : NULL;
    if (!work)
        return SPECTRAL_ERR_MEMORY;
    work->ctx = ctx;
    work->table = table;
    work->flags = flags;
    work->options = options;
    work->result = handle_hold(&work->handle, result);
    work->readings = pool_zeros(&work->handle.pool, table->count, sizeof *work->readings);
    result->columns = table->count;
    result->roles = pool_zeros(&result->handle.pool, table->count, sizeof *result->roles);
    result->reports = pool_zeros(&result->handle.pool, table->count, sizeof *result->reports);
    if (!work->readings || !result->roles || !result->reports)
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(work);
    return SPECTRAL_OK;
}

static void report_matches(encoder *work)
{
    static const char *const reports[] = {[SPECTRAL_ROLE_NUMBERS] = "numbers",
                                          [SPECTRAL_ROLE_DATES] = "dates, as days since 1970",
                                          [SPECTRAL_ROLE_CATEGORIES] = "the model's categories",
                                          [SPECTRAL_ROLE_TEXT] = "text, in the model's terms"};
    spectral_encoding *result = work->result;
    const column_rules *rules = work->names->rules;
    for (int64_t j = 0; j < result->columns; j++) {
        result->roles[j] = SPECTRAL_ROLE_IGNORED;
        result->reports[j] = "left out: not in the model";
    }
    for (int64_t i = 0; i < rules->columns->count; i++) {
        spectral_role role = rules->of[i].role ? rules->of[i].role : SPECTRAL_ROLE_NUMBERS;
        bool grows = role == SPECTRAL_ROLE_CATEGORIES && work->flags & SPECTRAL_ENCODE_GROWING;
        result->roles[work->sources[i]] = role;
        result->reports[work->sources[i]] =
            grows ? "categories, from all the tables" : reports[role];
    }
}

static spectral_status follow_names(encoder *work, const spectral_texts *like)
{
    spectral_status status = match_rules(work, like);
    if (!status && work->flags & SPECTRAL_ENCODE_GROWING)
        status = grow_rules(work);
    if (!status)
        report_matches(work);
    return status;
}

/* Sets the gains of new rules, so that texts count even where nothing scales the points. */
static spectral_status choose_gains(encoder *work)
{
    OWNED spectral_matrix *points = NULL;
    const column_rules *rules = work->names->rules;
    double *factors = pool_array(&work->handle.pool, work->names->count, sizeof *factors);
    if (!factors)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t f = 0; f < work->names->count; f++)
        factors[f] = 1;
    spectral_status status = assemble_points(work, &points);
    if (!status)
        status = balance_texts(work->ctx, points, factors);
    for (int64_t i = 0; i < rules->columns->count; i++)
        rules->of[i].gain = factors[rules->of[i].first];
    return status;
}

static void sum_gaps(void *job, int64_t begin, int64_t end, int worker, double *gaps)
{
    const spectral_matrix *points = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const void *values = row_values(points, row);
        for (int64_t f = 0; f < points->columns; f++)
            gaps[f] += isnan(real_at(values, points->type, f)) != 0;
    }
}

/* Each feature's; NULL if there are none at all. */
static spectral_status count_gaps(encoder *work, const spectral_matrix *points, double **gaps)
{
    if (!points->has_gaps)
        return SPECTRAL_OK;
    *gaps = pool_array(&work->handle.pool, points->columns, sizeof **gaps);
    if (!*gaps)
        return SPECTRAL_ERR_MEMORY;
    return parallel_sum(work->ctx, points->rows, (double)points->columns, sum_gaps, (void *)points,
                        points->columns, *gaps);
}

/* A table of answers has gaps in most columns, so they are not reported there. */
static spectral_status report_gaps(encoder *work, const double *gaps)
{
    const column_rules *rules = work->names->rules;
    spectral_status status = SPECTRAL_OK;
    if (!gaps || work->flags & SPECTRAL_ENCODE_ANSWERS)
        return SPECTRAL_OK;
    for (int64_t i = 0; !status && i < rules->columns->count; i++) {
        int64_t column = work->sources[i];
        int64_t count = (int64_t)gaps[rules->of[i].first];
        if (count)
            status =
                assign_role(work, column, work->result->roles[column], "%s, with %" PRId64 " gap%s",
                            work->result->reports[column], count, plural(count));
    }
    return status;
}

/* Replaces the table's own means by those that the rules have, or gives them to new rules. */
static spectral_status share_means_with_rules(encoder *work, bool fresh, const double *gaps,
                                              double *means)
{
    const column_rules *rules = work->names->rules;
    for (int64_t i = 0; i < rules->columns->count; i++) {
        column_rule *rule = &rules->of[i];
        if (fresh && !(work->flags & SPECTRAL_ENCODE_GROWING))
            rule->mean = means[rule->first];
        if (!isnan(rule->mean))
            means[rule->first] = rule->mean;
        else if (!fresh && gaps && gaps[rule->first] == (double)work->table->rows)
            return fail(work->ctx, SPECTRAL_ERR_DATA,
                        "column %s has no value to fill its gaps with, but the model needs it",
                        column_title(work, work->sources[i]).text);
    }
    return SPECTRAL_OK;
}

static spectral_status fill_with_means(encoder *work, bool fresh, const double *gaps,
                                       const spectral_matrix *points, spectral_matrix **out)
{
    column_moments moments;
    spectral_status status = measure_columns(&work->handle.pool, points, &moments);
    if (!status)
        status = share_means_with_rules(work, fresh, gaps, moments.mean);
    if (status)
        return status;
    if (moments.gaps)
        warn(work->ctx, "filled %" PRId64 " gap%s with the mean of the column", moments.gaps,
             plural(moments.gaps));
    return fill_gaps(work->ctx, &(gap_rule){.means = moments.mean}, points, out);
}

/* A model of nameless numbers goes by position, as that of a matrix does. */
static bool needs_names(const encoder *work)
{
    for (int64_t j = 0; j < work->table->count; j++) {
        const table_column *column = &work->table->columns[j];
        if (!column->unnamed ||
            (work->result->roles[j] != SPECTRAL_ROLE_NUMBERS && !role_is_left_out(column->role)))
            return true;
    }
    return false;
}

static spectral_status list_sources(encoder *work)
{
    const column_rules *rules = work->names->rules;
    spectral_encoding *result = work->result;
    result->sources = pool_array(&result->handle.pool, work->names->count, sizeof(int32_t));
    if (!result->sources)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < rules->columns->count; i++)
        for (int64_t f = 0; f < rules->of[i].count; f++)
            result->sources[rules->of[i].first + f] = work->sources[i];
    return SPECTRAL_OK;
}

static spectral_status make_points(encoder *work, bool fresh)
{
    OWNED spectral_matrix *points = NULL;
    OWNED spectral_matrix *filled = NULL;
    double *gaps = NULL;
    bool fills = work->flags & SPECTRAL_ENCODE_FILL_GAPS;
    spectral_status status = SPECTRAL_OK;
    if (fresh && names_have_text(work->names))
        status = choose_gains(work);
    if (!status)
        status = assemble_points(work, &points);
    if (!status && (fresh || fills))
        status = count_gaps(work, points, &gaps);
    if (!status && fresh)
        status = report_gaps(work, gaps);
    if (!status && fills && (fresh || gaps))
        status = fill_with_means(work, fresh, gaps, points, &filled);
    if (status)
        return status;
    spectral_matrix *made = filled ? filled : points;
    if (fresh && !needs_names(work))
        made->names = NULL;
    work->result->points = handle_hold(&work->result->handle, made);
    return SPECTRAL_OK;
}

static void note_columns(const encoder *work, const char *name, spectral_role least,
                         spectral_role most)
{
    char list[MESSAGE_SIZE] = "";
    for (int64_t j = 0; j < work->table->count && strlen(list) < MESSAGE_SIZE - 8; j++) {
        char before[MESSAGE_SIZE];
        if (work->result->roles[j] < least || work->result->roles[j] > most)
            continue;
        memcpy(before, list, sizeof list);
        write_message(list, "%s%s%s", before, *before ? ", " : "", work->table->columns[j].name.at);
    }
    if (*list)
        note_text(work->ctx, name, "%s", list);
}

static void note_roles(const encoder *work)
{
    note_columns(work, "left_out_columns", SPECTRAL_ROLE_IGNORED, SPECTRAL_ROLE_LABEL);
    note_columns(work, "category_columns", SPECTRAL_ROLE_CATEGORIES, SPECTRAL_ROLE_CATEGORIES);
    note_columns(work, "date_columns", SPECTRAL_ROLE_DATES, SPECTRAL_ROLE_DATES);
    note_columns(work, "text_columns", SPECTRAL_ROLE_TEXT, SPECTRAL_ROLE_TEXT);
}

spectral_status table_encode(spectral_context *ctx, const spectral_table *table,
                             const spectral_texts *like, int32_t flags,
                             const spectral_options *options, spectral_encoding **out)
{
    OWNED encoder *work = NULL;
    stage_begin(ctx, "columns");
    spectral_status status = encoder_create(ctx, table, flags, options, &work);
    if (!status)
        status = like ? follow_names(work, like) : choose_rules(work);
    for (int64_t i = 0; !status && i < work->names->rules->columns->count; i++) {
        status = read_for_rule(work, i);
        if (!status)
            status = checkpoint_at(ctx, i);
    }
    if (!status)
        status = make_points(work, !like);
    if (!status && !(flags & ENCODE_QUIETLY))
        status = list_sources(work);
    if (status)
        return status;
    if (!like)
        note_roles(work);
    *out = handle_retain(work->result);
    return SPECTRAL_OK;
}

spectral_status spectral_table_encode(spectral_context *ctx, const spectral_table *table,
                                      const spectral_texts *like, int32_t flags,
                                      const spectral_options *options, spectral_encoding **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, table);
    if (status)
        return status;
    if (flags & ~PUBLIC_FLAGS)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the flags %d have an unknown bit", flags);
    SCOPED pool scratch = scratch_open(ctx);
    return table_encode(ctx, table, like, flags, options, out);
}

spectral_status spectral_table_match(spectral_context *ctx, const spectral_table *table,
                                     const spectral_texts *like, spectral_role *roles)
{
    spectral_status status = CHECK_POINTERS(ctx, table, like, roles);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED encoder *work = NULL;
    status = encoder_create(ctx, table, 0, NULL, &work);
    if (!status)
        status = follow_names(work, like);
    if (!status)
        memcpy(roles, work->result->roles, (size_t)table->count * sizeof *roles);
    return status;
}

void spectral_encoding_free(spectral_encoding *encoding)
{
    handle_release(encoding);
}

const spectral_matrix *spectral_encoding_points(const spectral_encoding *encoding)
{
    return encoding->points;
}

spectral_role spectral_encoding_role(const spectral_encoding *encoding, int64_t column)
{
    return column >= 0 && column < encoding->columns ? encoding->roles[column] : SPECTRAL_ROLE_AUTO;
}

const char *spectral_encoding_report(const spectral_encoding *encoding, int64_t column)
{
    return column >= 0 && column < encoding->columns ? encoding->reports[column] : NULL;
}

int64_t spectral_encoding_source(const spectral_encoding *encoding, int64_t feature)
{
    return feature >= 0 && feature < encoding->points->columns ? encoding->sources[feature] : -1;
}
