#include "shares.h"

static void assert_same_spectrum(const spectral_clustering *result, const spectral_clustering *core,
                                 int64_t count, double share)
{
    for (int64_t j = 0; j < count; j++) {
        double wanted = spectral_clustering_eigenvalues(core)[j];
        assert_near(spectral_clustering_eigenvalues(result)[j], wanted, share * wanted + 1e-12);
    }
}

TEST(separated_blobs_agree_with_the_core)
{
    double *points = make_blobs(4000, 3, 5, 14);
    const spectral_clustering *result = cluster_points(4000, 3, points, 5);
    assert_at_least(
        agreement(result, 4000, spectral_clustering_labels(core_points(4000, 3, points, 5))), 0.99);
    assert_at_least(agreement(result, 4000, cyclic_labels(4000, 5)), 0.99);
}

TEST(touching_blobs_take_multigrid_and_one_round)
{
    double *points = make_blobs(8000, 2, 3, 6);
    const spectral_clustering *core = core_points(8000, 2, points, 3);
    const spectral_clustering *result = cluster_points(8000, 2, points, 3);
    if (ranks > 1)
        assert_near(number_noted(result, "search_rounds"), 1, 0);
    assert_at_least(agreement(result, 8000, spectral_clustering_labels(core)), 0.99);

    set_options("solver=lobpcg");
    core = core_points(8000, 2, points, 3);
    result = cluster_points(8000, 2, points, 3);
    assert_string_equal(noted("preconditioner"), "gamg");
    assert_at_most(number_noted(result, "solver_iterations"), 40);
    assert_at_least(agreement(result, 8000, spectral_clustering_labels(core)), 0.99);
}

/* With at most 1,024 points, the kernel is fitted to them all, so the graph is the core's own. */
TEST(the_graph_is_the_cores_in_few_and_many_dimensions)
{
    for (int64_t columns = 1; columns <= 100; columns *= 10) {
        double *points = make_blobs(500, columns, 1, 0);
        set_options("tolerance=1e-6 search=exact");
        assert_same_spectrum(cluster_points(500, columns, points, 4),
                             core_points(500, columns, points, 4), 4, 1e-4);
    }
}

TEST(many_dimensions_go_round_the_ring)
{
    double *points = make_blobs(12000, 24, 4, 7);
    const spectral_clustering *result = cluster_points(12000, 24, points, 4);
    if (ranks > 1)
        assert_near(number_noted(result, "search_rounds"), ranks - 1, 0);
    assert_at_least(agreement(result, 12000, cyclic_labels(12000, 4)), 0.99);
}

TEST(an_idle_rank_and_mixed_types_work)
{
    double *points = make_moons(1500, 0.05);
    first_is_idle = true;
    const double *own = points + 2 * share_start(1500, rank);
    spectral_matrix *matrix =
        rank % 2 ? float_matrix(share_size(1500), 2, own) : share_of_points(1500, 2, points);
    spectral_clustering *result = NULL;
    assert_ok(spectral_mpi_cluster_points(ctx, comm, matrix, 2, NULL, &result));
    assert_near(agreement(keep(result, spectral_clustering_free), 1500, cyclic_labels(1500, 2)), 1,
                0);
    first_is_idle = false;
}

TEST(an_outlier_is_a_stray_of_the_nearest_cluster)
{
    double *points = make_moons(1001, 0.05);
    points[2000] = points[2001] = 100;
    const spectral_clustering *result = cluster_points(1001, 2, points, 2);
    assert_near(
        agreement(result, 1001, spectral_clustering_labels(core_points(1001, 2, points, 2))), 1, 0);
    assert_near(number_noted(result, "strays"), 1, 0);
    assert_true(rank < ranks - 1 || spectral_clustering_strays(result)[share_size(1001) - 1]);
}

TEST(copies_on_different_ranks_are_merged)
{
    double *distinct = make_blobs(60, 2, 2, 12);
    double *points = test_array(3000, sizeof *points);
    for (int round = 0; round < 3; round++) {
        double jitter = (double[]){0, 1e-9, 1e-3}[round];
        for (int i = 0; i < 3000; i++)
            points[i] = distinct[i % 120] + jitter * normal();
        const spectral_clustering *result = cluster_points(1500, 2, points, 2);
        assert_near(agreement(result, 1500, cyclic_labels(1500, 2)), 1, 0);
        if (jitter == 0)
            assert_near(number_noted(result, "distinct_rows"), 60, 0);
    }
    assert_int_equal(spectral_clustering_count(cluster_points(4, 1, (double[]){0, 5, -0.0, 5}, 3)),
                     2);
    assert_true(warned("only 2 distinct rows"));
}

