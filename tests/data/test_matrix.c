#include "support/support.h"

enum { ROWS = 131, COLUMNS = 37 };

static void assert_holds(spectral_matrix *matrix, int64_t rows, int64_t columns,
                         const double *wanted)
{
    float *rounded = test_array(rows * columns, sizeof *rounded);
    assert_int_equal(spectral_matrix_rows(matrix), rows);
    assert_int_equal(spectral_matrix_columns(matrix), columns);
    assert_ok(spectral_matrix_read(ctx, matrix, SPECTRAL_FLOAT32, rounded));
    for (int64_t e = 0; e < rows * columns; e++) {
        assert_near(spectral_matrix_at(matrix, e / columns, e % columns), wanted[e], 0);
        assert_near(rounded[e], (float)wanted[e], 0);
    }
    assert_true(isnan(spectral_matrix_at(matrix, rows, 0)));
    spectral_matrix_free(matrix);
}

TEST(every_dense_layout_gives_the_same_matrix)
{
    const double *values = make_blobs(ROWS, COLUMNS, 1, 0);
    double *by_column = test_array(ROWS * COLUMNS, sizeof *by_column);
    double *padded = test_array(ROWS * (COLUMNS + 1), sizeof *padded);
    const void *columns[COLUMNS];
    for (int64_t e = 0; e < ROWS * COLUMNS; e++) {
        by_column[e % COLUMNS * ROWS + e / COLUMNS] = values[e];
        padded[e + e / COLUMNS] = values[e];
        padded[e + e / COLUMNS + 1] = NAN;
        columns[e % COLUMNS] = by_column + e % COLUMNS * ROWS;
    }
    spectral_matrix *matrix = NULL;
    assert_ok(
        spectral_matrix_view(ctx, ROWS, COLUMNS, SPECTRAL_FLOAT64, by_column, 1, ROWS, &matrix));
    assert_holds(matrix, ROWS, COLUMNS, values);
    assert_ok(spectral_matrix_view(ctx, ROWS, COLUMNS, SPECTRAL_FLOAT64, padded, COLUMNS + 1, 1,
                                   &matrix));
    assert_holds(matrix, ROWS, COLUMNS, values);
    assert_ok(spectral_matrix_from_columns(ctx, ROWS, COLUMNS, SPECTRAL_FLOAT64, columns, &matrix));
    assert_holds(matrix, ROWS, COLUMNS, values);
    const float backwards[] = {4, 3, 2, 1};
    assert_ok(spectral_matrix_view(ctx, 2, 2, SPECTRAL_FLOAT32, backwards + 3, -2, -1, &matrix));
    assert_int_equal(spectral_matrix_type(matrix), SPECTRAL_FLOAT32);
    assert_holds(matrix, 2, 2, (const double[]){1, 2, 3, 4});
}

TEST(a_view_borrows_and_a_copy_does_not)
{
    double values[] = {1, 2};
    const int32_t starts[] = {0, 2};
    const int32_t columns[] = {0, 1};
    spectral_matrix *made[4];
    assert_ok(spectral_matrix_view(ctx, 1, 2, SPECTRAL_FLOAT64, values, 2, 1, &made[0]));
    assert_ok(spectral_matrix_view_csr(ctx, 1, 2, SPECTRAL_INT32, starts, columns, SPECTRAL_FLOAT64,
                                       values, &made[1]));
    assert_ok(spectral_matrix_create(ctx, 1, 2, SPECTRAL_FLOAT64, values, &made[2]));
    assert_ok(spectral_matrix_create_csr(ctx, 1, 2, SPECTRAL_INT32, starts, columns,
                                         SPECTRAL_FLOAT64, values, &made[3]));
    values[1] = 9;
    for (int i = 0; i < 4; i++)
        assert_holds(made[i], 1, 2, (const double[]){1, i < 2 ? 9 : 2});
}

static spectral_status make_unsorted(void *out)
{
    spectral_matrix *matrix = NULL;
    spectral_status status = spectral_matrix_view_csr(
        ctx, 3, 3, SPECTRAL_INT64, (const int64_t[]){0, 4, 4, 5}, (const int64_t[]){2, 0, 2, 1, 1},
        SPECTRAL_FLOAT32, (const float[]){1, 2, 3, 5, 6}, &matrix);
    if (out)
        *(spectral_matrix **)out = matrix;
    else
        spectral_matrix_free(matrix);
    return status;
}

