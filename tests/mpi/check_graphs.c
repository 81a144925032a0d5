#include "shares.h"

TEST(a_planted_graph_agrees_with_the_core)
{
    edge_set edges = planted_edges(6000, 5, 60000, 0.3);
    for (int solves = 0; solves < 2; solves++) {
        if (solves)
            set_options("solver=lobpcg");
        const spectral_clustering *core = core_edges(&edges, 5);
        const spectral_clustering *result = cluster_edges(&edges, 5);
        assert_string_equal(noted("graph_kind"), "network");
        assert_at_least(agreement(result, 6000, spectral_clustering_labels(core)), 0.99);
        assert_at_least(agreement(result, 6000, cyclic_labels(6000, 5)), 0.98);
        assert_true(!solves || ranks == 1 || number_noted(result, "solver_bytes") > 0);
    }
}

/* It has too many edges to be joined, so its cells have members on several ranks. */
TEST(a_large_network_is_contracted_across_the_ranks)
{
    enum { VERTICES = 48000, GROUPS = 60 };
    edge_set edges = planted_edges(VERTICES, GROUPS, 10 * VERTICES, 0.3);
    edges.weights = test_array(edges.count, sizeof(double));
    for (int64_t e = 0; e < edges.count; e++)
        edges.weights[e] = 1 + uniform();
    edges.vertices++;
    first_is_idle = true;
    set_options("keep-hierarchy=yes scores=yes");
    const spectral_clustering *core = core_edges(&edges, SPECTRAL_AUTO);
    const spectral_clustering *result = cluster_edges(&edges, SPECTRAL_AUTO);
    assert_int_equal(spectral_clustering_count(result), GROUPS);
    assert_at_least(agreement(result, VERTICES + 1, spectral_clustering_labels(core)), 0.99);
    assert_near(number_noted(result, "modularity"), number_noted(core, "modularity"), 1e-3);
    assert_near(number_noted(result, "strays"), 1, 0);
    assert_memory_equal(all_cut(result, VERTICES + 1, GROUPS), all_labels(result, VERTICES + 1),
                        (VERTICES + 1) * sizeof(int32_t));
    first_is_idle = false;
}

TEST(the_count_of_communities_is_found_with_an_idle_rank)
{
    edge_set edges = planted_edges(1200, 3, 12000, 0.2);
    first_is_idle = true;
    assert_at_least(agreement(cluster_edges(&edges, SPECTRAL_AUTO), 1200, cyclic_labels(1200, 3)),
                    0.99);
    first_is_idle = false;
}

TEST(repeats_on_different_ranks_make_the_cores_graph)
{
    edge_set edges = planted_edges(300, 3, 9000, 0.2);
    edges.weights = test_array(edges.count, sizeof(double));
    for (int64_t e = 0; e < edges.count; e++)
        edges.weights[e] = uniform();
    const char *settings[] = {"scores=yes tolerance=1e-7", "laplacian=combinatorial",
                              "laplacian=random-walk"};
    for (int i = 0; i < 3; i++) {
        set_options(settings[i]);
        const spectral_clustering *core = core_edges(&edges, 3);
        const spectral_clustering *result = cluster_edges(&edges, 3);
        for (int j = 0; j < 3; j++)
            assert_near(spectral_clustering_eigenvalues(result)[j],
                        spectral_clustering_eigenvalues(core)[j], 1e-8);
        assert_near(number_noted(result, "ncut"), number_noted(core, "ncut"), 1e-9);
    }
}

TEST(specks_and_isolated_vertices_are_strays)
{
    edge_set edges = planted_edges(1000, 2, 10000, 0.1);
    edges.vertices = 1150;
    for (int pair = 0; pair < 50; pair++)
        add_edge(&edges, 1000 + pair, 1149 - pair, 1);
    const spectral_clustering *result = cluster_edges(&edges, 2);
    assert_near(number_noted(result, "strays"), 150, 0);
    assert_near(number_noted(result, "components"), 101, 0);
    assert_near(adjusted_rand(1000, all_labels(result, 1150), cyclic_labels(1000, 2)), 1, 0);
}