TEST(a_column_of_counts_makes_no_stripes)
{
    double *points = make_blobs(6000, 2, 2, 14);
    for (int row = 0; row < 6000; row++)
        points[2 * row] = round(points[2 * row]);
    const spectral_clustering *result = cluster_points(6000, 2, points, 2);
    assert_near(number_noted(result, "dequantized_columns"), 1, 0);
    assert_at_least(agreement(result, 6000, cyclic_labels(6000, 2)), 0.99);
}

TEST(categories_are_the_clusters_where_nothing_else_is)
{
    double *table = test_array(7500, sizeof *table);
    for (int round = 0; round < 2; round++) {
        for (int64_t i = 0; i < 7500; i++)
            table[i] = i % 5 < 3 ? i / 5 % 3 == i % 5 : uniform() * (round ? 0.1 : 1);
        assert_near(agreement(cluster_points(1500, 5, table, 3), 1500, cyclic_labels(1500, 3)), 1,
                    0);
    }
}

TEST(the_cosine_ignores_lengths)
{
    double *points = make_blobs(480, 30, 3, 4);
    for (int i = 0; i < 480 * 30; i++)
        points[i] *= 1 + i / 30 % 7;
    set_options("similarity=cosine tolerance=1e-6");
    assert_same_spectrum(cluster_points(480, 30, points, 3), core_points(480, 30, points, 3), 3,
                         1e-4);
}

TEST(components_are_joined_or_split_as_by_the_core)
{
    double *points = make_blobs(200, 2, 5, 1000);
    assert_near(agreement(cluster_points(200, 2, points, 3), 200,
                          spectral_clustering_labels(core_points(200, 2, points, 3))),
                1, 0);
    assert_true(warned("arbitrary"));
    const int32_t *labels = all_labels(cluster_points(200, 2, points, 7), 200);
    int blob_of[7] = {0};
    for (int row = 0; row < 200; row++) {
        assert_true(blob_of[labels[row]] == 0 || blob_of[labels[row]] == 1 + row % 5);
        blob_of[labels[row]] = 1 + row % 5;
    }
    assert_int_not_equal(blob_of[6], 0);
}

TEST(units_and_gaps_are_judged_on_all_rows)
{
    double *blobs = make_blobs(900, 2, 3, 15);
    double *points = test_array(2700, sizeof *points);
    for (int row = 0; row < 900; row++)
        memcpy(points + 3 * row,
               (double[]){blobs[2 * row], blobs[2 * row + 1], 5e4 + 1e4 * normal()},
               3 * sizeof *points);
    points[2699] = NAN;
    spectral_matrix *own = NULL;
    spectral_clustering *result = NULL;
    assert_ok(spectral_matrix_create_with_gaps(ctx, share_size(900), 3, SPECTRAL_FLOAT64,
                                               points + 3 * share_start(900, rank), &own));
    assert_ok(
        spectral_mpi_cluster_points(ctx, comm, keep(own, spectral_matrix_free), 3, NULL, &result));
    assert_string_equal(noted("scaling"), "units");
    assert_true(warned("1 missing value"));
    assert_at_least(agreement(keep(result, spectral_clustering_free), 900, cyclic_labels(900, 3)),
                    0.99);
}

/* The mean over 100 pairs of rows, where every fourth row is of one blob. */
static double cosine_within_blobs(const spectral_clustering *result, int64_t first)
{
    const spectral_matrix *rows = spectral_clustering_embedding(result);
    double cosines = 0;
    for (int64_t row = first; row < first + 100; row++)
        for (int j = 0; j < spectral_matrix_columns(rows); j++)
            cosines += spectral_matrix_at(rows, row, j) * spectral_matrix_at(rows, row + 4, j);
    return cosines / 100;
}

TEST(the_count_is_chosen_and_layers_and_the_embedding_come_back)
{
    double *points = make_blobs(1200, 2, 4, 7);
    assert_int_equal(spectral_clustering_count(cluster_points(1200, 2, points, SPECTRAL_AUTO)), 4);
    set_options("each-count=yes min-clusters=2 max-clusters=5 keep-embedding=yes");
    const spectral_clustering *result = cluster_points(1200, 2, points, 4);
    assert_memory_equal(spectral_clustering_labels_for(result, 4),
                        spectral_clustering_labels(result),
                        (size_t)share_size(1200) * sizeof(int32_t));
    assert_int_equal(spectral_matrix_rows(spectral_clustering_embedding(result)), share_size(1200));
    double wanted = cosine_within_blobs(core_points(1200, 2, points, 4), share_start(1200, rank));
    assert_near(cosine_within_blobs(result, 0), wanted, 0.05);
    set_options("solver=lobpcg");
    assert_at_least(cosine_within_blobs(cluster_points(1200, 2, points, 4), 0), 0.9);
}

