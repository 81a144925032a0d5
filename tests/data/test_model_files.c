#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/text_files.h"

static spectral_bytes *view(const void *data, int64_t size)
{
    spectral_bytes *bytes = NULL;
    assert_ok(spectral_bytes_view(ctx, data, size, &bytes));
    return keep(bytes, spectral_bytes_free);
}

/* A copy that may be changed. */
static unsigned char *small_model(int64_t *size)
{
    spectral_texts *texts = NULL;
    spectral_vectorizer *vectorizer = NULL;
    spectral_bytes *bytes = NULL;
    assert_ok(spectral_texts_from_strings(ctx, 2, (const char *[]){"a bb", "bb ccc"}, &texts));
    assert_ok(
        spectral_vectorizer_fit(ctx, keep(texts, spectral_texts_free), NULL, NULL, &vectorizer));
    assert_ok(spectral_vectorizer_save(ctx, keep(vectorizer, spectral_vectorizer_free), &bytes));
    *size = spectral_bytes_size(keep(bytes, spectral_bytes_free));
    return memcpy(test_array(*size, 1), spectral_bytes_data(bytes), (size_t)*size);
}

static spectral_status load_and_use(const void *data, int64_t size)
{
    spectral_vectorizer *vectorizer = NULL;
    spectral_matrix *vectors = NULL;
    spectral_status status = spectral_vectorizer_load(ctx, view(data, size), &vectorizer);
    if (!status)
        status = spectral_vectorizer_transform(ctx, vectorizer,
                                               spectral_vectorizer_terms(vectorizer), &vectors);
    spectral_matrix_free(vectors);
    spectral_vectorizer_free(vectorizer);
    return status;
}

static void seal(unsigned char *model, int64_t size)
{
    uint64_t checksum = XXH3_64bits(model, (size_t)size - 8);
    memcpy(model + size - 8, &checksum, sizeof checksum);
}

TEST(the_header_is_as_documented)
{
    int64_t size = 0;
    unsigned char *model = small_model(&size);
    assert_memory_equal(model, "\x89SPC\r\n\x1A\n\2\0\0\0\4\0\0\0", 16);
    assert_memory_equal(model + 16, &size, 8);
    seal(model, size);
    spectral_model_kind kind = 0;
    assert_ok(spectral_model_identify(ctx, view(model, size), &kind));
    assert_int_equal(kind, SPECTRAL_MODEL_VECTORIZER);
}

TEST(a_cut_or_flipped_model_is_refused)
{
    int64_t size = 0;
    unsigned char *model = small_model(&size);
    assert_ok(load_and_use(model, size));
    for (int64_t cut = 0; cut < size; cut++)
        assert_fails(load_and_use(model, cut), SPECTRAL_ERR_FORMAT, "model");
    assert_fails(load_and_use(model, size + 1), SPECTRAL_ERR_FORMAT, "bytes instead of");
    for (int64_t bit = 0; bit < 8 * size; bit++) {
        model[bit / 8] ^= 1 << bit % 8;
        assert_fails(load_and_use(model, size), SPECTRAL_ERR_FORMAT, "model");
        model[bit / 8] ^= 1 << bit % 8;
    }
}

TEST(a_right_checksum_does_not_vouch_for_the_contents)
{
    int64_t size = 0;
    unsigned char *model = small_model(&size);
    int64_t refused = 0;
    for (int64_t bit = 8 * 24; bit < 8 * (size - 8); bit++) {
        model[bit / 8] ^= 1 << bit % 8;
        seal(model, size);
        spectral_status status = load_and_use(model, size);
        assert_true(!status || status == SPECTRAL_ERR_FORMAT || status == SPECTRAL_ERR_DATA);
        refused += status == SPECTRAL_ERR_FORMAT;
        model[bit / 8] ^= 1 << bit % 8;
    }
    assert_true(refused > 4 * size);
}

TEST(another_kind_or_version_is_named)
{
    int64_t size = 0;
    unsigned char *model = small_model(&size);
    model[12] = SPECTRAL_MODEL_CLASSIFIER;
    seal(model, size);
    assert_fails(load_and_use(model, size), SPECTRAL_ERR_FORMAT, "a classifier, not a vectorizer");
    model[8] = 3;
    seal(model, size);
    assert_fails(load_and_use(model, size), SPECTRAL_ERR_FORMAT, "needs a newer library");
}

TEST(a_file_is_replaced_with_every_byte_as_it_is)
{
    enter_empty_folder();
    assert_ok(write_text("file", "a longer text"));
    assert_ok(write_text("file", "\n\r\n\x1a."));
    assert_file_holds("file", "\n\r\n\x1a.");
    assert_int_equal(files_in_folder(), 1);
}

TEST(faults_of_files_are_named)
{
    enter_empty_folder();
    spectral_bytes *none = NULL;
    assert_fails(spectral_bytes_read(ctx, "absent", &none), SPECTRAL_ERR_IO, "\"absent\": No such");
    assert_fails(spectral_bytes_read(ctx, ".", &none), SPECTRAL_ERR_IO, "directory");
    assert_fails(write_text("absent/file", "x"), SPECTRAL_ERR_IO, "cannot write \"absent/file\"");
    assert_fails(write_text(".", "x"), SPECTRAL_ERR_IO, "directory");
    assert_fails(write_text(memset(test_array(5000, 1), 'a', 5000), "x"), SPECTRAL_ERR_IO,
                 "too long");
    assert_fails(spectral_bytes_view(ctx, "", -1, &none), SPECTRAL_ERR_ARGUMENT, "negative");
    assert_int_equal(files_in_folder(), 0);
}

static spectral_status read_file(void *path)
{
    spectral_bytes *bytes = NULL;
    spectral_status status = spectral_bytes_read(ctx, path, &bytes);
    spectral_bytes_free(bytes);
    return status;
}

TEST(each_allocation_may_fail)
{
    fail_each_allocation(read_file, (char[]){TESTS_DIR "/CMakeLists.txt"});
}

SUITE(CASE(the_header_is_as_documented), CASE(a_cut_or_flipped_model_is_refused),
      CASE(a_right_checksum_does_not_vouch_for_the_contents),
      CASE(another_kind_or_version_is_named), CASE(a_file_is_replaced_with_every_byte_as_it_is),
      CASE(faults_of_files_are_named), CASE(each_allocation_may_fail))
