/* Layouts: what a picture keeps, and what it must not invent. */
#include "support/clusterings.h"
#include "support/edge_list.h"
#include "support/graphs.h"

static spectral_matrix *layout_of_points(const spectral_matrix *points)
{
    spectral_matrix *places = NULL;
    assert_ok(spectral_layout_points(ctx, points, options, &places));
    return keep(places, spectral_matrix_free);
}

static spectral_matrix *layout_of_graph(const spectral_graph *graph)
{
    spectral_matrix *places = NULL;
    assert_ok(spectral_layout_graph(ctx, graph, options, &places));
    return keep(places, spectral_matrix_free);
}

static double *coordinates(const spectral_matrix *places)
{
    assert_int_equal(spectral_matrix_columns(places), 2);
    double *xy = test_array(2 * spectral_matrix_rows(places), sizeof *xy);
    assert_ok(spectral_matrix_read(ctx, places, SPECTRAL_FLOAT64, xy));
    return xy;
}

static double gap(const double *xy, int64_t a, int64_t b)
{
    return hypot(xy[2 * a] - xy[2 * b], xy[2 * a + 1] - xy[2 * b + 1]);
}

/* The share of the places whose nearest one is of the same group, by brute force. Place i is for
 * row `rows[i]`, or for row i. */
static double purity(const spectral_matrix *places, const int32_t *rows, int64_t groups)
{
    const double *xy = coordinates(places);
    int64_t count = spectral_matrix_rows(places);
    int64_t agreeing = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t nearest = i ? 0 : 1;
        double least = INFINITY;
        for (int64_t j = 0; j < count; j++)
            if (j != i && gap(xy, i, j) < least) {
                least = gap(xy, i, j);
                nearest = j;
            }
        agreeing += (rows ? rows[i] - rows[nearest] : i - nearest) % groups == 0;
    }
    return (double)agreeing / (double)count;
}

TEST(groups_that_are_apart_stay_apart)
{
    spectral_matrix *places = layout_of_points(dense_matrix(900, 20, make_blobs(900, 20, 9, 12)));
    assert_near(purity(places, NULL, 9), 1, 0);

    edge_list network = edges_of_communities(2400, 6, 12, 0.1);
    assert_at_least(purity(layout_of_graph(edges_to_graph(&network)), NULL, 6), 0.98);

    assert_ok(spectral_layout_texts(ctx, topic_documents(400, 4), options, &places));
    assert_at_least(purity(keep(places, spectral_matrix_free), NULL, 4), 0.98);

    const spectral_matrix *points = dense_matrix(300, 5, make_blobs(300, 5, 3, 12));
    const spectral_graph *full = graph_of_points(points, "graph=full similarity=gaussian");
    use_options("neighbors=8");
    assert_near(purity(layout_of_graph(full), NULL, 3), 1, 0);
    assert_false(warned("neighbors"));
}

/* Two unit clouds whose centres are 2 apart: the best rule is right for 84% of the rows, and a
 * nearest neighbour for 77%. */
TEST(groups_that_overlap_are_mixed)
{
    enum { ROWS = 1500, COLUMNS = 6 };
    double *values = test_array(ROWS * COLUMNS, sizeof *values);
    for (int64_t i = 0; i < ROWS * COLUMNS; i++)
        values[i] = normal() + (i % (2 * COLUMNS) == 0 ? 2 : 0);
    const spectral_matrix *places = layout_of_points(dense_matrix(ROWS, COLUMNS, values));
    assert_near(purity(places, NULL, 2), 0.76, 0.06);
}

/* A random start would leave it twisted. It is large enough to be contracted first. */
TEST(a_grid_lies_flat)
{
    enum { WIDTH = 60, HEIGHT = 50, STEP = 5 };
    edge_list grid = edges_open(WIDTH * HEIGHT, 2 * WIDTH * HEIGHT);
    for (int64_t row = 0; row < HEIGHT; row++)
        edges_add_path(&grid, row * WIDTH, WIDTH);
    for (int64_t vertex = WIDTH; vertex < WIDTH * HEIGHT; vertex++)
        edges_add(&grid, vertex - WIDTH, vertex, 1);
    const double *xy = coordinates(layout_of_graph(edges_to_graph(&grid)));
    /* Each small triangle has the same orientation. */
    double first = 0;
    for (int64_t a = 0; a < WIDTH * (HEIGHT - STEP); a++) {
        if (a % WIDTH >= WIDTH - STEP)
            continue;
        const double *own = xy + 2 * a;
        const double *right = own + 2 * STEP;
        const double *below = own + 2 * STEP * WIDTH;
        double area =
            (right[0] - own[0]) * (below[1] - own[1]) - (right[1] - own[1]) * (below[0] - own[0]);
        first = a ? first : area;
        assert_true(area * first > 0);
    }
}

