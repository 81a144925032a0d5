/* A column of few values, such as a count or a category, cuts a graph of neighbours into one slice
 * for each value, once rows lie closer in the other columns than its step. So x becomes
 * x + step · u, with u uniform in [-1/2, 1/2), where the slices say nothing of clusters: in an
 * ordinal column, and in one without structure. If no column has structure, the slices are the
 * only clusters that there are, and stay. */
#include "features/dequantize.h"

#include "core/random.h"
#include "core/sort.h"

enum { ORDINAL_LEVELS = 6, REPEATS = 4, QUERIES = 31, NEIGHBORS = 10 };

/* A column that holds one value this often makes no slices, and noise would swamp it. */
static const double NEARLY_CONSTANT = 0.95;
/* On an even lattice the radius is the step itself, up to rounding, and there are no slices. */
static const double STEP_MARGIN = 1.01;

/* With one step, the slices of a category's one-hot columns would touch at their corners alone. */
static const double TWO_VALUED_STEPS = 2;

static bool may_be_dequantized(const column_survey *column)
{
    bool on_lattice = column->levels > 1 && column->count >= REPEATS * column->levels &&
                      column->mode_share < NEARLY_CONSTANT;
    return on_lattice && (column->levels >= ORDINAL_LEVELS || !column->has_structure);
}

/* Between surveyed values times their column's scale. Gaps add nothing. */
static double nearest_distance(const table_survey *survey, const double *scales, int64_t row)
{
    double nearest = INFINITY;
    for (int64_t other = 0; other < survey->sample->rows; other++) {
        double square = 0;
        for (int64_t j = 0; j < survey->sample->columns && square < nearest; j++) {
            double difference = surveyed_value(survey, row, j) - surveyed_value(survey, other, j);
            square += isnan(difference) ? 0 : difference * scales[j] * (difference * scales[j]);
        }
        if (other != row)
            nearest = MIN(nearest, square);
    }
    return sqrt(nearest);
}

/* How far a row's neighbours lie among all n rows: r (NEIGHBORS · m / n)^(1/d), where r is the
 * median distance to the nearest of the m sampled rows, in d columns. */
static double neighbor_radius(const table_survey *survey, const double *scales)
{
    double distances[QUERIES];
    int64_t sampled = survey->sample->rows;
    for (int64_t i = 0; i < QUERIES; i++)
        distances[i] = nearest_distance(survey, scales, i * sampled / QUERIES);
    select_double(distances, QUERIES, QUERIES / 2);
    double ratio = NEIGHBORS * (double)sampled / (double)survey->rows;
    return distances[QUERIES / 2] * pow(MIN(ratio, 1), 1 / (double)survey->sample->columns);
}

spectral_status choose_jitter(pool *owner, const table_survey *survey, const double *factors,
                              double **widths)
{
    int64_t columns = survey->sample->columns;
    double scales[MOST_DEQUANTIZED_COLUMNS] = {0};
    double chosen[MOST_DEQUANTIZED_COLUMNS] = {0};
    bool any = false;
    for (int64_t j = 0; j < columns; j++) {
        scales[j] = factors ? MIN(factors[j] * survey->unit, DBL_MAX) : 1;
        any |= may_be_dequantized(&survey->columns[j]);
    }
    *widths = NULL;
    if (!any || !survey->has_structure)
        return SPECTRAL_OK;

    double radius = neighbor_radius(survey, scales);
    int64_t count = 0;
    for (int64_t j = 0; j < columns; j++) {
        double step = survey->columns[j].step * scales[j];
        if (may_be_dequantized(&survey->columns[j]) && step > STEP_MARGIN * radius) {
            double width = survey->columns[j].levels == 2 ? TWO_VALUED_STEPS * step : step;
            chosen[j] = factors ? width : MIN(width * survey->unit, DBL_MAX);
            count++;
        }
    }
    if (count == 0)
        return SPECTRAL_OK;
    note_number(owner->ctx, "dequantized_columns", (double)count);
    *widths = pool_copy(owner, chosen, columns, sizeof *chosen);
    return *widths ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

/* The noise follows from a row's values, so the order of the rows does not matter. They are first
 * rounded to the digits of a float, so their type does not either. */
static uint64_t hash_values(const spectral_matrix *points, int64_t row)
{
    uint64_t hash = 0;
    for (int64_t j = 0; j < points->columns; j++) {
        int exponent = 0;
        float digits = (float)frexp(real_at(row_values(points, row), points->type, j), &exponent);
        double rounded = ldexp(digits, exponent) + 0.0;
        uint64_t bits;
        memcpy(&bits, &rounded, sizeof bits);
        hash = mix_bits(hash + bits + 1);
    }
    return hash;
}

typedef struct jitter {
    const double *widths;
    spectral_matrix *points;
} jitter;

static void jitter_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const jitter *work = job;
    spectral_type type = work->points->type;
    double limit = type == SPECTRAL_FLOAT32 ? FLT_MAX : DBL_MAX;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        void *values = row_values(work->points, row);
        random_stream stream = random_open(0, hash_values(work->points, row));
        for (int64_t j = 0; j < work->points->columns; j++) {
            double value =
                real_at(values, type, j) + work->widths[j] * (random_uniform(&stream) - 0.5);
            real_put(values, type, j, CLAMP(value, -limit, limit));
        }
    }
}

spectral_status dequantize(spectral_context *ctx, const double *widths, spectral_matrix *points)
{
    spectral_status status = parallel_for(ctx, points->rows, 15 * (double)points->columns,
                                          jitter_rows, &(jitter){widths, points});
    return status ? status : matrix_inspect(ctx, points, false);
}
