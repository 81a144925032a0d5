#include "support/corpus.h"
#include "support/edge_list.h"

#include <stdio.h>

enum { CLRL = 1, CLSSAL, CLMXL, NLL, CALIBRATED, CENTROID, TOPICS = 3 };
enum { NONE = SPECTRAL_VERDICT_NONE, MIXED = SPECTRAL_VERDICT_MIXED };

static spectral_groups *topic_groups(int32_t groups, int64_t size)
{
    corpus texts = corpus_of_topics(TOPICS, groups, size);
    return corpus_groups(&texts);
}

static spectral_verdicts *verdicts_by(int32_t method, const spectral_classifier *classifier,
                                      const spectral_groups *groups)
{
    assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_CLASSIFIER, method));
    spectral_verdicts *verdicts = verdicts_on(classifier, groups);
    set_options("classifier=auto");
    return verdicts;
}

TEST(curve_methods_choose_the_nearest_curve)
{
    spectral_groups *classes = topic_groups(TOPICS, 120);
    spectral_groups *groups = topic_groups(6, 40);
    spectral_classifier *classifier = trained_on(classes);
    for (int32_t method = CLRL; method <= NLL; method++) {
        spectral_verdicts *verdicts = verdicts_by(method, classifier, groups);
        for (int i = 0; i < 6; i++) {
            const double *distance = spectral_verdicts_distances(verdicts) + i * TOPICS;
            int32_t chosen = spectral_verdicts_classes(verdicts)[i];
            double margin = INFINITY;
            for (int c = 0; c < TOPICS; c++) {
                assert_near(
                    distance[c],
                    distance_between(curve_of(groups, i, method), curve_of(classes, c, method)),
                    1e-13);
                margin = c == chosen ? margin : fmin(margin, distance[c] - distance[chosen]);
            }
            assert_at_least(margin, 0);
            assert_near(spectral_verdicts_margins(verdicts)[i], margin, 0);
            assert_int_equal(spectral_verdicts_certainties(verdicts)[i], SPECTRAL_VERDICT_EXACT);
            assert_int_equal(spectral_verdicts_methods(verdicts)[i], method);
        }
        spectral_curve *curve = NULL;
        assert_ok(spectral_classifier_curve(ctx, classifier, 1, method, &curve));
        assert_near(
            distance_between(keep(curve, spectral_curve_free), curve_of(classes, 1, method)), 0,
            1e-15);
    }
}

/* They fill several rounds, and bundles of every length. */
TEST(many_groups_of_mixed_sizes_get_their_own_distances_on_each_path)
{
    enum { GROUPS = 4400 };
    spectral_groups *classes = topic_groups(TOPICS, 30);
    set_options("classifier=clssal");
    spectral_classifier *classifier = trained_on(classes);
    corpus texts = corpus_open(4 * GROUPS);
    for (int32_t i = 0; i < GROUPS; i++)
        corpus_add(&texts, i, i % TOPICS, i % 400 ? 2 + i % 3 : 2 + i / 40);
    spectral_groups *groups = corpus_groups(&texts);
    static const int checked[] = {1, 2, 400, 4000, GROUPS - 1};
    double wanted[5];
    for (int i = 0; i < 5; i++)
        wanted[i] =
            distance_between(curve_of(groups, checked[i], CLSSAL), curve_of(classes, 2, CLSSAL));
    const spectral_vector_path widest = spectral_context_vector_path(ctx);
    for (spectral_vector_path path = SPECTRAL_VECTOR_PORTABLE; path <= widest; path++) {
        assert_ok(spectral_context_set_vector_path(ctx, path));
        const double *distances = spectral_verdicts_distances(verdicts_on(classifier, groups));
        for (int i = 0; i < 5; i++)
            assert_near(distances[checked[i] * TOPICS + 2], wanted[i], 1e-13);
    }
}

/* Half of each class's points are nearest to the mean of another, so a second class adds few strays
 * to those. But its own votes stand out. */
