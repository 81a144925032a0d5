/* Points that are known to break spectral clustering, with the default options. */
#include "support/clusterings.h"
#include "support/graphs.h"

static bool splits_none(const int32_t *labels, int64_t rows, int64_t groups)
{
    for (int64_t i = groups; i < rows; i++)
        if (labels[i] != labels[i % groups])
            return false;
    return true;
}

static bool joins_none(const int32_t *labels, int64_t rows, int64_t groups)
{
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < i; j++)
            if (labels[i] == labels[j] && i % groups != j % groups)
                return false;
    return true;
}

TEST(moons_need_no_options)
{
    for (int64_t n = 100; n <= 10000; n *= 10) {
        double *moons = make_moons(n, 0.05);
        assert_cyclic(cluster_array(n, 2, moons, 2), n, 2);
        assert_cyclic(cluster_rows(float_matrix(n, 2, moons), 2), n, 2);
        assert_cyclic(cluster_rows(sparse_matrix(n, 2, moons), 2), n, 2);
    }
    assert_string_equal(noted("scaling"), "none");
    assert_string_equal(noted("graph_kind"), "mesh");
    assert_string_equal(noted("neighbors"), "14");
}

TEST(touching_blobs_are_found)
{
    const spectral_clustering *result = cluster_array(3000, 3, make_blobs(3000, 3, 3, 4), 3);
    assert_at_least(cyclic_agreement(spectral_clustering_labels(result), 3000, 3), 0.95);
    const double *values = spectral_clustering_eigenvalues(result);
    assert_int_equal(spectral_clustering_eigenvalue_count(result), 4);
    assert_true(values[0] == 0 && values[1] > 0 && values[3] > 2 * values[2]);
    assert_at_most(spectral_clustering_residuals(result)[2], values[3]);
}

TEST(components_are_neither_split_nor_joined)
{
    double *blobs = make_blobs(200, 2, 1, 0);
    for (int64_t i = 0; i < 200; i++)
        blobs[2 * i] += 1000 * (double)(i % 5);
    assert_cyclic(cluster_array(200, 2, blobs, 5), 200, 5);
    const spectral_clustering *more = cluster_array(200, 2, blobs, 7);
    assert_int_equal(spectral_clustering_count(more), 7);
    assert_true(joins_none(spectral_clustering_labels(more), 200, 5));
    assert_false(warned("arbitrary"));
    const spectral_clustering *fewer = cluster_array(200, 2, blobs, 3);
    assert_int_equal(spectral_clustering_count(fewer), 3);
    assert_true(splits_none(spectral_clustering_labels(fewer), 200, 5));
    assert_true(warned("arbitrary"));
}

TEST(components_are_grouped_by_nearness)
{
    double *blobs = make_blobs(240, 2, 1, 0);
    for (int64_t i = 0; i < 240; i++) {
        blobs[2 * i] += 1000 * (double)(i % 2);
        blobs[2 * i + 1] += 50 * (double)(i % 3);
    }
    assert_cyclic(cluster_array(240, 2, blobs, 2), 240, 2);
}

TEST(scale_and_shift_change_nothing)
{
    const double *blobs = make_blobs(150, 1000, 5, 25);
    double *moved = test_array(150000, sizeof *moved);
    const double scales[] = {1e-200, 1e-6, 1, 1e6, 1e200};
    for (int s = 0; s < 5; s++) {
        for (int64_t i = 0; i < 150000; i++)
            moved[i] = (blobs[i] + 100) * scales[s];
        assert_cyclic(cluster_array(150, 1000, moved, 5), 150, 5);
    }
    spectral_clustering *result = NULL;
    set_options("sigma=1e-3");
    assert_fails(spectral_cluster_points(ctx, dense_matrix(150, 1000, blobs), 5, options, &result),
                 SPECTRAL_ERR_DATA, "sigma");
}

TEST(floats_far_from_the_origin)
{
    double *moons = make_moons(800, 0.04);
    for (int64_t i = 0; i < 1600; i++)
        moons[i] += 1e4;
    assert_cyclic(cluster_rows(float_matrix(800, 2, moons), 2), 800, 2);
    for (int64_t i = 0; i < 1600; i++)
        moons[i] -= i / 4 % 2 ? 2e4 : 0;
    assert_cyclic(cluster_rows(float_matrix(800, 2, moons), 4), 800, 4);
}

