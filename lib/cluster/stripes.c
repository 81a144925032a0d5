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

/* The sample's `index`th vertex, or -1 if another shard has it. */
static int64_t sampled_vertex(const spectral_graph *graph, int64_t count, int64_t index)
{
    int64_t vertex = index * graph_total(graph) / count - shard_first(graph->shard);
    return vertex >= 0 && vertex < graph->n ? vertex : -1;
}

/* Writes the column's sampled values, and after them the share of their edges' weight that crosses
 * its levels, as far as that is needed. */
static void sample_column(const subject *of, int64_t count, int64_t column, double *values)
{
    const sparse_rows *edges = &of->graph->edges;
    for (int64_t i = 0; i < count && values[count] <= CROSSING_SHARE; i++) {
        int64_t vertex = sampled_vertex(of->graph, count, i);
        if (vertex < 0)
            continue;
        values[i] = vertex_value(of, vertex, column);
        for (int64_t entry = edges->start[vertex]; entry < edges->start[vertex + 1]; entry++)
            if (vertex_value(of, edges->column[entry], column) != values[i])
                values[count] +=
                    sparse_value(edges, entry) / of->graph->degree[vertex] / (double)count;
    }
}

/* A few levels, or no more than there are clusters, may be just what the caller is after. */
static blur choose_blur(const subject *of, int64_t k, int64_t column)
{
    int64_t count = MIN(graph_total(of->graph), SAMPLE);
    double values[SAMPLE + 1] = {0};
    sample_column(of, count, column, values);
    /* If the sum fails, so does the shard's next call. */
    if (shard_sum(of->graph->shard, values, count + 1) || values[count] > CROSSING_SHARE)
        return (blur){0};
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
    int64_t first;
} blurring;

static void blur_range(void *job, int64_t begin, int64_t end, int worker)
{
    const blurring *work = job;
    spectral_type type = work->points->type;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        void *values = row_values(work->points, row);
        random_stream stream = random_open(0, (uint64_t)(work->first + row));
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
    SCOPED pool scratch = scratch_open(ctx);
    spectral_matrix with_ghosts = {0};
    handle_copy_fields(&with_ghosts, points, sizeof *points);
    subject reach = {.graph = of->graph, .points = &with_ghosts, .point = of->point};
    with_ghosts.values = shard_extend(&scratch, of->graph->shard, points->values,
                                      points->stride * type_size(points->type));
    if (!with_ghosts.values)
        return SPECTRAL_ERR_MEMORY;
    blur blurs[MOST_COLUMNS];
    int64_t striped = 0;
    for (int64_t j = 0; j < points->columns; j++) {
        blurs[j] = choose_blur(&reach, k, j);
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
                              &(blurring){copy, blurs, shard_first(of->graph->shard)});
    if (!status && !(status = matrix_inspect(ctx, copy, false)))
        *out = handle_retain(copy);
    return status;
}

spectral_status remember_stripes(const subject *plain, subject *blurred)
{
    blurred->stripe = pool_array(&blurred->handle.pool, plain->rows, sizeof *blurred->stripe);
    for (int64_t row = 0; blurred->stripe && row < plain->rows; row++)
        blurred->stripe[blurred->vertex ? blurred->vertex[row] : row] =
            plain->graph->component[plain->vertex ? plain->vertex[row] : row];
    return blurred->stripe ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}