TEST(a_mix_of_much_confused_classes_is_told)
{
    enum { CLASSES = 12, SIZE = 600, GROUP = 100, GROUPS = 20, COLUMNS = CLASSES };
    double *points = test_array(CLASSES * SIZE * COLUMNS, sizeof *points);
    for (int e = 0; e < CLASSES * SIZE * COLUMNS; e++)
        points[e] = normal() + 1.5 * (e % COLUMNS == e / COLUMNS / SIZE);
    set_options("classifier=centroid");
    spectral_classifier *classifier =
        trained_on(point_groups(dense_matrix(CLASSES * SIZE, COLUMNS, points), SIZE));
    for (int mixed = 0; mixed < 2; mixed++) {
        double *asked = test_array(GROUPS * GROUP * COLUMNS, sizeof *asked);
        for (int e = 0; e < GROUPS * GROUP * COLUMNS; e++)
            asked[e] = normal() + 1.5 * (e % COLUMNS == (mixed ? e / COLUMNS % 2 : 0));
        const int32_t *flags = spectral_verdicts_flags(verdicts_on(
            classifier, point_groups(dense_matrix(GROUPS * GROUP, COLUMNS, asked), GROUP)));
        int told = 0;
        for (int i = 0; i < GROUPS; i++)
            told += (flags[i] & MIXED) != 0;
        assert_in_range(told, mixed ? GROUPS - 3 : 0, mixed ? GROUPS : 0);
    }
}

TEST(a_tie_goes_to_the_first_class_and_is_too_close)
{
    corpus texts = corpus_of_topics(1, 2, 30);
    memcpy(texts.documents + 30, texts.documents, 30 * sizeof(char *));
    set_options("classifier=clssal");
    spectral_verdicts *verdicts =
        verdicts_on(trained_on(corpus_groups(&texts)), topic_groups(1, 20));
    assert_int_equal(spectral_verdicts_classes(verdicts)[0], 0);
    assert_int_equal(spectral_verdicts_flags(verdicts)[0], SPECTRAL_VERDICT_TOO_CLOSE);
    assert_true(isnan(spectral_verdicts_probabilities(verdicts)[0]));
    assert_true(warned("the group \"g0\" is too close to call"));
}

TEST(large_groups_are_certified_where_the_margin_allows)
{
    corpus texts = corpus_open(12000);
    corpus_add(&texts, 0, 0, 3000);
    corpus_add(&texts, 1, 2, 3000);
    set_options("classifier=clssal");
    spectral_verdicts *apart =
        verdicts_on(trained_on(corpus_groups(&texts)), topic_groups(1, 2000));
    assert_int_equal(spectral_verdicts_classes(apart)[0], 0);
    assert_int_equal(spectral_verdicts_certainties(apart)[0], SPECTRAL_VERDICT_CERTIFIED);
    assert_int_equal(spectral_verdicts_flags(apart)[0], 0);

    corpus_add(&texts, 2, 0, 3000);
    spectral_verdicts *alike =
        verdicts_on(trained_on(corpus_groups(&texts)), topic_groups(1, 2000));
    assert_int_equal(spectral_verdicts_certainties(alike)[0], SPECTRAL_VERDICT_ESTIMATED);
    assert_int_equal(spectral_verdicts_flags(alike)[0], SPECTRAL_VERDICT_TOO_CLOSE);
}

TEST(the_calibrated_method_needs_no_shared_words)
{
    spectral_classifier *classifier = trained_on(topic_groups(TOPICS, 400));
    corpus texts = corpus_of_topics(TOPICS, 90, 14);
    corpus scrambled = corpus_scrambled(&texts);
    spectral_groups *groups = corpus_groups(&texts);
    spectral_verdicts *plain = verdicts_by(CALIBRATED, classifier, groups);
    assert_at_most(cyclic_error(plain, TOPICS),
                   0.6 * cyclic_error(verdicts_by(CLSSAL, classifier, groups), TOPICS));
    assert_same_verdicts(plain, verdicts_by(CALIBRATED, classifier, corpus_groups(&scrambled)),
                         TOPICS);

    spectral_verdicts *shared = verdicts_on(classifier, groups);
    spectral_verdicts *foreign = verdicts_on(classifier, corpus_groups(&scrambled));
    assert_near(cyclic_error(shared, TOPICS), 0, 0);
    assert_same_verdicts(plain, foreign, TOPICS);
    for (int i = 0; i < 90; i++) {
        assert_int_equal(spectral_verdicts_methods(shared)[i], CENTROID);
        assert_int_equal(spectral_verdicts_methods(foreign)[i], CALIBRATED);
    }
}

