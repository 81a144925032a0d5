/* The calls of spectral/features.h, and models that repeat them. */
#include <stdio.h>

#include "support/clusterings.h"

enum { ROWS = 600, KINDS = 3 };

typedef struct table {
    int64_t columns;
    double *values; /* ROWS rows, of which row i is of the kind i % KINDS */
} table;

static table new_table(int64_t columns)
{
    return (table){columns, test_array(ROWS * columns, sizeof(double))};
}

static spectral_matrix *matrix_of(table data)
{
    spectral_matrix *matrix = NULL;
    assert_ok(spectral_matrix_create_with_gaps(ctx, ROWS, data.columns, SPECTRAL_FLOAT64,
                                               data.values, &matrix));
    return keep(matrix, spectral_matrix_free);
}

static spectral_features *features_of(const spectral_matrix *rows)
{
    spectral_features *features = NULL;
    assert_ok(spectral_features_from_points(ctx, rows, options, &features));
    return keep(features, spectral_features_free);
}

static const spectral_matrix *points_of(const spectral_matrix *rows)
{
    return spectral_features_points(features_of(rows));
}

static void assert_same_points(const spectral_matrix *a, const spectral_matrix *b, double tolerance)
{
    assert_int_equal(spectral_matrix_rows(a), spectral_matrix_rows(b));
    assert_int_equal(spectral_matrix_columns(a), spectral_matrix_columns(b));
    assert_int_equal(spectral_matrix_is_sparse(a), spectral_matrix_is_sparse(b));
    for (int64_t i = 0; i < spectral_matrix_rows(a); i++)
        for (int64_t j = 0; j < spectral_matrix_columns(a); j++)
            assert_near(spectral_matrix_at(a, i, j), spectral_matrix_at(b, i, j), tolerance);
}

static double row_norm(const spectral_matrix *points, int64_t row)
{
    double square = 0;
    for (int64_t j = 0; j < spectral_matrix_columns(points); j++)
        square += pow(spectral_matrix_at(points, row, j), 2);
    return sqrt(square);
}

static double deviation(const spectral_matrix *points, int64_t column)
{
    double rows = (double)spectral_matrix_rows(points);
    double sum = 0;
    double squares = 0;
    for (int64_t i = 0; i < spectral_matrix_rows(points); i++) {
        sum += spectral_matrix_at(points, i, column);
        squares += pow(spectral_matrix_at(points, i, column), 2);
    }
    return sqrt(squares / rows - pow(sum / rows, 2));
}

static double poisson(double rate)
{
    int count = 0;
    double product = uniform();
    while (product > exp(-rate)) {
        product *= uniform();
        count++;
    }
    return count;
}

/* Each kind favours a third of the columns, and rows differ tenfold in depth. */
static table counts_table(int64_t columns, double rate)
{
    table data = new_table(columns);
    for (int64_t i = 0; i < ROWS; i++) {
        double depth = rate * pow(10, uniform() - 0.5);
        for (int64_t j = 0; j < columns; j++)
            data.values[i * columns + j] = poisson(depth * (j % KINDS == i % KINDS ? 8 : 1));
    }
    return data;
}

static table amounts_table(void)
{
    table data = counts_table(200, 0.06);
    for (int64_t i = 0; i < ROWS * data.columns; i++)
        data.values[i] *= 0.375;
    return data;
}

/* Two measurements, and a category of 20 one-hot columns. The numbers are exact in a float. */
static table mixed_table(double unit)
{
    table data = new_table(22);
    for (int64_t i = 0; i < ROWS; i++) {
        double *row = data.values + i * data.columns;
        row[0] = (float)(unit * (normal() + 12 * (double)(i % KINDS)));
        row[1] = (float)(normal() + (i % KINDS == 1 ? 12 : 0));
        row[2 + (int)(20 * uniform())] = 1;
    }
    return data;
}

typedef struct example {
    table data;
    const char *scaling;
} example;

enum { EXAMPLES = 6 };

