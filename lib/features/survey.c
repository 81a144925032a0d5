#include "features/survey.h"

#include "core/sort.h"
#include "features/storage.h"
#include "neighbors/neighbors.h"

/* A wide table gets half the sample, since only the distribution of its spreads matters. */
enum { WIDE_COLUMNS = 128, WINDOWS = 20 };

/* A normal sample's deviation, in the median width of WINDOWS windows of equal counts. */
static const double WINDOWS_IN_DEVIATION = 6.3;

static double lower_median(double *values, int64_t count)
{
    select_double(values, count, (count - 1) / 2);
    return values[(count - 1) / 2];
}

static void measure_levels(const double *sorted, column_survey *column)
{
    double steps[SURVEY_ROWS];
    int64_t count = 0;
    int64_t run = 1;
    int64_t longest_run = 1;
    for (int64_t i = 1; i < column->count; i++) {
        run = sorted[i] == sorted[i - 1] ? run + 1 : 1;
        longest_run = MAX(longest_run, run);
        if (run == 1)
            steps[count++] = sorted[i] - sorted[i - 1];
    }
    column->levels = count + 1;
    column->mode_share = (double)longest_run / (double)column->count;
    column->step = count ? lower_median(steps, count) : 0;
}

/* The spread is the median width of a window of the sorted values, so that neither outliers nor
 * the distance between clusters pass for a unit. Where most windows hold one value, it is half
 * the interquartile range, or for a category half the range. */
static void measure_spread(const double *sorted, column_survey *column)
{
    double widths[SURVEY_ROWS];
    int64_t count = column->count;
    int64_t length = MAX(count / WINDOWS, MIN(3, count - 1));
    for (int64_t i = 0; i + length < count; i++)
        widths[i] = sorted[i + length] - sorted[i];
    double width =
        lower_median(widths, count - length) * (double)count / (double)(length * WINDOWS);
    double middle_half = sorted[count - 1 - count / 4] - sorted[count / 4];
    column->range = sorted[count - 1] - sorted[0];
    column->is_category = width == 0 && (middle_half == 0 || middle_half == column->range);
    if (width > 0)
        column->spread = WINDOWS_IN_DEVIATION * width;
    else
        column->spread = (column->is_category ? column->range : middle_half) / 2;
}

static void survey_columns(void *job, int64_t begin, int64_t end, int worker)
{
    const table_survey *survey = job;
    (void)worker;
    for (int64_t j = begin; j < end; j++) {
        column_survey *column = &survey->columns[j];
        double values[SURVEY_ROWS];
        for (int64_t row = 0; row < survey->sample->rows; row++) {
            values[column->count] = surveyed_value(survey, row, j);
            column->count += !isnan(values[column->count]);
        }
        if (column->count < 2)
            continue;
        sort_double(values, column->count);
        measure_levels(values, column);
        measure_spread(values, column);
    }
}

static spectral_status sample_distinct_rows(spectral_context *ctx, const spectral_matrix *table,
                                            spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *sample = NULL;
    duplicate_rows copies;
    int64_t count = table->columns < WIDE_COLUMNS ? SURVEY_ROWS : SURVEY_ROWS / 2;
    spectral_status status = sample_matrix(ctx, table, count, 0, &sample);
    if (!status)
        status = find_duplicate_rows(ctx, sample, &scratch, &copies);
    if (status)
        return status;
    return matrix_select_rows(ctx, sample, copies.first, copies.distinct, sample->type, out);
}

spectral_status survey_table(spectral_context *ctx, const spectral_matrix *table,
                             table_survey **out)
{
    OWNED spectral_matrix *sample = NULL;
    OWNED table_survey *survey = handle_create(ctx, sizeof *survey);
    if (!survey)
        return SPECTRAL_ERR_MEMORY;
    survey->columns = pool_zeros(&survey->handle.pool, table->columns, sizeof *survey->columns);
    if (!survey->columns)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = sample_distinct_rows(ctx, table, &sample);
    if (status)
        return status;
    survey->sample = handle_hold(&survey->handle, sample);
    survey->rows = table->rows;
    survey->unit = table->largest > 0 ? table->largest : 1;
    status = parallel_for(ctx, table->columns, 50 * (double)sample->rows, survey_columns, survey);
    if (!status)
        *out = handle_retain(survey);
    return status;
}