/* Each text has one common word and five of its own. The common word leads in the even groups, and
 * ends the texts of the odd ones. */
static spectral_groups *groups_that_differ_in_order(int32_t groups, int64_t size)
{
    enum { LENGTH = 80 };
    corpus texts = corpus_open(groups * size);
    for (texts.groups = groups; texts.count < groups * size; texts.count++) {
        const int row = (int)texts.count;
        const int32_t group = texts.membership[row] = (int32_t)(row / size);
        char *text = test_array(LENGTH, 1);
        (void)snprintf(text, LENGTH, "%s a%d b%d c%d d%d e%d %s", group % 2 ? "" : "common", row,
                       row, row, row, row, group % 2 ? "common" : "");
        texts.documents[row] = text;
    }
    return corpus_groups(&texts);
}

TEST(the_calibrated_method_sees_the_order_of_words_unless_told_not_to)
{
    spectral_groups *classes = groups_that_differ_in_order(2, 60);
    spectral_groups *groups = groups_that_differ_in_order(8, 12);
    set_options("classifier=calibrated");
    assert_near(cyclic_error(verdicts_on(trained_on(classes), groups), 2), 0, 0);
    set_options("word-order=no");
    spectral_classifier *unordered = trained_on(classes);
    set_options("word-order=auto");
    const double *margins = spectral_verdicts_margins(verdicts_on(unordered, groups));
    for (int i = 0; i < 8; i++)
        assert_near(margins[i], 0, 1e-9);
}

TEST(the_ladder_serves_groups_and_classes_of_any_size)
{
    corpus texts = corpus_open(1000);
    corpus_add(&texts, 0, 0, 500);
    corpus_add(&texts, 1, 1, 400);
    corpus_add(&texts, 2, 2, 40);
    set_options("classifier=calibrated");
    spectral_classifier *classifier = trained_on(corpus_groups(&texts));
    static const int64_t sizes[] = {30, 75, 256, 2000};
    for (int i = 0; i < 4; i++) {
        spectral_verdicts *verdicts = verdicts_on(classifier, topic_groups(6, sizes[i]));
        assert_near(cyclic_error(verdicts, TOPICS), 0, 0);
        assert_int_equal(spectral_verdicts_flags(verdicts)[0] & SPECTRAL_VERDICT_BEYOND_LADDER,
                         sizes[i] > 256 ? SPECTRAL_VERDICT_BEYOND_LADDER : 0);
    }
}

TEST(probabilities_match_how_often_verdicts_are_right)
{
    enum { GROUPS = 1500 };
    spectral_classifier *classifier = trained_on(topic_groups(TOPICS, 600));
    spectral_groups *groups = topic_groups(GROUPS, 4);
    for (int32_t method = CLRL; method <= CENTROID; method++) {
        spectral_verdicts *verdicts = verdicts_by(method, classifier, groups);
        double excess = 0;
        for (int i = 0; i < GROUPS; i++) {
            const double *probability = spectral_verdicts_probabilities(verdicts) + i * TOPICS;
            int32_t nearest = spectral_verdicts_nearest(verdicts)[i];
            assert_near(probability[0] + probability[1] + probability[2], 1, 1e-14);
            excess += probability[nearest] - (nearest == i % TOPICS);
        }
        assert_near(excess / GROUPS, 0, 0.06);
        assert_near(spectral_classifier_trial_error(classifier, method, 4),
                    cyclic_error(verdicts, TOPICS), 0.1);
    }
}

TEST(curves_give_no_probabilities_far_past_the_trial)
{
    spectral_classifier *classifier = trained_on(topic_groups(TOPICS, 90));
    spectral_groups *large = topic_groups(1, 200);
    assert_true(isnan(spectral_verdicts_probabilities(verdicts_by(CLSSAL, classifier, large))[0]));
    assert_at_least(spectral_verdicts_probabilities(verdicts_on(classifier, large))[0], 0.99);
}

