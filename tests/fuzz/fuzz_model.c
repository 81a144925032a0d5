/* Saved models. Each input gets the right size and checksum, as a forger would give it, so that
 * the checks behind them are reached. A model that loads is then used. */
#include <xxhash.h>

#include "harness.h"

enum { SIZE_AT = 16, ROWS = 4 };

static spectral_context *ctx;
static spectral_texts *texts;
static spectral_matrix *points;

static void make_samples(void)
{
    static const char *const strings[ROWS] = {"red apple", "green apple", "red car", "fast car"};
    static const double values[2 * ROWS] = {0, 1, 1, 2, 8, 9, 9, 7};
    ctx = fuzz_context();
    REQUIRE(!spectral_texts_from_strings(ctx, ROWS, strings, &texts));
    REQUIRE(!spectral_matrix_create(ctx, ROWS, 2, SPECTRAL_FLOAT64, values, &points));
}

static void use_vectorizer(const spectral_bytes *bytes)
{
    spectral_vectorizer *vectorizer = NULL;
    spectral_matrix *vectors = NULL;
    if (!spectral_vectorizer_load(ctx, bytes, &vectorizer))
        spectral_vectorizer_transform(ctx, vectorizer, texts, &vectors);
    spectral_matrix_free(vectors);
    spectral_vectorizer_free(vectorizer);
}

static void use_classifier(const spectral_bytes *bytes)
{
    spectral_classifier *classifier = NULL;
    if (spectral_classifier_load(ctx, bytes, &classifier))
        return;
    spectral_groups *groups = NULL;
    spectral_options *options = NULL;
    if (spectral_classifier_input(classifier) == SPECTRAL_GROUPS_TEXTS)
        spectral_groups_from_texts(ctx, texts, NULL, NULL, &groups);
    else
        spectral_groups_from_points(ctx, points, NULL, NULL, &groups);
    spectral_options_create(ctx, &options);
    for (int64_t method = 1; spectral_option_choice(SPECTRAL_OPT_CLASSIFIER, method); method++) {
        spectral_verdicts *verdicts = NULL;
        spectral_options_set_int(ctx, options, SPECTRAL_OPT_CLASSIFIER, method);
        spectral_classify(ctx, classifier, groups, options, &verdicts);
        spectral_verdicts_free(verdicts);
    }
    spectral_options_free(options);
    spectral_groups_free(groups);
    spectral_classifier_free(classifier);
}

static void use_cluster_model(const spectral_bytes *bytes)
{
    spectral_cluster_model *model = NULL;
    if (spectral_cluster_model_load(ctx, bytes, &model))
        return;
    spectral_prediction *prediction = NULL;
    if (spectral_predict_points(ctx, model, points, &prediction))
        spectral_predict_texts(ctx, model, texts, &prediction);
    spectral_prediction_free(prediction);
    spectral_cluster_model_free(model);
}

static void use_completion(const spectral_bytes *bytes)
{
    static const int32_t users[ROWS] = {0, 1, -1, 0}, items[ROWS] = {0, 0, 1, -1};
    double predictions[ROWS];
    spectral_completion *model = NULL;
    if (!spectral_completion_load(ctx, bytes, &model))
        spectral_completion_predict(ctx, model, ROWS, users, items, predictions);
    spectral_completion_free(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint64_t length = size, checksum = 0;
    if (size < SIZE_AT + sizeof length + sizeof checksum)
        return 0;
    if (!ctx)
        make_samples();
    char *file = malloc(size);
    REQUIRE(file);
    memcpy((char *)memcpy(file, data, size) + SIZE_AT, &length, sizeof length);
    checksum = XXH3_64bits(file, size - sizeof checksum);
    memcpy(file + size - sizeof checksum, &checksum, sizeof checksum);

    spectral_bytes *bytes = NULL;
    REQUIRE(!spectral_bytes_view(ctx, file, (int64_t)size, &bytes));
    use_vectorizer(bytes);
    use_classifier(bytes);
    use_cluster_model(bytes);
    use_completion(bytes);
    spectral_bytes_free(bytes);
    free(file);
    return 0;
}
