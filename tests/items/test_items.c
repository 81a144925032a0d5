#include "support/support.h"

enum {
    OURS = SPECTRAL_GROUPING_CLUSTERS,
    THEIRS = SPECTRAL_GROUPING_TOPICS,
    SINGLE = SPECTRAL_GROUPING_SINGLE
};

/* Question q measures skill q % skills, with variance 1, plus noise and a common ability. */
static double *make_answers(int64_t students, int64_t questions, int skills, double noise,
                            double common)
{
    double *answers = test_array(students * questions, sizeof *answers);
    for (int64_t s = 0; s < students; s++) {
        double ability = common * normal();
        for (int skill = 0; skill < skills; skill++) {
            double level = ability + normal();
            for (int64_t q = skill; q < questions; q += skills)
                answers[s * questions + q] = level + noise * normal();
        }
    }
    return answers;
}

static spectral_matrix *with_gaps(int64_t students, int64_t questions, const double *answers)
{
    spectral_matrix *matrix;
    assert_ok(spectral_matrix_create_with_gaps(ctx, students, questions, SPECTRAL_FLOAT64, answers,
                                               &matrix));
    return keep(matrix, spectral_matrix_free);
}

static spectral_items *group(const spectral_matrix *answers, const int32_t *topics, int64_t k)
{
    spectral_items *items;
    assert_ok(spectral_items_cluster(ctx, answers, topics, k, NULL, NULL, options, &items));
    return keep(items, spectral_items_free);
}

static void assert_skills(const spectral_items *items, int64_t questions, int skills)
{
    assert_int_equal(spectral_items_count(items), skills);
    assert_memory_equal(spectral_items_labels(items), cyclic_labels(questions, skills),
                        (size_t)questions * sizeof(int32_t));
}

TEST(the_skills_are_found_and_beat_wrong_topics)
{
    spectral_matrix *answers = dense_matrix(800, 24, make_answers(800, 24, 3, 0.7, 0.5));
    spectral_items *items = group(answers, cyclic_labels(24, 4), SPECTRAL_AUTO);
    assert_skills(items, 24, 3);
    assert_non_null(
        strstr(spectral_items_verdict(items), "better than the topics, and better than one"));
    const spectral_matrix *tried = spectral_items_candidates(items);
    assert_int_equal(spectral_matrix_rows(tried), 5 * 7);
    assert_near(spectral_matrix_at(tried, 1, 0), 3, 0);
    assert_near(spectral_matrix_at(tried, 1, 3), spectral_items_error(items, OURS, 0, NULL), 0.005);
    items = group(answers, cyclic_labels(24, 3), 3);
    assert_non_null(strstr(spectral_items_verdict(items), "The clusters are the topics"));
}

/* One of 12 questions is held out. The 3 others of its skill predict it with an error of noise²
 * (1 + 1/3); all 11 leave (8² + 4² + 4²) / 11² of the skills, and noise² (1 + 1/11). */
TEST(the_errors_match_their_closed_forms)
{
    set_options("held-questions=1 graph=full");
    spectral_items *items =
        group(dense_matrix(8000, 12, make_answers(8000, 12, 3, 0.5, 0)), cyclic_labels(12, 3), 3);
    const double truth[] = {0, 0.25 * 4 / 3, 0.25 * 4 / 3, 96.0 / 121 + 0.25 * 12 / 11};
    for (spectral_grouping grouping = OURS; grouping <= SINGLE; grouping++) {
        double margin;
        double error = spectral_items_error(items, grouping, 0, &margin);
        assert_near(error, truth[grouping], 1.5 * margin);
        assert_at_most(margin, 0.04 * error);
    }
    assert_near(spectral_items_error(items, OURS, THEIRS, NULL), 0, 0);
    assert_near(spectral_items_similarities(items)[3], 1 / 1.25, 0.02);
    assert_true(isnan(spectral_items_similarities(items)[0]));
}

TEST(short_noisy_topics_are_counted)
{
    set_options("trials=2");
    for (int skills = 3; skills <= 6; skills++) {
        int64_t questions = 4 * (int64_t)skills;
        double *answers = make_answers(1500, questions, skills, 1.4, 1);
        assert_skills(group(dense_matrix(1500, questions, answers), NULL, SPECTRAL_AUTO), questions,
                      skills);
    }
}

TEST(one_skill_is_not_passed_off_as_several)
{
    spectral_items *items =
        group(dense_matrix(600, 16, make_answers(600, 16, 1, 1, 0)), NULL, SPECTRAL_AUTO);
    assert_non_null(strstr(spectral_items_verdict(items), "worse than one cluster"));
    assert_true(isnan(spectral_items_error(items, THEIRS, 0, NULL)));
    set_options("min-clusters=1 max-clusters=3");
    assert_skills(group(dense_matrix(600, 16, make_answers(600, 16, 1, 1, 0)), NULL, SPECTRAL_AUTO),
                  16, 1);
}

