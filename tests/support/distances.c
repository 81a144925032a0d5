#include "support/distances.h"

static double distance_of(int64_t columns, const double *x, const double *y,
                          spectral_metric distance)
{
    double gap = 0;
    double xy = 0;
    double xx = 0;
    double yy = 0;
    for (int64_t j = 0; j < columns; j++) {
        gap += (x[j] - y[j]) * (x[j] - y[j]);
        xy += x[j] * y[j];
        xx += x[j] * x[j];
        yy += y[j] * y[j];
    }
    if (distance == SPECTRAL_METRIC_EUCLIDEAN)
        return sqrt(gap);
    return xy == 0 ? 1 : fmax(1 - xy / sqrt(xx * yy), 0);
}

double *pairwise_distances(int64_t count, int64_t columns, const double *points,
                           spectral_metric distance)
{
    double *square = test_array(count * count, sizeof *square);
    for (int64_t a = 0; a < count; a++)
        for (int64_t b = 0; b < a; b++)
            square[a * count + b] = square[b * count + a] =
                distance_of(columns, points + a * columns, points + b * columns, distance);
    return square;
}

spectral_matrix *condensed_matrix(int64_t count, const double *square, bool as_column)
{
    double *values = test_array(count * count, sizeof *values);
    int64_t pairs = 0;
    for (int64_t a = 0; a < count; a++)
        for (int64_t b = a + 1; b < count; b++)
            values[pairs++] = square[a * count + b];
    return as_column ? dense_matrix(pairs, 1, values) : dense_matrix(1, pairs, values);
}

spectral_matrix *weighted_rows(const spectral_matrix *points, const double *weights)
{
    spectral_matrix *matrix = NULL;
    assert_ok(spectral_matrix_with_weights(ctx, points, weights, &matrix));
    return keep(matrix, spectral_matrix_free);
}
