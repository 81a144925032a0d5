#include "features/storage.h"

#include "metrics/geometry.h"
#include "neighbors/neighbors.h"

spectral_status sample_matrix(spectral_context *ctx, const spectral_matrix *matrix, int64_t count,
                              uint64_t seed, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    count = MIN(count, matrix->rows);
    int32_t *rows = spread_sample(&scratch, matrix->rows, count, seed);
    if (!rows)
        return SPECTRAL_ERR_MEMORY;
    return matrix_select_rows(ctx, matrix, rows, count, matrix->type, out);
}

typedef struct conversion {
    const spectral_matrix *from;
    spectral_matrix *to;
} conversion;

/* Gives the copy all that its source has beside the values. */
static spectral_status finish_copy(const conversion *work, spectral_matrix **out)
{
    const spectral_matrix *from = work->from;
    spectral_matrix *to = work->to;
    if (from->weights) {
        to->weights = pool_copy(&to->handle.pool, from->weights, from->rows, sizeof(double));
        if (!to->weights)
            return SPECTRAL_ERR_MEMORY;
    }
    to->names = handle_hold(&to->handle, from->names);
    to->has_gaps = from->has_gaps;
    to->largest = from->largest;
    *out = handle_retain(to);
    return SPECTRAL_OK;
}

static void count_nonzeros(void *job, int64_t begin, int64_t end, int worker)
{
    const conversion *work = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const void *values = row_values(work->from, row);
        int64_t count = 0;
        for (int64_t i = 0; i < row_length(work->from, row); i++)
            count += real_at(values, work->from->type, i) != 0;
        work->to->start[row] = count;
    }
}

static void write_nonzeros(void *job, int64_t begin, int64_t end, int worker)
{
    const conversion *work = job;
    const spectral_matrix *to = work->to;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const void *values = row_values(work->from, row);
        for (int64_t i = 0, entry = to->start[row]; entry < to->start[row + 1]; i++) {
            double value = real_at(values, work->from->type, i);
            to->column[entry] = (int32_t)entry_column(work->from, row, i);
            real_put(to->values, to->type, entry, value);
            entry += value != 0;
        }
    }
}

spectral_status copy_nonzeros(spectral_context *ctx, const spectral_matrix *rows,
                              spectral_type type, spectral_matrix **out)
{
    OWNED spectral_matrix *copy = NULL;
    spectral_status status = matrix_allocate_sparse(ctx, rows->rows, rows->columns, type, &copy);
    conversion work = {rows, copy};
    double nanos = 5 + mean_row_length(rows);
    if (!status)
        status = parallel_for(ctx, rows->rows, nanos, count_nonzeros, &work);
    if (!status)
        status = matrix_allocate_entries(copy);
    if (!status)
        status = parallel_for(ctx, rows->rows, 2 * nanos, write_nonzeros, &work);
    return status ? status : finish_copy(&work, out);
}

static void write_dense_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const conversion *work = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++)
        matrix_read_row(work->from, row, work->to->type, row_values(work->to, row));
}

static spectral_status copy_dense(spectral_context *ctx, const spectral_matrix *rows,
                                  spectral_matrix **out)
{
    OWNED spectral_matrix *copy = NULL;
    spectral_status status = matrix_allocate(ctx, rows->rows, rows->columns, rows->type, &copy);
    conversion work = {rows, copy};
    if (!status)
        status = parallel_for(ctx, rows->rows, 10 + (double)rows->columns, write_dense_rows, &work);
    return status ? status : finish_copy(&work, out);
}

spectral_status store_rows(spectral_context *ctx, const spectral_matrix *rows, row_storage storage,
                           spectral_matrix **out)
{
    if (storage == STORAGE_DENSE && rows->start)
        return copy_dense(ctx, rows, out);
    if (storage == STORAGE_SPARSE && !rows->start)
        return copy_nonzeros(ctx, rows, rows->type, out);
    *out = handle_retain(rows);
    return SPECTRAL_OK;
}

spectral_type narrowest_type(const spectral_matrix *rows)
{
    return rows->largest > 1e-20 && rows->largest < 1e20 ? SPECTRAL_FLOAT32 : rows->type;
}

void scale_to_unit_length(spectral_matrix *rows, int64_t row)
{
    void *values = row_values(rows, row);
    int64_t length = row_length(rows, row);
    double square = 0;
    for (int64_t i = 0; i < length; i++)
        square += real_at(values, rows->type, i) * real_at(values, rows->type, i);
    double factor = square > 0 ? 1 / sqrt(square) : 1;
    for (int64_t i = 0; i < length; i++)
        real_put(values, rows->type, i, real_at(values, rows->type, i) * factor);
}
