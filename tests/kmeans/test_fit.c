#include "support/distances.h"

#include <float.h>

static spectral_kmeans *fit(const spectral_matrix *points, int64_t k)
{
    spectral_kmeans *kmeans = NULL;
    assert_ok(spectral_kmeans_fit(ctx, points, k, options, &kmeans));
    return keep(kmeans, spectral_kmeans_free);
}

static void assert_finds(const spectral_matrix *points, int64_t k, const int32_t *truth)
{
    const int32_t *labels = spectral_kmeans_labels(fit(points, k));
    assert_near(adjusted_rand(spectral_matrix_rows(points), truth, labels), 1, 1e-12);
}

static double *random_values(int64_t count, double zero_share)
{
    double *values = test_array(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = uniform() < zero_share ? 0 : normal();
    return values;
}

static double gap(const spectral_matrix *a, int64_t i, const spectral_matrix *b, int64_t j)
{
    double square = 0;
    for (int64_t column = 0; column < spectral_matrix_columns(a); column++)
        square += pow(spectral_matrix_at(a, i, column) - spectral_matrix_at(b, j, column), 2);
    return square;
}

/* Each row has its nearest centre, the inertia is theirs, and clusters come in order. */
static void assert_assigned(const spectral_matrix *points, const spectral_kmeans *kmeans)
{
    const spectral_matrix *centers = spectral_kmeans_centers(kmeans);
    const int32_t *labels = spectral_kmeans_labels(kmeans);
    double inertia = 0;
    int64_t seen = 0;
    for (int64_t i = 0; i < spectral_matrix_rows(points); i++) {
        assert_in_range(labels[i], 0, seen);
        seen += labels[i] == seen;
        double own = gap(points, i, centers, labels[i]);
        for (int64_t c = 0; c < spectral_kmeans_count(kmeans); c++)
            assert_at_most(own, gap(points, i, centers, c) * (1 + 1e-5));
        inertia += own;
    }
    assert_int_equal(seen, spectral_kmeans_count(kmeans));
    assert_near(spectral_kmeans_inertia(kmeans), inertia, 1e-9 * inertia);
}

static void assert_centers_are_means(const spectral_matrix *points, const spectral_kmeans *kmeans)
{
    int64_t k = spectral_kmeans_count(kmeans);
    int64_t columns = spectral_matrix_columns(points);
    double *sums = test_array(k * columns, sizeof *sums);
    double *sizes = test_array(k, sizeof *sizes);
    for (int64_t i = 0; i < spectral_matrix_rows(points); i++) {
        int64_t label = spectral_kmeans_labels(kmeans)[i];
        sizes[label]++;
        for (int64_t j = 0; j < columns; j++)
            sums[label * columns + j] += spectral_matrix_at(points, i, j);
    }
    for (int64_t i = 0; i < k * columns; i++)
        assert_near(spectral_matrix_at(spectral_kmeans_centers(kmeans), i / columns, i % columns),
                    sums[i] / sizes[i / columns], 1e-6);
}

TEST(worked_example)
{
    spectral_kmeans *kmeans = fit(dense_matrix(5, 1, (double[]){10, 0, 12, 1, 2}), 2);
    assert_memory_equal(spectral_kmeans_labels(kmeans), ((int32_t[]){0, 1, 0, 1, 1}), 20);
    assert_near(spectral_matrix_at(spectral_kmeans_centers(kmeans), 0, 0), 11, 1e-14);
    assert_near(spectral_matrix_at(spectral_kmeans_centers(kmeans), 1, 0), 1, 1e-14);
    assert_near(spectral_kmeans_inertia(kmeans), 4, 1e-13);
}

TEST(every_form_and_path_ends_at_a_fixed_point)
{
    const int64_t widths[] = {1, 3, 8, 17, 37};
    for (int i = 0; i < 15; i++) {
        assert_ok(spectral_context_set_vector_path(ctx, i % 3));
        int64_t columns = widths[i / 3];
        double *values = random_values(203 * columns, 0.3);
        const spectral_matrix *forms[] = {dense_matrix(203, columns, values),
                                          float_matrix(203, columns, values),
                                          sparse_matrix(203, columns, values)};
        for (int form = 0; form < 3; form++) {
            spectral_kmeans *kmeans = fit(forms[form], 5 + i);
            assert_int_equal(spectral_kmeans_count(kmeans), 5 + i);
            assert_assigned(forms[form], kmeans);
            assert_centers_are_means(forms[form], kmeans);
        }
    }
}

TEST(centers_too_wide_to_copy)
{
    enum { ROWS = 150, COLUMNS = 1000, K = 70 };
    double *values = random_values(ROWS * COLUMNS, 0.99);
    for (int64_t i = 0; i < ROWS; i++)
        values[i * COLUMNS] = 1000 * uniform();
    set_options("restarts=1");
    const spectral_matrix *dense = dense_matrix(ROWS, COLUMNS, values);
    assert_centers_are_means(dense, fit(dense, K));
    spectral_kmeans *kmeans = fit(sparse_matrix(ROWS, COLUMNS, values), K);
    assert_centers_are_means(dense, kmeans);
    assert_assigned(dense, kmeans);
}

TEST(long_rows_are_measured_unpacked)
{
    enum { ROWS = 37, COLUMNS = 1031 };
    const double *values = make_blobs(ROWS, COLUMNS, 7, 60);
    for (int i = 0; i < 6; i++) {
        assert_ok(spectral_context_set_vector_path(ctx, i / 2));
        const spectral_matrix *points =
            (i % 2 ? float_matrix : dense_matrix)(ROWS, COLUMNS, values);
        assert_assigned(points, fit(points, 7));
        assert_finds(points, 7, cyclic_labels(ROWS, 7));
    }
}

static spectral_status fit_three(void *points)
{
    spectral_kmeans *kmeans = NULL;
    spectral_status status = spectral_kmeans_fit(ctx, points, 3, NULL, &kmeans);
    spectral_kmeans_free(kmeans);
    return status;
}

TEST(unused_columns_stay_zero)
{
    enum { ROWS = 30, COLUMNS = 500 };
    spectral_matrix *points = sparse_matrix(ROWS, COLUMNS, random_values(ROWS * COLUMNS, 0.99));
    assert_assigned(points, fit(points, 3));
    assert_centers_are_means(points, fit(points, 3));
    fail_each_allocation(fit_three, points);
    points = sparse_matrix(ROWS, COLUMNS, random_values(ROWS * COLUMNS, 1));
    assert_int_equal(spectral_kmeans_count(fit(points, 3)), 1);
}

TEST(a_sample_is_finished_on_all_rows)
{
    const spectral_matrix *points = float_matrix(12000, 2, random_values(24000, 0));
    spectral_kmeans *kmeans = fit(points, 7);
    assert_string_not_equal(noted("kmeans_sample"), "");
    assert_assigned(points, kmeans);
}

TEST(one_seeding_separates_many_blobs)
{
    const spectral_matrix *points = float_matrix(3000, 12, make_blobs(3000, 12, 60, 13));
    set_options("restarts=1");
    for (int seed = 0; seed < 10; seed++) {
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SEED, seed));
        assert_finds(points, 60, cyclic_labels(3000, 60));
    }
}

