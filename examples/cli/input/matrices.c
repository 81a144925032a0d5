/* Turns values into the result's matrix. */
#include <stdio.h>

#include "kinds.h"

enum { PART_VALUES = 1 << 18 };

static inline double value_at(const void *values, spectral_type type, int64_t i)
{
    return type == SPECTRAL_FLOAT32 ? ((const float *)values)[i] : ((const double *)values)[i];
}

static inline void put_value(void *values, spectral_type type, int64_t i, double value)
{
    if (type == SPECTRAL_FLOAT32)
        ((float *)values)[i] = (float)value;
    else
        ((double *)values)[i] = value;
}

static const double *column_means(const reader *r, int64_t rows, int64_t columns,
                                  spectral_type type, const void *values)
{
    double *means = reader_array(r, columns, sizeof *means);
    int64_t *counts = reader_array(r, columns, sizeof *counts);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++) {
            double value = value_at(values, type, i * columns + j);
            if (!isnan(value))
                means[j] += (value - means[j]) / (double)++counts[j];
        }
    /* Zeros do no harm in a whole file, but they would beside a model's rows. */
    const spectral_texts *features = r->options->features;
    bool named = features && spectral_texts_count(features) == columns;
    for (int64_t j = 0; j < columns; j++)
        if (!counts[j] && (features || r->options->feature_count))
            reader_refuse(r, "column %s has no value to fill its gaps with, but the model needs it",
                          named ? reader_quote(r, texts_span(features, j))
                                : reader_print(r, "%" PRId64, j + 1));
    return means;
}

static void fill_with_means(const reader *r, int64_t rows, int64_t columns, spectral_type type,
                            void *values)
{
    const double *means = column_means(r, rows, columns, type, values);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            if (isnan(value_at(values, type, i * columns + j)))
                put_value(values, type, i * columns + j, means[j]);
}

void deliver_dense(const reader *r, int64_t rows, int64_t columns, spectral_type type, void *values)
{
    input *in = r->in;
    spectral_matrix **matrix = reader_matrix_slot(r);
    in->rows = rows;
    spectral_status status =
        spectral_matrix_view(r->ctx, rows, columns, type, values, columns, 1, matrix);
    int64_t gaps = 0;
    for (int64_t i = 0; status == SPECTRAL_ERR_DATA && i < rows * columns; i++)
        gaps += isnan(value_at(values, type, i)) != 0;
    if (gaps && r->options->fill_gaps && in->kind != INPUT_MATRIX) {
        fill_with_means(r, rows, columns, type, values);
        reader_warn(r, "filled %s with the mean of the column", reader_count(r, gaps, "gap"));
        status = spectral_matrix_view(r->ctx, rows, columns, type, values, columns, 1, matrix);
        in->kind = INPUT_POINTS;
    } else if (gaps && in->kind != INPUT_MATRIX) {
        status =
            spectral_matrix_view_with_gaps(r->ctx, rows, columns, type, values, columns, 1, matrix);
    }
    reader_check(r, status);
    reader_keep(values);
    in->matrix = *matrix;
}

void name_matrix(const reader *r, const spectral_texts *names)
{
    spectral_matrix **named = reader_matrix_slot(r);
    reader_check(r, spectral_matrix_with_column_names(r->ctx, r->in->matrix, names, named));
    r->in->matrix = *named;
}

typedef struct conversion {
    npy_array from;
    spectral_type type;
    void *values;
    int64_t step;
} conversion;

/* Tiles keep both sides in cache when the array is in Fortran order. */
static void convert_rows(void *argument, int64_t index)
{
    enum { TILE = 64 };
    const conversion *job = argument;
    const npy_array *from = &job->from;
    int64_t end = MIN((index + 1) * job->step, from->rows);
    for (int64_t left = 0; left < from->columns; left += TILE)
        for (int64_t i = index * job->step; i < end; i++)
            for (int64_t j = left; j < MIN(left + TILE, from->columns); j++)
                put_value(job->values, job->type, i * from->columns + j, npy_at(from, i, j));
}

/* The library copies an array in Fortran order, in its own type. */
static bool view_array(const reader *r, const npy_array *array)
{
    spectral_matrix **matrix = reader_matrix_slot(r);
    spectral_type type = npy_type(array);
    if (!type || type == SPECTRAL_INT32 || type == SPECTRAL_INT64)
        return false;
    spectral_status status =
        spectral_matrix_view(r->ctx, array->rows, array->columns, type, array->values,
                             array->row_step, array->column_step, matrix);
    if (status == SPECTRAL_ERR_DATA)
        return false;
    reader_check(r, status);
    if (array->column_step == 1 && array->row_step >= array->columns)
        reader_keep(array->file.storage);
    r->in->matrix = *matrix;
    r->in->rows = array->rows;
    return true;
}

void read_array_matrix(reader *r, const npy_array *array)
{
    bool fits_float = array->size <= (npy_is_real(array) ? 4 : 2);
    conversion job = {*array, fits_float ? SPECTRAL_FLOAT32 : SPECTRAL_FLOAT64, NULL, 0};
    npy_array *from = &job.from;
    if (r->options->transpose)
        *from = npy_transposed(array);
    if (view_array(r, from))
        return;
    job.values = reader_array(r, from->rows * from->columns, fits_float ? 4 : 8);
    job.step = 16 + PART_VALUES / from->columns;
    reader_parallel(r, howmany(from->rows, job.step), convert_rows, &job);
    deliver_dense(r, from->rows, from->columns, job.type, job.values);
}

