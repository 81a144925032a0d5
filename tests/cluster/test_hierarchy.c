/* What one fit gives beside its labels, and that the ways to ask for it agree. */
#include "support/clusterings.h"
#include "support/edge_list.h"
#include "support/graphs.h"

#include <stdio.h>

typedef enum input_kind { PLANE, TABLE, WIDE, TEXTS, NETWORK, INPUT_KINDS } input_kind;

typedef struct input {
    const spectral_matrix *points;
    const spectral_texts *texts;
    const spectral_graph *graph;
} input;

/* Each has three clusters that touch. The table has other units, copies and an outlier. */
static input make_input(input_kind kind)
{
    if (kind == TEXTS)
        return (input){.texts = topic_documents(600, 3)};
    if (kind == NETWORK) {
        edge_list edges = edges_of_communities(900, 3, 12, 0.25);
        edges.vertices += 2;
        return (input){.graph = edges_to_graph(&edges)};
    }
    int64_t rows = kind == PLANE ? 30000 : 900;
    int64_t columns = kind == WIDE ? 40 : 3;
    double *values = make_blobs(rows, columns, 3, 6);
    if (kind == TABLE) {
        for (int64_t row = 0; row < rows; row++)
            values[3 * row] *= 1000;
        memcpy(values + 90, values, 90 * sizeof *values);
        values[3 * rows - 1] = 100;
    }
    return (input){.points = dense_matrix(rows, columns, values)};
}

static const spectral_clustering *cluster_input(input from, int64_t k)
{
    return from.points  ? cluster_rows(from.points, k)
           : from.texts ? cluster_documents(from.texts, k)
                        : cluster_network(from.graph, k);
}

static void assert_same_labels(const spectral_clustering *a, const spectral_clustering *b)
{
    assert_memory_equal(spectral_clustering_labels(a), spectral_clustering_labels(b),
                        (size_t)spectral_clustering_rows(a) * sizeof(int32_t));
}

static const int32_t *cut_at(const spectral_clustering *result, int64_t k)
{
    int32_t *labels = test_array(spectral_clustering_rows(result), sizeof *labels);
    assert_ok(spectral_clustering_cut(ctx, result, k, labels));
    return labels;
}

TEST(the_public_stages_give_the_one_calls_labels)
{
    for (input_kind kind = PLANE; kind <= TEXTS; kind++) {
        input from = make_input(kind);
        spectral_features *features = NULL;
        assert_ok(from.points ? spectral_features_from_points(ctx, from.points, NULL, &features)
                              : spectral_features_from_texts(ctx, from.texts, NULL, &features));
        const int32_t *point = spectral_features_row_points(keep(features, spectral_features_free));
        const spectral_graph *graph = graph_of_points(spectral_features_points(features), "");
        for (int64_t k = SPECTRAL_AUTO; k <= 5; k += 3) {
            const spectral_clustering *whole = cluster_input(from, k);
            const int32_t *staged = spectral_clustering_labels(cluster_network(graph, k));
            for (int64_t row = 0; row < spectral_clustering_rows(whole); row++)
                assert_int_equal(staged[point[row]], spectral_clustering_labels(whole)[row]);
        }
    }
}

TEST(setting_the_reported_choices_gives_the_same_labels)
{
    const char *names[] = {"method",    "scaling",        "graph",  "similarity", "neighbors",
                           "laplacian", "regularization", "assign", "weighting"};
    for (input_kind kind = PLANE; kind < INPUT_KINDS; kind++) {
        input from = make_input(kind);
        use_options("");
        const spectral_clustering *chosen = cluster_input(from, SPECTRAL_AUTO);
        assert_int_equal(spectral_clustering_count(chosen), 3);
        char settings[sizeof names / sizeof *names][100] = {{0}};
        for (size_t i = 0; i < sizeof names / sizeof *names; i++)
            if (*noted(names[i]))
                assert_in_range(snprintf(settings[i], 100, "%s=%s", names[i], noted(names[i])), 1,
                                99);
        for (size_t i = 0; i < sizeof names / sizeof *names; i++)
            set_options(settings[i]);
        assert_same_labels(chosen, cluster_input(from, 3));
    }
}

