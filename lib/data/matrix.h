#ifndef DATA_MATRIX_H
#define DATA_MATRIX_H

#include "core/core.h"
#include "kernels/elements.h"

#include <spectral/matrix.h>

/* Dense: entry (i, j) is values[i * stride + j]; `start` is NULL.
 * Sparse: row i is the entries start[i] to start[i + 1] - 1, in rising column order, no repeats.
 * The arrays may be the caller's: write only to a matrix that you have just allocated, and do not
 * count on alignment or on MEMORY_SLACK in any other.
 *
 * A dense matrix may have a compact type. Read it with real_at(), matrix_read_row() or the kernels
 * for its type. A function that is asked to allocate such a type takes the working type. */
struct spectral_matrix {
    handle handle;
    int64_t rows;
    int64_t columns;
    spectral_type type;
    void *values;
    int64_t stride;
    int64_t *start;
    int32_t *column;

    const double *weights;       /* one a row, or NULL for ones */
    const spectral_texts *names; /* one a column, or NULL */
    /* Set only if the caller gave weights of 0; `weights` holds those as the least allowed weight.
     * It lists the `counted` rows of positive weight, and then the others. */
    const int32_t *by_weight;
    int64_t counted;
    bool has_gaps;
    double largest; /* the largest magnitude; NaN until matrix_inspect() has run */
};

/* Not inlined, so that a loop around real_at() stays small enough to be compiled for each type. */
static __attribute__((noinline, pure, unused)) float
any_compact_at(const void *values, spectral_type type, int64_t index)
{
    return compact_at(values, type, index);
}

/* For passes that are not hot. A hot loop belongs in a kernel for each type. */
static inline double real_at(const void *values, spectral_type type, int64_t index)
{
    return type == SPECTRAL_FLOAT32   ? ((const float *)values)[index]
           : type == SPECTRAL_FLOAT64 ? ((const double *)values)[index]
                                      : any_compact_at(values, type, index);
}

static inline void real_put(void *values, spectral_type type, int64_t index, double value)
{
    if (type == SPECTRAL_FLOAT32)
        ((float *)values)[index] = (float)value;
    else
        ((double *)values)[index] = value;
}

static inline int64_t index_at(const void *indices, spectral_type type, int64_t index)
{
    return type == SPECTRAL_INT32 ? ((const int32_t *)indices)[index]
                                  : ((const int64_t *)indices)[index];
}

/* Where a row's values start and how many are stored, dense or sparse. */
static inline int64_t row_start(const spectral_matrix *matrix, int64_t row)
{
    return matrix->start ? matrix->start[row] : row * matrix->stride;
}

static inline int64_t row_length(const spectral_matrix *matrix, int64_t row)
{
    return matrix->start ? matrix->start[row + 1] - matrix->start[row] : matrix->columns;
}

static inline void *row_values(const spectral_matrix *matrix, int64_t row)
{
    return (char *)matrix->values + row_start(matrix, row) * type_size(matrix->type);
}

/* In bytes: the part of a row that is fetched well ahead, and the most that is fetched at all. */
enum { ROW_HEAD = 256, ROW_BODY = 4096 };

/* For a dense row. Inlined by force: GCC drops the calls of a function that only prefetches. */
static inline __attribute__((always_inline)) void
prefetch_row(const spectral_matrix *matrix, int64_t row, int64_t from, int64_t most)
{
    const char *values = row_values(matrix, row);
    int64_t bytes = MIN(matrix->columns * type_size(matrix->type), most);
    for (int64_t offset = from; offset < bytes; offset += 64)
        __builtin_prefetch(values + offset, 0, 2);
}

static inline double row_weight(const spectral_matrix *matrix, int64_t row)
{
    return matrix->weights ? matrix->weights[row] : 1;
}

/* The number of rows whose weight is not 0. */
static inline int64_t counted_rows(const spectral_matrix *matrix)
{
    return matrix->by_weight ? matrix->counted : matrix->rows;
}

static inline double mean_row_length(const spectral_matrix *matrix)
{
    return (double)spectral_matrix_entries(matrix) / (double)MAX(matrix->rows, 1);
}

spectral_status check_value_type(spectral_context *ctx, spectral_type type);

/* A matrix with no arrays yet, after a check of its shape and type. */
spectral_status matrix_shell(spectral_context *ctx, int64_t rows, int64_t columns,
                             spectral_type type, spectral_matrix **out);

/* A dense matrix whose stride is `columns` and whose values are not set. */
spectral_status matrix_allocate(spectral_context *ctx, int64_t rows, int64_t columns,
                                spectral_type type, spectral_matrix **out);

/* The same, but a compact type is kept and not widened. */
spectral_status matrix_allocate_stored(spectral_context *ctx, int64_t rows, int64_t columns,
                                       spectral_type type, spectral_matrix **out);

/* A sparse matrix in two steps: put each row's length into start[row], then allocate the entries,
 * which turns the lengths into starts. */
spectral_status matrix_allocate_sparse(spectral_context *ctx, int64_t rows, int64_t columns,
                                       spectral_type type, spectral_matrix **out);
spectral_status matrix_allocate_entries(spectral_matrix *matrix);

/* A new handle on the same arrays, whose fields may then be changed: fewer columns, say. */
spectral_status matrix_alias(spectral_context *ctx, const spectral_matrix *matrix,
                             spectral_matrix **out);

/* Sets `largest` and `has_gaps`, and refuses values that are not finite. */
spectral_status matrix_inspect(spectral_context *ctx, spectral_matrix *matrix, bool allow_gaps);

/* What a public call asks of its data: a row, a column, and no gaps. */
spectral_status matrix_check_complete(spectral_context *ctx, const spectral_matrix *matrix);

/* Writes one row, dense, as `columns` values of `type`. */
void matrix_read_row(const spectral_matrix *matrix, int64_t row, spectral_type type, void *values);

/* Copies the listed rows, or the first `count` if `rows` is NULL, with their weights, as `type`. */
spectral_status matrix_select_rows(spectral_context *ctx, const spectral_matrix *matrix,
                                   const int32_t *rows, int64_t count, spectral_type type,
                                   spectral_matrix **out);

/* The same in the matrix's own type, for a copy that is only read. */
spectral_status matrix_copy_rows(spectral_context *ctx, const spectral_matrix *matrix,
                                 const int32_t *rows, int64_t count, spectral_matrix **out);

/* The matrix itself, or a float copy if it is compact. */
spectral_status matrix_expand(spectral_context *ctx, const spectral_matrix *matrix,
                              spectral_matrix **out);

/* The dense matrix whose row i is row `source[i]` of `matrix`, or zero where that is -1. */
spectral_status matrix_spread_rows(spectral_context *ctx, const spectral_matrix *matrix,
                                   const int32_t *source, int64_t rows, spectral_matrix **out);

/* Dense stays dense, and sparse stays sparse. */
spectral_status matrix_transpose(spectral_context *ctx, const spectral_matrix *matrix,
                                 spectral_matrix **out);

/* `to_type` is float, double, or `from_type`. */
void convert_reals(void *to, spectral_type to_type, const void *from, spectral_type from_type,
                   int64_t count);

#endif
