/* What a default model holds, and how well it stands in for the rows. */
#include "support/clusterings.h"
#include "support/graphs.h"
#include "support/models.h"

static const spectral_clustering *fit(const spectral_matrix *points, int64_t k,
                                      const char *settings)
{
    use_options("keep-model=yes");
    set_options(settings);
    return cluster_rows(points, k);
}

static double share_equal(const spectral_prediction *a, const spectral_prediction *b)
{
    int64_t equal = 0;
    for (int64_t row = 0; row < spectral_prediction_rows(a); row++)
        equal += spectral_prediction_labels(a)[row] == spectral_prediction_labels(b)[row];
    return (double)equal / (double)spectral_prediction_rows(a);
}

/* How many of the values are in the file, bit for bit. */
static int64_t count_leaks(const spectral_bytes *file, const double *values, int64_t count)
{
    const char *bytes = spectral_bytes_data(file);
    int64_t leaks = 0;
    for (int64_t i = 0; i < count; i++)
        for (int64_t at = 0; !isnan(values[i]) && at + 8 <= spectral_bytes_size(file); at++)
            if (!memcmp(bytes + at, (const char *)&values[i], 8)) {
                leaks++;
                break;
            }
    return leaks;
}

TEST(a_summary_is_small_and_agrees_with_the_rows)
{
    enum { ROWS = 15000, NEW = 2000, COLUMNS = 96 };
    const double *values = make_blobs(ROWS + NEW, COLUMNS, 6, 7);
    const spectral_matrix *old = float_matrix(ROWS, COLUMNS, values);
    const spectral_matrix *fresh = float_matrix(NEW, COLUMNS, values + ROWS * COLUMNS);
    const spectral_clustering *summary = fit(old, 6, "");
    const spectral_clustering *full = fit(old, 6, "keep-training-rows=yes");
    assert_at_most((double)spectral_bytes_size(saved(summary)), 4.0 * ROWS * COLUMNS / 20);
    const spectral_prediction *answers = predicted(reloaded(summary), fresh);
    assert_at_least(share_equal(answers, predicted(reloaded(full), fresh)), 0.99);
    assert_int_equal(count_flags(spectral_prediction_outliers(answers), NEW), 0);
}

TEST(a_summary_follows_curved_clusters_and_their_embedding)
{
    const spectral_matrix *old = dense_matrix(2000, 2, make_moons(2000, 0.1));
    const spectral_matrix *fresh = dense_matrix(2000, 2, make_moons(2000, 0.1));
    const spectral_cluster_model *summary = reloaded(fit(old, 2, ""));
    const spectral_prediction *answers = predicted(summary, fresh);
    const spectral_prediction *full =
        predicted(reloaded(fit(old, 2, "keep-training-rows=yes")), fresh);
    assert_at_least(share_equal(answers, full), 0.99);
    assert_at_most((double)count_flags(spectral_prediction_outliers(answers), 2000), 15);
    const spectral_matrix *places = spectral_prediction_embedding(answers);
    double square = 0;
    for (int64_t row = 0; row < 2000; row++)
        for (int64_t j = 0; j < spectral_matrix_columns(places); j++)
            square += pow(spectral_matrix_at(places, row, j) -
                              spectral_matrix_at(spectral_prediction_embedding(full), row, j),
                          2);
    assert_at_most(sqrt(square / 2000), 0.1);
    const spectral_prediction *odd =
        predicted(summary, dense_matrix(3, 2, (double[]){0, 1, 3, 3, 1e300, 0}));
    assert_memory_equal(spectral_prediction_outliers(odd), ((uint8_t[]){0, 1, 1}), 3);
}

