#include "support/corpus.h"
#include "support/edge_list.h"

static spectral_evaluation *evaluated(const spectral_groups *classes)
{
    spectral_evaluation *scores = NULL;
    assert_ok(spectral_classifier_evaluate(ctx, classes, options, &scores));
    return keep(scores, spectral_evaluation_free);
}

TEST(scores_follow_from_the_confusion_matrices)
{
    corpus texts = corpus_of_topics(3, 3, 240);
    set_options("draws=20");
    spectral_evaluation *scores = evaluated(corpus_groups(&texts));
    assert_string_equal(noted("protocol"), "held-out, equal rows on one side");
    assert_int_equal(spectral_evaluation_count(scores), 21);
    assert_null(spectral_evaluation_confusion(scores, 21));
    for (int row = 0; row < 21; row++) {
        const int64_t *cell = spectral_evaluation_confusion(scores, row);
        double f1 = 0;
        for (int c = 0; c < 3; c++) {
            assert_int_equal(cell[3 * c] + cell[3 * c + 1] + cell[3 * c + 2], 20);
            f1 +=
                2.0 * (double)cell[4 * c] / (double)(20 + cell[c] + cell[3 + c] + cell[6 + c]) / 3;
        }
        assert_int_equal(spectral_evaluation_methods(scores)[row], (row + 1) % 7);
        assert_near(spectral_evaluation_sizes(scores)[row], row < 7 ? 10 : row < 14 ? 30 : 100, 0);
        assert_near(spectral_evaluation_errors(scores)[row],
                    1 - (double)(cell[0] + cell[4] + cell[8]) / 60, 1e-15);
        assert_near(spectral_evaluation_f1(scores)[row], f1, 1e-15);
    }
    assert_near(spectral_evaluation_errors(scores)[20], 0, 0);
    assert_near(spectral_evaluation_false_alarms(scores)[20], 0, 0);
    assert_at_most(spectral_evaluation_calibration(scores)[20], 0.05);
}

/* Both classes have one topic, so only rows that training saw can be told apart. */
TEST(held_out_rows_and_their_repeats_are_unseen)
{
    corpus texts = corpus_of_topics(1, 2, 600);
    for (int64_t i = 0; i < texts.count; i++)
        texts.documents[i] = texts.documents[i - i % 4];
    spectral_groups *classes = corpus_groups(&texts);
    set_options("classifier=centroid group-size=10 draws=300");
    assert_near(spectral_evaluation_errors(evaluated(classes))[0], 0.5, 0.15);
    set_options("protocol=paper");
    assert_at_most(spectral_evaluation_errors(evaluated(classes))[0], 0.2);
}

TEST(the_papers_protocol_draws_half_of_each_class)
{
    corpus texts = corpus_open(200);
    corpus_add(&texts, 0, 0, 40);
    corpus_add(&texts, 1, 1, 14);
    corpus_add(&texts, 2, 2, 80);
    spectral_groups *classes = corpus_groups(&texts);
    set_options("protocol=paper classifier=clssal");
    spectral_evaluation *scores = evaluated(classes);
    assert_string_equal(noted("group_share"), "0.5");
    assert_true(warned("left out: \"g1\""));
    assert_string_equal(spectral_texts_at(spectral_evaluation_class_names(scores), 1), "g2");
    assert_int_equal(spectral_evaluation_count(scores), 1);
    assert_near(spectral_evaluation_sizes(scores)[0], 30, 0);
    assert_int_equal(spectral_evaluation_confusion(scores, 0)[3], 100);
    assert_true(isnan(spectral_evaluation_calibration(scores)[0]));

    set_options("group-size=50");
    assert_int_equal(spectral_evaluation_confusion(evaluated(classes), 0)[0], 0);
    assert_true(warned("no group of 50 was drawn from the class \"g0\""));
    set_options("with-replacement=yes");
    assert_at_least((double)spectral_evaluation_confusion(evaluated(classes), 0)[0], 50);
}

TEST(graphs_are_scored_on_their_subgraphs)
{
    edge_list thin = edges_of_communities(120, 1, 20, 1);
    edge_list thick = edges_of_communities(120, 1, 80, 1);
    spectral_groups *classes =
        graph_groups(2, (const spectral_graph *[]){edges_to_graph(&thin), edges_to_graph(&thick)});
    set_options("group-size=20 draws=20");
    spectral_evaluation *scores = evaluated(classes);
    assert_int_equal(spectral_evaluation_count(scores), 6);
    assert_near(spectral_evaluation_errors(scores)[4], 0, 0);
    set_options("with-replacement=yes");
    assert_fails(spectral_classifier_evaluate(ctx, classes, options, &scores),
                 SPECTRAL_ERR_ARGUMENT, "\"with-replacement\"");
}

TEST(sizes_must_suit_the_classes_and_the_method)
{
    corpus texts = corpus_of_topics(2, 2, 16);
    spectral_groups *classes = corpus_groups(&texts);
    assert_near(spectral_evaluation_sizes(evaluated(classes))[0], 4, 0);
    set_options("group-size=1");
    spectral_evaluation *scores = evaluated(classes);
    assert_int_equal(spectral_evaluation_count(scores), 2);
    set_options("classifier=nll");
    assert_fails(spectral_classifier_evaluate(ctx, classes, options, &scores), SPECTRAL_ERR_DATA,
                 "a spectrum needs at least 2");
    set_options("group-size=9");
    assert_fails(spectral_classifier_evaluate(ctx, classes, options, &scores), SPECTRAL_ERR_DATA,
                 "the class \"g0\" has 8 documents to draw from");
    set_options("draws=0");
    assert_fails(spectral_classifier_evaluate(ctx, classes, options, &scores),
                 SPECTRAL_ERR_ARGUMENT, "\"draws\"");
}

static spectral_status evaluate_once(void *classes)
{
    spectral_evaluation *scores = NULL;
    spectral_status status = spectral_classifier_evaluate(ctx, classes, options, &scores);
    spectral_evaluation_free(scores);
    return status;
}

TEST(each_allocation_may_fail)
{
    corpus texts = corpus_of_topics(2, 2, 8);
    texts.documents[1] = texts.documents[0];
    spectral_context_set_warning(ctx, NULL, NULL);
    set_options("min-class-size=2 draws=2");
    fail_each_allocation(evaluate_once, corpus_groups(&texts));
}

SUITE(CASE(scores_follow_from_the_confusion_matrices),
      CASE(held_out_rows_and_their_repeats_are_unseen),
      CASE(the_papers_protocol_draws_half_of_each_class),
      CASE(graphs_are_scored_on_their_subgraphs), CASE(sizes_must_suit_the_classes_and_the_method),
      CASE(each_allocation_may_fail))
