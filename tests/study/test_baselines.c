#include "support/corpus.h"

enum { LAST_PRESET = SPECTRAL_PRESET_NSC_URSVDDP, TREE = SPECTRAL_BASELINE_TREE };

static spectral_groups *classes_of(const spectral_matrix *points, const int32_t *membership)
{
    spectral_groups *groups = NULL;
    assert_ok(spectral_groups_from_points(ctx, points, membership, NULL, &groups));
    return keep(groups, spectral_groups_free);
}

static spectral_baselines *baselines_of(const spectral_groups *classes)
{
    spectral_baselines *scores = NULL;
    assert_ok(spectral_baselines_evaluate(ctx, classes, options, &scores));
    return keep(scores, spectral_baselines_free);
}

static double row_sum(const spectral_matrix *confusion, int64_t row)
{
    double sum = 0;
    for (int64_t column = 0; column < spectral_matrix_columns(confusion); column++)
        sum += spectral_matrix_at(confusion, row, column);
    return sum;
}

static double impurity(const spectral_clustering *clusters, const int32_t *truth)
{
    int64_t rows = spectral_clustering_rows(clusters);
    int64_t(*votes)[3] = test_array(spectral_clustering_count(clusters), sizeof *votes);
    for (int64_t row = 0; row < rows; row++)
        votes[spectral_clustering_labels(clusters)[row]][truth[row]]++;
    double right = 0;
    for (int64_t c = 0; c < spectral_clustering_count(clusters); c++)
        right += fmax((double)votes[c][0], fmax((double)votes[c][1], (double)votes[c][2]));
    return 1 - right / (double)rows;
}

TEST(shared_solves_give_what_each_preset_gives_alone)
{
    enum { ROWS = 150 };
    const spectral_matrix *points = dense_matrix(ROWS, 3, make_blobs(ROWS, 3, 3, 2));
    const int32_t *truth = cyclic_labels(ROWS, 3);
    set_options("solver=dense");
    const spectral_baselines *scores = baselines_of(classes_of(points, truth));
    for (int32_t preset = 1; preset <= LAST_PRESET; preset++)
        for (spectral_baseline baseline = 1; baseline < TREE; baseline++) {
            spectral_clustering *alone = NULL;
            assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_PRESET, preset));
            assert_ok(spectral_cluster_points(ctx, points, 3 << (baseline - 1), options, &alone));
            double wanted = impurity(keep(alone, spectral_clustering_free), truth);
            assert_at_least(wanted, 0.01);
            assert_near(spectral_baselines_error(scores, preset, baseline), wanted, 1e-12);
        }
}

TEST(a_class_of_two_blobs_needs_more_clusters)
{
    enum { ROWS = 240 };
    /* Four blobs in a row, of the classes 0, 1, 0, 1. */
    double *values = test_array(2 * ROWS, sizeof *values);
    for (int i = 0; i < ROWS; i++) {
        values[2 * i] = 6 * (i % 4) + 0.5 * normal();
        values[2 * i + 1] = 0.5 * normal();
    }
    set_options("preset=nsc.ur graph=full sigma=2");
    const spectral_baselines *scores =
        baselines_of(classes_of(dense_matrix(ROWS, 2, values), cyclic_labels(ROWS, 2)));
    int32_t preset = SPECTRAL_PRESET_NSC_UR;
    assert_near(spectral_baselines_error(scores, preset, SPECTRAL_BASELINE_NATURAL), 0.5, 0);
    /* Both ties go to the first class, whose F1 is 2/3; the other's is 0. */
    assert_near(spectral_baselines_f1(scores, preset, SPECTRAL_BASELINE_NATURAL), 1.0 / 3, 1e-12);
    assert_near(spectral_baselines_error(scores, preset, SPECTRAL_BASELINE_CLUSTERS_2), 0, 0);
    assert_at_most(spectral_baselines_error(scores, preset, TREE), 0.05);
    const spectral_matrix *confusion = spectral_baselines_confusion(scores, preset, TREE);
    assert_near(row_sum(confusion, 0) + row_sum(confusion, 1), ROWS / 3.0, 0);

    assert_true(isnan(spectral_baselines_error(scores, SPECTRAL_PRESET_CSC_B, TREE)));
    assert_true(isnan(spectral_baselines_f1(scores, preset, TREE + 1)));
    assert_null(spectral_baselines_confusion(scores, LAST_PRESET + 1, TREE));
}

