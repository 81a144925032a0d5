/* What columns hold: their moments, whether they share a unit, and whether they are amounts. */
#include "cluster/features.h"
#include "core/sort.h"
#include "metrics/labels.h"

enum { SAMPLE_ROWS = 256, WINDOWS = 20, MANY_COLUMNS = 16, ORDERED_COLUMNS = 8 };

/* Columns whose spreads differ by more than this hardly count in a distance. */
static const double UNIT_RATIO = 10;
/* A normal sample's deviation, in the median width of WINDOWS windows of equal counts. */
static const double WINDOWS_IN_DEVIATION = 6.3;

/* Rows differ in size if their lengths hold this share of all their variance. */
static const double SIZE_SHARE = 0.25;

typedef struct moment_pass {
    const spectral_matrix *points;
    const double *shift;
    double unit; /* keeps squares in range */
} moment_pass;

/* For each column: the weight of the stored values, that of the gaps, and the values' sum and sum
 * of squares. Then the rows' weight, and the number of gaps. */
enum { STORED, MISSING, SUM, SQUARES, MOMENTS };

static void sum_moments(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const moment_pass *pass = job;
    const spectral_matrix *points = pass->points;
    double *overall = sums + MOMENTS * points->columns;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const void *values = row_values(points, row);
        double weight = row_weight(points, row);
        overall[0] += weight;
        for (int64_t i = 0; i < row_length(points, row); i++) {
            int64_t column = entry_column(points, row, i);
            double *moments = sums + MOMENTS * column;
            double value = real_at(values, points->type, i) / pass->unit - pass->shift[column];
            if (isnan(value)) {
                moments[MISSING] += weight;
                overall[1]++;
                continue;
            }
            moments[STORED] += weight;
            moments[SUM] += weight * value;
            moments[SQUARES] += weight * value * value;
        }
    }
}

spectral_status measure_columns(pool *owner, const shard *own, const spectral_matrix *points,
                                column_moments *out)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    int64_t columns = points->columns;
    double *sums = pool_array(&scratch, MOMENTS * columns + 2, sizeof *sums);
    *out = (column_moments){pool_zeros(owner, columns, sizeof(double)),
                            pool_zeros(owner, columns, sizeof(double)), 0};
    if (!sums || !out->mean || !out->deviation)
        return SPECTRAL_ERR_MEMORY;

    /* The second round sums about the first one's means, so that nothing cancels. */
    moment_pass pass = {points, out->mean, points->largest > 0 ? points->largest : 1};
    for (int round = 0; round < 2; round++) {
        spectral_status status = parallel_sum(owner->ctx, points->rows, 2 * mean_row_length(points),
                                              sum_moments, &pass, MOMENTS * columns + 2, sums);
        if (status || (status = shard_sum(own, sums, MOMENTS * columns + 2)))
            return status;
        for (int64_t column = 0; column < columns; column++) {
            if ((status = checkpoint_at(owner->ctx, column)))
                return status;
            const double *moments = sums + MOMENTS * column;
            double zeros = points->start ? MAX(sums[MOMENTS * columns] - moments[STORED], 0) : 0;
            double weight = MAX(moments[STORED] + zeros, DBL_MIN);
            double shift = out->mean[column];
            double offset = (moments[SUM] - zeros * shift) / weight;
            double variance = (moments[SQUARES] + zeros * shift * shift) / weight - offset * offset;
            out->mean[column] += offset;
            out->deviation[column] = sqrt(MAX(variance, 0)) * pass.unit;
        }
    }
    for (int64_t column = 0; column < columns; column++) {
        out->mean[column] *= pass.unit;
        if (out->deviation[column] <= MAX(1e-14 * fabs(out->mean[column]), DBL_MIN))
            out->deviation[column] = 0;
    }
    out->gaps = (int64_t)sums[MOMENTS * columns + 1];
    return SPECTRAL_OK;
}

typedef struct mean_pass {
    const spectral_matrix *rows;
    const int64_t *starts;
    const int32_t *members;
    const double *fill;
    spectral_matrix *means;
} mean_pass;

static void average_clusters(void *job, int64_t begin, int64_t end, int worker)
{
    const mean_pass *pass = job;
    const spectral_matrix *rows = pass->rows;
    (void)worker;
    for (int64_t cluster = begin; cluster < end; cluster++) {
        double *mean = row_values(pass->means, cluster);
        double total = 0;
        for (int64_t i = pass->starts[cluster]; i < pass->starts[cluster + 1]; i++)
            total += row_weight(rows, pass->members[i]);
        for (int64_t j = 0; j < rows->columns; j++)
            mean[j] = total == 0 && pass->fill ? pass->fill[j] : 0;
        for (int64_t i = pass->starts[cluster]; i < pass->starts[cluster + 1]; i++) {
            int32_t row = pass->members[i];
            double share = row_weight(rows, row) / total;
            for (int64_t place = 0; place < row_length(rows, row); place++) {
                int64_t j = entry_column(rows, row, place);
                double value = real_at(row_values(rows, row), rows->type, place);
                mean[j] += share * (!isnan(value) ? value : pass->fill ? pass->fill[j] : 0);
            }
        }
    }
}