static example make_example(int index)
{
    switch (index) {
    case 0:
        return (example){mixed_table(1), "none"};
    case 1:
        return (example){mixed_table(1000), "units"};
    case 2:
        return (example){counts_table(200, 0.06), "counts"};
    case 3:
        return (example){counts_table(200, 1), "counts"};
    case 4:
        return (example){amounts_table(), "directions"};
    default:
        return (example){counts_table(600, 0.009), "documents"};
    }
}

TEST(storage_does_not_change_the_points)
{
    for (int i = 0; i < EXAMPLES; i++) {
        example sample = make_example(i);
        table data = sample.data;
        const spectral_matrix *dense = points_of(matrix_of(data));
        assert_string_equal(noted("scaling"), sample.scaling);
        assert_same_points(dense, points_of(sparse_matrix(ROWS, data.columns, data.values)), 0);
        assert_same_points(dense, points_of(float_matrix(ROWS, data.columns, data.values)), 1e-5);
    }
}

TEST(the_noted_scaling_gives_the_same_points)
{
    for (int i = 0; i < EXAMPLES; i++) {
        const spectral_matrix *rows = matrix_of(make_example(i).data);
        set_options("scaling=auto");
        const spectral_matrix *chosen = points_of(rows);
        char setting[64];
        (void)snprintf(setting, sizeof setting, "scaling=%s", noted("scaling"));
        set_options(setting);
        assert_same_points(chosen, points_of(rows), 0);
    }
}

TEST(a_loaded_model_labels_rows_in_any_storage)
{
    set_options("keep-model=yes");
    for (int i = 0; i < EXAMPLES; i++) {
        table data = make_example(i).data;
        const spectral_clustering *result = cluster_rows(matrix_of(data), KINDS);
        spectral_bytes *bytes = NULL;
        spectral_cluster_model *model = NULL;
        assert_ok(spectral_cluster_model_save(ctx, spectral_clustering_model(result), &bytes));
        assert_ok(spectral_cluster_model_load(ctx, keep(bytes, spectral_bytes_free), &model));
        keep(model, spectral_cluster_model_free);
        table fresh = make_example(i).data;
        for (int sparse = 0; sparse < 2; sparse++) {
            spectral_prediction *found = NULL;
            const spectral_matrix *rows =
                sparse ? sparse_matrix(ROWS, fresh.columns, fresh.values) : matrix_of(fresh);
            assert_ok(spectral_predict_points(ctx, model, rows, &found));
            keep(found, spectral_prediction_free);
            assert_at_least(cyclic_agreement(spectral_prediction_labels(found), ROWS, KINDS), 0.85);
        }
    }
}

TEST(the_depth_of_counts_does_not_matter)
{
    table data = counts_table(200, 0.06);
    for (int64_t j = 0; j < data.columns; j++)
        data.values[j] = 7 * data.values[data.columns + j];
    const spectral_features *features = features_of(matrix_of(data));
    const spectral_matrix *points = spectral_features_points(features);
    assert_int_equal(spectral_matrix_columns(points), 50);
    assert_near(row_norm(points, 0), 1, 1e-6);
    for (int64_t j = 0; j < 50; j++)
        assert_near(spectral_matrix_at(points, 0, j),
                    spectral_matrix_at(points, spectral_features_row_points(features)[1], j), 1e-6);
}

TEST(pixels_are_no_counts)
{
    table data = new_table(200);
    for (int64_t i = 0; i < ROWS; i++) {
        double brightness = 100 + 500 * uniform();
        for (int64_t j = 0; j < data.columns; j++)
            data.values[i * data.columns + j] = fmin(floor(brightness * uniform()), 255);
    }
    const spectral_matrix *pixels = matrix_of(data);
    assert_same_points(points_of(pixels), pixels, 0);
    assert_string_equal(noted("scaling"), "none");
}

