/* Adding classes, saving and loading. */
#include "support/corpus.h"
#include "support/edge_list.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { CLRL = 1, CALIBRATED = 5, CENTROID };

static spectral_classifier *extended(const spectral_classifier *old, const spectral_groups *classes)
{
    spectral_classifier *classifier = NULL;
    assert_ok(spectral_classifier_add(ctx, old, classes, NULL, &classifier));
    return keep(classifier, spectral_classifier_free);
}

/* The groups from `first` to `end` of a corpus with groups of one size, without names. */
static spectral_groups *some_groups(const corpus *texts, int32_t first, int32_t end)
{
    int64_t size = texts->count / texts->groups;
    spectral_texts *documents = NULL;
    spectral_groups *groups = NULL;
    assert_ok(spectral_texts_from_strings(ctx, (end - first) * size,
                                          texts->documents + first * size, &documents));
    assert_ok(spectral_groups_from_texts(ctx, documents, texts->membership, NULL, &groups));
    spectral_texts_free(documents);
    return keep(groups, spectral_groups_free);
}

TEST(an_added_class_is_as_good_as_a_trained_one)
{
    corpus texts = corpus_of_topics(3, 3, 200);
    corpus tests = corpus_of_topics(3, 30, 40);
    spectral_groups *groups = corpus_groups(&tests);
    spectral_classifier *whole = trained_on(corpus_groups(&texts));
    spectral_classifier *grown =
        extended(trained_on(some_groups(&texts, 0, 2)), some_groups(&texts, 2, 3));
    assert_string_equal(spectral_texts_at(spectral_classifier_class_names(grown), 2), "2");
    for (int32_t method = CLRL; method <= CENTROID; method++) {
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_CLASSIFIER, method));
        spectral_verdicts *wanted = verdicts_on(whole, groups);
        spectral_verdicts *found = verdicts_on(grown, groups);
        for (int i = 0; i < 30 * 3; i++)
            assert_near(spectral_verdicts_distances(found)[i],
                        spectral_verdicts_distances(wanted)[i], 1e-9);
        if (method >= CALIBRATED)
            assert_near(cyclic_error(found, 3), 0, 0);
    }
    spectral_classifier *twice = NULL;
    assert_fails(spectral_classifier_add(ctx, whole, corpus_groups(&tests), NULL, &twice),
                 SPECTRAL_ERR_DATA, "already a class \"g0\"");
}

static spectral_groups *one_group(const spectral_matrix *rows)
{
    spectral_groups *groups = NULL;
    assert_ok(spectral_groups_from_points(ctx, rows, NULL, NULL, &groups));
    return keep(groups, spectral_groups_free);
}

TEST(added_rows_may_bring_new_terms_but_no_new_columns)
{
    set_options("classifier=centroid");
    spectral_groups *narrow = one_group(sparse_matrix(2, 2, (double[]){1, 1, 2, 0}));
    spectral_groups *wide = one_group(sparse_matrix(2, 4, (double[]){1, 0, 0, 3, 0, 0, 0, 1}));
    spectral_classifier *counts = extended(trained_on(narrow), wide);
    assert_near(spectral_verdicts_distances(verdicts_on(counts, narrow))[0], 0, 1e-15);
    assert_near(spectral_verdicts_distances(verdicts_on(counts, wide))[1], 0, 1e-15);

    spectral_groups *right = one_group(dense_matrix(2, 1, (double[]){9, 11}));
    spectral_classifier *points =
        extended(trained_on(one_group(dense_matrix(2, 1, (double[]){-1, 1}))), right);
    spectral_verdicts *verdicts = verdicts_on(points, right);
    assert_near(spectral_verdicts_distances(verdicts)[0], 10 / sqrt(2 + 0.4 * 0.4), 1e-14);
    assert_int_equal(spectral_verdicts_classes(verdicts)[0], 1);
    spectral_classifier *refused = NULL;
    assert_fails(spectral_classifier_add(ctx, points, wide, NULL, &refused), SPECTRAL_ERR_DATA,
                 "columns");
    assert_fails(spectral_classifier_add(ctx, counts, right, NULL, &refused), SPECTRAL_ERR_DATA,
                 "are dense");
}

