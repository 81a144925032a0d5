/* Graphs from edge lists, and the scores of their partitions. */
#include "support/graphs.h"

static spectral_status try_pairs(int64_t vertices, int64_t edges, const int32_t *pairs,
                                 const double *weights, spectral_graph **out)
{
    return spectral_graph_from_edges(ctx, vertices, edges, SPECTRAL_INT32, pairs, pairs + 1, 2,
                                     weights, options, out);
}

static spectral_graph *from_pairs(int64_t vertices, int64_t edges, const int32_t *pairs,
                                  const double *weights)
{
    spectral_graph *graph = NULL;
    assert_ok(try_pairs(vertices, edges, pairs, weights, &graph));
    return keep(graph, spectral_graph_free);
}

static const int32_t KITE[] = {0, 1, 1, 2, 2, 3, 1, 3};
static const double KITE_WEIGHTS[] = {1, 1, 1, 10};

TEST(degrees_are_sums_of_weights)
{
    const spectral_graph *graph = from_pairs(0, 4, KITE, KITE_WEIGHTS);
    const double degrees[] = {1, 12, 2, 11};
    assert_int_equal(spectral_graph_vertices(graph), 4);
    assert_int_equal(spectral_graph_form(graph), SPECTRAL_FORM_SPARSE);
    assert_memory_equal(spectral_graph_degrees(graph), degrees, sizeof degrees);
    assert_string_equal(noted("edges"), "4");
    assert_string_equal(noted("graph"), "every given edge");
}

static double score_of(const spectral_graph *graph, const int32_t *labels, spectral_cut kind)
{
    double score = NAN;
    assert_ok(spectral_graph_score(ctx, graph, labels, kind, &score));
    return score;
}

TEST(cuts_follow_their_formulas)
{
    /* Label 1 is unused, and vertex 4 is a cluster without volume. */
    const int32_t labels[] = {0, 2, 0, 2, 3};
    for (int dense = 0; dense < 2; dense++) {
        use_options(dense ? "graph-form=dense" : "");
        const spectral_graph *graph = from_pairs(5, 4, KITE, KITE_WEIGHTS);
        assert_near(score_of(graph, labels, SPECTRAL_CUT_WEIGHT), 3, 1e-15);
        assert_near(score_of(graph, labels, SPECTRAL_CUT_RATIO), 3, 1e-15);
        assert_near(score_of(graph, labels, SPECTRAL_CUT_NORMALIZED), 1 + 3.0 / 23, 1e-15);
        assert_near(score_of(graph, labels, SPECTRAL_CUT_MODULARITY), 20.0 / 26 - 538.0 / 676,
                    1e-15);
        assert_near(score_of(graph, labels, SPECTRAL_CUT_CONDUCTANCE), 1, 1e-15);
    }
}

TEST(a_tiny_cut_keeps_its_digits)
{
    const int32_t labels[] = {0, 0, 1, 1};
    for (int dense = 0; dense < 2; dense++) {
        use_options(dense ? "graph-form=dense" : "");
        const spectral_graph *graph = from_pairs(0, 3, KITE, (double[]){1, 1e-300, 1});
        assert_near(score_of(graph, labels, SPECTRAL_CUT_WEIGHT), 1e-300, 1e-315);
        assert_int_equal(spectral_graph_component_count(graph), 1);
    }
}

TEST(repeats_follow_the_rules)
{
    const int32_t pairs[] = {0, 1, 1, 0, 0, 1, 2, 2, 1, 3, 3, 0};
    assert_graph_is(from_pairs(0, 6, pairs, NULL),
                    (double[]){0, 1, 0, 1, 1, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0}, 0);
    assert_graph_is(from_pairs(0, 6, pairs, (double[]){2, 4, 3, -9, 0, 7}),
                    (double[]){0, 5, 0, 7, 5, 0, 0, 0, 0, 0, 0, 0, 7, 0, 0, 0}, 0);
    assert_graph_is(from_pairs(2, 0, pairs, NULL), (double[4]){0}, 0);
}