TEST(unsorted_rows_are_sorted_and_repeats_summed)
{
    spectral_matrix *matrix = NULL;
    int64_t starts[4];
    int32_t columns[4];
    double values[4];
    assert_ok(make_unsorted(&matrix));
    assert_true(spectral_matrix_is_sparse(matrix));
    assert_int_equal(spectral_matrix_entries(matrix), 4);
    assert_ok(spectral_matrix_read_csr(ctx, matrix, starts, columns, values));
    assert_memory_equal(starts, ((int64_t[]){0, 3, 3, 4}), sizeof starts);
    assert_memory_equal(columns, ((int32_t[]){0, 1, 2, 1}), sizeof columns);
    assert_near(values[2], 4, 0);
    assert_holds(matrix, 3, 3, (const double[]){2, 5, 4, 0, 0, 0, 0, 6, 0});
    fail_each_allocation(make_unsorted, NULL);
}

TEST(a_bad_value_is_named_wherever_it_is)
{
    double *values = make_blobs(ROWS, COLUMNS, 1, 0);
    float rounded[3 * COLUMNS] = {0};
    spectral_matrix *matrix = NULL;
    for (int path = 0; path <= SPECTRAL_VECTOR_AVX512; path++) {
        assert_ok(spectral_context_set_vector_path(ctx, path));
        for (int e = 0; e < 3 * COLUMNS; e++) {
            rounded[e] = e % 2 ? NAN : -INFINITY;
            assert_fails(
                spectral_matrix_create(ctx, 3, COLUMNS, SPECTRAL_FLOAT32, rounded, &matrix),
                SPECTRAL_ERR_DATA, e % 2 ? "NaN" : "infinite");
            rounded[e] = 0;
        }
    }
    values[17 * COLUMNS + 3] = values[90 * COLUMNS] = NAN;
    assert_fails(spectral_matrix_create(ctx, ROWS, COLUMNS, SPECTRAL_FLOAT64, values, &matrix),
                 SPECTRAL_ERR_DATA, "row 17, column 3 is NaN");
    assert_null(matrix);
    assert_fails(spectral_matrix_create_csr(ctx, 2, 9, SPECTRAL_INT32, (int32_t[]){0, 0, 1},
                                            (int32_t[]){7}, SPECTRAL_FLOAT64, (double[]){INFINITY},
                                            &matrix),
                 SPECTRAL_ERR_DATA, "row 1, column 7 is infinite");
}

TEST(gaps_are_refused_by_name_where_they_cannot_be_used)
{
    spectral_matrix *gappy = NULL;
    spectral_matrix *named = NULL;
    spectral_texts *names = NULL;
    spectral_operator *op = NULL;
    assert_ok(spectral_matrix_create_with_gaps(ctx, 2, 2, SPECTRAL_FLOAT64,
                                               (double[]){1, 2, 2, NAN}, &gappy));
    assert_ok(spectral_texts_create(ctx, 2, "-ageincome", (int64_t[]){1, 4, 10}, &names));
    assert_ok(spectral_matrix_with_column_names(ctx, gappy, names, &named));
    assert_fails(spectral_matrix_with_column_names(ctx, dense_matrix(1, 1, (double[]){1}), names,
                                                   &(spectral_matrix *){NULL}),
                 SPECTRAL_ERR_ARGUMENT, "2 names for 1 columns");
    spectral_matrix_free(gappy);
    spectral_texts_free(names);
    assert_string_equal(spectral_texts_at(spectral_matrix_column_names(named), 0), "age");
    assert_fails(spectral_operator_from_matrix(ctx, named, &op), SPECTRAL_ERR_DATA,
                 "row 1, column 1 (\"income\") is NaN");
    spectral_matrix_free(named);
}

