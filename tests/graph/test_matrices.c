/* Graphs from matrices of similarities and distances, and keeping only their strong edges. */
#include "support/distances.h"
#include "support/graphs.h"

#include <stdio.h>

typedef spectral_matrix *matrix_maker(int64_t rows, int64_t columns, const double *values);
static matrix_maker *const MAKERS[] = {dense_matrix, sparse_matrix, float_matrix};
enum { MAKER_COUNT = 3 };

/* Floats hold these values exactly. */
static double *random_square(int64_t n, double density, bool symmetric)
{
    double *values = test_array(n * n, sizeof *values);
    for (int64_t i = 0; i < n * n; i++) {
        values[i] = uniform() < density ? ceil(uniform() * 1e6) : 0;
        if (symmetric && i % n < i / n)
            values[i] = values[i % n * n + i / n];
    }
    return values;
}

static void assert_refused(const spectral_matrix *matrix, const char *settings,
                           spectral_status status, const char *words)
{
    spectral_graph *graph = NULL;
    use_options(settings);
    assert_fails(spectral_graph_from_matrix(ctx, matrix, options, &graph), status, words);
    assert_null(graph);
}

TEST(self_loops_are_dropped)
{
    for (int i = 0; i < MAKER_COUNT; i++) {
        const double values[] = {10, 8, 5, 8, -10, 3, 5, 3, 10};
        const double degrees[] = {13, 11, 8};
        assert_memory_equal(spectral_graph_degrees(graph_of_weights(MAKERS[i](3, 3, values), "")),
                            degrees, sizeof degrees);
    }
}

TEST(symmetric_matrices_keep_their_weights)
{
    const int64_t sizes[] = {1, 2, 9, 70, 263};
    for (int i = 0; i < 5 * MAKER_COUNT; i++) {
        int64_t n = sizes[i / MAKER_COUNT];
        double *values = random_square(n, i % 2 ? 0.7 : 0.01, true);
        assert_graph_is(graph_of_weights(MAKERS[i % MAKER_COUNT](n, n, values), ""), values, 1e-6);
    }
}

TEST(a_valid_matrix_is_shared)
{
    enum { N = 400, STRIDE = 403 };
    const double *values = random_square(STRIDE, 1, true);
    spectral_matrix *view = NULL;
    assert_ok(spectral_matrix_view(ctx, N, N, SPECTRAL_FLOAT64, values, STRIDE, 1, &view));
    const spectral_graph *graph = graph_of_weights(view, "");
    spectral_matrix_free(view);
    assert_int_equal(spectral_graph_form(graph), SPECTRAL_FORM_DENSE);
    assert_at_most((double)spectral_context_peak_memory(ctx), N * N * 4);
    assert_near(weights_of(graph)[N * N - 2], values[(N - 1) * STRIDE + N - 2], 0);
}

TEST(a_dense_matrix_of_few_edges_becomes_sparse)
{
    const spectral_matrix *matrix = dense_matrix(99, 99, random_square(99, 0.02, true));
    assert_int_equal(spectral_graph_form(graph_of_weights(matrix, "")), SPECTRAL_FORM_SPARSE);
}

TEST(bad_matrices_are_named)
{
    for (int i = 0; i < MAKER_COUNT; i++) {
        assert_refused(MAKERS[i](3, 3, (double[]){0, 1, 1, 1, 0, 1, 1, -2, 0}), "",
                       SPECTRAL_ERR_DATA,
                       "row 2, column 1 is negative, -2: set the option \"negatives\"");
        assert_refused(
            MAKERS[i](3, 3, (double[]){1e9, 0, 2, 0, 0, 1, 0, 0, 0}), "", SPECTRAL_ERR_DATA,
            "row 0, column 2 is 2, but row 2, column 0 is 0; set the option \"asymmetry\"");
        const double noisy[] = {0, 1 + 1e-9, 1e-9, 1, 0, 1, 0, 1, 0};
        assert_graph_is(graph_of_weights(MAKERS[i](3, 3, noisy), ""), noisy, 1e-6);
    }
    const double ones[] = {1, 1, 1, 1};
    assert_refused(dense_matrix(1, 4, ones), "", SPECTRAL_ERR_DATA, "square");
    assert_refused(dense_matrix(0, 0, ones), "", SPECTRAL_ERR_DATA, "no rows");
    assert_refused(dense_matrix(2, 2, ones), "graph-form=implicit", SPECTRAL_ERR_ARGUMENT,
                   "points");
    assert_refused(dense_matrix(2, 2, ones), "graph-form=factored", SPECTRAL_ERR_ARGUMENT,
                   "cosine");
    assert_refused(dense_matrix(2, 2, ones), "distances=yes similarity=cosine",
                   SPECTRAL_ERR_ARGUMENT, "for distances");
    assert_refused(dense_matrix(2, 2, ones), "distances=yes sigma=0.01 graph=full",
                   SPECTRAL_ERR_DATA, "underflows");
}

