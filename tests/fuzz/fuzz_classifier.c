/* Saved classifiers. */
#include "forgery.h"

static void use(spectral_context *ctx, const spectral_classifier *classifier,
                const spectral_groups *groups, int32_t method)
{
    spectral_options *options = NULL;
    spectral_verdicts *verdicts = NULL;
    spectral_curve *curve = NULL;
    if (spectral_options_create(ctx, &options))
        return;
    if (method != SPECTRAL_CLASSIFIER_AUTO)
        REQUIRE(!spectral_options_set_int(ctx, options, SPECTRAL_OPT_CLASSIFIER, method));
    if (!spectral_classify(ctx, classifier, groups, options, &verdicts))
        REQUIRE(spectral_verdicts_classes(verdicts)[0] <
                spectral_texts_count(spectral_classifier_class_names(classifier)));
    spectral_classifier_curve(ctx, classifier, 0, method, &curve);
    spectral_classifier_trial_error(classifier, method, SAMPLE_ROWS);
    spectral_curve_free(curve);
    spectral_verdicts_free(verdicts);
    spectral_options_free(options);
}

static void load_and_use(spectral_context *ctx, const spectral_bytes *bytes)
{
    enum { STORED_COLUMNS = 6 };
    spectral_classifier *classifier = NULL;
    spectral_classifier *grown = NULL;
    spectral_groups *groups = NULL;
    if (spectral_classifier_load(ctx, bytes, &classifier))
        return;
    spectral_matrix *points = sample_points(STORED_COLUMNS);
    if (spectral_classifier_input(classifier) == SPECTRAL_GROUPS_TEXTS)
        spectral_groups_from_texts(ctx, sample_texts(), NULL, NULL, &groups);
    else if (spectral_classifier_column_names(classifier))
        spectral_groups_from_table(ctx, sample_table(), classifier, NULL, NULL, &groups);
    else
        spectral_groups_from_points(ctx, points, NULL, NULL, &groups);
    for (int32_t method = 0; method <= SPECTRAL_CLASSIFIER_CENTROID; method++)
        use(ctx, classifier, groups, method);
    spectral_classifier_add(ctx, classifier, groups, NULL, &grown);
    spectral_classifier_free(grown);
    spectral_groups_free(groups);
    spectral_matrix_free(points);
    spectral_classifier_free(classifier);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_model(SPECTRAL_MODEL_CLASSIFIER, data, size, load_and_use);
}
