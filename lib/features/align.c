/* Matching new rows' columns to those that a model was fitted on. */
#include "features/map.h"

/* The length of the "column=" that starts the name of a category's column; 0 for other names. */
static int64_t category_length(const spectral_texts *names, int64_t index)
{
    const char *sign = memchr(text_at(names, index), '=', (size_t)text_length(names, index));
    return sign ? sign - text_at(names, index) + 1 : 0;
}

/* The "column=" of each name, empty where there is none. */
static spectral_status list_categories(spectral_context *ctx, const spectral_texts *names,
                                       spectral_texts **out)
{
    spectral_status status = texts_allocate(ctx, names->count, names->start[names->count], out);
    for (int64_t i = 0; !status && i < names->count; i++)
        texts_put(*out, i, text_at(names, i), category_length(names, i));
    return status;
}

/* A value of a category may be absent from new rows, but not the category itself. */
static spectral_status check_missing(spectral_context *ctx, const spectral_texts *wanted,
                                     const spectral_texts *given, const int32_t *source)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_texts *categories = NULL;
    dictionary index;
    spectral_status status = list_categories(ctx, given, &categories);
    if (!status)
        status = dictionary_build(&scratch, categories, &index);
    if (status)
        return status;
    for (int64_t column = 0; column < wanted->count; column++) {
        const char *name = text_at(wanted, column);
        int64_t length = category_length(wanted, column);
        if (source[column] < 0 && (!length || dictionary_find(&index, name, length) < 0))
            return fail(ctx, SPECTRAL_ERR_DATA, "the data lacks the model's column \"%.*s\"",
                        (int)MIN(length ? length - 1 : text_length(wanted, column), 200), name);
    }
    return SPECTRAL_OK;
}

static bool same_texts(const spectral_texts *a, const spectral_texts *b)
{
    return a->count == b->count && a->start[a->count] == b->start[b->count] &&
           memcmp(a->bytes, b->bytes, (size_t)a->start[a->count]) == 0;
}

typedef struct gathering {
    const spectral_matrix *points;
    const int32_t *source; /* each column's place in `points`, or -1 for zeros */
    spectral_matrix *aligned;
} gathering;

static void gather_range(void *job, int64_t begin, int64_t end, int worker)
{
    const gathering *work = job;
    spectral_type type = work->points->type;
    (void)worker;
    for (int64_t row = begin; row < end; row++)
        for (int64_t j = 0; j < work->aligned->columns; j++) {
            int32_t from = work->source[j];
            real_put(row_values(work->aligned, row), type, j,
                     from < 0 ? 0 : real_at(row_values(work->points, row), type, from));
        }
}

static spectral_status gather_dense(spectral_context *ctx, const spectral_matrix *points,
                                    const int32_t *source, int64_t columns, spectral_matrix **out)
{
    OWNED spectral_matrix *aligned = NULL;
    spectral_status status = matrix_allocate(ctx, points->rows, columns, points->type, &aligned);
    if (!status)
        status = parallel_for(ctx, points->rows, 2 * (double)columns, gather_range,
                              &(gathering){points, source, aligned});
    if (!status)
        status = matrix_inspect(ctx, aligned, true);
    if (!status)
        *out = handle_retain(aligned);
    return status;
}

static spectral_status gather_sparse(spectral_context *ctx, const spectral_matrix *points,
                                     const int32_t *source, int64_t columns, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t entries = spectral_matrix_entries(points);
    int32_t *target = pool_array(&scratch, points->columns, sizeof *target);
    int64_t *starts = pool_zeros(&scratch, points->rows + 1, sizeof *starts);
    int64_t *indices = pool_array(&scratch, entries, sizeof *indices);
    void *values = pool_array(&scratch, entries, type_size(points->type));
    if (!target || !starts || !indices || !values)
        return SPECTRAL_ERR_MEMORY;
    memset(target, -1, (size_t)points->columns * sizeof *target);
    for (int32_t column = 0; column < columns; column++)
        if (source[column] >= 0)
            target[source[column]] = column;
    for (int64_t row = 0, kept = 0; row < points->rows; starts[++row] = kept)
        for (int64_t entry = points->start[row]; entry < points->start[row + 1]; entry++) {
            indices[kept] = target[points->column[entry]];
            real_put(values, points->type, kept, real_at(points->values, points->type, entry));
            kept += indices[kept] >= 0;
        }
    return spectral_matrix_create_csr(ctx, points->rows, columns, SPECTRAL_INT64, starts, indices,
                                      points->type, values, out);
}

spectral_status feature_map_align(spectral_context *ctx, const feature_map *map,
                                  const spectral_matrix *points, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    if (!map->names || !points->names || same_texts(map->names, points->names)) {
        if (points->columns != map->columns)
            return fail(ctx, SPECTRAL_ERR_DATA,
                        "the data has %" PRId64 " columns, but the model has %" PRId64,
                        points->columns, map->columns);
        *out = handle_retain(points);
        return SPECTRAL_OK;
    }
    int32_t *source = pool_array(&scratch, map->columns, sizeof *source);
    if (!source)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = texts_match(ctx, points->names, map->names, source);
    if (!status)
        status = check_missing(ctx, map->names, points->names, source);
    if (status)
        return status;
    return (points->start ? gather_sparse : gather_dense)(ctx, points, source, map->columns, out);
}
