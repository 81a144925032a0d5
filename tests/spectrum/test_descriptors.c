#include "support/corpus.h"
#include "support/edge_list.h"
#include "support/graphs.h"

#include <stdio.h>

enum { LENGTH = SPECTRAL_DESCRIPTOR_LENGTH, SUBTREES = 128 };

static spectral_matrix *described(const spectral_groups *groups)
{
    const int64_t count = spectral_groups_count(groups);
    float *values = test_array(count * LENGTH, sizeof *values);
    spectral_texts *names = NULL;
    spectral_matrix *rows = NULL, *with_names = NULL;
    assert_ok(spectral_groups_describe(ctx, groups, values));
    assert_ok(spectral_descriptor_names(ctx, &names));
    assert_ok(spectral_matrix_view(ctx, count, LENGTH, SPECTRAL_FLOAT32, values, LENGTH, 1, &rows));
    assert_ok(spectral_matrix_with_column_names(ctx, keep(rows, spectral_matrix_free),
                                                keep(names, spectral_texts_free), &with_names));
    return keep(with_names, spectral_matrix_free);
}

static spectral_matrix *descriptor_of(const spectral_graph *graph)
{
    return described(graph_groups(1, &graph));
}

static spectral_groups *cut(const spectral_graph *graph, const int32_t *membership)
{
    spectral_groups *groups = NULL;
    assert_ok(spectral_groups_from_vertices(ctx, graph, membership, NULL, &groups));
    return keep(groups, spectral_groups_free);
}

static double named(const spectral_matrix *rows, const char *name)
{
    for (int j = 0; j < LENGTH; j++)
        if (!strcmp(spectral_texts_at(spectral_matrix_column_names(rows), j), name))
            return spectral_matrix_at(rows, 0, j);
    fail_msg("no column is called %s", name);
    return NAN;
}

static void assert_same_row(const spectral_matrix *a, int64_t row, const spectral_matrix *b,
                            double tolerance)
{
    for (int j = 0; j < LENGTH; j++)
        assert_near(spectral_matrix_at(a, row, j), spectral_matrix_at(b, 0, j), tolerance);
}

/* Some vertices are isolated. */
static edge_list random_edges(int64_t n, int64_t count, bool weighted)
{
    edge_list edges = edges_open(n, count + 1);
    for (int64_t i = 0; i < count; i++)
        edges_add(&edges, (int64_t)(uniform() * (double)n),
                  (int64_t)(uniform() * uniform() * (double)n), exp(normal()));
    edges.weights = weighted ? edges.weights : NULL;
    return edges;
}

static void assert_pooled(const spectral_matrix *rows, const char *feature, int number,
                          const double *values, int64_t n)
{
    static const char *const statistics[] = {"mean", "sd", "min", "max"};
    double wanted[4] = {0, 0, INFINITY, -INFINITY};
    for (int64_t i = 0; i < n; i++) {
        wanted[0] += values[i] / (double)n;
        wanted[2] = fmin(wanted[2], values[i]);
        wanted[3] = fmax(wanted[3], values[i]);
    }
    for (int64_t i = 0; i < n; i++)
        wanted[1] = hypot(wanted[1], (values[i] - wanted[0]) / sqrt((double)n));
    for (int i = 0; i < 4; i++) {
        char name[40];
        (void)snprintf(name, sizeof name, "%s%.0d_%s", feature, number, statistics[i]);
        assert_near(named(rows, name), wanted[i], 2e-5);
    }
}

