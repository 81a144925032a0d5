/* One graph in each of its forms, precisions, vector paths and thread counts. */
#include "support/graphs.h"

#include <stdio.h>

static const char *const FORMS[] = {"sparse", "dense", "factored", "implicit"};
static const char *const SIMILARITIES[] = {"similarity=cosine", "sigma=0.7", "similarity=local"};

/* Weighted rows without negative values, a few of them zero. */
static spectral_matrix *make_points(int64_t n, int64_t dimensions)
{
    double *values = test_array(n * dimensions, sizeof *values);
    double *mass = test_array(n, sizeof *mass);
    for (int64_t i = 0; i < n * dimensions; i++) {
        values[i] = uniform() < 0.5 ? uniform() : 0;
        mass[i / dimensions] = (double)(1 + i % 3);
    }
    spectral_matrix *points = NULL;
    assert_ok(
        spectral_matrix_with_weights(ctx, dense_matrix(n, dimensions, values), mass, &points));
    return keep(points, spectral_matrix_free);
}

/* NULL where the similarity cannot have the form. */
static spectral_graph *in_form(const spectral_matrix *points, int similarity, int form, bool single)
{
    if (form == SPECTRAL_FORM_FACTORED && similarity > 0)
        return NULL;
    char settings[128];
    (void)snprintf(settings, sizeof settings, "graph=full %s graph-form=%s graph-precision=%s",
                   SIMILARITIES[similarity], FORMS[form - 1], single ? "single" : "double");
    spectral_graph *graph = graph_of_points(points, settings);
    assert_int_equal(spectral_graph_form(graph), form);
    return graph;
}

static void check_subgraph(const spectral_graph *graph, const double *weights, double tolerance)
{
    int64_t n = spectral_graph_vertices(graph);
    int64_t count = n / 3 + 1;
    int32_t *vertices = test_array(count, sizeof *vertices);
    double *wanted = test_array(count * count, sizeof *wanted);
    for (int64_t i = 0; i < count; i++)
        vertices[i] = (int32_t)(n - 1 - 2 * i);
    for (int64_t i = 0; i < count * count; i++)
        wanted[i] = weights[vertices[i / count] * n + vertices[i % count]];
    spectral_graph *part = NULL;
    assert_ok(spectral_graph_subgraph(ctx, graph, count, vertices, &part));
    assert_graph_is(keep(part, spectral_graph_free), wanted, tolerance);
    assert_int_equal(spectral_graph_form(part), spectral_graph_form(graph));
}

/* The normalized Laplacian's product shows the graph's, in a block wider than any vector. */
static void check_product(const spectral_graph *graph, const double *weights, double tolerance)
{
    enum { WIDTH = 11 };
    int64_t n = spectral_graph_vertices(graph);
    const double *degree = spectral_graph_degrees(graph);
    const double *x = make_blobs(n, WIDTH, 1, 0);
    spectral_laplacian *laplacian = NULL;
    spectral_matrix *product = NULL;
    assert_ok(spectral_laplacian_create(ctx, graph, NULL, &laplacian));
    keep(laplacian, spectral_laplacian_free);
    assert_ok(spectral_laplacian_multiply(ctx, laplacian, dense_matrix(n, WIDTH, x), &product));
    keep(product, spectral_matrix_free);
    for (int64_t i = 0; i < n; i++)
        for (int64_t c = 0; c < WIDTH && degree[i] > 0; c++) {
            double wanted = x[i * WIDTH + c];
            for (int64_t j = 0; j < n; j++)
                if (degree[j] > 0)
                    wanted -= weights[i * n + j] * x[j * WIDTH + c] / sqrt(degree[i] * degree[j]);
            assert_near(spectral_matrix_at(product, i, c), wanted, tolerance);
        }
}

static void check_forms(const spectral_matrix *points, int similarity, const double *wanted)
{
    for (int i = 0; i < 8; i++) {
        const spectral_graph *graph = in_form(points, similarity, 1 + i / 2, i % 2);
        if (!graph)
            continue;
        assert_graph_is(graph, wanted, i % 2 ? 1e-5 : 1e-13);
        check_product(graph, wanted, i % 2 ? 1e-5 : 1e-13);
        check_subgraph(graph, wanted, i % 2 ? 1e-5 : 1e-13);
    }
}

TEST(forms_agree_on_every_path)
{
    const int64_t sizes[] = {37, 7, 265};
    int widest = spectral_context_vector_path(ctx);
    for (int similarity = 0; similarity < 3; similarity++) {
        const spectral_matrix *points = make_points(sizes[similarity], 5);
        const double *wanted = NULL;
        for (int path = 0; path <= widest; path++) {
            assert_ok(spectral_context_set_vector_path(ctx, path));
            if (!wanted)
                wanted = weights_of(in_form(points, similarity, SPECTRAL_FORM_SPARSE, false));
            check_forms(points, similarity, wanted);
        }
    }
}

TEST(components_agree_however_many_there_are)
{
    enum { N = 300 };
    double *values = make_blobs(N, 1, 1, 0);
    for (int i = 0; i < 4; i++)
        values[7 * i] = 1e3 + i;
    const char *const cases[] = {"graph-form=implicit sigma=1", "graph=full sigma=0.02",
                                 "graph-form=implicit sigma=0.001 graph-precision=single"};
    for (int i = 0; i < 3; i++) {
        const spectral_graph *graph = graph_of_points(dense_matrix(N, 1, values), cases[i]);
        assert_graph_is(graph, weights_of(graph), 1e-6);
        assert_true(spectral_graph_component_count(graph) > 1 + 4 * i);
    }
}

