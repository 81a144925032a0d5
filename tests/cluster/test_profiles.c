/* What profiles say to a reader: terms without function words, and means in real units. */
#include <stdio.h>

#include "support/clusterings.h"

enum { DOCUMENTS = 900, TOPICS = 3, DOCUMENT_BYTES = 1024 };

static const char *telling_term(const spectral_profile *profile, int64_t cluster, int64_t rank)
{
    const spectral_texts *terms = spectral_matrix_column_names(spectral_profile_centers(profile));
    int64_t column = spectral_profile_column(profile, cluster, rank);
    return column < 0 ? "" : spectral_texts_at(terms, column);
}

static spectral_profile *profile_of(const spectral_texts *texts, const int32_t *labels,
                                    int64_t count)
{
    spectral_profile *profile = NULL;
    assert_ok(spectral_profile_texts(ctx, texts, labels, count, options, &profile));
    return keep(profile, spectral_profile_free);
}

/* Each topic uses one function word three times as often as the others do, which gives that word
 * by far the greatest contrast. */
static spectral_texts *styled_documents(const char *const function_words[TOPICS])
{
    const char **strings = test_array(DOCUMENTS, sizeof *strings);
    for (int row = 0; row < DOCUMENTS; row++) {
        char *text = test_array(DOCUMENT_BYTES, 1);
        strings[row] = text;
        for (int word = 0; word < 40; word++) {
            int kind = (int)(10 * uniform());
            if (kind < 5)
                text += sprintf(text, "%s ", function_words[kind < TOPICS ? kind : row % TOPICS]);
            else if (kind < 7)
                text += sprintf(text, "topic%dword%d ", row % TOPICS, (int)(40 * uniform()));
            else
                text += sprintf(text, "shared%d ", (int)(300 * uniform()));
        }
    }
    return texts_of(DOCUMENTS, strings);
}

TEST(function_words_tell_nothing_in_any_language)
{
    static const char *const languages[][TOPICS] = {
        {"the", "he", "would"}, {"und", "sie", "werden"}, {"что", "она", "который"}};
    for (int language = 0; language < 3; language++) {
        const spectral_texts *texts = styled_documents(languages[language]);
        /* With twice the clusters, each topic is split in two, and still has its words. */
        for (int64_t count = TOPICS; count <= 2 * TOPICS; count += TOPICS) {
            spectral_profile *profile = profile_of(texts, cyclic_labels(DOCUMENTS, count), count);
            for (int64_t cluster = 0; cluster < count; cluster++)
                for (int64_t rank = 0; rank < 10; rank++) {
                    const char *term = telling_term(profile, cluster, rank);
                    assert_int_equal(strncmp(term, "topic", 5), 0);
                    assert_int_equal(term[5] - '0', cluster % TOPICS);
                }
        }
    }
}

/* Each language is one cluster, so its function words stand out as much as a topic's word. */
static void check_short_words(const char *full_stop)
{
    static const char *const articles[TOPICS] = {"the", "und", "и"};
    static const char *const nouns[TOPICS] = {"tax", "tor", "газ"};
    const char **strings = test_array(DOCUMENTS, sizeof *strings);
    for (int row = 0; row < DOCUMENTS; row++) {
        char *text = test_array(DOCUMENT_BYTES, 1);
        strings[row] = text;
        for (int word = 1; word <= 12; word++) {
            text += sprintf(text, "%s ", articles[row % TOPICS]);
            text += uniform() < 0.2
                        ? sprintf(text, "%s", nouns[row % TOPICS])
                        : sprintf(text, "topic%dword%d", row % TOPICS, (int)(400 * uniform()));
            text += sprintf(text, "%s", word % 3 ? " " : full_stop);
        }
    }
    spectral_profile *profile =
        profile_of(texts_of(DOCUMENTS, strings), cyclic_labels(DOCUMENTS, TOPICS), TOPICS);
    for (int64_t cluster = 0; cluster < TOPICS; cluster++) {
        assert_string_equal(telling_term(profile, cluster, 0), nouns[cluster]);
        for (int64_t rank = 1; rank < 10; rank++)
            assert_int_equal(strncmp(telling_term(profile, cluster, rank), "topic", 5), 0);
    }
}

