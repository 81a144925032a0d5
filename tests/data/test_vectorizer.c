#include <stdio.h>

#include "support/support.h"

static spectral_texts *texts_of(int64_t count, const char *const *strings)
{
    spectral_texts *texts = NULL;
    assert_ok(spectral_texts_from_strings(ctx, count, strings, &texts));
    return keep(texts, spectral_texts_free);
}

#define TEXTS(...)                                                         \
    texts_of(sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *), \
             (const char *[]){__VA_ARGS__})

static spectral_vectorizer *fitted;

static spectral_matrix *fit(const spectral_texts *documents)
{
    spectral_matrix *vectors = NULL;
    assert_ok(spectral_vectorizer_fit(ctx, documents, options, &vectors, &fitted));
    keep(fitted, spectral_vectorizer_free);
    return keep(vectors, spectral_matrix_free);
}

/* The terms in their columns' order, each with a bar after it. */
static const char *terms_of(const spectral_texts *documents)
{
    const spectral_texts *terms = spectral_matrix_column_names(fit(documents));
    enum { ROOM = 4096 };
    char *list = test_array(ROOM, 1);
    for (int64_t i = 0; i < spectral_texts_count(terms); i++)
        (void)snprintf(list + strlen(list), ROOM - strlen(list), "%s|",
                       spectral_texts_at(terms, i));
    return list;
}

#define assert_terms(document, wanted) assert_string_equal(terms_of(TEXTS(document)), wanted)

static void assert_same_matrix(const spectral_matrix *a, const spectral_matrix *b)
{
    int64_t rows = spectral_matrix_rows(a);
    int64_t entries = spectral_matrix_entries(a);
    assert_int_equal(spectral_matrix_rows(b), rows);
    assert_int_equal(spectral_matrix_entries(b), entries);
    size_t size = (size_t)(8 * (rows + 1) + 12 * entries);
    int64_t *copies[2];
    for (int i = 0; i < 2; i++) {
        int64_t *copy = copies[i] = test_array(1, size);
        assert_ok(spectral_matrix_read_csr(ctx, i ? a : b, copy,
                                           (int32_t *)(copy + rows + 1 + entries),
                                           (double *)(copy + rows + 1)));
    }
    assert_memory_equal(copies[0], copies[1], size);
}

TEST(a_token_is_a_run_of_letters_digits_and_marks)
{
    assert_terms("Don't  e-mail_ME@x2.org, me!", "don|t|e|mail|me|x2|org|");
    assert_terms("@AZ[ `az{ /09:", "az|09|");
    assert_terms("ZAŻÓŁĆ gęślą — „jaźń”", "zażółć|gęślą|jaźń|");
    assert_terms("हिन्दी भाषा", "हिन्दी|भाषा|");
    assert_terms("a😀b\u200Bc\u00A0d", "a|b|c|d|");
    assert_terms("abcdefghijklmnop abcdefghijklmnopq abcdefghijklmnopr abcdefgh abcdefghi",
                 "abcdefghijklmnop|abcdefghijklmnopq|abcdefghijklmnopr|abcdefgh|abcdefghi|");
}

TEST(a_word_may_start_and_end_at_any_byte)
{
    for (int lead = 0; lead < 70; lead += lead < 3 || lead > 58 ? 1 : 8)
        for (int length = 1; length < 135; length++) {
            char *word = memset(test_array(length + 1, 1), 'w', (size_t)length);
            char text[256];
            char wanted[256];
            (void)snprintf(text, sizeof text, "%*s%s%s", lead, "", word, lead % 2 ? "" : " z");
            (void)snprintf(wanted, sizeof wanted, "%s|%s", word, lead % 2 ? "" : "z|");
            assert_terms(text, wanted);
        }
}

TEST(equivalent_spellings_are_one_term)
{
    assert_terms("café CAFE\u0301 ｃａｆé", "café|");
    assert_terms("Straße STRASSE STRAẞE", "strasse|");
    assert_terms("ΟΔΟΣ οδος", "οδοσ|");
    assert_terms("ﬁn fin x² Ⅻ ½ ™", "fin|x2|xii|1|2|tm|");
    assert_terms("한 \u1112\u1161\u11AB 하\u11AB", "한|");
    assert_terms("a\u0323\u0302 a\u0302\u0323 ậ", "ậ|");
    assert_terms("İ", "i\u0307|");
    assert_terms("a=\u0338b", "a|b|"); /* the pair composes to a symbol */
    assert_terms("\u0301a", "\u0301a|");
}

