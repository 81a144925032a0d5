#include "data/archive_format.h"
#include "data/texts.h"

void archive_refuse(archive_reader *from, const char *fault)
{
    if (!from->status)
        from->status =
            fail(from->ctx, SPECTRAL_ERR_FORMAT, "the model is damaged: %s (near byte %" PRId64 ")",
                 fault, from->position);
}

/* The next `count` items, or NULL. Nothing is allocated for more than the file really holds. */
static const char *take(archive_reader *from, int64_t count, int64_t size)
{
    if (!archive_expect(from, count >= 0 && count <= (from->end - from->position) / size,
                        "it ends too early"))
        return NULL;
    from->position += count * size;
    return from->bytes + from->position - count * size;
}

const char *archive_get_bytes(archive_reader *from, int64_t size)
{
    return take(from, size, 1);
}

int64_t archive_get_int(archive_reader *from, int64_t least, int64_t most)
{
    int64_t value = least;
    const char *bytes = take(from, 1, sizeof value);
    if (bytes)
        memcpy(&value, bytes, sizeof value);
    return archive_expect(from, value >= least && value <= most, "a count is out of range") ? value
                                                                                            : least;
}

double archive_get_real(archive_reader *from, double least, double most)
{
    double value = least;
    const char *bytes = take(from, 1, sizeof value);
    if (bytes)
        memcpy(&value, bytes, sizeof value);
    return archive_expect(from, value >= least && value <= most, "a number is out of range")
               ? value
               : least;
}

static void *copy_array(archive_reader *from, handle *owner, int64_t count, int64_t size)
{
    const char *bytes = take(from, count, size);
    if (!bytes)
        return NULL;
    void *array = pool_array(&owner->pool, count, size);
    from->status =
        array ? parallel_copy(from->ctx, array, bytes, count * size) : SPECTRAL_ERR_MEMORY;
    return from->status ? NULL : array;
}

/* Refuses the model if `task` finds a fault among `count` items. */
static bool expect_all(archive_reader *from, int64_t count, double item_nanos, search_task *task,
                       void *job, const char *fault)
{
    int64_t first = 0;
    if (!from->status)
        from->status = parallel_find(from->ctx, count, item_nanos, task, job, &first);
    return archive_expect(from, first == count, fault);
}

typedef struct range_check {
    const void *array;
    spectral_type type;
    double least, most;
} range_check;

static int64_t find_outside(void *job, int64_t begin, int64_t end, int worker)
{
    const range_check check = *(const range_check *)job;
    bool whole = check.type == SPECTRAL_INT32 || check.type == SPECTRAL_INT64;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        double value = whole ? (double)index_at(check.array, check.type, i)
                             : real_at(check.array, check.type, i);
        if (!(value >= check.least && value <= check.most))
            return i;
    }
    return end;
}

void *archive_get_array(archive_reader *from, handle *owner, spectral_type type, int64_t count,
                        double least, double most)
{
    void *array = copy_array(from, owner, count, type_size(type));
    range_check check = {array, type, least, most};
    return expect_all(from, count, 0.5, find_outside, &check, "an array's element is out of range")
               ? array
               : NULL;
}

/* `count + 1` starts, from 0, each at least `step` past the one before. */
static int64_t *get_starts(archive_reader *from, handle *owner, int64_t count, int64_t step)
{
    int64_t *start =
        archive_get_array(from, owner, SPECTRAL_INT64, count + 1, 0, (double)from->end);
    bool rising = start && start[0] == 0;
    for (int64_t i = 0; rising && i < count; i++)
        rising = start[i + 1] - start[i] >= step;
    return archive_expect(from, rising, "offsets do not rise") ? start : NULL;
}

/* A zeroed handle that `owner` holds. */
static void *get_held(archive_reader *from, handle *owner, int64_t size)
{
    if (from->status)
        return NULL;
    OWNED void *part = handle_create(from->ctx, size);
    if (!part)
        from->status = SPECTRAL_ERR_MEMORY;
    return handle_hold(owner, part);
}

const spectral_texts *archive_get_texts(archive_reader *from, handle *owner)
{
    int64_t count = archive_get_int(from, -1, INT32_MAX);
    spectral_texts *texts = count < 0 ? NULL : get_held(from, owner, sizeof *texts);
    if (!texts)
        return NULL;
    texts->start = get_starts(from, &texts->handle, count, 1);
    if (!texts->start)
        return NULL;
    texts->count = count;
    texts->bytes = copy_array(from, &texts->handle, texts->start[count], 1);
    bool ended = texts->bytes;
    for (int64_t i = 1; ended && i <= count; i++)
        ended = texts->bytes[texts->start[i] - 1] == '\0';
    return archive_expect(from, ended, "a text has no end") ? texts : NULL;
}

static int64_t find_unsorted(void *job, int64_t begin, int64_t end, int worker)
{
    const spectral_matrix *matrix = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++)
        for (int64_t e = matrix->start[row] + 1; e < matrix->start[row + 1]; e++)
            if (matrix->column[e] <= matrix->column[e - 1])
                return row;
    return end;
}

static void get_pattern(archive_reader *from, spectral_matrix *matrix)
{
    matrix->start = get_starts(from, &matrix->handle, matrix->rows, 0);
    if (!matrix->start)
        return;
    matrix->column = archive_get_array(from, &matrix->handle, SPECTRAL_INT32,
                                       matrix->start[matrix->rows], 0, (double)matrix->columns - 1);
    expect_all(from, matrix->rows, 5 + 0.5 * mean_row_length(matrix), find_unsorted, matrix,
               "a sparse row is not sorted");
}