static double *product_of(const double *a, const double *b, int64_t n)
{
    double *c = test_array(n * n, sizeof *c);
    for (int64_t i = 0; i < n; i++)
        for (int64_t k = 0; k < n; k++)
            for (int64_t j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
    return c;
}

static void check_moments(const spectral_matrix *rows, const spectral_graph *graph)
{
    const int64_t n = spectral_graph_vertices(graph);
    const double *degree = spectral_graph_degrees(graph);
    double *m = weights_of(graph), *values = test_array(n, sizeof *values);
    double *previous = test_array(n * n, sizeof *previous), *current = m;
    for (int64_t i = 0; i < n * n; i++) {
        m[i] = m[i] > 0 ? m[i] / sqrt(degree[i / n] * degree[i % n]) : 0;
        previous[i] = i / n == i % n;
    }
    for (int k = 2; k <= 16; k++) {
        double *next = product_of(m, current, n);
        for (int64_t i = 0; i < n * n; i++)
            next[i] = 2 * next[i] - previous[i];
        for (int64_t i = 0; i < n; i++)
            values[i] = next[i * n + i];
        assert_pooled(rows, "moment", k, values, n);
        previous = current;
        current = next;
    }
}

static void check_neighborhoods(const spectral_matrix *rows, const spectral_graph *graph)
{
    const int64_t n = spectral_graph_vertices(graph);
    double *a = weights_of(graph), *count = test_array(n, sizeof *count);
    double *values = test_array(4 * n, sizeof *values);
    for (int64_t i = 0; i < n * n; i++)
        count[i / n] += a[i] = a[i] > 0;
    const double *cube = product_of(a, product_of(a, a, n), n);
    for (int64_t i = 0; i < n; i++) {
        values[i] = log1p(count[i]);
        values[n + i] = cube[i * n + i] / fmax(count[i] * (count[i] - 1), 1);
        values[2 * n + i] = count[i] > 0 ? log(spectral_graph_degrees(graph)[i] / count[i]) : 0;
        for (int64_t j = 0; j < n; j++)
            values[3 * n + i] += a[i * n + j] * log1p(count[j]) / fmax(count[i], 1);
        a[i * n + i] = 1;
    }
    static const char *const names[] = {"degree", "clustering", "weight", "neighbor_degree"};
    for (int i = 0; i < 4; i++)
        assert_pooled(rows, names[i], 0, values + i * n, n);
    const double *walks = a;
    for (int radius = 2; radius <= 7; radius++) {
        walks = product_of(walks, a, n);
        for (int64_t i = 0; i < n; i++) {
            double within = 0;
            for (int64_t j = 0; j < n; j++)
                within += walks[i * n + j] > 0;
            values[i] = log(within);
        }
        assert_pooled(rows, "reach", radius, values, n);
    }
}

TEST(descriptors_match_dense_matrix_products_on_each_path)
{
    static const int64_t sizes[] = {1, 2, 7, 16, 17, 32, 33, 70};
    for (int32_t path = 0; path <= SPECTRAL_VECTOR_AVX512; path++)
        for (int i = 0; i < 8; i++) {
            assert_ok(spectral_context_set_vector_path(ctx, path));
            edge_list edges = random_edges(sizes[i], sizes[i] * (1 + i % 3), i % 2);
            const spectral_graph *graph = edges_to_graph(&edges);
            const spectral_matrix *rows = descriptor_of(graph);
            check_moments(rows, graph);
            check_neighborhoods(rows, graph);
            assert_near(named(rows, "log_components"),
                        log1p((double)spectral_graph_component_count(graph)), 1e-6);
        }
}

/* Tₖ(cos θ) = cos kθ averages to 0 over a long ring's eigenvalues. The sizes take a task with all
 * vertices, a task with a sample, and parallel passes. */
TEST(a_ring_of_any_size_has_its_closed_form)
{
    for (int64_t n = 40; n <= 16000; n *= 20) {
        edge_list edges = edges_open(n, n);
        edges_add_ring(&edges, 0, n);
        const spectral_matrix *rows = descriptor_of(edges_to_graph(&edges));
        assert_near(named(rows, "log_edges"), log1p((double)n), 1e-6);
        assert_near(named(rows, "log_cycles"), log(2), 1e-6);
        assert_near(named(rows, "moment16_max"), 0, 1e-5);
        assert_near(named(rows, "moment2_min"), 0, 1e-5);
        assert_near(named(rows, "reach7_mean"), log(15), 1e-6);
        assert_near(named(rows, "degree_bin2"), 1, 0);
        assert_near(named(rows, "clustering_bin1"), 1, 0);
    }
}

TEST(the_numbering_of_vertices_and_the_threads_change_nothing)
{
    for (int64_t n = 25; n <= 10000; n *= 20) {
        edge_list edges = edges_of_communities(n, 3, 8, 0.2);
        edges.weights = NULL;
        assert_ok(spectral_context_set_threads(ctx, 1));
        const spectral_matrix *rows = descriptor_of(edges_to_graph(&edges));
        assert_ok(spectral_context_set_threads(ctx, 3));
        assert_same_row(rows, 0, descriptor_of(edges_to_graph(&edges)), 0);
        for (int64_t i = 0; i < 2 * edges.count; i++)
            edges.ends[i] = (int32_t)((7 * edges.ends[i] + 3) % n);
        assert_same_row(rows, 0, descriptor_of(edges_to_graph(&edges)), 1e-5);
    }
}

/* Colour refinement cannot tell one ring from two of half its length, and the spectrum can. */
TEST(subtrees_and_moments_see_different_things)
{
    edge_list one = edges_open(12, 12), two = edges_open(12, 12), path = edges_open(12, 12);
    edges_add_ring(&one, 0, 12);
    edges_add_ring(&two, 0, 6);
    edges_add_ring(&two, 6, 6);
    edges_add_path(&path, 0, 12);
    const spectral_matrix *rows[] = {descriptor_of(edges_to_graph(&one)),
                                     descriptor_of(edges_to_graph(&two)),
                                     descriptor_of(edges_to_graph(&path))};
    double products[3] = {0};
    for (int i = 0; i < 3; i++)
        for (int j = LENGTH - SUBTREES; j < LENGTH; j++)
            products[i] += spectral_matrix_at(rows[0], 0, j) * spectral_matrix_at(rows[i], 0, j);
    assert_near(products[0], 1, 1e-6);
    assert_near(products[1], 1, 1e-6);
    assert_near(products[2], (8 + 6 + 4) / sqrt(3 * (64 + 36 + 16 + 9 * 4)), 1e-6);
    assert_near(named(rows[0], "moment6_mean"), 0, 1e-6);
    assert_near(named(rows[1], "moment6_mean"), 1, 1e-6);
}

static void assert_parts_are_subgraphs(const spectral_graph *whole, const int32_t *membership)
{
    const spectral_groups *groups = cut(whole, membership);
    const spectral_matrix *rows = described(groups);
    int32_t *vertices = test_array(spectral_graph_vertices(whole), sizeof *vertices);
    for (int32_t group = 0; group < spectral_groups_count(groups); group++) {
        int64_t count = 0;
        for (int32_t v = 0; v < spectral_graph_vertices(whole); v++)
            if (membership[v] == group)
                vertices[count++] = v;
        spectral_graph *part = NULL;
        assert_ok(spectral_graph_subgraph(ctx, whole, count, vertices, &part));
        const spectral_groups *alone =
            graph_groups(1, &(const spectral_graph *){keep(part, spectral_graph_free)});
        assert_same_row(rows, group, described(alone), 1e-6);
        set_options("curves=estimated");
        for (int32_t method = SPECTRAL_CLASSIFIER_CLRL; method <= SPECTRAL_CLASSIFIER_NLL; method++)
            assert_near(
                distance_between(curve_of(groups, group, method), curve_of(alone, 0, method)), 0,
                1e-6);
        set_options("curves=auto");
    }
}

TEST(a_graph_is_cut_into_its_subgraphs_in_any_order_and_form)
{
    enum { N = 120 };
    int32_t runs[N], scattered[N];
    for (int v = 0; v < N; v++) {
        runs[v] = (v >= 10) + (v >= 30);
        scattered[v] = v % 4 - 1;
    }
    edge_list apart = edges_open(N, 4 * N), joined = random_edges(N, 9 * N, true);
    edges_add_clique(&apart, 0, 10);
    edges_add_path(&apart, 10, 15);
    edges_add_ring(&apart, 30, 90);
    const spectral_graph *sparse = edges_to_graph(&joined);
    assert_parts_are_subgraphs(edges_to_graph(&apart), runs);
    assert_parts_are_subgraphs(sparse, runs);
    assert_parts_are_subgraphs(sparse, scattered);
    const spectral_graph *dense =
        graph_of_weights(dense_matrix(N, N, weights_of(sparse)), "graph-form=dense");
    use_options("");
    assert_parts_are_subgraphs(dense, scattered);
    assert_same_row(descriptor_of(dense), 0, descriptor_of(sparse), 1e-6);
    assert_same_row(described(cut(sparse, NULL)), 0, descriptor_of(sparse), 0);
}

TEST(weights_of_any_size_change_only_the_weight_columns)
{
    edge_list edges = edges_of_communities(30, 2, 5, 0.2);
    const spectral_matrix *plain = descriptor_of(edges_to_graph(&edges));
    for (int64_t i = 0; i < edges.count; i++)
        edges.weights[i] *= 1e-90;
    const spectral_matrix *tiny = descriptor_of(edges_to_graph(&edges));
    assert_near(named(tiny, "weight_mean") - named(plain, "weight_mean"), log(1e-90), 1e-4);
    assert_near(named(tiny, "moment9_sd"), named(plain, "moment9_sd"), 1e-6);
    assert_near(named(tiny, "subtrees5"), named(plain, "subtrees5"), 0);
}

TEST(only_graphs_are_described_and_no_group_is_empty)
{
    corpus texts = corpus_of_topics(1, 2, 3);
    float rows[2 * LENGTH];
    spectral_groups *groups = NULL;
    assert_fails(spectral_groups_describe(ctx, corpus_groups(&texts), rows), SPECTRAL_ERR_ARGUMENT,
                 "the groups hold documents");
    edge_list edges = edges_open(3, 3);
    edges_add_ring(&edges, 0, 3);
    assert_fails(spectral_groups_from_vertices(ctx, edges_to_graph(&edges), (int32_t[]){0, 2, 2},
                                               NULL, &groups),
                 SPECTRAL_ERR_DATA, "the group 1 is empty");
}

SUITE(CASE(descriptors_match_dense_matrix_products_on_each_path),
      CASE(a_ring_of_any_size_has_its_closed_form),
      CASE(the_numbering_of_vertices_and_the_threads_change_nothing),
      CASE(subtrees_and_moments_see_different_things),
      CASE(a_graph_is_cut_into_its_subgraphs_in_any_order_and_form),
      CASE(weights_of_any_size_change_only_the_weight_columns),
      CASE(only_graphs_are_described_and_no_group_is_empty))