TEST(a_few_far_rows_among_many_keep_their_cluster)
{
    enum { ROWS = 60000, SMALL = 3 };
    double *values = make_blobs(ROWS, 4, 3, 1000);
    int32_t *truth = cyclic_labels(ROWS, 3);
    for (int64_t i = 0; i < 2 * SMALL; i++) {
        int64_t row = 999 + 3000 * i;
        truth[row] = (int32_t)(3 + i % 2);
        values[4 * row + 3] += i % 2 ? 400 : -400;
    }
    const spectral_matrix *points = float_matrix(ROWS, 4, values);
    for (int seed = 0; seed < 5; seed++) {
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SEED, seed));
        assert_finds(points, 5, truth);
    }
}

/* A plain sample is tried first, and lacks those rows. */
TEST(a_few_far_rows_keep_their_cluster_among_dozens)
{
    enum { ROWS = 60000, COLUMNS = 8, K = 40 };
    double *values = make_blobs(ROWS, COLUMNS, K, 100);
    int32_t *truth = cyclic_labels(ROWS, K);
    assert_finds(float_matrix(ROWS, COLUMNS, values), K, truth);
    for (int64_t row = 7; row <= 7 + K; row += K) {
        truth[row] = K;
        values[row * COLUMNS] += 1e5;
    }
    const spectral_matrix *points = float_matrix(ROWS, COLUMNS, values);
    for (int seed = 0; seed < 3; seed++) {
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SEED, seed));
        assert_finds(points, K + 1, truth);
    }
}