TEST(options_turn_the_transform_of_counts_off)
{
    static const char *const names[] = {"scaling", "sigma", "similarity", "preset", "method"};
    static const char *const values[] = {"none", "2", "local", "nsc.b", "kmeans"};
    const spectral_matrix *rows = matrix_of(counts_table(200, 1));
    for (int i = 0; i < 5; i++) {
        assert_ok(spectral_options_parse(ctx, options, names[i], values[i]));
        assert_same_points(points_of(rows), rows, 0);
        assert_ok(spectral_options_parse(ctx, options, names[i], "auto"));
    }
}

TEST(noise_is_never_magnified)
{
    table data = new_table(4);
    for (int64_t i = 0; i < ROWS; i++) {
        double *row = data.values + 4 * i;
        row[0] = 100 * (normal() + 10 * (double)(i % KINDS));
        row[1] = normal() + (i % KINDS ? 10 : 0);
        row[2] = 1e-6 * normal();
        row[3] = 1e6 * normal();
    }
    const spectral_matrix *points = points_of(matrix_of(data));
    assert_near(deviation(points, 0), 1, 1e-9);
    assert_near(deviation(points, 1), 1, 1e-9);
    assert_at_most(deviation(points, 2), 1e-8);
    assert_near(deviation(points, 3), 1, 1e-9);
}

TEST(a_coarse_column_is_dequantized_whatever_the_order_of_rows)
{
    table data = new_table(2);
    table reversed = new_table(2);
    for (int64_t i = 0; i < ROWS; i++) {
        data.values[2 * i] = round(normal() + 8 * (double)(i % KINDS));
        data.values[2 * i + 1] = normal();
        memcpy(reversed.values + 2 * (ROWS - 1 - i), data.values + 2 * i, 2 * sizeof(double));
    }
    const spectral_matrix *points = points_of(matrix_of(data));
    assert_string_equal(noted("dequantized_columns"), "1");
    const spectral_matrix *others = points_of(matrix_of(reversed));
    for (int64_t i = 0; i < ROWS; i++) {
        double value = spectral_matrix_at(points, i, 0);
        assert_near(value, data.values[2 * i], 0.5);
        assert_true(value != data.values[2 * i]);
        assert_true(value == spectral_matrix_at(others, ROWS - 1 - i, 0));
        assert_true(spectral_matrix_at(points, i, 1) == data.values[2 * i + 1]);
    }
}

TEST(columns_that_make_no_slices_stay_exact)
{
    table grid = {12, make_blobs(ROWS, 12, KINDS, 10)};
    for (int64_t i = 0; i < ROWS * grid.columns; i++)
        grid.values[i] = round(grid.values[i]);
    assert_same_points(points_of(matrix_of(grid)), matrix_of(grid), 0);

    table lines = new_table(2);
    for (int64_t i = 0; i < ROWS; i++) {
        lines.values[2 * i] = 3 * uniform();
        lines.values[2 * i + 1] = (double)(i % 6);
    }
    assert_same_points(points_of(matrix_of(lines)), matrix_of(lines), 0);
}

TEST(a_gap_is_filled_from_its_own_cluster)
{
    table data = new_table(8);
    for (int64_t i = 0; i < ROWS * 8; i++)
        data.values[i] = i % 13 ? normal() + (i / 8 % 2 ? 30 : -30) : NAN;
    const spectral_matrix *points = points_of(matrix_of(data));
    assert_true(warned("370 missing values"));
    for (int64_t i = 0; i < ROWS * 8; i++)
        assert_near(spectral_matrix_at(points, i / 8, i % 8), i / 8 % 2 ? 30 : -30, 6);
}

TEST(rows_and_columns_of_gaps_alone_are_filled)
{
    table data = {3, make_blobs(ROWS, 3, KINDS, 10)};
    for (int64_t i = 0; i < ROWS * 3; i++)
        data.values[i] = i < 3 || i % 3 == 2 ? NAN : data.values[i];
    const spectral_matrix *points = points_of(matrix_of(data));
    assert_true(isfinite(row_norm(points, 0)));
    assert_true(deviation(points, 2) == 0);
}

