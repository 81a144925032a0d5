/* Operators that are not Laplacians: a symmetric matrix, and the caller's own. */
#include "laplacian/operator.h"

#include "kernels/gemm.h"
#include "metrics/mirror.h"

/* `*exact` tells whether there is not even rounding noise. */
static spectral_status check_symmetric(spectral_context *ctx, const spectral_matrix *matrix,
                                       bool *exact)
{
    int64_t place[2];
    spectral_status status = find_asymmetry(ctx, matrix, 0, 0, place);
    *exact = place[0] < 0;
    double noise = (matrix->type == SPECTRAL_FLOAT64 ? 1e-10 : 1e-5) * matrix->largest;
    if (!status && !*exact)
        status = find_asymmetry(ctx, matrix, noise, 0, place);
    if (status || place[0] < 0)
        return status;
    int64_t row = place[0];
    int64_t column = place[1];
    return fail(ctx, SPECTRAL_ERR_DATA,
                "the operator is not symmetric: row %" PRId64 ", column %" PRId64
                " is %.12g, but row %" PRId64 ", column %" PRId64 " is %.12g",
                row, column, spectral_matrix_at(matrix, row, column), column, row,
                spectral_matrix_at(matrix, column, row));
}

typedef struct averaging {
    const spectral_matrix *given;
    const spectral_matrix *mean;
} averaging;

/* An entry whose mirror image is 0, and so perhaps not stored, is all noise. */
static void average_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const averaging *work = job;
    const spectral_matrix *mean = work->mean;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        double *row = row_values(mean, i);
        for (int64_t e = 0; e < row_length(mean, i); e++) {
            int64_t j = mean->start ? mean->column[mean->start[i] + e] : e;
            double mirror = spectral_matrix_at(work->given, j, i);
            row[e] = row[e] != 0 && mirror != 0 ? (row[e] + mirror) / 2 : 0;
        }
    }
}

/* A copy in double, unless the matrix serves as it is. No residual could get under a skew part. */
static spectral_status prepare_matrix(spectral_context *ctx, const spectral_matrix *matrix,
                                      spectral_matrix **copy)
{
    bool exact = false;
    spectral_status status = check_symmetric(ctx, matrix, &exact);
    if (status || (exact && (matrix->start || matrix->type == SPECTRAL_FLOAT64)))
        return status;
    status = matrix_select_rows(ctx, matrix, NULL, matrix->rows, SPECTRAL_FLOAT64, copy);
    if (status || exact)
        return status;
    return parallel_for(ctx, matrix->rows, 5 + 10 * mean_row_length(matrix), average_rows,
                        &(averaging){matrix, *copy});
}

/* Squares of an operator's values must neither overflow nor vanish. */
static spectral_status check_scale(spectral_context *ctx, double largest)
{
    if (largest == 0 || (largest >= 1e-100 && largest <= 1e100))
        return SPECTRAL_OK;
    return fail(ctx, SPECTRAL_ERR_LIMIT,
                "the largest entry is %g; scale it to within 1e-100 to 1e100", largest);
}

typedef struct matrix_operator {
    spectral_operator op;
    const spectral_matrix *matrix;
} matrix_operator;

static spectral_status multiply_matrix(spectral_context *ctx, const spectral_operator *op,
                                       const block *x, const block *y)
{
    const spectral_matrix *matrix = ((const matrix_operator *)op)->matrix;
    if (matrix->start) {
        sparse_rows rows = sparse_rows_of(matrix);
        return sparse_multiply(ctx, &rows, x, y);
    }
    return gemm_parallel(ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_NN, op->n, x->width, op->n, 1,
                                      matrix->values, matrix->stride, x->values, x->width, 0,
                                      y->values, y->width});
}

static spectral_status fill_matrix(spectral_context *ctx, const spectral_operator *op,
                                   double *entries)
{
    return spectral_matrix_read(ctx, ((const matrix_operator *)op)->matrix, SPECTRAL_FLOAT64,
                                entries);
}

