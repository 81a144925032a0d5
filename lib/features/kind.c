/* The columns are an inventory of things if there are 128 or more, or if there are 16 or more and
 * none is nearly always nonzero, as an age or a price would be. An inventory holds
 *   documents, if under 5% of it is nonzero and a row has under 100 entries;
 *   counts or amounts, if under a third is nonzero;
 *   counts, if it has whole numbers without a ceiling, and the rows' totals vary.
 * All else is a table. */
#include "features/kind.h"

#include "features/storage.h"
#include "metrics/geometry.h"

enum { SAMPLE_ROWS = 512, WIDE_COLUMNS = 128, FEWEST_COLUMNS = 16, DOCUMENT_ENTRIES = 100 };

static const double NEARLY_ALWAYS = 0.99;
static const double SPARSE_SHARE = 1.0 / 3;
static const double DOCUMENT_SHARE = 0.05;
/* Pixels and ratings have a ceiling: more than this share of the rows reach the largest value. */
static const double CEILING_SHARE = 0.02;
/* Totals vary if their deviation is more than this share of their mean. */
static const double DEPTH_VARIATION = 0.25;

/* Sums over the sample. Those of a narrow matrix go on with each column's nonzeros and gaps. */
enum { NONZEROS, NOT_WHOLE, ROWS_AT_LARGEST, TOTALS, SQUARED_TOTALS, COLUMN_NONZEROS };

static void tally_rows(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const spectral_matrix *sample = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const void *values = row_values(sample, row);
        double total = 0;
        int64_t nonzeros = 0;
        bool whole = true;
        bool at_largest = false;
        for (int64_t i = 0; i < row_length(sample, row); i++) {
            double value = real_at(values, sample->type, i);
            if (value != 0 && sample->columns < WIDE_COLUMNS)
                sums[COLUMN_NONZEROS + entry_column(sample, row, i)]++;
            if (value == 0 || isnan(value))
                continue;
            nonzeros++;
            total += value;
            whole = whole && value > 0 && value < 0x1p53 && value == (double)(int64_t)value;
            at_largest |= value == sample->largest;
        }
        sums[NONZEROS] += (double)nonzeros;
        sums[NOT_WHOLE] += !whole;
        sums[ROWS_AT_LARGEST] += at_largest;
        sums[TOTALS] += total;
        sums[SQUARED_TOTALS] += total * total;
    }
}

static bool is_inventory(const spectral_matrix *sample, const double *sums)
{
    if (sample->columns >= WIDE_COLUMNS)
        return true;
    for (int64_t column = 0; column < sample->columns; column++)
        if (sums[COLUMN_NONZEROS + column] >= NEARLY_ALWAYS * (double)sample->rows)
            return false;
    return sample->columns >= FEWEST_COLUMNS;
}

static bool depths_vary_freely(double rows, const double *sums)
{
    double mean = sums[TOTALS] / rows;
    double variance = sums[SQUARED_TOTALS] / rows - mean * mean;
    return sums[ROWS_AT_LARGEST] <= MAX(CEILING_SHARE * rows, 1) &&
           variance > DEPTH_VARIATION * DEPTH_VARIATION * mean * mean;
}

spectral_status summarize_data(spectral_context *ctx, const spectral_matrix *rows,
                               data_summary *out)
{
    OWNED spectral_matrix *sample = NULL;
    double sums[COLUMN_NONZEROS + WIDE_COLUMNS];
    spectral_status status = sample_matrix(ctx, rows, SAMPLE_ROWS, 0, &sample);
    if (!status)
        status = matrix_inspect(ctx, sample, true);
    if (!status)
        status = parallel_sum(ctx, sample->rows, 5 + 2 * mean_row_length(sample), tally_rows,
                              sample, COUNT_OF(sums), sums);
    if (status)
        return status;

    *out = (data_summary){KIND_TABLE, .whole = sums[NOT_WHOLE] == 0};
    if (!is_inventory(sample, sums))
        return SPECTRAL_OK;
    double entries = sums[NONZEROS] / (double)sample->rows;
    double share = entries / (double)sample->columns;
    out->mostly_zeros = share < SPARSE_SHARE;
    if (share < DOCUMENT_SHARE && entries < DOCUMENT_ENTRIES)
        out->kind = KIND_DOCUMENTS;
    else if (out->mostly_zeros)
        out->kind = out->whole ? KIND_COUNTS : KIND_AMOUNTS;
    else if (out->whole && depths_vary_freely((double)sample->rows, sums))
        out->kind = KIND_COUNTS;
    return SPECTRAL_OK;
}
