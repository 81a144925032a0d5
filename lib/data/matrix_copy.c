/* Copies of a matrix: in another type, of some rows, or into the caller's arrays. */
#include "data/matrix.h"
#include "data/uneven.h"

static inline __attribute__((always_inline)) void expand_values(void *to, spectral_type to_type,
                                                                const void *from,
                                                                spectral_type from_type,
                                                                int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        real_put(to, to_type, i, compact_at(from, from_type, i));
}

void convert_reals(void *to, spectral_type to_type, const void *from, spectral_type from_type,
                   int64_t count)
{
    if (to_type == from_type)
        memcpy(to, from, (size_t)(count * type_size(to_type)));
    else if (from_type == SPECTRAL_FLOAT16)
        expand_values(to, to_type, from, SPECTRAL_FLOAT16, count);
    else if (from_type == SPECTRAL_BFLOAT16)
        expand_values(to, to_type, from, SPECTRAL_BFLOAT16, count);
    else if (from_type == SPECTRAL_INT8)
        expand_values(to, to_type, from, SPECTRAL_INT8, count);
    else if (from_type == SPECTRAL_UINT8)
        expand_values(to, to_type, from, SPECTRAL_UINT8, count);
    else if (to_type == SPECTRAL_FLOAT32)
        for (int64_t i = 0; i < count; i++)
            ((float *)to)[i] = (float)((const double *)from)[i];
    else
        for (int64_t i = 0; i < count; i++)
            ((double *)to)[i] = ((const float *)from)[i];
}

void matrix_read_row(const spectral_matrix *matrix, int64_t row, spectral_type type, void *values)
{
    if (!matrix->start) {
        convert_reals(values, type, row_values(matrix, row), matrix->type, matrix->columns);
        return;
    }
    memset(values, 0, (size_t)(matrix->columns * type_size(type)));
    for (int64_t e = matrix->start[row]; e < matrix->start[row + 1]; e++)
        real_put(values, type, matrix->column[e], real_at(matrix->values, matrix->type, e));
}

typedef struct row_copy {
    const spectral_matrix *from;
    const int32_t *rows;
    const spectral_matrix *to;
} row_copy;

static void copy_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const row_copy *copy = job;
    const spectral_matrix *from = copy->from;
    const spectral_matrix *to = copy->to;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        int64_t row = copy->rows ? copy->rows[i] : i;
        if (!to->start) {
            matrix_read_row(from, row, to->type, row_values(to, i));
            continue;
        }
        int64_t length = row_length(from, row);
        convert_reals(row_values(to, i), to->type, row_values(from, row), from->type, length);
        memcpy(to->column + to->start[i], from->column + from->start[row],
               (size_t)length * sizeof *to->column);
    }
}

static spectral_status copy_into(spectral_context *ctx, const spectral_matrix *from,
                                 const int32_t *rows, const spectral_matrix *to)
{
    row_copy copy = {from, rows, to};
    return parallel_for(ctx, to->rows, 10 + 0.5 * mean_row_length(to), copy_rows, &copy);
}

static spectral_status copy_as(spectral_context *ctx, const spectral_matrix *matrix,
                               const int32_t *rows, int64_t count, spectral_type type,
                               spectral_matrix **out)
{
    OWNED spectral_matrix *copy = NULL;
    spectral_status status = matrix->start
                                 ? matrix_allocate_sparse(ctx, count, matrix->columns, type, &copy)
                                 : matrix_allocate_stored(ctx, count, matrix->columns, type, &copy);
    if (!status && matrix->start) {
        for (int64_t i = 0; i < count; i++)
            copy->start[i] = row_length(matrix, rows ? rows[i] : i);
        status = matrix_allocate_entries(copy);
    }
    if (!status)
        status = copy_into(ctx, matrix, rows, copy);
    if (status)
        return status;

    if (matrix->weights) {
        double *weights = pool_array(&copy->handle.pool, count, sizeof *weights);
        if (!weights)
            return SPECTRAL_ERR_MEMORY;
        for (int64_t i = 0; i < count; i++)
            weights[i] = matrix->weights[rows ? rows[i] : i];
        copy->weights = weights;
    }
    copy->names = handle_hold(&copy->handle, matrix->names);
    copy->has_gaps = matrix->has_gaps;
    copy->largest = matrix->largest;
    *out = handle_retain(copy);
    return SPECTRAL_OK;
}

