#include "support/support.h"

static double score(int64_t count, const int32_t *truth, const int32_t *labels, spectral_score kind)
{
    double value = NAN;
    assert_ok(spectral_labels_score(ctx, count, truth, labels, kind, &value));
    return value;
}

static int32_t *random_labels(int64_t count, int64_t bound)
{
    int32_t *labels = test_array(count, sizeof *labels);
    for (int64_t i = 0; i < count; i++)
        labels[i] = (int32_t)(uniform() * (double)bound);
    return labels;
}

static const int32_t TRUTH[] = {0, 0, 0, 1, 1, 1};
static const int32_t LABELS[] = {0, 0, 1, 1, 2, 2};

TEST(worked_example)
{
    assert_near(score(6, TRUTH, LABELS, SPECTRAL_SCORE_ARI), 8.0 / 33, 1e-15);
    assert_near(score(6, TRUTH, LABELS, SPECTRAL_SCORE_NMI), 4 * log(2) / (3 * log(6)), 1e-15);
    assert_near(score(6, TRUTH, LABELS, SPECTRAL_SCORE_MATCHED_ACCURACY), 4.0 / 6, 1e-15);
    assert_near(score(6, TRUTH, LABELS, SPECTRAL_SCORE_ERROR_RATE), 0.5, 0);
    assert_near(score(6, TRUTH, LABELS, SPECTRAL_SCORE_MACRO_F1), (0.8 + 0.4 + 0) / 3, 1e-15);
}

TEST(the_confusion_matrix_counts_pairs)
{
    spectral_matrix *confusion = NULL;
    assert_ok(spectral_labels_confusion(ctx, 6, TRUTH, LABELS, &confusion));
    keep(confusion, spectral_matrix_free);
    double counts[9];
    assert_int_equal(spectral_matrix_rows(confusion), 3);
    assert_ok(spectral_matrix_read(ctx, confusion, SPECTRAL_FLOAT64, counts));
    assert_memory_equal(counts, ((double[]){2, 1, 0, 0, 1, 2, 0, 0, 0}), sizeof counts);
}

TEST(names_do_not_matter)
{
    const int32_t odd[] = {INT32_MIN, INT32_MIN, -1, -1, INT32_MAX, INT32_MAX};
    const int32_t same[] = {7, 7, 7, 7, 7, 7};
    for (spectral_score kind = SPECTRAL_SCORE_ARI; kind <= SPECTRAL_SCORE_MATCHED_ACCURACY;
         kind++) {
        assert_near(score(6, LABELS, odd, kind), 1, 0);
        assert_near(score(6, same, same, kind), 1, 0);
        assert_near(score(1, same, odd, kind), 1, 0);
    }
    assert_near(score(6, same, odd, SPECTRAL_SCORE_ARI), 0, 0);
    assert_near(score(6, same, odd, SPECTRAL_SCORE_NMI), 0, 1e-15);
}

/* The most that the rows from `row` on can gain in the columns that are not taken. */
static int64_t best_matching(int64_t counts[6][6], int row, unsigned taken)
{
    int64_t best = 0;
    for (int column = 0; row < 6 && column < 6; column++) {
        if (taken & 1U << column)
            continue;
        int64_t gain = counts[row][column] + best_matching(counts, row + 1, taken | 1U << column);
        best = gain > best ? gain : best;
    }
    return best;
}

TEST(random_labelings_agree_with_brute_force)
{
    for (int trial = 0; trial < 360; trial++) {
        int64_t count = 8 + trial;
        const int32_t *truth = random_labels(count, 1 + trial % 6);
        const int32_t *labels = random_labels(count, 2 + trial / 6 % 5);
        int64_t counts[6][6] = {0};
        for (int64_t i = 0; i < count; i++)
            counts[truth[i]][labels[i]]++;
        assert_near(score(count, truth, labels, SPECTRAL_SCORE_MATCHED_ACCURACY),
                    (double)best_matching(counts, 0, 0) / (double)count, 1e-15);
        assert_near(score(count, truth, labels, SPECTRAL_SCORE_ARI),
                    adjusted_rand(count, truth, labels), 1e-12);
    }
}

TEST(very_many_labels_need_little_memory)
{
    enum { COUNT = 200000 };
    int32_t *truth = test_array(COUNT, sizeof *truth);
    int32_t *labels = test_array(COUNT, sizeof *labels);
    for (int32_t i = 0; i < COUNT; i++) {
        truth[i] = i / 2 * 10007;
        labels[i] = (i + 1) / 2;
    }
    assert_ok(spectral_context_set_memory_limit(ctx, 100 * COUNT));
    assert_near(score(COUNT, truth, labels, SPECTRAL_SCORE_MATCHED_ACCURACY), 0.5, 0);
    assert_near(score(COUNT, truth, labels, SPECTRAL_SCORE_ARI), 0, 1e-4);
    assert_near(score(COUNT, truth, truth, SPECTRAL_SCORE_MACRO_F1), 1, 0);
}

TEST(bad_calls_are_refused)
{
    double value = 0;
    spectral_matrix *confusion = NULL;
    assert_fails(spectral_labels_score(ctx, 0, TRUTH, LABELS, SPECTRAL_SCORE_ARI, &value),
                 SPECTRAL_ERR_ARGUMENT, "0 labels");
    assert_fails(spectral_labels_score(ctx, INT64_MAX, TRUTH, LABELS, SPECTRAL_SCORE_ARI, &value),
                 SPECTRAL_ERR_LIMIT, "limit");
    assert_fails(spectral_labels_score(ctx, 6, TRUTH, LABELS, 99, &value), SPECTRAL_ERR_ARGUMENT,
                 "score 99");
    assert_fails(spectral_labels_confusion(ctx, 2, TRUTH, (int32_t[]){0, -1}, &confusion),
                 SPECTRAL_ERR_DATA, "row 1");
    assert_ok(spectral_context_set_memory_limit(ctx, 1 << 20));
    assert_fails(spectral_labels_confusion(ctx, 1, TRUTH, (int32_t[]){INT32_MAX}, &confusion),
                 SPECTRAL_ERR_MEMORY, "bytes");
}

static spectral_status score_and_tabulate(void *labels)
{
    double value = 0;
    spectral_matrix *confusion = NULL;
    spectral_status status =
        spectral_labels_score(ctx, 600, labels, labels, SPECTRAL_SCORE_MATCHED_ACCURACY, &value);
    if (!status)
        status = spectral_labels_confusion(ctx, 600, labels, labels, &confusion);
    spectral_matrix_free(confusion);
    return status;
}

TEST(each_allocation_may_fail)
{
    fail_each_allocation(score_and_tabulate, random_labels(600, 1000));
}

SUITE(CASE(worked_example), CASE(the_confusion_matrix_counts_pairs), CASE(names_do_not_matter),
      CASE(random_labelings_agree_with_brute_force), CASE(very_many_labels_need_little_memory),
      CASE(bad_calls_are_refused), CASE(each_allocation_may_fail))
