#include "support/support.h"

TEST(the_table_is_whole_and_has_no_repeats)
{
    int64_t index = 0;
    for (spectral_option key; (key = spectral_option_at(index)); index++) {
        assert_int_equal(spectral_option_find(spectral_option_name(key)), key);
        assert_non_null(spectral_option_topic(key));
        const char *help = spectral_option_help(key);
        assert_int_equal(help[strlen(help) - 1], '.');
        for (int64_t earlier = 0; earlier < index; earlier++)
            assert_int_not_equal(spectral_option_at(earlier), key);
        double fallback = spectral_option_default(key);
        assert_false(fallback < spectral_option_least(key) || fallback > spectral_option_most(key));
        if (spectral_option_type(key) == SPECTRAL_OPTION_CHOICE && !isnan(fallback))
            assert_non_null(spectral_option_choice(key, (int64_t)fallback));
    }
    assert_true(index > 10);
    assert_null(spectral_option_name(-5));
    assert_int_equal(spectral_option_find("no-such-option"), 0);
}

TEST(a_wrong_value_is_refused_with_what_would_do)
{
    const char *const refusals[][3] = {{"solver", "fast", "auto, dense, filtered"},
                                       {"seed", "1.5", "a whole number, not \"1.5\""},
                                       {"seed", "-1", "from 0 to"},
                                       {"tolerance", "0,5", "a number, not \"0,5\""},
                                       {"tolerance", "nan", "from 0 to 1"},
                                       {"tolerance", "", "a number"},
                                       {"allow-unconverged", "2", "from 0 to 1"},
                                       {"start-vectors", "1", "a matrix"},
                                       {"colour", "red", "no option \"colour\""}};
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        assert_fails(spectral_options_parse(ctx, options, refusals[i][0], refusals[i][1]),
                     SPECTRAL_ERR_ARGUMENT, refusals[i][2]);
    assert_fails(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SOLVER, INT64_MAX),
                 SPECTRAL_ERR_ARGUMENT, "one of");
    assert_fails(spectral_options_set_int(ctx, options, SPECTRAL_OPT_TOLERANCE, 1),
                 SPECTRAL_ERR_ARGUMENT, "takes a number");
    assert_fails(spectral_options_set_real(ctx, options, 99, 1), SPECTRAL_ERR_ARGUMENT, "key 99");
    assert_fails(spectral_options_set_real(ctx, NULL, SPECTRAL_OPT_TOLERANCE, 1),
                 SPECTRAL_ERR_ARGUMENT, "\"options\" is NULL");
    assert_int_equal(spectral_options_set_real(NULL, options, SPECTRAL_OPT_TOLERANCE, 1),
                     SPECTRAL_ERR_ARGUMENT);
}

TEST(getters_give_what_was_set_or_the_default)
{
    for (int64_t i = 0; spectral_option_at(i); i++) {
        spectral_option key = spectral_option_at(i);
        double fallback = spectral_option_default(key);
        assert_false(spectral_options_is_set(options, key));
        if (spectral_option_type(key) <= SPECTRAL_OPTION_REAL && !isnan(fallback))
            assert_near(spectral_options_get_real(NULL, key), fallback, 0);
        else
            assert_true(isnan(spectral_options_get_real(options, key)));
    }
    set_options("seed=9007199254740992 solver=dense tolerance=0.25");
    assert_true(spectral_options_is_set(options, SPECTRAL_OPT_SEED));
    assert_int_equal(spectral_options_get_int(options, SPECTRAL_OPT_SEED), INT64_C(1) << 53);
    assert_int_equal(spectral_options_get_int(options, SPECTRAL_OPT_SOLVER), SPECTRAL_SOLVER_DENSE);
    assert_near(spectral_options_get_real(options, SPECTRAL_OPT_TOLERANCE), 0.25, 0);
    assert_false(spectral_options_is_set(options, 99));
    assert_int_equal(spectral_options_get_int(options, 99), 0);
    assert_null(spectral_options_get_matrix(options, SPECTRAL_OPT_SEED));
    assert_null(spectral_options_get_texts(options, -1));
}

TEST(a_copy_keeps_its_values_and_changes_alone)
{
    spectral_options *original = NULL;
    spectral_options *copy = NULL;
    spectral_matrix *start = NULL;
    assert_ok(spectral_options_copy(ctx, NULL, &original));
    assert_ok(spectral_matrix_create(ctx, 1, 1, SPECTRAL_FLOAT64, (double[]){7}, &start));
    assert_ok(spectral_options_set_matrix(ctx, original, SPECTRAL_OPT_START_CENTERS, start));
    assert_ok(spectral_options_set_int(ctx, original, SPECTRAL_OPT_SEED, 3));
    assert_ok(spectral_options_copy(ctx, original, &copy));
    assert_ok(spectral_options_set_int(ctx, original, SPECTRAL_OPT_SEED, 4));
    spectral_matrix_free(start);
    spectral_options_free(original);
    assert_int_equal(spectral_options_get_int(copy, SPECTRAL_OPT_SEED), 3);
    assert_null(spectral_options_get_texts(copy, SPECTRAL_OPT_START_CENTERS));
    assert_near(
        spectral_matrix_at(spectral_options_get_matrix(copy, SPECTRAL_OPT_START_CENTERS), 0, 0), 7,
        0);
    spectral_options_free(copy);
}

TEST(a_retained_part_outlives_its_owner)
{
    spectral_clustering *clustering = NULL;
    spectral_prediction *prediction = NULL;
    const spectral_matrix *points = dense_matrix(60, 2, make_blobs(60, 2, 2, 30));
    set_options("keep-model=yes");
    assert_ok(spectral_cluster_points(ctx, points, 2, options, &clustering));
    spectral_cluster_model *model = spectral_retain(spectral_clustering_model(clustering));
    spectral_clustering_free(clustering);
    assert_ok(spectral_predict_points(ctx, model, points, &prediction));
    assert_memory_equal(spectral_prediction_labels(prediction), cyclic_labels(60, 2),
                        60 * sizeof(int32_t));
    spectral_prediction_free(prediction);
    spectral_cluster_model_free(model);
    assert_null(spectral_retain(NULL));
}

TEST(settings_of_the_context_are_checked)
{
    assert_fails(spectral_context_set_threads(ctx, -1), SPECTRAL_ERR_ARGUMENT, "-1");
    assert_fails(spectral_context_set_memory_limit(ctx, -1), SPECTRAL_ERR_ARGUMENT, "negative");
    assert_fails(spectral_context_set_vector_path(ctx, 3), SPECTRAL_ERR_ARGUMENT, "no vector path");
    assert_ok(spectral_context_set_threads(ctx, 5));
    assert_int_equal(spectral_context_threads(ctx), 5);
    assert_ok(spectral_context_set_vector_path(ctx, SPECTRAL_VECTOR_PORTABLE));
    assert_int_equal(spectral_context_vector_path(ctx), SPECTRAL_VECTOR_PORTABLE);
    assert_string_equal(spectral_version(), SPECTRAL_VERSION);
    assert_string_equal(spectral_status_text(-1), "unknown status");
}

SUITE(CASE(getters_give_what_was_set_or_the_default),
      CASE(a_copy_keeps_its_values_and_changes_alone), CASE(a_retained_part_outlives_its_owner),
      CASE(the_table_is_whole_and_has_no_repeats),
      CASE(a_wrong_value_is_refused_with_what_would_do), CASE(settings_of_the_context_are_checked))
