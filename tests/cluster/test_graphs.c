/* Graphs and documents, with the default options. */
#include "support/clusterings.h"
#include "support/edge_list.h"
#include "support/graphs.h"

static edge_list with_room(edge_list edges, int64_t vertices, int64_t more)
{
    edge_list larger = edges_open(edges.vertices + vertices, edges.count + more);
    for (int64_t e = 0; e < edges.count; e++)
        edges_add(&larger, edges.ends[2 * e], edges.ends[2 * e + 1], edges.weights[e]);
    return larger;
}

static void assert_runs(const spectral_clustering *result, int64_t length)
{
    for (int64_t i = 0; i < spectral_clustering_rows(result); i++)
        assert_int_equal(spectral_clustering_labels(result)[i], i / length);
}

TEST(three_components_are_three_clusters)
{
    const double weights[5][5] = {
        {1, 0.5}, {0.5, 1}, {0, 0, 1}, {0, 0, 0, 1, 0.25}, {0, 0, 0, 0.25, 1}};
    const spectral_graph *graph = graph_of_weights(dense_matrix(5, 5, (const double *)weights), "");
    const char *settings[] = {"", "preset=csc.b", "preset=nsc.ur", "assign=qr"};
    for (int s = 0; s < 4; s++) {
        use_options(settings[s]);
        assert_memory_equal(spectral_clustering_labels(cluster_network(graph, 3)),
                            ((int32_t[]){0, 0, 1, 2, 2}), 5 * sizeof(int32_t));
    }
}

TEST(specks_are_strays)
{
    edge_list edges = with_room(edges_of_communities(600, 2, 12, 0.1), 150, 50);
    for (int64_t pair = 0; pair < 50; pair++)
        edges_add(&edges, 600 + 2 * pair, 601 + 2 * pair, 1);
    for (int64_t k = SPECTRAL_AUTO; k <= 2; k += 3) {
        const spectral_clustering *result = cluster_network(edges_to_graph(&edges), k);
        assert_cyclic(result, 600, 2);
        assert_int_equal(count_flags(spectral_clustering_strays(result), 600), 0);
        assert_int_equal(count_flags(spectral_clustering_strays(result) + 600, 150), 150);
        assert_string_equal(noted("strays"), "150");
    }
}

TEST(dangling_chains_take_no_cluster)
{
    edge_list edges = with_room(edges_of_communities(2000, 2, 14, 0.3), 200, 200);
    for (int64_t chain = 0; chain < 5; chain++) {
        edges_add_path(&edges, 2000 + 40 * chain, 40);
        edges_add(&edges, chain, 2000 + 40 * chain, 1);
    }
    const spectral_clustering *result = cluster_network(edges_to_graph(&edges), 2);
    assert_at_least(cyclic_agreement(spectral_clustering_labels(result), 2000, 2), 0.98);
    assert_string_equal(noted("graph_kind"), "network");
}

TEST(refinement_improves_noisy_communities)
{
    edge_list edges = edges_of_communities(3000, 6, 9, 0.55);
    const spectral_graph *graph = edges_to_graph(&edges);
    set_options("regularization=0.1");
    double refined =
        cyclic_agreement(spectral_clustering_labels(cluster_network(graph, 6)), 3000, 6);
    set_options("refine=no");
    double plain = cyclic_agreement(spectral_clustering_labels(cluster_network(graph, 6)), 3000, 6);
    assert_at_least(plain, 0.7);
    assert_at_least(refined, plain + 0.01);
}

/* Two loose communities, and three tight ones whose vectors come first. */
TEST(tight_communities_do_not_hide_the_large_ones)
{
    edge_list edges = with_room(edges_of_communities(1200, 2, 12, 0.3), 120, 2400);
    for (int64_t clique = 0; clique < 3; clique++) {
        edges_add_clique(&edges, 1200 + 40 * clique, 40);
        for (int64_t i = 0; i < 20; i++)
            edges_add(&edges, 1200 + 40 * clique + i, 2 * (20 * clique + i) + clique % 2, 1);
    }
    const spectral_clustering *result = cluster_network(edges_to_graph(&edges), 2);
    assert_at_least(cyclic_agreement(spectral_clustering_labels(result), 1200, 2), 0.8);
}

