/* Finding values that cannot be used. */
#include "data/matrix.h"
#include "data/texts.h"
#include "kernels/scan.h"

typedef struct findings {
    _Alignas(64) double largest;
    bool has_gaps;
} findings;

typedef struct inspection {
    const spectral_matrix *matrix;
    const scan_kernels *kernels;
    bool allow_gaps;
    findings *found; /* one a worker */
} inspection;

static bool is_fault(double value, bool allow_gaps)
{
    return allow_gaps ? isinf(value) : !isfinite(value);
}

/* Adds `count` values from the start of `row` to the findings; false if any is not finite. */
static bool take_run(const inspection *look, int64_t row, int64_t count, findings *found)
{
    const void *values = row_values(look->matrix, row);
    double largest = look->kernels->largest[look->matrix->type](values, count);
    if (isfinite(largest))
        found->largest = MAX(found->largest, largest);
    return isfinite(largest);
}

static int64_t inspect_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const inspection *look = job;
    const spectral_matrix *matrix = look->matrix;
    findings *found = &look->found[worker];
    if ((matrix->start || matrix->stride == matrix->columns) &&
        take_run(look, begin, row_start(matrix, end) - row_start(matrix, begin), found))
        return end;

    for (int64_t row = begin; row < end; row++) {
        if (take_run(look, row, row_length(matrix, row), found))
            continue;
        for (int64_t e = 0; e < row_length(matrix, row); e++) {
            double value = fabs(real_at(row_values(matrix, row), matrix->type, e));
            if (is_fault(value, look->allow_gaps))
                return row;
            found->has_gaps |= isnan(value);
            found->largest = MAX(value, found->largest);
        }
    }
    return end;
}

static spectral_status refuse_row(spectral_context *ctx, const spectral_matrix *matrix, int64_t row,
                                  bool allow_gaps)
{
    int64_t e = row_start(matrix, row);
    while (!is_fault(real_at(matrix->values, matrix->type, e), allow_gaps))
        e++;
    int64_t column = matrix->start ? matrix->column[e] : e - row_start(matrix, row);
    char name[MESSAGE_SIZE] = "";
    if (matrix->names)
        write_message(name, " (\"%.80s\")", text_at(matrix->names, column));
    return fail(ctx, SPECTRAL_ERR_DATA, "row %" PRId64 ", column %" PRId64 "%s is %s", row, column,
                name, isnan(real_at(matrix->values, matrix->type, e)) ? "NaN" : "infinite");
}

static spectral_status inspect(spectral_context *ctx, const spectral_matrix *matrix,
                               bool allow_gaps, findings *all)
{
    SCOPED pool scratch = scratch_open(ctx);
    inspection look = {matrix, scan_kernels_for(ctx), allow_gaps,
                       pool_zeros(&scratch, parallel_workers(ctx), sizeof(findings))};
    if (!look.found)
        return SPECTRAL_ERR_MEMORY;
    int64_t faulty = 0;
    spectral_status status = parallel_find(ctx, matrix->rows, 0.1 + 0.3 * mean_row_length(matrix),
                                           inspect_rows, &look, &faulty);
    if (status)
        return status;
    if (faulty < matrix->rows)
        return refuse_row(ctx, matrix, faulty, allow_gaps);
    for (int worker = 0; worker < parallel_workers(ctx); worker++) {
        all->largest = MAX(all->largest, look.found[worker].largest);
        all->has_gaps |= look.found[worker].has_gaps;
    }
    return SPECTRAL_OK;
}

spectral_status matrix_inspect(spectral_context *ctx, spectral_matrix *matrix, bool allow_gaps)
{
    findings all = {0};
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
    findings all = {0};
    return matrix->has_gaps ? inspect(ctx, matrix, false, &all) : SPECTRAL_OK;
}
