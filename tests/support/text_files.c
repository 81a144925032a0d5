#include "support/text_files.h"

spectral_status write_text(const char *path, const char *text)
{
    spectral_bytes *bytes = NULL;
    assert_ok(spectral_bytes_view(ctx, text, (int64_t)strlen(text), &bytes));
    return spectral_bytes_write(ctx, keep(bytes, spectral_bytes_free), path);
}

void assert_file_holds(const char *path, const char *text)
{
    spectral_bytes *bytes = NULL;
    assert_ok(spectral_bytes_read(ctx, path, &bytes));
    assert_int_equal(spectral_bytes_size(keep(bytes, spectral_bytes_free)), strlen(text));
    assert_memory_equal(spectral_bytes_data(bytes), text, strlen(text));
}
