#include "nearest.h"

spectral_neighbors *find_neighbors(const spectral_matrix *points, const spectral_matrix *queries,
                                   spectral_metric metric)
{
    spectral_neighbors *lists;
    assert_ok(spectral_neighbors_find(ctx, points, queries, metric, options, &lists));
    return keep(lists, spectral_neighbors_free);
}

double *read_values(const spectral_matrix *matrix)
{
    double *values =
        test_array(spectral_matrix_rows(matrix) * spectral_matrix_columns(matrix), sizeof *values);
    assert_ok(spectral_matrix_read(ctx, matrix, SPECTRAL_FLOAT64, values));
    return values;
}

double true_distance(const double *x, const double *y, int64_t columns, spectral_metric metric)
{
    long double sum = 0, xx = 0, yy = 0;
    if (metric == SPECTRAL_METRIC_EUCLIDEAN) {
        for (int64_t c = 0; c < columns; c++)
            sum += ((long double)x[c] - y[c]) * ((long double)x[c] - y[c]);
        return (double)sqrtl(sum);
    }
    for (int64_t c = 0; c < columns; c++) {
        sum += (long double)x[c] * y[c];
        xx += (long double)x[c] * x[c];
        yy += (long double)y[c] * y[c];
    }
    if (metric == SPECTRAL_METRIC_DOT)
        return (double)-sum;
    return sum == 0 ? 1 : (double)(1 - sum / sqrtl(xx * yy));
}

static double tolerance(double distance, spectral_metric metric)
{
    return 1e-11 * fabs(distance) + (metric == SPECTRAL_METRIC_EUCLIDEAN ? 0 : 1e-13);
}

double check_lists(const spectral_neighbors *lists, const spectral_matrix *points,
                   const spectral_matrix *queries, spectral_metric metric)
{
    int64_t rows = spectral_neighbors_rows(lists);
    int64_t columns = spectral_matrix_columns(points);
    const double *point = read_values(points);
    const double *query = queries ? read_values(queries) : point;
    double *truth = test_array(spectral_matrix_rows(points), sizeof *truth);
    double entries = 0, right = 0;
    assert_int_equal(rows, spectral_matrix_rows(queries ? queries : points));
    for (int64_t row = 0; row < rows; row += rows / 150 + 1) {
        int64_t count = spectral_neighbors_count(lists, row);
        const int32_t *index = spectral_neighbors_indices(lists, row);
        const double *distance = spectral_neighbors_distances(lists, row);
        for (int64_t p = 0; p < spectral_matrix_rows(points); p++)
            truth[p] = !queries && p == row ? INFINITY
                                            : true_distance(query + row * columns,
                                                            point + p * columns, columns, metric);
        for (int64_t j = 0; j < count; j++) {
            assert_in_range(index[j], 0, spectral_matrix_rows(points) - 1);
            assert_near(truth[index[j]], distance[j], tolerance(distance[j], metric));
            assert_true(j == 0 || distance[j - 1] < distance[j] ||
                        (distance[j - 1] == distance[j] && index[j - 1] < index[j]));
            double clearly_nearer = distance[j] - tolerance(distance[j], metric);
            int64_t nearer = 0;
            for (int64_t p = 0; p < spectral_matrix_rows(points); p++)
                nearer += truth[p] < clearly_nearer;
            right += nearer < count;
            entries++;
        }
    }
    return entries > 0 ? right / entries : 1;
}

void assert_same_lists(const spectral_neighbors *a, const spectral_neighbors *b)
{
    assert_int_equal(spectral_neighbors_rows(a), spectral_neighbors_rows(b));
    for (int64_t row = 0; row < spectral_neighbors_rows(a); row++) {
        int64_t count = spectral_neighbors_count(a, row);
        assert_int_equal(count, spectral_neighbors_count(b, row));
        assert_memory_equal(spectral_neighbors_indices(a, row), spectral_neighbors_indices(b, row),
                            (size_t)count * sizeof(int32_t));
    }
}