/* Three far pairs of blobs, and an outlier. */
TEST(the_hierarchy_and_the_confidences_are_the_cores)
{
    enum { ROWS = 6000 };
    double *points = test_array(2 * ROWS, sizeof *points);
    for (int row = 0; row < ROWS; row++) {
        points[2 * row] = 40 * (row % 3) + normal();
        points[2 * row + 1] = 6 * (row % 2) + normal();
    }
    points[2 * ROWS - 2] = 1000;
    set_options("keep-hierarchy=yes");
    const spectral_clustering *core = core_points(ROWS, 2, points, 6);
    const spectral_clustering *result = cluster_points(ROWS, 2, points, 6);
    assert_memory_equal(all_cut(result, ROWS, 6), all_labels(result, ROWS), ROWS * sizeof(int32_t));
    assert_memory_equal(all_cut(result, ROWS, 3), cyclic_labels(ROWS, 3), ROWS * sizeof(int32_t));
    const double *wanted = spectral_clustering_confidences(core) + share_start(ROWS, rank);
    double difference = 0;
    for (int64_t row = 0; row < share_size(ROWS); row++)
        difference += fabs(spectral_clustering_confidences(result)[row] - wanted[row]);
    assert_at_most(difference / (double)share_size(ROWS), 0.002);
}

TEST(every_rank_gets_a_model_that_the_core_can_use)
{
    double *points = make_moons(3000, 0.05);
    first_is_idle = true;
    set_options("keep-model=yes");
    const spectral_clustering *result = cluster_points(3000, 2, points, 2);
    spectral_prediction *answers = NULL;
    assert_ok(spectral_predict_points(ctx, spectral_clustering_model(result),
                                      dense_matrix(3000, 2, make_moons(3000, 0.03)), &answers));
    const int32_t *labels = spectral_prediction_labels(keep(answers, spectral_prediction_free));
    assert_memory_equal(labels, all_labels(result, 3000), 3000 * sizeof *labels);
    assert_near(adjusted_rand(3000, labels, cyclic_labels(3000, 2)), 1, 0);
    first_is_idle = false;
}

TEST(kmeans_finds_a_cluster_that_an_even_sample_misses)
{
    enum { ROWS = 200000 };
    double *points = make_blobs(ROWS, 2, 3, 12);
    int32_t *truth = cyclic_labels(ROWS, 3);
    points[2 * 777] = 1e5;
    truth[777] = 3;
    set_options("method=kmeans");
    assert_at_least(agreement(cluster_points(ROWS, 2, points, 4), ROWS, truth), 0.9999);
    assert_int_equal(spectral_clustering_count(cluster_points(600, 2, points, SPECTRAL_AUTO)), 3);
}

TEST(tiny_inputs_work)
{
    double *points = make_blobs(6, 2, 1, 0);
    for (int64_t n = 1; n <= 6; n++)
        for (int64_t k = 1; k <= n; k += 1 + n / 4) {
            const spectral_clustering *result = cluster_points(n, 2, points, k);
            all_labels(result, n);
            assert_int_equal(spectral_clustering_count(result), k);
        }
}

/* Every rank also has a sample of 131,072 rows, so there must be many more than that. */
TEST(a_rank_holds_about_its_share)
{
    enum { ROWS = 400000 };
    double *points = make_moons(ROWS, 0.04);
    cluster_points(ROWS, 2, points, 2);
    double shared = (double)spectral_context_peak_memory(ctx);
    spectral_clustering *alone = NULL;
    if (rank > 0)
        return;
    assert_ok(spectral_mpi_cluster_points(ctx, MPI_COMM_SELF, dense_matrix(ROWS, 2, points), 2,
                                          NULL, &alone));
    spectral_clustering_free(alone);
    assert_at_most(shared, 1.25 * (double)spectral_context_peak_memory(ctx) / ranks);
}

void check_points(void)
{
    RUN_CASES(CASE(separated_blobs_agree_with_the_core),
              CASE(touching_blobs_take_multigrid_and_one_round),
              CASE(the_graph_is_the_cores_in_few_and_many_dimensions),
              CASE(many_dimensions_go_round_the_ring), CASE(an_idle_rank_and_mixed_types_work),
              CASE(an_outlier_is_a_stray_of_the_nearest_cluster),
              CASE(copies_on_different_ranks_are_merged), CASE(a_column_of_counts_makes_no_stripes),
              CASE(categories_are_the_clusters_where_nothing_else_is),
              CASE(the_cosine_ignores_lengths), CASE(components_are_joined_or_split_as_by_the_core),
              CASE(the_hierarchy_and_the_confidences_are_the_cores),
              CASE(every_rank_gets_a_model_that_the_core_can_use),
              CASE(units_and_gaps_are_judged_on_all_rows),
              CASE(the_count_is_chosen_and_layers_and_the_embedding_come_back),
              CASE(kmeans_finds_a_cluster_that_an_even_sample_misses), CASE(tiny_inputs_work),
              CASE(a_rank_holds_about_its_share));
}
