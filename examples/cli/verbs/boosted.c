#include "verbs/boosted.h"

#include <stdio.h>
#include <stdlib.h>

#include "system/system.h"

/* XGBoost is loaded on demand: linking it and the C++ runtime would slow the start of every verb.
 * These functions of its C API are the same from version 1.5 to 3, so the build needs no header. */
typedef void *DMatrixHandle, *BoosterHandle;
typedef struct xgboost {
    const char *(*XGBGetLastError)(void);
    int (*XGDMatrixCreateFromMat)(const float *values, uint64_t rows, uint64_t columns,
                                  float missing, DMatrixHandle *out);
    int (*XGDMatrixSetFloatInfo)(DMatrixHandle data, const char *field, const float *values,
                                 uint64_t count);
    int (*XGDMatrixFree)(DMatrixHandle data);
    int (*XGBoosterCreate)(const DMatrixHandle *data, uint64_t count, BoosterHandle *out);
    int (*XGBoosterSetParam)(BoosterHandle model, const char *name, const char *value);
    int (*XGBoosterUpdateOneIter)(BoosterHandle model, int round, DMatrixHandle data);
    int (*XGBoosterFeatureScore)(BoosterHandle model, const char *config, uint64_t *count,
                                 const char ***names, uint64_t *dimensions, const uint64_t **shape,
                                 const float **scores);
    int (*XGBoosterFree)(BoosterHandle model);
} xgboost;

/* More students than this hardly change the importances. */
enum { MOST_STUDENTS = 3000, ROUNDS = 25 };

/* Each split sees only some of the questions, so that the best predictor does not hide similar
 * ones. */
static const char *const SETTINGS[][2] = {{"objective", "reg:squarederror"},
                                          {"tree_method", "hist"},
                                          {"max_depth", "2"},
                                          {"eta", "0.15"},
                                          {"colsample_bynode", "0.3"},
                                          {"min_child_weight", "10"},
                                          {"base_score", "0"},
                                          {"nthread", "1"},
                                          {"verbosity", "0"}};

typedef struct booster {
    xgboost api;
    const spectral_matrix *answers;
    int64_t questions;
    int threads;
    const char *seed;
} booster;

/* An even sample of the students who answered the question: their other answers, and that one
 * standardized. Returns their number, or 0 if the answer does not vary. */
static int64_t gather(const booster *trees, const int32_t *students, int64_t count,
                      int64_t question, float *features, float *target)
{
    int64_t answered = 0;
    for (int64_t s = 0; s < count; s++)
        answered += !isnan(spectral_matrix_at(trees->answers, students[s], question));
    int64_t step = (answered - 1) / MOST_STUDENTS + 1;
    int64_t rows = 0;
    double mean = 0;
    double squares = 0;
    for (int64_t s = 0, seen = 0; s < count; s++) {
        double answer = spectral_matrix_at(trees->answers, students[s], question);
        if (isnan(answer) || seen++ % step)
            continue;
        for (int64_t q = 0; q < trees->questions; q++)
            *features++ =
                q == question ? NAN : (float)spectral_matrix_at(trees->answers, students[s], q);
        target[rows++] = (float)answer;
        double change = answer - mean;
        mean += change / (double)rows;
        squares += change * (answer - mean);
    }
    for (int64_t s = 0; squares > 0 && s < rows; s++)
        target[s] = (float)((target[s] - mean) / sqrt(squares / (double)rows));
    return squares > 0 ? rows : 0;
}

/* This and the next return 0 on success, as XGBoost does. */
static int read_importances(const booster *trees, BoosterHandle model, int64_t rows, double *row)
{
    uint64_t count, dimensions;
    const uint64_t *shape;
    const char **names;
    const float *gains;
    int failed = trees->api.XGBoosterFeatureScore(model, "{\"importance_type\": \"total_gain\"}",
                                                  &count, &names, &dimensions, &shape, &gains);
    for (uint64_t i = 0; !failed && i < count; i++) {
        long question = strtol(names[i] + 1, NULL, 10); /* "f12" */
        if (question >= 0 && question < trees->questions && gains[i] > 0)
            row[question] = sqrt(gains[i] / (double)rows);
    }
    return failed;
}

