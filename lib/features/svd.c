/* A truncated SVD by subspace iteration on XᵀX. Sparse rows stay sparse. */
#include "features/svd.h"

#include "eigen/block_algebra.h"
#include "eigen/dense.h"
#include "kernels/gemm.h"

enum { ITERATIONS = 5, LEAST_OVERSAMPLING = 10 };

/* y = A x. The blocks have the type of a dense A. */
static spectral_status multiply(spectral_context *ctx, const spectral_matrix *a, const block *x,
                                const block *y)
{
    if (a->start) {
        sparse_rows rows = sparse_rows_of(a);
        return sparse_multiply(ctx, &rows, x, y);
    }
    return gemm_parallel(ctx, &(gemm){a->type, GEMM_NN, a->rows, x->width, a->columns, 1, a->values,
                                      a->stride, x->values, x->width, 0, y->values, y->width});
}

typedef struct block_fill {
    const spectral_matrix *from;
    const block *to;
    const int32_t *listed; /* NULL for all rows */
} block_fill;

static void fill_block(void *job, int64_t begin, int64_t end, int worker)
{
    const block_fill *work = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++)
        matrix_read_row(work->from, work->listed ? work->listed[row] : row, work->to->type,
                        block_row(work->to, row));
}

/* A few sparse rows use only some rows of the basis. Those are copied, one for each entry. */
static spectral_status multiply_few(spectral_context *ctx, const spectral_matrix *rows,
                                    const spectral_matrix *basis, const block *y)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t entries = rows->start[rows->rows];
    block x = block_allocate(&scratch, entries, basis->columns, y->type);
    int32_t *places = pool_array(&scratch, entries, sizeof *places);
    if (!x.values || !places)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t entry = 0; entry < entries; entry++)
        places[entry] = entry;
    spectral_status status = parallel_for(ctx, entries, 10 + (double)x.width, fill_block,
                                          &(block_fill){basis, &x, rows->column});
    sparse_rows gathered = {rows->rows, rows->start, places, rows->values, rows->type};
    return status ? status : sparse_multiply(ctx, &gathered, &x, y);
}

static spectral_status multiply_basis(spectral_context *ctx, const spectral_matrix *rows,
                                      const spectral_matrix *basis, const block *y)
{
    if (rows->start && rows->start[rows->rows] < basis->rows)
        return multiply_few(ctx, rows, basis, y);
    if (!rows->start && rows->rows == 1 && basis->type == rows->type) {
        memset(y->values, 0, (size_t)(y->width * type_size(y->type)));
        return gemm_parallel(ctx, &(gemm){y->type, GEMM_NN, 1, basis->columns, basis->rows, 1,
                                          rows->values, rows->stride, basis->values, basis->stride,
                                          0, y->values, y->width});
    }
    SCOPED pool scratch = scratch_open(ctx);
    block x = block_allocate(&scratch, basis->rows, basis->columns, y->type);
    if (!x.values)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_for(ctx, basis->rows, 10 + (double)x.width, fill_block,
                                          &(block_fill){basis, &x, NULL});
    return status ? status : multiply(ctx, rows, &x, y);
}

spectral_status project_rows(spectral_context *ctx, const spectral_matrix *rows,
                             const spectral_matrix *basis, spectral_matrix **out)
{
    OWNED spectral_matrix *product = NULL;
    OWNED spectral_matrix *expanded = NULL;
    spectral_type type = working_type(rows->type);
    int64_t width = block_width(basis->columns, type);
    spectral_status status = matrix_allocate(ctx, rows->rows, width, type, &product);
    if (!status)
        status = matrix_expand(ctx, rows, &expanded);
    if (!status)
        status = multiply_basis(ctx, expanded, basis,
                                &(block){product->values, rows->rows, width, type});
    if (status)
        return status;
    product->columns = basis->columns;
    if (rows->weights) {
        product->weights =
            pool_copy(&product->handle.pool, rows->weights, rows->rows, sizeof(double));
        if (!product->weights)
            return SPECTRAL_ERR_MEMORY;
    }
    status = matrix_inspect(ctx, product, false);
    if (!status)
        *out = handle_retain(product);
    return status;
}

typedef struct subspace {
    const spectral_matrix *points;
    const spectral_matrix *transposed; /* of sparse points */
    int64_t size;
    block basis;        /* columns x size, orthonormal or zero */
    block image;        /* rows x size */
    block next;         /* as `basis` */
    double *row_factor; /* the root of each row's weight, over the largest value */
    double *gram;
    double *values;
    block rotation;
    int64_t rank; /* the basis's columns that are not zero */
} subspace;

/* Sets the basis to `source` times the eigenvectors of xᵀx, the greatest first. If `source` is x,
 * they are scaled to make it orthonormal. Directions that rounding would swamp become zero. */
static spectral_status rotate(spectral_context *ctx, subspace *space, const block *x,
                              const block *source)
{
    int64_t size = space->size;
    spectral_status status =
        gemm_parallel_deep(ctx, &(gemm){x->type, GEMM_TN, size, size, x->rows, -1, x->values,
                                        x->width, x->values, x->width, 0, space->gram, size});
    if (!status)
        status =
            dense_eigenpairs(ctx, space->gram, size, size, size, space->values, space->gram, size);
    if (status)
        return status;
    double floor = space->values[0] * (x->type == SPECTRAL_FLOAT32 ? 1e-7 : 1e-14);
    space->rank = 0;
    for (int64_t j = 0; j < size; j++) {
        bool kept = space->values[j] < floor;
        double factor = !kept ? 0 : source == x ? 1 / sqrt(-space->values[j]) : 1;
        space->rank += kept;
        for (int64_t i = 0; i < size; i++)
            real_put(block_row(&space->rotation, i), x->type, j,
                     factor * space->gram[i * size + j]);
    }
    return gemm_parallel(ctx, &(gemm){x->type, GEMM_NN, source->rows, size, size, 1, source->values,
                                      source->width, space->rotation.values, space->rotation.width,
                                      0, space->basis.values, space->basis.width});
}

