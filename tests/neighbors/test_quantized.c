/* The search of 8-bit codes, which serves clustering and low recalls. */
#include "support/nearest.h"

/* Points on a curved sheet of three dimensions, in `groups` copies that lie `apart`. */
static double *make_sheets(int64_t rows, int64_t columns, int64_t groups, double apart)
{
    const double *waves = make_blobs(columns, 4, 1, 0);
    double *values = test_array(rows * columns, sizeof *values);
    for (int64_t i = 0; i < rows; i++) {
        const double at[] = {uniform(), uniform(), uniform()};
        for (int64_t c = 0; c < columns; c++) {
            const double *wave = waves + 4 * c;
            values[i * columns + c] =
                sin(wave[0] * at[0] + wave[1] * at[1] + wave[2] * at[2] + wave[3]) +
                apart * (c == i % groups);
        }
    }
    return values;
}

static spectral_neighbors *assert_found(const spectral_matrix *points, spectral_metric metric,
                                        double recall, const char *method)
{
    set_options("search=approximate recall=0.5");
    spectral_neighbors *lists = find_neighbors(points, NULL, metric);
    assert_non_null(strstr(noted("neighbor_search"), "8-bit"));
    assert_non_null(strstr(noted("neighbor_search"), method));
    assert_at_least(check_lists(lists, points, NULL, metric), recall);
    return lists;
}

TEST(each_width_and_vector_path_finds_most_neighbors)
{
    const int64_t widths[] = {3, 16, 33, 50};
    for (int i = 0; i < 12; i++) {
        assert_ok(spectral_context_set_vector_path(ctx, i % 3));
        int64_t columns = widths[i / 3];
        const spectral_matrix *points =
            (i % 2 ? float_matrix : dense_matrix)(3000, columns, make_sheets(3000, columns, 1, 0));
        assert_found(points, SPECTRAL_METRIC_EUCLIDEAN, 0.9, "");
        assert_found(points, SPECTRAL_METRIC_COSINE, 0.85, "");
    }
}

TEST(wide_rows_are_projected)
{
    assert_found(float_matrix(2000, 300, make_sheets(2000, 300, 1, 0)), SPECTRAL_METRIC_EUCLIDEAN,
                 0.9, "in 32 dimensions");
}

/* Every value of such a code is rounded the same way, and its products are as large as can be. */
TEST(codes_of_equal_magnitudes_do_not_overflow)
{
    enum { ROWS = 200, COLUMNS = 1001, GROUPS = 10 };
    double *values = make_blobs(ROWS, COLUMNS, 1, 0);
    for (int64_t i = ROWS * COLUMNS - 1; i >= 0; i--)
        values[i] = copysign(1, values[i % (GROUPS * COLUMNS)]) * (uniform() < 0.002 ? -1 : 1);
    const spectral_matrix *points = float_matrix(ROWS, COLUMNS, values);
    set_options("neighbors=19");
    for (spectral_vector_path path = 0; path <= SPECTRAL_VECTOR_AVX512; path++) {
        assert_ok(spectral_context_set_vector_path(ctx, path));
        assert_found(points, SPECTRAL_METRIC_EUCLIDEAN, 0.9, "in 1001 dimensions");
    }
}

TEST(many_cells_in_distant_groups_are_found_on_any_thread_count)
{
    enum { ROWS = 80000, COLUMNS = 8 };
    const spectral_matrix *points = float_matrix(ROWS, COLUMNS, make_sheets(ROWS, COLUMNS, 4, 1e4));
    assert_ok(spectral_context_set_threads(ctx, 1));
    const spectral_neighbors *alone = assert_found(points, SPECTRAL_METRIC_EUCLIDEAN, 0.9, "");
    assert_ok(spectral_context_set_threads(ctx, 3));
    assert_same_lists(alone, find_neighbors(points, NULL, SPECTRAL_METRIC_EUCLIDEAN));
}

TEST(copies_outliers_and_few_rows_get_full_lists)
{
    enum { ROWS = 5000, COLUMNS = 12 };
    double *values = make_sheets(ROWS, COLUMNS, 1, 0);
    memset(values + ROWS / 2 * COLUMNS, 0, ROWS / 2 * COLUMNS * sizeof *values);
    for (int64_t row = 300; row < 2000; row += 140)
        values[row * COLUMNS + row % COLUMNS] = 1e3 * (double)row;
    set_options("neighbors=31");
    for (spectral_metric metric = 1; metric <= SPECTRAL_METRIC_COSINE; metric++)
        assert_found(dense_matrix(ROWS, COLUMNS, values), metric, 0.8, "");
    for (int64_t rows = 2; rows < 200; rows *= 3)
        assert_found(dense_matrix(rows, COLUMNS, values), SPECTRAL_METRIC_EUCLIDEAN, 0.8, "");
}

TEST(a_recall_out_of_reach_is_left_to_another_search)
{
    double *values = make_sheets(3000, 10, 1, 0);
    values[0] = 1e60;
    const spectral_matrix *points = dense_matrix(3000, 10, values);
    set_options("search=approximate recall=0.7");
    const spectral_neighbors *lists = find_neighbors(points, NULL, SPECTRAL_METRIC_EUCLIDEAN);
    assert_null(strstr(noted("neighbor_search"), "8-bit"));
    assert_at_least(check_lists(lists, points, NULL, SPECTRAL_METRIC_EUCLIDEAN), 0.7);
}

static spectral_status find_and_free(void *points)
{
    spectral_neighbors *lists = NULL;
    spectral_status status =
        spectral_neighbors_find(ctx, points, NULL, SPECTRAL_METRIC_EUCLIDEAN, options, &lists);
    spectral_neighbors_free(lists);
    return status;
}

TEST(each_allocation_may_fail)
{
    set_options("search=approximate recall=0.5");
    fail_each_allocation(find_and_free, float_matrix(600, 96, make_sheets(600, 96, 1, 0)));
}

SUITE(CASE(each_width_and_vector_path_finds_most_neighbors), CASE(wide_rows_are_projected),
      CASE(codes_of_equal_magnitudes_do_not_overflow),
      CASE(many_cells_in_distant_groups_are_found_on_any_thread_count),
      CASE(copies_outliers_and_few_rows_get_full_lists),
      CASE(a_recall_out_of_reach_is_left_to_another_search), CASE(each_allocation_may_fail))