static int fit(const booster *trees, const float *features, const float *target, int64_t rows,
               double *row)
{
    DMatrixHandle data = NULL;
    BoosterHandle model = NULL;
    int failed = trees->api.XGDMatrixCreateFromMat(features, (uint64_t)rows,
                                                   (uint64_t)trees->questions, NAN, &data) ||
                 trees->api.XGDMatrixSetFloatInfo(data, "label", target, (uint64_t)rows) ||
                 trees->api.XGBoosterCreate(&data, 1, &model) ||
                 trees->api.XGBoosterSetParam(model, "seed", trees->seed);
    for (int i = 0; !failed && i < COUNT_OF(SETTINGS); i++)
        failed = trees->api.XGBoosterSetParam(model, SETTINGS[i][0], SETTINGS[i][1]);
    for (int round = 0; !failed && round < ROUNDS; round++)
        failed = trees->api.XGBoosterUpdateOneIter(model, round, data);
    failed = failed || read_importances(trees, model, rows, row);
    if (failed)
        fprintf(stderr, "spectral: XGBoost: %.300s\n", trees->api.XGBGetLastError());
    if (model)
        trees->api.XGBoosterFree(model);
    if (data)
        trees->api.XGDMatrixFree(data);
    return failed;
}

/* XGBoost 3 indexes its own threads' buffers by omp_get_thread_num() even where it runs serially.
 * In a team of one, that is 0. */
static int fit_alone(const booster *trees, const float *features, const float *target, int64_t rows,
                     double *row)
{
    int failed = 0;
#ifdef _OPENMP
#pragma omp parallel num_threads(1)
#endif
    failed = fit(trees, features, target, rows, row);
    return failed;
}

/* The models are small, so threads take a question each. */
static int32_t boosted_similarity(void *user, int64_t count, const int32_t *students,
                                  double *similarity)
{
    const booster *trees = user;
    int failed = 0;
#ifdef _OPENMP
#pragma omp parallel for num_threads(trees->threads) schedule(dynamic) reduction(| : failed)
#endif
    for (int64_t question = 0; question < trees->questions; question++) {
        float *target =
            failed ? NULL : malloc((size_t)(trees->questions + 1) * MOST_STUDENTS * sizeof *target);
        int64_t rows =
            target ? gather(trees, students, count, question, target + MOST_STUDENTS, target) : 0;
        failed |= !target || (rows && fit_alone(trees, target + MOST_STUDENTS, target, rows,
                                                similarity + question * trees->questions));
        free(target);
    }
    return failed;
}

static void load_function(void *library, const char *name, void *pointer)
{
    void *function = system_function(library, name);
    if (!function)
        die("this XGBoost has no %s; --similarity boosted needs version 1.5 or later", name);
    memcpy(pointer, &function, sizeof function);
}

/* The newest first, and last one with no version. Debian's version 1 has the soname 0. */
static void *open_library(void)
{
    enum { NEWEST_VERSION = 3 };
    for (int version = NEWEST_VERSION; version >= -1; version--) {
        void *library = system_open_library("xgboost", version);
        if (library)
            return library;
    }
    die("--similarity boosted needs XGBoost: install it, or add its folder to %s (%s)",
        system_library_variable, system_library_error());
}

static void load_api(xgboost *api)
{
    void *library = open_library();
#define LOAD(name) load_function(library, #name, &api->name)
    LOAD(XGBGetLastError);
    LOAD(XGDMatrixCreateFromMat);
    LOAD(XGDMatrixSetFloatInfo);
    LOAD(XGDMatrixFree);
    LOAD(XGBoosterCreate);
    LOAD(XGBoosterSetParam);
    LOAD(XGBoosterUpdateOneIter);
    LOAD(XGBoosterFeatureScore);
    LOAD(XGBoosterFree);
}

spectral_item_similarity_fn *boosted_open(command *cmd, const spectral_matrix *answers, void **user)
{
    booster *trees = allocate(1, sizeof *trees);
    load_api(&trees->api);
    trees->answers = answers;
    trees->questions = spectral_matrix_columns(answers);
    trees->threads = spectral_context_threads(cmd->ctx);
    trees->seed = text_of("%" PRId64, flag_int(cmd, "seed", 0, INT64_MAX, 0) % INT32_MAX);
    *user = trees;
    return boosted_similarity;
}