TEST(strangers_and_mixes_are_told)
{
    spectral_classifier *classifier = trained_on(topic_groups(TOPICS, 300));
    corpus texts = corpus_open(300);
    corpus_add(&texts, 0, 1, 80);
    corpus_add(&texts, 1, 8, 80);
    corpus_add(&texts, 2, 2, 50);
    corpus_add(&texts, 2, 0, 30);
    spectral_groups *groups = corpus_groups(&texts);
    spectral_verdicts *verdicts = verdicts_on(classifier, groups);
    assert_memory_equal(spectral_verdicts_classes(verdicts), ((int32_t[]){1, -1, 2}), 12);
    assert_int_equal(spectral_verdicts_flags(verdicts)[0], 0);
    assert_true(spectral_verdicts_flags(verdicts)[1] & NONE);
    assert_true(spectral_verdicts_flags(verdicts)[2] & MIXED);
    assert_true(warned("\"g1\" is unlike every class") && warned("\"g2\" is a mix of classes"));

    assert_int_equal(spectral_verdicts_classes(verdicts_by(CALIBRATED, classifier, groups))[1], -1);
    spectral_verdicts *by_curve = verdicts_by(CLSSAL, classifier, groups);
    assert_int_equal(spectral_verdicts_classes(by_curve)[1], 2);
    assert_true(spectral_verdicts_flags(by_curve)[1] & NONE);
}

/* Rows of two classes with a word of their own are no mix of those; rows of one class with it are
 * a narrow part of that class. */
TEST(a_stranger_may_use_the_words_of_the_classes)
{
    spectral_classifier *classifier = trained_on(topic_groups(TOPICS, 300));
    corpus texts = corpus_open(120);
    corpus_add(&texts, 0, 0, 30);
    corpus_add(&texts, 0, 1, 30);
    corpus_add(&texts, 1, 1, 60);
    char(*marked)[300] = test_array(texts.count, sizeof *marked);
    for (int64_t i = 0; i < texts.count; i++) {
        (void)snprintf(marked[i], sizeof marked[i], "%s novel", texts.documents[i]);
        texts.documents[i] = marked[i];
    }
    spectral_verdicts *verdicts = verdicts_on(classifier, corpus_groups(&texts));
    assert_memory_equal(spectral_verdicts_classes(verdicts), ((int32_t[]){-1, 1}), 8);
}

TEST(copies_of_one_text_make_no_mix_and_no_stranger)
{
    spectral_classifier *classifier = trained_on(topic_groups(TOPICS, 300));
    corpus texts = corpus_open(200);
    for (int32_t group = 0; group < 2; group++) {
        corpus_add(&texts, group, 1, 85);
        corpus_add(&texts, group, 2, 15);
    }
    for (int i = 85; i < 100; i++)
        texts.documents[i] = texts.documents[85];
    const int32_t *flags = spectral_verdicts_flags(verdicts_on(classifier, corpus_groups(&texts)));
    assert_int_equal(flags[0] & (MIXED | NONE), 0);
    assert_true(flags[1] & MIXED);
}

TEST(groups_without_words_are_none_of_these)
{
    corpus texts = corpus_of_topics(1, 1, 8);
    for (int i = 1; i < 8; i++)
        texts.documents[i] = "";
    for (int seed = 0; seed < 6; seed++) { /* the one word is sometimes held out */
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SEED, seed));
        trained_on(corpus_groups(&texts));
    }
    spectral_classifier *classifier = trained_on(topic_groups(TOPICS, 30));
    corpus blank = corpus_of_topics(1, 1, 1100);
    for (int64_t i = 0; i < blank.count; i++)
        blank.documents[i] = "- -";
    spectral_groups *groups = corpus_groups(&blank);
    assert_int_equal(spectral_verdicts_classes(verdicts_on(classifier, groups))[0], -1);
    for (int32_t method = CLRL; method <= CENTROID; method++)
        assert_int_equal(spectral_verdicts_classes(verdicts_by(method, classifier, groups))[0], -1);
}

