/* Saved streams. */
#include "forgery.h"

static void load_and_use(spectral_context *ctx, const spectral_bytes *bytes)
{
    spectral_chunked *stream = NULL;
    spectral_bytes *again = NULL;
    int32_t labels[SAMPLE_ROWS];
    if (spectral_chunked_load(ctx, bytes, &stream))
        return;
    const spectral_cluster_model *model = spectral_chunked_model(stream);
    spectral_matrix *points = sample_points(model ? spectral_cluster_model_columns(model) : 0);
    if (!spectral_chunked_feed_points(ctx, stream, points, labels, NULL) ||
        !spectral_chunked_feed_texts(ctx, stream, sample_texts(), labels, NULL))
        for (int i = 0; i < SAMPLE_ROWS; i++)
            REQUIRE(labels[i] >= 0 && labels[i] < spectral_chunked_count(stream));
    (void)spectral_chunked_flush(ctx, stream);
    (void)spectral_chunked_save(ctx, stream, &again);
    spectral_bytes_free(again);
    spectral_matrix_free(points);
    spectral_chunked_free(stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_model(SPECTRAL_MODEL_STREAM, data, size, load_and_use);
}
