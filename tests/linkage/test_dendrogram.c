#include "support/distances.h"

enum { FIRST = SPECTRAL_LINKAGE_SINGLE, LAST = SPECTRAL_LINKAGE_WARD };

static spectral_dendrogram *link_rows(const spectral_matrix *data, spectral_linkage linkage,
                                      spectral_metric distance)
{
    spectral_dendrogram *tree = NULL;
    assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_LINKAGE_DISTANCE, distance));
    assert_ok(spectral_dendrogram_create(ctx, data, linkage, options, &tree));
    return keep(tree, spectral_dendrogram_free);
}

static double *merges_of(const spectral_matrix *data, spectral_linkage linkage,
                         spectral_metric distance)
{
    const spectral_dendrogram *tree = link_rows(data, linkage, distance);
    double *merges = test_array(4 * spectral_dendrogram_leaves(tree), sizeof *merges);
    assert_ok(
        spectral_matrix_read(ctx, spectral_dendrogram_merges(tree), SPECTRAL_FLOAT64, merges));
    return merges;
}

/* What the linkages are made of, over all pairs of a leaf of one cluster and one of another. */
typedef struct pair_sums {
    double least, most, sum, squares, count;
} pair_sums;

static void sum_pairs(int64_t n, const double *square, const int64_t *cluster_of, pair_sums *all)
{
    for (int64_t i = 0; i < 4 * n * n; i++)
        all[i] = (pair_sums){.least = INFINITY};
    for (int64_t i = 0; i < n * n; i++) {
        pair_sums *sums = &all[cluster_of[i / n] * 2 * n + cluster_of[i % n]];
        *sums = (pair_sums){fmin(sums->least, square[i]), fmax(sums->most, square[i]),
                            sums->sum + square[i], sums->squares + square[i] * square[i],
                            sums->count + 1};
    }
}

/* Infinity unless both clusters exist. */
static double cluster_distance(const pair_sums *all, int64_t n, int64_t a, int64_t b,
                               spectral_linkage linkage)
{
    const pair_sums *between = &all[a * 2 * n + b];
    const pair_sums *in_a = &all[a * 2 * n + a];
    const pair_sums *in_b = &all[b * 2 * n + b];
    if (between->count == 0 || linkage == SPECTRAL_LINKAGE_SINGLE)
        return between->least;
    if (linkage != SPECTRAL_LINKAGE_WARD)
        return linkage == SPECTRAL_LINKAGE_COMPLETE ? between->most : between->sum / between->count;
    double centers = between->squares / between->count - in_a->squares / (2 * in_a->count) -
                     in_b->squares / (2 * in_b->count);
    return sqrt(2 * between->count / (sqrt(in_a->count) + sqrt(in_b->count)) * fmax(centers, 0));
}

/* Each merge joins two clusters that exist, at their distance, and no two are nearer. This holds
 * however ties are broken. */
static void assert_greedy(int64_t n, const double *square, spectral_linkage linkage,
                          const double *merges)
{
    int64_t *cluster_of = test_array(n, sizeof *cluster_of);
    pair_sums *all = test_array(4 * n * n, sizeof *all);
    for (int64_t i = 0; i < n; i++)
        cluster_of[i] = i;
    for (int64_t step = 0; step < n - 1; step++, merges += 4) {
        sum_pairs(n, square, cluster_of, all);
        int64_t a = (int64_t)merges[0];
        int64_t b = (int64_t)merges[1];
        assert_true(a < b && b < n + step);
        assert_near(merges[2], cluster_distance(all, n, a, b, linkage), 1e-9);
        double least = INFINITY;
        for (int64_t i = 0; i < n + step; i++)
            for (int64_t j = 0; j < i; j++)
                least = fmin(least, cluster_distance(all, n, i, j, linkage));
        assert_near(merges[2], least, 1e-9);
        double size = 0;
        for (int64_t i = 0; i < n; i++)
            if (cluster_of[i] == a || cluster_of[i] == b) {
                cluster_of[i] = n + step;
                size++;
            }
        assert_near(merges[3], size, 0);
    }
}

