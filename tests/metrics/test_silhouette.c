#include "support/distances.h"

static double silhouette(const spectral_matrix *points, spectral_metric distance,
                         const int32_t *labels)
{
    double value = NAN;
    assert_ok(spectral_labels_silhouette(ctx, points, distance, labels, options, &value));
    return value;
}

enum { ROWS = 83, COLUMNS = 5, GROUPS = 4 };

static double by_definition(const double *square, const int32_t *labels)
{
    double total = 0;
    for (int64_t i = 0; i < ROWS; i++) {
        double sums[GROUPS] = {0};
        double sizes[GROUPS] = {0};
        for (int64_t j = 0; j < ROWS; j++) {
            sums[labels[j]] += square[i * ROWS + j];
            sizes[labels[j]] += j != i;
        }
        double a = sums[labels[i]] / sizes[labels[i]];
        double b = INFINITY;
        for (int32_t c = 0; c < GROUPS; c++)
            b = c == labels[i] ? b : fmin(b, sums[c] / sizes[c]);
        total += sizes[labels[i]] > 0 ? (b - a) / fmax(a, b) : 0;
    }
    return total / ROWS;
}

TEST(every_form_and_path_follows_the_definition)
{
    double *points = make_blobs(ROWS, COLUMNS, 3, 4);
    int32_t *labels = cyclic_labels(ROWS, 3);
    labels[7] = 3;
    memset(points + 4 * COLUMNS, 0, 2 * COLUMNS * sizeof *points);
    for (int i = 0; i < 6; i++) {
        assert_ok(spectral_context_set_vector_path(ctx, i / 2));
        spectral_metric distance = i % 2 ? SPECTRAL_METRIC_COSINE : SPECTRAL_METRIC_EUCLIDEAN;
        const double *square = pairwise_distances(ROWS, COLUMNS, points, distance);
        double wanted = by_definition(square, labels);
        assert_near(silhouette(dense_matrix(ROWS, COLUMNS, points), distance, labels), wanted,
                    1e-12);
        assert_near(silhouette(float_matrix(ROWS, COLUMNS, points), distance, labels), wanted,
                    1e-6);
        assert_near(silhouette(sparse_matrix(ROWS, COLUMNS, points), distance, labels), wanted,
                    1e-12);
        assert_near(silhouette(dense_matrix(ROWS, ROWS, square), SPECTRAL_METRIC_GIVEN, labels),
                    wanted, 1e-12);
        assert_near(
            silhouette(condensed_matrix(ROWS, square, i % 2), SPECTRAL_METRIC_GIVEN, labels),
            wanted, 1e-12);
    }
    assert_string_equal(noted("silhouette"), "exact");
}

TEST(weights_count_as_repeats)
{
    const spectral_matrix *weighted =
        weighted_rows(dense_matrix(3, 1, (double[]){0, 1, 5}), (double[]){3, 1, 2});
    const spectral_matrix *repeated = dense_matrix(6, 1, (double[]){0, 0, 0, 1, 5, 5});
    double wanted = silhouette(repeated, SPECTRAL_METRIC_EUCLIDEAN, (int32_t[]){0, 0, 0, 0, 1, 1});
    assert_near(silhouette(weighted, SPECTRAL_METRIC_EUCLIDEAN, (int32_t[]){-4, -4, 9}), wanted,
                1e-14);
}

TEST(degenerate_labelings_score_zero)
{
    const spectral_matrix *points = dense_matrix(4, 1, (double[]){0, 1, 5, 7});
    const spectral_matrix *equal = dense_matrix(4, 1, (double[]){2, 2, 2, 2});
    assert_near(silhouette(points, SPECTRAL_METRIC_EUCLIDEAN, cyclic_labels(4, 1)), 0, 0);
    assert_near(silhouette(points, SPECTRAL_METRIC_EUCLIDEAN, cyclic_labels(4, 4)), 0, 0);
    assert_near(silhouette(equal, SPECTRAL_METRIC_EUCLIDEAN, cyclic_labels(4, 2)), 0, 0);
}

/* A row at x in [0, 1] has a = x² - x + 1/2 and, against [2, 3], b = 5/2 - x. */
TEST(many_rows_are_sampled)
{
    enum { MANY = 40000 };
    double *points = test_array(MANY, sizeof *points);
    for (int64_t i = 0; i < MANY; i++)
        points[i] = (double)i / MANY + 2 * (double)(i % 2);
    const spectral_matrix *matrix = dense_matrix(MANY, 1, points);
    double value = silhouette(matrix, SPECTRAL_METRIC_EUCLIDEAN, cyclic_labels(MANY, 2));
    assert_near(value, 3 - 4.25 * log(5.0 / 3), 0.005);
    assert_non_null(strstr(noted("silhouette"), "estimated"));
}

static spectral_status score_by_cosine(void *points)
{
    double value = 0;
    return spectral_labels_silhouette(ctx, points, SPECTRAL_METRIC_COSINE, (int32_t[]){0, 0, 1},
                                      NULL, &value);
}

TEST(failures_are_reported)
{
    spectral_matrix *points = dense_matrix(3, 1, (double[]){0, 1, 5});
    double value = 0;
    assert_fails(spectral_labels_silhouette(ctx, points, 0, cyclic_labels(3, 2), NULL, &value),
                 SPECTRAL_ERR_ARGUMENT, "given, not 0");
    fail_each_allocation(score_by_cosine, points);
}

SUITE(CASE(every_form_and_path_follows_the_definition), CASE(weights_count_as_repeats),
      CASE(degenerate_labelings_score_zero), CASE(many_rows_are_sampled),
      CASE(failures_are_reported))