void triplets_add(const reader *r, triplets *entries, int64_t row, int64_t column, double value)
{
    int64_t i = entries->count++;
    entries->places = reader_grow(r, entries->places, 2 * entries->count, sizeof(int32_t));
    entries->values = reader_grow(r, entries->values, entries->count, sizeof(double));
    entries->places[2 * i] = (int32_t)row;
    entries->places[2 * i + 1] = (int32_t)column;
    entries->values[i] = value;
}

typedef struct row_sorting {
    const triplets *entries;
    int across;
    int64_t rows, parts;
    int32_t *cursors, *indices;
    double *values;
} row_sorting;

/* Each part goes through all entries for those of its rows, which keeps the file's order. */
static void fill_rows(void *argument, int64_t part)
{
    enum { BATCH = 256 };
    const row_sorting job = *(const row_sorting *)argument;
    const triplets from = *job.entries;
    int64_t first = job.rows * part / job.parts, count = job.rows * (part + 1) / job.parts - first;
    for (int64_t top = 0; top < from.count; top += BATCH) {
        int64_t own[2 * BATCH], found = 0; /* the places of their row numbers */
        for (int64_t e = top; e < MIN(top + BATCH, from.count); e++) {
            int64_t at = 2 * e + job.across, row = from.places[at], column = from.places[at ^ 1];
            own[found] = at;
            found += (uint64_t)(row - first) < (uint64_t)count;
            own[found] = at ^ 1;
            found += (from.mirror != 0) & (row != column) &
                     ((uint64_t)(column - first) < (uint64_t)count);
        }
        for (int64_t i = 0; i < found; i++) {
            int64_t at = own[i], to = job.cursors[from.places[at]]++;
            int factor = (at & 1) == job.across ? 1 : from.mirror;
            job.indices[to] = from.places[at ^ 1];
            if (job.values)
                job.values[to] = factor * triplets_value(&from, at / 2);
        }
    }
}

static void forget_ones(const reader *r, triplets *entries)
{
    for (int64_t e = 0; entries->values && e < entries->count; e++)
        if (entries->values[e] != 1)
            return;
    reader_release(r, entries->values);
    entries->values = NULL;
}

/* Element i + 1 is where row i starts, and moves on to its end as the row is filled. */
static int32_t *count_rows(const reader *r, const triplets *entries, int across, int64_t rows)
{
    uint32_t *starts = reader_array(r, rows + 2, sizeof *starts);
    memset(starts, 0, (size_t)rows * sizeof *starts); /* or each page would fault twice */
    int64_t count = 0;
    for (int64_t e = 0; e < entries->count; e++) {
        int64_t row = entries->places[2 * e + across], column = entries->places[2 * e + !across];
        bool has_image = entries->mirror && row != column;
        starts[row + 2]++;
        if (has_image)
            starts[column + 2]++;
        count += 1 + has_image;
    }
    if (count > INT32_MAX)
        reader_refuse(r, "it has more than the limit of %d entries", INT32_MAX);
    for (int64_t i = 2; i < rows + 2; i++)
        starts[i] += starts[i - 1];
    return (int32_t *)starts;
}

void deliver_sparse(const reader *r, triplets *entries)
{
    enum { MOST_PARTS = 8 };
    int across = r->options->transpose;
    int64_t rows = across ? entries->columns : entries->rows;
    int64_t columns = across ? entries->rows : entries->columns;
    forget_ones(r, entries);
    int32_t *starts = count_rows(r, entries, across, rows), count = starts[rows + 1];
    int32_t *indices = reader_keep(reader_array(r, count, sizeof *indices));
    bool is_pattern = !entries->values && entries->mirror >= 0;
    double *values = is_pattern ? NULL : reader_keep(reader_array(r, count, sizeof *values));
    int64_t parts = MIN(1 + count / PART_VALUES, MIN(spectral_context_threads(r->ctx), MOST_PARTS));
    reader_parallel(r, parts, fill_rows,
                    &(row_sorting){entries, across, rows, parts, starts + 1, indices, values});
    reader_release(r, entries->places);
    reader_release(r, entries->values);
    spectral_matrix **matrix = reader_matrix_slot(r);
    reader_check(r, spectral_matrix_view_csr(r->ctx, rows, columns, SPECTRAL_INT32,
                                             reader_keep(starts), indices, SPECTRAL_FLOAT64, values,
                                             matrix));
    r->in->matrix = *matrix;
    r->in->rows = rows;
}

void deliver_edge_distances(const reader *r)
{
    input *in = r->in;
    const input_edges edges = in->edges;
    if (!edges.weights)
        reader_refuse(r, "--distances needs a distance for each edge; name them with --weight");
    triplets entries = {.rows = in->rows,
                        .columns = in->rows,
                        .values = reader_array(r, edges.count, sizeof(double))};
    lexicon pairs = {0};
    for (int64_t e = 0; e < edges.count; e++) {
        const int32_t *ends = (const int32_t *)edges.ends + 2 * e;
        int32_t pair = lexicon_add(r, &pairs, (span){(const char *)ends, 2 * sizeof *ends});
        if (pair == entries.count)
            triplets_add(r, &entries, ends[0], ends[1], edges.weights[e]);
        /* Of repeated edges the shortest counts, where a matrix would sum them. */
        entries.values[pair] = MIN(entries.values[pair], edges.weights[e]);
    }
    lexicon_release(r, &pairs);
    deliver_sparse(r, &entries);
    in->kind = INPUT_MATRIX;
    in->edges = (input_edges){0};
}

spectral_texts *counting_texts(const reader *r, int64_t first, int64_t count)
{
    text_list texts = {.offsets = reader_array(r, count + 1, sizeof(int64_t))};
    for (int64_t i = 0; i < count; i++) {
        char text[INPUT_ID_SIZE];
        text_list_add(r, &texts, (span){text, snprintf(text, sizeof text, "%" PRId64, first + i)});
    }
    return text_list_finish(r, &texts);
}
