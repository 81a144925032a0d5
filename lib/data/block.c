#include "data/block.h"

enum { CACHED_BYTES = 2 << 20 };

sparse_step sparse_step_of(sparse_step_kind kind, const sparse_rows *a, const block *x,
                           const block *y)
{
    return (sparse_step){.kind = kind,
                         .rows = a->rows,
                         .start = a->start,
                         .column = a->column,
                         .values = a->values,
                         .value_type = a->type,
                         .width = x->width,
                         .x = x->values,
                         .y = y->values,
                         .prefetch = x->rows * x->width * type_size(x->type) > CACHED_BYTES};
}

typedef struct stepping {
    const sparse_step *step;
    const int64_t *member_start;
    void (*kernel)(const sparse_step *step, int64_t begin, int64_t end);
    int64_t row_bytes;
} stepping;

static void step_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const stepping *run = job;
    (void)worker;
    if (!run->member_start) {
        run->kernel(run->step, begin, end);
        return;
    }
    memset((char *)run->step->coarse + begin * run->row_bytes, 0,
           (size_t)((end - begin) * run->row_bytes));
    run->kernel(run->step, run->member_start[begin], run->member_start[end]);
}

spectral_status sparse_step_run(spectral_context *ctx, const sparse_step *step, spectral_type type,
                                const sparse_rows *groups)
{
    const sparse_kernels *kernels = sparse_kernels_for(ctx);
    stepping run = {step, groups ? groups->start : NULL,
                    type == SPECTRAL_FLOAT32 ? kernels->step_float : kernels->step_double,
                    step->width * type_size(type)};
    int64_t count = groups ? groups->rows : step->rows;
    double nanos = (double)(step->start[step->rows] + 5 * step->rows) * (double)run.row_bytes / 64;
    return parallel_for(ctx, count, nanos / (double)MAX(count, 1), step_rows, &run);
}

spectral_status sparse_multiply(spectral_context *ctx, const sparse_rows *a, const block *x,
                                const block *y)
{
    sparse_step step = sparse_step_of(SPARSE_MULTIPLY, a, x, y);
    return sparse_step_run(ctx, &step, x->type, NULL);
}

spectral_status block_to_matrix(spectral_context *ctx, const block *vectors, int64_t columns,
                                spectral_matrix **out)
{
    OWNED spectral_matrix *matrix = NULL;
    spectral_status status = matrix_shell(ctx, vectors->rows, columns, vectors->type, &matrix);
    if (status)
        return status;
    matrix->values = pool_adopt(&matrix->handle.pool, vectors->values);
    matrix->stride = vectors->width;
    status = matrix_inspect(ctx, matrix, false);
    if (!status)
        *out = handle_retain(matrix);
    return status;
}
