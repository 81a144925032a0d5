#include "support/nearest.h"

static void assert_exact(const spectral_matrix *points, const spectral_matrix *queries,
                         spectral_metric metric, const char *method)
{
    spectral_neighbors *lists = find_neighbors(points, queries, metric);
    if (method)
        assert_string_equal(noted("neighbor_search"), method);
    assert_near(spectral_neighbors_recall(lists), 1, 0);
    assert_near(check_lists(lists, points, queries, metric), 1, 0);
}

/* Some rows are empty, and the first column is common. */
static double *sparse_values(int64_t rows, int64_t columns, double per_row)
{
    double *values = test_array(rows * columns, sizeof *values);
    for (int64_t i = 0; i < rows * columns; i++)
        if (uniform() < (i % columns ? per_row / (double)columns : 0.4))
            values[i] = normal();
    return values;
}

TEST(the_tree_matches_brute_force)
{
    for (int64_t columns = 1; columns <= 4; columns++) {
        double *values = make_blobs(5003, columns, 3, 5);
        assert_exact(dense_matrix(5003, columns, values), NULL, SPECTRAL_METRIC_EUCLIDEAN,
                     "k-d tree");
        assert_exact(float_matrix(2500, columns, values), NULL, SPECTRAL_METRIC_COSINE, "k-d tree");
    }
}

TEST(the_tree_answers_dense_and_scattered_queries)
{
    spectral_matrix *points = dense_matrix(20000, 2, make_moons(20000, 0.1));
    for (int64_t count = 1100; count < 5000; count *= 4)
        assert_exact(points, float_matrix(count, 2, make_blobs(count, 2, 2, 3)),
                     SPECTRAL_METRIC_EUCLIDEAN, "k-d tree");
}

TEST(all_pairs_match_brute_force_on_each_vector_path)
{
    double *values = make_blobs(2203, 37, 3, 5);
    memset(values + 5 * 37, 0, 2 * 37 * sizeof *values);
    for (spectral_vector_path path = 0; path <= SPECTRAL_VECTOR_AVX512; path++) {
        assert_ok(spectral_context_set_vector_path(ctx, path));
        EACH_METRIC(metric)
        {
            assert_exact(float_matrix(2203, 37, values), dense_matrix(21, 37, values), metric,
                         "all pairs");
            assert_exact(dense_matrix(131, 37, values), NULL, metric, "all pairs");
        }
        assert_exact(dense_matrix(700, 3, values + 300), NULL, SPECTRAL_METRIC_EUCLIDEAN,
                     "k-d tree");
    }
}

TEST(several_slabs_and_long_lists)
{
    double *values = make_blobs(17000, 5, 3, 5);
    for (int i = 0; i < 2; i++) {
        set_options(i ? "neighbors=70" : "neighbors=1");
        assert_exact(dense_matrix(17000, 5, values), dense_matrix(9, 5, values + 2),
                     SPECTRAL_METRIC_EUCLIDEAN, "all pairs");
    }
    set_options("neighbors=2500");
    assert_exact(dense_matrix(3000, 5, values), dense_matrix(2, 5, values), SPECTRAL_METRIC_DOT,
                 "all pairs");
}

TEST(sparse_rows_match_brute_force)
{
    for (int per_row = 1; per_row <= 12; per_row += 11) {
        double *values = sparse_values(400, 150, per_row);
        memcpy(values + 150, values, 150 * sizeof *values);
        spectral_matrix *points = sparse_matrix(400, 150, values);
        EACH_METRIC(metric)
        {
            assert_exact(points, NULL, metric, "inverted index");
            assert_exact(points, dense_matrix(20, 150, values), metric, "inverted index");
            assert_exact(dense_matrix(400, 150, values), sparse_matrix(20, 150, values), metric,
                         "all pairs");
        }
    }
}

/* Small whole numbers make every tie exact. */
TEST(ties_go_to_the_lower_row)
{
    enum { ROWS = 2500, COUNT = 10 };
    const int64_t widths[] = {2, 40, 41};
    for (int shape = 0; shape < 3; shape++) {
        int64_t columns = widths[shape];
        double *values = test_array(ROWS * columns, sizeof *values);
        for (int64_t i = 0; i < ROWS * columns; i++)
            values[i] = i % columns < 2 ? floor(normal() * 4) : 0;
        spectral_neighbors *lists =
            find_neighbors((shape == 2 ? sparse_matrix : dense_matrix)(ROWS, columns, values), NULL,
                           SPECTRAL_METRIC_EUCLIDEAN);
        for (int64_t row = 0; row < ROWS; row += 29) {
            double last = spectral_neighbors_distances(lists, row)[COUNT - 1];
            int64_t before = 0;
            for (int64_t p = 0; p < ROWS; p++) {
                double distance = true_distance(values + row * columns, values + p * columns, 2,
                                                SPECTRAL_METRIC_EUCLIDEAN);
                bool tied = fabs(distance - last) < 1e-9;
                before += p != row && (tied ? p < spectral_neighbors_indices(lists, row)[COUNT - 1]
                                            : distance < last);
            }
            assert_int_equal(before, COUNT - 1);
        }
    }
}