TEST(long_rings_in_random_order_are_told_apart)
{
    enum { RINGS = 30, VERTICES = RINGS * 200 };
    edge_set edges = open_edges(VERTICES, VERTICES + RINGS, true);
    int32_t *name = test_array(VERTICES, sizeof *name);
    int32_t *truth = test_array(VERTICES, sizeof *truth);
    for (int32_t i = 0; i < VERTICES; i++) {
        int32_t other = (int32_t)(uniform() * (i + 1));
        name[i] = name[other];
        name[other] = i;
    }
    for (int i = 0; i < VERTICES; i++) {
        truth[name[i]] = i % RINGS;
        add_edge(&edges, name[i], name[(i + RINGS) % VERTICES], 1);
    }
    for (int i = 1; i < RINGS; i++)
        add_edge(&edges, name[i - 1], name[i], 1e-12);
    assert_near(agreement(cluster_edges(&edges, RINGS), VERTICES, truth), 1, 0);
}

/* Local moving finds only groups of chance among so few edges a vertex. */
TEST(a_large_sparse_network_gets_its_count_from_eigenvectors)
{
    enum { VERTICES = 90000 };
    edge_set edges = planted_edges(VERTICES, 3, 3 * VERTICES, 0.3);
    const spectral_clustering *core = core_edges(&edges, SPECTRAL_AUTO);
    const int32_t *truth = cyclic_labels(VERTICES, 3);
    double wanted = adjusted_rand(VERTICES, spectral_clustering_labels(core), truth);
    const spectral_clustering *result = cluster_edges(&edges, SPECTRAL_AUTO);
    assert_int_equal(spectral_clustering_count(result), 3);
    assert_at_least(agreement(result, VERTICES, truth), wanted - 0.01);
}

TEST(a_large_network_is_filtered_to_the_cores_eigenvalues)
{
    enum { VERTICES = 30000 };
    edge_set edges = planted_edges(VERTICES, 4, 10 * VERTICES, 0.4);
    first_is_idle = true;
    set_options("regularization=0.25");
    const spectral_clustering *core = core_edges(&edges, 4);
    const spectral_clustering *result = cluster_edges(&edges, 4);
    assert_string_equal(noted("solver"), "filtered");
    for (int j = 0; j < 4; j++)
        assert_near(spectral_clustering_eigenvalues(result)[j],
                    spectral_clustering_eigenvalues(core)[j], 1e-3);
    assert_at_least(agreement(result, VERTICES, spectral_clustering_labels(core)), 0.99);
    first_is_idle = false;
}

/* It has too many edges to be joined, and most of them cross between the ranks. */
TEST(a_large_mesh_in_scattered_order_is_cut_at_its_neck)
{
    enum { SIDE = 270, HALF = SIDE * SIDE, VERTICES = 2 * HALF, STEP = 7919 };
    edge_set edges = open_edges(VERTICES, 2 * VERTICES + 1, false);
    int32_t *halves = test_array(VERTICES, sizeof *halves);
    for (int64_t i = 0; i < VERTICES; i++) {
        halves[i * STEP % VERTICES] = i >= HALF;
        if ((i + 1) % SIDE)
            add_edge(&edges, i * STEP % VERTICES, (i + 1) * STEP % VERTICES, 1);
        if (i % HALF + SIDE < HALF)
            add_edge(&edges, i * STEP % VERTICES, (i + SIDE) * STEP % VERTICES, 1);
    }
    add_edge(&edges, 0, (int64_t)HALF * STEP % VERTICES, 1);
    assert_at_least(agreement(cluster_edges(&edges, SPECTRAL_AUTO), VERTICES, halves), 0.999);
    assert_string_equal(noted("graph_kind"), "mesh");
}

TEST(a_torus_keeps_its_repeated_eigenvalues)
{
    enum { SIDE = 40 };
    edge_set edges = open_edges(SIDE * SIDE, 2 * SIDE * SIDE, false);
    for (int i = 0; i < SIDE * SIDE; i++) {
        add_edge(&edges, i, i - i % SIDE + (i + 1) % SIDE, 1);
        add_edge(&edges, i, (i + SIDE) % (SIDE * SIDE), 1);
    }
    set_options("solver=lobpcg");
    const double *values = spectral_clustering_eigenvalues(cluster_edges(&edges, 9));
    assert_string_equal(noted("preconditioner"), "gamg");
    double first = (1 - cos(2 * M_PI / SIDE)) / 2;
    for (int j = 0; j < 9; j++)
        assert_near(values[j], ceil(j / 4.0) * first, 1e-4 * first);
}