static void assert_all_forms(int64_t n, int64_t columns, const double *points,
                             spectral_metric distance, spectral_linkage linkage)
{
    const double *square = pairwise_distances(n, columns, points, distance);
    const spectral_matrix *forms[] = {dense_matrix(n, columns, points),
                                      sparse_matrix(n, columns, points), dense_matrix(n, n, square),
                                      condensed_matrix(n, square, linkage % 2)};
    for (int form = 0; form < 4; form++)
        assert_greedy(n, square, linkage,
                      merges_of(forms[form], linkage, form < 2 ? distance : SPECTRAL_METRIC_GIVEN));
}

TEST(worked_example)
{
    const spectral_matrix *points = dense_matrix(4, 1, (double[]){7, 0, 1, 3});
    const double heights[][2] = {{2, 4}, {3, 7}, {2.5, 17.0 / 3}, {5 / sqrt(3), 17 / sqrt(6)}};
    for (spectral_linkage linkage = FIRST; linkage <= LAST; linkage++) {
        const double *height = heights[linkage - 1];
        const double wanted[] = {1, 2, 1, 2, 3, 4, height[0], 3, 0, 5, height[1], 4};
        const double *merges = merges_of(points, linkage, SPECTRAL_METRIC_EUCLIDEAN);
        for (int i = 0; i < 12; i++)
            assert_near(merges[i], wanted[i], 1e-14);
    }
}

TEST(every_form_and_path_merges_the_nearest)
{
    for (int path = 0; path < 3; path++) {
        assert_ok(spectral_context_set_vector_path(ctx, path));
        int64_t columns = (int64_t[]){2, 13, 35}[path];
        double *points = make_blobs(45, columns, 3, 3);
        memset(points, 0, 2 * (size_t)columns * sizeof *points);
        for (spectral_linkage linkage = FIRST; linkage <= LAST; linkage++) {
            assert_all_forms(45, columns, points, SPECTRAL_METRIC_EUCLIDEAN, linkage);
            if (linkage != SPECTRAL_LINKAGE_WARD)
                assert_all_forms(45, columns, points, SPECTRAL_METRIC_COSINE, linkage);
        }
    }
}

TEST(ties_and_duplicates_far_from_the_origin)
{
    double points[2 * 50];
    for (int i = 0; i < 2 * 50; i++)
        points[i] = 1e5 + floor(4 * uniform());
    for (spectral_linkage linkage = FIRST; linkage <= LAST; linkage++)
        assert_all_forms(50, 2, points, SPECTRAL_METRIC_EUCLIDEAN, linkage);
}

TEST(ties_among_several_walkers)
{
    double points[48 * 32] = {0};
    for (int i = 0; i < 48 * 3; i++)
        points[i / 3 * 32 + i % 3] = floor(4 * uniform());
    for (spectral_linkage linkage = FIRST; linkage <= LAST; linkage++)
        assert_all_forms(48, 32, points, SPECTRAL_METRIC_EUCLIDEAN, linkage);
}

TEST(copies_cost_no_distances)
{
    enum { ROWS = 100000 };
    double *points = test_array(ROWS, sizeof *points);
    for (int i = 0; i < ROWS; i++)
        points[i] = (double[]){0, 1, 1, 5}[i % 4];
    const double heights[] = {4, 5, 13.0 / 3, 13.0 / 3 * sqrt(0.375 * ROWS)};
    assert_ok(spectral_context_set_memory_limit(ctx, 64 << 20));
    for (spectral_linkage linkage = FIRST; linkage <= LAST; linkage++) {
        const double *last = 4 * (ROWS - 2) + merges_of(dense_matrix(ROWS, 1, points), linkage,
                                                        SPECTRAL_METRIC_EUCLIDEAN);
        assert_near(last[2], heights[linkage - FIRST], 1e-10);
        assert_near(last[3], ROWS, 0);
        assert_near(last[2 - 8], 0, 0);
    }
}

