/* Saved clusterings. */
#include "forgery.h"

static void load_and_use(spectral_context *ctx, const spectral_bytes *bytes)
{
    spectral_cluster_model *model = NULL;
    spectral_prediction *prediction = NULL;
    if (spectral_cluster_model_load(ctx, bytes, &model))
        return;
    spectral_matrix *points = sample_points(spectral_cluster_model_columns(model));
    if (spectral_predict_points(ctx, model, points, &prediction) &&
        spectral_predict_table(ctx, model, sample_table(), &prediction))
        spectral_predict_texts(ctx, model, sample_texts(), &prediction);
    for (int i = 0; prediction && i < SAMPLE_ROWS; i++) {
        int32_t label = spectral_prediction_labels(prediction)[i];
        REQUIRE(label >= 0 && label < spectral_cluster_model_count(model));
    }
    spectral_prediction_free(prediction);
    spectral_matrix_free(points);
    spectral_cluster_model_free(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_model(SPECTRAL_MODEL_CLUSTERING, data, size, load_and_use);
}