/* The seeding nearly always halves the large cluster, and the small one lies in one of the halves.
 */
TEST(a_small_cluster_wins_its_center_from_a_halved_one)
{
    enum { ROWS = 2000, COLUMNS = 40 };
    double *values = random_values(ROWS * COLUMNS, 0);
    int32_t *truth = cyclic_labels(ROWS, 1);
    for (int64_t row = 0; row < 4; row++) {
        truth[row] = 1;
        values[row * COLUMNS] += 35;
    }
    const spectral_matrix *points = float_matrix(ROWS, COLUMNS, values);
    set_options("restarts=1");
    for (int seed = 0; seed < 5; seed++) {
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SEED, seed));
        assert_finds(points, 2, truth);
    }
}

TEST(scale_and_offset_do_not_matter)
{
    enum { ROWS = 120, COUNT = 3 * ROWS };
    const double *blobs = make_blobs(ROWS, 3, 4, 15);
    const struct {
        double scale, offset;
        bool fits_float;
    } changes[] = {{1e-30, 0, true},   {1e30, 0, true},   {1e-42, 0, true}, {1, 1e5, true},
                   {1e-310, 0, false}, {1e200, 0, false}, {1, 1e12, false}};
    double *values = test_array(COUNT, sizeof *values);
    for (size_t c = 0; c < sizeof changes / sizeof *changes; c++) {
        for (int64_t i = 0; i < COUNT; i++)
            values[i] = blobs[i] * changes[c].scale + changes[c].offset;
        assert_finds(dense_matrix(ROWS, 3, values), 4, cyclic_labels(ROWS, 4));
        assert_finds(sparse_matrix(ROWS, 3, values), 4, cyclic_labels(ROWS, 4));
        if (changes[c].fits_float)
            assert_finds(float_matrix(ROWS, 3, values), 4, cyclic_labels(ROWS, 4));
    }
}

TEST(an_outlier_at_the_end_of_the_range_hides_nothing)
{
    double *values = make_blobs(90, 2, 3, 15);
    int32_t *truth = cyclic_labels(90, 3);
    values[2 * 89] = FLT_MAX;
    truth[89] = 3;
    const spectral_matrix *points = float_matrix(90, 2, values);
    assert_finds(points, 4, truth);
    int32_t labels[90];
    assert_ok(spectral_kmeans_assign(ctx, fit(points, 4), points, labels, NULL, NULL));
    assert_memory_equal(labels, truth, sizeof labels);
}

TEST(padding_between_rows_is_not_read)
{
    enum { ROWS = 50, COLUMNS = 18, STRIDE = 21, LENGTH = (ROWS - 1) * STRIDE + COLUMNS };
    const double *blobs = make_blobs(ROWS, COLUMNS, 3, 20);
    float *values = test_array(LENGTH, sizeof *values);
    for (int64_t i = 0; i < LENGTH; i++)
        values[i] = i % STRIDE < COLUMNS ? (float)blobs[i / STRIDE * COLUMNS + i % STRIDE] : NAN;
    spectral_matrix *view = NULL;
    assert_ok(spectral_matrix_view(ctx, ROWS, COLUMNS, SPECTRAL_FLOAT32, values, STRIDE, 1, &view));
    assert_finds(keep(view, spectral_matrix_free), 3, cyclic_labels(ROWS, 3));
}

TEST(weights_count_as_repeats)
{
    const spectral_matrix *points = dense_matrix(3, 1, (double[]){0, 2, 5});
    spectral_kmeans *kmeans = fit(weighted_rows(points, (double[]){9, 9, 1}), 2);
    assert_memory_equal(spectral_kmeans_labels(kmeans), ((int32_t[]){0, 1, 1}), 12);
    assert_near(spectral_matrix_at(spectral_kmeans_centers(kmeans), 1, 0), 2.3, 1e-14);
    assert_near(spectral_kmeans_inertia(kmeans), 8.1, 1e-13);
}