TEST(a_mesh_is_not_regularized)
{
    const spectral_matrix *moons = dense_matrix(5000, 2, make_moons(5000, 0.09));
    const spectral_graph *graph = graph_of_points(moons, "neighbors=10 similarity=constant");
    assert_int_equal(spectral_graph_component_count(graph), 1);
    use_options("");
    const int32_t *labels = spectral_clustering_labels(cluster_network(graph, 2));
    assert_at_least(cyclic_agreement(labels, 5000, 2), 0.97);
    assert_string_equal(noted("graph_kind"), "mesh");
}

TEST(moons_are_found_in_a_list_of_their_neighbors)
{
    enum { N = 5000, NEIGHBORS = 10 };
    spectral_neighbors *lists = NULL;
    set_options("neighbors=10");
    assert_ok(spectral_neighbors_find(ctx, dense_matrix(N, 2, make_moons(N, 0.06)), NULL,
                                      SPECTRAL_METRIC_EUCLIDEAN, options, &lists));
    edge_list edges = edges_open(N, N * NEIGHBORS + 1);
    for (int64_t e = 0; e < (int64_t)N * NEIGHBORS; e++)
        edges_add(&edges, e / NEIGHBORS, spectral_neighbors_indices(lists, 0)[e], 1);
    spectral_neighbors_free(lists);
    use_options("");
    assert_cyclic(cluster_network(edges_to_graph(&edges), 2), N, 2);
    edges_add(&edges, 0, 1, 1);
    assert_cyclic(cluster_network(edges_to_graph(&edges), 2), N, 2);
}

TEST(bipartite_copies_are_not_cut_into_sides)
{
    edge_list edges = edges_open(40, 201);
    for (int64_t e = 0; e < 200; e++)
        edges_add(&edges, e / 100 * 20 + e % 10, e / 100 * 20 + 10 + e / 10 % 10, 1);
    edges_add(&edges, 0, 20, 0.01);
    assert_runs(cluster_network(edges_to_graph(&edges), 2), 20);
}

TEST(rings_on_threads_fall_apart)
{
    for (int exponent = -12; exponent <= -3; exponent += 3) {
        edge_list edges = edges_open(6000, 6030);
        for (int64_t ring = 0; ring < 30; ring++) {
            edges_add_ring(&edges, 200 * ring, 200);
            if (ring)
                edges_add(&edges, 200 * ring - 100, 200 * ring, pow(10, exponent));
        }
        assert_runs(cluster_network(edges_to_graph(&edges), 30), 200);
        assert_at_most(strtod(noted("solver_products"), NULL), 300);
    }
}

TEST(clusters_go_to_the_components_that_have_them)
{
    edge_list edges = edges_open(100, 1000);
    for (int64_t clique = 0; clique < 5; clique++)
        edges_add_clique(&edges, 20 * clique, 20);
    edges_add(&edges, 20, 40, 1);
    edges_add(&edges, 41, 60, 1);
    const spectral_graph *graph = edges_to_graph(&edges);
    assert_runs(cluster_network(graph, 5), 20);
    assert_runs(cluster_network(graph, SPECTRAL_AUTO), 20);
    const int64_t *sizes = spectral_clustering_sizes(cluster_network(graph, 2));
    assert_true(warned("arbitrary") && sizes[0] == 40 && sizes[1] == 60);
}

TEST(many_components_need_little_memory)
{
    enum { CLIQUES = 600 };
    edge_list edges = edges_open(6 * CLIQUES, 16 * CLIQUES);
    for (int64_t clique = 0; clique < CLIQUES; clique++) {
        edges_add_clique(&edges, 6 * clique, 6);
        if (clique % 20 > 16 || clique % 20 == 5)
            edges_add(&edges, 6 * clique - 1, 6 * clique, 1);
    }
    const spectral_graph *graph = edges_to_graph(&edges);
    assert_ok(spectral_context_set_memory_limit(ctx, 6 << 20));
    assert_runs(cluster_network(graph, CLIQUES), 6);
    for (int64_t k = 2 * CLIQUES; k <= 6 * CLIQUES; k += 2 * CLIQUES)
        assert_int_equal(spectral_clustering_count(cluster_network(graph, k)), k);
}

