/* Preparing rows so that their distances can be measured. */
#ifndef METRICS_GEOMETRY_H
#define METRICS_GEOMETRY_H

#include "data/matrix.h"
#include "kernels/tile.h"

/* The largest magnitude, which is looked for if the matrix does not know it. */
spectral_status matrix_largest(spectral_context *ctx, const spectral_matrix *matrix,
                               double *largest);

/* A power of two that brings values up to `largest` to where, in `type`, no sum of their squared
 * differences overflows and the fewest underflow. */
double distance_scale(double largest, spectral_type type);

/* As matrix_select_rows(), with each row at length 1; zero rows stay zero. */
spectral_status matrix_unit_rows(spectral_context *ctx, const spectral_matrix *matrix,
                                 const int32_t *rows, int64_t count, spectral_type type,
                                 spectral_matrix **out);

bool row_is_zero(const spectral_matrix *matrix, int64_t row);

/* A dense or sparse row, times a factor. */
typedef struct scaled_row {
    const spectral_matrix *matrix;
    int64_t row;
    double factor;
} scaled_row;

static inline int64_t entry_column(const spectral_matrix *matrix, int64_t row, int64_t entry)
{
    return matrix->start ? matrix->column[matrix->start[row] + entry] : entry;
}

static inline double scaled_value(scaled_row x, int64_t entry)
{
    return real_at(row_values(x.matrix, x.row), x.matrix->type, entry) * x.factor;
}

/* The squared distance, from differences, which cannot cancel. */
double rows_gap(scaled_row a, scaled_row b);

static inline sparse_entries entries_of(const spectral_matrix *sparse, int64_t row)
{
    int64_t first = sparse->start[row];
    return (sparse_entries){row_values(sparse, row), sparse->column + first,
                            row_length(sparse, row), sparse->start[sparse->rows] - first};
}

#endif