TEST(columns_in_other_units_are_scaled)
{
    double *customers = test_array(2400, sizeof *customers);
    for (int64_t i = 0; i < 600; i++) {
        customers[4 * i] = round(25 + 20 * (double)(i % 3) + 3 * normal());
        customers[4 * i + 1] = round((i % 3 == 1 ? 20 : 6) + 1.5 * normal());
        customers[4 * i + 2] = 50000 + 15000 * normal();
        customers[4 * i + 3] = 7;
    }
    assert_cyclic(cluster_array(600, 4, customers, 3), 600, 3);
    assert_string_equal(noted("scaling"), "units");
    set_options("scaling=none");
    const int32_t *labels = spectral_clustering_labels(cluster_array(600, 4, customers, 3));
    assert_at_most(cyclic_agreement(labels, 600, 3), 0.1);
    set_options("scaling=standard");
    assert_cyclic(cluster_array(600, 4, customers, 3), 600, 3);
}

TEST(counts_and_categories_make_no_stripes)
{
    double *table = test_array(8000, sizeof *table);
    for (int64_t i = 0; i < 2000; i++) {
        table[4 * i] = round(normal() + (i % 2 ? 7 : 0));
        table[4 * i + 1] = normal() + (i % 4 < 2 ? 7 : 0);
        table[4 * i + 2] = uniform() < 0.5;
        table[4 * i + 3] = 1 - table[4 * i + 2];
    }
    for (int64_t k = SPECTRAL_AUTO; k <= 4; k += 5) {
        const int32_t *labels = spectral_clustering_labels(cluster_array(2000, 4, table, k));
        assert_at_least(cyclic_agreement(labels, 2000, 4), 0.98);
        assert_string_equal(noted("dequantized_columns"), "3");
    }
}

TEST(parallel_lines_are_not_blurred)
{
    double *lines = test_array(1200, sizeof *lines);
    for (int64_t k = 2; k <= 6; k++) {
        for (int64_t i = 0; i < 600; i++) {
            lines[2 * i] = 3 * uniform();
            lines[2 * i + 1] = (double)(i % k);
        }
        assert_cyclic(cluster_array(600, 2, lines, k), 600, k);
    }
}

TEST(quiet_pixels_and_principal_components_are_left_alone)
{
    double *pixels = test_array(30000, sizeof *pixels);
    double *components = test_array(9000, sizeof *components);
    for (int64_t i = 0; i < 300; i++) {
        for (int64_t j = 0; j < 100; j++)
            pixels[100 * i + j] = j < 60 ? uniform() : 80.0 * (j % 3 == i % 3) + 30 * normal();
        for (int64_t j = 0; j < 30; j++)
            components[30 * i + j] = normal() / (double)(j + 1);
    }
    assert_cyclic(cluster_array(300, 100, pixels, 3), 300, 3);
    assert_string_equal(noted("scaling"), "none");
    cluster_array(300, 30, components, 2);
    assert_string_equal(noted("scaling"), "none");
}

TEST(an_outlier_is_flagged_and_joins_the_nearest)
{
    for (int round = 0; round < 4; round++) {
        int64_t n = round < 2 ? 100 : 1000;
        double *xy = make_moons(n + 1, 0.02);
        xy[2 * n] = 100;
        xy[2 * n + 1] = round % 2 ? 100 : -100;
        const spectral_clustering *result = cluster_array(n + 1, 2, xy, 2);
        assert_cyclic(result, n, 2);
        assert_int_equal(spectral_clustering_labels(result)[n], 1);
        assert_true(spectral_clustering_strays(result)[n]);
        assert_int_equal(count_flags(spectral_clustering_strays(result), n), 0);
    }
}

TEST(a_speck_at_any_distance_takes_no_cluster)
{
    double *xy = make_blobs(1003, 2, 2, 3.5);
    for (int distance = 3; distance < 12; distance++) {
        for (int64_t i = 2000; i < 2006; i++)
            xy[i] = -0.5 * distance + 0.05 * normal();
        const int32_t *labels = spectral_clustering_labels(cluster_array(1003, 2, xy, 2));
        assert_at_least(cyclic_agreement(labels, 1000, 2), 0.9);
    }
}

