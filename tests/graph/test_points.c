/* Each similarity between points, against its formula. */
#include "support/distances.h"
#include "support/graphs.h"

#include <stdio.h>

static double *gaussians(int64_t n, const double *distances, double sigma)
{
    double *weights = test_array(n * n, sizeof *weights);
    for (int64_t i = 0; i < n * n; i++)
        weights[i] = exp(-0.5 * pow(distances[i] / sigma, 2));
    return weights;
}

static void assert_refused(const spectral_matrix *points, const char *settings,
                           spectral_status status, const char *words)
{
    spectral_graph *graph = NULL;
    use_options(settings);
    assert_fails(spectral_graph_from_points(ctx, points, options, &graph), status, words);
    assert_null(graph);
}

TEST(gaussian_graphs_of_each_kind)
{
    enum { N = 110, D = 5 };
    const double *values = make_blobs(N, D, 3, 4);
    const double *distances = pairwise_distances(N, D, values, SPECTRAL_METRIC_EUCLIDEAN);
    const double *full = gaussians(N, distances, 2);
    double *close = test_array(N * N, sizeof *close);
    for (int i = 0; i < N * N; i++)
        close[i] = distances[i] <= 2.5;
    for (int sparse = 0; sparse < 2; sparse++) {
        const spectral_matrix *points = (sparse ? sparse_matrix : dense_matrix)(N, D, values);
        assert_graph_is(graph_of_points(points, "sigma=2 graph=full"), full, 1e-13);
        assert_graph_is(graph_of_points(points, "sigma=2"),
                        keep_nearest(N, full, distances, 10, false), 1e-6);
        assert_graph_is(graph_of_points(points, "sigma=2 neighbors=80"),
                        keep_nearest(N, full, distances, 80, false), 1e-6);
        assert_graph_is(graph_of_points(points, "sigma=2 graph=mutual neighbors=37"),
                        keep_nearest(N, full, distances, 37, true), 1e-6);
        assert_graph_is(graph_of_points(points, "similarity=constant epsilon=2.5"), close, 0);
    }
}

TEST(widths_come_from_the_neighbors)
{
    const spectral_matrix *line = dense_matrix(5, 1, (double[]){0, 1, 3, 6, 10});
    const double scale[] = {10.0 / 3, 8.0 / 3, 8.0 / 3, 4, 20.0 / 3};
    double *distances =
        pairwise_distances(5, 1, (double[]){0, 1, 3, 6, 10}, SPECTRAL_METRIC_EUCLIDEAN);
    double local[25];
    for (int i = 0; i < 25; i++)
        local[i] = exp(-distances[i] * distances[i] / (2 * scale[i / 5] * scale[i % 5]));
    assert_graph_is(graph_of_points(line, "similarity=local"), local, 1e-15);
    assert_graph_is(graph_of_points(line, "graph=full"), local, 1e-15);

    /* The second neighbours are at 3, 2, 3, 4 and 7. */
    assert_graph_is(graph_of_points(line, "similarity=gaussian neighbors=2 graph=full"),
                    gaussians(5, distances, 3), 1e-15);
    graph_of_points(line, "graph=epsilon neighbors=2");
    assert_string_equal(noted("epsilon"), "3");
}

TEST(local_scales_survive_copies_and_outliers)
{
    enum { N = 200 };
    const double jitters[] = {0, 1e-9, 1e-3};
    for (int i = 0; i < 3; i++) {
        double *values = make_blobs(N, 2, 1, 0);
        for (int copy = 2 * N - 1; copy >= 0; copy--)
            values[copy] = values[copy / 8 * 8 + copy % 2] + jitters[i] * normal();
        values[0] = 1e4;
        const spectral_matrix *points = dense_matrix(N, 2, values);
        const spectral_graph *nearest = graph_of_points(points, "similarity=local neighbors=24");
        assert_int_equal(spectral_graph_component_count(nearest), 1);
        assert_int_equal(spectral_graph_component_count(graph_of_points(points, "graph=full")), 1);
    }
    const double ones[] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
    assert_graph_is(graph_of_points(dense_matrix(3, 3, ones), "similarity=local"), ones, 0);
    assert_graph_is(graph_of_points(dense_matrix(1, 3, ones), "similarity=local"), ones, 0);
    assert_graph_is(graph_of_points(dense_matrix(1, 3, ones), "graph=full sigma=1"), ones, 0);
}

