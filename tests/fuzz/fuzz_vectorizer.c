/* Saved vectorizers. */
#include "forgery.h"

static void load_and_use(spectral_context *ctx, const spectral_bytes *bytes)
{
    spectral_vectorizer *vectorizer = NULL;
    spectral_matrix *vectors = NULL;
    spectral_matrix *term_vectors = NULL;
    if (spectral_vectorizer_load(ctx, bytes, &vectorizer))
        return;
    spectral_vectorizer_transform(ctx, vectorizer, sample_texts(), &vectors);
    spectral_vectorizer_transform(ctx, vectorizer, spectral_vectorizer_terms(vectorizer),
                                  &term_vectors);
    spectral_matrix_free(term_vectors);
    spectral_matrix_free(vectors);
    spectral_vectorizer_free(vectorizer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_model(SPECTRAL_MODEL_VECTORIZER, data, size, load_and_use);
}
