/* Fits that are large enough to measure a row only against centres near its own. */
#include "support/distances.h"

enum { COLUMNS = 64, CHECKED_ROWS = 1500 };

static spectral_kmeans *fit(const spectral_matrix *points, int64_t k)
{
    spectral_kmeans *kmeans = NULL;
    assert_ok(spectral_kmeans_fit(ctx, points, k, options, &kmeans));
    assert_string_equal(noted("kmeans_search"), "nearby centres");
    assert_int_equal(spectral_kmeans_count(kmeans), k);
    return keep(kmeans, spectral_kmeans_free);
}

/* By brute force, for rows spread over the matrix. */
static void assert_nearest(int64_t rows, const double *values, const spectral_kmeans *kmeans)
{
    int64_t k = spectral_kmeans_count(kmeans);
    double *centers = test_array(k * COLUMNS, sizeof *centers);
    double *gaps = test_array(k, sizeof *gaps);
    assert_ok(
        spectral_matrix_read(ctx, spectral_kmeans_centers(kmeans), SPECTRAL_FLOAT64, centers));
    for (int64_t row = 0; row < rows; row += rows / CHECKED_ROWS) {
        double least = INFINITY;
        for (int64_t c = 0; c < k; c++) {
            gaps[c] = 0;
            for (int64_t j = 0; j < COLUMNS; j++)
                gaps[c] += pow(values[row * COLUMNS + j] - centers[c * COLUMNS + j], 2);
            least = fmin(least, gaps[c]);
        }
        assert_at_most(gaps[spectral_kmeans_labels(kmeans)[row]], least * (1 + 1e-5));
    }
}

TEST(separate_blobs_and_a_few_far_rows_are_found_from_a_sample)
{
    enum { ROWS = 70000, BLOBS = 200 };
    double *values = make_blobs(ROWS, COLUMNS, BLOBS, 60);
    int32_t *truth = cyclic_labels(ROWS, BLOBS);
    for (int64_t row = 7; row <= 7 + BLOBS; row += BLOBS) {
        truth[row] = BLOBS;
        values[row * COLUMNS] += 1e5;
    }
    const spectral_kmeans *kmeans = fit(dense_matrix(ROWS, COLUMNS, values), BLOBS + 1);
    assert_string_not_equal(noted("kmeans_sample"), "");
    assert_near(adjusted_rand(ROWS, truth, spectral_kmeans_labels(kmeans)), 1, 1e-12);
}

/* In three dimensions the bound rules out nearly every centre, and in 64 none. */
TEST(each_row_gets_its_nearest_center_on_any_thread_count)
{
    enum { ROWS = 30000, K = 900 };
    for (int64_t varying = 3; varying <= COLUMNS; varying += COLUMNS - 3) {
        double *values = test_array(ROWS * COLUMNS, sizeof *values);
        for (int64_t i = 0; i < ROWS * COLUMNS; i++)
            values[i] = i % COLUMNS < varying ? (float)normal() : 0;
        const spectral_matrix *points = float_matrix(ROWS, COLUMNS, values);
        assert_ok(spectral_context_set_threads(ctx, 1));
        const spectral_kmeans *alone = fit(points, K);
        assert_nearest(ROWS, values, alone);
        assert_ok(spectral_context_set_threads(ctx, 3));
        assert_memory_equal(spectral_kmeans_labels(fit(points, K)), spectral_kmeans_labels(alone),
                            ROWS * sizeof(int32_t));
    }
}

TEST(a_full_run_from_the_result_gains_little)
{
    enum { ROWS = 40000, K = 320 };
    const spectral_matrix *points = dense_matrix(ROWS, COLUMNS, make_blobs(ROWS, COLUMNS, 50, 8));
    const spectral_kmeans *quick = fit(points, K);
    assert_ok(spectral_options_set_matrix(ctx, options, SPECTRAL_OPT_START_CENTERS,
                                          spectral_kmeans_centers(quick)));
    spectral_kmeans *full = NULL;
    assert_ok(spectral_kmeans_fit(ctx, points, K, options, &full));
    keep(full, spectral_kmeans_free);
    assert_at_most(spectral_kmeans_inertia(quick), 1.005 * spectral_kmeans_inertia(full));
}

TEST(few_distinct_rows_give_fewer_clusters)
{
    enum { ROWS = 70000, DISTINCT = 150 };
    double *values = make_blobs(ROWS, COLUMNS, 1, 0);
    for (int64_t i = DISTINCT * COLUMNS; i < ROWS * COLUMNS; i++)
        values[i] = values[i - DISTINCT * COLUMNS];
    spectral_kmeans *kmeans = NULL;
    assert_ok(spectral_kmeans_fit(ctx, dense_matrix(ROWS, COLUMNS, values), 200, NULL, &kmeans));
    keep(kmeans, spectral_kmeans_free);
    assert_true(warned("150 clusters instead of 200"));
    assert_near(adjusted_rand(ROWS, cyclic_labels(ROWS, DISTINCT), spectral_kmeans_labels(kmeans)),
                1, 1e-12);
}

SUITE(CASE(separate_blobs_and_a_few_far_rows_are_found_from_a_sample),
      CASE(each_row_gets_its_nearest_center_on_any_thread_count),
      CASE(a_full_run_from_the_result_gains_little), CASE(few_distinct_rows_give_fewer_clusters))
