/* Presets, kernels, the other methods and the embedding, against their definitions. */
#include "support/clusterings.h"
#include "support/edge_list.h"
#include "support/graphs.h"

static spectral_eigenpairs *embedded(const spectral_graph *graph, int64_t dimensions)
{
    spectral_eigenpairs *pairs = NULL;
    assert_ok(spectral_embed_graph(ctx, graph, dimensions, options, &pairs));
    return keep(pairs, spectral_eigenpairs_free);
}

static double row_product(const spectral_matrix *matrix, int64_t a, int64_t b)
{
    double sum = 0;
    for (int64_t j = 0; j < spectral_matrix_columns(matrix); j++)
        sum += spectral_matrix_at(matrix, a, j) * spectral_matrix_at(matrix, b, j);
    return sum;
}

TEST(presets_are_the_textbook_variants)
{
    const spectral_matrix *points = dense_matrix(150, 3, make_blobs(150, 3, 3, 6));
    for (int64_t preset = 1; preset <= 10; preset++) {
        const char *name = spectral_option_choice(SPECTRAL_OPT_PRESET, preset);
        use_options("keep-embedding=yes graph=full sigma=1.5");
        assert_ok(spectral_options_parse(ctx, options, "preset", name));
        const spectral_clustering *result = cluster_rows(points, 3);
        const spectral_matrix *embedding = spectral_clustering_embedding(result);
        assert_string_equal(noted("laplacian"), strstr(name, ".ka") ? "kamvar"
                                                : name[0] == 'c'    ? "combinatorial"
                                                                    : "normalized");
        assert_int_equal(spectral_matrix_columns(embedding), strstr(name, "dp") ? 4 : 3);
        assert_int_equal(fabs(row_product(embedding, 7, 7) - 1) < 1e-6, !strstr(name, ".b"));
        assert_string_equal(noted("svd_rank"), strstr(name, "svd") ? "3" : "");
        assert_at_least(cyclic_agreement(spectral_clustering_labels(result), 150, 3), 0.95);
    }
}

TEST(kamvars_matrix_spans_the_combinatorial_space)
{
    edge_list edges = edges_of_communities(90, 3, 8, 0.2);
    const spectral_graph *graph = edges_to_graph(&edges);
    use_options("preset=csc.ur keep-embedding=yes tolerance=1e-9");
    const spectral_matrix *plain = spectral_clustering_embedding(cluster_network(graph, 3));
    set_options("preset=csc.ka");
    const spectral_matrix *kamvar = spectral_clustering_embedding(cluster_network(graph, 3));
    for (int64_t i = 0; i < 90; i++)
        assert_near(row_product(kamvar, i, i / 2), row_product(plain, i, i / 2), 1e-7);
}

/* With all vectors but the constant one, rows' products are the kernel less a constant. */
TEST(kernel_embeddings_invert_their_matrices)
{
    enum { N = 12 };
    edge_list edges = edges_of_communities(N, 2, 5, 0.3);
    const spectral_graph *graph = edges_to_graph(&edges);
    const double *weights = weights_of(graph);
    const double *degree = spectral_graph_degrees(graph);
    double volume = 0;
    for (int i = 0; i < N; i++)
        volume += degree[i];
    for (int pagerank = 0; pagerank < 2; pagerank++) {
        use_options(pagerank ? "kernel=pagerank damping=0.75" : "kernel=laplacian kernel-time=2");
        const spectral_matrix *rows = spectral_eigenpairs_vectors(embedded(graph, N - 1));
        double constant = pagerank ? 4 / volume : 1.0 / N;
        for (int entry = 0; entry < N * N; entry++) {
            int i = entry / N;
            double product = 0;
            for (int j = 0; j < N; j++) {
                double diagonal = i != j ? 0 : pagerank ? degree[i] : 1 + 2 * degree[i];
                product += (diagonal - (pagerank ? 0.75 : 2) * weights[i * N + j]) *
                           (row_product(rows, j, entry % N) + constant);
            }
            assert_near(product, i == entry % N, 1e-9);
        }
    }
    spectral_clustering *result = NULL;
    set_options("laplacian=kamvar");
    assert_fails(spectral_cluster_graph(ctx, graph, 2, options, &result), SPECTRAL_ERR_ARGUMENT,
                 "its own Laplacian");
}

TEST(pivoted_qr_needs_no_seed)
{
    edge_list edges = edges_of_communities(1200, 6, 14, 0.2);
    const spectral_graph *graph = edges_to_graph(&edges);
    use_options("assign=qr");
    const int32_t *labels = spectral_clustering_labels(cluster_network(graph, 6));
    assert_at_least(cyclic_agreement(labels, 1200, 6), 0.99);
    for (int seed = 1; seed < 3; seed++) {
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SEED, seed));
        assert_memory_equal(spectral_clustering_labels(cluster_network(graph, 6)), labels, 4800);
    }
    assert_cyclic(cluster_array(400, 2, make_moons(400, 0.05), 2), 400, 2);
}