TEST(hundreds_of_specks_take_no_cluster)
{
    enum { BLOBS = 30000, SPECKS = 300, ROWS = BLOBS + 5 * SPECKS };
    double *xy = make_blobs(ROWS, 2, 2, 3.5);
    for (int64_t i = BLOBS; i < ROWS; i++)
        for (int64_t j = 0; j < 2; j++)
            xy[2 * i + j] = i % 5 ? xy[2 * (i - 1) + j] + 0.02 * normal() : 12 * uniform() - 4;
    const spectral_clustering *result = cluster_array(ROWS, 2, xy, 2);
    assert_at_least(cyclic_agreement(spectral_clustering_labels(result), BLOBS, 2), 0.95);
}

/* Together the six specks beside this lattice are heavy enough for a cluster, and cheap to cut. */
TEST(specks_do_not_share_a_cluster_that_is_then_lost)
{
    enum { SIDE = 30, LATTICE = SIDE * SIDE, ROWS = LATTICE + 6 * 4 };
    double *xy = test_array(2 * ROWS, sizeof *xy);
    for (int gap = 3; gap <= 5; gap++) {
        for (int i = 0; i < ROWS; i++) {
            int row = i / SIDE, speck = (i - LATTICE) / 4, member = (i - LATTICE) % 4;
            xy[2 * i] = i < LATTICE ? i % SIDE : -gap - 0.3 * (member == 3);
            xy[2 * i + 1] = i < LATTICE ? row : 5 * speck + 0.3 * (member % 3);
        }
        const spectral_clustering *result = cluster_array(ROWS, 2, xy, 2);
        assert_int_equal(spectral_clustering_count(result), 2);
        assert_in_range(spectral_clustering_sizes(result)[0], LATTICE / 3, 2 * LATTICE / 3);
    }
}

TEST(light_rows_are_clusters_where_the_heavy_ones_are_too_few)
{
    const spectral_matrix *points = dense_matrix(20, 5, make_blobs(20, 5, 2, 3));
    double weights[20];
    for (int i = 0; i < 20; i++)
        weights[i] = i % 3 ? 1e-3 : 50;
    spectral_matrix *weighted = NULL;
    assert_ok(spectral_matrix_with_weights(ctx, points, weights, &weighted));
    keep(weighted, spectral_matrix_free);
    for (int64_t k = 2; k <= 20; k++)
        assert_int_equal(spectral_clustering_count(cluster_rows(weighted, k)), k);
}

TEST(a_small_cluster_counts_where_the_rest_has_one_too_few)
{
    for (int round = 0; round < 8; round++) {
        int64_t large = 1 + round % 2;
        int64_t small = round / 2 % 2 ? 8 : 20;
        int64_t columns = round / 4 ? 20 : 2;
        double *points = make_blobs(3000 + small, columns, large, 5);
        for (int64_t i = 3000 * columns; i < (3000 + small) * columns; i++)
            points[i] = 0.5 * normal() - (i % columns ? 0 : 14);
        const spectral_clustering *result = cluster_array(3000 + small, columns, points, large + 1);
        assert_int_equal(spectral_clustering_sizes(result)[large], small);
        assert_int_equal(count_flags(spectral_clustering_strays(result) + 3000, small), 0);
        result = cluster_array(3000 + small, columns, points, large);
        assert_at_least(cyclic_agreement(spectral_clustering_labels(result), 3000, large), 0.95);
    }
}

TEST(categories_are_the_clusters_where_nothing_else_is)
{
    double *table = test_array(7500, sizeof *table);
    for (int round = 0; round < 2; round++) {
        for (int64_t i = 0; i < 7500; i++)
            table[i] = i % 5 < 3 ? i / 5 % 3 == i % 5 : uniform() * (round ? 0.1 : 1);
        assert_cyclic(cluster_array(1500, 5, table, 3), 1500, 3);
    }
}

