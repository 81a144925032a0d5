/* Units differ if the widest column has over 10 times the spread of the lower quartile of the
 * columns, which then hardly count in a distance. Principal components and pixels are exempt. */
#include "features/units.h"

#include "core/sort.h"

enum { MANY_COLUMNS = 16, ORDERED_COLUMNS = 8 };

static const double UNIT_RATIO = 10;

/* Principal components fall from column to column, and their sizes are their meaning. */
static bool falls_in_order(const column_survey *columns, int64_t count)
{
    for (int64_t j = 1; j < count; j++)
        if (columns[j].spread > 1.5 * columns[j - 1].spread)
            return false;
    return count >= ORDERED_COLUMNS && columns[1].spread > columns[0].spread / UNIT_RATIO &&
           columns[count - 1].spread < columns[2].spread / 2;
}

/* Where many columns share the widest spread, as pixels do, the narrow ones are quiet parts of the
 * same instrument. */
static bool many_are_widest(const double *sorted_spreads, int64_t count)
{
    int64_t wide = MAX(MANY_COLUMNS, divide_up(count, 5));
    return wide <= count && sorted_spreads[count - wide] > sorted_spreads[count - 1] / 3;
}

spectral_status units_differ(spectral_context *ctx, const table_survey *survey, bool *differ)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t columns = survey->sample->columns;
    double *spreads = pool_array(&scratch, columns, sizeof *spreads);
    if (!spreads)
        return SPECTRAL_ERR_MEMORY;
    int64_t count = 0;
    for (int64_t j = 0; j < columns; j++)
        if (survey->columns[j].spread > 0)
            spreads[count++] = survey->columns[j].spread;
    spectral_status status = parallel_sort_double(ctx, spreads, count);
    *differ = count > 1 && spreads[count - 1] > UNIT_RATIO * spreads[(count - 1) / 4] &&
              !falls_in_order(survey->columns, columns) && !many_are_widest(spreads, count);
    return status;
}

void standard_factors(int64_t columns, double *deviations)
{
    for (int64_t j = 0; j < columns; j++)
        deviations[j] = deviations[j] > 0 ? 1 / deviations[j] : 1;
}

/* A column is divided by its deviation, and a category by its range. A column without structure is
 * divided by no less than the widest column with structure, so that noise is never magnified. */
void unit_factors(const table_survey *survey, double *deviations)
{
    int64_t columns = survey->sample->columns;
    double widest = 0;
    for (int64_t j = 0; j < columns; j++) {
        const column_survey *column = &survey->columns[j];
        if (column->is_category)
            deviations[j] = MAX(deviations[j], column->range * survey->unit);
        if (column->has_structure)
            widest = MAX(widest, deviations[j]);
    }
    for (int64_t j = 0; j < columns; j++)
        if (!survey->columns[j].has_structure)
            deviations[j] = MAX(deviations[j], widest);
    standard_factors(columns, deviations);
}