TEST(heavy_rows_are_not_lost_in_a_sample)
{
    enum { ROWS = 20000 };
    double *weights = test_array(ROWS, sizeof *weights);
    for (int64_t i = 0; i < ROWS; i++)
        weights[i] = i < 4 ? 1e15 : 1e-15;
    const spectral_matrix *points = dense_matrix(ROWS, 2, random_values(2 * ROWS, 0));
    spectral_kmeans *kmeans = fit(weighted_rows(points, weights), 4);
    for (int64_t i = 0; i < 4; i++)
        assert_at_most(gap(points, i, spectral_kmeans_centers(kmeans), i), 1e-20);
}

static void start_from(int64_t k, const double *centers)
{
    assert_ok(spectral_options_set_matrix(ctx, options, SPECTRAL_OPT_START_CENTERS,
                                          dense_matrix(k, 1, centers)));
}

TEST(given_centers_are_the_start)
{
    const spectral_matrix *points = dense_matrix(6, 1, (double[]){0, 1, 10, 11, 20, 21});
    start_from(3, (double[]){0, 1, 15});
    set_options("restarts=5");
    assert_near(spectral_kmeans_inertia(fit(points, 3)), 101, 1e-12);
    assert_true(warned("restarts"));

    start_from(3, (double[]){0, 0, 1e100});
    assert_finds(points, 3, (int32_t[]){0, 0, 1, 1, 2, 2});
    assert_near(spectral_kmeans_inertia(fit(points, 3)), 1.5, 1e-12);
}

TEST(clusters_can_keep_the_order_of_their_start)
{
    const spectral_matrix *points = dense_matrix(6, 1, (double[]){0, 1, 10, 11, 20, 21});
    set_options("start-order=yes");
    start_from(3, (double[]){19, 2, 9});
    spectral_kmeans *kmeans = fit(points, 3);
    assert_memory_equal(spectral_kmeans_labels(kmeans), ((int32_t[]){1, 1, 2, 2, 0, 0}), 24);
    assert_near(spectral_matrix_at(spectral_kmeans_centers(kmeans), 0, 0), 20.5, 1e-14);

    /* The first centre has no rows, and is seeded anew. */
    start_from(3, (double[]){-1000, 10.5, 0.5});
    assert_memory_equal(spectral_kmeans_labels(fit(points, 3)), ((int32_t[]){2, 2, 1, 1, 0, 0}),
                        24);

    start_from(3, (double[]){7, 7, 5});
    kmeans = fit(dense_matrix(4, 1, (double[]){5, 5, 7, 7}), 3);
    assert_true(warned("2 clusters instead of 3"));
    assert_memory_equal(spectral_kmeans_labels(kmeans), ((int32_t[]){1, 1, 0, 0}), 16);
}

/* The variance is 35/12. The first move takes the centres from 0 and 1 to 0 and 3, and the second
 * to 0.5 and 3.5: squared shifts of 4 and 0.5, or 1.371 and 0.171 variances. */
TEST(a_small_shift_of_the_centres_ends_the_run)
{
    double values[] = {0, 1, 2, 3, 4, 5};
    const spectral_matrix *forms[] = {dense_matrix(6, 1, values), sparse_matrix(6, 1, values)};
    start_from(2, (double[]){0, 1});
    for (int form = 0; form < 2; form++) {
        set_options("center-shift=1.372");
        assert_near(spectral_matrix_at(spectral_kmeans_centers(fit(forms[form], 2)), 1, 0), 3, 0);
        assert_string_equal(noted("kmeans_stop"), "center-shift");
        set_options("center-shift=1.371");
        assert_near(spectral_matrix_at(spectral_kmeans_centers(fit(forms[form], 2)), 1, 0), 3.5, 0);
        set_options("center-shift=0");
        assert_centers_are_means(forms[form], fit(forms[form], 2));
        assert_string_equal(noted("kmeans_stop"), "fixed point");
    }
}