TEST(a_short_word_tells_only_if_it_ends_phrases)
{
    check_short_words(". ");
    check_short_words(" . ");
}

TEST(chinese_terms_are_words)
{
    static const char *const words[2][4] = {{"足球", "比赛", "冠军", "教练"},
                                            {"银行", "股票", "利率", "投资"}};
    const char **strings = test_array(DOCUMENTS, sizeof *strings);
    for (int row = 0; row < DOCUMENTS; row++) {
        char *text = test_array(DOCUMENT_BYTES, 1);
        strings[row] = text;
        for (int word = 0; word < 12; word++)
            text += sprintf(text, "%s%s", words[row % 2][(int)(4 * uniform())],
                            uniform() < 0.5 ? "的" : "");
    }
    spectral_profile *profile =
        profile_of(texts_of(DOCUMENTS, strings), cyclic_labels(DOCUMENTS, 2), 2);
    for (int64_t cluster = 0; cluster < 2; cluster++) {
        for (int64_t rank = 0; rank < 4; rank++) {
            int matches = 0;
            for (int word = 0; word < 4; word++)
                matches += !strcmp(telling_term(profile, cluster, rank), words[cluster][word]);
            assert_int_equal(matches, 1);
        }
        assert_string_equal(telling_term(profile, cluster, 4), "");
    }
}

TEST(means_are_of_the_values_that_are_there)
{
    const double incomes[] = {70, 1, 30, 0, NAN, 1, 34, 0, 74, 1, NAN, 0};
    spectral_matrix *table = NULL;
    spectral_profile *profile = NULL;
    assert_ok(spectral_matrix_create_with_gaps(ctx, 6, 2, SPECTRAL_FLOAT64, incomes, &table));
    keep(table, spectral_matrix_free);
    assert_ok(spectral_profile_points(ctx, table, cyclic_labels(6, 2), 2, NULL, &profile));
    keep(profile, spectral_profile_free);
    assert_near(spectral_matrix_at(spectral_profile_centers(profile), 0, 0), 72, 1e-12);
    assert_near(spectral_matrix_at(spectral_profile_centers(profile), 1, 0), 32, 1e-12);
    assert_near(spectral_profile_overall(profile, 0), 52, 1e-12);
    assert_near(spectral_profile_overall(profile, 1), 0.5, 1e-12);
    assert_true(isnan(spectral_profile_overall(profile, 2)));
}

/* Row 0 has the markers of its cluster and no noise, while row 2 has nothing at all. */
TEST(an_empty_row_of_counts_is_not_typical)
{
    enum { ROWS = 200, COLUMNS = 600, MARKERS = 20 };
    double *counts = test_array(ROWS * COLUMNS, sizeof *counts);
    for (int64_t row = 0; row < ROWS; row++)
        for (int64_t j = 0; row != 2 && j < COLUMNS; j++) {
            bool is_marker = j / MARKERS == row % 2;
            counts[row * COLUMNS + j] = row ? uniform() < (is_marker ? 0.4 : 0.05) : is_marker;
        }
    for (int sparse = 0; sparse < 2; sparse++) {
        spectral_profile *profile = NULL;
        const spectral_matrix *rows =
            (sparse ? sparse_matrix : dense_matrix)(ROWS, COLUMNS, counts);
        assert_ok(spectral_profile_points(ctx, rows, cyclic_labels(ROWS, 2), 2, NULL, &profile));
        assert_int_equal(spectral_profile_row(keep(profile, spectral_profile_free), 0, 0), 0);
    }
}

SUITE(CASE(an_empty_row_of_counts_is_not_typical),
      CASE(function_words_tell_nothing_in_any_language),
      CASE(a_short_word_tells_only_if_it_ends_phrases), CASE(chinese_terms_are_words),
      CASE(means_are_of_the_values_that_are_there))