TEST(a_view_may_have_gaps_in_either_order)
{
    float values[] = {1, NAN, 3, 4, 5, 6};
    spectral_matrix *by_row = NULL;
    spectral_matrix *by_column = NULL;
    assert_ok(spectral_matrix_view_with_gaps(ctx, 2, 3, SPECTRAL_FLOAT32, values, 3, 1, &by_row));
    assert_ok(
        spectral_matrix_view_with_gaps(ctx, 2, 3, SPECTRAL_FLOAT32, values, 1, 2, &by_column));
    assert_true(isnan(spectral_matrix_at(by_row, 0, 1)) &&
                isnan(spectral_matrix_at(by_column, 1, 0)));
    values[5] = INFINITY;
    assert_true(isinf(spectral_matrix_at(by_row, 1, 2)));
    spectral_matrix_free(by_row);
    spectral_matrix_free(by_column);
    assert_fails(spectral_matrix_view_with_gaps(ctx, 2, 3, SPECTRAL_FLOAT32, values, 3, 1, &by_row),
                 SPECTRAL_ERR_DATA, "row 1, column 2 is infinite");
}

TEST(slices_patterns_and_columns_are_taken)
{
    /* The last line is not sorted, and has a repeat. */
    const int32_t starts[] = {0, 1, 3, 3, 6};
    const int32_t places[] = {1, 0, 2, 2, 0, 2};
    const int8_t bytes[] = {-1, 2, 3, 100, 5, 100};
    const double values[] = {NAN, 2, 3, 4, 5, 6};
    spectral_matrix *matrix = NULL;
    assert_ok(spectral_matrix_view_csr(ctx, 2, 3, SPECTRAL_INT32, starts + 1, places,
                                       SPECTRAL_FLOAT64, values, &matrix));
    assert_int_equal(spectral_matrix_entries(matrix), 2);
    assert_holds(matrix, 2, 3, (const double[]){2, 0, 3, 0, 0, 0});
    assert_ok(spectral_matrix_create_csr(ctx, 2, 3, SPECTRAL_INT32, starts + 2, places,
                                         SPECTRAL_INT8, bytes, &matrix));
    assert_holds(matrix, 2, 3, (const double[]){0, 0, 0, 5, 0, 200});
    assert_ok(spectral_matrix_view_csr(ctx, 2, 3, SPECTRAL_INT32, starts, places, SPECTRAL_INT8,
                                       bytes, &matrix));
    assert_holds(matrix, 2, 3, (const double[]){0, -1, 0, 2, 0, 3});
    assert_ok(spectral_matrix_view_csr(ctx, 2, 3, SPECTRAL_INT32, starts, places, SPECTRAL_FLOAT32,
                                       NULL, &matrix));
    assert_holds(matrix, 2, 3, (const double[]){0, 1, 0, 1, 0, 1});
    assert_ok(spectral_matrix_view_csr(ctx, 1, 3, SPECTRAL_INT32, starts + 3, places,
                                       SPECTRAL_FLOAT64, NULL, &matrix));
    assert_holds(matrix, 1, 3, (const double[]){1, 0, 2});
    assert_ok(spectral_matrix_create_csc(ctx, 4, 3, SPECTRAL_INT32, starts + 1, places,
                                         SPECTRAL_FLOAT64, values, &matrix));
    assert_holds(matrix, 4, 3, (const double[]){2, 0, 5, 0, 0, 0, 3, 0, 10, 0, 0, 0});

    assert_fails(spectral_matrix_create_csc(ctx, 3, 4, SPECTRAL_INT32, starts, places,
                                            SPECTRAL_FLOAT64, values, &matrix),
                 SPECTRAL_ERR_DATA, "row 1, column 0 is NaN");
    assert_fails(spectral_matrix_create_csc(ctx, 2, 4, SPECTRAL_INT32, starts, places,
                                            SPECTRAL_FLOAT64, NULL, &matrix),
                 SPECTRAL_ERR_ARGUMENT, "column 1 names row 2, but there are 2 rows");
    assert_fails(spectral_matrix_view_csr(ctx, 1, 3, SPECTRAL_INT32, (int32_t[]){-1, 1}, places,
                                          SPECTRAL_FLOAT64, NULL, &matrix),
                 SPECTRAL_ERR_ARGUMENT, "row start 0 is -1");
}

