/* Choosing the number of clusters, and trying several. */
#include "support/clusterings.h"
#include "support/edge_list.h"
#include "support/graphs.h"

/* Unit vectors near the axes that `groups` names. */
static double *directions(int64_t count, const int32_t *groups, double noise)
{
    double *points = test_array(count * 192, sizeof *points);
    for (int64_t i = 0; i < count; i++) {
        double *row = points + 192 * i;
        double square = 0;
        for (int64_t j = 0; j < 192; j++) {
            row[j] = (j == groups[i]) + noise * (uniform() - 0.5) / 4;
            square += row[j] * row[j];
        }
        for (int64_t j = 0; j < 192; j++)
            row[j] /= sqrt(square);
    }
    return points;
}

TEST(one_to_eight_blobs_are_counted)
{
    for (int64_t n = 40; n <= 4000; n *= 10)
        for (int64_t dimensions = 2; dimensions <= 10; dimensions += 8)
            for (int64_t k = 1; k <= 8; k++) {
                const double *blobs = make_blobs(n, dimensions, k, 20);
                assert_cyclic(cluster_array(n, dimensions, blobs, SPECTRAL_AUTO), n, k);
            }
}

/* The rule lets chance pass in one or two draws of a hundred. */
TEST(chance_gaps_are_no_borders)
{
    const double thickness[] = {0, 0.01, 0.2, 1};
    for (int shape = 0; shape < 4; shape++) {
        int split = 0;
        for (int draw = 0; draw < 100; draw++) {
            int64_t columns = shape ? 2 : 1;
            double *points = make_blobs(40, columns, 1, 0);
            for (int64_t i = 0; shape && i < 40; i++)
                points[2 * i + 1] = points[2 * i] + thickness[shape] * points[2 * i + 1];
            split +=
                spectral_clustering_count(cluster_array(40, columns, points, SPECTRAL_AUTO)) > 1;
        }
        assert_at_most(split, 5);
    }
}

/* Each class touches the next, so the eigenvalues rise as evenly as along one long shape. */
TEST(overlapping_classes_are_counted_by_their_modes)
{
    enum { ROWS = 4000, COLUMNS = 12, CLASSES = 8 };
    double *points = make_blobs(ROWS, COLUMNS, 1, 0);
    assert_int_equal(spectral_clustering_count(cluster_array(ROWS, COLUMNS, points, SPECTRAL_AUTO)),
                     1);
    for (int64_t i = 0; i < ROWS; i++)
        for (int64_t j = 0; j < i % CLASSES; j++)
            points[i * COLUMNS + j] += 4;
    const spectral_clustering *result = cluster_array(ROWS, COLUMNS, points, SPECTRAL_AUTO);
    assert_int_equal(spectral_clustering_count(result), CLASSES);
}

TEST(noise_in_more_dimensions_than_rows_has_one_mode)
{
    for (int64_t n = 100; n <= 400; n *= 2)
        assert_cyclic(cluster_array(n, 1000, make_blobs(n, 1000, 1, 0), SPECTRAL_AUTO), n, 1);
}

TEST(repeating_every_row_makes_no_modes)
{
    enum { VALUES = 300 * 5 };
    const double *blob = make_blobs(300, 5, 1, 0);
    for (int64_t times = 3; times <= 30; times *= 10) {
        double *copies = test_array(times * VALUES, sizeof *copies);
        for (int64_t i = 0; i < times * VALUES; i++)
            copies[i] = blob[i % VALUES];
        assert_cyclic(cluster_array(times * 300, 5, copies, SPECTRAL_AUTO), times * 300, 1);
    }
}

TEST(true_gaps_on_a_line_are_borders)
{
    for (int64_t n = 40; n <= 4000; n *= 10)
        for (int64_t k = 2; k <= 5; k++)
            assert_cyclic(cluster_array(n, 1, make_blobs(n, 1, k, 20), SPECTRAL_AUTO), n, k);
}

TEST(rows_of_any_size_are_counted_by_their_proportions)
{
    enum { CELLS = 150, GENES = 200 };
    double *counts = test_array(CELLS * GENES, sizeof *counts);
    double *usual = make_blobs(GENES, 1, 1, 0);
    for (int64_t types = 1; types <= 5; types += 2) {
        for (int64_t cell = 0; cell < CELLS; cell++) {
            double depth = exp(0.5 * normal());
            for (int64_t gene = 0; gene < GENES; gene++) {
                double mean = depth * exp(1 + usual[gene]) * (gene % 10 == cell % types ? 4 : 1);
                counts[cell * GENES + gene] = fmax(round(mean + sqrt(mean) * normal()), 0);
            }
        }
        assert_cyclic(cluster_array(CELLS, GENES, counts, SPECTRAL_AUTO), CELLS, types);
    }
}