TEST(reversed_questions_are_mirrored)
{
    double *answers = make_answers(500, 12, 2, 0.6, 0);
    for (int64_t i = 0; i < 500 * 12; i++)
        answers[i] = answers[i] > 0;
    spectral_items *plain = group(dense_matrix(500, 12, answers), NULL, 2);
    for (int64_t i = 0; i < 500 * 12; i++)
        answers[i] = i % 12 < 3 ? 1 - answers[i] : answers[i];
    spectral_items *items = group(dense_matrix(500, 12, answers), NULL, 2);
    assert_skills(items, 12, 2);
    for (int q = 0; q < 12; q++) {
        assert_int_equal(spectral_items_reversed(plain)[q], 0);
        assert_int_equal(spectral_items_reversed(items)[q], q < 3);
    }
    assert_near(spectral_items_error(items, OURS, 0, NULL),
                spectral_items_error(plain, OURS, 0, NULL), 1e-6);
}

TEST(difficulty_can_be_taken_out)
{
    double *answers = make_answers(500, 12, 2, 0.6, 0);
    set_options("adjust-difficulty=yes");
    double even =
        spectral_items_error(group(dense_matrix(500, 12, answers), NULL, 2), OURS, 0, NULL);
    for (int64_t i = 0; i < 500 * 12; i++)
        answers[i] += 1e6 + (double)(i % 12);
    assert_near(spectral_items_error(group(dense_matrix(500, 12, answers), NULL, 2), OURS, 0, NULL),
                even, 1e-5);
    set_options("adjust-difficulty=no");
    assert_at_least(
        spectral_items_error(group(dense_matrix(500, 12, answers), NULL, 2), OURS, 0, NULL),
        3 * even);
}

/* Each student answers two neighbouring blocks of ten, so most pairs share nobody. */
TEST(booklets_are_not_mistaken_for_topics)
{
    enum { STUDENTS = 3000, BLOCKS = 10, QUESTIONS = 60 };
    double *answers = make_answers(STUDENTS, QUESTIONS, 2, 1, 1);
    for (int64_t i = 2 * QUESTIONS; i < STUDENTS * QUESTIONS; i++)
        if ((i % QUESTIONS / (QUESTIONS / BLOCKS) + i / QUESTIONS) % BLOCKS > 1)
            answers[i] = NAN;
    spectral_items *items = group(with_gaps(STUDENTS, QUESTIONS, answers), NULL, 2);
    assert_skills(items, QUESTIONS, 2);
    /* Two students give a correlation of 1 or -1. */
    assert_near(spectral_items_similarities(items)[30], 0.5, 0.15);
}

TEST(questions_that_do_not_vary_are_set_aside)
{
    double *answers = make_answers(300, 10, 2, 0.5, 0);
    for (int64_t s = 0; s < 300; s++) {
        answers[s * 10 + 8] = s % 2 ? 1 : NAN;
        answers[s * 10 + 9] = NAN;
    }
    int32_t *topics = cyclic_labels(10, 2);
    topics[0] = -1;
    spectral_items *items = group(with_gaps(300, 10, answers), topics, 2);
    assert_skills(items, 8, 2);
    assert_int_equal(spectral_items_labels(items)[8], -1);
    assert_true(warned("question 8 is set aside: every answer is 1"));
    assert_true(warned("question 9 is set aside: nobody answered it"));
    assert_true(isnan(spectral_items_similarities(items)[9]));
    assert_at_least(spectral_items_error(items, THEIRS, 0, NULL), 0);
}

TEST(each_graph_can_be_asked_for)
{
    spectral_matrix *answers = dense_matrix(400, 15, make_answers(400, 15, 3, 0.7, 0.3));
    const char *settings[] = {"neighbors=4", "graph=mutual",
                              "graph=auto neighbors=auto epsilon=0.4"};
    const char *graphs[] = {"knn", "mutual", "epsilon"};
    for (int i = 0; i < 3; i++) {
        set_options(settings[i]);
        spectral_items *items = group(answers, NULL, 3);
        assert_string_equal(noted("graph"), graphs[i]);
        assert_skills(items, 15, 3);
        assert_int_equal(spectral_matrix_rows(spectral_items_candidates(items)), 1);
    }
}

typedef struct calls {
    int count;
    int64_t students;
    double value;
} calls;

/* Calls the first and the last four of 8 questions alike, in one direction only. */
static int32_t halves(void *user, int64_t count, const int32_t *students, double *similarity)
{
    calls *seen = user;
    seen->count++;
    seen->students += count;
    for (int64_t s = 1; s < count; s++)
        assert_true(students[s - 1] < students[s]);
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < i; j++)
            similarity[i * 8 + j] = i / 4 == j / 4 ? seen->value : 0;
    return seen->value == 0;
}