spectral_status matrix_select_rows(spectral_context *ctx, const spectral_matrix *matrix,
                                   const int32_t *rows, int64_t count, spectral_type type,
                                   spectral_matrix **out)
{
    return copy_as(ctx, matrix, rows, count, working_type(type), out);
}

spectral_status matrix_copy_rows(spectral_context *ctx, const spectral_matrix *matrix,
                                 const int32_t *rows, int64_t count, spectral_matrix **out)
{
    return copy_as(ctx, matrix, rows, count, matrix->type, out);
}

spectral_status matrix_expand(spectral_context *ctx, const spectral_matrix *matrix,
                              spectral_matrix **out)
{
    if (is_compact(matrix->type))
        return copy_as(ctx, matrix, NULL, matrix->rows, SPECTRAL_FLOAT32, out);
    *out = handle_retain(matrix);
    return SPECTRAL_OK;
}

spectral_status spectral_matrix_read(spectral_context *ctx, const spectral_matrix *matrix,
                                     spectral_type type, void *values)
{
    spectral_status status = CHECK_POINTERS(ctx, matrix, values);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *target = NULL;
    status = matrix_shell(ctx, matrix->rows, matrix->columns, type, &target);
    if (status)
        return status;
    if (is_compact(type) && type != matrix->type)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "a matrix is read as SPECTRAL_FLOAT32, as SPECTRAL_FLOAT64 or in its own type, "
                    "not as the type %d",
                    type);
    target->values = values;
    return copy_into(ctx, matrix, NULL, target);
}

typedef struct csr_output {
    const spectral_matrix *from;
    int64_t *starts;
    int32_t *columns;
    double *values;
} csr_output;

static void write_csr_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const csr_output *to = job;
    const spectral_matrix *from = to->from;
    int64_t first = from->start[begin];
    int64_t entries = from->start[end] - first;
    (void)worker;
    memcpy(to->starts + begin + 1, from->start + begin + 1,
           (size_t)(end - begin) * sizeof(int64_t));
    memcpy(to->columns + first, from->column + first, (size_t)entries * sizeof(int32_t));
    convert_reals(to->values + first, SPECTRAL_FLOAT64,
                  (const char *)from->values + first * type_size(from->type), from->type, entries);
}

spectral_status spectral_matrix_read_csr(spectral_context *ctx, const spectral_matrix *matrix,
                                         int64_t *row_starts, int32_t *column_indices,
                                         double *values)
{
    spectral_status status = CHECK_POINTERS(ctx, matrix, row_starts, column_indices, values);
    if (status)
        return status;
    if (!matrix->start)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the matrix is dense: use spectral_matrix_read()");
    SCOPED pool scratch = scratch_open(ctx);
    csr_output output = {matrix, row_starts, column_indices, values};
    row_starts[0] = 0;
    return parallel_uneven(ctx, matrix->start, matrix->rows, 2, write_csr_rows, &output);
}

typedef struct row_spread {
    const spectral_matrix *from;
    const int32_t *source;
    spectral_matrix *to;
} row_spread;

static void spread_row_range(void *job, int64_t begin, int64_t end, int worker)
{
    const row_spread *spread = job;
    size_t bytes = (size_t)(spread->to->columns * type_size(spread->to->type));
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        int64_t source = spread->source ? spread->source[row] : row;
        if (source < 0)
            memset(row_values(spread->to, row), 0, bytes);
        else
            matrix_read_row(spread->from, source, spread->to->type, row_values(spread->to, row));
    }
}

spectral_status matrix_spread_rows(spectral_context *ctx, const spectral_matrix *matrix,
                                   const int32_t *source, int64_t rows, spectral_matrix **out)
{
    OWNED spectral_matrix *made = NULL;
    spectral_status status = matrix_allocate(ctx, rows, matrix->columns, matrix->type, &made);
    if (!status)
        status = parallel_for(ctx, rows, 10 + (double)matrix->columns, spread_row_range,
                              &(row_spread){matrix, source, made});
    if (!status)
        status = matrix_inspect(ctx, made, false);
    if (!status)
        *out = handle_retain(made);
    return status;
}
