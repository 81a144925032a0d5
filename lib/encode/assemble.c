/* Puts the columns that were read into one dense matrix. */
#include "encode/encoder.h"

/* So many rows of the matrix stay in the cache while each column is written into them. */
enum { TILE_ROWS = 64 };

typedef struct assembly {
    const encoder *work;
    spectral_matrix *points;
} assembly;

static void put_numbers(const assembly *job, int64_t column, int64_t feature, int64_t top,
                        int64_t end)
{
    const spectral_matrix *points = job->points;
    if (points->type == SPECTRAL_FLOAT64) {
        double *first = (double *)row_values(points, top) + feature;
        reading_numbers(job->work, column, top, end, first, points->stride);
        return;
    }
    double values[TILE_ROWS];
    reading_numbers(job->work, column, top, end, values, 1);
    for (int64_t row = top; row < end; row++)
        ((float *)row_values(points, row))[feature] = (float)values[row - top];
}

static void put_features(const column_rule *rule, const column_reading *reading, int64_t row,
                         double *features)
{
    if (rule->text) {
        matrix_read_row(reading->components, row, SPECTRAL_FLOAT64, features);
        for (int64_t j = 0; j < rule->count; j++)
            features[j] = CLAMP(features[j], -1, 1) * rule->gain;
        return;
    }
    int32_t code = reading->levels.codes[row];
    int32_t category = code < 0 ? -1 : reading->categories[code];
    for (int64_t j = 0; j < rule->count; j++)
        features[j] = j == category;
}

static void assemble_rows(void *argument, int64_t begin, int64_t end, int worker)
{
    const assembly *job = argument;
    const column_rules *rules = job->work->names->rules;
    (void)worker;
    for (int64_t top = begin; top < end; top += TILE_ROWS) {
        int64_t bottom = MIN(top + TILE_ROWS, end);
        for (int64_t i = 0; i < rules->columns->count; i++) {
            const column_rule *rule = &rules->of[i];
            int64_t column = job->work->sources[i];
            if (!rule->text && rule->role != SPECTRAL_ROLE_CATEGORIES) {
                put_numbers(job, column, rule->first, top, bottom);
                continue;
            }
            for (int64_t row = top; row < bottom; row++)
                put_features(rule, &job->work->readings[column], row,
                             (double *)row_values(job->points, row) + rule->first);
        }
    }
}

static const table_column *source_of(const encoder *work, int64_t rule)
{
    return &work->table->columns[work->sources[rule]];
}

static bool takes_numbers(const column_rule *rule)
{
    return rule->role == SPECTRAL_ROLE_NUMBERS || rule->role == SPECTRAL_ROLE_AUTO;
}

static spectral_type choose_type(const encoder *work)
{
    const column_rules *rules = work->names->rules;
    for (int64_t i = 0; i < rules->columns->count; i++)
        if (!takes_numbers(&rules->of[i]) || !column_is_single_precision(source_of(work, i)))
            return SPECTRAL_FLOAT64;
    return SPECTRAL_FLOAT32;
}

/* Whether the columns are those of a matrix that lies row by row in the caller's memory. */
static bool columns_form_matrix(const encoder *work, spectral_type type)
{
    const column_rules *rules = work->names->rules;
    int64_t width = type_size(type);
    for (int64_t i = 0; i < rules->columns->count; i++) {
        if (!takes_numbers(&rules->of[i]) || !source_of(work, i)->plain)
            return false;
        const value_array *first = &source_of(work, 0)->parts->entries;
        const value_array *own = &source_of(work, i)->parts->entries;
        if (own->layout != LAYOUT_FLOAT || own->width != width || own->null_bytes ||
            own->stride != first->stride || own->stride < rules->columns->count * width ||
            (uintptr_t)own->values != (uintptr_t)first->values + (uintptr_t)(i * width))
            return false;
    }
    return true;
}

static spectral_status refuse_infinity(const encoder *work, const spectral_matrix *points)
{
    const column_rules *rules = work->names->rules;
    for (int64_t row = 0; row < points->rows; row++)
        for (int64_t i = 0; i < rules->columns->count; i++)
            if (isinf(real_at(row_values(points, row), points->type, rules->of[i].first)))
                return refuse_cell(work->ctx, work->table, work->sources[i], BAD_VALUE(row),
                                   "the value is infinite");
    return SPECTRAL_ERR_DATA;
}

spectral_status assemble_points(encoder *work, spectral_matrix **out)
{
    spectral_context *ctx = work->ctx;
    OWNED spectral_matrix *points = NULL;
    int64_t rows = work->table->rows;
    int64_t columns = work->names->count;
    spectral_type type = choose_type(work);
    bool borrows = columns_form_matrix(work, type);
    spectral_status status =
        (borrows ? matrix_shell : matrix_allocate)(ctx, rows, columns, type, &points);
    if (status)
        return status;
    if (borrows) {
        const value_array *first = &source_of(work, 0)->parts->entries;
        points->values = (void *)first->values;
        points->stride = first->stride / first->width;
    } else {
        status =
            parallel_for(ctx, rows, 3 * (double)columns, assemble_rows, &(assembly){work, points});
    }
    if (!status)
        status = matrix_inspect(ctx, points, true);
    if (status)
        return status == SPECTRAL_ERR_DATA ? refuse_infinity(work, points) : status;
    points->names = handle_hold(&points->handle, work->names);
    *out = handle_retain(points);
    return SPECTRAL_OK;
}
