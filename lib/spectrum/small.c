#include "spectrum/small.h"

#include "eigen/dense.h"
#include "spectrum/term_table.h"

/* Similarities that only the calling thread can compute wait for the tasks in a batch this long. */
enum { BATCH_DOUBLES = 1 << 21 };

typedef struct visit {
    const spectral_context *ctx;
    const group_source *source;
    const sample *samples;
    small_task *task;
    void *job;
    int64_t largest;
    int64_t worker_doubles;
    double *memory;

    /* For the plain cosine, which each task computes. */
    term_table *tables;
    term_use *postings;

    /* For other similarities. */
    int64_t first;
    double *batch;
} visit;

/* Each use of a term meets the later rows' uses of it, which costs Σ users² and not n² rows. */
static void fill_cosines(term_table *table, term_use *postings, int64_t n, double *matrix)
{
    struct {
        int64_t next, end;
    } *span = table->extra;
    term_table_normalize(table);
    for (int64_t term = 0, end = 0; term < table->terms; term++) {
        end += table->users[term];
        span[term].next = span[term].end = end;
    }
    for (int64_t i = table->use_count - 1; i >= 0; i--)
        postings[--span[table->uses[i].term].next] = table->uses[i];

    memset(matrix, 0, (size_t)(n * n) * sizeof *matrix);
    for (int64_t i = 0; i < table->use_count; i++) {
        term_use use = table->uses[i];
        double *row = matrix + use.row * n;
        int64_t end = span[use.term].end;
        for (int64_t other = ++span[use.term].next; other < end; other++)
            row[postings[other].row] += use.count * postings[other].count;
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
        for (int64_t j = i + 1; j < n; j++) {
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
    double *memory = work->memory + worker * work->worker_doubles;
    small_group group = {.ctx = work->ctx, .workspace = memory};
    group.degree = memory + dense_serial_workspace(work->largest);
    group.spare = group.degree + work->largest;
    for (int64_t i = begin; i < end; i++) {
        group.index = work->first + i;
        group.n = work->samples[group.index].count;
        group.matrix = work->batch ? work->batch + i * square : group.spare + 2 * work->largest;
        if (!work->batch) {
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
    for (; work->first < count && !status; work->first += length) {
        int64_t filled = MIN(length, count - work->first);
        for (int64_t i = 0; i < filled && !status; i++) {
            const sample *part = &work->samples[work->first + i];
            OWNED spectral_graph *graph = NULL;
            status = source_graph(ctx, work->source, part, SPECTRAL_FLOAT64, &graph);
            if (!status)
                status = graph_fill(ctx, graph, work->batch + i * square, part->count);
        }
        if (!status)
            status = parallel_for(ctx, filled, nanos, visit_range, work);
    }
    return status;
}

spectral_status visit_small_groups(spectral_context *ctx, const group_source *source,
                                   sample_list samples, small_task *task, void *job)
{
    if (samples.count == 0)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    visit work = {.ctx = ctx, .source = source, .samples = samples.items, .task = task, .job = job};
    work.largest = 2;
    for (int64_t i = 0; i < samples.count; i++)
        work.largest = MAX(work.largest, samples.items[i].count);
    int64_t n = work.largest;
    double nanos = (double)n * (300 + (double)n * (15 + 0.06 * (double)n));
    work.worker_doubles =
        round_up(dense_serial_workspace(n) + 3 * n + (source->plain_cosine ? n * n : 0), 8);
    int workers = parallel_workers(ctx);
    work.memory = pool_array(&scratch, workers * work.worker_doubles, sizeof *work.memory);
    if (!work.memory)
        return SPECTRAL_ERR_MEMORY;
    if (!source->plain_cosine)
        return visit_in_batches(&scratch, &work, samples.count, nanos);

    work.tables = term_tables_allocate(&scratch, source->rows, samples, 2 * sizeof(int64_t));
    if (work.tables)
        work.postings = pool_array(&scratch, workers * work.tables->capacity, sizeof(term_use));
    if (!work.postings)
        return SPECTRAL_ERR_MEMORY;
    return parallel_for(ctx, samples.count, nanos, visit_range, &work);
}

/* The Laplacian goes below the diagonal, which leaves the similarities for another solve. */
void small_eigenvalues(const small_group *group, bool normalized, double *values)
{
    int64_t n = group->n;
    double *scale = values;
    for (int64_t i = 0; i < n; i++) {
        double degree = group->degree[i];
        scale[i] = normalized && degree > 0 ? 1 / sqrt(degree) : 1;
        double *row = group->matrix + i * n;
        for (int64_t j = 0; j < i; j++)
            row[j] = -group->matrix[j * n + i] * scale[i] * scale[j];
        row[i] = normalized ? degree > 0 : degree;
    }
    dense_eigenvalues_serial(group->ctx, group->matrix, n, n, values, group->workspace);
}
