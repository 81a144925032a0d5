#include "support/corpus.h"
#include "support/edge_list.h"

enum { CLRL = 1, CLSSAL, CLMXL, NLL };

static spectral_groups *ring_and_path(int64_t ring_size, double weight)
{
    edge_list ring = edges_open(ring_size, ring_size);
    for (int64_t i = 0; i < ring_size; i++)
        edges_add(&ring, i, (i + 1) % ring_size, weight);
    edge_list path = edges_open(3, 2);
    edges_add_path(&path, 0, 3);
    return graph_groups(2,
                        (const spectral_graph *[]){edges_to_graph(&ring), edges_to_graph(&path)});
}

static void assert_distances(const spectral_groups *pair, const double wanted[4])
{
    for (int32_t method = CLRL; method <= NLL; method++) {
        spectral_curve *a = curve_of(pair, 0, method);
        spectral_curve *b = curve_of(pair, 1, method);
        assert_near(distance_between(a, b), wanted[method - 1], 1e-14);
        assert_near(distance_between(b, a), wanted[method - 1], 1e-14);
        assert_near(distance_between(a, a), 0, 1e-15);
        assert_near(spectral_curve_error(a) + spectral_curve_bound(a), 0, 0);
    }
}

TEST(distances_have_their_closed_forms)
{
    assert_distances(ring_and_path(3, 1), (double[]){1.0 / 3, 1.0 / 3, 0, 0.25});
    assert_distances(ring_and_path(4, 0.5), (double[]){5.0 / 48, 17.0 / 96, 0.5, 1.0 / 6});
}

static spectral_curve *curve_from(int64_t count, const double *eigenvalues, int32_t method)
{
    spectral_curve *curve = NULL;
    assert_ok(spectral_curve_from_eigenvalues(ctx, count, eigenvalues, method, &curve));
    return keep(curve, spectral_curve_free);
}

static double height_at(const spectral_curve *curve, double x)
{
    double place = x * (double)(spectral_curve_count(curve) - 1);
    const double *value = spectral_curve_values(curve) + (int64_t)place;
    return value[0] + (place - floor(place)) * (value[1] - value[0]);
}

TEST(the_area_is_that_of_a_fine_grid)
{
    enum { GRID = 100000 };
    for (int round = 0; round < 12; round++) {
        spectral_curve *curve[2];
        for (int i = 0; i < 2; i++) {
            double values[40];
            int64_t count = 2 + (int64_t)(38 * uniform());
            for (int64_t j = 0; j < count; j++)
                values[j] = 2 * uniform();
            curve[i] = curve_from(count, values, NLL);
            assert_near(spectral_curve_positions(curve[i])[1], 1 / (double)(count - 1), 1e-16);
        }
        double area = 0;
        for (int i = 0; i < GRID; i++)
            area +=
                fabs(height_at(curve[0], (i + 0.5) / GRID) - height_at(curve[1], (i + 0.5) / GRID));
        assert_near(distance_between(curve[0], curve[1]), area / GRID, 1e-8);
    }
}

TEST(tiny_curves_that_cross_have_two_triangles_between_them)
{
    spectral_curve *steep = curve_from(2, (double[]){0, 2e-200}, NLL);
    spectral_curve *flat = curve_from(2, (double[]){1e-200, 1e-200}, NLL);
    assert_near(distance_between(steep, flat) * 1e200, 0.5, 1e-14);
}

TEST(a_group_without_edges_has_the_zero_curve)
{
    edge_list none = edges_open(100, 0);
    spectral_groups *groups = graph_groups(1, (const spectral_graph *[]){edges_to_graph(&none)});
    for (int estimated = 0; estimated < 2; estimated++) {
        set_options(estimated ? "curves=estimated" : "curves=exact");
        for (int32_t method = CLRL; method <= NLL; method++)
            assert_near(distance_between(curve_of(groups, 0, method),
                                         curve_from(2, (double[]){0, 0}, method)),
                        0, 0);
    }
}