spectral_status cluster_means(spectral_context *ctx, const spectral_matrix *rows,
                              const int32_t *labels, int64_t count, const double *fill,
                              spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *means = NULL;
    int64_t *starts = pool_array(&scratch, count + 1, sizeof *starts);
    int32_t *members = pool_array(&scratch, rows->rows, sizeof *members);
    if (!starts || !members)
        return SPECTRAL_ERR_MEMORY;
    labels_group(labels, rows->rows, count, starts, members);
    double nanos =
        (double)rows->columns + 2 * (double)spectral_matrix_entries(rows) / (double)count;
    spectral_status status = matrix_allocate(ctx, count, rows->columns, SPECTRAL_FLOAT64, &means);
    if (!status)
        status = parallel_for(ctx, count, nanos, average_clusters,
                              &(mean_pass){rows, starts, members, fill, means});
    if (!status && !(status = matrix_inspect(ctx, means, false)))
        *out = handle_retain(means);
    return status;
}

typedef struct spread_pass {
    const spectral_matrix *sample;
    double *spread;
    double *range;
} spread_pass;

/* A column's spread is measured within its modes, by the usual width of a window of its sorted
 * values: neither outliers nor the distance between clusters then pass for a unit. */
static void measure_spreads(void *job, int64_t begin, int64_t end, int worker)
{
    const spread_pass *pass = job;
    (void)worker;
    for (int64_t column = begin; column < end; column++) {
        double values[SAMPLE_ROWS];
        int64_t count = 0;
        for (int64_t row = 0; row < pass->sample->rows; row++) {
            values[count] = spectral_matrix_at(pass->sample, row, column);
            count += !isnan(values[count]);
        }
        if (count < 2)
            continue;
        sort_double(values, count);
        double range = values[count - 1] - values[0];
        double middle_half = values[count - 1 - count / 4] - values[count / 4];
        int64_t step = MAX(count / WINDOWS, MIN(3, count - 1));
        int64_t windows = count - step;
        for (int64_t i = 0; i < windows; i++)
            values[i] = values[i + step] - values[i];
        int64_t median = (windows - 1) / 2;
        select_double(values, windows, median);
        double width = values[median] * (double)count / (double)(step * WINDOWS);
        /* Where most windows hold one value, the column has counts, or else marks a category. */
        bool marks = width == 0 && (middle_half == 0 || middle_half == range);
        pass->spread[column] =
            width > 0 ? WINDOWS_IN_DEVIATION * width : (marks ? range : middle_half) / 2;
        pass->range[column] = marks ? range : 0;
    }
}

/* Principal components fall from column to column, and their sizes are their meaning. */
static bool falls_in_order(const double *spread, int64_t columns)
{
    for (int64_t column = 1; column < columns; column++)
        if (spread[column] > 1.5 * spread[column - 1])
            return false;
    return columns >= ORDERED_COLUMNS && spread[1] > spread[0] / UNIT_RATIO &&
           spread[columns - 1] < spread[2] / 2;
}

static bool spreads_differ(double *spread, int64_t columns)
{
    if (falls_in_order(spread, columns))
        return false;
    sort_double(spread, columns);
    int64_t constant = 0;
    int64_t wide = 0;
    for (int64_t column = 0; column < columns; column++) {
        constant += spread[column] == 0;
        wide += spread[column] > spread[columns - 1] / 3;
    }
    int64_t varying = columns - constant;
    /* Where many columns share the widest spread, as pixels do, the narrow ones are quiet parts of
     * the same instrument. */
    if (varying < 2 || (wide >= MANY_COLUMNS && 5 * wide >= varying))
        return false;
    return spread[columns - 1] > UNIT_RATIO * spread[constant + (varying - 1) / 4];
}

spectral_status find_mixed_units(pool *owner, const shard *own, const spectral_matrix *points,
                                 double **ranges)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *sample = NULL;
    int64_t count = MIN(shard_total(own, points->rows), SAMPLE_ROWS);
    double *spread = pool_zeros(&scratch, points->columns, sizeof *spread);
    double *range = pool_zeros(&scratch, points->columns, sizeof *range);
    if (!spread || !range)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = sample_matrix(ctx, own, points, count, 0, &sample);
    if (!status)
        status = parallel_for(ctx, points->columns, 40 * (double)count, measure_spreads,
                              &(spread_pass){sample, spread, range});
    *ranges = !status && spreads_differ(spread, points->columns) ? pool_adopt(owner, range) : NULL;
    return status;
}

spectral_status rows_differ_in_size(spectral_context *ctx, const spectral_matrix *points,
                                    bool *differ)
{
    *differ = false;
    if (points->start || points->columns < MANY_COLUMNS || !(points->largest > 0))
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *sample = NULL;
    double *mean = pool_zeros(&scratch, points->columns, sizeof *mean);
    int64_t count = MIN(points->rows, SAMPLE_ROWS);
    spectral_status status =
        mean ? sample_matrix(ctx, NULL, points, count, 0, &sample) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    double mean_length = 0;
    double mean_square = 0;
    for (int64_t row = 0; row < count; row++) {
        double square = 0;
        for (int64_t j = 0; j < points->columns; j++) {
            double value = real_at(row_values(sample, row), sample->type, j) / points->largest;
            if (value < 0)
                return SPECTRAL_OK;
            mean[j] += value / (double)count;
            square += value * value;
        }
        mean_length += sqrt(square) / (double)count;
        mean_square += square / (double)count;
    }
    double variance = mean_square;
    for (int64_t j = 0; j < points->columns; j++)
        variance -= mean[j] * mean[j];
    *differ = mean_square - mean_length * mean_length > SIZE_SHARE * variance;
    return SPECTRAL_OK;
}
