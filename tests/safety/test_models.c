/* The models of tests/models load and give their recorded answers, and damaged ones are refused.
 * `safety_models FOLDER` records those that are missing there; see docs/abi.md. */
#include <stdio.h>
#include <unistd.h>

#include "support/stress.h"

enum { PATH_SIZE = 4096 };
static const char PREFIX[] = "stored ";
static const char *new_folder;

static bool is_stored(const trial *t)
{
    return strncmp(t->job->name, PREFIX, strlen(PREFIX)) == 0;
}

static const char *path_of(const trial *t, const char *folder, const char *ending)
{
    char *path = test_array(PATH_SIZE, 1);
    (void)snprintf(path, PATH_SIZE, "%s/%s%s", folder, t->job->name + strlen(PREFIX), ending);
    for (char *space = path + strlen(folder); (space = strchr(space, ' '));)
        *space = '-';
    return path;
}

static work run_on_bytes(const trial *t, const spectral_bytes *bytes)
{
    work inputs = work_open(&t->inputs, ctx);
    inputs.has.bytes = bytes;
    return job_run(t->job, &inputs, ctx);
}

static spectral_bytes *read_file(const char *path)
{
    spectral_bytes *bytes = NULL;
    assert_ok(spectral_bytes_read(ctx, path, &bytes));
    return keep(bytes, spectral_bytes_free);
}

static answer read_answer(const char *path)
{
    const spectral_bytes *bytes = read_file(path);
    int64_t size = spectral_bytes_size(bytes);
    char *text = memcpy(test_array(size, 1), spectral_bytes_data(bytes), (size_t)size);
    answer recorded = {test_array(size, sizeof(double)), 0};
    for (char *end = text;; text = end, recorded.count++) {
        recorded.numbers[recorded.count] = strtod(text, &end);
        if (end == text)
            return recorded;
    }
}

/* NULL past the newest format. */
static const char *folder_of_format(int version)
{
    char *path = test_array(PATH_SIZE, 1);
    (void)snprintf(path, PATH_SIZE, "%s/models/format-%d", TESTS_DIR, version);
    return access(path, F_OK) ? NULL : path;
}

/* Every version's folder has each kind; a job that came later may be missing from older ones. */
static void compare_with_the_record(const trial *t)
{
    if (!is_stored(t))
        return;
    assert_non_null(folder_of_format(1));
    for (int version = 1; folder_of_format(version); version++) {
        const char *folder = folder_of_format(version);
        bool newest = !folder_of_format(version + 1);
        const char *path = path_of(t, folder, ".model");
        if (!newest && access(path, F_OK))
            continue;
        const spectral_bytes *bytes = read_file(path);
        work run = run_on_bytes(t, bytes);
        answer recorded = read_answer(path_of(t, folder, ".txt"));
        if (run.status || answers_agreement(run.answer, recorded, 1e-4) < 1)
            complain(t, "%s gives other answers. %s", path,
                     run.status ? spectral_context_error(ctx) : "");
        free(run.answer.numbers);
        /* The magic number, the version and the kind. */
        if (newest &&
            memcmp(spectral_bytes_data(bytes), spectral_bytes_data(t->inputs.has.bytes), 16) != 0)
            complain(t, "no model is stored in the format that is written now");
    }
}

TEST(stored_models_give_their_recorded_answers)
{
    try_each_job(SMALL, compare_with_the_record);
}

static void expect_refusal(const trial *t, const char *data, int64_t size, const char *damage)
{
    spectral_bytes *bytes = NULL;
    assert_ok(spectral_bytes_view(ctx, data, size, &bytes));
    work run = run_on_bytes(t, bytes);
    if (run.status != SPECTRAL_ERR_FORMAT)
        complain(t, "a model that was %s gave the status %d", damage, run.status);
    free(run.answer.numbers);
    spectral_bytes_free(bytes);
}

/* Unless the run is thorough, one bit of each byte is flipped. */
static void damage_the_model(const trial *t)
{
    if (!is_stored(t))
        return;
    int64_t size = spectral_bytes_size(t->inputs.has.bytes);
    char *data =
        memcpy(test_array(size, 1), spectral_bytes_data(t->inputs.has.bytes), (size_t)size);
    for (int64_t cut = 0; cut < size; cut++)
        expect_refusal(t, data, cut, "cut short");
    for (int64_t bit = 0; bit < 8 * size; bit += thorough() ? 1 : 7) {
        data[bit / 8] ^= (char)(1 << bit % 8);
        expect_refusal(t, data, size, "changed in one bit");
        data[bit / 8] ^= (char)(1 << bit % 8);
    }
}

TEST(a_cut_or_flipped_model_of_any_kind_is_refused)
{
    try_each_job(SMALL, damage_the_model);
}

static void record_if_missing(const trial *t)
{
    if (!is_stored(t) || !access(path_of(t, new_folder, ".model"), F_OK))
        return;
    assert_ok(spectral_bytes_write(ctx, t->inputs.has.bytes, path_of(t, new_folder, ".model")));
    FILE *file = fopen(path_of(t, new_folder, ".txt"), "w");
    assert_non_null(file);
    for (int64_t i = 0; i < t->expected.count; i++)
        assert_true(fprintf(file, "%.7g%c", t->expected.numbers[i], i % 8 == 7 ? '\n' : ' ') > 0);
    assert_false(fclose(file));
}

TEST(missing_models_are_recorded)
{
    try_each_job(SMALL, record_if_missing);
}

int main(int count, char **words)
{
    const struct CMUnitTest recording[] = {CASE(missing_models_are_recorded)};
    const struct CMUnitTest checks[] = {CASE(stored_models_give_their_recorded_answers),
                                        CASE(a_cut_or_flipped_model_of_any_kind_is_refused)};
    new_folder = words[count - 1];
    return count > 1 ? cmocka_run_group_tests(recording, NULL, NULL)
                     : cmocka_run_group_tests(checks, NULL, NULL);
}