TEST(text_that_grows_is_whole)
{
    assert_string_equal(terms_of(TEXTS("before", "ﷺ ﷺ ﷺ end", "after")),
                        "before|صلى|الله|عليه|وسلم|end|after|");
}

TEST(very_long_tokens_and_runs_of_marks_end)
{
    enum { MARKS = 40000 };
    char *text = test_array(2 * MARKS + 2, 1);
    text[0] = 'q';
    for (int i = 0; i < MARKS; i++)
        memcpy(text + 1 + 2 * i, i % 2 ? "\u0323" : "\u0302", 3);
    const spectral_texts *terms = spectral_matrix_column_names(fit(TEXTS(text, text)));
    assert_int_equal(spectral_texts_count(terms), 1);
    assert_int_equal(spectral_texts_length(terms, 0), 65535);
}

TEST(scripts_without_spaces_are_cut)
{
    assert_terms("北京大学", "北|京|北京|大|京大|学|大学|");
    assert_terms("iPhone手机 の ｶﾞｽ", "iphone|手|机|手机|の|ガス|");
    assert_terms("กินข้าว", "กิน|นข้|ข้า|าว|");
    set_options("character-ngrams=0");
    assert_terms("北京大学", "北京大学|");
    set_options("character-ngrams=1");
    assert_terms("北京", "北|京|");
    set_options("character-ngrams=3 split-words=yes");
    assert_terms("hello żó", "hel|ell|llo|żó|");
}

TEST(stop_words_go_before_word_ngrams_form)
{
    set_options("word-ngrams=3");
    assert_terms(" a,  b c d ", "a|b|a b|c|b c|a b c|d|c d|b c d|");
    set_options("word-ngrams=2");
    assert_ok(spectral_options_set_texts(ctx, options, SPECTRAL_OPT_STOP_WORDS,
                                         TEXTS("OF", "Don't", "的")));
    assert_string_equal(terms_of(TEXTS("Bank of Poland don't", "of", "x 我的 y")),
                        "bank|poland|bank poland|x|我|我的|y|");
}

TEST(rare_terms_can_be_left_out)
{
    set_options("min-documents=2 weighting=tf unit-documents=no");
    const spectral_texts *documents = TEXTS("once once b a", "", "a a c", "b a d");
    assert_string_equal(terms_of(documents), "b|a|");
    assert_same_matrix(fit(documents), sparse_matrix(4, 2, (double[]){1, 1, 0, 0, 0, 2, 1, 1}));
}