TEST(scale_and_offset_change_nothing)
{
    enum { N = 80 };
    const double *values = make_moons(N, 0.05);
    const char *const cases[] = {"", "similarity=local", "graph=full",
                                 "graph=full similarity=gaussian graph-precision=single"};
    const double factors[] = {1e-200, 1e-6, 1e200, 1};
    for (int c = 0; c < 4; c++) {
        const double *wanted = weights_of(graph_of_points(dense_matrix(N, 2, values), cases[c]));
        for (int f = 0; f < 4; f++) {
            double *moved = test_array(2 * N, sizeof *moved);
            for (int i = 0; i < 2 * N; i++)
                moved[i] = values[i] * factors[f] + (f == 3 ? 1e6 : 0);
            assert_graph_is(graph_of_points(dense_matrix(N, 2, moved), cases[c]), wanted, 1e-5);
        }
    }
}

TEST(points_far_apart_do_not_cancel)
{
    enum { N = 100 };
    double *values = make_moons(N, 0.05);
    for (int i = 0; i < 2 * N; i++)
        values[i] = (float)(values[i] + (i < N ? 1e4 : -1e4));
    const double *wanted =
        gaussians(N, pairwise_distances(N, 2, values, SPECTRAL_METRIC_EUCLIDEAN), 0.2);
    const char *settings = "graph=full sigma=0.2 graph-precision=single";
    assert_graph_is(graph_of_points(float_matrix(N, 2, values), settings), wanted, 1e-6);
    assert_graph_is(graph_of_points(dense_matrix(N, 2, values), settings), wanted, 1e-6);
    assert_graph_is(graph_of_points(sparse_matrix(N, 2, values), settings), wanted, 1e-6);
}

enum { ROWS = 70, COLUMNS = 12 };
enum {
    COSINE = 1,
    CENTER = 2,
    ABSOLUTE = 4,
    SIGNED = 8,
    SPARSE = 16,
    WEIGHTED = 32,
    VARIANTS = 64
};

static double *products_of(const double *values, const double *mass, int variant)
{
    double mean[COLUMNS] = {0};
    double total = 0;
    for (int i = 0; i < ROWS; i++)
        total += mass[i];
    for (int i = 0; variant & CENTER && i < ROWS * COLUMNS; i++)
        mean[i % COLUMNS] += values[i] * mass[i / COLUMNS] / total;
    double *dot = test_array(ROWS * ROWS, sizeof *dot);
    double *weights = test_array(ROWS * ROWS, sizeof *weights);
    for (int i = 0; i < ROWS * ROWS; i++)
        for (int t = 0; t < COLUMNS; t++)
            dot[i] += (values[i / ROWS * COLUMNS + t] - mean[t]) *
                      (values[i % ROWS * COLUMNS + t] - mean[t]);
    for (int i = 0; i < ROWS * ROWS; i++) {
        double norms = sqrt(dot[i / ROWS * (ROWS + 1)] * dot[i % ROWS * (ROWS + 1)]);
        double value = variant & COSINE && norms > 0 ? dot[i] / norms : dot[i];
        weights[i] = variant & ABSOLUTE ? fabs(value) : fmax(value, 0);
    }
    return weights;
}

static void check_products(int variant)
{
    double values[ROWS * COLUMNS] = {0};
    double mass[ROWS];
    for (int i = COLUMNS; i < ROWS * COLUMNS; i++)
        values[i] = uniform() < 0.4 ? 0 : variant & SIGNED ? normal() : uniform();
    for (int i = 0; i < ROWS; i++)
        mass[i] = variant & WEIGHTED ? 1 + i % 4 : 1;
    spectral_matrix *points =
        (variant & SPARSE ? sparse_matrix : dense_matrix)(ROWS, COLUMNS, values);
    if (variant & WEIGHTED) {
        assert_ok(spectral_matrix_with_weights(ctx, points, mass, &points));
        keep(points, spectral_matrix_free);
    }
    double *weights = products_of(values, mass, variant);
    double distances[ROWS * ROWS];
    for (int i = 0; i < ROWS * ROWS; i++) {
        distances[i] = -weights[i];
        weights[i] *= mass[i / ROWS] * mass[i % ROWS];
    }
    for (int full = 0; full < 2; full++) {
        char settings[128];
        (void)snprintf(settings, sizeof settings, "graph=%s similarity=%s center=%s negatives=%s",
                       full ? "full" : "knn", variant & COSINE ? "cosine" : "dot",
                       variant & CENTER ? "yes" : "no", variant & ABSOLUTE ? "absolute" : "clamp");
        assert_graph_is(graph_of_points(points, settings),
                        full ? weights : keep_nearest(ROWS, weights, distances, 10, false),
                        full ? 1e-13 : 1e-6);
    }
}

