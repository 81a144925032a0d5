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

SUITE(CASE(the_table_is_whole_and_has_no_repeats),
      CASE(a_wrong_value_is_refused_with_what_would_do), CASE(settings_of_the_context_are_checked))