TEST(one_fault_is_seen_in_any_tile_on_each_vector_path)
{
    enum { N = 140 };
    const int places[][2] = {{3, 9}, {17, 127}, {127, 63}, {64, 0}, {139, 70}, {130, 135}};
    double *values = random_square(N, 1, true);
    for (int i = 0; i < 36; i++) {
        int row = places[i % 6][0];
        int column = places[i % 6][1];
        matrix_maker *make = i / 6 % 2 ? float_matrix : dense_matrix;
        assert_ok(spectral_context_set_vector_path(ctx, i / 12));
        values[row * N + column] += 100;
        assert_refused(make(N, N, values), "", SPECTRAL_ERR_DATA, "not symmetric");
        values[row * N + column] = values[column * N + row] = -1;
        assert_refused(make(N, N, values), "", SPECTRAL_ERR_DATA, "negative");
        values[row * N + column] = values[column * N + row] = 1;
    }
}

TEST(policies_mend_a_matrix)
{
    enum { N = 75 };
    double *values = random_square(N, 0.5, false);
    for (int i = 0; i < N * N; i += 7)
        values[i] = -values[i];
    const char *const asymmetry[] = {"mean", "max", "min"};
    for (int policy = 0; policy < 6; policy++) {
        double *wanted = test_array(N * N, sizeof *wanted);
        for (int i = 0; i < N * N; i++) {
            double a = fmax(values[i], policy < 3 ? 0 : -values[i]);
            double b = values[i % N * N + i / N];
            b = fmax(b, policy < 3 ? 0 : -b);
            wanted[i] = (double[]){(a + b) / 2, fmax(a, b), fmin(a, b)}[policy % 3];
        }
        char settings[64];
        (void)snprintf(settings, sizeof settings, "asymmetry=%s negatives=%s",
                       asymmetry[policy % 3], policy < 3 ? "clamp" : "absolute");
        for (int i = 0; i < MAKER_COUNT; i++)
            assert_graph_is(graph_of_weights(MAKERS[i](N, N, values), settings), wanted, 1e-6);
    }
    const spectral_matrix *arrow = sparse_matrix(2, 2, (double[]){0, 1, 0, 0});
    assert_graph_is(graph_of_weights(arrow, "asymmetry=mean"), (double[]){0, 0.5, 0.5, 0}, 0);
    assert_graph_is(graph_of_weights(arrow, "asymmetry=max"), (double[]){0, 1, 1, 0}, 0);
}

static spectral_graph *sparsified(const spectral_graph *graph, const char *settings)
{
    spectral_graph *sparse = NULL;
    use_options(settings);
    assert_ok(spectral_graph_sparsify(ctx, graph, options, &sparse));
    return keep(sparse, spectral_graph_free);
}

TEST(sparsifying_keeps_the_strongest)
{
    enum { N = 130 };
    for (int i = 0; i < 2 * MAKER_COUNT; i++) {
        double *values = random_square(N, i % 2 ? 0.9 : 0.07, true);
        double *distances = test_array(N * N, sizeof *distances);
        double *strong = test_array(N * N, sizeof *strong);
        for (int e = 0; e < N * N; e++) {
            values[e] = ceil(values[e] / (i < 2 ? 1e6 : 2e4)); /* with ties */
            distances[e] = -values[e];
            strong[e] = values[e] >= 30 ? values[e] : 0;
        }
        const spectral_graph *graph = graph_of_weights(MAKERS[i / 2](N, N, values), "");
        assert_graph_is(sparsified(graph, ""), keep_nearest(N, values, distances, 10, false), 0);
        assert_graph_is(sparsified(graph, "graph=mutual neighbors=70"),
                        keep_nearest(N, values, distances, 70, true), 0);
        assert_graph_is(sparsified(graph, "neighbors=1000"), values, 0);
        assert_graph_is(sparsified(graph, "epsilon=30"), strong, 0);
        assert_graph_is(sparsified(graph, "graph=full"), values, 1e-6);
    }
}

/* Prim's tree of the greatest weights. */
static double *heaviest_tree(int64_t n, const double *weights)
{
    double *tree = test_array(n * n, sizeof *tree);
    bool *inside = test_array(n, sizeof *inside);
    inside[0] = true;
    for (int64_t size = 1; size < n; size++) {
        int64_t best = -1;
        for (int64_t i = 0; i < n * n; i++)
            if (inside[i / n] && !inside[i % n] && (best < 0 || weights[i] > weights[best]))
                best = i;
        tree[best] = tree[best % n * n + best / n] = weights[best];
        inside[best % n] = true;
    }
    return tree;
}

