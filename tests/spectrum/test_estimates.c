/* Estimated curves against the exact solve. */
#include "support/corpus.h"
#include "support/edge_list.h"

enum { CLRL = 1, CLSSAL, CLMXL, NLL, N = 1089 };

/* The true error is under the bound, near the estimate, and a small share of the curve. */
static void assert_estimates(const spectral_groups *groups, double largest_share)
{
    const double zeros[2] = {0};
    spectral_curve *exact = NULL;
    for (int32_t method = CLRL; method <= NLL; method++) {
        set_options("curves=exact");
        if (method == CLRL || method == NLL)
            exact = curve_of(groups, 0, method == NLL ? NLL : CLSSAL);
        int64_t n = spectral_curve_count(exact);
        double *values = test_array(n, sizeof *values);
        for (int64_t i = 0; i < n; i++)
            values[i] = spectral_curve_values(exact)[i] * (method == NLL ? 1 : (double)n);
        spectral_curve *truth = NULL;
        spectral_curve *zero = NULL;
        assert_ok(spectral_curve_from_eigenvalues(ctx, n, values, method, &truth));
        assert_ok(spectral_curve_from_eigenvalues(ctx, 2, zeros, method, &zero));
        keep(truth, spectral_curve_free);
        keep(zero, spectral_curve_free);

        set_options("curves=estimated");
        spectral_curve *estimate = curve_of(groups, 0, method);
        double error = distance_between(estimate, truth);
        double size = distance_between(truth, zero);
        assert_true(spectral_curve_error(estimate) > 0);
        assert_at_most(error, spectral_curve_bound(estimate));
        assert_at_most(error, 2 * spectral_curve_error(estimate) + 1e-5 * size);
        assert_at_most(error, largest_share * size);
        assert_at_most(spectral_curve_error(estimate), 3 * largest_share * size);
    }
}

static spectral_groups *group_of(const edge_list *edges)
{
    return graph_groups(1, (const spectral_graph *[]){edges_to_graph(edges)});
}

TEST(text)
{
    corpus texts = corpus_of_topics(1, 1, N);
    assert_estimates(corpus_groups(&texts), 0.01);
}

/* Alone, CLSSAL takes the degrees of texts without making their graph. */
TEST(degrees_are_the_same_with_and_without_a_graph)
{
    corpus texts = corpus_of_topics(1, 1, 3000);
    spectral_groups *groups = corpus_groups(&texts);
    spectral_curve *direct = curve_of(groups, 0, CLSSAL);
    set_options("draws=0");
    spectral_curve *beside_nll = NULL;
    assert_ok(spectral_classifier_curve(ctx, trained_on(groups), 0, CLSSAL, &beside_nll));
    keep(beside_nll, spectral_curve_free);
    assert_at_most(distance_between(direct, beside_nll), spectral_curve_error(direct) / 10);
    assert_near(spectral_curve_error(direct) / spectral_curve_error(beside_nll), 1, 0.02);
    assert_near(spectral_curve_bound(direct) / spectral_curve_bound(beside_nll), 1, 0.01);
}

/* A σ that is given goes through a graph, and the default one does not. */
TEST(gaussians_are_the_same_with_and_without_a_graph)
{
    enum { ROWS = 45, COLUMNS = 70 };
    const double *points = make_blobs(ROWS, COLUMNS, 2, 3);
    spectral_groups *groups = point_groups(dense_matrix(ROWS, COLUMNS, points), ROWS);
    double squares = 0;
    for (int a = 0; a < ROWS * COLUMNS; a++)
        for (int b = a % COLUMNS; b < a; b += COLUMNS)
            squares += pow(points[a] - points[b], 2);
    spectral_curve *direct[SPECTRAL_VECTOR_AVX512 + 1];
    for (int32_t path = SPECTRAL_VECTOR_PORTABLE; path <= SPECTRAL_VECTOR_AVX512; path++) {
        assert_ok(spectral_context_set_vector_path(ctx, path));
        direct[path] = curve_of(groups, 0, CLSSAL);
    }
    const double sigma = sqrt(squares / (ROWS * (ROWS - 1)));
    assert_ok(spectral_options_set_real(ctx, options, SPECTRAL_OPT_SIGMA, sigma));
    for (int32_t path = SPECTRAL_VECTOR_PORTABLE; path <= SPECTRAL_VECTOR_AVX512; path++)
        assert_at_most(distance_between(direct[path], curve_of(groups, 0, CLSSAL)), 1e-12);
}

TEST(points_on_the_full_graph)
{
    assert_estimates(point_groups(dense_matrix(N, 3, make_blobs(N, 3, 2, 3)), N), 0.01);
}

TEST(points_on_a_neighbor_graph)
{
    set_options("neighbors=10");
    assert_estimates(point_groups(dense_matrix(N, 2, make_moons(N, 0.1)), N), 0.01);
}