TEST(a_long_path_is_cut_in_the_middle)
{
    enum { VERTICES = 10000 };
    edge_set edges = open_edges(VERTICES, VERTICES, false);
    int32_t *halves = test_array(VERTICES, sizeof *halves);
    for (int i = 1; i < VERTICES; i++) {
        add_edge(&edges, i - 1, i, 1);
        halves[i] = i >= VERTICES / 2;
    }
    set_options("vectors=2");
    const spectral_clustering *result = cluster_edges(&edges, 2);
    assert_at_least(agreement(result, VERTICES, halves), 0.97);
    assert_near(spectral_clustering_eigenvalues(result)[1], 1 - cos(M_PI / (VERTICES - 1)), 1e-11);
    assert_false(warned("converge"));
}

/* Weak shortcuts make every ball grow fast, but leave the path's tiny eigenvalues. */
TEST(a_mesh_in_disguise_gets_multigrid)
{
    enum { VERTICES = 6000 };
    edge_set edges = open_edges(VERTICES, 3 * VERTICES, true);
    int32_t *halves = test_array(VERTICES, sizeof *halves);
    for (int i = 1; i < VERTICES; i++) {
        add_edge(&edges, i - 1, i, 1);
        add_edge(&edges, i, (int64_t)(uniform() * VERTICES), 1e-8);
        add_edge(&edges, i, (int64_t)(uniform() * VERTICES), 1e-8);
        halves[i] = i >= VERTICES / 2;
    }
    set_options("laplacian=normalized vectors=2 refine=no");
    assert_at_least(agreement(cluster_edges(&edges, 2), VERTICES, halves), 0.9);
    assert_string_equal(noted("preconditioner"), "gamg");
    assert_false(warned("converge"));
}

/* So few distinct eigenvalues leave a block solver without new directions. */
TEST(cliques_stars_and_bipartite_graphs_work)
{
    edge_set clique = open_edges(200, 20000, false);
    edge_set star = open_edges(500, 500, false);
    edge_set sides = open_edges(200, 5001, true);
    for (int a = 0; a < 200; a++)
        for (int b = 0; b < a; b++) {
            add_edge(&clique, a, b, 1);
            if (a % 2 == b % 2 && a >= 100 && b < 100)
                add_edge(&sides, a, b, 1);
        }
    add_edge(&sides, 0, 1, 0.01);
    for (int leaf = 1; leaf < 500; leaf++)
        add_edge(&star, 0, leaf, 1);
    all_labels(cluster_edges(&clique, 3), 200);
    all_labels(cluster_edges(&star, 3), 500);
    assert_near(agreement(cluster_edges(&sides, 2), 200, cyclic_labels(200, 2)), 1, 0);
    edge_set none = open_edges(5, 1, false);
    assert_int_equal(spectral_clustering_count(cluster_edges(&none, 2)), 2);
}

TEST(a_solver_out_of_iterations_says_so)
{
    edge_set edges = planted_edges(1000, 4, 8000, 0.3);
    spectral_clustering *result = NULL;
    set_options("solver-iterations=2");
    cluster_edges(&edges, 4);
    assert_true(warned("did not converge in 2 iterations"));
    set_options("tolerance=1e-9");
    assert_fails(try_edges(&edges, 4, &result), SPECTRAL_ERR_CONVERGENCE, "did not converge");
}

void check_graphs(void)
{
    RUN_CASES(CASE(a_planted_graph_agrees_with_the_core),
              CASE(a_large_sparse_network_gets_its_count_from_eigenvectors),
              CASE(a_large_network_is_filtered_to_the_cores_eigenvalues),
              CASE(a_large_network_is_contracted_across_the_ranks),
              CASE(a_large_mesh_in_scattered_order_is_cut_at_its_neck),
              CASE(the_count_of_communities_is_found_with_an_idle_rank),
              CASE(repeats_on_different_ranks_make_the_cores_graph),
              CASE(specks_and_isolated_vertices_are_strays),
              CASE(long_rings_in_random_order_are_told_apart),
              CASE(a_torus_keeps_its_repeated_eigenvalues), CASE(a_long_path_is_cut_in_the_middle),
              CASE(a_mesh_in_disguise_gets_multigrid),
              CASE(cliques_stars_and_bipartite_graphs_work),
              CASE(a_solver_out_of_iterations_says_so));
}