TEST(a_solve_that_falls_short_gives_one_warning)
{
    enum { LINES = 40, LENGTH = 300 };
    edge_list edges = edges_open(LINES * LENGTH, LINES * LENGTH);
    for (int64_t line = 0; line < LINES; line++)
        edges_add_path(&edges, line * LENGTH, LENGTH);
    const spectral_graph *graph = edges_to_graph(&edges);
    set_options("solver=filtered solver-iterations=1");
    const spectral_notes *notes = spectral_clustering_notes(cluster_network(graph, 2 * LINES));
    assert_true(warned("did not converge"));
    int warnings = 0;
    for (int64_t i = 0; i < spectral_notes_count(notes); i++)
        warnings += strstr(spectral_notes_text(notes, i), "did not converge") != NULL;
    assert_int_equal(warnings, 1);
}

TEST(a_small_community_counts_where_the_rest_has_one_too_few)
{
    for (int threads = 0; threads <= 4; threads += 4) {
        edge_list edges = with_room(edges_of_communities(4000, 2, 14, 0.2), 20, 200);
        edges_add_clique(&edges, 4000, 20);
        for (int64_t i = 0; i < threads; i++)
            edges_add(&edges, i, 4000 + i, 1);
        const spectral_clustering *result = cluster_network(edges_to_graph(&edges), 3);
        assert_int_equal(spectral_clustering_sizes(result)[2], 20);
        assert_at_least(cyclic_agreement(spectral_clustering_labels(result), 4000, 2), 0.98);
    }
}

TEST(tiny_graphs_of_any_shape_get_k_clusters)
{
    for (int64_t n = 1; n <= 6; n++)
        for (int64_t joined = 1; joined <= n; joined++) {
            edge_list edges = edges_open(n, 15);
            (joined % 2 ? edges_add_clique : edges_add_path)(&edges, 0, joined);
            const spectral_graph *graph = edges_to_graph(&edges);
            for (int64_t k = 1; k <= n; k++)
                assert_int_equal(spectral_clustering_count(cluster_network(graph, k)), k);
            cluster_network(graph, SPECTRAL_AUTO);
        }
}

TEST(scores_are_those_of_the_labels)
{
    edge_list edges = edges_of_communities(300, 3, 10, 0.2);
    const spectral_graph *graph = edges_to_graph(&edges);
    set_options("scores=yes keep-graph=yes");
    const spectral_clustering *result = cluster_network(graph, 3);
    const spectral_notes *notes = spectral_clustering_notes(result);
    double modularity = 0;
    assert_ok(spectral_graph_score(ctx, graph, spectral_clustering_labels(result),
                                   SPECTRAL_CUT_MODULARITY, &modularity));
    assert_near(spectral_notes_number(notes, spectral_notes_find(notes, "modularity")), modularity,
                1e-12);
    assert_ptr_equal(spectral_clustering_graph(result), graph);
    assert_int_equal(spectral_clustering_row_vertices(result)[299], 299);
}

TEST(topics_are_found_in_documents)
{
    const spectral_texts *texts = topic_documents(900, 3);
    assert_cyclic(cluster_documents(texts, 3), 900, 3);
    assert_string_equal(noted("graph_form"), "factored");
    assert_cyclic(cluster_documents(texts, SPECTRAL_AUTO), 900, 3);
    const char *settings[] = {"svd=3",
                              "method=kmeans",
                              "method=kasp representatives=90",
                              "method=nystrom representatives=400",
                              "method=ward",
                              "graph=knn"};
    for (int s = 0; s < 6; s++) {
        use_options(settings[s]);
        const int32_t *labels = spectral_clustering_labels(cluster_documents(texts, 3));
        assert_at_least(cyclic_agreement(labels, 900, 3), strstr(settings[s], "ward") ? 0.8 : 0.9);
    }
    assert_false(warned("no bearing"));
}