TEST(a_line_is_embedded_in_order)
{
    enum { N = 10000 };
    double *line = test_array(N, sizeof *line);
    for (int i = 0; i < N; i++)
        line[i] = i;
    spectral_eigenpairs *pairs = NULL;
    assert_ok(spectral_embed_points(ctx, dense_matrix(N, 1, line), 1, NULL, &pairs));
    const spectral_matrix *vector =
        spectral_eigenpairs_vectors(keep(pairs, spectral_eigenpairs_free));
    double sign = spectral_matrix_at(vector, 0, 0) > 0 ? 1 : -1;
    for (int i = 100; i < N - 100; i++)
        assert_near(sign * spectral_matrix_at(vector, i, 0),
                    sqrt(2.0 / N) * cos(M_PI * (i + 0.5) / N), 1e-4);
}

/* Their eigenvalues are near 1e-11, so the residuals must come down to rounding. */
TEST(moons_that_barely_touch_are_embedded_in_few_steps)
{
    spectral_matrix *moons = NULL;
    spectral_eigenpairs *pairs = NULL;
    assert_ok(spectral_generate_points(ctx, SPECTRAL_SHAPE_MOONS, 200000, 2, 3, NULL, &moons));
    assert_ok(spectral_embed_points(ctx, keep(moons, spectral_matrix_free), 2, NULL, &pairs));
    spectral_eigenpairs_free(pairs);
    assert_at_most(strtod(noted("solver_iterations"), NULL), 25);
}

TEST(an_embedding_leaves_out_the_trivial_pair_and_the_strays)
{
    edge_list ring = edges_open(22, 20);
    edges_add_ring(&ring, 0, 20);
    const spectral_eigenpairs *pairs = embedded(edges_to_graph(&ring), 2);
    const spectral_matrix *rows = spectral_eigenpairs_vectors(pairs);
    for (int j = 0; j < 2; j++)
        assert_near(spectral_eigenpairs_values(pairs)[j], 1 - cos(M_PI / 10), 1e-10);
    for (int i = 0; i < 22; i++)
        assert_near(row_product(rows, i, i), i < 20 ? 0.1 : 0, 1e-8);
    assert_true(warned("2 rows are not joined"));

    edge_list one = edges_open(4, 1);
    edges_add(&one, 0, 1, 1);
    for (int64_t dimensions = 1; dimensions < 4; dimensions++)
        assert_true(isfinite(row_product(
            spectral_eigenpairs_vectors(embedded(edges_to_graph(&one), dimensions)), 0, 3)));
    spectral_eigenpairs *none = NULL;
    assert_fails(spectral_embed_graph(ctx, edges_to_graph(&one), 4, NULL, &none),
                 SPECTRAL_ERR_ARGUMENT, "4 dimensions");
    assert_fails(spectral_embed_texts(ctx, topic_documents(9, 3), 0, NULL, &none),
                 SPECTRAL_ERR_ARGUMENT, "at least 1");
}

TEST(the_truncated_svd_keeps_what_a_low_rank_holds)
{
    enum { ROWS = 90, COLUMNS = 200 };
    const double *factors = make_blobs(ROWS, 3, 3, 5);
    const double *axes = make_blobs(COLUMNS, 3, 1, 0);
    double *values = test_array(ROWS * COLUMNS, sizeof *values);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        for (int j = 0; j < 3; j++)
            values[i] += factors[i / COLUMNS * 3 + j] * axes[i % COLUMNS * 3 + j];
    const char *settings = "graph=full sigma=50 keep-graph=yes graph-precision=double";
    use_options(settings);
    const double *exact =
        weights_of(spectral_clustering_graph(cluster_array(ROWS, COLUMNS, values, 3)));
    set_options("svd=8");
    for (int sparse = 0; sparse < 2; sparse++) {
        const spectral_matrix *points =
            (sparse ? sparse_matrix : dense_matrix)(ROWS, COLUMNS, values);
        const spectral_clustering *result = cluster_rows(points, 3);
        assert_string_equal(noted("svd_rank"), "3");
        assert_graph_is(spectral_clustering_graph(result), exact, 1e-9);
    }
}