TEST(textbook_runs_gain_from_passes_and_restarts)
{
    const spectral_matrix *points = dense_matrix(300, 2, random_values(600, 0));
    for (int seeding = SPECTRAL_SEEDING_GREEDY; seeding <= SPECTRAL_SEEDING_RANDOM; seeding++) {
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SEEDING, seeding));
        set_options("restarts=1 kmeans-passes=1");
        double first = spectral_kmeans_inertia(fit(points, 9));
        set_options("restarts=1 kmeans-passes=300");
        double settled = spectral_kmeans_inertia(fit(points, 9));
        set_options("restarts=20 kmeans-passes=300");
        const spectral_kmeans *best = fit(points, 9);
        assert_true(settled < first && spectral_kmeans_inertia(best) < settled);
        assert_assigned(points, best);
        assert_centers_are_means(points, best);
    }
}

/* From the two heavy rows, one pass leaves a centre on each. */
TEST(random_rows_are_drawn_by_weight)
{
    double weights[200];
    for (int64_t i = 0; i < 200; i++)
        weights[i] = i == 17 || i == 199 ? 1e15 : 1e-15;
    const spectral_matrix *points = dense_matrix(200, 2, random_values(400, 0));
    set_options("seeding=random restarts=1 kmeans-passes=1");
    for (int seed = 0; seed < 10; seed++) {
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SEED, seed));
        assert_at_most(spectral_kmeans_inertia(fit(weighted_rows(points, weights), 2)), 1e-9);
    }
}

TEST(passes_can_be_limited)
{
    const spectral_matrix *points = dense_matrix(6, 1, (double[]){0, 1, 2, 3, 4, 5});
    start_from(2, (double[]){0, 1});
    set_options("kmeans-passes=1");
    spectral_kmeans *kmeans = fit(points, 2);
    assert_string_equal(noted("kmeans_converged"), "no");
    assert_near(spectral_matrix_at(spectral_kmeans_centers(kmeans), 1, 0), 3, 1e-14);
}

static void assert_passes_only_gain(const spectral_matrix *points, int64_t k)
{
    double inertia = INFINITY;
    for (int64_t passes = 1; passes <= 6; passes++) {
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_KMEANS_PASSES, passes));
        const spectral_kmeans *kmeans = fit(points, k);
        assert_int_equal(spectral_kmeans_count(kmeans), k);
        assert_at_most(spectral_kmeans_inertia(kmeans), inertia * (1 + 1e-12));
        inertia = spectral_kmeans_inertia(kmeans);
    }
}

TEST(more_passes_never_give_a_worse_inertia)
{
    for (int draw = 0; draw < 20; draw++)
        assert_passes_only_gain(dense_matrix(200, 2, random_values(400, 0)), 9);
    for (int draw = 0; draw < 2; draw++)
        assert_passes_only_gain(dense_matrix(9000, 2, random_values(18000, 0)), 9);
}

/* Such centres lose their rows, at the start or later, and are seeded again. */
TEST(more_passes_never_give_a_worse_inertia_from_poor_centers)
{
    for (int draw = 0; draw < 200; draw++) {
        double *centers = random_values(12, 0);
        for (int c = 0; c < 12; c++)
            centers[c] *= 4;
        start_from(12, centers);
        assert_passes_only_gain(dense_matrix(30, 1, random_values(30, 0)), 12);
    }
}

TEST(few_distinct_points_give_fewer_clusters)
{
    const int64_t sizes[] = {6, 40000};
    for (int i = 0; i < 2; i++) {
        double *values = test_array(2 * sizes[i], sizeof *values);
        for (int64_t j = 0; j < 2 * sizes[i]; j++)
            values[j] = (double[]){0.1, 0.7, 0, 0.3}[j % 4];
        assert_finds(dense_matrix(sizes[i], 2, values), 3, cyclic_labels(sizes[i], 2));
        assert_finds(float_matrix(sizes[i], 2, values), 3, cyclic_labels(sizes[i], 2));
        assert_finds(sparse_matrix(sizes[i], 2, values), 3, cyclic_labels(sizes[i], 2));
    }
    assert_true(warned("2 clusters instead of 3"));
}

