#include "data/archive_format.h"
#include "data/texts.h"

void archive_put_bytes(archive_writer *to, const void *bytes, int64_t size)
{
    if (to->bytes && size > 0 && !to->status)
        to->status = parallel_copy(to->ctx, to->bytes + to->size, bytes, size);
    to->size += size;
}

void archive_put_int(archive_writer *to, int64_t value)
{
    archive_put_bytes(to, &value, sizeof value);
}

void archive_put_real(archive_writer *to, double value)
{
    archive_put_bytes(to, &value, sizeof value);
}

void archive_put_array(archive_writer *to, spectral_type type, const void *values, int64_t count)
{
    archive_put_bytes(to, values, count * type_size(type));
}

void archive_put_texts(archive_writer *to, const spectral_texts *texts)
{
    archive_put_int(to, texts ? texts->count : -1);
    if (texts) {
        archive_put_array(to, SPECTRAL_INT64, texts->start, texts->count + 1);
        archive_put_bytes(to, texts->bytes, texts->start[texts->count]);
    }
}

typedef struct row_packing {
    const spectral_matrix *from;
    char *to;
} row_packing;

static void pack_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const row_packing *pack = job;
    spectral_type type = working_type(pack->from->type);
    int64_t size = pack->from->columns * type_size(type);
    (void)worker;
    for (int64_t row = begin; row < end; row++)
        matrix_read_row(pack->from, row, type, pack->to + row * size);
}

static void put_values(archive_writer *to, const spectral_matrix *matrix)
{
    int64_t size = spectral_matrix_entries(matrix) * type_size(working_type(matrix->type));
    if (matrix->start || (matrix->stride == matrix->columns && !is_compact(matrix->type))) {
        archive_put_bytes(to, matrix->values, size);
        return;
    }
    if (to->bytes && !to->status)
        to->status = parallel_for(to->ctx, matrix->rows, 3 + (double)matrix->columns, pack_rows,
                                  &(row_packing){matrix, to->bytes + to->size});
    to->size += size;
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
    put_values(to, matrix);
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
    archive_put_bytes(&to, &header, sizeof header);
    put(&to, model);
    uint64_t checksum = 0;
    if (!to.status)
        to.status = archive_checksum(ctx, to.bytes, to.size, &checksum);
    archive_put_bytes(&to, &checksum, sizeof checksum);
    spectral_status status =
        to.status ? to.status : spectral_bytes_view(ctx, to.bytes, to.size, out);
    if (!status)
        pool_adopt(&(*out)->handle.pool, to.bytes);
    return status;
}