TEST(tiny_and_broken_inputs_get_places)
{
    const double values[] = {1, 2, 1, 2, 5, 5, 1, 2, 9, 0};
    for (int64_t rows = 1; rows <= 5; rows++) {
        const double *xy = coordinates(layout_of_points(dense_matrix(rows, 2, values)));
        for (int64_t row = 1; row < rows; row++)
            assert_int_equal(gap(xy, 0, row) == 0, row % 2);
    }
    for (int64_t clique = 0; clique <= 20; clique += 20) {
        edge_list dust = edges_open(200, 400);
        edges_add_clique(&dust, 0, clique);
        const double *xy = coordinates(layout_of_graph(edges_to_graph(&dust)));
        for (int64_t vertex = 1; vertex < 200; vertex++)
            assert_near(gap(xy, 0, vertex), 50, 50 - 1e-9);
    }
    spectral_matrix *places = NULL;
    assert_fails(spectral_layout_points(ctx, dense_matrix(0, 2, values), NULL, &places),
                 SPECTRAL_ERR_DATA, "no rows");
}

TEST(the_thread_count_changes_no_bit_but_the_seed_does)
{
    enum { ROWS = 4000 };
    const spectral_matrix *points = dense_matrix(ROWS, 8, make_blobs(ROWS, 8, 4, 3));
    assert_ok(spectral_context_set_threads(ctx, 1));
    const double *alone = coordinates(layout_of_points(points));
    assert_ok(spectral_context_set_threads(ctx, 3));
    assert_memory_equal(coordinates(layout_of_points(points)), alone, 2 * ROWS * sizeof *alone);
    set_options("seed=1");
    assert_memory_not_equal(coordinates(layout_of_points(points)), alone, 2 * ROWS * sizeof *alone);
}

static void assert_sample_is_pure(const spectral_clustering *result, int64_t sample, int64_t groups)
{
    const spectral_matrix *places = spectral_clustering_layout(result);
    const int32_t *rows = spectral_clustering_layout_rows(result);
    assert_int_equal(spectral_matrix_rows(places), sample);
    for (int64_t i = 1; i < sample; i++)
        assert_in_range(rows[i], rows[i - 1] + 1, spectral_clustering_rows(result) - 1);
    assert_at_least(purity(places, rows, groups), 0.97);
}

TEST(a_clustering_keeps_a_layout_of_a_sample)
{
    const double *values = make_blobs(600, 6, 3, 12);
    assert_null(spectral_clustering_layout(cluster_array(600, 6, values, 3)));
    use_options("keep-layout=yes");
    assert_sample_is_pure(cluster_array(600, 6, values, 3), 600, 3);
    use_options("keep-layout=yes layout-rows=150 method=ward");
    assert_sample_is_pure(cluster_array(600, 6, values, 3), 150, 3);
    use_options("keep-layout=yes layout-rows=150");
    assert_sample_is_pure(cluster_documents(topic_documents(400, 4), 4), 150, 4);

    edge_list edges = edges_of_communities(3000, 3, 16, 0.1);
    const spectral_graph *network = edges_to_graph(&edges);
    for (int whole = 0; whole < 2; whole++) {
        use_options(whole ? "keep-layout=yes layout-rows=600" : "keep-layout=yes layout-rows=150");
        const spectral_clustering *result = cluster_network(network, 3);
        assert_string_equal(noted("layout_of"), whole ? "" : "diffused labels");
        assert_sample_is_pure(result, whole ? 600 : 150, 3);
    }

    const spectral_graph *mesh =
        graph_of_points(dense_matrix(2400, 2, make_blobs(2400, 2, 3, 12)), "");
    use_options("keep-layout=yes layout-rows=150");
    const spectral_clustering *result = cluster_network(mesh, 5);
    assert_string_equal(noted("layout_of"), "");
    assert_sample_is_pure(result, 150, 3);
}

SUITE(CASE(groups_that_are_apart_stay_apart), CASE(groups_that_overlap_are_mixed),
      CASE(a_grid_lies_flat), CASE(tiny_and_broken_inputs_get_places),
      CASE(the_thread_count_changes_no_bit_but_the_seed_does),
      CASE(a_clustering_keeps_a_layout_of_a_sample))