/* The sources crowd onto the low vertices, so rows of every length occur. */
static int32_t *skewed_pairs(int64_t n, int64_t edges)
{
    int32_t *pairs = test_array(2 * edges, sizeof *pairs);
    for (int64_t e = 0; e < edges; e++) {
        pairs[2 * e] = (int32_t)(pow(uniform(), 5) * (double)n);
        pairs[2 * e + 1] = (int32_t)(uniform() * (double)n);
    }
    return pairs;
}

static double *random_weights(int64_t count)
{
    double *weights = test_array(count, sizeof *weights);
    for (int64_t e = 0; e < count; e++)
        weights[e] = uniform();
    return weights;
}

static void check_random_list(int64_t n, int64_t edges)
{
    const int32_t *pairs = skewed_pairs(n, edges);
    const double *weights = random_weights(edges);
    double *sums = test_array(n * n, sizeof *sums);
    int64_t *wide = test_array(2 * edges, sizeof *wide);
    for (int64_t e = 0; e < edges; e++) {
        sums[pairs[2 * e] * n + pairs[2 * e + 1]] += weights[e];
        wide[e] = pairs[2 * e];
        wide[edges + e] = pairs[2 * e + 1];
    }
    double *heavier = test_array(n * n, sizeof *heavier);
    double *present = test_array(n * n, sizeof *present);
    for (int64_t i = 0; i < n * n; i++) {
        heavier[i] = fmax(sums[i], sums[i % n * n + i / n]);
        present[i] = heavier[i] > 0;
    }
    use_options("");
    assert_graph_is(from_pairs(n, edges, pairs, weights), heavier, 0);
    spectral_graph *graph = NULL;
    assert_ok(spectral_graph_from_edges(ctx, n, edges, SPECTRAL_INT64, wide, wide + edges, 1, NULL,
                                        NULL, &graph));
    assert_graph_is(keep(graph, spectral_graph_free), present, 0);
    use_options("graph-precision=single");
    assert_graph_is(from_pairs(n, edges, pairs, weights), heavier, 1e-7);
}

TEST(random_lists_match_brute_force_on_every_path)
{
    for (int path = spectral_context_vector_path(ctx); path >= 0; path--) {
        assert_ok(spectral_context_set_vector_path(ctx, path));
        check_random_list(1, 3);
        check_random_list(200, 150);
        check_random_list(150, 3000);
        check_random_list(301, 70000);
    }
}

TEST(threads_change_nothing)
{
    enum { VERTICES = 140000, EDGES = 400000 };
    const int32_t *pairs = skewed_pairs(VERTICES, EDGES);
    const double *weights[] = {NULL, random_weights(EDGES)};
    for (int i = 0; i < 2; i++) {
        assert_ok(spectral_context_set_threads(ctx, 1));
        const spectral_graph *serial = from_pairs(VERTICES, EDGES, pairs, weights[i]);
        assert_ok(spectral_context_set_threads(ctx, 2 + 2 * i));
        assert_same_graph(serial, from_pairs(VERTICES, EDGES, pairs, weights[i]));
    }
}

TEST(few_edges_among_many_vertices)
{
    const spectral_graph *graph = from_pairs(0, 2, (int32_t[]){7, 200000, 65536, 7}, NULL);
    assert_int_equal(spectral_graph_component_count(graph), 199999);
    assert_int_equal(spectral_graph_components(graph)[200000], 7);
    assert_near(spectral_graph_degrees(graph)[7], 2, 0);
}

TEST(negative_weights_follow_the_policy)
{
    const double weights[] = {1, -2};
    spectral_graph *graph = NULL;
    assert_fails(try_pairs(0, 2, KITE, weights, &graph), SPECTRAL_ERR_DATA,
                 "edge 1, from 1 to 2, has the negative weight -2: set the option \"negatives\"");
    use_options("negatives=clamp");
    assert_graph_is(from_pairs(0, 2, KITE, weights), (double[]){0, 1, 0, 1, 0, 0, 0, 0, 0}, 0);
    use_options("negatives=absolute");
    assert_graph_is(from_pairs(0, 2, KITE, weights), (double[]){0, 1, 0, 1, 0, 2, 0, 2, 0}, 0);
}