TEST(far_from_the_origin_nothing_cancels)
{
    enum { ROWS = 600 };
    double *moons = make_moons(ROWS, 0.05);
    for (int64_t columns = 2; columns <= 40; columns += 38)
        for (int copies = 1; copies <= 2; copies++) {
            double *values = test_array(ROWS * columns, sizeof *values);
            for (int64_t i = 0; i < ROWS; i++)
                for (int64_t c = 0; c < 2; c++)
                    values[i * columns + c] =
                        moons[2 * i + c] + (copies == 2 && i >= ROWS / 2 ? -1e4 : 1e4);
            assert_exact(float_matrix(ROWS, columns, values), NULL, SPECTRAL_METRIC_EUCLIDEAN,
                         NULL);
            assert_exact(sparse_matrix(ROWS, columns, values), NULL, SPECTRAL_METRIC_EUCLIDEAN,
                         NULL);
        }
}

TEST(the_scale_changes_no_list)
{
    const double scales[] = {1e-300, 1e-200, 1e-6, 1e6, 1e200, 1e300};
    for (int64_t columns = 2; columns <= 50; columns += 48) {
        double *values = make_blobs(200, columns, 5, 10);
        double *scaled = test_array(200 * columns, sizeof *scaled);
        for (int s = 0; s < 6; s++) {
            for (int64_t i = 0; i < 200 * columns; i++)
                scaled[i] = values[i] * scales[s];
            spectral_matrix *points = dense_matrix(200, columns, scaled);
            assert_exact(points, NULL, SPECTRAL_METRIC_EUCLIDEAN, NULL);
            assert_exact(points, NULL, SPECTRAL_METRIC_COSINE, NULL);
        }
        values[0] = 1e200;
        assert_exact(dense_matrix(200, columns, values), NULL, SPECTRAL_METRIC_EUCLIDEAN, NULL);
    }
}

static void assert_within(const spectral_matrix *points, spectral_metric metric, double radius)
{
    spectral_neighbors *lists;
    assert_ok(spectral_neighbors_within(ctx, points, NULL, metric, radius, &lists));
    keep(lists, spectral_neighbors_free);
    assert_near(check_lists(lists, points, NULL, metric), 1, 0);
    int64_t rows = spectral_matrix_rows(points);
    int64_t columns = spectral_matrix_columns(points);
    const double *values = read_values(points);
    for (int64_t row = 0; row < rows; row += 7) {
        int64_t count = 0;
        for (int64_t p = 0; p < rows; p++)
            count += p != row && true_distance(values + row * columns, values + p * columns,
                                               columns, metric) <= radius;
        assert_int_equal(spectral_neighbors_count(lists, row), count);
    }
}

TEST(a_radius_lists_all_that_lie_within_it)
{
    const spectral_matrix *points[] = {dense_matrix(600, 3, make_blobs(600, 3, 2, 3)),
                                       float_matrix(300, 9, make_blobs(300, 9, 2, 3)),
                                       sparse_matrix(300, 90, sparse_values(300, 90, 2))};
    for (int i = 0; i < 3; i++) {
        assert_within(points[i], SPECTRAL_METRIC_EUCLIDEAN, i == 1 ? 3 : 0.8);
        assert_within(points[i], SPECTRAL_METRIC_COSINE, 0.2);
        assert_within(points[i], SPECTRAL_METRIC_DOT, -1);
    }
    double *line = test_array(500, sizeof *line);
    for (int i = 0; i < 500; i++)
        line[i] = i >> 1;
    for (int radius = 0; radius <= 3; radius += 3)
        assert_within(dense_matrix(500, 1, line), SPECTRAL_METRIC_EUCLIDEAN, radius);
    assert_within(dense_matrix(50, 1, line), SPECTRAL_METRIC_EUCLIDEAN, INFINITY);
}

TEST(few_rows_give_short_lists)
{
    double *values = make_blobs(6, 2, 2, 5);
    for (int64_t rows = 1; rows <= 6; rows++) {
        spectral_matrix *points = dense_matrix(rows, 2, values);
        spectral_neighbors *lists = find_neighbors(points, NULL, SPECTRAL_METRIC_EUCLIDEAN);
        assert_int_equal(spectral_neighbors_count(lists, 0), rows - 1);
        assert_near(check_lists(lists, points, NULL, SPECTRAL_METRIC_EUCLIDEAN), 1, 0);
        lists = find_neighbors(points, points, SPECTRAL_METRIC_COSINE);
        assert_int_equal(spectral_neighbors_count(lists, 0), rows);
    }
}

SUITE(CASE(the_tree_matches_brute_force), CASE(the_tree_answers_dense_and_scattered_queries),
      CASE(all_pairs_match_brute_force_on_each_vector_path), CASE(several_slabs_and_long_lists),
      CASE(sparse_rows_match_brute_force), CASE(ties_go_to_the_lower_row),
      CASE(far_from_the_origin_nothing_cancels), CASE(the_scale_changes_no_list),
      CASE(a_radius_lists_all_that_lie_within_it), CASE(few_rows_give_short_lists))
