#include "support/corpus.h"
#include "support/edge_list.h"

enum { CLRL = 1, CLSSAL, CLMXL, NLL, CALIBRATED, CENTROID };
typedef enum shape { TREE, RING, HUBS, RANDOM, CLIQUE, EDGELESS, VERTEX } shape;

static void add_shape(edge_list *edges, shape kind, int64_t first, int64_t n)
{
    if (kind == RING)
        edges_add_ring(edges, first, n);
    if (kind == CLIQUE)
        edges_add_clique(edges, first, n);
    for (int64_t v = 1; v < n && kind <= RANDOM; v++) {
        const double place = kind == HUBS ? pow(uniform(), 4) : uniform();
        if (kind != RING || v == n / 2)
            edges_add(edges, first + v, first + (int64_t)(place * (double)v), 1);
        if (kind == RANDOM)
            edges_add(edges, first + v, first + (int64_t)(uniform() * (double)n), 1);
    }
}

/* Graph i has the shape i % kinds of the list, and 12 to 27 vertices. */
static spectral_groups *graphs_of(int64_t count, int kinds, const shape *shapes)
{
    edge_list edges = edges_open(0, 60 * count + 400 * (count < 100 ? count : 0));
    int32_t *membership = test_array(28 * count, sizeof *membership);
    for (int32_t i = 0; i < count; i++) {
        const int64_t n = shapes[i % kinds] == VERTEX ? 1 : 12 + (int64_t)(16 * uniform());
        edges.vertices += n;
        add_shape(&edges, shapes[i % kinds], edges.vertices - n, n);
        for (int64_t v = edges.vertices - n; v < edges.vertices; v++)
            membership[v] = i;
    }
    edges.weights = NULL;
    spectral_groups *groups = NULL;
    assert_ok(
        spectral_groups_from_vertices(ctx, edges_to_graph(&edges), membership, NULL, &groups));
    return keep(groups, spectral_groups_free);
}

static spectral_groups *with_labels(const spectral_groups *graphs, const int32_t *labels)
{
    spectral_groups *labelled = NULL;
    assert_ok(spectral_groups_with_labels(ctx, graphs, labels, NULL, &labelled));
    return keep(labelled, spectral_groups_free);
}

static spectral_groups *classes_of(int64_t count, int kinds, const shape *shapes)
{
    return with_labels(graphs_of(count, kinds, shapes), cyclic_labels(count, kinds));
}

static spectral_verdicts *verdicts_by(int32_t method, const spectral_classifier *classifier,
                                      const spectral_groups *groups)
{
    assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_CLASSIFIER, method));
    spectral_verdicts *verdicts = verdicts_on(classifier, groups);
    set_options("classifier=auto");
    return verdicts;
}

static spectral_evaluation *evaluated(const spectral_groups *classes)
{
    spectral_evaluation *scores = NULL;
    assert_ok(spectral_classifier_evaluate(ctx, classes, options, &scores));
    return keep(scores, spectral_evaluation_free);
}

static const shape FOUR[] = {TREE, RING, HUBS, RANDOM};

TEST(every_method_learns_from_many_graphs_and_the_trial_foretells_its_error)
{
    const spectral_classifier *classifier = trained_on(classes_of(400, 4, FOUR));
    const spectral_groups *graphs = graphs_of(800, 4, FOUR);
    assert_int_equal(spectral_classifier_graph_count(classifier), 400);
    for (int32_t method = CLRL; method <= CENTROID; method++) {
        const spectral_verdicts *verdicts = verdicts_by(method, classifier, graphs);
        const double error = cyclic_error(verdicts, 4);
        assert_at_most(error, method >= CALIBRATED ? 0.08 : 0.5);
        assert_near(spectral_classifier_trial_error(classifier, method, 1), error,
                    0.02 + error / 4);
        double confidence = 0;
        for (int i = 0; i < 800; i++)
            confidence += spectral_verdicts_probabilities(
                              verdicts)[4 * i + spectral_verdicts_nearest(verdicts)[i]] /
                          800;
        assert_near(confidence, 1 - error, 0.1);
    }
    assert_same_verdicts(verdicts_on(classifier, graphs),
                         verdicts_by(CALIBRATED, classifier, graphs), 4);
}

static double curve_area(const spectral_curve *curve)
{
    const double *x = spectral_curve_positions(curve), *y = spectral_curve_values(curve);
    double area = 0;
    for (int64_t i = 1; i < spectral_curve_count(curve); i++)
        area += (x[i] - x[i - 1]) * (y[i] + y[i - 1]) / 2;
    return area;
}

