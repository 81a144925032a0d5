#include "verbs/boosted.h"

#if __has_include(<xgboost/c_api.h>)
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <xgboost/c_api.h>

/* Loaded on demand: linking XGBoost and the C++ runtime would slow the start of every verb. */
#define EACH_FUNCTION(APPLY)      \
    APPLY(XGBGetLastError)        \
    APPLY(XGDMatrixCreateFromMat) \
    APPLY(XGDMatrixSetFloatInfo)  \
    APPLY(XGDMatrixFree)          \
    APPLY(XGBoosterCreate)        \
    APPLY(XGBoosterSetParam)      \
    APPLY(XGBoosterUpdateOneIter) \
    APPLY(XGBoosterFeatureScore)  \
    APPLY(XGBoosterFree)

/* More students than this hardly change the importances. */
enum { MOST_STUDENTS = 3000, ROUNDS = 25 };

/* Each split sees only some questions, so that the best predictor does not hide its like. */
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
#define DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses): a member */
    EACH_FUNCTION(DECLARE)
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
    bst_ulong count, dimensions;
    const bst_ulong *shape;
    const char **names;
    const float *gains;
    int failed = trees->XGBoosterFeatureScore(model, "{\"importance_type\": \"total_gain\"}",
                                              &count, &names, &dimensions, &shape, &gains);
    for (bst_ulong i = 0; !failed && i < count; i++) {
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
    int failed = trees->XGDMatrixCreateFromMat(features, (bst_ulong)rows,
                                               (bst_ulong)trees->questions, NAN, &data) ||
                 trees->XGDMatrixSetFloatInfo(data, "label", target, (bst_ulong)rows) ||
                 trees->XGBoosterCreate(&data, 1, &model) ||
                 trees->XGBoosterSetParam(model, "seed", trees->seed);
    for (int i = 0; !failed && i < COUNT_OF(SETTINGS); i++)
        failed = trees->XGBoosterSetParam(model, SETTINGS[i][0], SETTINGS[i][1]);
    for (int round = 0; !failed && round < ROUNDS; round++)
        failed = trees->XGBoosterUpdateOneIter(model, round, data);
    failed = failed || read_importances(trees, model, rows, row);
    if (failed)
        fprintf(stderr, "spectral: XGBoost: %.300s\n", trees->XGBGetLastError());
    if (model)
        trees->XGBoosterFree(model);
    if (data)
        trees->XGDMatrixFree(data);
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
        failed |= !target || (rows && fit(trees, target + MOST_STUDENTS, target, rows,
                                          similarity + question * trees->questions));
        free(target);
    }
    return failed;
}

static void load_function(void *library, const char *name, void *pointer)
{
    void *function = dlsym(library, name);
    if (!function)
        die("this XGBoost has no %s; --similarity boosted needs version 1.5 or later", name);
    memcpy(pointer, &function, sizeof function);
}

spectral_item_similarity_fn *boosted_open(command *cmd, const spectral_matrix *answers, void **user)
{
    void *library = dlopen("libxgboost.so.0", RTLD_NOW);
    library = library ? library : dlopen("libxgboost.so", RTLD_NOW);
    if (!library)
        die("--similarity boosted needs XGBoost: %s", dlerror());
    booster *trees = allocate(1, sizeof *trees);
#define LOAD(name) load_function(library, #name, &trees->name);
    EACH_FUNCTION(LOAD)
    trees->answers = answers;
    trees->questions = spectral_matrix_columns(answers);
    trees->threads = spectral_context_threads(cmd->ctx);
    trees->seed = text_of("%" PRId64, flag_int(cmd, "seed", 0, INT64_MAX, 0) % INT32_MAX);
    *user = trees;
    return boosted_similarity;
}

#else

spectral_item_similarity_fn *boosted_open(command *cmd, const spectral_matrix *answers, void **user)
{
    (void)cmd;
    (void)answers;
    (void)user;
    die("--similarity boosted needs XGBoost, whose headers this build did not find");
}

#endif