TEST(a_hundred_communities_are_counted)
{
    edge_list edges = edges_of_communities(4000, 100, 20, 0.2);
    const spectral_clustering *result = cluster_network(edges_to_graph(&edges), SPECTRAL_AUTO);
    assert_int_equal(spectral_clustering_count(result), 100);
    assert_at_least(cyclic_agreement(spectral_clustering_labels(result), 4000, 100), 0.99);
}

/* Small cliques hold most of the spectrum's power, which must not pass for noise. */
TEST(a_league_of_small_groups_is_counted)
{
    edge_list edges = edges_open(120, 1000);
    for (int64_t group = 0; group < 12; group++)
        edges_add_clique(&edges, 10 * group, 10);
    for (int64_t game = 0; game < 240; game++)
        edges_add(&edges, game % 120, (game + 10 + (int64_t)(100 * uniform())) % 120, 1);
    assert_int_equal(
        spectral_clustering_count(cluster_network(edges_to_graph(&edges), SPECTRAL_AUTO)), 12);
}

TEST(few_directions_are_counted)
{
    int32_t uneven[254];
    for (int i = 0; i < 254; i++)
        uneven[i] = (i >= 150) + (i >= 250);
    for (int round = 0; round < 6; round++) {
        use_options(round % 2 ? "similarity=cosine" : "");
        double noise = (double[]){0.1, 0.3, 0.6}[round / 2];
        const double *even = directions(15, cyclic_labels(15, 3), noise);
        assert_cyclic(cluster_array(15, 192, even, SPECTRAL_AUTO), 15, 3);
        const double *points = directions(254, uneven, noise);
        assert_memory_equal(
            spectral_clustering_labels(cluster_array(254, 192, points, SPECTRAL_AUTO)), uneven,
            sizeof uneven);
    }
}

TEST(many_vectors_are_counted_in_linear_memory)
{
    enum { COUNT = 50000 };
    const spectral_matrix *points =
        float_matrix(COUNT, 192, directions(COUNT, cyclic_labels(COUNT, 8), 0.6));
    set_options("similarity=cosine");
    assert_ok(spectral_context_set_memory_limit(ctx, (int64_t)COUNT * 4000));
    assert_cyclic(cluster_rows(points, SPECTRAL_AUTO), COUNT, 8);
}

TEST(thirty_blobs_on_a_grid_are_counted)
{
    for (int64_t gap = 7; gap < 100; gap *= 10) {
        double *xy = make_blobs(3000, 2, 1, 0);
        for (int64_t i = 0; i < 6000; i++) {
            int64_t place = i % 2 ? i / 2 % 30 / 6 : i / 2 % 6;
            xy[i] += (double)(gap * place);
        }
        assert_int_equal(spectral_clustering_count(cluster_array(3000, 2, xy, SPECTRAL_AUTO)), 30);
    }
}

TEST(many_separate_clusters_are_no_near_duplicates)
{
    for (int64_t k = 60; k <= 240; k *= 4) {
        int64_t rows = 9600;
        double *points = make_blobs(rows, 2, 1, 0);
        for (int64_t i = 0; i < rows; i++) {
            lldiv_t place = lldiv(i % k, 12);
            points[2 * i] += 100 * (double)place.quot;
            points[2 * i + 1] += 100 * (double)place.rem;
        }
        assert_cyclic(cluster_array(rows, 2, points, SPECTRAL_AUTO), rows, k);
    }
    const double *centres = make_blobs(100, 10, 1, 0);
    double *scattered = make_blobs(4000, 10, 1, 0);
    for (int64_t i = 0; i < 40000; i++)
        scattered[i] += 30 * centres[i % 1000];
    assert_cyclic(cluster_array(4000, 10, scattered, SPECTRAL_AUTO), 4000, 100);

    const double *blobs = make_blobs(60, 2, 2, 10);
    double *copies = test_array(3000, sizeof *copies);
    for (int64_t i = 0; i < 3000; i++)
        copies[i] = blobs[i % 120] + 1e-3 * normal();
    set_options("keep-hierarchy=yes");
    const spectral_clustering *clumps = cluster_array(1500, 2, copies, SPECTRAL_AUTO);
    assert_cyclic(clumps, 1500, 60);
    int32_t *coarse = test_array(1500, sizeof *coarse);
    assert_ok(spectral_clustering_cut(ctx, clumps, 2, coarse));
    assert_near(cyclic_agreement(coarse, 1500, 2), 1, 1e-12);
}

