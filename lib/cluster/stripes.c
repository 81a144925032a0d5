/* A column of few values, such as a count or a category, cuts a graph of neighbours into stripes
 * once the rows lie closer in the other columns than its step. The stripes say nothing of
 * clusters, so such a column is blurred by its own step. */
#include "cluster/subject.h"
#include "core/random.h"

enum { SAMPLE = 256, MOST_COLUMNS = 64, FEWEST_LEVELS = 6, RARE_PART = 20 };
/* A column makes stripes if less than this share of the edges' weight crosses its levels. */
static const double CROSSING_SHARE = 0.05;
/* Two values then lie about three deviations apart: a neck, but no longer a gap. */
static const double CATEGORY_BLUR = 0.35;

typedef struct blur {
    double uniform; /* a width, which fills the steps of a scale evenly */
    double normal;  /* a deviation */
} blur;

static double vertex_value(const subject *of, int64_t vertex, int64_t column)
{
    int64_t row = of->point ? of->point[vertex] : vertex;
    return real_at(row_values(of->points, row), of->points->type, column);
}

static bool is_crossed(const subject *of, int64_t count, int64_t column)
{
    const sparse_rows *edges = &of->graph->edges;
    double crossing = 0;
    for (int64_t i = 0; i < count && crossing <= CROSSING_SHARE * (double)count; i++) {
        int64_t vertex = i * of->graph->n / count;
        for (int64_t entry = edges->start[vertex]; entry < edges->start[vertex + 1]; entry++)
            if (vertex_value(of, edges->column[entry], column) != vertex_value(of, vertex, column))
                crossing += sparse_value(edges, entry) / of->graph->degree[vertex];
    }
    return crossing > CROSSING_SHARE * (double)count;
}

/* A few levels, or no more than there are clusters, may be just what the caller is after. */
static blur choose_blur(const subject *of, int64_t k, int64_t column)
{
    int64_t count = MIN(of->graph->n, SAMPLE);
    if (is_crossed(of, count, column))
        return (blur){0};
    double values[SAMPLE];
    for (int64_t i = 0; i < count; i++)
        values[i] = vertex_value(of, i * of->graph->n / count, column);
    sort_double(values, count);
    /* A column that hardly varies is seldom crossed in any graph. */
    if (values[count / RARE_PART] == values[count - 1 - count / RARE_PART])
        return (blur){0};
    int64_t steps = 0;
    for (int64_t i = 1; i < count; i++)
        if (values[i] > values[i - 1])
            values[steps++] = values[i] - values[i - 1];
    if (steps == 1 && of->points->columns > 2)
        return (blur){.normal = CATEGORY_BLUR * values[0]};
    if (steps + 1 < FEWEST_LEVELS || steps + 1 <= k)
        return (blur){0};
    select_double(values, steps, steps / 2);
    return (blur){.uniform = values[steps / 2]};
}

typedef struct blurring {
    spectral_matrix *points;
    const blur *blurs;
} blurring;

static void blur_range(void *job, int64_t begin, int64_t end, int worker)
{
    const blurring *work = job;
    spectral_type type = work->points->type;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        void *values = row_values(work->points, row);
        random_stream stream = random_open(0, (uint64_t)row);
        for (int64_t j = 0; j < work->points->columns; j++) {
            double noise = work->blurs[j].uniform * (random_uniform(&stream) - 0.5);
            if (work->blurs[j].normal > 0)
                noise = work->blurs[j].normal * random_normal(&stream);
            real_put(values, type, j, real_at(values, type, j) + noise);
        }
    }
}

spectral_status blur_stripes(spectral_context *ctx, const subject *of, int64_t k,
                             spectral_matrix **out)
{
    const spectral_matrix *points = of->points;
    if (points->start || points->columns > MOST_COLUMNS || points->largest > FLT_MAX / 16 ||
        of->metric != SPECTRAL_METRIC_EUCLIDEAN)
        return SPECTRAL_OK;
    blur blurs[MOST_COLUMNS];
    int64_t striped = 0;
    for (int64_t j = 0; j < points->columns; j++) {
        blurs[j] = choose_blur(of, k, j);
        striped += blurs[j].uniform > 0 || blurs[j].normal > 0;
    }
    if (striped == 0)
        return SPECTRAL_OK;
    note_number(ctx, "blurred_columns", (double)striped);
    OWNED spectral_matrix *copy = NULL;
    spectral_status status =
        matrix_select_rows(ctx, points, NULL, points->rows, points->type, &copy);
    if (!status)
        status = parallel_for(ctx, copy->rows, 20 * (double)copy->columns, blur_range,
                              &(blurring){copy, blurs});
    if (!status && !(status = matrix_inspect(ctx, copy, false)))
        *out = handle_retain(copy);
    return status;
}
