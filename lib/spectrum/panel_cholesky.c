#include "spectrum/panel_cholesky.h"

#include "core/core.h"
#include "kernels/gemm.h"

enum { PANEL_ROWS = 48, TASK_COLUMNS = 128 };

/* Rows from `first` on, of which the square on the diagonal is factored already. */
typedef struct panel {
    const spectral_context *ctx;
    double *a;
    int64_t n, stride, first, rows;
} panel;

/* Subtracts what the finished rows account for in some columns. R⁻ᵀ is zero above its diagonal. */
static void update_columns(const panel *work, int64_t begin, int64_t end)
{
    const int64_t skipped = CLAMP(begin - work->n, 0, work->first);
    const double *above = work->a + skipped * work->stride;
    if (skipped < work->first)
        gemm_serial(work->ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_TN, work->rows, end - begin,
                                       work->first - skipped, -1, above + work->first, work->stride,
                                       above + begin, work->stride, 1,
                                       work->a + work->first * work->stride + begin, work->stride});
}

/* The columns are counted from the right of the diagonal square. */
static void finish_columns(void *job, int64_t begin, int64_t end, int worker)
{
    const panel *work = job;
    double *corner = work->a + work->first * (work->stride + 1);
    (void)worker;
    update_columns(work, work->first + work->rows + begin, work->first + work->rows + end);
    for (int64_t i = 0; i < work->rows; i++) {
        double *restrict row = corner + i * work->stride + work->rows;
        for (int64_t k = 0; k < i; k++) {
            const double *restrict above = corner + k * work->stride + work->rows;
            const double factor = corner[k * work->stride + i];
            for (int64_t j = begin; j < end; j++)
                row[j] -= factor * above[j];
        }
        const double scale = 1 / corner[i * (work->stride + 1)];
        for (int64_t j = begin; j < end; j++)
            row[j] *= scale;
    }
}

spectral_status panel_cholesky(spectral_context *ctx, double *a, int64_t n, int64_t stride,
                               bool invert)
{
    spectral_status status = SPECTRAL_OK;
    for (int64_t first = 0; first < n && !status; first += PANEL_ROWS) {
        panel work = {ctx, a, n, stride, first, MIN(n - first, PANEL_ROWS)};
        const int64_t end = first + work.rows;
        for (int64_t i = first; i < end; i++) {
            memset(a + i * stride, 0, (size_t)first * sizeof *a);
            if (invert) {
                memset(a + i * stride + n, 0, (size_t)n * sizeof *a);
                a[i * stride + n + i] = 1;
            }
        }
        update_columns(&work, first, end);
        if (!dense_cholesky(ctx, a + first * (stride + 1), work.rows, stride, 0))
            return fail(ctx, SPECTRAL_ERR_DATA, "the kernel matrix is not positive definite");
        status = parallel_ranges(ctx, invert ? n : n - end, TASK_COLUMNS, 500 + 2 * (double)first,
                                 finish_columns, &work);
    }
    return status;
}

typedef struct solving {
    const spectral_context *ctx;
    const double *r;
    int64_t n, stride;
    double *rows;
} solving;

static void solve_range(void *job, int64_t begin, int64_t end, int worker)
{
    const solving *work = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        dense_cholesky_solve(work->ctx, work->r, work->n, work->stride, work->rows + i * work->n);
}

spectral_status cholesky_solve_rows(spectral_context *ctx, const double *r, int64_t n,
                                    int64_t stride, double *rows, int64_t count)
{
    return parallel_for(ctx, count, (double)(n * n) / 2, solve_range,
                        &(solving){ctx, r, n, stride, rows});
}
