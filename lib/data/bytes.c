#include "core/file.h"
#include "data/archive_format.h"

spectral_status spectral_bytes_view(spectral_context *ctx, const void *data, int64_t size,
                                    spectral_bytes **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, data);
    if (status)
        return status;
    if (size < 0)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the size is negative: %" PRId64, size);
    *out = handle_create(ctx, sizeof **out);
    if (!*out)
        return SPECTRAL_ERR_MEMORY;
    (*out)->data = data;
    (*out)->size = size;
    return SPECTRAL_OK;
}

spectral_status spectral_bytes_read(spectral_context *ctx, const char *path, spectral_bytes **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, path);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    char *data = NULL;
    int64_t size = 0;
    status = file_read(&scratch, path, &data, &size);
    if (!status)
        status = spectral_bytes_view(ctx, data, size, out);
    if (status)
        return status;
    pool_adopt(&(*out)->handle.pool, data);
    return SPECTRAL_OK;
}

spectral_status spectral_bytes_write(spectral_context *ctx, const spectral_bytes *bytes,
                                     const char *path)
{
    spectral_status status = CHECK_POINTERS(ctx, bytes, path);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    return file_write(ctx, path, bytes->data, bytes->size);
}

void spectral_bytes_free(spectral_bytes *bytes)
{
    handle_release(bytes);
}

const void *spectral_bytes_data(const spectral_bytes *bytes)
{
    return bytes->data;
}

int64_t spectral_bytes_size(const spectral_bytes *bytes)
{
    return bytes->size;
}