TEST(a_neighbor_graph_of_documents_weighs_rare_words_less)
{
    const char *strings[] = {"a b", "a c", "a b", "d e", "d e", "d f"};
    for (int sparse = 0; sparse < 2; sparse++) {
        use_options(sparse ? "graph=knn keep-graph=yes" : "idf-power=2 keep-graph=yes");
        const spectral_clustering *result = cluster_documents(texts_of(6, strings), 2);
        const spectral_graph *graph = spectral_clustering_graph(result);
        double power = sparse ? 0.5 : 2;
        double a = pow(log(7.0 / 4), power);
        double cosine =
            a * a / hypot(a, pow(log(7.0 / 3), power)) / hypot(a, pow(log(7.0 / 2), power));
        const int32_t *vertex = spectral_clustering_row_vertices(result);
        /* The first document stands for two. */
        assert_near(weights_of(graph)[vertex[0] * spectral_graph_vertices(graph) + vertex[1]],
                    2 * cosine, 1e-6);
    }
}

TEST(presets_take_the_plain_cosine_of_term_counts)
{
    const char *strings[] = {"a a b", "a b b", "b c", "c d"};
    use_options("preset=nsc.ur keep-graph=yes");
    const double *weights =
        weights_of(spectral_clustering_graph(cluster_documents(texts_of(4, strings), 2)));
    assert_near(weights[1], 0.8, 1e-6);
    assert_near(weights[2], 1 / sqrt(10), 1e-6);

    /* The best fit of rank 1 makes all rows parallel. */
    set_options("preset=nsc.ursvd svd=1");
    weights = weights_of(spectral_clustering_graph(cluster_documents(texts_of(4, strings), 2)));
    assert_near(weights[3], 1, 1e-6);
}

TEST(odd_documents_get_labels)
{
    const char *strings[] = {"red apple", "fast car", "green apple", "old car", "red apple",
                             "car wash",  "",         "zebra"};
    const spectral_clustering *result = cluster_documents(texts_of(8, strings), 2);
    assert_cyclic(result, 6, 2);
    assert_int_equal(count_flags(spectral_clustering_strays(result) + 6, 2), 2);

    spectral_clustering *none = NULL;
    assert_fails(spectral_cluster_texts(ctx, texts_of(1, strings + 6), 1, NULL, &none),
                 SPECTRAL_ERR_DATA, "no document has a term");
}

TEST(wide_sparse_rows_stay_sparse)
{
    enum { ROWS = 5000, COLUMNS = 20000, EACH = 20 };
    int32_t *starts = test_array(ROWS + 1, sizeof *starts);
    int32_t *columns = test_array(ROWS * EACH, sizeof *columns);
    float *values = test_array(ROWS * EACH, sizeof *values);
    for (int32_t i = 0; i < ROWS * EACH; i++) {
        starts[i / EACH + 1] = i + 1;
        columns[i] = i % 2 ? (int32_t)(uniform() * COLUMNS)
                           : i / EACH % 4 * 300 + (int32_t)(uniform() * 300);
        values[i] = 1;
    }
    spectral_matrix *points = NULL;
    assert_ok(spectral_matrix_create_csr(ctx, ROWS, COLUMNS, SPECTRAL_INT32, starts, columns,
                                         SPECTRAL_FLOAT32, values, &points));
    keep(points, spectral_matrix_free);
    assert_ok(spectral_context_set_memory_limit(ctx, 40 << 20));
    assert_cyclic(cluster_rows(points, 4), ROWS, 4);
    set_options("svd=10");
    assert_cyclic(cluster_rows(points, 4), ROWS, 4);
}

SUITE(CASE(three_components_are_three_clusters), CASE(specks_are_strays),
      CASE(dangling_chains_take_no_cluster), CASE(refinement_improves_noisy_communities),
      CASE(tight_communities_do_not_hide_the_large_ones), CASE(a_mesh_is_not_regularized),
      CASE(moons_are_found_in_a_list_of_their_neighbors),
      CASE(bipartite_copies_are_not_cut_into_sides), CASE(rings_on_threads_fall_apart),
      CASE(clusters_go_to_the_components_that_have_them), CASE(many_components_need_little_memory),
      CASE(a_solve_that_falls_short_gives_one_warning),
      CASE(a_small_community_counts_where_the_rest_has_one_too_few),
      CASE(tiny_graphs_of_any_shape_get_k_clusters), CASE(scores_are_those_of_the_labels),
      CASE(topics_are_found_in_documents),
      CASE(a_neighbor_graph_of_documents_weighs_rare_words_less),
      CASE(presets_take_the_plain_cosine_of_term_counts), CASE(odd_documents_get_labels),
      CASE(wide_sparse_rows_stay_sparse))