TEST(cosines_and_products_in_every_variant)
{
    for (int variant = 0; variant < VARIANTS; variant++)
        check_products(variant);
}

TEST(a_row_at_the_mean_is_similar_to_nothing)
{
    const double values[] = {0.1, 0.5, 0.2, 0.7, 0.3, 0.9};
    const char *settings = "similarity=cosine center=yes negatives=absolute graph=full";
    const double wanted[] = {0, 0, 1, 0, 0, 0, 1, 0, 0};
    assert_graph_is(graph_of_points(dense_matrix(3, 2, values), settings), wanted, 1e-14);
    assert_graph_is(graph_of_points(sparse_matrix(3, 2, values), settings), wanted, 1e-12);
}

TEST(factored_degrees_do_not_cancel)
{
    const double values[] = {1, 3, 0, 0, 0, 0, 1, 0, 0, 0, 1e-20, 1};
    const spectral_graph *graph = graph_of_points(sparse_matrix(3, 4, values), "");
    assert_int_equal(spectral_graph_form(graph), SPECTRAL_FORM_FACTORED);
    assert_graph_is(graph, (double[]){0, 0, 0, 0, 0, 1e-20, 0, 1e-20, 0}, 1e-15);
}

static double pearson(int64_t rows, int64_t columns, const double *values, int64_t a, int64_t b)
{
    double mean[2] = {0};
    double sum[3] = {0};
    for (int64_t i = 0, count = 0; i < rows; i++) {
        double x = values[i * columns + a];
        double y = values[i * columns + b];
        if (isnan(x + y))
            continue;
        double step[] = {x - mean[0], y - mean[1]};
        mean[0] += step[0] / (double)++count;
        mean[1] += step[1] / (double)count;
        sum[0] += step[0] * (x - mean[0]);
        sum[1] += step[1] * (y - mean[1]);
        sum[2] += step[0] * (y - mean[1]);
    }
    return sum[0] * sum[1] > 0 ? sum[2] / sqrt(sum[0] * sum[1]) : 0;
}

TEST(correlation_uses_the_common_rows)
{
    enum { N = 300 };
    for (int c = 0; c < 4; c++) {
        int64_t p = c < 2 ? 9 : 131;
        double *values = make_blobs(N, p, 2, 8);
        for (int64_t i = 0; i < N * p; i++) {
            values[i] = i % p == 0 ? 0.1 : values[i] + (i % p == 1 ? 1e6 : 0);
            values[i] = c % 2 && (uniform() < 0.3 || i % p == 2) ? NAN : values[i];
        }
        double *wanted = test_array(p * p, sizeof *wanted);
        for (int64_t i = 0; i < p * p; i++)
            wanted[i] = fabs(pearson(N, p, values, i / p, i % p));
        spectral_matrix *data = NULL;
        assert_ok(spectral_matrix_create_with_gaps(ctx, N, p, SPECTRAL_FLOAT64, values, &data));
        keep(data, spectral_matrix_free);
        assert_graph_is(graph_of_points(data, "similarity=correlation negatives=absolute"), wanted,
                        1e-8);
        if (c % 2)
            assert_refused(data, "", SPECTRAL_ERR_DATA, "is NaN");
    }
}

TEST(a_weighted_row_correlates_as_its_copies)
{
    const double values[] = {1, 2, 0, 4, 3, 1, 0, 5, 7, 0, 1, 2, 0, 1, 2};
    spectral_matrix *weighted = NULL;
    assert_ok(spectral_matrix_with_weights(ctx, sparse_matrix(4, 3, values), (double[]){1, 1, 1, 2},
                                           &weighted));
    keep(weighted, spectral_matrix_free);
    assert_graph_is(
        graph_of_points(weighted, "similarity=correlation"),
        weights_of(graph_of_points(dense_matrix(5, 3, values), "similarity=correlation")), 1e-14);
}

static spectral_neighbors *lists_of(const spectral_matrix *points, const spectral_matrix *queries,
                                    spectral_metric metric)
{
    spectral_neighbors *lists = NULL;
    assert_ok(spectral_neighbors_find(ctx, points, queries, metric, NULL, &lists));
    return keep(lists, spectral_neighbors_free);
}

static spectral_status try_lists(const spectral_neighbors *lists, const char *settings,
                                 const spectral_graph **out)
{
    spectral_graph *graph = NULL;
    use_options(settings);
    spectral_status status = spectral_graph_from_neighbors(ctx, lists, options, &graph);
    *out = keep(graph, spectral_graph_free);
    return status;
}