TEST(a_chain_longer_than_the_cache)
{
    double points[60];
    for (int i = 0; i < 60; i++)
        points[i] = pow(0.9, i);
    for (spectral_linkage linkage = FIRST; linkage <= LAST; linkage++)
        assert_all_forms(60, 1, points, SPECTRAL_METRIC_EUCLIDEAN, linkage);
}

TEST(ward_by_cosine_is_that_of_unit_rows)
{
    const spectral_matrix *points = dense_matrix(3, 2, (double[]){30, 40, 0, 2, -5, 0});
    const double *unit = (double[]){0.6, 0.8, 0, 1, -1, 0};
    assert_greedy(3, pairwise_distances(3, 2, unit, SPECTRAL_METRIC_EUCLIDEAN),
                  SPECTRAL_LINKAGE_WARD,
                  merges_of(points, SPECTRAL_LINKAGE_WARD, SPECTRAL_METRIC_COSINE));
}

TEST(batches_and_threads_change_nothing)
{
    enum { ROWS = 1100, COLUMNS = 40 };
    const double *points = make_blobs(ROWS, COLUMNS, 5, 4);
    const spectral_matrix *matrix = dense_matrix(ROWS, COLUMNS, points);
    const spectral_matrix *given = dense_matrix(
        ROWS, ROWS, pairwise_distances(ROWS, COLUMNS, points, SPECTRAL_METRIC_EUCLIDEAN));
    for (spectral_linkage linkage = FIRST; linkage <= LAST; linkage++) {
        assert_ok(spectral_context_set_threads(ctx, 1));
        const double *wanted = merges_of(given, linkage, SPECTRAL_METRIC_GIVEN);
        const double *serial = merges_of(matrix, linkage, SPECTRAL_METRIC_EUCLIDEAN);
        for (int64_t i = 0; i < 4 * (ROWS - 1); i++)
            assert_near(serial[i], wanted[i], 1e-10);
        assert_ok(spectral_context_set_threads(ctx, linkage % 2 ? 4 : 2));
        assert_memory_equal(merges_of(matrix, linkage, SPECTRAL_METRIC_EUCLIDEAN), serial,
                            4 * (ROWS - 1) * sizeof *serial);
    }
}

/* Sparse rows are linked by Prim's method. Half of the points lie on a grid, with many ties. */
TEST(a_tree_gives_single_linkage_in_few_dimensions)
{
    enum { ROWS = 5000 };
    double *points = make_blobs(ROWS, 2, 3, 20);
    for (int i = 0; i < ROWS; i++)
        points[i] = round(8 * points[i]);
    const spectral_matrix *dense = dense_matrix(ROWS, 2, points);
    const spectral_linkage single = SPECTRAL_LINKAGE_SINGLE;
    const spectral_dendrogram *trees[] = {
        link_rows(dense, single, SPECTRAL_METRIC_EUCLIDEAN),
        link_rows(sparse_matrix(ROWS, 2, points), single, SPECTRAL_METRIC_EUCLIDEAN)};
    for (int64_t i = 0; i < ROWS - 1; i++)
        assert_near(spectral_matrix_at(spectral_dendrogram_merges(trees[0]), i, 2),
                    spectral_matrix_at(spectral_dendrogram_merges(trees[1]), i, 2), 1e-10);
    int32_t labels[2][ROWS];
    for (int i = 0; i < 2; i++)
        assert_ok(spectral_dendrogram_cut(ctx, trees[i],
                                          spectral_dendrogram_count_at(trees[i], 1.2), labels[i]));
    assert_memory_equal(labels[0], labels[1], sizeof labels[0]);
    assert_ok(spectral_context_set_threads(ctx, 1));
    const double *serial = merges_of(dense, single, SPECTRAL_METRIC_EUCLIDEAN);
    assert_ok(spectral_context_set_threads(ctx, 4));
    assert_memory_equal(merges_of(dense, single, SPECTRAL_METRIC_EUCLIDEAN), serial,
                        4 * (ROWS - 1) * sizeof *serial);
}