TEST(copies_share_a_label)
{
    const double *blobs = make_blobs(60, 2, 2, 10);
    const double jitters[] = {0, 1e-9, 1e-3, 1e-2, 0.05};
    double *copies = test_array(3000, sizeof *copies);
    for (int64_t times = 2; times <= 25; times += times < 5 ? 3 : 20)
        for (int j = 0; j < 5; j++) {
            for (int64_t i = 0; i < 120 * times; i++)
                copies[i] = blobs[i % 120] + jitters[j] * normal();
            assert_cyclic(cluster_array(60 * times, 2, copies, 2), 60 * times, 2);
        }
}

TEST(too_few_distinct_rows_give_fewer_clusters)
{
    assert_cyclic(cluster_array(4, 2, (double[]){1, 2, 5, 6, 1, 2, 5, 6}, 3), 4, 2);
    assert_true(warned("only 2 distinct rows"));
    assert_cyclic(cluster_array(3, 1, (double[]){4, 4, 4}, SPECTRAL_AUTO), 3, 1);
    set_options("min-clusters=2");
    assert_cyclic(cluster_array(3, 1, (double[]){4, 4, 4}, SPECTRAL_AUTO), 3, 1);
    assert_true(warned("only 1 distinct rows"));
}

TEST(a_weight_counts_as_copies)
{
    const double *blobs = make_blobs(200, 2, 4, 3);
    double *weights = test_array(200, sizeof *weights);
    double *copies = test_array(600, sizeof *copies);
    for (int64_t i = 0; i < 600; i++) {
        copies[i] = blobs[i % 400];
        weights[i % 400 / 2] += 0.5;
    }
    spectral_matrix *weighted = NULL;
    assert_ok(spectral_matrix_with_weights(ctx, dense_matrix(200, 2, blobs), weights, &weighted));
    keep(weighted, spectral_matrix_free);
    assert_memory_equal(spectral_clustering_labels(cluster_rows(weighted, 4)),
                        spectral_clustering_labels(cluster_array(300, 2, copies, 4)),
                        200 * sizeof(int32_t));
}

TEST(one_column_is_cut_at_its_valley)
{
    double *values = test_array(1000, sizeof *values);
    int32_t *truth = test_array(1000, sizeof *truth);
    for (int64_t i = 0; i < 1000; i++) {
        truth[i] = i % 5 == 0;
        values[i] = normal() + 5.5 * truth[i];
    }
    const int32_t *labels = spectral_clustering_labels(cluster_array(1000, 1, values, 2));
    assert_at_least(adjusted_rand(1000, labels, truth), 0.9);
}

TEST(gaps_are_filled_and_counted)
{
    double *blobs = make_blobs(200, 12, 2, 0);
    for (int64_t i = 0; i < 2400; i++)
        blobs[i] = i % 101 == 0 ? NAN : blobs[i] + 5 * (double)(i / 12 % 2);
    spectral_matrix *points = NULL;
    assert_ok(spectral_matrix_create_with_gaps(ctx, 200, 12, SPECTRAL_FLOAT64, blobs, &points));
    assert_cyclic(cluster_rows(keep(points, spectral_matrix_free), 2), 200, 2);
    assert_true(warned("24 missing values"));
}

TEST(tiny_inputs_work_with_every_method_and_solver)
{
    const char *settings[] = {
        "method=spectral", "method=kmeans",   "method=kasp",        "method=nystrom",
        "method=single",   "method=complete", "method=average",     "method=ward",
        "solver=dense",    "solver=filtered", "solver=lobpcg",      "solver=multilevel",
        "assign=qr",       "preset=csc.urdp", "preset=nsc.ursvddp", "graph=full",
        "keep-model=yes",  "kernel=pagerank", "method=chunked",     "solver=lapack"};
    const double *xy = make_blobs(6, 2, 1, 0);
    for (size_t s = 0; s < sizeof settings / sizeof *settings; s++)
        for (int64_t n = 0; n <= 6; n++) {
            use_options(settings[s]);
            const spectral_matrix *points = dense_matrix(n, 2, xy);
            spectral_clustering *result = NULL;
            for (int64_t k = 0; k <= n + 1; k += n + 1)
                assert_fails(spectral_cluster_points(ctx, points, k, options, &result),
                             n ? SPECTRAL_ERR_ARGUMENT : SPECTRAL_ERR_DATA, "rows");
            for (int64_t k = 1; k <= n; k++)
                assert_int_equal(spectral_clustering_count(cluster_rows(points, k)), k);
            if (n)
                assert_in_range(spectral_clustering_count(cluster_rows(points, SPECTRAL_AUTO)), 1,
                                n);
        }
}

