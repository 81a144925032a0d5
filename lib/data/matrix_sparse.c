/* Sparse matrices from the caller's CSR arrays. CSC arrays are read as those of the transpose. */
#include "core/sort.h"
#include "data/matrix.h"
#include "data/uneven.h"

/* A longer row is sorted by all threads, since one task would take too long. */
enum { LONG_ROW = 1 << 18 };

typedef struct csr_input {
    spectral_type index_type;
    const void *starts;
    const void *columns;
    spectral_type type;
    const char *values; /* NULL for ones */
    bool borrow;
    bool by_column;
    int64_t first; /* where a slice starts; `columns` and `values` are moved there */
    spectral_matrix *to;
    atomic_bool unsorted;
    uint64_t *keys; /* each entry's column << 32 | its place in its row */
} csr_input;

static int64_t input_start(const csr_input *input, int64_t row)
{
    return index_at(input->starts, input->index_type, row) - input->first;
}

/* What the caller calls a row of `to`, and a column of it. */
static const char *line_name(const csr_input *input)
{
    return input->by_column ? "column" : "row";
}

static const char *place_name(const csr_input *input)
{
    return input->by_column ? "row" : "column";
}

/* The matrix has the input's starts until its entries are made. */
static spectral_status take_starts(spectral_context *ctx, csr_input *input)
{
    int64_t first = index_at(input->starts, input->index_type, 0);
    for (int64_t row = 0, before = first; row <= input->to->rows; row++) {
        int64_t start = index_at(input->starts, input->index_type, row);
        if (start < 0 || start < before || start - before > INT32_MAX || start > PTRDIFF_MAX / 8)
            return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                        "%s start %" PRId64 " is %" PRId64 ", but starts rise from 0 or more",
                        line_name(input), row, start);
        input->to->start[row] = start - first;
        before = start;
        spectral_status status = checkpoint_at(ctx, row);
        if (status)
            return status;
    }
    input->first = first;
    input->columns = (const char *)input->columns + first * type_size(input->index_type);
    if (input->values)
        input->values += first * type_size(input->type);
    return SPECTRAL_OK;
}

static int64_t input_column(const csr_input *input, int64_t entry)
{
    return index_at(input->columns, input->index_type, entry);
}

/* Finds an entry outside the matrix, and sets `unsorted` if the column index fails to rise anywhere
 * but at the start of a row. */
static int64_t check_entries(void *job, int64_t begin, int64_t end, int worker)
{
    csr_input *input = job;
    const spectral_matrix *to = input->to;
    int64_t descents = 0;
    (void)worker;
    for (int64_t e = begin, before = begin ? input_column(input, begin - 1) : -1; e < end; e++) {
        int64_t column = input_column(input, e);
        if ((uint64_t)column >= (uint64_t)to->columns)
            return e;
        descents += column <= before;
        before = column;
    }
    for (int64_t row = item_holding(to->start, to->rows, begin); to->start[row] < end; row++) {
        int64_t e = to->start[row];
        descents -= e >= MAX(begin, 1) && e < to->start[row + 1] &&
                    input_column(input, e) <= input_column(input, e - 1);
    }
    if (descents)
        atomic_store(&input->unsorted, true);
    return end;
}

static void sort_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const csr_input *input = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        int64_t first = input->to->start[row];
        int64_t length = row_length(input->to, row);
        for (int64_t e = 0; e < length; e++)
            input->keys[first + e] = (uint64_t)input_column(input, first + e) << 32 | e;
        if (length <= LONG_ROW)
            sort_uint64(input->keys + first, length);
    }
}

/* Sums each row's repeats. Before the entries exist, it only counts them. */
static void merge_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const csr_input *input = job;
    const spectral_matrix *to = input->to;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        int64_t first = input_start(input, row);
        int64_t length = input_start(input, row + 1) - first;
        const uint64_t *keys = input->keys + first;
        int64_t distinct = 0;
        double sum = 0;
        for (int64_t e = 0; e < length; e++) {
            bool is_last = e + 1 == length || keys[e + 1] >> 32 != keys[e] >> 32;
            if (to->column) {
                sum += input->values
                           ? real_at(input->values, input->type, first + (uint32_t)keys[e])
                           : 1;
                to->column[to->start[row] + distinct] = (int32_t)(keys[e] >> 32);
                real_put(to->values, to->type, to->start[row] + distinct, sum);
            }
            distinct += is_last;
            sum = is_last ? 0 : sum;
        }
        if (!to->column)
            to->start[row] = distinct;
    }
}

static spectral_status take_unsorted(spectral_context *ctx, csr_input *input)
{
    SCOPED pool scratch = scratch_open(ctx);
    spectral_matrix *to = input->to;
    double row_nanos = 10 + 2 * mean_row_length(to);
    input->keys = pool_array(&scratch, to->start[to->rows], sizeof *input->keys);
    if (!input->keys)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_uneven(ctx, to->start, to->rows, 15, sort_rows, input);
    for (int64_t row = 0; !status && row < to->rows; row++)
        if (row_length(to, row) > LONG_ROW)
            status = parallel_sort_uint64(ctx, input->keys + to->start[row], row_length(to, row));
    if (!status)
        status = parallel_for(ctx, to->rows, row_nanos, merge_rows, input);
    if (!status)
        status = matrix_allocate_entries(to);
    if (status)
        return status;
    return parallel_uneven(ctx, to->start, to->rows, 4, merge_rows, input);
}

