/* Allocating, sharing and reading matrices. */
#include "data/matrix.h"

#include "data/texts.h"

static const double LEAST_WEIGHT = 1e-15;
static const double GREATEST_WEIGHT = 1e15;

spectral_status check_value_type(spectral_context *ctx, spectral_type type)
{
    if (type == SPECTRAL_FLOAT32 || type == SPECTRAL_FLOAT64 ||
        (is_compact(type) && type < ELEMENT_TYPES))
        return SPECTRAL_OK;
    return fail(
        ctx, SPECTRAL_ERR_ARGUMENT,
        "values are SPECTRAL_FLOAT32, FLOAT64, FLOAT16, BFLOAT16, INT8 or UINT8, not the type %d",
        type);
}

spectral_status matrix_shell(spectral_context *ctx, int64_t rows, int64_t columns,
                             spectral_type type, spectral_matrix **out)
{
    spectral_status status = check_value_type(ctx, type);
    if (status)
        return status;
    if (rows < 0 || columns < 0)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "a matrix cannot be %" PRId64 " by %" PRId64, rows,
                    columns);
    if (rows > INT32_MAX || columns > INT32_MAX)
        return fail(ctx, SPECTRAL_ERR_LIMIT,
                    "a matrix of %" PRId64 " by %" PRId64 " is past the limit of %d a side", rows,
                    columns, INT32_MAX);
    spectral_matrix *matrix = handle_create(ctx, sizeof *matrix);
    if (!matrix)
        return SPECTRAL_ERR_MEMORY;
    matrix->rows = rows;
    matrix->columns = columns;
    matrix->stride = columns;
    matrix->type = type;
    matrix->largest = NAN;
    *out = matrix;
    return SPECTRAL_OK;
}

spectral_status matrix_allocate_stored(spectral_context *ctx, int64_t rows, int64_t columns,
                                       spectral_type type, spectral_matrix **out)
{
    OWNED spectral_matrix *matrix = NULL;
    spectral_status status = matrix_shell(ctx, rows, columns, type, &matrix);
    if (status)
        return status;
    status = memory_require(ctx, (double)(rows * columns) * (double)type_size(type),
                            "a dense matrix of %" PRId64 " by %" PRId64, rows, columns);
    if (status)
        return status;
    matrix->values = pool_array(&matrix->handle.pool, rows * columns, type_size(type));
    if (!matrix->values)
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(matrix);
    return SPECTRAL_OK;
}

spectral_status matrix_allocate(spectral_context *ctx, int64_t rows, int64_t columns,
                                spectral_type type, spectral_matrix **out)
{
    return matrix_allocate_stored(ctx, rows, columns, working_type(type), out);
}

spectral_status matrix_allocate_sparse(spectral_context *ctx, int64_t rows, int64_t columns,
                                       spectral_type type, spectral_matrix **out)
{
    OWNED spectral_matrix *matrix = NULL;
    spectral_status status = matrix_shell(ctx, rows, columns, type, &matrix);
    if (status)
        return status;
    matrix->type = working_type(type);
    matrix->start = pool_zeros(&matrix->handle.pool, rows + 1, sizeof *matrix->start);
    if (!matrix->start)
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(matrix);
    return SPECTRAL_OK;
}

spectral_status matrix_allocate_entries(spectral_matrix *matrix)
{
    pool *owner = &matrix->handle.pool;
    int64_t entries = counts_to_starts(matrix->start, matrix->rows);
    spectral_status status =
        memory_require(owner->ctx, (double)entries * (double)(4 + type_size(matrix->type)),
                       "a sparse matrix of %" PRId64 " entries", entries);
    if (status)
        return status;
    matrix->column = pool_array(owner, entries, sizeof *matrix->column);
    matrix->values = pool_array(owner, entries, type_size(matrix->type));
    return matrix->column && matrix->values ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

spectral_status matrix_alias(spectral_context *ctx, const spectral_matrix *matrix,
                             spectral_matrix **out)
{
    spectral_matrix *alias = handle_create(ctx, sizeof *alias);
    if (!alias)
        return SPECTRAL_ERR_MEMORY;
    handle_copy_fields(alias, matrix, sizeof *matrix);
    handle_hold(&alias->handle, matrix);
    *out = alias;
    return SPECTRAL_OK;
}

spectral_status spectral_matrix_with_column_names(spectral_context *ctx,
                                                  const spectral_matrix *matrix,
                                                  const spectral_texts *names,
                                                  spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, matrix, names);
    if (status)
        return status;
    if (names->count != matrix->columns)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "there are %" PRId64 " names for %" PRId64 " columns", names->count,
                    matrix->columns);
    status = matrix_alias(ctx, matrix, out);
    if (!status)
        (*out)->names = handle_hold(&(*out)->handle, names);
    return status;
}

