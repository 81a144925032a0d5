/* A block of vectors, side by side, and its product with a sparse matrix. */
#ifndef DATA_BLOCK_H
#define DATA_BLOCK_H

#include "data/matrix.h"
#include "kernels/sparse_product.h"

/* Row-major and contiguous. A row is a whole number of cache lines: block_width() columns. */
typedef struct block {
    void *values;
    int64_t rows;
    int64_t width;
    spectral_type type;
} block;

static inline int64_t block_width(int64_t columns, spectral_type type)
{
    return round_up(columns, 64 / type_size(type));
}

static inline void *block_row(const block *vectors, int64_t row)
{
    return (char *)vectors->values + row * vectors->width * type_size(vectors->type);
}

/* Zeroed. `values` is NULL on SPECTRAL_ERR_MEMORY. */
static inline block block_allocate(pool *owner, int64_t rows, int64_t columns, spectral_type type)
{
    int64_t width = block_width(columns, type);
    return (block){pool_zeros(owner, rows, width * type_size(type)), rows, width, type};
}

/* A matrix of the first `columns` columns. It takes the block's memory. */
spectral_status block_to_matrix(spectral_context *ctx, const block *vectors, int64_t columns,
                                spectral_matrix **out);

/* CSR arrays that belong to someone else. NULL values are all ones. */
typedef struct sparse_rows {
    int64_t rows;
    const int64_t *start;
    const int32_t *column;
    const void *values;
    spectral_type type;
} sparse_rows;

static inline sparse_rows sparse_rows_of(const spectral_matrix *sparse)
{
    return (sparse_rows){sparse->rows, sparse->start, sparse->column, sparse->values, sparse->type};
}

static inline double sparse_value(const sparse_rows *sparse, int64_t entry)
{
    return sparse->values ? float_or_double_at(sparse->values, sparse->type, entry) : 1;
}

/* y = A x, for blocks of one type and width; A may have either type. */
MUST_CHECK spectral_status sparse_multiply(spectral_context *ctx, const sparse_rows *a,
                                           const block *x, const block *y);

/* The fused forms of that product. For SPARSE_RESTRICT, `groups` lists each group's rows. */
sparse_step sparse_step_of(sparse_step_kind kind, const sparse_rows *a, const block *x,
                           const block *y);
MUST_CHECK spectral_status sparse_step_run(spectral_context *ctx, const sparse_step *step,
                                           spectral_type type, const sparse_rows *groups);

#endif