TEST(extreme_weights_work_or_are_named)
{
    spectral_graph *graph = NULL;
    use_options("graph-precision=single");
    assert_fails(try_pairs(0, 1, KITE, (double[]){1e300}, &graph), SPECTRAL_ERR_LIMIT,
                 "the greatest degree is 1e+300, at vertex 0");
    assert_fails(try_pairs(0, 2, KITE, (double[]){1e308, 1e308}, &graph), SPECTRAL_ERR_LIMIT,
                 "at vertex 1");
    assert_fails(try_pairs(0, 1, KITE, (double[]){1e-300}, &graph), SPECTRAL_ERR_LIMIT,
                 "scale the weights");
    assert_near(spectral_graph_degrees(from_pairs(0, 2, KITE, (double[]){1e90, 1e-300}))[2], 1e-300,
                0);
}

TEST(bad_input_is_named)
{
    spectral_graph *graph = NULL;
    assert_fails(try_pairs(3, 4, KITE, NULL, &graph), SPECTRAL_ERR_DATA,
                 "edge 2, from 2 to 3, names a vertex outside 0 to 2");
    assert_fails(try_pairs(0, 1, (int32_t[]){0, -1}, NULL, &graph), SPECTRAL_ERR_DATA, "to -1");
    assert_fails(try_pairs(0, 2, KITE, (double[]){1, NAN}, &graph), SPECTRAL_ERR_DATA, "is NaN");
    assert_fails(try_pairs(0, 1, KITE, (double[]){-INFINITY}, &graph), SPECTRAL_ERR_DATA,
                 "infinite");
    assert_fails(try_pairs(0, 0, KITE, NULL, &graph), SPECTRAL_ERR_ARGUMENT, "0 vertices");
    assert_fails(try_pairs(0, 1LL << 31, KITE, NULL, &graph), SPECTRAL_ERR_LIMIT,
                 "2147483648 edges");
    assert_fails(try_pairs(1LL << 31, 1, KITE, NULL, &graph), SPECTRAL_ERR_LIMIT, "vertices");
    assert_fails(
        spectral_graph_from_edges(ctx, 0, 1, SPECTRAL_FLOAT32, KITE, KITE, 1, NULL, NULL, &graph),
        SPECTRAL_ERR_ARGUMENT, "type");
    assert_fails(
        spectral_graph_from_edges(ctx, 0, 1, SPECTRAL_INT32, KITE, KITE, 0, NULL, NULL, &graph),
        SPECTRAL_ERR_ARGUMENT, "stride");
    assert_fails(
        spectral_graph_from_edges(ctx, 0, 1, SPECTRAL_INT32, KITE, NULL, 1, NULL, NULL, &graph),
        SPECTRAL_ERR_ARGUMENT, "targets");
    assert_null(graph);

    const spectral_graph *kite = from_pairs(0, 4, KITE, NULL);
    double score = 0;
    assert_fails(
        spectral_graph_score(ctx, kite, (int32_t[]){0, 1, 4, 0}, SPECTRAL_CUT_RATIO, &score),
        SPECTRAL_ERR_DATA, "vertex 2 has the label 4");
    assert_fails(spectral_graph_score(ctx, kite, KITE, 0, &score), SPECTRAL_ERR_ARGUMENT, "kind");
    assert_fails(spectral_graph_subgraph(ctx, kite, 3, KITE, &graph), SPECTRAL_ERR_ARGUMENT,
                 "vertex 1, at place 2, is listed twice");
    assert_fails(spectral_graph_subgraph(ctx, kite, 1, (int32_t[]){4}, &graph),
                 SPECTRAL_ERR_ARGUMENT, "not in the graph");
    assert_fails(spectral_graph_subgraph(ctx, kite, 0, KITE, &graph), SPECTRAL_ERR_ARGUMENT, "0 v");
}

TEST(what_cannot_fit_is_refused_with_its_bytes)
{
    spectral_graph *graph = NULL;
    assert_ok(spectral_context_set_memory_limit(ctx, 1 << 26));
    assert_fails(try_pairs(2000000000, 4, KITE, NULL, &graph), SPECTRAL_ERR_MEMORY,
                 "a graph of 2000000000 vertices and 4 edges needs");
    use_options("graph-form=dense");
    assert_fails(try_pairs(46341, 4, KITE, KITE_WEIGHTS, &graph), SPECTRAL_ERR_MEMORY,
                 "a dense graph of 46341 vertices needs 17179906248 bytes");
}