TEST(every_tiny_size)
{
    for (int64_t n = 1; n <= 6; n++) {
        const spectral_matrix *points = dense_matrix(n, 2, random_values(2 * n, 0));
        for (int64_t k = 1; k <= n; k++) {
            assert_int_equal(spectral_kmeans_count(fit(points, k)), k);
            assert_assigned(points, fit(points, k));
        }
        spectral_kmeans *kmeans = NULL;
        assert_fails(spectral_kmeans_fit(ctx, points, 0, NULL, &kmeans), SPECTRAL_ERR_ARGUMENT,
                     "k is 0");
        assert_fails(spectral_kmeans_fit(ctx, points, n + 1, NULL, &kmeans), SPECTRAL_ERR_ARGUMENT,
                     "number of rows");
    }
}

TEST(spherical_ignores_length)
{
    const double values[] = {0, 1e-9, 3e200, 4e200, 0, 0, 4, 3, 0, 70, 1, 1};
    const spectral_matrix *forms[] = {dense_matrix(6, 2, values), sparse_matrix(6, 2, values)};
    const int32_t truth[] = {0, 1, 1, 1, 0, 1};
    set_options("spherical=yes");
    for (int form = 0; form < 2; form++) {
        spectral_kmeans *kmeans = fit(forms[form], 2);
        assert_memory_equal(spectral_kmeans_labels(kmeans), truth, sizeof truth);
        assert_near(spectral_matrix_at(spectral_kmeans_centers(kmeans), 1, 0), M_SQRT1_2, 1e-14);
        assert_near(spectral_kmeans_inertia(kmeans), 1 + 4 * (1 - 1.4 * M_SQRT1_2), 1e-13);
        int32_t labels[6];
        assert_ok(spectral_kmeans_assign(ctx, kmeans, forms[form], labels, NULL, NULL));
        assert_memory_equal(labels, truth, sizeof truth);
    }
    assert_int_equal(spectral_kmeans_count(fit(dense_matrix(2, 2, (double[4]){0}), 2)), 1);
    assert_int_equal(spectral_kmeans_count(fit(dense_matrix(2, 2, (double[]){1, 3, 7, 21}), 2)), 1);
    assert_near(spectral_kmeans_inertia(fit(dense_matrix(2, 1, (double[]){1, -1}), 1)), 4, 1e-13);
    start_from(2, (double[]){-5, 9});
    assert_finds(dense_matrix(4, 1, (double[]){1, -2, 30, -4}), 2, cyclic_labels(4, 2));
}

TEST(new_rows_get_two_distances)
{
    spectral_kmeans *kmeans = fit(dense_matrix(3, 2, (double[]){0, 0, 6, 0, 0, 100}), 3);
    const double rows[] = {6, 8, 0, 0};
    const spectral_matrix *forms[] = {float_matrix(2, 2, rows), sparse_matrix(2, 2, rows)};
    int32_t labels[2];
    double nearest[2];
    double second[2];
    for (int form = 0; form < 2; form++) {
        assert_ok(spectral_kmeans_assign(ctx, kmeans, forms[form], labels, nearest, second));
        assert_memory_equal(labels, ((int32_t[]){1, 0}), sizeof labels);
        assert_memory_equal(nearest, ((double[]){8, 0}), sizeof nearest);
        assert_memory_equal(second, ((double[]){10, 6}), sizeof second);
    }
    assert_ok(spectral_kmeans_assign(ctx, fit(forms[0], 1), forms[0], labels, NULL, second));
    assert_true(isinf(second[0]));
    assert_fails(spectral_kmeans_assign(ctx, kmeans, dense_matrix(1, 3, rows), labels, NULL, NULL),
                 SPECTRAL_ERR_ARGUMENT, "3 columns");
}

TEST(any_thread_count_gives_the_same_fit)
{
    const spectral_matrix *points = float_matrix(40000, 6, random_values(240000, 0));
    set_options("restarts=2 kmeans-passes=20");
    assert_ok(spectral_context_set_threads(ctx, 1));
    spectral_kmeans *serial = fit(points, 40);
    for (int32_t threads = 2; threads <= 4; threads += 2) {
        assert_ok(spectral_context_set_threads(ctx, threads));
        spectral_kmeans *kmeans = fit(points, 40);
        assert_memory_equal(spectral_kmeans_labels(kmeans), spectral_kmeans_labels(serial), 160000);
        assert_near(spectral_kmeans_inertia(kmeans), spectral_kmeans_inertia(serial), 0);
    }
}