TEST(weights_count_as_repeats)
{
    const spectral_matrix *weighted =
        weighted_rows(dense_matrix(3, 1, (double[]){0, 1, 5}), (double[]){3, 1, 2});
    const spectral_matrix *repeated = dense_matrix(
        6, 6, pairwise_distances(6, 1, (double[]){0, 0, 0, 1, 5, 5}, SPECTRAL_METRIC_EUCLIDEAN));
    for (spectral_linkage linkage = FIRST; linkage <= LAST; linkage++) {
        const double *wanted = merges_of(repeated, linkage, SPECTRAL_METRIC_GIVEN);
        const double *merges = merges_of(weighted, linkage, SPECTRAL_METRIC_EUCLIDEAN);
        for (int64_t i = 0; i < 2; i++)
            assert_near(merges[4 * i + 2], wanted[4 * (i + 3) + 2], 1e-14);
    }
}

TEST(extreme_scales_work_or_are_refused)
{
    const double scales[] = {1e-300, 1e200};
    for (int i = 0; i < 2; i++) {
        const spectral_matrix *points = dense_matrix(3, 1, (double[]){0, scales[i], 5 * scales[i]});
        const double *merges = merges_of(points, SPECTRAL_LINKAGE_WARD, SPECTRAL_METRIC_EUCLIDEAN);
        assert_near(merges[6] / scales[i], 9 / sqrt(3), 1e-14);
    }
    spectral_dendrogram *tree = NULL;
    assert_fails(spectral_dendrogram_create(ctx, dense_matrix(2, 1, (double[]){-1e308, 1e308}),
                                            SPECTRAL_LINKAGE_SINGLE, NULL, &tree),
                 SPECTRAL_ERR_DATA, "past the range");
}

TEST(cuts_by_count_and_height)
{
    const spectral_matrix *points = dense_matrix(5, 1, (double[]){7, 0, 1, 3, 7});
    const spectral_dendrogram *tree =
        link_rows(points, SPECTRAL_LINKAGE_SINGLE, SPECTRAL_METRIC_EUCLIDEAN);
    const int32_t wanted[][5] = {
        {0}, {0, 1, 1, 1, 0}, {0, 1, 1, 2, 0}, {0, 1, 2, 3, 0}, {0, 1, 2, 3, 4}};
    const double heights[] = {4, 3.9, 1, 0, -1};
    int32_t labels[5];
    for (int64_t k = 1; k <= 5; k++) {
        assert_ok(spectral_dendrogram_cut(ctx, tree, k, labels));
        assert_memory_equal(labels, wanted[k - 1], sizeof labels);
        assert_int_equal(spectral_dendrogram_count_at(tree, heights[k - 1]), k);
        assert_int_equal(warned("parts equal rows"), k == 5);
    }
    assert_fails(spectral_dendrogram_cut(ctx, tree, 0, labels), SPECTRAL_ERR_ARGUMENT, "k is 0");
    assert_fails(spectral_dendrogram_cut(ctx, tree, 6, labels), SPECTRAL_ERR_ARGUMENT, "k is 6");

    points = dense_matrix(3, 1, (double[]){0, 1, 2});
    tree = link_rows(points, SPECTRAL_LINKAGE_SINGLE, SPECTRAL_METRIC_EUCLIDEAN);
    assert_ok(spectral_dendrogram_cut(ctx, tree, 2, labels));
    assert_true(warned("tie at the height 1"));
}

TEST(one_row_is_one_cluster)
{
    for (spectral_linkage linkage = FIRST; linkage <= LAST; linkage++) {
        const spectral_dendrogram *tree =
            link_rows(dense_matrix(1, 2, (double[]){1, 2}), linkage, SPECTRAL_METRIC_EUCLIDEAN);
        int32_t label = -1;
        assert_ok(spectral_dendrogram_cut(ctx, tree, 1, &label));
        assert_int_equal(label, 0);
    }
}

static void assert_refused(const spectral_matrix *distances, const char *words)
{
    spectral_dendrogram *tree = NULL;
    assert_fails(
        spectral_dendrogram_create(ctx, distances, SPECTRAL_LINKAGE_AVERAGE, options, &tree),
        SPECTRAL_ERR_DATA, words);
}

