#include "features/columns.h"

#include "metrics/geometry.h"
#include "metrics/labels.h"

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

spectral_status measure_columns(pool *owner, const spectral_matrix *points, column_moments *out)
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
        if (status)
            return status;
        for (int64_t column = 0; column < columns; column++) {
            status = checkpoint_at(owner->ctx, column);
            if (status)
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
    if (!status)
        status = matrix_inspect(ctx, means, false);
    if (!status)
        *out = handle_retain(means);
    return status;
}