TEST(single_rows_go_to_the_centroid)
{
    spectral_classifier *classifier = trained_on(topic_groups(TOPICS, 200));
    corpus texts = corpus_of_topics(TOPICS, 300, 1);
    assert_at_most(cyclic_error(verdicts_on(classifier, corpus_groups(&texts)), TOPICS), 0.02);
    texts.documents[0] = "unheard words";
    texts.documents[1] = "?!";
    spectral_groups *groups = corpus_groups(&texts);
    assert_memory_equal(spectral_verdicts_classes(verdicts_on(classifier, groups)),
                        ((int32_t[]){-1, -1, 2}), 12);
    assert_true(warned("1 document has no words") && warned("in the group \"g1\""));

    spectral_verdicts *verdicts = NULL;
    set_options("classifier=calibrated");
    assert_fails(spectral_classify(ctx, classifier, groups, options, &verdicts), SPECTRAL_ERR_DATA,
                 "the group \"g0\" has one document, and a spectrum needs at least 2");
}

TEST(the_centroid_distance_is_a_cosine)
{
    /* Each term has one user, so all weigh alike. */
    set_options("classifier=centroid");
    spectral_classifier *classifier = trained_on(point_groups(
        sparse_matrix(4, 4, (double[]){5, 0, 0, 0, 0, 1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1}), 2));
    spectral_verdicts *verdicts = verdicts_on(
        classifier, point_groups(sparse_matrix(2, 4, (double[]){3, 0, 4, 0, 0, 7, 0, 0}), 2));
    assert_near(spectral_verdicts_distances(verdicts)[0], 1 - 0.8, 1e-15);
    assert_near(spectral_verdicts_distances(verdicts)[1], 1 - 0.4, 1e-15);
}

/* Group i is a round cloud of width 1 + `widening` (i % 3), at `shift` (i % 3) in column 0. */
static spectral_groups *clouds(int64_t groups, int64_t size, int64_t columns, double shift,
                               double widening)
{
    double *points = test_array(groups * size * columns, sizeof *points);
    for (int64_t i = 0; i < groups * size * columns; i++) {
        double kind =
            (double)(i / (size * columns) % 3); // NOLINT(bugprone-integer-division): index
        points[i] = (1 + widening * kind) * normal() + (i % columns ? 0 : shift * kind);
    }
    return point_groups(dense_matrix(groups * size, columns, points), size);
}

TEST(points_go_by_their_means_or_else_by_their_shape)
{
    spectral_classifier *apart = trained_on(clouds(3, 100, 2, 5, 0));
    assert_at_most(cyclic_error(verdicts_on(apart, clouds(300, 1, 2, 5, 0)), 3), 0.03);
    spectral_verdicts *far = verdicts_on(apart, clouds(3, 20, 2, 50, 0));
    assert_memory_equal(spectral_verdicts_classes(far), ((int32_t[]){0, -1, -1}), 12);

    spectral_classifier *nested = trained_on(clouds(3, 150, 2, 0, 1));
    spectral_verdicts *verdicts = verdicts_on(nested, clouds(30, 40, 2, 0, 1));
    assert_at_most(cyclic_error(verdicts, 3), 0.1);
    assert_int_not_equal(spectral_verdicts_methods(verdicts)[0], CENTROID);

    spectral_groups *wider = clouds(1, 20, 3, 0, 0);
    assert_int_not_equal(spectral_verdicts_methods(verdicts_on(apart, wider))[0], CENTROID);
    set_options("classifier=centroid");
    assert_fails(spectral_classify(ctx, apart, wider, options, &verdicts), SPECTRAL_ERR_DATA,
                 "needs the 2 columns of the training data");
}