spectral_status spectral_operator_from_matrix(spectral_context *ctx, const spectral_matrix *matrix,
                                              spectral_operator **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, matrix);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    if (matrix->rows != matrix->columns)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "an operator is square, but the matrix is %" PRId64 " by %" PRId64,
                    matrix->rows, matrix->columns);
    OWNED spectral_matrix *copy = NULL;
    status = matrix_check_complete(ctx, matrix);
    if (!status)
        status = check_scale(ctx, matrix->largest);
    if (!status)
        status = prepare_matrix(ctx, matrix, &copy);
    if (status)
        return status;

    matrix_operator *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    made->matrix = handle_hold(&made->op.handle, copy ? copy : matrix);
    made->op.n = matrix->rows;
    made->op.sparse = matrix->start ? made->matrix : NULL;
    made->op.multiply = multiply_matrix;
    made->op.fill = fill_matrix;
    made->op.product_nanos =
        (matrix->start ? 1 : 0.4) * (double)(spectral_matrix_entries(matrix) + matrix->rows);
    made->op.upper_bound = NAN;
    *out = &made->op;
    return SPECTRAL_OK;
}

typedef struct callers_operator {
    spectral_operator op;
    spectral_multiply_fn *multiply;
    spectral_multiply_fn *precondition;
    void *user;
} callers_operator;

static spectral_status call_back(spectral_context *ctx, const spectral_operator *op,
                                 spectral_multiply_fn *function, const char *role, const block *x,
                                 const block *y)
{
    int32_t result = function(((const callers_operator *)op)->user, x->width, x->values, y->values);
    if (result)
        return fail(ctx, SPECTRAL_ERR_CALLBACK, "the operator's %s callback returned %d", role,
                    result);
    spectral_matrix product = {.rows = y->rows,
                               .columns = y->width,
                               .type = y->type,
                               .values = y->values,
                               .stride = y->width};
    spectral_status status = matrix_inspect(ctx, &product, false);
    if (status == SPECTRAL_ERR_DATA)
        return fail(ctx, SPECTRAL_ERR_CALLBACK, "in the result of the operator's %s callback, %s",
                    role, ctx->error);
    return status;
}

static spectral_status multiply_callers(spectral_context *ctx, const spectral_operator *op,
                                        const block *x, const block *y)
{
    return call_back(ctx, op, ((const callers_operator *)op)->multiply, "multiply", x, y);
}

static spectral_status precondition_callers(spectral_context *ctx, const spectral_operator *op,
                                            const block *x, const block *y)
{
    return call_back(ctx, op, ((const callers_operator *)op)->precondition, "precondition", x, y);
}

spectral_status operator_fill_by_products(spectral_context *ctx, const spectral_operator *op,
                                          double *entries)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t n = op->n;
    block units = block_allocate(&scratch, n, MIN(n, 64), SPECTRAL_FLOAT64);
    block image = block_allocate(&scratch, n, MIN(n, 64), SPECTRAL_FLOAT64);
    if (!units.values || !image.values)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t left = 0; left < n; left += units.width) {
        int64_t count = MIN(units.width, n - left);
        for (int64_t j = 0; j < count; j++)
            ((double *)block_row(&units, left + j))[j] = 1;
        spectral_status status = op->multiply(ctx, op, &units, &image);
        if (status)
            return status;
        memset(block_row(&units, left), 0, (size_t)(count * units.width) * sizeof(double));
        for (int64_t i = 0; i < n; i++)
            memcpy(entries + i * n + left, block_row(&image, i), (size_t)count * sizeof(double));
    }
    spectral_matrix whole = {
        .rows = n, .columns = n, .type = SPECTRAL_FLOAT64, .values = entries, .stride = n};
    spectral_status status = matrix_inspect(ctx, &whole, false);
    return status ? status : check_symmetric(ctx, &whole, &(bool){0});
}

spectral_status spectral_operator_create(spectral_context *ctx, int64_t n,
                                         spectral_multiply_fn *multiply,
                                         spectral_multiply_fn *precondition, void *user,
                                         spectral_operator **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out);
    if (status)
        return status;
    if (!multiply)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "an operator needs a multiply callback");
    if (n < 1 || n > INT32_MAX)
        return fail(ctx, n < 1 ? SPECTRAL_ERR_ARGUMENT : SPECTRAL_ERR_LIMIT,
                    "an operator has from 1 to %d rows, not %" PRId64, INT32_MAX, n);
    callers_operator *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    made->multiply = multiply;
    made->precondition = precondition;
    made->user = user;
    made->op.n = n;
    made->op.multiply = multiply_callers;
    made->op.precondition = precondition ? precondition_callers : NULL;
    made->op.upper_bound = NAN;
    *out = &made->op;
    return SPECTRAL_OK;
}

void spectral_operator_free(spectral_operator *op)
{
    handle_release(op);
}