TEST(no_output_option_changes_a_label)
{
    for (input_kind kind = PLANE; kind < INPUT_KINDS; kind++) {
        input from = make_input(kind);
        for (int64_t k = SPECTRAL_AUTO; k <= 5; k += 3) {
            use_options("");
            const spectral_clustering *plain = cluster_input(from, k);
            use_options("keep-embedding=yes keep-graph=yes keep-hierarchy=yes scores=yes");
            set_options(from.graph ? "" : "keep-model=yes");
            assert_same_labels(plain, cluster_input(from, k));
        }
    }
}

TEST(cuts_are_nested_and_pass_through_the_labels)
{
    const int64_t counts[] = {1, 2, 3, 4, 7, 30, 500};
    set_options("keep-hierarchy=yes");
    for (int round = 0; round < 2 * INPUT_KINDS; round++) {
        const spectral_clustering *result =
            cluster_input(make_input(round / 2), round % 2 ? 4 : SPECTRAL_AUTO);
        int64_t rows = spectral_clustering_rows(result);
        assert_memory_equal(cut_at(result, spectral_clustering_count(result)),
                            spectral_clustering_labels(result), (size_t)rows * sizeof(int32_t));
        for (int i = 1; i < 7; i++) {
            const int32_t *coarse = cut_at(result, counts[i - 1]);
            const int32_t *fine = cut_at(result, counts[i]);
            int32_t *parent = test_array(counts[i], sizeof *parent);
            int32_t seen = 0;
            for (int64_t row = 0; row < rows; row++) {
                assert_in_range(fine[row], 0, seen);
                if (fine[row] == seen)
                    parent[seen++] = coarse[row];
                assert_int_equal(parent[fine[row]], coarse[row]);
            }
            assert_int_equal(seen, counts[i]);
        }
    }
}

TEST(a_cut_needs_a_hierarchy_and_a_count_within_it)
{
    int32_t labels[60];
    const double *blobs = make_blobs(60, 2, 2, 10);
    const spectral_clustering *plain = cluster_array(60, 2, blobs, 2);
    assert_int_equal(spectral_clustering_level(plain, 0), 0);
    assert_fails(spectral_clustering_cut(ctx, plain, 2, labels), SPECTRAL_ERR_ARGUMENT,
                 "keep-hierarchy");
    set_options("keep-hierarchy=yes");
    const spectral_clustering *kept = cluster_array(60, 2, blobs, 2);
    assert_fails(spectral_clustering_cut(ctx, kept, 0, labels), SPECTRAL_ERR_ARGUMENT, "k is 0");
    assert_fails(spectral_clustering_cut(ctx, kept, 61, labels), SPECTRAL_ERR_ARGUMENT, "60");
}

/* Three distant groups of four blobs that touch: row i is in blob i % 12 and group i % 3. */
static const spectral_matrix *nested_blobs(void)
{
    double *xy = make_blobs(3600, 2, 1, 0);
    for (int64_t i = 0; i < 3600; i++) {
        lldiv_t place = lldiv(i % 12 / 3, 2);
        xy[2 * i] += (double)(100 * (i % 3) + 6 * place.quot);
        xy[2 * i + 1] += (double)(6 * place.rem);
    }
    return dense_matrix(3600, 2, xy);
}

TEST(levels_show_groups_of_clusters)
{
    set_options("keep-hierarchy=yes");
    const spectral_clustering *result = cluster_rows(nested_blobs(), SPECTRAL_AUTO);
    assert_at_least(cyclic_agreement(spectral_clustering_labels(result), 3600, 12), 0.98);
    assert_near(cyclic_agreement(cut_at(result, 3), 3600, 3), 1, 1e-12);
    int found = 0;
    for (int64_t level = 0; spectral_clustering_level(result, level); level++) {
        int64_t count = spectral_clustering_level(result, level);
        double evidence = spectral_clustering_level_evidence(result, level);
        assert_true(count > spectral_clustering_level(result, level - 1));
        assert_true(count <= 12 ? evidence >= 1 : evidence < 1);
        found += count == 3 || count == 12;
    }
    assert_int_equal(found, 2);
}

TEST(the_resolution_makes_the_count_coarser_or_finer)
{
    const spectral_matrix *points = nested_blobs();
    use_options("resolution=0.25");
    assert_cyclic(cluster_rows(points, SPECTRAL_AUTO), 3600, 3);
    use_options("resolution=3");
    assert_in_range(spectral_clustering_count(cluster_rows(points, SPECTRAL_AUTO)), 26, 50);
    use_options("resolution=0.001");
    assert_int_equal(spectral_clustering_count(cluster_rows(points, SPECTRAL_AUTO)), 1);
}

