#include "shares.h"

#include <stdio.h>

enum { CLASSES = 3, COLUMNS = 4, WORDS = 12 };

/* The classes from `first` on differ in their mean and their spread, or in their words and in how
 * few of them they use. A class is the same whichever rank makes it. */
static spectral_groups *make_classes(bool of_texts, int64_t first, int64_t count, int64_t size,
                                     uint64_t seed)
{
    if (count == 0)
        return NULL;
    int32_t *membership = test_array(count * size, sizeof *membership);
    double *values = test_array(count * size, COLUMNS * sizeof *values);
    char **lines = test_array(count * size, sizeof *lines);
    for (int64_t row = 0; row < count * size; row++) {
        int class = (int)(first + row / size);
        if (row % size == 0)
            seed_random(seed + (uint64_t) class);
        membership[row] = (int32_t)(row / size);
        for (int j = 0; j < COLUMNS; j++)
            values[row * COLUMNS + j] = 6 * class + (1 + class) * normal();
        lines[row] = test_array(WORDS, 16);
        for (int word = 0, at = 0; word < WORDS; word++)
            at +=
                sprintf(lines[row] + at, "w%d ", 20 * class + (int)(uniform() * (30 << 2 * class)));
    }
    spectral_groups *groups = NULL;
    spectral_texts *texts = NULL;
    assert_ok(spectral_texts_from_strings(ctx, count * size, (const char *const *)lines, &texts));
    keep(texts, spectral_texts_free);
    assert_ok(of_texts
                  ? spectral_groups_from_texts(ctx, texts, membership, NULL, &groups)
                  : spectral_groups_from_points(ctx, dense_matrix(count * size, COLUMNS, values),
                                                membership, NULL, &groups));
    return keep(groups, spectral_groups_free);
}

static const spectral_classifier *train_and_reload(bool of_texts)
{
    spectral_classifier *model = NULL;
    spectral_bytes *bytes = NULL;
    const spectral_groups *own =
        make_classes(of_texts, share_start(CLASSES, rank), share_size(CLASSES), 120, 10);
    assert_ok(spectral_mpi_classifier_train(ctx, comm, own, NULL, &model));
    assert_ok(spectral_classifier_save(ctx, keep(model, spectral_classifier_free), &bytes));
    assert_ok(spectral_classifier_load(ctx, keep(bytes, spectral_bytes_free), &model));
    return keep(model, spectral_classifier_free);
}

static void compare_with_the_core(bool of_texts)
{
    const spectral_classifier *model = train_and_reload(of_texts);
    spectral_classifier *core = NULL;
    assert_ok(
        spectral_classifier_train(ctx, make_classes(of_texts, 0, CLASSES, 120, 10), NULL, &core));
    keep(core, spectral_classifier_free);
    assert_string_equal(spectral_texts_at(spectral_classifier_class_names(model), 2), "2");
    assert_at_most(spectral_classifier_trial_error(model, SPECTRAL_CLASSIFIER_CENTROID, 12), 0.05);

    int64_t first = share_start(CLASSES, rank);
    const spectral_groups *asked = make_classes(of_texts, first, share_size(CLASSES), 40, 20);
    const char *methods[] = {"classifier=auto", "classifier=clssal", "classifier=centroid",
                             "classifier=calibrated"};
    for (int i = 0; i < 4; i++) {
        spectral_verdicts *verdicts = NULL;
        spectral_verdicts *wanted = NULL;
        set_options(methods[i]);
        assert_ok(spectral_mpi_classify(ctx, comm, model, asked, options, &verdicts));
        assert_int_equal(spectral_verdicts_count(keep(verdicts, spectral_verdicts_free)),
                         share_size(CLASSES));
        if (!asked)
            continue;
        assert_ok(spectral_classify(ctx, core, asked, options, &wanted));
        keep(wanted, spectral_verdicts_free);
        for (int64_t g = 0; g < share_size(CLASSES); g++)
            assert_int_equal(spectral_verdicts_classes(verdicts)[g], first + g);
        /* The other two methods draw samples. */
        for (int64_t at = 0; (i == 1 || i == 2) && at < share_size(CLASSES) * CLASSES; at++)
            assert_near(spectral_verdicts_distances(verdicts)[at],
                        spectral_verdicts_distances(wanted)[at], 1e-9);
    }
}

TEST(classes_of_points_give_the_cores_model)
{
    compare_with_the_core(false);
}

TEST(classes_of_texts_give_the_cores_model)
{
    compare_with_the_core(true);
}

TEST(classes_that_do_not_fit_together_are_refused)
{
    spectral_classifier *model = NULL;
    assert_fails(spectral_mpi_classifier_train(ctx, comm, NULL, NULL, &model), SPECTRAL_ERR_DATA,
                 "no rank has a class");
    if (ranks > 1)
        assert_fails(spectral_mpi_classifier_train(ctx, comm, make_classes(rank == 1, 0, 1, 20, 1),
                                                   NULL, &model),
                     SPECTRAL_ERR_ARGUMENT, "what their classes are made of");
    assert_fails(
        spectral_mpi_classifier_train(
            ctx, comm, make_classes(true, 0, 1, rank == ranks - 1 ? 1 : 20, 1), NULL, &model),
        SPECTRAL_ERR_DATA, "has one document");
    assert_null(model);
}

void check_classifiers(void)
{
    RUN_CASES(CASE(classes_of_points_give_the_cores_model),
              CASE(classes_of_texts_give_the_cores_model),
              CASE(classes_that_do_not_fit_together_are_refused));
}
