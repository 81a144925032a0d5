#include "metrics/geometry.h"

spectral_status matrix_largest(spectral_context *ctx, const spectral_matrix *matrix,
                               double *largest)
{
    *largest = matrix->largest;
    if (!isnan(*largest))
        return SPECTRAL_OK;
    OWNED spectral_matrix *alias = NULL;
    spectral_status status = matrix_alias(ctx, matrix, &alias);
    if (!status)
        status = matrix_inspect(ctx, alias, false);
    if (status)
        return status;
    *largest = alias->largest;
    return SPECTRAL_OK;
}

double distance_scale(double largest, spectral_type type)
{
    if (largest == 0)
        return 1;
    bool narrow = type != SPECTRAL_FLOAT64;
    int exponent = (narrow ? 40 : 400) - ilogb(largest);
    return ldexp(1, MIN(exponent, narrow ? FLT_MAX_EXP - 2 : DBL_MAX_EXP - 2));
}

bool row_is_zero(const spectral_matrix *matrix, int64_t row)
{
    const void *values = row_values(matrix, row);
    for (int64_t e = 0; e < row_length(matrix, row); e++)
        if (real_at(values, matrix->type, e) != 0)
            return false;
    return true;
}

static void normalize_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const spectral_matrix *matrix = job;
    spectral_type type = matrix->type;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        void *values = row_values(matrix, row);
        int64_t length = row_length(matrix, row);
        double largest = 0;
        for (int64_t e = 0; e < length; e++)
            largest = MAX(largest, fabs(float_or_double_at(values, type, e)));
        if (largest == 0)
            continue;
        /* Dividing by the largest value cannot overflow, and makes multiples of one row equal. */
        double square = 0;
        for (int64_t e = 0; e < length; e++) {
            double value = float_or_double_at(values, type, e) / largest;
            square += value * value;
        }
        double stretch = 1 / sqrt(square);
        for (int64_t e = 0; e < length; e++)
            real_put(values, type, e, float_or_double_at(values, type, e) / largest * stretch);
    }
}

spectral_status matrix_unit_rows(spectral_context *ctx, const spectral_matrix *matrix,
                                 const int32_t *rows, int64_t count, spectral_type type,
                                 spectral_matrix **out)
{
    OWNED spectral_matrix *copy = NULL;
    spectral_status status = matrix_select_rows(ctx, matrix, rows, count, type, &copy);
    if (status)
        return status;
    status = parallel_for(ctx, copy->rows, 15 + 2 * mean_row_length(copy), normalize_rows, copy);
    if (status)
        return status;
    copy->largest = 1;
    *out = handle_retain(copy);
    return SPECTRAL_OK;
}

double rows_gap(scaled_row a, scaled_row b)
{
    int64_t a_length = row_length(a.matrix, a.row);
    int64_t b_length = row_length(b.matrix, b.row);
    double square = 0;
    for (int64_t e = 0, f = 0; e < a_length || f < b_length;) {
        int64_t left = e < a_length ? entry_column(a.matrix, a.row, e) : INT64_MAX;
        int64_t right = f < b_length ? entry_column(b.matrix, b.row, f) : INT64_MAX;
        double x = left <= right ? scaled_value(a, e++) : 0;
        double y = right <= left ? scaled_value(b, f++) : 0;
        square += (x - y) * (x - y);
    }
    return square;
}