TEST(a_confidence_is_the_share_of_the_weight_that_stays_in_the_cluster)
{
    edge_list edges = edges_of_communities(300, 3, 10, 0.2);
    edges.vertices++;
    const spectral_graph *graph = edges_to_graph(&edges);
    const double *weights = weights_of(graph);
    set_options("laplacian=normalized");
    const spectral_clustering *result = cluster_network(graph, 3);
    const int32_t *labels = spectral_clustering_labels(result);
    for (int64_t i = 0; i < 300; i++) {
        double inside = 0;
        for (int64_t j = 0; j < 301; j++)
            inside += labels[i] == labels[j] ? weights[301 * i + j] : 0;
        assert_near(spectral_clustering_confidences(result)[i],
                    inside / spectral_graph_degrees(graph)[i], 1e-6);
    }
    assert_near(spectral_clustering_confidences(result)[300], 0, 0);
}

TEST(wrong_labels_have_lower_confidence)
{
    const spectral_clustering *result = cluster_array(4000, 2, make_blobs(4000, 2, 2, 3.5), 2);
    const int32_t *labels = spectral_clustering_labels(result);
    double sums[2] = {0};
    double counts[2] = {0};
    for (int64_t i = 0; i < 4000; i++) {
        sums[labels[i] == i % 2] += spectral_clustering_confidences(result)[i];
        counts[labels[i] == i % 2]++;
    }
    int right = counts[1] > counts[0];
    assert_at_least(sums[right] / counts[right], sums[!right] / counts[!right] + 0.05);
}

TEST(weak_structure_gets_a_warning)
{
    cluster_array(900, 2, make_blobs(900, 2, 3, 12), 3);
    assert_false(warned("chance"));
    cluster_array(900, 2, make_blobs(900, 2, 3, 12), 5);
    assert_true(warned("3 of the 5 clusters"));
    cluster_array(900, 2, make_blobs(900, 2, 1, 0), SPECTRAL_AUTO);
    assert_true(warned("no clusters stand out"));
}

/* No rule does better on overlapping Gaussians than the nearest true centre. */
TEST(overlapping_gaussians_are_cut_where_the_nearest_centre_changes)
{
    enum { SIDE = 5, ROWS = 400 * SIDE * SIDE };
    double *xy = make_blobs(ROWS, 2, 1, 0);
    int32_t *nearest = test_array(ROWS, sizeof *nearest);
    for (int64_t i = 0; i < 2 * ROWS; i++) {
        int64_t place = i % 2 ? i / 2 % SIDE : i / 2 / SIDE % SIDE;
        xy[i] += 4.5 * (double)place;
        nearest[i / 2] =
            SIDE * nearest[i / 2] + (int32_t)fmin(fmax(round(xy[i] / 4.5), 0), SIDE - 1);
    }
    const spectral_clustering *result = cluster_array(ROWS, 2, xy, SPECTRAL_AUTO);
    assert_int_equal(spectral_clustering_count(result), SIDE * SIDE);
    assert_at_least(adjusted_rand(ROWS, nearest, spectral_clustering_labels(result)), 0.98);
}

TEST(gaussians_that_cross_are_counted)
{
    double *xy = make_blobs(1000, 2, 1, 0);
    for (int64_t i = 0; i < 1000; i++)
        xy[2 * i + i % 2] *= 10;
    const spectral_clustering *result = cluster_array(1000, 2, xy, SPECTRAL_AUTO);
    assert_int_equal(spectral_clustering_count(result), 2);
    assert_at_least(cyclic_agreement(spectral_clustering_labels(result), 1000, 2), 0.65);
}

TEST(one_arc_is_not_counted_as_gaussians)
{
    enum { ROWS = 1000 };
    for (int draw = 0; draw < 3; draw++) {
        double *xy = test_array(2 * ROWS, sizeof *xy);
        for (int64_t i = 0; i < ROWS; i++) {
            double angle = M_PI * (double)i / ROWS;
            xy[2 * i] = cos(angle) + 0.1 * normal();
            xy[2 * i + 1] = sin(angle) + 0.1 * normal();
        }
        assert_int_equal(spectral_clustering_count(cluster_array(ROWS, 2, xy, SPECTRAL_AUTO)), 1);
    }
}