TEST(a_class_has_the_mean_curve_of_its_graphs)
{
    const spectral_groups *graphs = graphs_of(6, 4, FOUR);
    const spectral_classifier *classifier =
        trained_on(with_labels(graphs, (int32_t[]){0, 0, 0, 0, 1, -1}));
    for (int32_t method = CLRL; method <= NLL; method++) {
        spectral_curve *curves[2];
        for (int c = 0; c < 2; c++) {
            assert_ok(spectral_classifier_curve(ctx, classifier, c, method, &curves[c]));
            keep(curves[c], spectral_curve_free);
        }
        double area = 0, top = 0;
        for (int i = 0; i < 4; i++) {
            area += curve_area(curve_of(graphs, i, method)) / 4;
            top += spectral_curve_values(curve_of(graphs, i, method))[0] / 4;
        }
        assert_near(curve_area(curves[0]), area, 1e-4);
        assert_near(spectral_curve_values(curves[0])[0], top, 1e-14);
        assert_near(distance_between(curves[1], curve_of(graphs, 4, method)), 0, 1e-14);
        const double *distances =
            spectral_verdicts_distances(verdicts_by(method, classifier, graphs));
        assert_near(distances[2 * 5], distance_between(curves[0], curve_of(graphs, 5, method)),
                    1e-13);
    }
}

/* Each class is one graph, many times. Then K is a constant in each block, and a class's mean score
 * must be 1 but for the ridge. The second size has more graphs than the kernel has centres. */
TEST(copies_of_graphs_are_fitted_by_both_solvers)
{
    enum { MOST = 4200 };
    edge_list ring = edges_open(5, 5), path = edges_open(5, 5);
    edges_add_ring(&ring, 0, 5);
    edges_add_path(&path, 0, 5);
    const spectral_graph *two[] = {edges_to_graph(&ring), edges_to_graph(&path)};
    const spectral_graph **copies = test_array(MOST, sizeof(void *));
    for (int i = 0; i < MOST; i++)
        copies[i] = two[i % 2];
    set_options("classifier=calibrated");
    for (int64_t count = 100; count <= MOST; count += MOST - 100) {
        const spectral_groups *classes =
            with_labels(graph_groups(count, copies), cyclic_labels(count, 2));
        const spectral_verdicts *verdicts = verdicts_on(trained_on(classes), graph_groups(2, two));
        /* The two graphs are √2 apart. K has the eigenvalues count/2 (2 ± between) on the sum and
         * the difference of the indicators, and each keeps all but ridge / (eigenvalue + ridge). */
        const double between = 1 + exp(-sqrt(2)), half = (double)count / 2, ridge = 0.1;
        const double lost =
            hypot(ridge / (half * (2 + between) + ridge), ridge / (half * (2 - between) + ridge)) /
            sqrt(2);
        assert_near(spectral_verdicts_distances(verdicts)[0], lost, 0.01 * lost);
        assert_near(spectral_verdicts_distances(verdicts)[3], lost, 0.01 * lost);
    }
}

TEST(single_vertices_edgeless_graphs_and_classes_of_one_get_answers)
{
    static const shape odd[] = {VERTEX, EDGELESS, RING, CLIQUE};
    const spectral_groups *graphs = graphs_of(12, 4, odd);
    const spectral_groups *classes =
        with_labels(graphs, (int32_t[]){0, 1, 2, 3, 0, 1, 2, -1, 0, 1, 2, -1});
    const spectral_classifier *classifier = trained_on(classes);
    for (int32_t method = CLRL; method <= CENTROID; method++) {
        const spectral_verdicts *verdicts = verdicts_by(method, classifier, graphs);
        for (int i = 0; i < 7; i++) /* the first two classes both have the curve 0 */
            assert_int_equal(spectral_verdicts_nearest(verdicts)[i],
                             method <= NLL && i % 4 == 1 ? 0 : i % 4);
    }
    assert_int_equal(spectral_texts_count(spectral_evaluation_class_names(evaluated(classes))), 3);
    assert_true(warned("fewer than 2 graphs are left out: 3"));

    const spectral_groups *singles = classes_of(4, 4, odd);
    const spectral_verdicts *verdicts = verdicts_on(trained_on(singles), graphs);
    assert_near(cyclic_error(verdicts, 4), 0, 0);
    assert_true(isnan(spectral_verdicts_probabilities(verdicts)[0]));
    spectral_evaluation *scores = NULL;
    assert_fails(spectral_classifier_evaluate(ctx, singles, NULL, &scores), SPECTRAL_ERR_DATA,
                 "the class 0 has 1");
    assert_int_equal(
        spectral_verdicts_nearest(verdicts_on(trained_on(classes_of(1, 1, odd)), graphs))[2], 0);
}