TEST(weights_follow_their_formulas)
{
    const spectral_texts *documents = TEXTS("a a a b", "b c", "b");
    const struct {
        const char *settings;
        double a, b;
    } cases[] = {{"weighting=binary", 1, 1},
                 {"weighting=tf", 3, 1},
                 {"weighting=tfidf", 3 * (1 + log(2)), 1},
                 {"weighting=auto", (1 + log(3)) * pow(log(2), 1.5), 0},
                 {"weighting=sublinear idf-power=0", 1 + log(3), 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        set_options(cases[i].settings);
        set_options("unit-documents=no");
        assert_near(spectral_matrix_at(fit(documents), 0, 0), cases[i].a, 1e-15);
        assert_near(spectral_matrix_at(fit(documents), 0, 1), cases[i].b, 1e-15);
        set_options("unit-documents=yes");
        assert_near(spectral_matrix_at(fit(documents), 0, 0),
                    cases[i].a / hypot(cases[i].a, cases[i].b), 1e-15);
    }
    set_options("weighting=tf");
    fit(documents);
    assert_true(warned("idf-power"));
}

/* Words are numbers, so the counts can be made by brute force. */
static spectral_texts *number_corpus(int64_t count, int longest, int words, int32_t *counts)
{
    char **strings = test_array(count, sizeof *strings);
    for (int64_t row = 0; row < count; row++) {
        char *at = strings[row] = test_array(longest, 12);
        for (int i = (int)(uniform() * longest); i > 0; i--) {
            int word = (int)(uniform() * uniform() * words);
            at += sprintf(at, "%d ", word);
            if (counts)
                counts[row * words + word]++;
        }
    }
    return texts_of(count, (const char *const *)strings);
}

TEST(counts_match_brute_force)
{
    enum { ROWS = 400, WORDS = 150 };
    int32_t *counts = test_array(ROWS * WORDS, sizeof *counts);
    set_options("weighting=tf unit-documents=no");
    const spectral_matrix *vectors = fit(number_corpus(ROWS, 70, WORDS, counts));
    int64_t total = 0;
    for (int64_t column = 0; column < spectral_matrix_columns(vectors); column++) {
        long word = strtol(spectral_texts_at(spectral_vectorizer_terms(fitted), column), NULL, 10);
        for (int64_t row = 0; row < ROWS; row++) {
            assert_near(spectral_matrix_at(vectors, row, column), counts[row * WORDS + word], 0);
            total += counts[row * WORDS + word];
        }
    }
    for (int64_t i = 0; i < ROWS * WORDS; i++)
        total -= counts[i];
    assert_int_equal(total, 0);
}

TEST(any_thread_count_gives_the_same)
{
    const spectral_texts *documents = number_corpus(8000, 30, 1000000000, NULL);
    set_options("split-words=yes character-ngrams=5");
    assert_ok(spectral_context_set_threads(ctx, 1));
    const spectral_matrix *serial = fit(documents);
    for (int threads = 2; threads <= 4; threads += 2) {
        assert_ok(spectral_context_set_threads(ctx, threads));
        assert_same_matrix(fit(documents), serial);
    }
}

/* A line break ends a passage, and a no-break space, which parts words as well, does not. */
static const spectral_texts *long_documents(const char *gap)
{
    static const char *const words[] = {"the", "Żółw", "北京大学", "\u0301a", "ﷺ", "of"};
    const int lengths[] = {3, 90000, 0, 50000, 5};
    const char *documents[5];
    seed_random(2);
    for (int i = 0; i < 5; i++) {
        char *end = test_array(lengths[i] + 1, 20);
        documents[i] = end;
        for (int w = 0; w < lengths[i]; w++) {
            int draw = (int)(40 * uniform());
            bool only_stop_words = i == 1 && w > 20000 && w < 85000;
            if (only_stop_words || draw < (i == 1 || w < 100 ? 6 : 2))
                end += sprintf(end, "%s%s", words[only_stop_words ? 0 : draw], gap);
            else
                end += sprintf(end, "word%d%s", draw, gap);
        }
    }
    return texts_of(5, documents);
}

TEST(a_long_document_counts_as_if_it_were_read_at_once)
{
    const spectral_texts *cut = long_documents("\n"), *whole = long_documents("\u00A0");
    assert_ok(spectral_options_parse(ctx, options, "weighting", "tf"));
    assert_ok(spectral_options_parse(ctx, options, "unit-documents", "no"));
    for (int round = 0; round < 3; round++) {
        const spectral_matrix *wanted = fit(whole);
        assert_same_matrix(fit(cut), wanted);
        if (round == 0)
            assert_ok(spectral_options_parse(ctx, options, "word-ngrams", "3"));
        else
            assert_ok(
                spectral_options_set_texts(ctx, options, SPECTRAL_OPT_STOP_WORDS, TEXTS("the")));
    }

    char *text = (char *)memset(test_array(400001, 1), ' ', 400000);
    text[300000] = '\xFF';
    assert_int_equal(spectral_vectorizer_fit(ctx, TEXTS("a", text), options, NULL, &fitted),
                     SPECTRAL_ERR_DATA);
    assert_string_equal(spectral_context_error(ctx),
                        "document 1 is not UTF-8: its byte 300000 is 0xFF");
}

TEST(a_vocabulary_may_grow_as_fast_as_its_text)
{
    enum { WORDS = 36 * 36 * 36 * 16, PER_ROW = 64 };
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyz";
    char *bytes = test_array(WORDS, 5);
    int64_t *offsets = test_array(WORDS / PER_ROW + 1, sizeof *offsets);
    for (int word = 0; word < WORDS; word++) {
        for (int i = 0, rest = word; i < 4; i++, rest /= 36)
            bytes[5 * word + i] = digits[rest % 36];
        offsets[word / PER_ROW + 1] = 5 * word + 5;
    }
    spectral_texts *documents = NULL;
    assert_ok(spectral_texts_create(ctx, WORDS / PER_ROW, bytes, offsets, &documents));
    const spectral_matrix *vectors = fit(keep(documents, spectral_texts_free));
    assert_int_equal(spectral_matrix_columns(vectors), WORDS);
    assert_int_equal(spectral_matrix_entries(vectors), WORDS);
    assert_string_equal(spectral_texts_at(spectral_matrix_column_names(vectors), WORDS - 1),
                        "zzzf");
}

static spectral_matrix *transform(const spectral_vectorizer *vectorizer,
                                  const spectral_texts *documents)
{
    spectral_matrix *vectors = NULL;
    assert_ok(spectral_vectorizer_transform(ctx, vectorizer, documents, &vectors));
    return keep(vectors, spectral_matrix_free);
}

TEST(a_saved_vectorizer_transforms_as_it_fitted)
{
    set_options("word-ngrams=2 min-documents=2");
    assert_ok(spectral_options_set_texts(ctx, options, SPECTRAL_OPT_STOP_WORDS, TEXTS("0")));
    const spectral_texts *documents = number_corpus(200, 20, 60, NULL);
    const spectral_matrix *vectors = fit(documents);
    spectral_bytes *bytes = NULL;
    spectral_vectorizer *loaded = NULL;
    assert_ok(spectral_vectorizer_save(ctx, fitted, &bytes));
    assert_ok(spectral_vectorizer_load(ctx, bytes, &loaded));
    spectral_bytes_free(bytes);
    assert_same_matrix(transform(keep(loaded, spectral_vectorizer_free), documents), vectors);

    const spectral_matrix *fresh = transform(loaded, TEXTS("unknown words", "new 1"));
    assert_int_equal(spectral_matrix_entries(fresh), 1);
    assert_int_equal(spectral_matrix_columns(fresh), spectral_matrix_columns(vectors));
}

TEST(empty_input_gives_empty_vectors)
{
    assert_int_equal(spectral_matrix_columns(fit(TEXTS("", " ...", "\n"))), 0);
    assert_int_equal(spectral_matrix_rows(fit(texts_of(0, (const char *[]){""}))), 0);
    assert_int_equal(spectral_matrix_entries(transform(fitted, TEXTS("a"))), 0);
}

TEST(invalid_utf8_is_refused_with_its_place)
{
    static const char *const faults[] = {
        "ab\xFF",     "ab\xC3",         "ab\xC0\x80", "ab\xE2\x82",
        "ab\x80 cde", "ab\xED\xA0\x80", "é\xF0\x9F",  "ab\xF4\x90\x80\x80"};
    spectral_vectorizer *none = NULL;
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        assert_fails(
            spectral_vectorizer_fit(ctx, TEXTS("ok", faults[i], "\xFF"), NULL, NULL, &none),
            SPECTRAL_ERR_DATA, "document 1 is not UTF-8: its byte 2");
    assert_ok(spectral_options_set_texts(ctx, options, SPECTRAL_OPT_STOP_WORDS, TEXTS("\xE9")));
    assert_fails(spectral_vectorizer_fit(ctx, TEXTS("ok"), options, NULL, &none), SPECTRAL_ERR_DATA,
                 "stop word 0");
    assert_fails(spectral_vectorizer_fit(ctx, NULL, NULL, NULL, &none), SPECTRAL_ERR_ARGUMENT,
                 "documents");
}

static spectral_status fit_save_load_transform(void *documents)
{
    spectral_vectorizer *vectorizers[2] = {NULL};
    spectral_matrix *vectors[2] = {NULL};
    spectral_bytes *bytes = NULL;
    spectral_status status =
        spectral_vectorizer_fit(ctx, documents, options, &vectors[0], &vectorizers[0]);
    if (!status)
        status = spectral_vectorizer_save(ctx, vectorizers[0], &bytes);
    if (!status)
        status = spectral_vectorizer_load(ctx, bytes, &vectorizers[1]);
    if (!status)
        status = spectral_vectorizer_transform(ctx, vectorizers[1], documents, &vectors[1]);
    spectral_bytes_free(bytes);
    for (int i = 0; i < 2; i++) {
        spectral_vectorizer_free(vectorizers[i]);
        spectral_matrix_free(vectors[i]);
    }
    return status;
}

TEST(each_allocation_may_fail)
{
    set_options("min-documents=2");
    assert_ok(spectral_options_set_texts(ctx, options, SPECTRAL_OPT_STOP_WORDS, TEXTS("the")));
    fail_each_allocation(fit_save_load_transform, TEXTS("the cat ﷺ", "a cat", "a dog"));
}

SUITE(CASE(a_token_is_a_run_of_letters_digits_and_marks),
      CASE(a_word_may_start_and_end_at_any_byte), CASE(equivalent_spellings_are_one_term),
      CASE(text_that_grows_is_whole), CASE(very_long_tokens_and_runs_of_marks_end),
      CASE(scripts_without_spaces_are_cut), CASE(stop_words_go_before_word_ngrams_form),
      CASE(rare_terms_can_be_left_out), CASE(weights_follow_their_formulas),
      CASE(counts_match_brute_force), CASE(any_thread_count_gives_the_same),
      CASE(a_long_document_counts_as_if_it_were_read_at_once),
      CASE(a_vocabulary_may_grow_as_fast_as_its_text),
      CASE(a_saved_vectorizer_transforms_as_it_fitted), CASE(empty_input_gives_empty_vectors),
      CASE(invalid_utf8_is_refused_with_its_place), CASE(each_allocation_may_fail))
