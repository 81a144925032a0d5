/* Finding values that cannot be used. */
#include "data/matrix.h"
#include "data/texts.h"
#include "kernels/scan.h"

typedef struct value_stats {
    _Alignas(64) double largest;
    bool has_gaps;
} value_stats;

typedef struct inspection {
    const spectral_matrix *matrix;
    const scan_kernels *kernels;
    bool allow_gaps;
    value_stats *stats; /* one a worker */
} inspection;

static bool is_invalid(double value, bool allow_gaps)
{
    return allow_gaps ? isinf(value) : !isfinite(value);
}

/* Adds `count` values from the start of `row` to the statistics; false if any is not finite. */
static bool scan_run(const inspection *scan, int64_t row, int64_t count, value_stats *stats)
{
    const void *values = row_values(scan->matrix, row);
    double largest = scan->kernels->largest[scan->matrix->type](values, count);
    if (isfinite(largest))
        stats->largest = MAX(stats->largest, largest);
    return isfinite(largest);
}

static int64_t inspect_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const inspection *scan = job;
    const spectral_matrix *matrix = scan->matrix;
    value_stats *stats = &scan->stats[worker];
    if ((matrix->start || matrix->stride == matrix->columns) &&
        scan_run(scan, begin, row_start(matrix, end) - row_start(matrix, begin), stats))
        return end;

    for (int64_t row = begin; row < end; row++) {
        if (scan_run(scan, row, row_length(matrix, row), stats))
            continue;
        for (int64_t e = 0; e < row_length(matrix, row); e++) {
            double value = fabs(real_at(row_values(matrix, row), matrix->type, e));
            if (is_invalid(value, scan->allow_gaps))
                return row;
            stats->has_gaps |= isnan(value);
            stats->largest = MAX(value, stats->largest);
        }
    }
    return end;
}

static spectral_status refuse_row(spectral_context *ctx, const spectral_matrix *matrix, int64_t row,
                                  bool allow_gaps)
{
    int64_t e = row_start(matrix, row);
    while (!is_invalid(real_at(matrix->values, matrix->type, e), allow_gaps))
        e++;
    int64_t column = matrix->start ? matrix->column[e] : e - row_start(matrix, row);
    char name[MESSAGE_SIZE] = "";
    if (matrix->names)
        write_message(name, " (\"%.80s\")", text_at(matrix->names, column));
    return fail(ctx, SPECTRAL_ERR_DATA, "row %" PRId64 ", column %" PRId64 "%s is %s", row, column,
                name, isnan(real_at(matrix->values, matrix->type, e)) ? "NaN" : "infinite");
}

static spectral_status inspect(spectral_context *ctx, const spectral_matrix *matrix,
                               bool allow_gaps, value_stats *all)
{
    SCOPED pool scratch = scratch_open(ctx);
    inspection scan = {matrix, scan_kernels_for(ctx), allow_gaps,
                       pool_zeros(&scratch, parallel_workers(ctx), sizeof(value_stats))};
    if (!scan.stats)
        return SPECTRAL_ERR_MEMORY;
    int64_t faulty = 0;
    spectral_status status = parallel_find(ctx, matrix->rows, 0.1 + 0.3 * mean_row_length(matrix),
                                           inspect_rows, &scan, &faulty);
    if (status)
        return status;
    if (faulty < matrix->rows)
        return refuse_row(ctx, matrix, faulty, allow_gaps);
    for (int worker = 0; worker < parallel_workers(ctx); worker++) {
        all->largest = MAX(all->largest, scan.stats[worker].largest);
        all->has_gaps |= scan.stats[worker].has_gaps;
    }
    return SPECTRAL_OK;
}

spectral_status matrix_inspect(spectral_context *ctx, spectral_matrix *matrix, bool allow_gaps)
{
    value_stats all = {0};
    spectral_status status = inspect(ctx, matrix, allow_gaps, &all);
    matrix->largest = all.largest;
    matrix->has_gaps = all.has_gaps;
    return status;
}

spectral_status matrix_check_complete(spectral_context *ctx, const spectral_matrix *matrix)
{
    if (matrix->rows == 0 || matrix->columns == 0)
        return fail(ctx, SPECTRAL_ERR_DATA, "the data has no %s",
                    matrix->rows ? "columns" : "rows");
    value_stats all = {0};
    return matrix->has_gaps ? inspect(ctx, matrix, false, &all) : SPECTRAL_OK;
}