TEST(bad_distances_are_refused)
{
    const double values[] = {0, 1, 2, 0, -1, 3};
    set_options("linkage-distance=given");
    assert_refused(dense_matrix(2, 2, values), "not symmetric: row 0, column 1");
    assert_refused(dense_matrix(2, 2, (double[]){0, -1, -1, 0}), "negative: row 0, column 1");
    assert_refused(dense_matrix(1, 6, values), "negative: pair 4");
    assert_refused(dense_matrix(1, 4, values), "neither square");
    assert_refused(dense_matrix(2, 3, values), "neither square");
    assert_refused(dense_matrix(1, 1, values + 1), "2 by 2");
    assert_refused(sparse_matrix(2, 2, values), "dense");
    link_rows(dense_matrix(2, 2, (double[]){0, 1, 1 + 1e-9, 0}), SPECTRAL_LINKAGE_AVERAGE,
              SPECTRAL_METRIC_GIVEN);
    spectral_dendrogram *tree = NULL;
    assert_fails(spectral_dendrogram_create(ctx, dense_matrix(2, 2, values), 9, NULL, &tree),
                 SPECTRAL_ERR_ARGUMENT, "linkage 9");
}

TEST(single_and_ward_need_no_table)
{
    const spectral_matrix *points = dense_matrix(3000, 2, make_blobs(3000, 2, 3, 5));
    spectral_dendrogram *tree = NULL;
    assert_ok(spectral_context_set_memory_limit(ctx, 1 << 20));
    link_rows(points, SPECTRAL_LINKAGE_SINGLE, SPECTRAL_METRIC_EUCLIDEAN);
    link_rows(points, SPECTRAL_LINKAGE_WARD, SPECTRAL_METRIC_EUCLIDEAN);
    assert_fails(spectral_dendrogram_create(ctx, points, SPECTRAL_LINKAGE_AVERAGE, NULL, &tree),
                 SPECTRAL_ERR_MEMORY, "needs 36384000 bytes");
}

static spectral_status link_and_cut(void *points)
{
    spectral_status status = SPECTRAL_OK;
    for (spectral_linkage linkage = FIRST; linkage <= LAST; linkage++) {
        spectral_dendrogram *tree = NULL;
        int32_t labels[9];
        if (!status && !(status = spectral_dendrogram_create(ctx, points, linkage, options, &tree)))
            status = spectral_dendrogram_cut(ctx, tree, 2, labels);
        spectral_dendrogram_free(tree);
    }
    return status;
}

static spectral_status link_singly(void *points)
{
    spectral_dendrogram *tree = NULL;
    spectral_status status =
        spectral_dendrogram_create(ctx, points, SPECTRAL_LINKAGE_SINGLE, NULL, &tree);
    spectral_dendrogram_free(tree);
    return status;
}

TEST(each_allocation_may_fail)
{
    fail_each_allocation(link_singly, dense_matrix(1100, 1, make_blobs(1100, 1, 3, 5)));
    fail_each_allocation(link_and_cut, dense_matrix(9, 2, make_blobs(9, 2, 3, 5)));
    set_options("linkage-distance=cosine");
    fail_each_allocation(link_and_cut, sparse_matrix(9, 2, make_blobs(9, 2, 3, 5)));
}

SUITE(CASE(worked_example), CASE(every_form_and_path_merges_the_nearest),
      CASE(ties_and_duplicates_far_from_the_origin), CASE(ties_among_several_walkers),
      CASE(copies_cost_no_distances), CASE(a_chain_longer_than_the_cache),
      CASE(ward_by_cosine_is_that_of_unit_rows), CASE(batches_and_threads_change_nothing),
      CASE(a_tree_gives_single_linkage_in_few_dimensions), CASE(weights_count_as_repeats),
      CASE(extreme_scales_work_or_are_refused), CASE(cuts_by_count_and_height),
      CASE(one_row_is_one_cluster), CASE(bad_distances_are_refused),
      CASE(single_and_ward_need_no_table), CASE(each_allocation_may_fail))