TEST(lists_give_the_graph_of_their_points)
{
    const spectral_matrix *points = dense_matrix(60, 4, make_blobs(60, 4, 2, 3));
    const char *const cases[] = {"similarity=local", "similarity=cosine", "similarity=dot"};
    const spectral_metric metrics[] = {SPECTRAL_METRIC_EUCLIDEAN, SPECTRAL_METRIC_COSINE,
                                       SPECTRAL_METRIC_DOT};
    const spectral_graph *graph = NULL;
    for (int i = 0; i < 3; i++) {
        assert_ok(try_lists(lists_of(points, NULL, metrics[i]), i ? "" : cases[i], &graph));
        assert_graph_is(graph, weights_of(graph_of_points(points, cases[i])), 1e-15);
    }
    const spectral_neighbors *lists = lists_of(points, NULL, SPECTRAL_METRIC_DOT);
    assert_fails(try_lists(lists, "sigma=1", &graph), SPECTRAL_ERR_ARGUMENT, "\"gaussian\"");
    assert_fails(try_lists(lists, "graph=full", &graph), SPECTRAL_ERR_ARGUMENT, "knn or mutual");
    assert_fails(try_lists(lists_of(points, points, SPECTRAL_METRIC_DOT), "", &graph),
                 SPECTRAL_ERR_ARGUMENT, "among the other rows");
}

TEST(the_callers_lists_may_be_ragged)
{
    spectral_neighbors *lists = NULL;
    const spectral_graph *graph = NULL;
    assert_ok(spectral_neighbors_create(ctx, 3, 2, (int32_t[]){2, 1, 0, -1, -1, -1},
                                        (double[]){1.5, 0.25, 0.5, 0, 0, 0}, SPECTRAL_METRIC_COSINE,
                                        &lists));
    keep(lists, spectral_neighbors_free);
    assert_ok(try_lists(lists, "", &graph));
    assert_graph_is(graph, (double[]){0, 0.75, 0, 0.75, 0, 0, 0, 0, 0}, 0);
    assert_ok(try_lists(lists, "graph=mutual", &graph));
    assert_graph_is(graph, (double[]){0, 0.5, 0, 0.5, 0, 0, 0, 0, 0}, 0);
    assert_ok(try_lists(lists, "sigma=1", &graph));
    assert_graph_is(graph, (double[]){0, exp(-0.25), exp(-1.5), exp(-0.25), 0, 0, exp(-1.5), 0, 0},
                    1e-15);
    assert_fails(try_lists(lists, "negatives=reject", &graph), SPECTRAL_ERR_DATA, "rows 0 and 2");
}

TEST(bad_points_are_named)
{
    const double values[] = {1, 0, 0, 1, -1, 1};
    const spectral_matrix *points = dense_matrix(3, 2, values);
    assert_refused(points, "sigma=1e-3", SPECTRAL_ERR_DATA,
                   "sigma of 0.001 every weight underflows");
    assert_refused(points, "sigma=1e-300 graph=full", SPECTRAL_ERR_DATA, "underflows");
    assert_refused(float_matrix(3, 2, values), "sigma=1e-30 graph=full", SPECTRAL_ERR_DATA,
                   "underflows");
    assert_refused(points, "similarity=cosine negatives=reject", SPECTRAL_ERR_DATA, "rows 0 and 2");
    assert_refused(sparse_matrix(3, 2, values), "negatives=reject", SPECTRAL_ERR_DATA,
                   "rows 0 and 2");
    assert_refused(points, "similarity=cosine graph-form=factored", SPECTRAL_ERR_ARGUMENT,
                   "non-negative");
    assert_refused(dense_matrix(2, 1, (double[]){1, 1e200}), "similarity=dot", SPECTRAL_ERR_LIMIT,
                   "1e+200");
    assert_refused(dense_matrix(0, 2, values), "", SPECTRAL_ERR_DATA, "no rows");
}

SUITE(CASE(gaussian_graphs_of_each_kind), CASE(widths_come_from_the_neighbors),
      CASE(local_scales_survive_copies_and_outliers), CASE(scale_and_offset_change_nothing),
      CASE(points_far_apart_do_not_cancel), CASE(cosines_and_products_in_every_variant),
      CASE(a_row_at_the_mean_is_similar_to_nothing), CASE(factored_degrees_do_not_cancel),
      CASE(correlation_uses_the_common_rows), CASE(a_weighted_row_correlates_as_its_copies),
      CASE(lists_give_the_graph_of_their_points), CASE(the_callers_lists_may_be_ragged),
      CASE(bad_points_are_named))