static const spectral_matrix *get_matrix(archive_reader *from, handle *owner, bool allow_gaps)
{
    int64_t form = archive_get_int(from, 0, 2 * MATRIX_WEIGHTED - 1);
    spectral_matrix *matrix = form ? get_held(from, owner, sizeof *matrix) : NULL;
    if (!matrix)
        return NULL;
    matrix->type = form & MATRIX_DOUBLE ? SPECTRAL_FLOAT64 : SPECTRAL_FLOAT32;
    matrix->rows = archive_get_int(from, 0, INT32_MAX);
    matrix->columns = matrix->stride = archive_get_int(from, 0, INT32_MAX);
    /* Rows without columns take no bytes, so nothing else would bound a loop over them. */
    if (archive_expect(from, matrix->rows <= from->end, "a matrix has too many rows") &&
        form & MATRIX_SPARSE)
        get_pattern(from, matrix);
    matrix->values =
        copy_array(from, &matrix->handle, spectral_matrix_entries(matrix), type_size(matrix->type));
    if (form & MATRIX_WEIGHTED)
        matrix->weights = archive_get_array(from, &matrix->handle, SPECTRAL_FLOAT64, matrix->rows,
                                            DBL_MIN, DBL_MAX);
    matrix->names = archive_get_texts(from, &matrix->handle);
    if (!archive_expect(from, !matrix->names || matrix->names->count == matrix->columns,
                        "a matrix's names do not match its columns"))
        return NULL;
    spectral_status status = matrix_inspect(from->ctx, matrix, allow_gaps && !matrix->start);
    if (status == SPECTRAL_ERR_DATA)
        archive_refuse(from, "a matrix's entry is not finite");
    else
        from->status = status;
    return from->status ? NULL : matrix;
}

const spectral_matrix *archive_get_matrix(archive_reader *from, handle *owner)
{
    return get_matrix(from, owner, false);
}

const spectral_matrix *archive_get_rows(archive_reader *from, handle *owner)
{
    return get_matrix(from, owner, true);
}

const void *archive_get_handle(archive_reader *from, handle *owner, archive_get_fn *get,
                               int64_t size)
{
    void *part = archive_get_int(from, 0, 1) ? get_held(from, owner, size) : NULL;
    if (part)
        get(from, part);
    return from->status ? NULL : part;
}

static const char *const KIND_NAMES[] = {[SPECTRAL_MODEL_CLUSTERING] = "a clustering",
                                         [SPECTRAL_MODEL_CLASSIFIER] = "a classifier",
                                         [SPECTRAL_MODEL_COMPLETION] = "a model of ratings",
                                         [SPECTRAL_MODEL_VECTORIZER] = "a vectorizer",
                                         [SPECTRAL_MODEL_STREAM] = "a stream"};

spectral_status spectral_model_identify(spectral_context *ctx, const spectral_bytes *bytes,
                                        spectral_model_kind *kind)
{
    spectral_status status = CHECK_POINTERS(ctx, bytes, kind);
    if (status)
        return status;
    *kind = 0;
    archive_header header;
    if (bytes->size < (int64_t)sizeof header.magic ||
        memcmp(bytes->data, ARCHIVE_MAGIC, sizeof header.magic) != 0)
        return fail(ctx, SPECTRAL_ERR_FORMAT, "this is no model: it lacks the magic number");
    if (bytes->size < (int64_t)sizeof header + CHECKSUM_BYTES)
        return fail(ctx, SPECTRAL_ERR_FORMAT, "the model is damaged: it ends within its header");
    memcpy(&header, bytes->data, sizeof header);
    if (header.size != bytes->size)
        return fail(ctx, SPECTRAL_ERR_FORMAT,
                    "the model is damaged: it has %" PRId64 " bytes instead of %" PRId64,
                    bytes->size, header.size);
    SCOPED pool scratch = scratch_open(ctx);
    uint64_t checksum = 0;
    status = archive_checksum(ctx, bytes->data, bytes->size - CHECKSUM_BYTES, &checksum);
    if (status)
        return status;
    if (memcmp(&checksum, bytes->data + bytes->size - CHECKSUM_BYTES, sizeof checksum) != 0)
        return fail(ctx, SPECTRAL_ERR_FORMAT, "the model is damaged: its checksum does not match");
    if (header.version < 1 || header.version > ARCHIVE_VERSION || header.kind < 1 ||
        header.kind >= COUNT_OF(KIND_NAMES))
        return fail(ctx, SPECTRAL_ERR_FORMAT,
                    "the model (format version %u, kind %d) needs a newer library than %s",
                    header.version, header.kind, SPECTRAL_VERSION);
    *kind = header.kind;
    return SPECTRAL_OK;
}

spectral_status archive_load(spectral_context *ctx, spectral_model_kind kind, archive_get_fn *get,
                             const spectral_bytes *bytes, int64_t size, void *out)
{
    SCOPED pool scratch = scratch_open(ctx);
    spectral_model_kind found = 0;
    spectral_status status = spectral_model_identify(ctx, bytes, &found);
    if (status)
        return status;
    if (found != kind)
        return fail(ctx, SPECTRAL_ERR_FORMAT, "the model is %s, not %s", KIND_NAMES[found],
                    KIND_NAMES[kind]);
    OWNED void *model = handle_create(ctx, size);
    if (!model)
        return SPECTRAL_ERR_MEMORY;
    archive_header header;
    memcpy(&header, bytes->data, sizeof header);
    archive_reader from = {.ctx = ctx,
                           .version = header.version,
                           .bytes = bytes->data,
                           .position = sizeof(archive_header),
                           .end = bytes->size - CHECKSUM_BYTES};
    get(&from, model);
    if (!archive_expect(&from, from.position == from.end, "bytes are left over"))
        return from.status;
    handle_retain(model);
    memcpy(out, &model, sizeof model);
    return SPECTRAL_OK;
}
