/* A Laplacian's entries and products: diagonal - left S right. */
#include "laplacian/laplacian.h"

typedef struct form {
    const spectral_laplacian *laplacian;
    bool symmetric; /* false for the random-walk Laplacian as it is defined */
    double *entries;
    const spectral_matrix *sparse;
    const block *x, *scaled, *y;
} form;

static form public_form(const spectral_laplacian *laplacian)
{
    return (form){.laplacian = laplacian,
                  .symmetric = laplacian->kind != SPECTRAL_LAPLACIAN_RANDOM_WALK};
}

static double left(const form *shape, int64_t row)
{
    return shape->symmetric ? shape->laplacian->scale[row] : 1 / shape->laplacian->mass[row];
}

static double right(const form *shape, int64_t column)
{
    return shape->symmetric ? shape->laplacian->scale[column] : 1;
}

/* The scales are multiplied first, so that (i, j) and (j, i) round alike. Zero stays positive. */
static double off_diagonal(const form *shape, int64_t row, int64_t column, double weight)
{
    return 0 - weight * (left(shape, row) * right(shape, column));
}

static void weights_to_entries(void *job, int64_t begin, int64_t end, int worker)
{
    const form shape = *(const form *)job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        double *row = shape.entries + i * shape.laplacian->op.n;
        for (int64_t j = 0, n = shape.laplacian->op.n; j < n; j++)
            row[j] = off_diagonal(&shape, i, j, row[j]);
        row[i] = shape.laplacian->diagonal[i];
    }
}

static spectral_status fill(spectral_context *ctx, form shape, double *entries)
{
    const spectral_graph *graph = shape.laplacian->graph;
    shape.entries = entries;

    spectral_status status = graph_fill(ctx, graph, entries, graph->n);
    return status ? status
                  : parallel_for(ctx, graph->n, 0.5 * (double)graph->n, weights_to_entries, &shape);
}

spectral_status laplacian_fill(spectral_context *ctx, const spectral_operator *op, double *entries)
{
    return fill(ctx, (form){.laplacian = op->laplacian, .symmetric = true}, entries);
}

static void write_sparse_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const form *shape = job;
    const sparse_rows *edges = &shape->laplacian->graph->edges;
    double *values = shape->sparse->values;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        int64_t own = edges->start[i] + i;
        for (int64_t e = edges->start[i]; e < edges->start[i + 1]; e++) {
            int32_t j = edges->column[e];
            shape->sparse->column[e + i + (j > i)] = j;
            values[e + i + (j > i)] = off_diagonal(shape, i, j, sparse_value(edges, e));
            own += j < i;
        }
        shape->sparse->column[own] = (int32_t)i;
        values[own] = shape->laplacian->diagonal[i];
    }
}

static spectral_status fill_sparse(spectral_context *ctx, form shape, spectral_matrix *matrix)
{
    const sparse_rows *edges = &shape.laplacian->graph->edges;
    for (int64_t i = 0; i < matrix->rows; i++)
        matrix->start[i] = edges->start[i + 1] - edges->start[i] + 1;
    shape.sparse = matrix;
    spectral_status status = matrix_allocate_entries(matrix);
    return status ? status
                  : parallel_for(ctx, matrix->rows, 4 * mean_row_length(matrix), write_sparse_rows,
                                 &shape);
}

spectral_status spectral_laplacian_to_matrix(spectral_context *ctx,
                                             const spectral_laplacian *laplacian,
                                             spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, laplacian);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *matrix = NULL;
    int64_t n = laplacian->op.n;
    bool sparse = laplacian->graph->edges.start;
    status =
        (sparse ? matrix_allocate_sparse : matrix_allocate)(ctx, n, n, SPECTRAL_FLOAT64, &matrix);
    if (status)
        return status;
    status = sparse ? fill_sparse(ctx, public_form(laplacian), matrix)
                    : fill(ctx, public_form(laplacian), matrix->values);
    if (!status)
        status = matrix_inspect(ctx, matrix, false);
    if (status)
        return status;
    *out = handle_retain(matrix);
    return SPECTRAL_OK;
}

static void scale_input(void *job, int64_t begin, int64_t end, int worker)
{
    const form *shape = job;
    const block x = *shape->x;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        for (int64_t e = i * x.width; e < (i + 1) * x.width; e++)
            real_put(shape->scaled->values, x.type, e,
                     right(shape, i) * real_at(x.values, x.type, e));
}

static void finish_product(void *job, int64_t begin, int64_t end, int worker)
{
    const form *shape = job;
    const block y = *shape->y;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        double own = shape->laplacian->diagonal[i];
        double others = left(shape, i);
        for (int64_t e = i * y.width; e < (i + 1) * y.width; e++)
            real_put(y.values, y.type, e,
                     own * real_at(shape->x->values, y.type, e) -
                         others * real_at(y.values, y.type, e));
    }
}

static spectral_status multiply(spectral_context *ctx, form shape, const block *x, const block *y)
{
    SCOPED pool scratch = scratch_open(ctx);
    block scaled = block_allocate(&scratch, x->rows, x->width, x->type);
    if (!scaled.values)
        return SPECTRAL_ERR_MEMORY;
    shape.x = x;
    shape.scaled = &scaled;
    shape.y = y;
    spectral_status status = parallel_for(ctx, x->rows, (double)x->width, scale_input, &shape);
    if (!status)
        status = graph_multiply(ctx, shape.laplacian->graph, &scaled, y);
    if (status)
        return status;
    return parallel_for(ctx, x->rows, (double)x->width, finish_product, &shape);
}

spectral_status laplacian_multiply(spectral_context *ctx, const spectral_operator *op,
                                   const block *x, const block *y)
{
    return multiply(ctx, (form){.laplacian = op->laplacian, .symmetric = true}, x, y);
}

spectral_status spectral_laplacian_multiply(spectral_context *ctx,
                                            const spectral_laplacian *laplacian,
                                            const spectral_matrix *vectors, spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, laplacian, vectors);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    if (vectors->rows != laplacian->op.n)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the vectors have %" PRId64 " rows, but the Laplacian has %" PRId64,
                    vectors->rows, laplacian->op.n);
    if ((status = matrix_check_complete(ctx, vectors)))
        return status;
    block x = block_allocate(&scratch, vectors->rows, vectors->columns, SPECTRAL_FLOAT64);
    block y = block_allocate(&scratch, vectors->rows, vectors->columns, SPECTRAL_FLOAT64);
    if (!x.values || !y.values)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < x.rows; i++)
        matrix_read_row(vectors, i, x.type, block_row(&x, i));
    if ((status = multiply(ctx, public_form(laplacian), &x, &y)))
        return status;
    return block_to_matrix(ctx, &y, vectors->columns, out);
}
