#include "support/nearest.h"

/* Points near a subspace of `intrinsic` dimensions, whose directions fade. */
static double *make_flat_cloud(int64_t rows, int64_t columns, int64_t intrinsic, double noise)
{
    double *basis = make_blobs(intrinsic, columns, 1, 0);
    double *values = test_array(rows * columns, sizeof *values);
    for (int64_t i = 0; i < rows; i++) {
        for (int64_t c = 0; c < columns; c++)
            values[i * columns + c] = noise * (uniform() - 0.5);
        for (int64_t d = 0; d < intrinsic; d++) {
            double along = normal() / (double)(1 + d);
            for (int64_t c = 0; c < columns; c++)
                values[i * columns + c] += along * basis[d * columns + c];
        }
    }
    return values;
}

/* The recall of the checked lists is itself a sample's, hence the allowance. */
static spectral_neighbors *assert_recall(const spectral_matrix *points,
                                         const spectral_matrix *queries, spectral_metric metric,
                                         double recall, const char *method)
{
    spectral_neighbors *lists = find_neighbors(points, queries, metric);
    assert_non_null(strstr(noted("neighbor_search"), method));
    double found = check_lists(lists, points, queries, metric);
    assert_at_least(spectral_neighbors_recall(lists), recall);
    assert_at_least(found, recall - 0.2 * (1 - recall) - 0.005);
    assert_near(spectral_neighbors_recall(lists), found, 0.6 * (1 - recall) + 0.005);
    return lists;
}

TEST(each_metric_reaches_the_recall_on_each_vector_path)
{
    double *values = make_flat_cloud(3000, 20, 12, 0.1);
    spectral_matrix *points = float_matrix(2800, 20, values);
    spectral_matrix *queries = dense_matrix(200, 20, values + 2800 * 20);
    set_options("search=approximate");
    for (spectral_vector_path path = 0; path <= SPECTRAL_VECTOR_AVX512; path++) {
        assert_ok(spectral_context_set_vector_path(ctx, path));
        EACH_METRIC(metric)
        assert_recall(points, path == 1 ? queries : NULL, metric, 0.95, "approximate");
    }
}

TEST(wide_rows_are_projected)
{
    double *values = make_flat_cloud(1700, 250, 15, 0.3);
    spectral_matrix *points = float_matrix(1500, 250, values);
    set_options("search=approximate");
    assert_recall(points, NULL, SPECTRAL_METRIC_EUCLIDEAN, 0.95, "in 96 dimensions");
    assert_recall(points, dense_matrix(200, 250, values + 1500 * 250), SPECTRAL_METRIC_COSINE, 0.95,
                  "in 96 dimensions");
}

TEST(rows_that_no_projection_keeps_are_searched_whole)
{
    set_options("search=approximate neighbors=2");
    assert_recall(float_matrix(600, 1000, make_blobs(600, 1000, 1, 0)), NULL,
                  SPECTRAL_METRIC_EUCLIDEAN, 0.95, "in 1000 dimensions");
}

/* Columns of Zipf's frequencies, the first in every row; a tenth of the values are negative. */
static double *make_terms(int64_t rows, int64_t columns)
{
    double *values = test_array(rows * columns, sizeof *values);
    for (int64_t i = 0; i < rows * 8; i++) {
        int64_t column = i % 8 ? (int64_t)pow((double)columns, uniform()) : 0;
        values[i / 8 * columns + column] = (uniform() - 0.1) * log(2 + (double)column);
    }
    return values;
}

static spectral_status find_and_free(void *points)
{
    spectral_neighbors *lists = NULL;
    spectral_status status =
        spectral_neighbors_find(ctx, points, NULL, SPECTRAL_METRIC_COSINE, options, &lists);
    spectral_neighbors_free(lists);
    return status;
}