/* The cosines of random counts, by their definition. */
static double *cosines_of(int64_t n, int64_t terms, const double *counts)
{
    double *cosine = test_array(n * n, sizeof *cosine);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++) {
            double sum[3] = {0};
            for (int64_t t = 0; t < terms; t++) {
                sum[0] += counts[i * terms + t] * counts[j * terms + t];
                sum[1] += counts[i * terms + t] * counts[i * terms + t];
                sum[2] += counts[j * terms + t] * counts[j * terms + t];
            }
            cosine[i * n + j] = i != j && sum[0] > 0 ? sum[0] / sqrt(sum[1] * sum[2]) : 0;
        }
    return cosine;
}

static double *laplacian_eigenvalues(int64_t n, const double *weights, bool normalized)
{
    double *degree = test_array(n, sizeof *degree);
    double *laplacian = test_array(n * n, sizeof *laplacian);
    for (int64_t i = 0; i < n * n; i++)
        degree[i / n] += weights[i];
    for (int64_t i = 0; i < n * n; i++) {
        double scale = normalized ? sqrt(degree[i / n] * degree[i % n]) : 1;
        laplacian[i] = scale > 0 ? ((i / n == i % n) * degree[i / n] - weights[i]) / scale : 0;
    }
    return reference_eigenvalues(n, laplacian);
}

static void assert_curves_of(const spectral_groups *groups, int64_t n, const double *weights)
{
    const double *values[2] = {laplacian_eigenvalues(n, weights, false),
                               laplacian_eigenvalues(n, weights, true)};
    for (int32_t method = CLRL; method <= NLL; method++)
        assert_near(distance_between(curve_of(groups, 0, method),
                                     curve_from(n, values[method == NLL], method)),
                    0, 1e-12);
}

TEST(curves_of_counts_are_those_of_lapack)
{
    enum { TERMS = 60 };
    static const int64_t sizes[] = {2, 3, 50, 650};
    for (int i = 0; i < 4; i++) {
        int64_t n = sizes[i];
        double *counts = test_array(n * TERMS, sizeof *counts);
        for (int64_t entry = TERMS; entry < n * TERMS; entry++) /* the first row is empty */
            counts[entry] = uniform() < 0.06 ? ceil(3 * uniform()) : 0;
        assert_curves_of(point_groups(sparse_matrix(n, TERMS, counts), n), n,
                         cosines_of(n, TERMS, counts));
    }
}

TEST(documents_are_compared_by_the_chosen_weighting)
{
    corpus texts = corpus_open(3);
    texts.groups = 1;
    texts.documents[texts.count++] = "Red red fox";
    texts.documents[texts.count++] = "red, hen";
    texts.documents[texts.count++] = "fox hen hen owl";
    spectral_groups *groups = corpus_groups(&texts);
    assert_curves_of(groups, 3, cosines_of(3, 4, (double[]){2, 1, 0, 0, 1, 0, 1, 0, 0, 1, 2, 1}));
    set_options("weighting=binary");
    assert_curves_of(groups, 3, cosines_of(3, 4, (double[]){1, 1, 0, 0, 1, 0, 1, 0, 0, 1, 1, 1}));
}

TEST(points_get_the_full_gaussian_graph)
{
    enum { N = 30 };
    double *points = make_moons(N, 0.1);
    double *weights = test_array(N * N, sizeof *weights);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            double gap =
                hypot(points[2 * i] - points[2 * j], points[2 * i + 1] - points[2 * j + 1]);
            weights[i * N + j] = i == j ? 0 : exp(-2 * gap * gap);
        }
    set_options("sigma=0.5");
    assert_curves_of(point_groups(dense_matrix(N, 2, points), N), N, weights);
}

enum { SIDE = 24 };

static double *random_weights(void)
{
    double *weights = test_array(SIDE * SIDE, sizeof *weights);
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < i; j++)
            weights[i * SIDE + j] = weights[j * SIDE + i] = uniform() < 0.5 ? uniform() : 0;
    return weights;
}

/* Eigenvalues over n, falling. */
static const double *clssal_values(int64_t n, const double *weights)
{
    spectral_graph *graph = NULL;
    assert_ok(spectral_graph_from_matrix(ctx, dense_matrix(n, n, weights), NULL, &graph));
    const spectral_graph *kept = keep(graph, spectral_graph_free);
    return spectral_curve_values(curve_of(graph_groups(1, &kept), 0, CLSSAL));
}

