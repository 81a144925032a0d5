#include "data/archive_format.h"
#include "data/texts.h"

#include <xxhash.h>

static void put_bytes(archive_writer *to, const void *bytes, int64_t size)
{
    if (to->bytes && size > 0 && !to->status)
        memcpy(to->bytes + to->size, bytes, (size_t)size);
    to->size += size;
}

void archive_put_int(archive_writer *to, int64_t value)
{
    put_bytes(to, &value, sizeof value);
}

void archive_put_real(archive_writer *to, double value)
{
    put_bytes(to, &value, sizeof value);
}

void archive_put_array(archive_writer *to, spectral_type type, const void *values, int64_t count)
{
    put_bytes(to, values, count * type_size(type));
}

void archive_put_texts(archive_writer *to, const spectral_texts *texts)
{
    archive_put_int(to, texts ? texts->count : -1);
    if (texts) {
        archive_put_array(to, SPECTRAL_INT64, texts->start, texts->count + 1);
        put_bytes(to, texts->bytes, texts->start[texts->count]);
    }
}

void archive_put_matrix(archive_writer *to, const spectral_matrix *matrix)
{
    if (!matrix) {
        archive_put_int(to, 0);
        return;
    }
    archive_put_int(to, MATRIX_PRESENT | (matrix->type == SPECTRAL_FLOAT64 ? MATRIX_DOUBLE : 0) |
                            (matrix->start ? MATRIX_SPARSE : 0) |
                            (matrix->weights ? MATRIX_WEIGHTED : 0));
    archive_put_int(to, matrix->rows);
    archive_put_int(to, matrix->columns);
    if (matrix->start) {
        archive_put_array(to, SPECTRAL_INT64, matrix->start, matrix->rows + 1);
        archive_put_array(to, SPECTRAL_INT32, matrix->column, matrix->start[matrix->rows]);
    }
    for (int64_t row = 0; row < matrix->rows; row++)
        archive_put_array(to, matrix->type, row_values(matrix, row), row_length(matrix, row));
    if (matrix->weights)
        archive_put_array(to, SPECTRAL_FLOAT64, matrix->weights, matrix->rows);
    archive_put_texts(to, matrix->names);
}

void archive_put_handle(archive_writer *to, archive_put_fn *put, const void *part)
{
    archive_put_int(to, part != NULL);
    if (part)
        put(to, part);
}

spectral_status archive_save(spectral_context *ctx, spectral_model_kind kind, archive_put_fn *put,
                             const void *model, spectral_bytes **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    archive_writer to = {.ctx = ctx, .size = sizeof(archive_header)};
    put(&to, model);
    if (to.status)
        return to.status;
    archive_header header = {
        .version = ARCHIVE_VERSION, .kind = kind, .size = to.size + CHECKSUM_BYTES};
    memcpy(header.magic, ARCHIVE_MAGIC, sizeof header.magic);

    to = (archive_writer){.ctx = ctx, .bytes = pool_array(&scratch, header.size, 1)};
    if (!to.bytes)
        return SPECTRAL_ERR_MEMORY;
    put_bytes(&to, &header, sizeof header);
    put(&to, model);
    uint64_t checksum = XXH3_64bits(to.bytes, (size_t)to.size);
    put_bytes(&to, &checksum, sizeof checksum);
    spectral_status status =
        to.status ? to.status : spectral_bytes_view(ctx, to.bytes, to.size, out);
    if (!status)
        pool_adopt(&(*out)->handle.pool, to.bytes);
    return status;
}