TEST(many_small_clusters_are_found_among_few_rows)
{
    for (int64_t k = 25; k <= 45; k += 10)
        assert_int_equal(spectral_clustering_count(cluster_array(
                             10 * k, 50, make_blobs(10 * k, 50, k, 14), SPECTRAL_AUTO)),
                         k);
}

TEST(communities_are_counted_and_noise_is_one)
{
    for (int64_t k = 1; k <= 25; k += 6) {
        edge_list edges = edges_of_communities(100 * k + 500, k, 16, 0.3);
        const spectral_clustering *result = cluster_network(edges_to_graph(&edges), SPECTRAL_AUTO);
        assert_int_equal(spectral_clustering_count(result), k);
    }
    assert_string_equal(noted("graph_kind"), "network");
}

TEST(the_evidence_can_be_read)
{
    const spectral_clustering *result =
        cluster_array(900, 3, make_blobs(900, 3, 3, 4.5), SPECTRAL_AUTO);
    assert_int_equal(spectral_clustering_count(result), 3);
    assert_int_equal(spectral_clustering_candidate(result, 0), 3);
    assert_at_least(spectral_clustering_evidence(result, 0), 1);
    assert_int_equal(spectral_clustering_eigenvalue_count(result), 4);
    int64_t rank = 1;
    for (; spectral_clustering_candidate(result, rank); rank++)
        assert_at_most(spectral_clustering_evidence(result, rank),
                       spectral_clustering_evidence(result, rank - 1));
    assert_true(rank > 2 && isnan(spectral_clustering_evidence(result, rank)));
    assert_int_equal(spectral_clustering_candidate(result, -1), 0);
}

TEST(limits_hold)
{
    const spectral_matrix *points = dense_matrix(400, 4, make_blobs(400, 4, 4, 20));
    use_options("min-clusters=6");
    assert_at_least((double)spectral_clustering_count(cluster_rows(points, SPECTRAL_AUTO)), 6);
    use_options("max-clusters=3");
    assert_int_equal(spectral_clustering_count(cluster_rows(points, SPECTRAL_AUTO)), 3);
    use_options("min-clusters=2 max-clusters=9");
    assert_cyclic(cluster_rows(points, SPECTRAL_AUTO), 400, 4);

    spectral_clustering *result = NULL;
    use_options("min-clusters=5 max-clusters=3");
    assert_fails(spectral_cluster_points(ctx, points, SPECTRAL_AUTO, options, &result),
                 SPECTRAL_ERR_ARGUMENT, "above max-clusters");
    use_options("min-clusters=401");
    assert_fails(spectral_cluster_points(ctx, points, SPECTRAL_AUTO, options, &result),
                 SPECTRAL_ERR_ARGUMENT, "only 400 rows");
}

TEST(each_count_is_labelled_by_every_method)
{
    const spectral_matrix *points = dense_matrix(400, 4, make_blobs(400, 4, 4, 7));
    const char *methods[] = {"method=spectral", "method=kmeans", "method=ward", "method=kasp"};
    for (int round = 0; round < 8; round++) {
        use_options("each-count=yes min-clusters=2 max-clusters=6");
        set_options(methods[round / 2]);
        const spectral_clustering *result = cluster_rows(points, round % 2 ? 4 : SPECTRAL_AUTO);
        assert_cyclic(result, 400, 4);
        assert_null(spectral_clustering_labels_for(result, 1));
        assert_null(spectral_clustering_labels_for(result, 7));
        assert_near(cyclic_agreement(spectral_clustering_labels_for(result, 4), 400, 4), 1, 1e-12);
        for (int64_t k = 2; k <= 6; k++) {
            int32_t top = 0;
            for (int64_t i = 0; i < 400; i++)
                top += spectral_clustering_labels_for(result, k)[i] > top;
            assert_int_equal(top, k - 1);
        }
    }
}

SUITE(CASE(one_to_eight_blobs_are_counted), CASE(chance_gaps_are_no_borders),
      CASE(overlapping_classes_are_counted_by_their_modes),
      CASE(noise_in_more_dimensions_than_rows_has_one_mode),
      CASE(repeating_every_row_makes_no_modes), CASE(true_gaps_on_a_line_are_borders),
      CASE(rows_of_any_size_are_counted_by_their_proportions),
      CASE(a_hundred_communities_are_counted), CASE(a_league_of_small_groups_is_counted),
      CASE(few_directions_are_counted), CASE(many_vectors_are_counted_in_linear_memory),
      CASE(thirty_blobs_on_a_grid_are_counted), CASE(many_separate_clusters_are_no_near_duplicates),
      CASE(many_small_clusters_are_found_among_few_rows),
      CASE(communities_are_counted_and_noise_is_one), CASE(the_evidence_can_be_read),
      CASE(limits_hold), CASE(each_count_is_labelled_by_every_method))
