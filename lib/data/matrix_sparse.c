/* Sparse matrices from the caller's CSR arrays. */
#include "core/sort.h"
#include "data/matrix.h"

typedef struct csr_input {
    spectral_type index_type;
    const void *starts;
    const void *columns;
    const char *values;
    bool borrow;
    spectral_matrix *to;
    atomic_bool unsorted;
    int64_t longest;
    uint64_t *keys; /* `longest` for each worker */
} csr_input;

static int64_t input_start(const csr_input *input, int64_t row)
{
    return index_at(input->starts, input->index_type, row);
}

static spectral_status check_starts(spectral_context *ctx, csr_input *input)
{
    for (int64_t row = 0; row <= input->to->rows; row++) {
        int64_t start = input_start(input, row);
        int64_t before = row ? input_start(input, row - 1) : 0;
        if (start < before || (row == 0 && start != 0) || start - before > INT32_MAX)
            return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                        "row start %" PRId64 " is %" PRId64 ", but starts rise from 0", row, start);
        input->longest = MAX(input->longest, start - before);
    }
    return SPECTRAL_OK;
}

/* The first entry of the row whose column is outside the matrix, or -1. */
static int64_t check_row(csr_input *input, int64_t row)
{
    int64_t before = -1;
    bool sorted = true;
    for (int64_t e = input_start(input, row), end = input_start(input, row + 1); e < end; e++) {
        int64_t column = index_at(input->columns, input->index_type, e);
        if (column < 0 || column >= input->to->columns)
            return e;
        sorted &= column > before;
        before = column;
    }
    if (!sorted && !atomic_load_explicit(&input->unsorted, memory_order_relaxed))
        atomic_store(&input->unsorted, true);
    return -1;
}

static int64_t check_rows(void *job, int64_t begin, int64_t end, int worker)
{
    (void)worker;
    while (begin < end && check_row(job, begin) < 0)
        begin++;
    return begin;
}

/* Sorts each row and sums its repeats. Before the entries exist, it only counts them. */
static void merge_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const csr_input *input = job;
    const spectral_matrix *to = input->to;
    uint64_t *keys = input->keys + worker * input->longest;
    for (int64_t row = begin; row < end; row++) {
        int64_t first = input_start(input, row);
        int64_t length = input_start(input, row + 1) - first;
        for (int64_t e = 0; e < length; e++)
            keys[e] = (uint64_t)index_at(input->columns, input->index_type, first + e) << 32 | e;
        sort_uint64(keys, length);

        int64_t distinct = 0;
        double sum = 0;
        for (int64_t e = 0; e < length; e++) {
            sum += real_at(input->values, to->type, first + (uint32_t)keys[e]);
            if (e + 1 < length && keys[e + 1] >> 32 == keys[e] >> 32)
                continue;
            if (to->column) {
                to->column[to->start[row] + distinct] = (int32_t)(keys[e] >> 32);
                real_put(to->values, to->type, to->start[row] + distinct, sum);
            }
            distinct++;
            sum = 0;
        }
        if (!to->column)
            to->start[row] = distinct;
    }
}

static spectral_status take_unsorted(spectral_context *ctx, csr_input *input, double row_nanos)
{
    SCOPED pool scratch = scratch_open(ctx);
    input->keys = pool_array(&scratch, parallel_workers(ctx) * input->longest, sizeof *input->keys);
    if (!input->keys)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_for(ctx, input->to->rows, 10 * row_nanos, merge_rows, input);
    if (status || (status = matrix_allocate_entries(input->to)))
        return status;
    return parallel_for(ctx, input->to->rows, 10 * row_nanos, merge_rows, input);
}

/* Fills whichever of the columns and the values are not borrowed. */
static void copy_entries(void *job, int64_t begin, int64_t end, int worker)
{
    const csr_input *input = job;
    const spectral_matrix *to = input->to;
    int64_t size = type_size(to->type);
    (void)worker;
    if (to->column != input->columns)
        for (int64_t e = begin; e < end; e++)
            to->column[e] = (int32_t)index_at(input->columns, input->index_type, e);
    if (to->values != input->values)
        memcpy((char *)to->values + begin * size, input->values + begin * size,
               (size_t)((end - begin) * size));
}

static void copy_starts(void *job, int64_t begin, int64_t end, int worker)
{
    const csr_input *input = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++)
        input->to->start[row] = input_start(input, row);
}

static spectral_status take_sorted(spectral_context *ctx, csr_input *input)
{
    spectral_matrix *to = input->to;
    spectral_status status = parallel_for(ctx, to->rows + 1, 1, copy_starts, input);
    if (status)
        return status;
    int64_t entries = to->start[to->rows];
    bool all_borrowed = input->borrow && input->index_type == SPECTRAL_INT32;
    to->column = all_borrowed ? (int32_t *)input->columns
                              : pool_array(&to->handle.pool, entries, sizeof *to->column);
    to->values = input->borrow ? (void *)input->values
                               : pool_array(&to->handle.pool, entries, type_size(to->type));
    if (!to->column || !to->values)
        return SPECTRAL_ERR_MEMORY;
    return all_borrowed ? SPECTRAL_OK : parallel_for(ctx, entries, 1, copy_entries, input);
}

static spectral_status take_csr(spectral_context *ctx, int64_t rows, int64_t columns,
                                spectral_type type, csr_input *input, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    if (input->index_type != SPECTRAL_INT32 && input->index_type != SPECTRAL_INT64)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "indices are SPECTRAL_INT32 or SPECTRAL_INT64, not the type %d",
                    input->index_type);
    OWNED spectral_matrix *matrix = NULL;
    spectral_status status = matrix_allocate_sparse(ctx, rows, columns, type, &matrix);
    input->to = matrix;
    if (status || (status = check_starts(ctx, input)))
        return status;

    int64_t faulty = 0;
    double row_nanos = 15 + (double)input_start(input, rows) / (double)MAX(rows, 1);
    status = parallel_find(ctx, rows, row_nanos, check_rows, input, &faulty);
    if (status)
        return status;
    if (faulty < rows)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "row %" PRId64 " names column %" PRId64 ", but there are %" PRId64 " columns",
                    faulty, index_at(input->columns, input->index_type, check_row(input, faulty)),
                    columns);

    status = input->unsorted ? take_unsorted(ctx, input, row_nanos) : take_sorted(ctx, input);
    if (status || (status = matrix_inspect(ctx, matrix, false)))
        return status;
    *out = handle_retain(matrix);
    return SPECTRAL_OK;
}

spectral_status spectral_matrix_create_csr(spectral_context *ctx, int64_t rows, int64_t columns,
                                           spectral_type index_type, const void *row_starts,
                                           const void *column_indices, spectral_type type,
                                           const void *values, spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, row_starts, column_indices, values);
    csr_input input = {index_type, row_starts, column_indices, values, .borrow = false};
    return status ? status : take_csr(ctx, rows, columns, type, &input, out);
}

spectral_status spectral_matrix_view_csr(spectral_context *ctx, int64_t rows, int64_t columns,
                                         spectral_type index_type, const void *row_starts,
                                         const void *column_indices, spectral_type type,
                                         const void *values, spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, row_starts, column_indices, values);
    csr_input input = {index_type, row_starts, column_indices, values, .borrow = true};
    return status ? status : take_csr(ctx, rows, columns, type, &input, out);
}