TEST(an_option_without_bearing_warns)
{
    use_options("sigma=2");
    from_pairs(0, 4, KITE, NULL);
    assert_true(warned("sigma"));
}

static spectral_status build_and_export(void *weights)
{
    spectral_graph *graph = NULL;
    spectral_matrix *matrix = NULL;
    spectral_status status = try_pairs(0, 4, KITE, weights, &graph);
    status = status ? status : spectral_graph_to_matrix(ctx, graph, &matrix);
    spectral_graph_free(graph);
    spectral_matrix_free(matrix);
    return status;
}

TEST(every_allocation_may_fail)
{
    fail_each_allocation(build_and_export, NULL);
    fail_each_allocation(build_and_export, (void *)KITE_WEIGHTS);
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

TEST(vertices_may_have_any_ids)
{
    enum { N = 5000, EDGES = 2 * N };
    int64_t *ids = test_array(N, sizeof *ids);
    for (int64_t i = 0; i < N; i++)
        ids[i] = i == 1   ? INT64_MIN
                 : i == 2 ? INT64_MAX
                          : (int64_t)((uint64_t)i * 0x9E3779B97F4A7C15U);
    qsort(ids, N, sizeof *ids, compare_ids);
    int32_t *numbers = test_array(2 * EDGES, sizeof *numbers);
    int64_t *named = test_array(2 * EDGES, sizeof *named);
    double *weights = test_array(EDGES, sizeof *weights);
    for (int64_t i = 0; i < 2 * EDGES; i++) {
        numbers[i] = i % 4 ? (int32_t)(uniform() * N) : (int32_t)(N - 1 - i / 4);
        named[i] = ids[numbers[i]];
        weights[i / 2] = uniform();
    }
    spectral_graph *plain = NULL;
    spectral_graph *graph = NULL;
    spectral_graph *part = NULL;
    assert_ok(try_pairs(N, EDGES, numbers, weights, &plain));
    assert_null(spectral_graph_vertex_ids(keep(plain, spectral_graph_free)));
    assert_ok(spectral_graph_from_edges(ctx, SPECTRAL_VERTICES_BY_ID, EDGES, SPECTRAL_INT64, named,
                                        named + 1, 2, weights, NULL, &graph));
    assert_int_equal(spectral_graph_vertices(keep(graph, spectral_graph_free)), N);
    assert_memory_equal(spectral_graph_vertex_ids(graph), ids, N * sizeof *ids);
    assert_memory_equal(spectral_graph_degrees(graph), spectral_graph_degrees(plain),
                        N * sizeof(double));
    assert_ok(spectral_graph_subgraph(ctx, graph, 2, (int32_t[]){7, 3}, &part));
    assert_int_equal(spectral_graph_vertex_ids(keep(part, spectral_graph_free))[1], ids[3]);
    assert_ok(spectral_graph_sparsify(ctx, graph, NULL, &part));
    assert_memory_equal(spectral_graph_vertex_ids(keep(part, spectral_graph_free)), ids,
                        N * sizeof *ids);

    assert_fails(
        try_pairs(SPECTRAL_VERTICES_BY_ID, 1, (int32_t[]){70, -5}, (double[]){NAN}, &graph),
        SPECTRAL_ERR_DATA, "edge 0, from 70 to -5, has a weight that is NaN");
    assert_fails(try_pairs(SPECTRAL_VERTICES_BY_ID, 0, KITE, NULL, &graph), SPECTRAL_ERR_ARGUMENT,
                 "0 edges");
}

SUITE(CASE(vertices_may_have_any_ids), CASE(degrees_are_sums_of_weights),
      CASE(cuts_follow_their_formulas), CASE(a_tiny_cut_keeps_its_digits),
      CASE(repeats_follow_the_rules), CASE(random_lists_match_brute_force_on_every_path),
      CASE(threads_change_nothing), CASE(few_edges_among_many_vertices),
      CASE(negative_weights_follow_the_policy), CASE(extreme_weights_work_or_are_named),
      CASE(bad_input_is_named), CASE(what_cannot_fit_is_refused_with_its_bytes),
      CASE(an_option_without_bearing_warns), CASE(every_allocation_may_fail))
