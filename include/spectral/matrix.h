/** @file
 * Dense and sparse matrices: points, similarities and results.
 *
 * A matrix has at most 2³¹ - 1 rows and as many columns. A value that is NaN or infinite is
 * refused with its row and column. `_create` copies its input. `_view` borrows it where the layout
 * allows, and then the memory must stay unchanged until the matrix and every handle made from it
 * are freed.
 *
 * Values are float, double or of a compact type: float16, bfloat16, int8 or uint8. A dense matrix
 * stays compact, and gives the results of a float copy. A sparse one holds such values as float.
 */
#ifndef SPECTRAL_MATRIX_H
#define SPECTRAL_MATRIX_H

#include <spectral/texts.h>

SPECTRAL_BEGIN_DECLS

/** A dense or sparse matrix. As data, its rows are the points. */
typedef struct spectral_matrix spectral_matrix;

/** How far apart two rows of a matrix are. */
typedef int32_t spectral_metric;
/** Values of #spectral_metric. */
enum {
    SPECTRAL_METRIC_EUCLIDEAN = 1, /**< ‖x - y‖. */
    SPECTRAL_METRIC_COSINE = 2,    /**< 1 - cos(x, y); a zero row is at 1 from any other. */
    /** For linkage and the silhouette: the matrix holds the distances, dense. It is n x n and
     * symmetric, or has in one row or column the n(n - 1)/2 pairs (0, 1), (0, 2), ..., (1, 2), ...
     * The diagonal is not read. */
    SPECTRAL_METRIC_GIVEN = 3,
    /** For neighbours: -x·y, so that the greatest product is the nearest. */
    SPECTRAL_METRIC_DOT = 4
};

/** Copies a dense matrix whose rows follow each other, as in a C array. */
SPECTRAL_API spectral_status spectral_matrix_create(spectral_context *ctx, int64_t rows,
                                                    int64_t columns, spectral_type type,
                                                    const void *values, spectral_matrix **out);

/** As spectral_matrix_create(), but NaN marks a gap. Only calls that say so accept gaps. */
SPECTRAL_API spectral_status spectral_matrix_create_with_gaps(spectral_context *ctx, int64_t rows,
                                                              int64_t columns, spectral_type type,
                                                              const void *values,
                                                              spectral_matrix **out);

/** Views a dense matrix whose entry (i, j) is `values[i * row_stride + j * column_stride]`. It is
 * borrowed if `column_stride` is 1 and `row_stride` at least `columns`, and copied otherwise: a
 * column-major array, for one, has the strides 1 and `rows`. */
SPECTRAL_API spectral_status spectral_matrix_view(spectral_context *ctx, int64_t rows,
                                                  int64_t columns, spectral_type type,
                                                  const void *values, int64_t row_stride,
                                                  int64_t column_stride, spectral_matrix **out);

/** As spectral_matrix_view(), but NaN marks a gap. Only calls that say so accept gaps. */
SPECTRAL_API spectral_status spectral_matrix_view_with_gaps(spectral_context *ctx, int64_t rows,
                                                            int64_t columns, spectral_type type,
                                                            const void *values, int64_t row_stride,
                                                            int64_t column_stride,
                                                            spectral_matrix **out);

/** Copies a dense matrix from one array a column. */
SPECTRAL_API spectral_status spectral_matrix_from_columns(spectral_context *ctx, int64_t rows,
                                                          int64_t columns, spectral_type type,
                                                          const void *const *column_values,
                                                          spectral_matrix **out);

/** Copies a CSR matrix. Row i has the entries `row_starts[i]` to `row_starts[i + 1] - 1` of
 * `column_indices` and `values`. Both index arrays have `index_type`. A row's entries may come in
 * any order, and repeats are summed. If `values` is NULL, each entry is 1. The first start need
 * not be 0, so `row_starts + i` with the same two other arrays gives the rows from i on. */