TEST(doubling_every_vertex_doubles_each_eigenvalue)
{
    double *weights = random_weights();
    double *doubled = test_array(4 * SIDE * SIDE, sizeof *doubled);
    for (int i = 0; i < 2 * SIDE; i++)
        for (int j = 0; j < 2 * SIDE; j++)
            doubled[i * 2 * SIDE + j] = weights[i % SIDE * SIDE + j % SIDE];
    const double *small = clssal_values(SIDE, weights);
    const double *large = clssal_values(2 * SIDE, doubled);
    for (int i = 0; i < SIDE; i++) {
        double nearest = INFINITY;
        for (int j = 0; j < 2 * SIDE; j++)
            nearest = fmin(nearest, fabs(large[j] - small[i]));
        assert_at_most(nearest, 1e-13);
    }
}

TEST(raising_a_weight_lowers_no_eigenvalue)
{
    double *weights = random_weights();
    const double *before = clssal_values(SIDE, weights);
    for (int i = 1; i < SIDE; i++) {
        int j = (int)(i * uniform());
        weights[j * SIDE + i] = weights[i * SIDE + j] += uniform();
        const double *after = clssal_values(SIDE, weights);
        for (int k = 0; k < SIDE; k++)
            assert_at_least(after[k], before[k] - 1e-14);
        before = after;
    }
}

TEST(shrinking_weights_shrinks_eigenvalues_by_no_more)
{
    for (int percent = 2; percent <= 20; percent += 6) {
        double limit = percent / 100.0;
        double *weights = random_weights();
        const double *before = clssal_values(SIDE, weights);
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < i; j++)
                weights[j * SIDE + i] = weights[i * SIDE + j] *= 1 - limit * uniform();
        const double *after = clssal_values(SIDE, weights);
        for (int k = 0; k < SIDE - 1; k++)
            assert_near(after[k] / before[k], 1 - limit / 2, limit / 2);
    }
}

TEST(bad_curves_are_refused)
{
    corpus texts = corpus_open(4);
    corpus_add(&texts, 0, 0, 3);
    corpus_add(&texts, 1, 0, 1);
    spectral_groups *groups = corpus_groups(&texts);
    spectral_curve *curve = NULL;
    assert_fails(spectral_curve_create(ctx, groups, 1, NLL, NULL, &curve), SPECTRAL_ERR_DATA,
                 "the group \"g1\" has one document");
    assert_fails(spectral_curve_create(ctx, groups, 2, NLL, NULL, &curve), SPECTRAL_ERR_ARGUMENT,
                 "no group 2");
    assert_fails(spectral_curve_create(ctx, groups, 0, SPECTRAL_CLASSIFIER_CENTROID, NULL, &curve),
                 SPECTRAL_ERR_ARGUMENT, "have curves");
    assert_fails(spectral_curve_from_eigenvalues(ctx, 1, (double[]){0}, NLL, &curve),
                 SPECTRAL_ERR_ARGUMENT, "not 1");
    assert_fails(spectral_curve_from_eigenvalues(ctx, 2, (double[]){0, NAN}, NLL, &curve),
                 SPECTRAL_ERR_DATA, "eigenvalue 1");
    assert_fails(spectral_curve_from_eigenvalues(ctx, 2, (double[]){-1, 1}, NLL, &curve),
                 SPECTRAL_ERR_DATA, "eigenvalue 0");
    double distance = 0;
    assert_fails(spectral_curve_distance(ctx, curve_of(groups, 0, NLL), curve_of(groups, 0, CLRL),
                                         &distance),
                 SPECTRAL_ERR_ARGUMENT, "nll cannot be compared with one of clrl");
    set_options("similarity=correlation");
    assert_fails(spectral_curve_create(ctx, groups, 0, NLL, options, &curve), SPECTRAL_ERR_ARGUMENT,
                 "compares columns");
}