TEST(the_order_of_rows_does_not_matter)
{
    const double *blobs = make_blobs(500, 3, 5, 9);
    double *shuffled = test_array(1500, sizeof *shuffled);
    int32_t *truth = test_array(500, sizeof *truth);
    for (int64_t i = 0; i < 500; i++) {
        int64_t source = i % 100 * 5 + i / 100;
        memcpy(shuffled + 3 * i, blobs + 3 * source, 3 * sizeof *blobs);
        truth[i] = (int32_t)(source % 5);
    }
    assert_cyclic(cluster_array(500, 3, blobs, 5), 500, 5);
    const int32_t *labels = spectral_clustering_labels(cluster_array(500, 3, shuffled, 5));
    assert_near(adjusted_rand(500, labels, truth), 1, 1e-12);
}

TEST(tied_optima_come_out_alike_on_any_thread_count)
{
    for (int64_t side = 19; side < 200; side += 131) {
        double *grid = test_array(2 * side * side, sizeof *grid);
        for (int64_t i = 0; i < 2 * side * side; i++) {
            int64_t coordinate = i % 2 ? i / 2 % side : i / 2 / side;
            grid[i] = (double)coordinate;
        }
        const int32_t *first = NULL;
        for (int32_t threads = 1; threads <= 4; threads *= 2) {
            assert_ok(spectral_context_set_threads(ctx, threads));
            const int32_t *labels =
                spectral_clustering_labels(cluster_array(side * side, 2, grid, 2));
            first = first ? first : labels;
            assert_memory_equal(first, labels, (size_t)(side * side) * sizeof *labels);
        }
    }
}

static void count_loops(void *user, int32_t count, spectral_task_fn *task, void *job)
{
    ++*(int *)user;
    for (int32_t i = 0; i < count; i++)
        task(job, i);
}

TEST(small_jobs_start_no_threads)
{
    int loops = 0;
    assert_ok(spectral_context_set_threads(ctx, 8));
    spectral_context_set_executor(ctx, count_loops, &loops);
    cluster_array(357, 2, make_moons(357, 0.1), 2);
    cluster_array(300, 2, make_moons(300, 0.15), SPECTRAL_AUTO);
    assert_int_equal(loops, 0);
    cluster_array(20000, 2, make_moons(20000, 0.1), 2);
    assert_true(loops > 0);
}

SUITE(CASE(moons_need_no_options), CASE(touching_blobs_are_found),
      CASE(components_are_neither_split_nor_joined), CASE(components_are_grouped_by_nearness),
      CASE(scale_and_shift_change_nothing), CASE(floats_far_from_the_origin),
      CASE(columns_in_other_units_are_scaled), CASE(counts_and_categories_make_no_stripes),
      CASE(parallel_lines_are_not_blurred),
      CASE(quiet_pixels_and_principal_components_are_left_alone),
      CASE(an_outlier_is_flagged_and_joins_the_nearest),
      CASE(a_speck_at_any_distance_takes_no_cluster), CASE(hundreds_of_specks_take_no_cluster),
      CASE(specks_do_not_share_a_cluster_that_is_then_lost),
      CASE(light_rows_are_clusters_where_the_heavy_ones_are_too_few),
      CASE(a_small_cluster_counts_where_the_rest_has_one_too_few),
      CASE(categories_are_the_clusters_where_nothing_else_is), CASE(copies_share_a_label),
      CASE(too_few_distinct_rows_give_fewer_clusters), CASE(a_weight_counts_as_copies),
      CASE(one_column_is_cut_at_its_valley), CASE(gaps_are_filled_and_counted),
      CASE(tiny_inputs_work_with_every_method_and_solver), CASE(the_order_of_rows_does_not_matter),
      CASE(tied_optima_come_out_alike_on_any_thread_count), CASE(small_jobs_start_no_threads))