TEST(equal_rows_become_one_point)
{
    const spectral_matrix *rows = dense_matrix(5, 1, (double[]){4, 7, 4, 9, 7});
    const spectral_features *features = features_of(rows);
    assert_memory_equal(spectral_features_row_points(features), ((int32_t[]){0, 1, 0, 2, 1}), 20);
    assert_same_points(spectral_features_points(features), dense_matrix(3, 1, (double[]){4, 7, 9}),
                       0);
    assert_true(spectral_notes_count(spectral_features_notes(features)) > 0);
    set_options("preset=nsc.b");
    features = features_of(rows);
    assert_memory_equal(spectral_features_row_points(features), ((int32_t[]){0, 1, 2, 3, 4}), 20);
}

TEST(the_cosine_alone_gives_unit_rows)
{
    set_options("similarity=cosine");
    const spectral_matrix *points = points_of(dense_matrix(3, 2, (double[]){3, 4, 6, 8, 0, -2}));
    assert_same_points(points, dense_matrix(2, 2, (double[]){0.6, 0.8, 0, -1}), 1e-15);
}

TEST(a_result_keeps_no_view)
{
    double values[] = {1, 2, 3, 5};
    spectral_matrix *view = NULL;
    assert_ok(spectral_matrix_view(ctx, 2, 2, SPECTRAL_FLOAT64, values, 2, 1, &view));
    const spectral_matrix *points = points_of(keep(view, spectral_matrix_free));
    values[0] = 99;
    assert_true(spectral_matrix_at(points, 0, 0) == 1);
}

static const spectral_matrix *points_of_texts(const spectral_texts *texts)
{
    spectral_features *features = NULL;
    assert_ok(spectral_features_from_texts(ctx, texts, options, &features));
    return spectral_features_points(keep(features, spectral_features_free));
}

TEST(terms_weigh_by_the_inverse_root_of_their_frequency)
{
    const char *const lines[] = {"a a b c", "b c", "c d", "c e"};
    const spectral_matrix *points = points_of_texts(texts_of(4, lines));
    assert_string_equal(noted("weighting"), "inverse-root");
    double a = (1 + log(2)) * 0.75 / sqrt(4);
    double b = 0.5 / sqrt(5);
    assert_near(spectral_matrix_at(points, 0, 0), a / hypot(a, b), 1e-6);
    assert_near(spectral_matrix_at(points, 0, 1), b / hypot(a, b), 1e-6);
    assert_true(spectral_matrix_at(points, 0, 2) == 0);
    set_options("idf-power=2");
    points_of_texts(texts_of(4, lines));
    assert_string_equal(noted("weighting"), "sublinear");
}

TEST(terms_of_one_document_are_left_out_unless_no_other_is_left)
{
    const char *lines[200];
    for (int shared = 0; shared < 2; shared++) {
        for (int i = 0; i < 200; i++) {
            char *line = test_array(32, 1);
            (void)snprintf(line, 32, "own%d t%d", i, shared ? i % 4 : i);
            lines[i] = line;
        }
        const spectral_matrix *points = points_of_texts(texts_of(200, lines));
        assert_int_equal(spectral_matrix_rows(points), shared ? 4 : 200);
        assert_int_equal(spectral_matrix_columns(points), shared ? 4 : 400);
    }
}

SUITE(CASE(storage_does_not_change_the_points), CASE(the_noted_scaling_gives_the_same_points),
      CASE(a_loaded_model_labels_rows_in_any_storage), CASE(the_depth_of_counts_does_not_matter),
      CASE(pixels_are_no_counts), CASE(options_turn_the_transform_of_counts_off),
      CASE(noise_is_never_magnified),
      CASE(a_coarse_column_is_dequantized_whatever_the_order_of_rows),
      CASE(columns_that_make_no_slices_stay_exact), CASE(a_gap_is_filled_from_its_own_cluster),
      CASE(rows_and_columns_of_gaps_alone_are_filled), CASE(equal_rows_become_one_point),
      CASE(the_cosine_alone_gives_unit_rows), CASE(a_result_keeps_no_view),
      CASE(terms_weigh_by_the_inverse_root_of_their_frequency),
      CASE(terms_of_one_document_are_left_out_unless_no_other_is_left))
