#include "support/support.h"

static uint64_t random_state;

void seed_random(uint64_t seed)
{
    random_state = seed * 0x9E3779B97F4A7C15U + 1;
}

double uniform(void)
{
    random_state ^= random_state >> 12;
    random_state ^= random_state << 25;
    random_state ^= random_state >> 27;
    return (double)(random_state * 0x2545F4914F6CDD1DU >> 11) * 0x1p-53;
}

double normal(void)
{
    double radius = sqrt(-2 * log(1 - uniform()));
    return radius * cos(2 * M_PI * uniform());
}

spectral_matrix *dense_matrix(int64_t rows, int64_t columns, const double *values)
{
    spectral_matrix *matrix = NULL;
    assert_ok(spectral_matrix_create(ctx, rows, columns, SPECTRAL_FLOAT64, values, &matrix));
    return keep(matrix, spectral_matrix_free);
}

spectral_matrix *float_matrix(int64_t rows, int64_t columns, const double *values)
{
    float *rounded = test_array(rows * columns, sizeof *rounded);
    for (int64_t i = 0; i < rows * columns; i++)
        rounded[i] = (float)values[i];
    spectral_matrix *matrix = NULL;
    assert_ok(spectral_matrix_create(ctx, rows, columns, SPECTRAL_FLOAT32, rounded, &matrix));
    return keep(matrix, spectral_matrix_free);
}

spectral_matrix *sparse_matrix(int64_t rows, int64_t columns, const double *dense_values)
{
    int32_t *starts = test_array(rows + 1, sizeof *starts);
    int32_t *indices = test_array(rows * columns, sizeof *indices);
    double *values = test_array(rows * columns, sizeof *values);
    int32_t entries = 0;
    for (int64_t i = 0; i < rows; starts[++i] = entries)
        for (int32_t j = 0; j < columns; j++) {
            indices[entries] = j;
            values[entries] = dense_values[i * columns + j];
            entries += values[entries] != 0;
        }
    spectral_matrix *matrix = NULL;
    assert_ok(spectral_matrix_create_csr(ctx, rows, columns, SPECTRAL_INT32, starts, indices,
                                         SPECTRAL_FLOAT64, values, &matrix));
    return keep(matrix, spectral_matrix_free);
}

double *make_blobs(int64_t count, int64_t dimensions, int64_t groups, double gap)
{
    double *points = test_array(count * dimensions, sizeof *points);
    for (int64_t i = 0; i < count; i++) {
        int64_t group = i % groups;
        int64_t steps = 1 + group / dimensions;
        for (int64_t j = 0; j < dimensions; j++)
            points[i * dimensions + j] = normal();
        points[i * dimensions + group % dimensions] += gap * (double)steps;
    }
    return points;
}

double *make_moons(int64_t count, double noise)
{
    double *points = test_array(2 * count, sizeof *points);
    for (int64_t i = 0; i < count; i++) {
        double angle = M_PI * (double)i / (double)count;
        points[2 * i] = (i % 2 ? 1 - cos(angle) : cos(angle)) + noise * normal();
        points[2 * i + 1] = (i % 2 ? 0.5 - sin(angle) : sin(angle)) + noise * normal();
    }
    return points;
}

int32_t *cyclic_labels(int64_t count, int64_t groups)
{
    int32_t *labels = test_array(count, sizeof *labels);
    for (int64_t i = 0; i < count; i++)
        labels[i] = (int32_t)(i % groups);
    return labels;
}