TEST(points_too_far_apart_for_sigma_have_no_edges)
{
    spectral_groups *classes = clouds(2, 30, 2, 0, 1);
    spectral_groups *scattered = point_groups(dense_matrix(3, 1, (double[]){0, 1e3, 2e3}), 3);
    spectral_verdicts *verdicts = verdicts_by(CLMXL, trained_on(classes), scattered);
    assert_near(spectral_verdicts_distances(verdicts)[0],
                spectral_curve_values(curve_of(classes, 0, CLMXL))[0], 1e-14);
    spectral_classifier *classifier = NULL;
    set_options("sigma=1");
    assert_fails(spectral_classifier_train(ctx, scattered, options, &classifier), SPECTRAL_ERR_DATA,
                 "in the group \"g0\": with a sigma of 1 every weight underflows");
}

TEST(points_too_small_to_square_are_classified_but_not_trained_on)
{
    spectral_groups *tiny = point_groups(dense_matrix(3, 1, (double[]){0, 1e-100, 3e-100}), 3);
    spectral_groups *zeros = point_groups(dense_matrix(3, 1, (double[]){0, 0, 0}), 3);
    spectral_classifier *usual = trained_on(clouds(2, 30, 2, 0, 1));
    assert_near(spectral_verdicts_distances(verdicts_by(CLMXL, usual, tiny))[0],
                spectral_verdicts_distances(verdicts_by(CLMXL, usual, zeros))[0], 1e-14);
    spectral_classifier *classifier = NULL;
    assert_fails(spectral_classifier_train(ctx, tiny, NULL, &classifier), SPECTRAL_ERR_LIMIT,
                 "1e-50 or more");
}

/* A ring, a star and a random graph. */
static spectral_groups *networks(int64_t n)
{
    edge_list edges[3] = {edges_open(n, n), edges_open(n, n), edges_of_communities(n, 1, 8, 1)};
    edges_add_ring(&edges[0], 0, n);
    for (int64_t i = 1; i < n; i++)
        edges_add(&edges[1], 0, i, 1);
    return graph_groups(3, (const spectral_graph *[]){edges_to_graph(&edges[0]),
                                                      edges_to_graph(&edges[1]),
                                                      edges_to_graph(&edges[2])});
}

TEST(graphs_are_known_at_other_sizes)
{
    spectral_classifier *classifier = trained_on(networks(120));
    assert_int_equal(spectral_classifier_input(classifier), SPECTRAL_GROUPS_GRAPHS);
    static const int64_t sizes[] = {40, 120, 1500};
    for (int i = 0; i < 3; i++)
        assert_near(cyclic_error(verdicts_on(classifier, networks(sizes[i])), 3), 0, 0);

    spectral_verdicts *verdicts = NULL;
    assert_fails(spectral_classify(ctx, classifier, topic_groups(1, 5), NULL, &verdicts),
                 SPECTRAL_ERR_ARGUMENT, "trained on graphs, but the groups hold texts");
    set_options("classifier=centroid");
    assert_fails(spectral_classify(ctx, classifier, networks(10), options, &verdicts),
                 SPECTRAL_ERR_ARGUMENT, "graphs, which have no mean");
}

TEST(faults_name_the_class)
{
    corpus texts = corpus_open(40);
    corpus_add(&texts, 0, 0, 20);
    corpus_add(&texts, 1, 1, 3);
    corpus_add(&texts, 2, 2, 1);
    spectral_classifier *classifier = NULL;
    assert_fails(spectral_classifier_train(ctx, corpus_groups(&texts), NULL, &classifier),
                 SPECTRAL_ERR_DATA, "the class \"g2\" has one document");
    set_options("min-class-size=21");
    assert_fails(spectral_classifier_train(ctx, corpus_groups(&texts), options, &classifier),
                 SPECTRAL_ERR_DATA, "the class \"g0\" has 20");

    set_options("min-class-size=2 classifier=nll");
    texts.documents[20] = "";
    spectral_classifier *two = trained_on(corpus_groups(&texts));
    assert_int_equal(spectral_texts_count(spectral_classifier_class_names(two)), 2);
    assert_true(warned("left out: \"g2\"") && warned("unreliable spectrum: \"g1\"") &&
                warned("the first is in the class \"g1\""));
    texts.documents[21] = texts.documents[22] = "...";
    assert_fails(spectral_classifier_train(ctx, corpus_groups(&texts), options, &classifier),
                 SPECTRAL_ERR_DATA, "no document of the class \"g1\" has a word");

    spectral_verdicts *verdicts = NULL;
    set_options("classifier=clrl");
    assert_false(spectral_classifier_serves(two, CLRL));
    assert_fails(spectral_classify(ctx, two, topic_groups(1, 5), options, &verdicts),
                 SPECTRAL_ERR_ARGUMENT,
                 "\"g0\" and others was trained for the method nll alone, not for clrl");
}