TEST(a_ratio_cut_counts_the_masses)
{
    spectral_matrix *points = NULL;
    assert_ok(spectral_matrix_with_weights(ctx, dense_matrix(2, 1, (double[]){0, 1}),
                                           (double[]){2, 3}, &points));
    keep(points, spectral_matrix_free);
    double score = 0;
    assert_ok(spectral_graph_score(ctx, graph_of_points(points, "sigma=1"), (int32_t[]){0, 1},
                                   SPECTRAL_CUT_RATIO, &score));
    assert_near(score, 5 * exp(-0.5), 1e-14);
}

TEST(threads_change_nothing)
{
    enum { N = 5000 };
    const spectral_matrix *points = make_points(N, 6);
    const spectral_graph *near[3];
    const double *degrees[3];
    double cut[3];
    for (int i = 0; i < 3; i++) {
        assert_ok(spectral_context_set_threads(ctx, 1 << i));
        const spectral_graph *full = in_form(points, 1, SPECTRAL_FORM_IMPLICIT, true);
        assert_ok(
            spectral_graph_score(ctx, full, cyclic_labels(N, 5), SPECTRAL_CUT_NORMALIZED, &cut[i]));
        degrees[i] = spectral_graph_degrees(full);
        near[i] = graph_of_points(points, "neighbors=40");
        assert_true(cut[i] == cut[0]);
        assert_memory_equal(degrees[i], degrees[0], N * sizeof(double));
        assert_same_graph(near[i], near[0]);
    }
}

TEST(a_full_graph_is_not_stored_unless_it_fits)
{
    const spectral_matrix *points = make_points(1000, 3);
    assert_int_equal(spectral_graph_form(graph_of_points(points, "graph=full sigma=1")),
                     SPECTRAL_FORM_DENSE);
    assert_ok(spectral_context_set_memory_limit(ctx, 12 << 20));
    assert_int_equal(spectral_graph_form(graph_of_points(points, "graph=full sigma=1")),
                     SPECTRAL_FORM_IMPLICIT);
    spectral_graph *graph = NULL;
    set_options("graph-form=dense");
    assert_fails(spectral_graph_from_points(ctx, points, options, &graph), SPECTRAL_ERR_MEMORY,
                 "a dense graph of 1000 vertices needs 8000000 bytes");
}

static int32_t stop_at_once(void *user)
{
    (void)user;
    return 1;
}

TEST(a_long_pass_can_be_cancelled)
{
    const spectral_matrix *points = make_points(100000, 2);
    spectral_graph *graph = NULL;
    use_options("graph=full sigma=1");
    spectral_context_set_cancel(ctx, stop_at_once, NULL);
    assert_fails(spectral_graph_from_points(ctx, points, options, &graph), SPECTRAL_ERR_CANCELLED,
                 "");
}

static spectral_status use_in_every_way(void *points)
{
    static const int32_t labels[20] = {1, 2, 3};
    spectral_graph *graph = NULL;
    spectral_graph *part = NULL;
    spectral_matrix *matrix = NULL;
    double score = 0;
    spectral_status status = spectral_graph_from_points(ctx, points, options, &graph);
    status = status ? status : spectral_graph_subgraph(ctx, graph, 4, labels, &part);
    status = status ? status : spectral_graph_to_matrix(ctx, graph, &matrix);
    status = status ? status : spectral_graph_score(ctx, graph, labels, SPECTRAL_CUT_RATIO, &score);
    spectral_graph_free(graph);
    spectral_graph_free(part);
    spectral_matrix_free(matrix);
    return status;
}

static spectral_status use_lists(void *lists)
{
    spectral_graph *graph = NULL;
    spectral_status status = spectral_graph_from_neighbors(ctx, lists, NULL, &graph);
    spectral_graph_free(graph);
    return status;
}

TEST(every_allocation_may_fail)
{
    const char *const cases[] = {"similarity=local graph=mutual neighbors=2 connect=yes",
                                 "similarity=local graph=full",
                                 "similarity=gaussian graph=epsilon",
                                 "similarity=cosine graph=full",
                                 "similarity=cosine graph=full center=yes",
                                 "similarity=correlation",
                                 "sigma=1 graph-form=implicit"};
    spectral_matrix *points[] = {make_points(20, 6), sparse_matrix(20, 6, make_blobs(20, 6, 2, 5))};
    for (int i = 0; i < 13; i++) {
        use_options(cases[i / 2]);
        fail_each_allocation(use_in_every_way, points[i % 2]);
    }
    spectral_neighbors *lists = NULL;
    assert_ok(
        spectral_neighbors_find(ctx, points[0], NULL, SPECTRAL_METRIC_EUCLIDEAN, NULL, &lists));
    fail_each_allocation(use_lists, keep(lists, spectral_neighbors_free));
}

SUITE(CASE(components_agree_however_many_there_are), CASE(forms_agree_on_every_path),
      CASE(a_ratio_cut_counts_the_masses), CASE(threads_change_nothing),
      CASE(a_full_graph_is_not_stored_unless_it_fits), CASE(a_long_pass_can_be_cancelled),
      CASE(every_allocation_may_fail))