TEST(no_method_leaks_a_row)
{
    enum { ROWS = 150, VALUES = 3 * ROWS };
    static const char *const methods[] = {"method=spectral", "method=kmeans",
                                          "method=kasp",     "method=nystrom",
                                          "method=ward",     "method=chunked chunk-size=70"};
    double *values = make_blobs(ROWS, 3, 3, 12);
    values[0] = 500; /* a stray */
    for (int gaps = 0; gaps < 2; gaps++) {
        spectral_matrix *points = NULL;
        values[7] = gaps ? NAN : values[7];
        assert_ok(
            spectral_matrix_create_with_gaps(ctx, ROWS, 3, SPECTRAL_FLOAT64, values, &points));
        keep(points, spectral_matrix_free);
        for (int m = 0; m < 6; m++) {
            use_options("keep-model=yes scaling=none");
            set_options(methods[m]);
            /* The centre of a cluster of one row is that row, and k-means is its centres. */
            int64_t skipped = m == 1 ? 3 : 0;
            assert_int_equal(
                count_leaks(saved(cluster_rows(points, 3)), values + skipped, VALUES - skipped), 0);
        }
        const spectral_clustering *full = fit(points, 3, "scaling=none keep-training-rows=yes");
        assert_int_equal(count_leaks(saved(full), values, VALUES), VALUES - gaps);
    }
}

TEST(a_cluster_of_one_row_is_left_out_with_a_warning)
{
    const double values[] = {0.1, 0.25, 0.37, 9.1, 9.3, 50.7};
    const spectral_matrix *points = dense_matrix(6, 1, values);
    const spectral_clustering *result = fit(points, 3, "method=single");
    assert_true(warned("leaves out 1 of the 3 clusters"));
    assert_int_equal(count_leaks(saved(result), values, 6), 0);
    const spectral_prediction *answers = predicted(reloaded(result), points);
    assert_memory_equal(spectral_prediction_labels(answers), ((int32_t[]){0, 0, 0, 1, 1, 1}), 24);
    assert_memory_equal(spectral_prediction_outliers(answers), ((uint8_t[]){0, 0, 0, 0, 0, 1}), 6);
    assert_int_equal(count_leaks(saved(fit(points, 6, "method=single")), values, 6), 0);
    answers = predicted(reloaded(fit(points, 3, "method=single keep-training-rows=yes")), points);
    assert_int_equal(spectral_prediction_labels(answers)[5], 2);
}

TEST(small_clusters_and_repeated_rows_keep_their_labels)
{
    enum { ROWS = 6000 };
    double *values = test_array(2 * ROWS, sizeof *values);
    for (int64_t i = 0; i < ROWS; i++) {
        values[2 * i] = i < 8 ? 100 + normal() : i < 3000 ? -100 : normal();
        values[2 * i + 1] = i >= 8 && i < 3000 ? 0 : normal();
    }
    const spectral_matrix *points = dense_matrix(ROWS, 2, values);
    const spectral_clustering *result = fit(points, 3, "method=single");
    const spectral_prediction *answers = predicted(reloaded(result), points);
    assert_memory_equal(spectral_prediction_labels(answers), spectral_clustering_labels(result),
                        ROWS * sizeof(int32_t));
    assert_int_equal(count_flags(spectral_prediction_outliers(answers), 3000), 0);
}

TEST(wide_sparse_rows_and_any_scale_are_summarized)
{
    enum { ROWS = 120, COLUMNS = 300 };
    static const double scales[] = {1, 1e-200, 1e200};
    double *values = test_array(ROWS * COLUMNS, sizeof *values);
    for (int s = 0; s < 3; s++)
        for (int sparse = 0; sparse < 2; sparse++) {
            for (int64_t i = 0; i < ROWS; i++) {
                values[i * COLUMNS + i % 3] = scales[s] * (10 + normal());
                values[i * COLUMNS + 3 + i] = scales[s];
            }
            const spectral_matrix *points =
                (sparse ? sparse_matrix : dense_matrix)(ROWS, COLUMNS, values);
            const spectral_prediction *answers =
                predicted(reloaded(fit(points, 3, "method=ward")), points);
            assert_memory_equal(spectral_prediction_labels(answers), cyclic_labels(ROWS, 3),
                                ROWS * sizeof(int32_t));
            assert_at_most((double)count_flags(spectral_prediction_outliers(answers), ROWS), 2);
        }
}

SUITE(CASE(a_summary_is_small_and_agrees_with_the_rows),
      CASE(a_summary_follows_curved_clusters_and_their_embedding), CASE(no_method_leaks_a_row),
      CASE(a_cluster_of_one_row_is_left_out_with_a_warning),
      CASE(small_clusters_and_repeated_rows_keep_their_labels),
      CASE(wide_sparse_rows_and_any_scale_are_summarized))