TEST(wrong_shapes_are_refused)
{
    const double one[] = {1};
    spectral_matrix *matrix = NULL;
    spectral_texts *texts = NULL;
    assert_fails(spectral_matrix_create(ctx, -1, 1, SPECTRAL_FLOAT64, one, &matrix),
                 SPECTRAL_ERR_ARGUMENT, "-1 by 1");
    assert_fails(spectral_matrix_create(ctx, 1, 1, SPECTRAL_INT32, one, &matrix),
                 SPECTRAL_ERR_ARGUMENT, "type");
    assert_fails(spectral_matrix_create(ctx, 1, 1, SPECTRAL_FLOAT64, NULL, &matrix),
                 SPECTRAL_ERR_ARGUMENT, "\"values\" is NULL");
    assert_fails(spectral_matrix_create(ctx, 1LL << 31, 1, SPECTRAL_FLOAT64, one, &matrix),
                 SPECTRAL_ERR_LIMIT, "limit");
    assert_fails(spectral_matrix_create(ctx, INT32_MAX, INT32_MAX, SPECTRAL_FLOAT64, one, &matrix),
                 SPECTRAL_ERR_MEMORY, "bytes");
    assert_fails(spectral_matrix_from_columns(ctx, 1, 2, SPECTRAL_FLOAT64,
                                              (const void *[]){one, NULL}, &matrix),
                 SPECTRAL_ERR_ARGUMENT, "column 1 is NULL");
    assert_fails(spectral_matrix_create_csr(ctx, 2, 2, SPECTRAL_INT32, (int32_t[]){0, 1, 0},
                                            (int32_t[]){0}, SPECTRAL_FLOAT64, one, &matrix),
                 SPECTRAL_ERR_ARGUMENT, "row start 2 is 0");
    assert_fails(spectral_matrix_create_csr(ctx, 1, 2, SPECTRAL_INT32, (int32_t[]){0, 1},
                                            (int32_t[]){2}, SPECTRAL_FLOAT64, one, &matrix),
                 SPECTRAL_ERR_ARGUMENT, "row 0 names column 2");
    assert_fails(
        spectral_matrix_with_weights(ctx, dense_matrix(1, 1, one), (double[]){-1}, &matrix),
        SPECTRAL_ERR_DATA, "weight of row 0");
    assert_fails(spectral_texts_create(ctx, 2, "ab", (int64_t[]){0, 2, 1}, &texts),
                 SPECTRAL_ERR_ARGUMENT, "offset 2");
    assert_fails(spectral_texts_from_strings(ctx, 2, (const char *[]){"a", NULL}, &texts),
                 SPECTRAL_ERR_ARGUMENT, "string 1");
}

/* One pair out of order, or one repeat, at each kind of place in rows that many tasks check. */
TEST(a_single_fall_among_sorted_columns_is_found)
{
    enum { MANY = 9001, LENGTH = 40, LONG = 300000, ENTRIES = MANY / 3 * 2 * LENGTH + LONG };
    int32_t *starts = test_array(MANY + 1, sizeof *starts);
    int32_t *columns = test_array(ENTRIES, sizeof *columns);
    double *values = test_array(ENTRIES, sizeof *values);
    for (int32_t row = 0, e = 0; row < MANY; starts[++row] = e)
        for (int i = 0; i < (row == MANY - 1 ? LONG : row % 3 ? LENGTH : 0); i++, e++)
            values[e] = 1 + (columns[e] = i);
    const int64_t places[] = {1, LENGTH - 1, 19999, 20001, ENTRIES - LONG + 1, ENTRIES - 1};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        int64_t e = places[i];
        int32_t column = columns[e]--;
        spectral_matrix *matrix = NULL;
        assert_ok(spectral_matrix_view_csr(ctx, MANY, LONG, SPECTRAL_INT32, starts, columns,
                                           SPECTRAL_FLOAT64, values, &matrix));
        int64_t row = 0;
        while (starts[row + 1] <= e)
            row++;
        assert_int_equal(spectral_matrix_entries(matrix), ENTRIES - 1);
        assert_near(spectral_matrix_at(matrix, row, column - 1), 2 * column + 1, 0);
        spectral_matrix_free(matrix);
        columns[e]++;
    }
}

SUITE(CASE(a_view_may_have_gaps_in_either_order), CASE(slices_patterns_and_columns_are_taken),
      CASE(a_single_fall_among_sorted_columns_is_found),
      CASE(every_dense_layout_gives_the_same_matrix), CASE(a_view_borrows_and_a_copy_does_not),
      CASE(unsorted_rows_are_sorted_and_repeats_summed), CASE(a_bad_value_is_named_wherever_it_is),
      CASE(gaps_are_refused_by_name_where_they_cannot_be_used), CASE(wrong_shapes_are_refused))