TEST(sparse_points_may_end_before_the_last_column)
{
    set_options("classifier=centroid");
    spectral_groups *wide = one_group(sparse_matrix(2, 2, (double[]){-1, 4, -3, 6}));
    spectral_groups *narrow = one_group(sparse_matrix(2, 1, (double[]){-1, -3}));
    spectral_verdicts *verdicts = verdicts_on(extended(trained_on(wide), narrow), narrow);
    assert_near(spectral_verdicts_distances(verdicts)[0], 5 / sqrt(2 * (1 + 0.2 * 0.2)), 1e-14);
    assert_near(spectral_verdicts_distances(verdicts)[1], 0, 0);
}

static spectral_bytes *saved(const spectral_classifier *classifier)
{
    spectral_bytes *bytes = NULL;
    assert_ok(spectral_classifier_save(ctx, classifier, &bytes));
    return keep(bytes, spectral_bytes_free);
}

static spectral_groups *small_texts(void)
{
    corpus texts = corpus_of_topics(2, 2, 9);
    return some_groups(&texts, 0, 2);
}

static spectral_groups *small_points(void)
{
    spectral_groups *groups = NULL;
    assert_ok(spectral_groups_from_points(ctx, dense_matrix(14, 2, make_blobs(14, 2, 2, 5)),
                                          cyclic_labels(14, 2), NULL, &groups));
    return keep(groups, spectral_groups_free);
}

TEST(only_points_have_columns)
{
    assert_int_equal(spectral_classifier_columns(trained_on(small_points())), 2);
    assert_int_equal(spectral_classifier_columns(trained_on(small_texts())), 0);
    assert_null(spectral_classifier_column_names(trained_on(small_texts())));
}

TEST(a_groups_curve_has_the_similarity_of_the_classes)
{
    set_options("sigma=0.7");
    spectral_groups *groups = small_points();
    spectral_classifier *classifier = trained_on(groups);
    spectral_curve *of_class = NULL, *of_group = NULL;
    assert_ok(spectral_classifier_curve(ctx, classifier, 1, CLRL, &of_class));
    assert_ok(spectral_classifier_group_curve(ctx, classifier, groups, 1, CLRL, NULL, &of_group));
    assert_near(
        distance_between(keep(of_class, spectral_curve_free), keep(of_group, spectral_curve_free)),
        0, 1e-12);
}

static void assert_round_trip(const spectral_groups *groups)
{
    spectral_classifier *classifier = trained_on(groups);
    spectral_classifier *loaded = NULL;
    assert_ok(spectral_classifier_load(ctx, saved(classifier), &loaded));
    keep(loaded, spectral_classifier_free);
    for (int32_t method = CLRL; method <= CENTROID; method++) {
        assert_int_equal(spectral_classifier_serves(loaded, method),
                         spectral_classifier_serves(classifier, method));
        if (!spectral_classifier_serves(loaded, method))
            continue;
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_CLASSIFIER, method));
        assert_same_verdicts(verdicts_on(classifier, groups), verdicts_on(loaded, groups), 2);
    }
    set_options("classifier=auto");
}

TEST(a_loaded_classifier_gives_the_same_verdicts)
{
    assert_round_trip(small_points());
    assert_round_trip(small_texts());
    set_options("similarity=cosine");
    assert_round_trip(small_points());
    corpus texts = corpus_of_topics(2, 2, 100);
    set_options("curves=estimated word-ngrams=2 weighting=tfidf");
    assert_round_trip(corpus_groups(&texts));
    set_options("classifier=nll");
    assert_round_trip(corpus_groups(&texts));
}

/* Whatever loads must be safe to use. */
static spectral_status load_and_use(const unsigned char *model, int64_t size,
                                    const spectral_groups *groups)
{
    spectral_bytes *bytes = NULL;
    spectral_classifier *classifier = NULL;
    assert_ok(spectral_bytes_view(ctx, model, size, &bytes));
    spectral_status status = spectral_classifier_load(ctx, bytes, &classifier);
    for (int32_t method = CLRL; method <= CENTROID && !status; method++) {
        spectral_verdicts *verdicts = NULL;
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_CLASSIFIER, method));
        if (!spectral_classify(ctx, classifier, groups, options, &verdicts))
            assert_in_range(spectral_verdicts_nearest(verdicts)[0], 0, 1);
        spectral_verdicts_free(verdicts);
    }
    spectral_classifier_free(classifier);
    spectral_bytes_free(bytes);
    return status;
}