TEST(a_graph_of_another_kind_is_none_of_these)
{
    const spectral_classifier *classifier = trained_on(classes_of(120, 3, FOUR));
    const spectral_groups *graphs = graphs_of(40, 2, (shape[]){TREE, CLIQUE});
    for (int32_t method = CALIBRATED; method <= CENTROID; method++) {
        const spectral_verdicts *verdicts = verdicts_by(method, classifier, graphs);
        for (int i = 0; i < 40; i++)
            assert_int_equal(spectral_verdicts_classes(verdicts)[i] < 0, i % 2);
    }
}

TEST(cross_validation_tests_each_graph_once_and_never_on_itself)
{
    const spectral_evaluation *scores = evaluated(classes_of(120, 4, FOUR));
    assert_int_equal(spectral_evaluation_count(scores), 7);
    for (int row = 0; row < 7; row++)
        for (int c = 0; c < 4; c++) {
            const int64_t *counts = spectral_evaluation_confusion(scores, row) + 4 * c;
            assert_int_equal(counts[0] + counts[1] + counts[2] + counts[3], 30);
        }
    assert_at_most(spectral_evaluation_errors(scores)[6], 0.1);

    const spectral_groups *noise = classes_of(200, 2, (shape[]){RANDOM, RANDOM});
    set_options("classifier=calibrated folds=3");
    assert_near(spectral_evaluation_errors(evaluated(noise))[0], 0.5, 0.12);
    set_options("protocol=paper folds=auto");
    assert_at_most(spectral_evaluation_errors(evaluated(noise))[0], 0.25);
}

TEST(a_saved_classifier_answers_alike_and_takes_more_classes)
{
    const spectral_classifier *trained = trained_on(classes_of(90, 3, FOUR));
    spectral_bytes *bytes = NULL;
    spectral_classifier *loaded = NULL, *grown = NULL, *regrown = NULL;
    assert_ok(spectral_classifier_save(ctx, trained, &bytes));
    assert_ok(spectral_classifier_load(ctx, keep(bytes, spectral_bytes_free), &loaded));
    keep(loaded, spectral_classifier_free);
    const spectral_groups *graphs = graphs_of(80, 4, FOUR);
    for (int32_t method = CLRL; method <= CENTROID; method++)
        assert_same_verdicts(verdicts_by(method, trained, graphs),
                             verdicts_by(method, loaded, graphs), 3);

    assert_ok(spectral_classifier_add(ctx, loaded, classes_of(30, 1, FOUR + 3), NULL, &grown));
    keep(grown, spectral_classifier_free);
    assert_int_equal(spectral_classifier_graph_count(grown), 120);
    assert_at_most(cyclic_error(verdicts_on(grown, graphs), 4), 0.1);
    const spectral_groups *clique = graphs_of(1, 1, (shape[]){CLIQUE});
    assert_ok(spectral_classifier_add(ctx, grown, clique, NULL, &regrown));
    assert_int_equal(
        spectral_verdicts_classes(verdicts_on(keep(regrown, spectral_classifier_free), clique))[0],
        4);
}

TEST(labels_are_checked)
{
    const spectral_groups *graphs = graphs_of(3, 3, FOUR);
    spectral_groups *labelled = NULL;
    spectral_classifier *grown = NULL;
    assert_fails(spectral_groups_with_labels(ctx, graphs, (int32_t[]){0, 2, 2}, NULL, &labelled),
                 SPECTRAL_ERR_DATA, "labels: the group 1 is empty");
    assert_fails(spectral_groups_with_labels(ctx, graphs, (int32_t[]){0, -2, 1}, NULL, &labelled),
                 SPECTRAL_ERR_ARGUMENT, "labels: row 1");
    assert_fails(
        spectral_classifier_add(ctx, trained_on(graphs), classes_of(4, 2, FOUR), NULL, &grown),
        SPECTRAL_ERR_ARGUMENT, "labelled graphs cannot be added");
    assert_fails(spectral_classifier_train(
                     ctx, classes_of(4097, 4097, test_array(4097, sizeof(shape))), NULL, &grown),
                 SPECTRAL_ERR_LIMIT, "up to 4096 classes");
}

SUITE(CASE(every_method_learns_from_many_graphs_and_the_trial_foretells_its_error),
      CASE(a_class_has_the_mean_curve_of_its_graphs),
      CASE(copies_of_graphs_are_fitted_by_both_solvers),
      CASE(single_vertices_edgeless_graphs_and_classes_of_one_get_answers),
      CASE(a_graph_of_another_kind_is_none_of_these),
      CASE(cross_validation_tests_each_graph_once_and_never_on_itself),
      CASE(a_saved_classifier_answers_alike_and_takes_more_classes), CASE(labels_are_checked))