TEST(ring)
{
    edge_list edges = edges_open(N, N);
    edges_add_ring(&edges, 0, N);
    assert_estimates(group_of(&edges), 0.02);
}

TEST(torus)
{
    edge_list edges = edges_of_torus(33);
    assert_estimates(group_of(&edges), 0.01);
}

TEST(star)
{
    edge_list edges = edges_open(N, N);
    for (int i = 1; i < N; i++)
        edges_add(&edges, 0, i, 1);
    assert_estimates(group_of(&edges), 0.02);
}

TEST(sparse_random_graph)
{
    edge_list edges = edges_open(N, 2 * N);
    for (int i = 0; i < 2 * N; i++)
        edges_add(&edges, (int64_t)(N * uniform()), (int64_t)(N * uniform()), 1);
    assert_estimates(group_of(&edges), 0.02);
}

TEST(graph_with_hubs)
{
    edge_list edges = edges_open(N, 3 * N);
    for (int i = 0; i < 3 * N; i++)
        edges_add(&edges, i % N, (int64_t)pow(N, uniform()) - 1, 1);
    assert_estimates(group_of(&edges), 0.02);
}

TEST(disconnected_graph)
{
    edge_list edges = edges_open(N, 4 * N);
    edges_add_clique(&edges, 0, 40);
    edges_add_ring(&edges, 40, 500);
    for (int first = 540; first < 900; first += 3)
        edges_add_path(&edges, first, 3);
    assert_estimates(group_of(&edges), 0.02);
}

TEST(weights_of_any_scale)
{
    for (int exponent = -80; exponent <= 80; exponent += 160) {
        edge_list edges = edges_of_communities(N, 3, 8, 0.1);
        for (int64_t i = 0; i < edges.count; i++)
            edges.weights[i] = pow(10, exponent) * uniform();
        assert_estimates(group_of(&edges), 0.02);
    }
}

/* Copies of two points have a known spectrum at any size. */
TEST(a_sample_stands_for_a_large_full_graph)
{
    enum { LARGE = 20000 };
    double *points = test_array(LARGE, sizeof *points);
    double *values = test_array(2 * LARGE, sizeof *values);
    double across = exp(-0.5);
    double degree = LARGE / 2.0 * (1 + across);
    for (int i = 0; i < LARGE; i++) {
        points[i] = i % 2;
        values[i] = i == 0 ? 0 : i == 1 ? LARGE * across : degree;
        values[LARGE + i] = values[i] / (degree - 1);
    }
    spectral_groups *groups = point_groups(float_matrix(LARGE, 1, points), LARGE);
    set_options("sigma=1");
    for (int32_t method = CLSSAL; method <= NLL; method += 2) {
        spectral_curve *truth = NULL;
        assert_ok(spectral_curve_from_eigenvalues(ctx, LARGE, values + (method == NLL ? LARGE : 0),
                                                  method, &truth));
        spectral_curve *estimate = curve_of(groups, 0, method);
        double error = distance_between(keep(truth, spectral_curve_free), estimate);
        assert_at_most(error, 2 * spectral_curve_error(estimate));
        assert_at_most(error, method == NLL ? 1e-4 : 0.01);
    }
}

TEST(vector_paths_and_thread_counts_agree)
{
    edge_list edges = edges_of_communities(20000, 4, 6, 0.2);
    spectral_groups *groups = group_of(&edges);
    for (int32_t method = CLRL; method <= NLL; method += NLL - CLRL) {
        spectral_curve *first = NULL;
        for (int32_t threads = 1; threads <= 4; threads *= 2) {
            assert_ok(spectral_context_set_threads(ctx, threads));
            spectral_curve *curve = curve_of(groups, 0, method);
            first = first ? first : curve;
            assert_memory_equal(spectral_curve_values(curve), spectral_curve_values(first),
                                (size_t)spectral_curve_count(first) * sizeof(double));
        }
        for (int32_t path = SPECTRAL_VECTOR_PORTABLE; path <= SPECTRAL_VECTOR_AVX512; path++) {
            assert_ok(spectral_context_set_vector_path(ctx, path));
            assert_at_most(distance_between(curve_of(groups, 0, method), first),
                           spectral_curve_error(first) / 2);
        }
    }
}

SUITE(CASE(text), CASE(degrees_are_the_same_with_and_without_a_graph),
      CASE(gaussians_are_the_same_with_and_without_a_graph), CASE(points_on_the_full_graph),
      CASE(points_on_a_neighbor_graph), CASE(ring), CASE(torus), CASE(star),
      CASE(sparse_random_graph), CASE(graph_with_hubs), CASE(disconnected_graph),
      CASE(weights_of_any_scale), CASE(a_sample_stands_for_a_large_full_graph),
      CASE(vector_paths_and_thread_counts_agree))