static spectral_status count_positive_weights(spectral_context *ctx, const double *weights,
                                              int64_t rows, int64_t *count)
{
    for (int64_t row = 0; row < rows; row++) {
        if (weights[row] != 0 && !(weights[row] >= LEAST_WEIGHT && weights[row] <= GREATEST_WEIGHT))
            return fail(ctx, SPECTRAL_ERR_DATA,
                        "the weight of row %" PRId64
                        " is %g, but weights are 0, or from 1e-15 to 1e15",
                        row, weights[row]);
        *count += weights[row] != 0;
    }
    if (*count == 0 && rows > 0)
        return fail(ctx, SPECTRAL_ERR_DATA, "every weight is zero");
    return SPECTRAL_OK;
}

static spectral_status set_zero_weights_aside(spectral_matrix *matrix, double *weights)
{
    int32_t *order = pool_array(&matrix->handle.pool, matrix->rows, sizeof *order);
    if (!order)
        return SPECTRAL_ERR_MEMORY;
    int32_t *next[] = {order, order + matrix->counted};
    for (int32_t row = 0; row < matrix->rows; row++) {
        *next[weights[row] == 0]++ = row;
        weights[row] = MAX(weights[row], LEAST_WEIGHT);
    }
    matrix->by_weight = order;
    return SPECTRAL_OK;
}

spectral_status spectral_matrix_with_weights(spectral_context *ctx, const spectral_matrix *matrix,
                                             const double *weights, spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, matrix, weights);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *alias = NULL;
    int64_t counted = 0;
    status = count_positive_weights(ctx, weights, matrix->rows, &counted);
    if (!status)
        status = matrix_alias(ctx, matrix, &alias);
    if (status)
        return status;
    double *copy = pool_array(&alias->handle.pool, matrix->rows, sizeof *weights);
    if (!copy)
        return SPECTRAL_ERR_MEMORY;
    alias->weights = copy;
    alias->by_weight = NULL;
    alias->counted = counted;
    status = parallel_copy(ctx, copy, weights, matrix->rows * (int64_t)sizeof *weights);
    if (!status && counted < matrix->rows)
        status = set_zero_weights_aside(alias, copy);
    if (!status)
        *out = handle_retain(alias);
    return status;
}

void spectral_matrix_free(spectral_matrix *matrix)
{
    handle_release(matrix);
}

int64_t spectral_matrix_rows(const spectral_matrix *matrix)
{
    return matrix->rows;
}

int64_t spectral_matrix_columns(const spectral_matrix *matrix)
{
    return matrix->columns;
}

spectral_type spectral_matrix_type(const spectral_matrix *matrix)
{
    return matrix->type;
}

int32_t spectral_matrix_is_sparse(const spectral_matrix *matrix)
{
    return matrix->start != NULL;
}

int64_t spectral_matrix_entries(const spectral_matrix *matrix)
{
    return matrix->start ? matrix->start[matrix->rows] : matrix->rows * matrix->columns;
}

const spectral_texts *spectral_matrix_column_names(const spectral_matrix *matrix)
{
    return matrix->names;
}

double spectral_matrix_at(const spectral_matrix *matrix, int64_t row, int64_t column)
{
    if (row < 0 || row >= matrix->rows || column < 0 || column >= matrix->columns)
        return NAN;
    if (!matrix->start)
        return real_at(matrix->values, matrix->type, row * matrix->stride + column);
    int64_t low = matrix->start[row];
    int64_t high = matrix->start[row + 1];
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (matrix->column[middle] == column)
            return real_at(matrix->values, matrix->type, middle);
        if (matrix->column[middle] < column)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}