/* Fills whichever of the columns and the values are not borrowed. */
static void copy_entries(void *job, int64_t begin, int64_t end, int worker)
{
    const csr_input *input = job;
    const spectral_matrix *to = input->to;
    (void)worker;
    if (to->column != input->columns)
        for (int64_t e = begin; e < end; e++)
            to->column[e] = (int32_t)input_column(input, e);
    if (!input->values)
        for (int64_t e = begin; e < end; e++)
            real_put(to->values, to->type, e, 1);
    else if (to->values != input->values)
        convert_reals((char *)to->values + begin * type_size(to->type), to->type,
                      input->values + begin * type_size(input->type), input->type, end - begin);
}

static spectral_status take_sorted(spectral_context *ctx, csr_input *input)
{
    spectral_matrix *to = input->to;
    int64_t entries = to->start[to->rows];
    bool borrows_columns = input->borrow && input->index_type == SPECTRAL_INT32;
    bool borrows_values = input->borrow && input->values && input->type == to->type;
    to->column = borrows_columns ? (int32_t *)input->columns
                                 : pool_array(&to->handle.pool, entries, sizeof *to->column);
    to->values = borrows_values ? (void *)input->values
                                : pool_array(&to->handle.pool, entries, type_size(to->type));
    if (!to->column || !to->values)
        return SPECTRAL_ERR_MEMORY;
    return borrows_columns && borrows_values ? SPECTRAL_OK
                                             : parallel_for(ctx, entries, 1, copy_entries, input);
}

/* The values are not yet inspected. */
static spectral_status take_lines(spectral_context *ctx, int64_t rows, int64_t columns,
                                  csr_input *input, spectral_matrix **out)
{
    if (input->index_type != SPECTRAL_INT32 && input->index_type != SPECTRAL_INT64)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "indices are SPECTRAL_INT32 or SPECTRAL_INT64, not the type %d",
                    input->index_type);
    OWNED spectral_matrix *matrix = NULL;
    spectral_status status = matrix_allocate_sparse(ctx, rows, columns, input->type, &matrix);
    input->to = matrix;
    if (!status)
        status = take_starts(ctx, input);
    if (status)
        return status;

    int64_t faulty = 0;
    status = parallel_find(ctx, matrix->start[rows], 1, check_entries, input, &faulty);
    if (status)
        return status;
    if (faulty < matrix->start[rows])
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "%s %" PRId64 " names %s %" PRId64 ", but there are %" PRId64 " %ss",
                    line_name(input), item_holding(matrix->start, rows, faulty), place_name(input),
                    input_column(input, faulty), columns, place_name(input));

    status = input->unsorted ? take_unsorted(ctx, input) : take_sorted(ctx, input);
    if (!status)
        *out = handle_retain(matrix);
    return status;
}

static spectral_status take_sparse(spectral_context *ctx, int64_t rows, int64_t columns,
                                   csr_input *input, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *lines = NULL;
    OWNED spectral_matrix *transposed = NULL;
    bool by_column = input->by_column;
    spectral_status status =
        take_lines(ctx, by_column ? columns : rows, by_column ? rows : columns, input, &lines);
    if (!status && by_column)
        status = matrix_transpose(ctx, lines, &transposed);
    spectral_matrix *matrix = by_column ? transposed : lines;
    if (!status)
        status = matrix_inspect(ctx, matrix, false);
    if (!status)
        *out = handle_retain(matrix);
    return status;
}

spectral_status spectral_matrix_create_csr(spectral_context *ctx, int64_t rows, int64_t columns,
                                           spectral_type index_type, const void *row_starts,
                                           const void *column_indices, spectral_type type,
                                           const void *values, spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, row_starts, column_indices);
    csr_input input = {index_type, row_starts, column_indices, type, values, .borrow = false};
    return status ? status : take_sparse(ctx, rows, columns, &input, out);
}

spectral_status spectral_matrix_view_csr(spectral_context *ctx, int64_t rows, int64_t columns,
                                         spectral_type index_type, const void *row_starts,
                                         const void *column_indices, spectral_type type,
                                         const void *values, spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, row_starts, column_indices);
    csr_input input = {index_type, row_starts, column_indices, type, values, .borrow = true};
    return status ? status : take_sparse(ctx, rows, columns, &input, out);
}

spectral_status spectral_matrix_create_csc(spectral_context *ctx, int64_t rows, int64_t columns,
                                           spectral_type index_type, const void *column_starts,
                                           const void *row_indices, spectral_type type,
                                           const void *values, spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, column_starts, row_indices);
    csr_input input = {index_type, column_starts,  row_indices,      type,
                       values,     .borrow = true, .by_column = true};
    return status ? status : take_sparse(ctx, rows, columns, &input, out);
}