static int32_t always(void *user)
{
    (void)user;
    return 1;
}

TEST(bad_calls_are_refused)
{
    const spectral_matrix *points = dense_matrix(2, 2, (double[]){1, 2, 3, 4});
    spectral_kmeans *kmeans = NULL;
    spectral_matrix *gaps = NULL;
    assert_fails(spectral_kmeans_fit(ctx, NULL, 1, NULL, &kmeans), SPECTRAL_ERR_ARGUMENT, "points");
    assert_ok(
        spectral_matrix_create_with_gaps(ctx, 2, 1, SPECTRAL_FLOAT64, (double[]){1, NAN}, &gaps));
    assert_fails(spectral_kmeans_fit(ctx, keep(gaps, spectral_matrix_free), 1, NULL, &kmeans),
                 SPECTRAL_ERR_DATA, "row 1, column 0");
    start_from(2, (double[]){0, 1});
    assert_fails(spectral_kmeans_fit(ctx, points, 1, options, &kmeans), SPECTRAL_ERR_ARGUMENT,
                 "start-centers");
    assert_fails(spectral_kmeans_fit(ctx, points, 2, options, &kmeans), SPECTRAL_ERR_ARGUMENT,
                 "2 columns");
    spectral_context_set_cancel(ctx, always, NULL);
    assert_fails(spectral_kmeans_fit(ctx, points, 2, NULL, &kmeans), SPECTRAL_ERR_CANCELLED,
                 "kmeans");
    assert_ok(spectral_context_set_memory_limit(ctx, 100));
    assert_fails(spectral_kmeans_fit(ctx, points, 2, NULL, &kmeans), SPECTRAL_ERR_MEMORY, "bytes");
    assert_null(kmeans);
}

static spectral_status fit_and_assign(void *points)
{
    static int32_t labels[9000];
    spectral_kmeans *kmeans = NULL;
    spectral_status status = spectral_kmeans_fit(ctx, points, 4, options, &kmeans);
    if (!status)
        status = spectral_kmeans_assign(ctx, kmeans, points, labels, NULL, NULL);
    spectral_kmeans_free(kmeans);
    return status;
}

TEST(each_allocation_may_fail)
{
    set_options("restarts=1 kmeans-passes=2");
    fail_each_allocation(fit_and_assign, float_matrix(9000, 2, random_values(18000, 0)));
    set_options("spherical=yes");
    fail_each_allocation(fit_and_assign, sparse_matrix(60, 3, random_values(180, 0.5)));
}

SUITE(CASE(worked_example), CASE(every_form_and_path_ends_at_a_fixed_point),
      CASE(centers_too_wide_to_copy), CASE(long_rows_are_measured_unpacked),
      CASE(unused_columns_stay_zero), CASE(a_sample_is_finished_on_all_rows),
      CASE(one_seeding_separates_many_blobs), CASE(a_few_far_rows_among_many_keep_their_cluster),
      CASE(a_few_far_rows_keep_their_cluster_among_dozens),
      CASE(a_small_cluster_wins_its_center_from_a_halved_one), CASE(scale_and_offset_do_not_matter),
      CASE(an_outlier_at_the_end_of_the_range_hides_nothing),
      CASE(padding_between_rows_is_not_read), CASE(weights_count_as_repeats),
      CASE(heavy_rows_are_not_lost_in_a_sample), CASE(given_centers_are_the_start),
      CASE(clusters_can_keep_the_order_of_their_start),
      CASE(a_small_shift_of_the_centres_ends_the_run),
      CASE(textbook_runs_gain_from_passes_and_restarts), CASE(random_rows_are_drawn_by_weight),
      CASE(passes_can_be_limited), CASE(more_passes_never_give_a_worse_inertia),
      CASE(more_passes_never_give_a_worse_inertia_from_poor_centers),
      CASE(few_distinct_points_give_fewer_clusters), CASE(every_tiny_size),
      CASE(spherical_ignores_length), CASE(new_rows_get_two_distances),
      CASE(any_thread_count_gives_the_same_fit), CASE(bad_calls_are_refused),
      CASE(each_allocation_may_fail))