TEST(sparse_rows_that_share_columns_reach_the_recall)
{
    enum { ROWS = 2000, QUERIES = 200, COLUMNS = 300 };
    double *values = make_terms(ROWS + QUERIES, COLUMNS);
    memset(values, 0, 2 * COLUMNS * sizeof *values);
    const spectral_matrix *points = sparse_matrix(ROWS, COLUMNS, values);
    const spectral_matrix *queries = dense_matrix(QUERIES, COLUMNS, values + ROWS * COLUMNS);
    set_options("search=approximate");
    EACH_METRIC(metric)
    {
        assert_ok(spectral_context_set_threads(ctx, 1));
        assert_recall(points, queries, metric, 0.95, "entries of each column");
        const spectral_neighbors *lists = assert_recall(points, NULL, metric, 0.95, "entries");
        assert_ok(spectral_context_set_threads(ctx, 3));
        assert_same_lists(find_neighbors(points, NULL, metric), lists);
    }
    fail_each_allocation(find_and_free, sparse_matrix(5, COLUMNS, values));
}

TEST(the_effort_follows_the_recall)
{
    spectral_matrix *points = float_matrix(4000, 24, make_blobs(4000, 24, 1, 0));
    set_options("search=approximate recall=0.6");
    spectral_neighbors *rough =
        assert_recall(points, NULL, SPECTRAL_METRIC_EUCLIDEAN, 0.6, "approximate");
    assert_at_most(spectral_neighbors_recall(rough), 0.9);
    set_options("recall=0.99");
    assert_recall(points, NULL, SPECTRAL_METRIC_EUCLIDEAN, 0.99, "approximate");
    set_options("recall=1");
    assert_recall(points, NULL, SPECTRAL_METRIC_EUCLIDEAN, 1, "all pairs");
}

TEST(large_inputs_are_approximate_unless_told_otherwise)
{
    spectral_matrix *points = float_matrix(18000, 40, make_flat_cloud(18000, 40, 10, 0.1));
    find_neighbors(points, NULL, SPECTRAL_METRIC_EUCLIDEAN);
    assert_non_null(strstr(noted("neighbor_search"), "approximate"));
    set_options("search=exact");
    find_neighbors(points, NULL, SPECTRAL_METRIC_EUCLIDEAN);
    assert_string_equal(noted("neighbor_search"), "all pairs");
}

TEST(copies_outliers_and_zero_rows_get_full_lists)
{
    enum { ROWS = 2000, COLUMNS = 12 };
    double *values = make_blobs(ROWS, COLUMNS, 4, 10);
    for (int64_t i = 0; i < ROWS / 2 * COLUMNS; i++)
        values[ROWS / 2 * COLUMNS + i] = i < 40 * COLUMNS ? 0 : values[i % COLUMNS];
    for (int64_t row = 0; row < 140; row += 14)
        values[(row + 14) * COLUMNS + row % COLUMNS] = 1e3 * (double)(row + 1);
    set_options("search=approximate neighbors=40");
    for (spectral_metric metric = 1; metric <= SPECTRAL_METRIC_COSINE; metric++)
        assert_recall(dense_matrix(ROWS, COLUMNS, values), NULL, metric, 0.95, "approximate");
    for (int64_t rows = 2; rows < 200; rows *= 3)
        assert_recall(dense_matrix(rows, COLUMNS, values), NULL, SPECTRAL_METRIC_EUCLIDEAN, 0.95,
                      "");
}

TEST(groups_too_far_apart_for_floats_are_searched_exactly)
{
    double *values = make_blobs(1500, 10, 2, 1e7);
    set_options("search=approximate");
    assert_recall(dense_matrix(1500, 10, values), NULL, SPECTRAL_METRIC_EUCLIDEAN, 1, "all pairs");
}