TEST(bad_groups_are_refused)
{
    spectral_matrix *points = dense_matrix(3, 1, (double[]){1, 2, 3});
    spectral_groups *groups = NULL;
    assert_fails(spectral_groups_from_points(ctx, points, (int32_t[]){0, 2, 0}, NULL, &groups),
                 SPECTRAL_ERR_DATA, "the group 1 is empty");
    assert_fails(spectral_groups_from_points(ctx, points, (int32_t[]){0, -2, 0}, NULL, &groups),
                 SPECTRAL_ERR_ARGUMENT, "row 1 is in group -2");
    assert_fails(spectral_groups_from_points(ctx, points, (int32_t[]){-1, -1, -1}, NULL, &groups),
                 SPECTRAL_ERR_ARGUMENT, "at least one group");
    assert_fails(spectral_groups_from_points(ctx, dense_matrix(1, 1, (double[]){1e200}), NULL, NULL,
                                             &groups),
                 SPECTRAL_ERR_LIMIT, "up to 1e50");
    assert_fails(
        spectral_groups_from_graphs(ctx, 1, (const spectral_graph *[]){NULL}, NULL, &groups),
        SPECTRAL_ERR_ARGUMENT, "is NULL");
    assert_ok(spectral_groups_from_points(ctx, points, (int32_t[]){0, -1, 0}, NULL, &groups));
    assert_int_equal(spectral_groups_count(groups), 1);
    assert_int_equal(spectral_groups_size(groups, 0), 2);
    spectral_groups_free(groups);
}

TEST(groups_keep_many_graphs_alive)
{
    enum { COUNT = 100 };
    spectral_graph *graphs[COUNT];
    for (int i = 0; i < COUNT; i++)
        assert_ok(spectral_graph_from_edges(ctx, 2, 1, SPECTRAL_INT32, (int32_t[]){0},
                                            (int32_t[]){1}, 1, (double[]){i + 1}, NULL,
                                            &graphs[i]));
    spectral_groups *groups = graph_groups(COUNT, (const spectral_graph **)graphs);
    for (int i = 0; i < COUNT; i++)
        spectral_graph_free(graphs[i]);
    for (int i = 0; i < COUNT; i++)
        assert_near(spectral_curve_values(curve_of(groups, i, CLSSAL))[0], i + 1, 1e-12);
}

static spectral_status make_curves(void *graph)
{
    const spectral_graph *graphs[12];
    for (int i = 0; i < 12; i++)
        graphs[i] = graph;
    spectral_groups *groups = NULL;
    spectral_curve *curves[3] = {0};
    spectral_status status = spectral_groups_from_graphs(ctx, 12, graphs, NULL, &groups);
    if (!status)
        status = spectral_curve_create(ctx, groups, 0, CLRL, options, &curves[0]);
    if (!status)
        status = spectral_curve_create(ctx, groups, 0, NLL, NULL, &curves[1]);
    if (!status)
        status = spectral_curve_from_eigenvalues(ctx, 2, (double[]){0, 2}, NLL, &curves[2]);
    for (int i = 0; i < 3; i++)
        spectral_curve_free(curves[i]);
    spectral_groups_free(groups);
    return status;
}

TEST(each_allocation_may_fail)
{
    edge_list ring = edges_open(70, 70);
    edges_add_ring(&ring, 0, 70);
    set_options("curves=estimated");
    fail_each_allocation(make_curves, edges_to_graph(&ring));
}

SUITE(CASE(distances_have_their_closed_forms), CASE(the_area_is_that_of_a_fine_grid),
      CASE(tiny_curves_that_cross_have_two_triangles_between_them),
      CASE(a_group_without_edges_has_the_zero_curve), CASE(curves_of_counts_are_those_of_lapack),
      CASE(documents_are_compared_by_the_chosen_weighting),
      CASE(points_get_the_full_gaussian_graph), CASE(doubling_every_vertex_doubles_each_eigenvalue),
      CASE(raising_a_weight_lowers_no_eigenvalue),
      CASE(shrinking_weights_shrinks_eigenvalues_by_no_more), CASE(bad_curves_are_refused),
      CASE(bad_groups_are_refused), CASE(groups_keep_many_graphs_alive),
      CASE(each_allocation_may_fail))
