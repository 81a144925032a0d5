/* Saved models of ratings. */
#include "forgery.h"

static void load_and_use(spectral_context *ctx, const spectral_bytes *bytes)
{
    static const int32_t users[SAMPLE_ROWS] = {0, 1, -1, 0}, items[SAMPLE_ROWS] = {0, 0, 1, -1};
    double predictions[2 * SAMPLE_ROWS];
    int32_t found[2 * SAMPLE_ROWS];
    spectral_completion *model = NULL;
    if (spectral_completion_load(ctx, bytes, &model))
        return;
    spectral_completion_predict(ctx, model, SAMPLE_ROWS, users, items, predictions);
    spectral_completion_recommend(ctx, model, SAMPLE_ROWS, users, 2, found, predictions);
    spectral_ratings_find(ctx, spectral_completion_ratings(model), SPECTRAL_SIDE_USERS,
                          sample_texts(), found);
    spectral_completion_free(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_model(SPECTRAL_MODEL_COMPLETION, data, size, load_and_use);
}
