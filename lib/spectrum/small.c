#include "spectrum/small.h"

#include "eigen/dense.h"
#include "kernels/gaps.h"
#include "spectrum/term_table.h"

/* Similarities that only the calling thread can compute wait for the tasks in a batch this long. */
enum { BATCH_DOUBLES = 1 << 21 };
/* A task sums the distances of points over so many columns at a time, and up to so many terms. */
enum { COLUMNS_AT_ONCE = 32 };
static const double MOST_GAP_TERMS = 2e8;

typedef struct visit {
    const spectral_context *ctx;
    const group_source *source;
    const sample *samples;
    const int32_t *order; /* of the samples that are next */
    small_task *task;
    void *job;
    int64_t largest;
    int64_t worker_doubles;
    double *memory;
    bool few; /* samples than workers: then the memory goes by the sample */

    /* For the plain cosine, which each task computes. */
    term_table *tables;
    term_use *postings;

    /* For other similarities. */
    double *batch;
} visit;

/* Each use of a term meets the earlier rows' uses of it, which costs Σ users² and not n² rows. */
static void fill_cosines(term_table *table, term_use *postings, int64_t n, double *matrix)
{
    struct {
        int64_t start, end;
    } *span = table->extra;
    term_table_normalize(table);
    for (int64_t term = 0, start = 0; term < table->terms; start += table->users[term++])
        span[term].start = span[term].end = start;
    for (int64_t i = 0; i < n; i++)
        memset(matrix + i * n, 0, (size_t)i * sizeof *matrix);
    for (int64_t i = 0; i < table->use_count; i++) {
        const term_use use = table->uses[i];
        double *row = matrix + use.row * n;
        const int64_t end = span[use.term].end++;
        for (int64_t other = span[use.term].start; other < end; other++)
            row[postings[other].row] += use.count * postings[other].count;
        postings[end] = use;
    }
}

/* `slab` has room for COLUMNS_AT_ONCE columns of the sample. */
static void fill_gaussians(const visit *work, const sample *part, double *slab, double *matrix)
{
    const spectral_matrix *points = work->source->rows;
    const int64_t n = part->count;
    for (int64_t i = 0; i < n; i++)
        memset(matrix + i * n, 0, (size_t)i * sizeof *matrix);
    const double sigma = recipe_setting(&work->source->recipe, SPECTRAL_OPT_SIGMA);
    for (int64_t first = 0; first < points->columns; first += COLUMNS_AT_ONCE) {
        const int64_t columns = MIN(points->columns - first, COLUMNS_AT_ONCE);
        for (int64_t i = 0; i < n; i++)
            for (int64_t k = 0; k < columns; k++)
                slab[k * n + i] =
                    real_at(row_values(points, part->rows[i]), points->type, first + k);
        gap_kernels_for(work->ctx)->add_squares(slab, columns, n, matrix);
    }
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < i; j++)
            matrix[i * n + j] = gaussian_weight(sqrt(matrix[i * n + j]), sigma, sigma);
}

static void fill_edges(const graph_view *view, double *matrix)
{
    const sparse_rows *edges = &view->edges;
    for (int64_t i = 0; i < view->n; i++) {
        double *row = matrix + i * view->n;
        memset(row, 0, (size_t)i * sizeof *row);
        for (int64_t entry = edges->start[i]; entry < edges->start[i + 1]; entry++)
            row[edges->column[entry] - view->first] = sparse_value(edges, entry);
    }
}

static void sum_degrees(const small_group *group)
{
    int64_t n = group->n;
    double *restrict degree = group->degree;
    memset(degree, 0, (size_t)n * sizeof *degree);
    for (int64_t i = 0; i < n; i++) {
        const double *restrict row = group->matrix + i * n;
        double sum = 0;
        for (int64_t j = 0; j < i; j++) {
            sum += row[j];
            degree[j] += row[j];
        }
        degree[i] += sum;
    }
}

static void visit_range(void *job, int64_t begin, int64_t end, int worker)
{
    const visit *work = job;
    int64_t square = work->largest * work->largest;
    double *memory = work->memory + (work->few ? begin : worker) * work->worker_doubles;
    small_group group = {.ctx = work->ctx, .workspace = memory};
    group.degree = memory + dense_serial_workspace(work->largest);
    group.spare = group.degree + work->largest;
    for (int64_t i = begin; i < end; i++) {
        group.index = work->order[i];
        group.n = work->samples[group.index].count;
        group.matrix = work->batch ? work->batch + i * square : group.spare + 2 * work->largest;
        if (!work->batch && !work->source->rows) {
            const graph_view view =
                view_graph(work->source->groups, work->samples[group.index].group);
            fill_edges(&view, group.matrix);
        } else if (!work->batch && !work->tables) {
            fill_gaussians(work, &work->samples[group.index], group.matrix + square, group.matrix);
        } else if (!work->batch) {
            term_table *table = &work->tables[worker];
            term_table_fill(table, work->source->rows, &work->samples[group.index]);
            fill_cosines(table, work->postings + worker * table->capacity, group.n, group.matrix);
        }
        sum_degrees(&group);
        work->task(work->job, &group);
    }
}