SPECTRAL_API spectral_status spectral_matrix_create_csr(spectral_context *ctx, int64_t rows,
                                                        int64_t columns, spectral_type index_type,
                                                        const void *row_starts,
                                                        const void *column_indices,
                                                        spectral_type type, const void *values,
                                                        spectral_matrix **out);

/** As spectral_matrix_create_csr(). If each row is sorted and has no repeats, float and
 * double values are borrowed, and so are 32-bit column indices. */
SPECTRAL_API spectral_status spectral_matrix_view_csr(spectral_context *ctx, int64_t rows,
                                                      int64_t columns, spectral_type index_type,
                                                      const void *row_starts,
                                                      const void *column_indices,
                                                      spectral_type type, const void *values,
                                                      spectral_matrix **out);

/** As spectral_matrix_create_csr(), for a CSC matrix. The copy is stored by rows. */
SPECTRAL_API spectral_status spectral_matrix_create_csc(spectral_context *ctx, int64_t rows,
                                                        int64_t columns, spectral_type index_type,
                                                        const void *column_starts,
                                                        const void *row_indices, spectral_type type,
                                                        const void *values, spectral_matrix **out);

/** The same matrix with a name for each column. The values are shared, not copied. */
SPECTRAL_API spectral_status spectral_matrix_with_column_names(spectral_context *ctx,
                                                               const spectral_matrix *matrix,
                                                               const spectral_texts *names,
                                                               spectral_matrix **out);

/** The same matrix with a weight for each row: a row of weight 3 counts as three equal rows. The
 * values are shared; the weights are copied. A weight is 0 or from 1e-15 to 1e15, and not all are
 * 0.
 *
 * spectral_kmeans_fit(), spectral_cluster_points(), spectral_embed_points() and
 * spectral_features_from_points() leave out a row of weight 0, so a clustering's dendrogram has no
 * leaf for it. It then gets the result of its nearest centre or row. In chunks, and in any other
 * call, it weighs 1e-15. */
SPECTRAL_API spectral_status spectral_matrix_with_weights(spectral_context *ctx,
                                                          const spectral_matrix *matrix,
                                                          const double *weights,
                                                          spectral_matrix **out);

/** Frees a matrix. */
SPECTRAL_API void spectral_matrix_free(spectral_matrix *matrix);

/** The number of rows. */
SPECTRAL_API int64_t spectral_matrix_rows(const spectral_matrix *matrix);

/** The number of columns. */
SPECTRAL_API int64_t spectral_matrix_columns(const spectral_matrix *matrix);

/** The type that the values are stored in. */
SPECTRAL_API spectral_type spectral_matrix_type(const spectral_matrix *matrix);

/** 1 if the matrix is stored as CSR, 0 if it is dense. */
SPECTRAL_API int32_t spectral_matrix_is_sparse(const spectral_matrix *matrix);

/** How many values are stored. */
SPECTRAL_API int64_t spectral_matrix_entries(const spectral_matrix *matrix);

/** The columns' names, or NULL. */
SPECTRAL_API const spectral_texts *spectral_matrix_column_names(const spectral_matrix *matrix);

/** One entry; NaN outside the matrix. */
SPECTRAL_API double spectral_matrix_at(const spectral_matrix *matrix, int64_t row, int64_t column);

/** Writes the matrix, dense and row by row, into `rows * columns` values of `type`: float,
 * double, or the matrix's own. */
SPECTRAL_API spectral_status spectral_matrix_read(spectral_context *ctx,
                                                  const spectral_matrix *matrix, spectral_type type,
                                                  void *values);

/** Writes a sparse matrix as CSR with sorted rows: `rows + 1` starts, and
 * spectral_matrix_entries() indices and values. */
SPECTRAL_API spectral_status spectral_matrix_read_csr(spectral_context *ctx,
                                                      const spectral_matrix *matrix,
                                                      int64_t *row_starts, int32_t *column_indices,
                                                      double *values);

SPECTRAL_END_DECLS
#endif