TEST(connecting_adds_the_heaviest_tree)
{
    enum { N = 60 };
    double *values = random_square(N, 1, true);
    assert_graph_is(graph_of_weights(dense_matrix(N, N, values), "epsilon=1e7 connect=yes"),
                    heaviest_tree(N, values), 0);

    const double *points = make_blobs(N, 2, 4, 6);
    const double *distances = pairwise_distances(N, 2, points, SPECTRAL_METRIC_EUCLIDEAN);
    for (int i = 0; i < N * N; i++)
        values[i] = exp(-distances[i] * distances[i] / 200);
    assert_graph_is(graph_of_points(dense_matrix(N, 2, points), "epsilon=0 sigma=10 connect=yes"),
                    heaviest_tree(N, values), 1e-14);
    assert_string_equal(noted("neighbors"), "");

    const spectral_matrix *far = dense_matrix(40, 2, make_blobs(40, 2, 2, 1e4));
    assert_int_equal(spectral_graph_component_count(graph_of_points(far, "")), 2);
    assert_int_equal(spectral_graph_component_count(graph_of_points(far, "connect=yes")), 1);

    assert_false(warned("parts"));
    graph_of_weights(dense_matrix(3, 3, (double[]){0, 1, 0, 1, 0, 0, 0, 0, 0}),
                     "epsilon=2 connect=yes");
    assert_true(warned("stays in 2 parts"));
}

TEST(distances_give_the_graphs_of_their_points)
{
    enum { N = 90 };
    double *points = make_blobs(N, 3, 3, 5);
    memcpy(points, points + 3, 3 * sizeof *points);
    const spectral_matrix *distances =
        dense_matrix(N, N, pairwise_distances(N, 3, points, SPECTRAL_METRIC_EUCLIDEAN));
    const char *const cases[] = {"similarity=local",
                                 "graph=full",
                                 "graph=full sigma=2",
                                 "graph=mutual similarity=gaussian",
                                 "graph=epsilon neighbors=7 similarity=constant epsilon=1.5",
                                 "graph=full similarity=constant",
                                 "epsilon=2",
                                 "neighbors=2 connect=yes"};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char settings[128];
        (void)snprintf(settings, sizeof settings, "distances=yes %s", cases[i]);
        assert_graph_is(graph_of_weights(distances, settings),
                        weights_of(graph_of_points(dense_matrix(N, 3, points), cases[i])), 1e-12);
    }
}

TEST(sparse_distances_hold_both_ways)
{
    spectral_matrix *matrix = NULL;
    assert_ok(spectral_matrix_create_csr(ctx, 3, 3, SPECTRAL_INT32, (int32_t[]){0, 1, 1, 2},
                                         (int32_t[]){1, 1}, SPECTRAL_FLOAT64, (double[]){0, 2},
                                         &matrix));
    keep(matrix, spectral_matrix_free);
    assert_graph_is(graph_of_weights(matrix, "distances=yes sigma=1"),
                    (double[]){0, 1, 0, 1, 0, exp(-2), 0, exp(-2), 0}, 1e-15);
}

static spectral_status build_and_sparsify(void *matrix)
{
    spectral_graph *graph = NULL;
    spectral_graph *sparse = NULL;
    spectral_status status = spectral_graph_from_matrix(ctx, matrix, options, &graph);
    status = status ? status : spectral_graph_sparsify(ctx, graph, NULL, &sparse);
    spectral_graph_free(graph);
    spectral_graph_free(sparse);
    return status;
}

TEST(every_allocation_may_fail)
{
    const char *const cases[] = {"asymmetry=max", "asymmetry=min graph=epsilon connect=yes",
                                 "asymmetry=max distances=yes graph=full",
                                 "asymmetry=max neighbors=66 graph-form=dense"};
    const double *values = random_square(70, 0.9, false);
    for (int i = 0; i < 8; i++) {
        use_options(cases[i / 2]);
        fail_each_allocation(build_and_sparsify, MAKERS[i % 2](70, 70, values));
    }
}

SUITE(CASE(self_loops_are_dropped), CASE(symmetric_matrices_keep_their_weights),
      CASE(a_valid_matrix_is_shared), CASE(a_dense_matrix_of_few_edges_becomes_sparse),
      CASE(bad_matrices_are_named), CASE(one_fault_is_seen_in_any_tile_on_each_vector_path),
      CASE(policies_mend_a_matrix), CASE(sparsifying_keeps_the_strongest),
      CASE(connecting_adds_the_heaviest_tree), CASE(distances_give_the_graphs_of_their_points),
      CASE(sparse_distances_hold_both_ways), CASE(every_allocation_may_fail))