/* Five rows form a group too small for their lists, which must reach into another. */
TEST(distant_groups_are_searched_each_by_itself)
{
    enum { ROWS = 2100, COLUMNS = 40 };
    double *values = make_blobs(ROWS, COLUMNS, 3, 1e4);
    for (int64_t row = 0; row < 5; row++)
        values[row * 3 * COLUMNS] += 1e5;
    const spectral_matrix *points = float_matrix(ROWS, COLUMNS, values);
    assert_recall(points, NULL, SPECTRAL_METRIC_EUCLIDEAN, 1, "distant groups");
    set_options("search=approximate");
    assert_recall(points, NULL, SPECTRAL_METRIC_EUCLIDEAN, 0.95, "distant groups");
    /* Now every list reaches into another group. */
    set_options("search=exact neighbors=701");
    assert_recall(points, NULL, SPECTRAL_METRIC_EUCLIDEAN, 1, "distant groups");
}

TEST(threads_change_no_list)
{
    double *wide = make_flat_cloud(3000, 250, 8, 0.3);
    double *thin = test_array(3000 * 250, sizeof *thin);
    for (int64_t i = 0; i < 3000 * 250; i += 1 + (int64_t)(60 * uniform()))
        thin[i] = wide[i];
    const spectral_matrix *inputs[] = {
        dense_matrix(40000, 2, make_moons(40000, 0.1)), float_matrix(3000, 250, wide),
        sparse_matrix(3000, 250, thin), float_matrix(3000, 250, wide)};
    for (int i = 0; i < 4; i++) {
        set_options(i == 3 ? "search=approximate" : "search=exact");
        assert_ok(spectral_context_set_threads(ctx, 1));
        spectral_neighbors *alone = find_neighbors(inputs[i], NULL, SPECTRAL_METRIC_EUCLIDEAN);
        for (int threads = 2; threads <= 4; threads += 2) {
            assert_ok(spectral_context_set_threads(ctx, threads));
            assert_same_lists(alone, find_neighbors(inputs[i], NULL, SPECTRAL_METRIC_EUCLIDEAN));
        }
    }
}

/* Clustering takes the lists in the order of the cells, and merges equal rows first. */
TEST(clustering_maps_renumbered_and_equal_rows_back)
{
    enum { ROWS = 1200, GROUPS = 3 };
    set_options("search=approximate");
    for (int64_t columns = 3; columns <= 60; columns += 57) {
        double *values = make_blobs(ROWS, columns, GROUPS, 30);
        for (int64_t i = 0; i < ROWS * columns; i++)
            values[i] = i >= ROWS / 2 * columns ? values[i % (300 * columns)] : values[i];
        for (int64_t row = 0; row < ROWS; row++)
            values[row * columns + columns - 1] = row < ROWS / 2 ? 0.0 : -0.0;
        for (int kind = 0; kind < 3; kind++) {
            spectral_clustering *found;
            set_options("keep-graph=yes similarity=local");
            assert_ok(spectral_cluster_points(ctx,
                                              (kind == 2 ? sparse_matrix
                                               : kind    ? float_matrix
                                                         : dense_matrix)(ROWS, columns, values),
                                              GROUPS, options, &found));
            keep(found, spectral_clustering_free);
            assert_near(
                adjusted_rand(ROWS, spectral_clustering_labels(found), cyclic_labels(ROWS, GROUPS)),
                1, 0);
            assert_int_equal(spectral_graph_vertices(spectral_clustering_graph(found)), ROWS / 2);
            const int32_t *vertex = spectral_clustering_row_vertices(found);
            for (int64_t row = ROWS / 2; row < ROWS; row++)
                assert_int_equal(vertex[row], vertex[row % 300]);
        }
    }
}

SUITE(CASE(each_metric_reaches_the_recall_on_each_vector_path), CASE(wide_rows_are_projected),
      CASE(rows_that_no_projection_keeps_are_searched_whole),
      CASE(sparse_rows_that_share_columns_reach_the_recall), CASE(the_effort_follows_the_recall),
      CASE(large_inputs_are_approximate_unless_told_otherwise),
      CASE(copies_outliers_and_zero_rows_get_full_lists),
      CASE(groups_too_far_apart_for_floats_are_searched_exactly),
      CASE(distant_groups_are_searched_each_by_itself), CASE(threads_change_no_list),
      CASE(clustering_maps_renumbered_and_equal_rows_back))