TEST(damaged_and_forged_models_do_no_harm)
{
    static const char *const methods[] = {"classifier=clrl", "classifier=centroid",
                                          "classifier=calibrated"};
    spectral_context_set_warning(ctx, NULL, NULL);
    for (int round = 0; round < 5; round++) {
        spectral_groups *groups = round < 3 ? small_texts() : small_points();
        set_options(methods[round % 3]);
        spectral_bytes *bytes = saved(trained_on(groups));
        int64_t size = spectral_bytes_size(bytes);
        unsigned char *model = test_array(size, 1);
        for (int64_t place = 0; place < size - 8; place += 1 + size / 2000) {
            memcpy(model, spectral_bytes_data(bytes), (size_t)size);
            assert_int_equal(load_and_use(model, place, groups), SPECTRAL_ERR_FORMAT);
            model[place] ^= (unsigned char)(1 + 255 * uniform());
            assert_int_equal(load_and_use(model, size, groups), SPECTRAL_ERR_FORMAT);
            uint64_t checksum = XXH3_64bits(model, (size_t)size - 8);
            memcpy(model + size - 8, &checksum, sizeof checksum);
            spectral_status status = load_and_use(model, size, groups);
            assert_true(status == SPECTRAL_OK || status == SPECTRAL_ERR_FORMAT);
        }
    }
}

TEST(a_model_of_graphs_ignores_settings_for_points)
{
    edge_list ring = edges_open(20, 20), path = edges_open(20, 19);
    edges_add_ring(&ring, 0, 20);
    edges_add_path(&path, 0, 20);
    spectral_groups *groups =
        graph_groups(2, (const spectral_graph *[]){edges_to_graph(&ring), edges_to_graph(&path)});
    spectral_bytes *bytes = saved(trained_on(groups));
    size_t size = (size_t)spectral_bytes_size(bytes);
    unsigned char *model = memcpy(test_array((int64_t)size, 1), spectral_bytes_data(bytes), size);
    /* The settings are the weighting, the power, the graph, the similarity, and more. */
    double settings[] = {-1, -1, -1, -1, -1, -1};
    size_t place = 0;
    while (memcmp(model + place, (const char *)settings, sizeof settings) != 0)
        assert_true(++place + sizeof settings < size);
    settings[2] = SPECTRAL_GRAPH_FULL;
    settings[3] = SPECTRAL_SIMILARITY_GAUSSIAN;
    memcpy(model + place, settings, sizeof settings);
    uint64_t checksum = XXH3_64bits(model, size - 8);
    memcpy(model + size - 8, &checksum, sizeof checksum);
    assert_ok(load_and_use(model, (int64_t)size, groups));
}

static spectral_status live_a_life(void *groups)
{
    spectral_classifier *models[3] = {0};
    spectral_bytes *bytes = NULL;
    spectral_verdicts *verdicts = NULL;
    spectral_curve *curve = NULL;
    spectral_status status = spectral_classifier_train(ctx, groups, options, &models[0]);
    if (!status)
        status = spectral_classifier_save(ctx, models[0], &bytes);
    if (!status)
        status = spectral_classifier_load(ctx, bytes, &models[1]);
    if (!status)
        status = spectral_classifier_add(ctx, models[1], groups, options, &models[2]);
    if (!status)
        status = spectral_classify(ctx, models[2], groups, NULL, &verdicts);
    if (!status && spectral_classifier_serves(models[2], CLRL))
        status = spectral_classifier_curve(ctx, models[2], 0, CLRL, &curve);
    for (int i = 0; i < 3; i++)
        spectral_classifier_free(models[i]);
    spectral_bytes_free(bytes);
    spectral_verdicts_free(verdicts);
    spectral_curve_free(curve);
    return status;
}

TEST(each_allocation_may_fail)
{
    spectral_context_set_warning(ctx, NULL, NULL);
    corpus texts = corpus_of_topics(1, 1, 6);
    set_options("draws=1");
    fail_each_allocation(live_a_life, some_groups(&texts, 0, 1));
    set_options("classifier=centroid");
    fail_each_allocation(live_a_life, small_points());
    set_options("classifier=clrl");
    fail_each_allocation(live_a_life, small_points());
}

SUITE(CASE(a_groups_curve_has_the_similarity_of_the_classes), CASE(only_points_have_columns),
      CASE(an_added_class_is_as_good_as_a_trained_one),
      CASE(added_rows_may_bring_new_terms_but_no_new_columns),
      CASE(sparse_points_may_end_before_the_last_column),
      CASE(a_loaded_classifier_gives_the_same_verdicts), CASE(damaged_and_forged_models_do_no_harm),
      CASE(a_model_of_graphs_ignores_settings_for_points), CASE(each_allocation_may_fail))