/* Multiplies the image's rows by their factors, so many times. */
static spectral_status weigh_image(spectral_context *ctx, const subspace *space, int power)
{
    const block *image = &space->image;
    spectral_status status = SPECTRAL_OK;
    for (int i = 0; !status && i < power; i++)
        status = block_add(ctx, image, {image->values, 1, .by_row = space->row_factor});
    return status;
}

/* Turns the basis into its Ritz vectors, and leaves the weighted image of the basis before. */
static spectral_status find_ritz_vectors(spectral_context *ctx, subspace *space)
{
    spectral_status status = multiply(ctx, space->points, &space->basis, &space->image);
    if (!status)
        status = weigh_image(ctx, space, 1);
    SWAP(space->basis, space->next);
    return status ? status : rotate(ctx, space, &space->image, &space->next);
}

/* One power step from Ritz vectors, shifted so that the unwanted values lie on both sides of 0,
 * which doubles its effect. Each vector is divided by its value, so that the result is nearly
 * orthonormal however fast the singular values fall. */
static spectral_status iterate(spectral_context *ctx, subspace *space)
{
    const spectral_matrix *points = space->points;
    const block *image = &space->image;
    double shift = space->rank == space->size ? space->values[space->size - 1] / 2 : 0;
    for (int64_t j = 0; j < space->size; j++)
        space->values[j] = j < space->rank ? -1 / space->values[j] : 0;
    spectral_status status = multiply(ctx, points, &space->basis, image);
    if (!status)
        status = weigh_image(ctx, space, 2);
    if (!status && points->start)
        status = multiply(ctx, space->transposed, image, &space->next);
    else if (!status)
        status = gemm_parallel(ctx, &(gemm){points->type, GEMM_TN, points->columns, image->width,
                                            points->rows, 1, points->values, points->stride,
                                            image->values, image->width, 0, space->next.values,
                                            image->width});
    if (!status)
        status = block_add(ctx, &space->next, {space->next.values, 1, .by_column = space->values},
                           {space->basis.values, shift, .by_column = space->values});
    return status ? status : rotate(ctx, space, &space->next, &space->next);
}

static spectral_status subspace_open(pool *owner, subspace *space, uint64_t seed)
{
    const spectral_matrix *points = space->points;
    int64_t size = space->size;
    double rows = (double)(points->rows + 2 * points->columns + 4 * size);
    spectral_status status =
        memory_require(owner->ctx, rows * (double)(size * type_size(points->type)),
                       "a truncated SVD of rank %" PRId64, size);
    if (status)
        return status;
    space->basis = block_allocate(owner, points->columns, size, points->type);
    space->next = block_allocate(owner, points->columns, size, points->type);
    space->image = block_allocate(owner, points->rows, size, points->type);
    space->rotation = block_allocate(owner, size, size, points->type);
    space->gram = pool_array(owner, size * size, sizeof(double));
    space->values = pool_zeros(owner, space->basis.width, sizeof(double));
    space->row_factor = pool_array(owner, points->rows, sizeof(double));
    if (!space->basis.values || !space->next.values || !space->image.values ||
        !space->rotation.values || !space->gram || !space->values || !space->row_factor)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < points->rows; row++)
        space->row_factor[row] = sqrt(row_weight(points, row)) / MAX(points->largest, DBL_MIN);
    if (size < points->columns)
        status = block_randomize(owner->ctx, &space->next, 0, NULL, seed);
    for (int64_t row = 0; size == points->columns && row < size; row++)
        real_put(block_row(&space->next, row), points->type, row, 1);
    return status ? status : rotate(owner->ctx, space, &space->next, &space->next);
}

spectral_status truncated_svd(spectral_context *ctx, const spectral_matrix *points, int64_t rank,
                              uint64_t seed, spectral_matrix **basis)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *expanded = NULL;
    OWNED spectral_matrix *transposed = NULL;
    rank = MIN(rank, MIN(points->rows, points->columns));
    int64_t size = rank + MAX(rank / 8, LEAST_OVERSAMPLING);
    /* With few columns, their whole space is searched, which is exact. */
    bool whole = 2 * size >= points->columns;
    spectral_status status = matrix_expand(ctx, points, &expanded);
    if (!status && points->start && !whole)
        status = matrix_transpose(ctx, points, &transposed);
    subspace space = {expanded, transposed, .size = whole ? points->columns : size};
    if (!status)
        status = subspace_open(&scratch, &space, seed);
    if (!status)
        status = find_ritz_vectors(ctx, &space);
    for (int i = 0; !status && !whole && i < ITERATIONS; i++) {
        status = iterate(ctx, &space);
        if (!status)
            status = find_ritz_vectors(ctx, &space);
    }
    if (status)
        return status;
    return block_to_matrix(ctx, &space.basis, CLAMP(space.rank, 1, rank), basis);
}
