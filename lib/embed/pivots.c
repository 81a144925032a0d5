/* Labels by column-pivoted QR (Damle, Minden and Ying): pick the k rows that span the most, turn
 * the axes as near to them as a rotation can, and give each row the axis that it lies along. */
#include "embed/pivots.h"

#include "eigen/dense.h"
#include "kernels/gemm.h"

typedef struct pivoting {
    const spectral_matrix *rows;
    int64_t count;    /* of the pivots */
    double *pivots;   /* the chosen rows */
    double *axes;     /* orthonormal, first as Gram-Schmidt leaves them */
    double *residual; /* each row's squared length outside the axes' span */
    int32_t *labels;
} pivoting;

static double along(const spectral_matrix *rows, int64_t row, const double *axis)
{
    const void *values = row_values(rows, row);
    double sum = 0;
    for (int64_t j = 0; j < rows->columns; j++)
        sum += real_at(values, rows->type, j) * axis[j];
    return sum;
}

static void update_residuals(void *job, int64_t begin, int64_t end, int worker)
{
    const pivoting *work = job;
    const spectral_matrix *rows = work->rows;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        if (work->count) {
            double length = along(rows, row, work->axes + (work->count - 1) * rows->columns);
            work->residual[row] -= length * length;
            continue;
        }
        for (int64_t j = 0; j < rows->columns; j++) {
            double value = real_at(row_values(rows, row), rows->type, j);
            work->residual[row] += value * value;
        }
    }
}

static void add_pivot(pivoting *work, int64_t row)
{
    int64_t width = work->rows->columns;
    double *axis = work->axes + work->count * width;
    matrix_read_row(work->rows, row, SPECTRAL_FLOAT64, work->pivots + work->count * width);
    matrix_read_row(work->rows, row, SPECTRAL_FLOAT64, axis);
    for (int64_t earlier = 0; earlier < work->count; earlier++) {
        double length = along(work->rows, row, work->axes + earlier * width);
        for (int64_t j = 0; j < width; j++)
            axis[j] -= length * work->axes[earlier * width + j];
    }
    for (int64_t j = 0; j < width; j++)
        axis[j] /= sqrt(work->residual[row]);
    work->count++;
}

static spectral_status choose_pivots(spectral_context *ctx, pivoting *work, int64_t k)
{
    int64_t n = work->rows->rows;
    double floor = 0;
    while (work->count < k) {
        spectral_status status =
            parallel_for(ctx, n, 2 + (double)work->rows->columns, update_residuals, work);
        if (status)
            return status;
        int64_t best = 0;
        for (int64_t row = 1; row < n; row++)
            best = work->residual[row] > work->residual[best] ? row : best;
        if (work->residual[best] <= floor)
            break;
        floor = MAX(floor, 1e-12 * work->residual[best]);
        add_pivot(work, best);
    }
    return SPECTRAL_OK;
}

/* The orthonormal axes nearest to the pivots P are (P Pᵀ)^-½ P. */
static spectral_status align_axes(spectral_context *ctx, pivoting *work)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t count = work->count;
    int64_t width = work->rows->columns;
    double *gram = pool_array(&scratch, count * count, sizeof *gram);
    double *values = pool_array(&scratch, count, sizeof *values);
    double *turned = pool_array(&scratch, count * width, sizeof *turned);
    if (!gram || !values || !turned)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        gemm_parallel(ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_NT, count, count, width, 1, work->pivots,
                                   width, work->pivots, width, 0, gram, count});
    if (!status)
        status = dense_eigenpairs(ctx, gram, count, count, count, values, gram, count);
    if (!status)
        status = gemm_parallel(ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_TN, count, width, count, 1, gram,
                                            count, work->pivots, width, 0, turned, width});
    if (status)
        return status;
    for (int64_t i = 0; i < count * width; i++)
        turned[i] /= sqrt(MAX(values[i / width], DBL_EPSILON * values[count - 1]));
    return gemm_parallel(ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_NN, count, width, count, 1, gram,
                                      count, turned, width, 0, work->axes, width});
}

static void label_range(void *job, int64_t begin, int64_t end, int worker)
{
    const pivoting *work = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        double best = 0;
        work->labels[row] = 0;
        for (int32_t axis = 0; axis < work->count; axis++) {
            double length = fabs(along(work->rows, row, work->axes + axis * work->rows->columns));
            work->labels[row] = length > best ? axis : work->labels[row];
            best = MAX(best, length);
        }
    }
}

spectral_status label_by_pivots(spectral_context *ctx, const spectral_matrix *rows, int64_t k,
                                int32_t *labels)
{
    SCOPED pool scratch = scratch_open(ctx);
    k = MIN(k, rows->columns);
    pivoting work = {rows,
                     0,
                     pool_array(&scratch, k * rows->columns, sizeof(double)),
                     pool_array(&scratch, k * rows->columns, sizeof(double)),
                     pool_zeros(&scratch, rows->rows, sizeof(double)),
                     labels};
    if (!work.pivots || !work.axes || !work.residual)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = choose_pivots(ctx, &work, k);
    if (!status && work.count)
        status = align_axes(ctx, &work);
    if (status)
        return status;
    return parallel_for(ctx, rows->rows, (double)(k * rows->columns), label_range, &work);
}