TEST(columns_without_spread_do_not_make_moons_gaussian)
{
    enum { ROWS = 1500, COLUMNS = 5 };
    const double *xy = make_moons(ROWS, 0.05);
    double *table = test_array(ROWS * COLUMNS, sizeof *table);
    for (int64_t i = 0; i < ROWS * COLUMNS; i++)
        table[i] = i % COLUMNS < 2 ? xy[i / COLUMNS * 2 + i % COLUMNS] : 1e-6 * normal();
    assert_cyclic(cluster_array(ROWS, COLUMNS, table, 2), ROWS, 2);
}

TEST(a_ring_of_cliques_has_no_resolution_limit)
{
    enum { CLIQUES = 500, SIZE = 6 };
    edge_list edges = edges_open(CLIQUES * SIZE, CLIQUES * SIZE * SIZE);
    for (int64_t clique = 0; clique < CLIQUES; clique++) {
        edges_add_clique(&edges, clique * SIZE, SIZE);
        edges_add(&edges, clique * SIZE, ((clique + 1) * SIZE + 1) % (CLIQUES * SIZE), 1);
    }
    const int32_t *labels =
        spectral_clustering_labels(cluster_network(edges_to_graph(&edges), SPECTRAL_AUTO));
    for (int64_t i = 0; i < CLIQUES * SIZE; i++)
        assert_int_equal(labels[i], i / SIZE);
}

TEST(random_words_have_no_topics)
{
    enum { DOCUMENTS = 1500 };
    char(*lines)[64] = test_array(DOCUMENTS, sizeof *lines);
    const char **strings = test_array(DOCUMENTS, sizeof *strings);
    for (int i = 0; i < DOCUMENTS; i++) {
        for (int word = 0; word < 10; word++)
            assert_int_equal(snprintf(lines[i] + 5 * word, 6, "w%03d ", (int)(uniform() * 800)), 5);
        strings[i] = lines[i];
    }
    assert_cyclic(cluster_documents(texts_of(DOCUMENTS, strings), SPECTRAL_AUTO), DOCUMENTS, 1);
}

TEST(copies_in_a_matrix_of_distances_are_merged)
{
    enum { DISTINCT = 30, ROWS = 20 * DISTINCT };
    const double *xy = make_blobs(DISTINCT, 2, 2, 12);
    double *table = test_array(ROWS * ROWS, sizeof *table);
    for (int i = 0; i < ROWS * ROWS; i++) {
        const double *a = xy + 2 * (i / ROWS % DISTINCT);
        const double *b = xy + 2 * (i % DISTINCT);
        table[i] = hypot(a[0] - b[0], a[1] - b[1]);
    }
    spectral_clustering *result = NULL;
    assert_ok(spectral_cluster_distances(ctx, dense_matrix(ROWS, ROWS, table), 2, NULL, &result));
    assert_cyclic(keep(result, spectral_clustering_free), ROWS, 2);
    assert_string_equal(noted("distinct_rows"), "30");
}

TEST(many_wide_rows_get_the_quick_search)
{
    enum { ROWS = 60000, COLUMNS = 64, BLOBS = 40 };
    const spectral_matrix *points =
        float_matrix(ROWS, COLUMNS, make_blobs(ROWS, COLUMNS, BLOBS, 14));
    assert_cyclic(cluster_rows(points, SPECTRAL_AUTO), ROWS, BLOBS);
    assert_non_null(strstr(noted("neighbor_search"), "8-bit"));
}

SUITE(CASE(the_public_stages_give_the_one_calls_labels),
      CASE(setting_the_reported_choices_gives_the_same_labels),
      CASE(no_output_option_changes_a_label), CASE(cuts_are_nested_and_pass_through_the_labels),
      CASE(a_cut_needs_a_hierarchy_and_a_count_within_it), CASE(levels_show_groups_of_clusters),
      CASE(the_resolution_makes_the_count_coarser_or_finer),
      CASE(a_confidence_is_the_share_of_the_weight_that_stays_in_the_cluster),
      CASE(wrong_labels_have_lower_confidence), CASE(weak_structure_gets_a_warning),
      CASE(overlapping_gaussians_are_cut_where_the_nearest_centre_changes),
      CASE(gaussians_that_cross_are_counted), CASE(one_arc_is_not_counted_as_gaussians),
      CASE(columns_without_spread_do_not_make_moons_gaussian),
      CASE(a_ring_of_cliques_has_no_resolution_limit), CASE(random_words_have_no_topics),
      CASE(copies_in_a_matrix_of_distances_are_merged), CASE(many_wide_rows_get_the_quick_search))