TEST(kmeans_and_linkages_are_the_plain_ones)
{
    double *values = make_blobs(120, 2, 3, 3);
    for (int i = 0; i < 120; i++)
        values[2 * i] *= 100;
    const spectral_matrix *points = dense_matrix(120, 2, values);
    spectral_kmeans *kmeans = NULL;
    assert_ok(spectral_kmeans_fit(ctx, points, 4, NULL, &kmeans));
    use_options("method=kmeans");
    assert_memory_equal(spectral_clustering_labels(cluster_rows(points, 4)),
                        spectral_kmeans_labels(keep(kmeans, spectral_kmeans_free)),
                        120 * sizeof(int32_t));
    for (spectral_linkage linkage = 1; linkage <= 4; linkage++) {
        int32_t labels[120];
        spectral_dendrogram *tree = NULL;
        assert_ok(spectral_dendrogram_create(ctx, points, linkage, NULL, &tree));
        assert_ok(spectral_dendrogram_cut(ctx, keep(tree, spectral_dendrogram_free), 4, labels));
        use_options((const char *[]){"method=single", "method=complete", "method=average",
                                     "method=ward"}[linkage - 1]);
        assert_memory_equal(spectral_clustering_labels(cluster_rows(points, 4)), labels,
                            sizeof labels);
        set_options("cut-height=30");
        const spectral_clustering *cut = cluster_rows(points, SPECTRAL_AUTO);
        assert_int_equal(spectral_clustering_count(cut), spectral_dendrogram_count_at(tree, 30));
        assert_int_equal(spectral_dendrogram_leaves(spectral_clustering_dendrogram(cut)), 120);
    }
    spectral_clustering *result = NULL;
    assert_fails(spectral_cluster_points(ctx, points, 4, options, &result), SPECTRAL_ERR_ARGUMENT,
                 "not by both");
}

TEST(approximate_methods_follow_the_moons)
{
    const spectral_matrix *moons = dense_matrix(30000, 2, make_moons(30000, 0.05));
    for (int nystrom = 0; nystrom < 2; nystrom++) {
        use_options(nystrom ? "method=nystrom keep-embedding=yes"
                            : "method=kasp keep-embedding=yes");
        const spectral_clustering *result = cluster_rows(moons, 2);
        assert_cyclic(result, 30000, 2);
        assert_int_equal(spectral_matrix_rows(spectral_clustering_embedding(result)), 30000);
        spectral_clustering *none = NULL;
        set_options("representatives=1");
        assert_fails(spectral_cluster_points(ctx, moons, 2, options, &none), SPECTRAL_ERR_ARGUMENT,
                     "too few");
    }
    use_options("method=kmeans");
    assert_int_equal(spectral_clustering_count(cluster_rows(moons, SPECTRAL_AUTO)), 2);
}

TEST(given_distances_are_clustered)
{
    const double *xy = make_blobs(90, 2, 3, 12);
    double *table = test_array(8100, sizeof *table);
    for (int i = 0; i < 8100; i++)
        table[i] = hypot(xy[i / 90 * 2] - xy[i % 90 * 2], xy[i / 90 * 2 + 1] - xy[i % 90 * 2 + 1]);
    const spectral_matrix *distances = dense_matrix(90, 90, table);
    spectral_clustering *result = NULL;
    for (int round = 0; round < 4; round++) {
        use_options(round / 2 ? "method=average scores=yes" : "scores=yes");
        assert_ok(spectral_cluster_distances(ctx, distances, round % 2 ? 3 : SPECTRAL_AUTO, options,
                                             &result));
        assert_cyclic(keep(result, spectral_clustering_free), 90, 3);
        assert_at_least(strtod(noted("silhouette"), NULL), 0.8);
    }
    use_options("method=kmeans");
    assert_fails(spectral_cluster_distances(ctx, distances, 3, options, &result),
                 SPECTRAL_ERR_ARGUMENT, "needs rows with features");
    assert_fails(spectral_cluster_distances(ctx, dense_matrix(90, 2, xy), 3, NULL, &result),
                 SPECTRAL_ERR_ARGUMENT, "square");
    use_options("keep-model=yes");
    assert_fails(spectral_cluster_distances(ctx, distances, 3, options, &result),
                 SPECTRAL_ERR_ARGUMENT, "can have none");
}

TEST(results_keep_no_pointer_to_the_callers_rows)
{
    double *values = make_blobs(200, 2, 2, 5);
    spectral_matrix *view = NULL;
    assert_ok(spectral_matrix_view(ctx, 200, 2, SPECTRAL_FLOAT64, values, 2, 1, &view));
    use_options("keep-graph=yes graph=full graph-form=implicit sigma=2 damping=0.5");
    const spectral_graph *graph =
        spectral_clustering_graph(cluster_rows(keep(view, spectral_matrix_free), 2));
    assert_true(warned("\"damping\" was set, but has no bearing"));
    const double *before = weights_of(graph);
    memset(values, 0, 400 * sizeof *values);
    assert_memory_equal(weights_of(graph), before, 40000 * sizeof *before);
}

typedef struct inputs {
    const spectral_matrix *points;
    const spectral_texts *texts;
    const spectral_graph *graph;
    int64_t k; /* 0 to embed */
} inputs;