TEST(tiny_inputs_get_finite_answers)
{
    for (int32_t classes = 1; classes <= 2; classes++)
        for (int64_t size = 2; size <= 6; size++) {
            spectral_classifier *texts = trained_on(topic_groups(classes, size));
            spectral_classifier *points = trained_on(clouds(classes, size, 1, 1, -1));
            for (int32_t method = CLRL; method <= CENTROID; method++) {
                const spectral_verdicts *both[] = {
                    verdicts_by(method, texts, topic_groups(1, 8 - size)),
                    verdicts_by(method, points, clouds(1, 8 - size, 1, 0, 0))};
                for (int i = 0; i < 2 * classes; i++)
                    assert_true(isfinite(spectral_verdicts_distances(both[i % 2])[i / 2]));
            }
        }
}

TEST(any_thread_count_gives_the_same_verdicts)
{
    spectral_groups *classes = topic_groups(TOPICS, 200);
    spectral_groups *groups = topic_groups(60, 50);
    spectral_verdicts *first[CENTROID + 1] = {0};
    for (int32_t threads = 1; threads <= 4; threads *= 2) {
        assert_ok(spectral_context_set_threads(ctx, threads));
        spectral_classifier *classifier = trained_on(classes);
        for (int32_t method = CLRL; method <= CENTROID; method++) {
            spectral_verdicts *verdicts = verdicts_by(method, classifier, groups);
            first[method] = first[method] ? first[method] : verdicts;
            assert_same_verdicts(verdicts, first[method], TOPICS);
        }
    }
}

static int32_t cancel_later(void *polls_left)
{
    return --*(int *)polls_left < 0;
}

TEST(training_can_be_cancelled)
{
    spectral_groups *classes = topic_groups(TOPICS, 300);
    for (int polls = 0; polls < 6; polls++) {
        int polls_left = polls;
        spectral_context_set_cancel(ctx, cancel_later, &polls_left);
        spectral_classifier *classifier = NULL;
        assert_fails(spectral_classifier_train(ctx, classes, NULL, &classifier),
                     SPECTRAL_ERR_CANCELLED, "cancelled");
    }
}

SUITE(CASE(curve_methods_choose_the_nearest_curve),
      CASE(a_tie_goes_to_the_first_class_and_is_too_close),
      CASE(many_groups_of_mixed_sizes_get_their_own_distances_on_each_path),
      CASE(a_mix_of_much_confused_classes_is_told),
      CASE(large_groups_are_certified_where_the_margin_allows),
      CASE(the_calibrated_method_needs_no_shared_words),
      CASE(the_calibrated_method_sees_the_order_of_words_unless_told_not_to),
      CASE(the_ladder_serves_groups_and_classes_of_any_size),
      CASE(probabilities_match_how_often_verdicts_are_right),
      CASE(curves_give_no_probabilities_far_past_the_trial), CASE(strangers_and_mixes_are_told),
      CASE(a_stranger_may_use_the_words_of_the_classes),
      CASE(copies_of_one_text_make_no_mix_and_no_stranger),
      CASE(groups_without_words_are_none_of_these), CASE(single_rows_go_to_the_centroid),
      CASE(the_centroid_distance_is_a_cosine),
      CASE(points_go_by_their_means_or_else_by_their_shape),
      CASE(points_too_far_apart_for_sigma_have_no_edges),
      CASE(points_too_small_to_square_are_classified_but_not_trained_on),
      CASE(graphs_are_known_at_other_sizes), CASE(faults_name_the_class),
      CASE(tiny_inputs_get_finite_answers), CASE(any_thread_count_gives_the_same_verdicts),
      CASE(training_can_be_cancelled))
