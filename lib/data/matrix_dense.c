/* Dense matrices from the caller's arrays. */
#include "data/matrix.h"

/* Either one array with two strides, or one array a column. */
typedef struct dense_source {
    const void *values;
    int64_t row_stride;
    int64_t column_stride;
    const void *const *column_values;
    const spectral_matrix *to;
} dense_source;

enum { ROWS_AT_ONCE = 64 };

static inline __attribute__((always_inline)) void
gather_elements(const dense_source *from, int64_t begin, int64_t end, int64_t size)
{
    int64_t columns = from->to->columns;
    int64_t row_stride = from->row_stride;
    char *to = from->to->values;
    for (int64_t top = begin; top < end; top += ROWS_AT_ONCE)
        for (int64_t j = 0; j < columns; j++) {
            const char *column = from->column_values
                                     ? from->column_values[j]
                                     : (const char *)from->values + j * from->column_stride * size;
            for (int64_t i = top; i < MIN(top + ROWS_AT_ONCE, end); i++)
                memcpy(to + (i * columns + j) * size, column + i * row_stride * size, (size_t)size);
        }
}

static void gather_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const dense_source *from = job;
    const spectral_matrix *to = from->to;
    int64_t size = type_size(to->type);
    (void)worker;
    if (from->column_stride == 1 && from->row_stride == to->columns) {
        memcpy(row_values(to, begin), (const char *)from->values + begin * to->columns * size,
               (size_t)((end - begin) * to->columns * size));
        return;
    }
    if (size == 8)
        gather_elements(from, begin, end, 8);
    else if (size == 4)
        gather_elements(from, begin, end, 4);
    else if (size == 2)
        gather_elements(from, begin, end, 2);
    else
        gather_elements(from, begin, end, 1);
}

static spectral_status copy_dense(spectral_context *ctx, int64_t rows, int64_t columns,
                                  spectral_type type, dense_source from, bool allow_gaps,
                                  spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *matrix = NULL;
    spectral_status status = matrix_allocate_stored(ctx, rows, columns, type, &matrix);
    if (status)
        return status;
    from.to = matrix;
    int64_t grain = round_up(1 + (1 << 16) / (columns + 1), ROWS_AT_ONCE);
    status = parallel_ranges(ctx, rows, grain, (double)columns, gather_rows, &from);
    if (!status)
        status = matrix_inspect(ctx, matrix, allow_gaps);
    if (status)
        return status;
    *out = handle_retain(matrix);
    return SPECTRAL_OK;
}

spectral_status spectral_matrix_create(spectral_context *ctx, int64_t rows, int64_t columns,
                                       spectral_type type, const void *values,
                                       spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, values);
    dense_source from = {.values = values, .row_stride = columns, .column_stride = 1};
    return status ? status : copy_dense(ctx, rows, columns, type, from, false, out);
}

spectral_status spectral_matrix_create_with_gaps(spectral_context *ctx, int64_t rows,
                                                 int64_t columns, spectral_type type,
                                                 const void *values, spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, values);
    dense_source from = {.values = values, .row_stride = columns, .column_stride = 1};
    return status ? status : copy_dense(ctx, rows, columns, type, from, true, out);
}

spectral_status spectral_matrix_from_columns(spectral_context *ctx, int64_t rows, int64_t columns,
                                             spectral_type type, const void *const *column_values,
                                             spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, column_values);
    if (status)
        return status;
    for (int64_t j = 0; j < columns && columns <= INT32_MAX; j++)
        if (!column_values[j])
            return fail(ctx, SPECTRAL_ERR_ARGUMENT, "column %" PRId64 " is NULL", j);
    dense_source from = {.row_stride = 1, .column_values = column_values};
    return copy_dense(ctx, rows, columns, type, from, false, out);
}

static spectral_status view_dense(spectral_context *ctx, int64_t rows, int64_t columns,
                                  spectral_type type, dense_source from, bool allow_gaps,
                                  spectral_matrix **out)
{
    if (from.column_stride != 1 || from.row_stride < columns)
        return copy_dense(ctx, rows, columns, type, from, allow_gaps, out);
    OWNED spectral_matrix *matrix = NULL;
    spectral_status status = matrix_shell(ctx, rows, columns, type, &matrix);
    if (status)
        return status;
    matrix->values = (void *)from.values;
    matrix->stride = from.row_stride;
    status = matrix_inspect(ctx, matrix, allow_gaps);
    if (!status)
        *out = handle_retain(matrix);
    return status;
}

spectral_status spectral_matrix_view(spectral_context *ctx, int64_t rows, int64_t columns,
                                     spectral_type type, const void *values, int64_t row_stride,
                                     int64_t column_stride, spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, values);
    dense_source from = {
        .values = values, .row_stride = row_stride, .column_stride = column_stride};
    return status ? status : view_dense(ctx, rows, columns, type, from, false, out);
}

spectral_status spectral_matrix_view_with_gaps(spectral_context *ctx, int64_t rows, int64_t columns,
                                               spectral_type type, const void *values,
                                               int64_t row_stride, int64_t column_stride,
                                               spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, values);
    dense_source from = {
        .values = values, .row_stride = row_stride, .column_stride = column_stride};
    return status ? status : view_dense(ctx, rows, columns, type, from, true, out);
}