static spectral_status run_chain(void *user)
{
    const inputs *in = user;
    spectral_clustering *result = NULL;
    spectral_eigenpairs *pairs = NULL;
    spectral_status status = SPECTRAL_OK;
    if (in->k)
        status = in->points  ? spectral_cluster_points(ctx, in->points, in->k, options, &result)
                 : in->texts ? spectral_cluster_texts(ctx, in->texts, in->k, options, &result)
                             : spectral_cluster_graph(ctx, in->graph, in->k, options, &result);
    else
        status = in->points  ? spectral_embed_points(ctx, in->points, 2, options, &pairs)
                 : in->texts ? spectral_embed_texts(ctx, in->texts, 2, options, &pairs)
                             : spectral_embed_graph(ctx, in->graph, 2, options, &pairs);
    spectral_clustering_free(result);
    spectral_eigenpairs_free(pairs);
    return status;
}

TEST(every_allocation_may_fail)
{
    double *values = make_blobs(100, 2, 3, 12);
    values[0] = 500;
    memcpy(values + 2, values + 4, 2 * sizeof *values);
    edge_list edges = edges_of_communities(60, 2, 6, 0.2);
    edges.vertices++;
    const inputs all = {dense_matrix(100, 2, values), topic_documents(40, 2),
                        edges_to_graph(&edges), 0};
    const char *settings[] = {"keep-model=yes keep-graph=yes scores=yes",
                              "assign=qr svd=2 scaling=standard",
                              "method=kasp keep-model=yes representatives=30",
                              "method=nystrom representatives=30 keep-embedding=yes",
                              "method=kmeans keep-model=yes each-count=yes max-clusters=3",
                              "method=ward keep-model=yes"};
    const int64_t counts[] = {4, 4, 2, 2, 2, 2};
    for (int s = 0; s < 6; s++) {
        use_options(settings[s]);
        fail_each_allocation(run_chain, &(inputs){.points = all.points, .k = counts[s]});
    }
    use_options("keep-model=yes");
    fail_each_allocation(run_chain, &(inputs){.texts = all.texts, .k = 2});
    use_options("");
    for (int round = 0; round < 3; round++) {
        int64_t k = (int64_t[]){SPECTRAL_AUTO, 0, 2}[round];
        fail_each_allocation(run_chain, &(inputs){.points = all.points, .k = k});
        fail_each_allocation(run_chain, &(inputs){.graph = all.graph, .k = k});
    }
    fail_each_allocation(run_chain, &(inputs){.texts = all.texts, .k = 0});
}

/* Modes and angles, a small cluster, many components, and more communities than clusters. */
TEST(every_allocation_of_a_second_look_may_fail)
{
    double *amounts = make_blobs(90, 16, 2, 4);
    for (int64_t i = 0; i < 90 * 16; i++)
        amounts[i] = fabs(amounts[i] + 2) * (double)(5 + i / 16 % 20);
    fail_each_allocation(run_chain,
                         &(inputs){.points = dense_matrix(90, 16, amounts), .k = SPECTRAL_AUTO});

    edge_list edges = edges_of_communities(400, 1, 10, 0);
    edge_list apart = edges_open(405, edges.count + 10);
    for (int64_t e = 0; e < edges.count; e++)
        edges_add(&apart, edges.ends[2 * e], edges.ends[2 * e + 1], 1);
    edges_add_clique(&apart, 400, 5);
    fail_each_allocation(run_chain, &(inputs){.graph = edges_to_graph(&apart), .k = 2});

    edges = edges_open(99, 66);
    for (int64_t path = 0; path < 33; path++)
        edges_add_path(&edges, 3 * path, 3);
    fail_each_allocation(run_chain, &(inputs){.graph = edges_to_graph(&edges), .k = 34});

    edges = edges_of_communities(120, 5, 12, 0.1);
    fail_each_allocation(run_chain, &(inputs){.graph = edges_to_graph(&edges), .k = 2});
}

SUITE(CASE(presets_are_the_textbook_variants), CASE(kamvars_matrix_spans_the_combinatorial_space),
      CASE(kernel_embeddings_invert_their_matrices), CASE(pivoted_qr_needs_no_seed),
      CASE(a_line_is_embedded_in_order), CASE(moons_that_barely_touch_are_embedded_in_few_steps),
      CASE(an_embedding_leaves_out_the_trivial_pair_and_the_strays),
      CASE(the_truncated_svd_keeps_what_a_low_rank_holds),
      CASE(kmeans_and_linkages_are_the_plain_ones), CASE(approximate_methods_follow_the_moons),
      CASE(given_distances_are_clustered), CASE(results_keep_no_pointer_to_the_callers_rows),
      CASE(every_allocation_may_fail), CASE(every_allocation_of_a_second_look_may_fail))