TEST(a_callback_is_refitted_for_each_fold)
{
    spectral_matrix *answers = dense_matrix(500, 8, make_answers(500, 8, 1, 1, 0));
    spectral_items *items;
    calls seen = {.value = -3};
    assert_ok(spectral_items_cluster(ctx, answers, NULL, 2, halves, &seen, NULL, &items));
    keep(items, spectral_items_free);
    assert_memory_equal(spectral_items_labels(items), ((int32_t[]){0, 0, 0, 0, 1, 1, 1, 1}), 32);
    assert_int_equal(seen.count, 1 + 5);
    assert_int_equal(seen.students, 500 + 5 * 400);
    assert_fails(spectral_items_cluster(ctx, answers, NULL, 2, halves, &(calls){0}, NULL, &items),
                 SPECTRAL_ERR_CALLBACK, "failed");
    assert_fails(
        spectral_items_cluster(ctx, answers, NULL, 2, halves, &(calls){.value = NAN}, NULL, &items),
        SPECTRAL_ERR_CALLBACK, "questions 1 and 0");
}

TEST(tiny_exams_work_or_are_refused)
{
    double *answers = make_answers(6, 5, 2, 1, 0);
    for (int64_t students = 1; students <= 6; students += students < 3 ? 2 : 1)
        for (int64_t questions = 1; questions <= 5; questions++)
            for (int64_t k = SPECTRAL_AUTO; k <= questions + 1; k++) {
                spectral_items *items;
                spectral_status wanted = students < 4 || questions < 3 ? SPECTRAL_ERR_DATA
                                         : k == 0 || k > questions     ? SPECTRAL_ERR_ARGUMENT
                                                                       : SPECTRAL_OK;
                assert_fails(spectral_items_cluster(ctx, dense_matrix(students, questions, answers),
                                                    NULL, k, NULL, NULL, NULL, &items),
                             wanted, "");
                if (items)
                    assert_int_equal(spectral_items_count(items), k > 0 ? k : 2);
                spectral_items_free(items);
            }
}

TEST(bad_settings_are_refused)
{
    spectral_matrix *answers = dense_matrix(50, 4, make_answers(50, 4, 2, 1, 0));
    spectral_items *items;
    assert_fails(
        spectral_items_cluster(ctx, answers, (int32_t[]){0, 1, 4, 1}, 2, NULL, NULL, NULL, &items),
        SPECTRAL_ERR_ARGUMENT, "question 2 has the topic 4");
    set_options("min-clusters=3 max-clusters=2");
    assert_fails(
        spectral_items_cluster(ctx, answers, NULL, SPECTRAL_AUTO, NULL, NULL, options, &items),
        SPECTRAL_ERR_ARGUMENT, "min-clusters");
    set_options("held-questions=3");
    assert_fails(spectral_items_cluster(ctx, answers, NULL, 2, NULL, NULL, options, &items),
                 SPECTRAL_ERR_ARGUMENT, "held-questions");
}

TEST(threads_change_nothing)
{
    spectral_matrix *answers = float_matrix(6000, 16, make_answers(6000, 16, 4, 1, 1));
    set_options("trials=2");
    double alone = 0;
    for (int threads = 1; threads <= 4; threads *= 2) {
        assert_ok(spectral_context_set_threads(ctx, threads));
        double error = spectral_items_error(group(answers, NULL, SPECTRAL_AUTO), OURS, 0, NULL);
        alone = threads == 1 ? error : alone;
        assert_near(error, alone, 0);
    }
}

static spectral_status group_and_free(void *answers)
{
    spectral_items *items;
    spectral_status status =
        spectral_items_cluster(ctx, answers, NULL, 2, NULL, NULL, options, &items);
    spectral_items_free(items);
    return status;
}

TEST(each_allocation_may_fail)
{
    set_options("student-folds=2 trials=1 neighbors=2 adjust-difficulty=yes");
    fail_each_allocation(group_and_free, dense_matrix(20, 6, make_answers(20, 6, 2, 0.5, 0)));
}

SUITE(CASE(short_noisy_topics_are_counted), CASE(the_skills_are_found_and_beat_wrong_topics),
      CASE(the_errors_match_their_closed_forms), CASE(one_skill_is_not_passed_off_as_several),
      CASE(reversed_questions_are_mirrored), CASE(difficulty_can_be_taken_out),
      CASE(booklets_are_not_mistaken_for_topics), CASE(questions_that_do_not_vary_are_set_aside),
      CASE(each_graph_can_be_asked_for), CASE(a_callback_is_refitted_for_each_fold),
      CASE(tiny_exams_work_or_are_refused), CASE(bad_settings_are_refused),
      CASE(threads_change_nothing), CASE(each_allocation_may_fail))
