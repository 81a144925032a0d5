/* Which clusters recur on subsamples. */
#include "support/clusterings.h"
#include "support/edge_list.h"
#include "support/graphs.h"

static void assert_all_recur(const spectral_clustering *result)
{
    for (int64_t cluster = 0; cluster < spectral_clustering_count(result); cluster++) {
        assert_near(spectral_clustering_stabilities(result)[cluster], 1, 0.03);
        assert_near(spectral_clustering_recurrences(result)[cluster], 1, 0);
    }
}

TEST(clear_groups_recur_under_every_method_and_input)
{
    enum { ROWS = 150 };
    static const char *const methods[] = {"method=spectral", "method=kmeans", "method=kasp",
                                          "method=nystrom",  "method=ward",   "preset=nsc.ur"};
    double *values = make_blobs(ROWS, 3, 3, 15);
    memcpy(values + 9, values, 9 * sizeof *values);
    assert_null(spectral_clustering_stabilities(cluster_array(ROWS, 3, values, 3)));
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        use_options("stability=yes refits=3");
        set_options(methods[i]);
        const spectral_clustering *result = cluster_array(ROWS, 3, values, 3);
        assert_cyclic(result, ROWS, 3);
        assert_all_recur(result);
    }
    use_options("stability=yes refits=3");
    assert_all_recur(cluster_array(ROWS, 3, values, SPECTRAL_AUTO));
    assert_string_equal(noted("refits_with_same_count"), "3");
    assert_all_recur(cluster_documents(topic_documents(300, 3), 3));
    edge_list network = edges_of_communities(600, 3, 16, 0.05);
    assert_all_recur(cluster_network(edges_to_graph(&network), 3));

    double *distances = test_array(ROWS * ROWS, sizeof *distances);
    for (int64_t i = 0; i < ROWS * ROWS; i++) {
        const double *a = values + i / ROWS * 3;
        const double *b = values + i % ROWS * 3;
        distances[i] = hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
    }
    spectral_clustering *result = NULL;
    set_options("keep-layout=yes");
    assert_ok(
        spectral_cluster_distances(ctx, dense_matrix(ROWS, ROWS, distances), 3, options, &result));
    assert_all_recur(keep(result, spectral_clustering_free));
    assert_int_equal(spectral_matrix_rows(spectral_clustering_layout(result)), ROWS);
}

/* A round cloud has no direction in which to be halved, while a far one is always found. */
TEST(an_arbitrary_cut_does_not_recur_and_scores_follow_their_clusters)
{
    enum { ROWS = 1200, COLUMNS = 10, FAR = 200 };
    double *values = test_array(ROWS * COLUMNS, sizeof *values);
    for (int64_t i = 0; i < ROWS * COLUMNS; i++)
        values[i] = i < FAR * COLUMNS ? 20 + normal() / 4 : normal();
    set_options("method=kmeans");
    const int32_t *plain = spectral_clustering_labels(cluster_array(ROWS, COLUMNS, values, 4));
    set_options("stability=yes refits=8");
    const spectral_clustering *result = cluster_array(ROWS, COLUMNS, values, 4);
    assert_memory_equal(spectral_clustering_labels(result), plain, ROWS * sizeof *plain);
    const double *stabilities = spectral_clustering_stabilities(result);
    assert_near(stabilities[0], 1, 0);
    for (int64_t cluster = 1; cluster < 4; cluster++)
        assert_at_most(stabilities[cluster], 0.7);
    assert_string_equal(noted("stable_clusters"), "1");

    int32_t *earlier = test_array(ROWS, sizeof *earlier);
    for (int64_t row = 0; row < ROWS; row++)
        earlier[row] = 4 - plain[row];
    spectral_clustering *renumbered = NULL;
    assert_ok(spectral_clustering_renumber(ctx, result, earlier, 5, &renumbered));
    keep(renumbered, spectral_clustering_free);
    assert_true(isnan(spectral_clustering_stabilities(renumbered)[0]));
    for (int64_t cluster = 0; cluster < 4; cluster++)
        assert_near(spectral_clustering_stabilities(renumbered)[4 - cluster], stabilities[cluster],
                    0);
}

TEST(rows_of_weight_zero_have_a_place_but_no_say)
{
    enum { ROWS = 300 };
    double *weights = test_array(ROWS, sizeof *weights);
    for (int64_t row = 0; row < ROWS; row++)
        weights[row] = row % 4 != 1;
    spectral_matrix *points = NULL;
    assert_ok(spectral_matrix_with_weights(ctx, dense_matrix(ROWS, 3, make_blobs(ROWS, 3, 3, 15)),
                                           weights, &points));
    set_options("stability=yes refits=3 keep-layout=yes");
    const spectral_clustering *result = cluster_rows(keep(points, spectral_matrix_free), 3);
    assert_all_recur(result);
    assert_int_equal(spectral_matrix_rows(spectral_clustering_layout(result)), ROWS);
}

TEST(a_subsample_may_have_fewer_rows_than_clusters)
{
    const double values[] = {0, 1, 3, 7, 15};
    for (int method = 0; method < 3; method++)
        for (int64_t rows = 1; rows <= 5; rows += 4) {
            use_options(
                (const char *[]){"method=spectral", "method=kmeans", "method=ward"}[method]);
            set_options("stability=yes");
            assert_all_recur(cluster_array(rows, 1, values, rows));
        }
}

SUITE(CASE(clear_groups_recur_under_every_method_and_input),
      CASE(an_arbitrary_cut_does_not_recur_and_scores_follow_their_clusters),
      CASE(rows_of_weight_zero_have_a_place_but_no_say),
      CASE(a_subsample_may_have_fewer_rows_than_clusters))