TEST(a_tree_that_may_not_split_gives_the_commonest_class)
{
    enum { ROWS = 180 };
    int32_t *truth = cyclic_labels(ROWS, 3);
    for (int i = 0; i < ROWS; i++)
        truth[i] = truth[i] > 0;
    set_options("preset=nsc.b tree-complexity=1 test-share=0.5");
    const spectral_matrix *confusion = spectral_baselines_confusion(
        baselines_of(classes_of(dense_matrix(ROWS, 3, make_blobs(ROWS, 3, 3, 5)), truth)),
        SPECTRAL_PRESET_NSC_B, TREE);
    assert_near(spectral_matrix_at(confusion, 0, 1) + spectral_matrix_at(confusion, 1, 1),
                ROWS / 2.0, 0);
}

TEST(the_tree_is_not_tested_on_copies_of_its_training_rows)
{
    enum { DISTINCT = 90, ROWS = 20 * DISTINCT };
    const double *distinct = make_blobs(DISTINCT, 2, 1, 0);
    double *values = test_array(2 * ROWS, sizeof *values);
    for (int i = 0; i < 2 * ROWS; i++)
        values[i] = distinct[i % (2 * DISTINCT)];
    set_options("preset=nsc.b tree-complexity=0 graph=full");
    const spectral_baselines *scores =
        baselines_of(classes_of(dense_matrix(ROWS, 2, values), cyclic_labels(ROWS, 2)));
    assert_at_least(spectral_baselines_error(scores, SPECTRAL_PRESET_NSC_B, TREE), 0.25);
}

TEST(documents_are_sampled_in_proportion_at_any_thread_count)
{
    corpus texts = corpus_open(910);
    corpus_add(&texts, 0, 0, 600);
    corpus_add(&texts, 1, 1, 10);
    corpus_add(&texts, 2, 2, 300);
    set_options("baseline-rows=300 svd=20");
    const spectral_groups *classes = corpus_groups(&texts);
    assert_ok(spectral_context_set_threads(ctx, 1));
    const spectral_baselines *scores = baselines_of(classes);
    assert_true(warned("1 classes of fewer than 15 documents"));
    assert_false(warned("no bearing"));
    const spectral_matrix *confusion =
        spectral_baselines_confusion(scores, LAST_PRESET, SPECTRAL_BASELINE_NATURAL);
    assert_near(row_sum(confusion, 0), 200, 0);
    assert_near(row_sum(confusion, 1), 0, 0);
    assert_near(row_sum(confusion, 2), 100, 0);

    assert_ok(spectral_context_set_threads(ctx, 4));
    const spectral_baselines *again = baselines_of(classes);
    for (int32_t preset = 1; preset <= LAST_PRESET; preset++)
        for (spectral_baseline baseline = 1; spectral_baseline_name(baseline); baseline++)
            assert_near(spectral_baselines_f1(again, preset, baseline),
                        spectral_baselines_f1(scores, preset, baseline), 0);
}

TEST(bad_classes_are_refused)
{
    spectral_baselines *scores = NULL;
    const spectral_matrix *equal = dense_matrix(40, 1, test_array(40, sizeof(double)));
    assert_fails(spectral_baselines_evaluate(ctx, NULL, NULL, &scores), SPECTRAL_ERR_ARGUMENT,
                 "classes");
    assert_fails(spectral_baselines_evaluate(ctx, point_groups(equal, 10), NULL, &scores),
                 SPECTRAL_ERR_DATA, "min-class-size");
    assert_fails(spectral_baselines_evaluate(ctx, point_groups(equal, 20), NULL, &scores),
                 SPECTRAL_ERR_DATA, "all rows are equal");
    spectral_graph *graph = NULL;
    assert_ok(
        spectral_graph_from_matrix(ctx, dense_matrix(2, 2, (double[]){0, 1, 1, 0}), NULL, &graph));
    const spectral_graph *graphs[] = {keep(graph, spectral_graph_free)};
    assert_fails(spectral_baselines_evaluate(ctx, graph_groups(1, graphs), NULL, &scores),
                 SPECTRAL_ERR_ARGUMENT, "no embedding in common");

    /* There are fewer rows than clusters to make. */
    set_options("min-class-size=1");
    const spectral_baselines *tiny =
        baselines_of(point_groups(dense_matrix(4, 1, (double[]){0, 1, 10, 11}), 2));
    assert_near(spectral_baselines_error(tiny, LAST_PRESET, SPECTRAL_BASELINE_CLUSTERS_8), 0, 0);
}

