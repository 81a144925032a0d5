/* The library's own parsers: documents into terms, and options from text. */
#include "harness.h"

static void parse_option(spectral_context *ctx, spectral_options *options, uint8_t choice,
                         const char *value)
{
    (void)spectral_option_find(value);
    const char *name = spectral_option_name(spectral_option_at(choice));
    if (name && spectral_options_parse(ctx, options, name, value))
        REQUIRE(strlen(spectral_context_error(ctx)));
}

/* The first byte chooses an option, and the second the kinds of term. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    spectral_context *ctx = fuzz_context();
    spectral_options *options = NULL;
    spectral_texts *texts = NULL;
    spectral_vectorizer *vectorizer = NULL;
    spectral_matrix *fitted = NULL;
    spectral_matrix *again = NULL;
    const int64_t offsets[] = {2, 2 + ((int64_t)size - 2) / 2, (int64_t)size};
    if (spectral_texts_create(ctx, 2, (const char *)data, offsets, &texts))
        return 0;
    REQUIRE(!spectral_options_create(ctx, &options));
    REQUIRE(!spectral_options_set_int(ctx, options, SPECTRAL_OPT_WORD_NGRAMS, 1 + data[1] % 4));
    REQUIRE(
        !spectral_options_set_int(ctx, options, SPECTRAL_OPT_CHARACTER_NGRAMS, data[1] / 4 % 8));
    REQUIRE(!spectral_options_set_int(ctx, options, SPECTRAL_OPT_SPLIT_WORDS, data[1] / 32 % 2));
    parse_option(ctx, options, data[0], spectral_texts_at(texts, 1));
    if (!spectral_vectorizer_fit(ctx, texts, options, &fitted, &vectorizer) &&
        !spectral_vectorizer_transform(ctx, vectorizer, texts, &again))
        REQUIRE(spectral_matrix_entries(again) == spectral_matrix_entries(fitted));
    spectral_matrix_free(again);
    spectral_matrix_free(fitted);
    spectral_vectorizer_free(vectorizer);
    spectral_options_free(options);
    spectral_texts_free(texts);
    return 0;
}
