/* Clusters leave a trace in a column: its density has a valley, or it depends on another column.
 * A column with neither has no structure. */
#include "features/structure.h"

#include "core/sort.h"

/* A column is tested against this many on each side, which keeps the cost linear. */
enum { BINS = 4, MISSING = BINS, PARTNERS = 64 };

/* Both in standard errors. They are high because each column has many tests. */
static const double VALLEY_DEPTH = 6.5;
static const double DEPENDENCE = 4.5;

typedef struct structure_search {
    const table_survey *survey;
    uint8_t *bins; /* for each column, the quartile of each sampled row */
} structure_search;

/* A window of m = √n sorted values has a width w, and ln w has a standard error of 1/√m. A valley
 * is a window that is wider, by VALLEY_DEPTH errors, than some window on each side of it. */
static bool has_valley(const double *sorted, int64_t count)
{
    int64_t length = (int64_t)sqrt((double)count);
    int64_t windows = count - length;
    double ratio = exp(VALLEY_DEPTH / sqrt((double)length));
    double narrowest_before[SURVEY_ROWS];
    double narrowest = INFINITY;
    for (int64_t i = 0; i < windows; i++) {
        narrowest_before[i] = narrowest;
        narrowest = MIN(narrowest, sorted[i + length] - sorted[i]);
    }
    narrowest = INFINITY;
    for (int64_t i = windows - 1; i >= 0; i--) {
        double width = sorted[i + length] - sorted[i];
        if (width > ratio * MAX(narrowest, narrowest_before[i]))
            return true;
        narrowest = MIN(narrowest, width);
    }
    return false;
}

/* Equal values share the bin of their middle rank. For the search of a valley they are spread
 * evenly over one step, so that the space between two levels is none. */
static void examine_column(const structure_search *search, int64_t j)
{
    const table_survey *survey = search->survey;
    column_survey *column = &survey->columns[j];
    uint8_t *bins = search->bins + j * survey->sample->rows;
    ranked order[SURVEY_ROWS];
    double spread_out[SURVEY_ROWS];
    int64_t count = 0;
    for (int64_t row = 0; row < survey->sample->rows; row++) {
        bins[row] = MISSING;
        order[count] = (ranked){surveyed_value(survey, row, j), row};
        count += !isnan(order[count].key);
    }
    sort_ranked(order, count);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order[end].key == order[first].key)
            end++;
        for (int64_t i = first; i < end; i++) {
            double place = ((double)(i - first) + 0.5) / (double)(end - first);
            spread_out[i] = order[i].key + column->step * (place - 0.5);
            bins[order[i].index] = (uint8_t)(BINS * (first + end) / (2 * count));
        }
    }
    sort_double(spread_out, count);
    column->has_structure = column->levels > 2 && has_valley(spread_out, count);
}

static void examine_columns(void *job, int64_t begin, int64_t end, int worker)
{
    (void)worker;
    for (int64_t column = begin; column < end; column++)
        examine_column(job, column);
}

typedef struct contingency {
    double cell[BINS + 1][BINS + 1];
    double margin[2][BINS];
    double total;
} contingency;

static contingency cross_columns(const uint8_t *a, const uint8_t *b, int64_t rows)
{
    contingency table = {0};
    for (int64_t row = 0; row < rows; row++)
        table.cell[a[row]][b[row]]++;
    for (int i = 0; i < BINS; i++)
        for (int j = 0; j < BINS; j++) {
            table.margin[0][i] += table.cell[i][j];
            table.margin[1][j] += table.cell[i][j];
            table.total += table.cell[i][j];
        }
    return table;
}

static int used_bins(const double *margin)
{
    int used = 0;
    for (int i = 0; i < BINS; i++)
        used += margin[i] > 0;
    return used;
}

static int highest_bin(const double *margin)
{
    int bin = BINS - 1;
    while (bin > 0 && margin[bin] == 0)
        bin--;
    return bin;
}

/* The G-test of independence: G = 2 Σ O ln(O / E) is chi-square with f degrees of freedom, and
 * ∛(G / f) is nearly normal, with mean 1 - v and variance v = 2 / 9f (Wilson and Hilferty). */
static bool shows_dependence(const contingency *table)
{
    int freedom = (used_bins(table->margin[0]) - 1) * (used_bins(table->margin[1]) - 1);
    if (table->total == 0 || freedom == 0)
        return false;
    double g = 0;
    for (int i = 0; i < BINS; i++)
        for (int j = 0; j < BINS; j++) {
            double expected = table->margin[0][i] * table->margin[1][j] / table->total;
            if (table->cell[i][j] > 0)
                g += 2 * table->cell[i][j] * log(table->cell[i][j] / expected);
        }
    double variance = 2.0 / (9 * freedom);
    return cbrt(g / freedom) > 1 - variance + DEPENDENCE * sqrt(variance);
}

static bool columns_depend(const structure_search *search, int64_t a, int64_t b)
{
    const column_survey *columns = search->survey->columns;
    int64_t rows = search->survey->sample->rows;
    contingency table = cross_columns(search->bins + a * rows, search->bins + b * rows, rows);
    /* The one-hot columns of a category exclude each other, whatever the category means. */
    bool one_hot = columns[a].levels == 2 && columns[b].levels == 2 &&
                   table.cell[highest_bin(table.margin[0])][highest_bin(table.margin[1])] == 0;
    return !one_hot && shows_dependence(&table);
}

static void find_dependence(void *job, int64_t begin, int64_t end, int worker)
{
    const structure_search *search = job;
    (void)worker;
    for (int64_t a = begin; a < end; a++) {
        column_survey *column = &search->survey->columns[a];
        int64_t last = MIN(a + PARTNERS, search->survey->sample->columns - 1);
        for (int64_t b = MAX(a - PARTNERS, 0); b <= last && !column->has_structure; b++)
            column->has_structure = b != a && columns_depend(search, a, b);
    }
}

spectral_status find_structure(spectral_context *ctx, table_survey *survey)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t rows = survey->sample->rows;
    int64_t columns = survey->sample->columns;
    structure_search search = {survey, pool_array(&scratch, rows * columns, 1)};
    if (!search.bins)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_for(ctx, columns, 60 * (double)rows, examine_columns, &search);
    if (!status)
        status = parallel_for(ctx, columns, (double)(MIN(columns, PARTNERS) * (rows + 200)),
                              find_dependence, &search);
    for (int64_t column = 0; column < columns; column++)
        survey->has_structure |= survey->columns[column].has_structure;
    return status;
}