TEST(masses_have_their_closed_forms)
{
    /* Even; a spike; masses 4, 3, 1, 1, 1 in tenths; zeros; even, with squares that overflow. */
    const double root = sqrt(3);
    const double values[6][5] = {{1, 0, 1, 0, 1e200},      {-1, 0, 2, 0, 1e200},
                                 {1, -7, 1, 0, 1e200},     {1, 0, 0, 0, 1e200},
                                 {-1, 0, -root, 0, 1e200}, {1, 0, 1, 0, 0}};
    const double wanted[5][3] = {
        {1.0 / 6, 3, 0}, {1, 1, 0}, {0.4, 2, 0.5 / 3.5}, {0, 0, 0}, {0.2, 3, 0}};
    double largest[5];
    int64_t half_count[5];
    double spread[5];
    assert_ok(spectral_eigenvectors_mass(ctx, dense_matrix(6, 5, &values[0][0]), largest,
                                         half_count, spread));
    for (int j = 0; j < 5; j++) {
        assert_near(largest[j], wanted[j][0], 1e-14);
        assert_int_equal(half_count[j], wanted[j][1]);
        assert_near(spread[j], wanted[j][2], 1e-14);
    }
    assert_fails(spectral_eigenvectors_mass(ctx, sparse_matrix(1, 5, values[1]), largest,
                                            half_count, spread),
                 SPECTRAL_ERR_ARGUMENT, "dense");
}

TEST(clssal_tells_the_generated_groups_apart)
{
    enum { ROWS = 800, GROUPS = 4 };
    spectral_texts *texts = NULL;
    spectral_groups *classes = NULL;
    spectral_evaluation *scores = NULL;
    assert_ok(spectral_generate_texts(ctx, ROWS, GROUPS, NULL, &texts));
    assert_ok(spectral_groups_from_texts(ctx, keep(texts, spectral_texts_free),
                                         cyclic_labels(ROWS, GROUPS), NULL, &classes));
    set_options("classifier=clssal group-size=50 draws=20");
    assert_ok(
        spectral_classifier_evaluate(ctx, keep(classes, spectral_groups_free), options, &scores));
    assert_at_most(spectral_evaluation_errors(keep(scores, spectral_evaluation_free))[0], 0.02);
}

static spectral_status evaluate_and_weigh(void *classes)
{
    spectral_baselines *scores = NULL;
    spectral_matrix *vector = NULL;
    double largest = 0;
    double spread = 0;
    int64_t half_count = 0;
    spectral_status status = spectral_baselines_evaluate(ctx, classes, options, &scores);
    if (!status)
        status = spectral_matrix_create(ctx, 2, 1, SPECTRAL_FLOAT64, (double[]){1, 2}, &vector);
    if (!status)
        status = spectral_eigenvectors_mass(ctx, vector, &largest, &half_count, &spread);
    spectral_matrix_free(vector);
    spectral_baselines_free(scores);
    return status;
}

TEST(each_allocation_may_fail)
{
    corpus texts = corpus_of_topics(2, 2, 16);
    set_options("preset=nsc.ursvddp restarts=1");
    fail_each_allocation(evaluate_and_weigh, corpus_groups(&texts));
}

SUITE(CASE(shared_solves_give_what_each_preset_gives_alone),
      CASE(a_class_of_two_blobs_needs_more_clusters),
      CASE(a_tree_that_may_not_split_gives_the_commonest_class),
      CASE(the_tree_is_not_tested_on_copies_of_its_training_rows),
      CASE(documents_are_sampled_in_proportion_at_any_thread_count), CASE(bad_classes_are_refused),
      CASE(masses_have_their_closed_forms), CASE(clssal_tells_the_generated_groups_apart),
      CASE(each_allocation_may_fail))