static spectral_status visit_in_batches(pool *scratch, visit *work, int64_t count, double nanos)
{
    spectral_context *ctx = scratch->ctx;
    int64_t square = work->largest * work->largest;
    int64_t length = MIN(count, MAX(BATCH_DOUBLES / square, parallel_workers(ctx)));
    work->batch = pool_array(scratch, length * square, sizeof *work->batch);
    spectral_status status = work->batch ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int64_t left = count; left > 0 && !status; left -= length) {
        int64_t filled = MIN(length, left);
        for (int64_t i = 0; i < filled && !status; i++) {
            const sample *part = &work->samples[work->order[i]];
            OWNED spectral_graph *graph = NULL;
            status = source_graph(ctx, work->source, part, SPECTRAL_FLOAT64, &graph);
            if (!status)
                status = graph_fill(ctx, graph, work->batch + i * square, part->count);
        }
        if (!status)
            status = parallel_for(ctx, filled, nanos, visit_range, work);
        work->order += filled;
    }
    return status;
}

static bool are_whole_sparse_graphs(const visit *work, int64_t count)
{
    const spectral_groups *groups = work->source->groups;
    for (int64_t i = 0; groups->graphs && i < count; i++) {
        const sample *part = &work->samples[work->order[i]];
        const graph_view view = view_graph(groups, part->group);
        if (part->count < view.n || !view.edges.start)
            return false;
    }
    return groups->graphs;
}

/* The next `count` samples, which are of much the same size. */
static spectral_status visit_band(spectral_context *ctx, visit work, int64_t count)
{
    SCOPED pool scratch = scratch_open(ctx);
    const int64_t n = work.largest = work.samples[work.order[count - 1]].count;
    const group_source *source = work.source;
    const double terms =
        source->full_gaussian ? (double)(n * n) * (double)source->rows->columns / 2 : 0;
    /* A σ that the caller gave is checked where graphs are made. */
    const bool in_task = work.tables || are_whole_sparse_graphs(&work, count) ||
                         (source->full_gaussian && !source->rows->start && !source->sigma_given &&
                          terms <= MOST_GAP_TERMS);
    const double nanos =
        (double)n * (300 + (double)n * (10 + 0.02 * (double)n)) + (in_task ? terms / 8 : 0);
    work.worker_doubles = round_up(
        dense_serial_workspace(n) + 3 * n + (in_task ? n * (n + COLUMNS_AT_ONCE) + 8 : 0), 8);
    work.few = count < parallel_workers(ctx);
    work.memory = pool_array(&scratch, MIN(count, parallel_workers(ctx)) * work.worker_doubles,
                             sizeof *work.memory);
    if (!work.memory)
        return SPECTRAL_ERR_MEMORY;
    return in_task ? parallel_for(ctx, count, nanos, visit_range, &work)
                   : visit_in_batches(&scratch, &work, count, nanos);
}

spectral_status visit_small_groups(spectral_context *ctx, const group_source *source,
                                   sample_list samples, small_task *task, void *job)
{
    if (samples.count == 0)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    visit work = {.ctx = ctx, .source = source, .samples = samples.items, .task = task, .job = job};
    work.order = samples_by_size(&scratch, samples, LARGEST_SMALL_GROUP);
    if (work.order && source->plain_cosine)
        work.tables = term_tables_allocate(&scratch, source->rows, samples, 2 * sizeof(int64_t));
    if (work.tables)
        work.postings =
            pool_array(&scratch, parallel_workers(ctx) * work.tables->capacity, sizeof(term_use));
    spectral_status status =
        !work.order || (source->plain_cosine && !work.postings) ? SPECTRAL_ERR_MEMORY : SPECTRAL_OK;
    for (int64_t left = samples.count; left > 0 && !status;) {
        const int64_t bound = 2 * samples.items[work.order[0]].count;
        int64_t count = 1;
        while (count < left && samples.items[work.order[count]].count <= bound)
            count++;
        status = visit_band(ctx, work, count);
        work.order += count;
        left -= count;
    }
    return status;
}

/* The negated Laplacian has the similarities as they lie. */
void small_eigenvalues(const small_group *group, bool normalized, double *values)
{
    const int64_t n = group->n;
    double *scale = values;
    for (int64_t i = 0; i < n; i++) {
        const double degree = group->degree[i];
        double *restrict row = group->matrix + i * n;
        scale[i] = normalized && degree > 0 ? 1 / sqrt(degree) : 1;
        for (int64_t j = 0; normalized && j < i; j++)
            row[j] = row[j] * scale[i] * scale[j];
        row[i] = normalized ? -(degree > 0) : -degree;
    }
    dense_eigenvalues_serial(group->ctx, group->matrix, n, n, values, group->workspace);
    for (int64_t low = 0, high = n - 1; low <= high; low++, high--) {
        const double greatest = -values[low];
        values[low] = -values[high];
        values[high] = greatest;
    }
}
