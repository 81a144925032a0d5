/* Searching each query's nearest cells. A batch of near queries shares most of its cells, so each
 * cell is scored once for all that want it. */
#include "metrics/labels.h"
#include "neighbors/cells.h"

enum { MOST_BATCH = 192, SCORED_AT_ONCE = 24 };

typedef struct prober {
    const cell_index *index;
    const collector *into;
    effort level;
    const int32_t *queries;
    bool in_turn;
    int64_t batch;
    char *memory;
    int64_t worker_bytes;
} prober;

/* One batch's state. A visit is a query's look at a cell; a query's nearest cell has its turn
 * before all other cells, because it sets a bound that spares work in those. */
typedef struct probe_batch {
    const prober *search;
    const screen_kernels *kernels;
    const float *sketch[MOST_BATCH];
    shortlist best[MOST_BATCH];
    shortlist cells;
    float *scores;
    double *widened;
    int32_t *turn_of_visit;
    int32_t *visits;
    int64_t *first_visit;
} probe_batch;

static void *carve(char *memory, int64_t *used, int64_t bytes)
{
    int64_t start = *used;
    *used += round_up(bytes, 64);
    return memory ? memory + start : NULL;
}

static shortlist carve_shortlist(char *memory, int64_t *used, int64_t wanted)
{
    float *score = carve(memory, used, shortlist_capacity(wanted) * 4);
    return (shortlist){score, carve(memory, used, shortlist_capacity(wanted) * 4), 0, wanted,
                       INFINITY};
}

/* Returns the bytes that a worker needs; `memory` is NULL to ask for just that. */
static int64_t lay_out(const prober *search, char *memory, probe_batch *batch)
{
    const metric_space *space = search->into->space;
    int64_t visits = search->batch * search->level.probes;
    int64_t used = 0;
    batch->search = search;
    batch->kernels = space->kernels;
    for (int64_t i = 0; i < search->batch; i++)
        batch->best[i] =
            carve_shortlist(memory, &used, search->level.candidates + space->same_rows);
    batch->cells = carve_shortlist(memory, &used, search->level.probes);
    batch->scores = carve(memory, &used, SCORED_AT_ONCE * search->index->longest * 4);
    batch->widened = carve(memory, &used, space->columns * 8);
    batch->turn_of_visit = carve(memory, &used, visits * 4);
    batch->visits = carve(memory, &used, visits * 4);
    batch->first_visit = carve(memory, &used, (2 * search->index->count + 1) * 8);
    return used;
}

static void plan_visits(probe_batch *batch, int64_t count)
{
    const cell_index *index = batch->search->index;
    int64_t probes = batch->search->level.probes;
    int64_t slots = round_up(index->count, PANEL);
    for (int64_t i = 0; i < count; i++) {
        if (i % SCORED_AT_ONCE == 0)
            batch->kernels->score(&index->centers, 0, slots, batch->sketch + i,
                                  MIN(SCORED_AT_ONCE, count - i), batch->scores);
        shortlist cells = batch->cells;
        batch->kernels->admit(&cells, batch->scores + i % SCORED_AT_ONCE * slots, 0, slots);
        batch->kernels->trim(&cells);
        int64_t nearest = 0;
        for (int64_t p = 0; p < probes; p++) {
            batch->turn_of_visit[i * probes + p] = (int32_t)index->count + cells.slot[p];
            nearest = cells.score[p] < cells.score[nearest] ? p : nearest;
        }
        batch->turn_of_visit[i * probes + nearest] = cells.slot[nearest];
    }
    labels_group(batch->turn_of_visit, count * probes, 2 * index->count, batch->first_visit,
                 batch->visits);
}

static void scan_cell(probe_batch *batch, int64_t cell, const int32_t *visits, int64_t count)
{
    const cell_index *index = batch->search->index;
    int32_t probes = (int32_t)batch->search->level.probes;
    int64_t first = index->first_slot[cell];
    int64_t slots = index->first_slot[cell + 1] - first;
    for (int64_t done = 0; done < count; done += SCORED_AT_ONCE) {
        const float *rows[SCORED_AT_ONCE];
        int64_t scored = MIN(SCORED_AT_ONCE, count - done);
        for (int64_t i = 0; i < scored; i++)
            rows[i] = batch->sketch[visits[done + i] / probes];
        batch->kernels->score(&index->points, first, slots, rows, scored, batch->scores);
        for (int64_t i = 0; i < scored; i++)
            batch->kernels->admit(&batch->best[visits[done + i] / probes],
                                  batch->scores + i * slots, first, slots);
    }
}

/* For a query whose cells held too few points to fill its list. */
static void scan_all_cells(probe_batch *batch, int64_t i)
{
    int32_t visit = (int32_t)(i * batch->search->level.probes);
    batch->best[i].length = 0;
    for (int64_t cell = 0; cell < batch->search->index->count; cell++)
        scan_cell(batch, cell, &visit, 1);
}

static void measure_best(probe_batch *batch, shortlist *best, int64_t query, int64_t list)
{
    batch->kernels->trim(best);
    for (int64_t j = 0; j < best->length; j++)
        best->slot[j] = batch->search->index->row_of_slot[best->slot[j]];
    list_from_candidates(batch->search->into, list, query, best->slot, best->length,
                         batch->widened);
}

static void search_batch(void *job, int64_t begin, int64_t end, int worker)
{
    const prober *search = job;
    const cell_index *index = search->index;
    probe_batch batch;
    lay_out(search, search->memory + worker * search->worker_bytes, &batch);
    for (int64_t i = begin; i < end; i++) {
        batch.sketch[i - begin] = row_values(index->sketch.queries, search->queries[i]);
        prefetch_row(index->sketch.queries, search->queries[i], 0, ROW_HEAD);
    }
    plan_visits(&batch, end - begin);
    for (int64_t turn = 0; turn < 2 * index->count; turn++)
        if (batch.first_visit[turn + 1] > batch.first_visit[turn])
            scan_cell(&batch, turn % index->count, batch.visits + batch.first_visit[turn],
                      batch.first_visit[turn + 1] - batch.first_visit[turn]);
    for (int64_t i = begin; i < end; i++) {
        shortlist *best = &batch.best[i - begin];
        if (best->length < search->into->lists->count + search->into->space->same_rows)
            scan_all_cells(&batch, i - begin);
        measure_best(&batch, best, search->queries[i], search->in_turn ? i : search->queries[i]);
    }
}

double effort_nanos(const metric_space *space, int64_t width, int64_t cells, effort level)
{
    return 500 + (double)(cells + level.scanned) * screen_nanos(width) +
           (double)level.candidates * (40 + 0.1 * (double)space->columns);
}

spectral_status probe_cells(const cell_index *index, effort level, const int32_t *queries,
                            bool in_turn, const collector *into)
{
    spectral_context *ctx = into->space->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    double nanos = effort_nanos(into->space, index->sketch.width, index->count, level);
    int64_t batch = MIN((int64_t)(2e7 / nanos), divide_up(into->lists->rows, 8));
    prober search = {index, into, level, queries, in_turn, .batch = CLAMP(batch, 6, MOST_BATCH)};
    probe_batch sizing;
    search.worker_bytes = lay_out(&search, NULL, &sizing);
    search.memory = pool_array(&scratch, parallel_workers(ctx), search.worker_bytes);
    if (!search.memory)
        return SPECTRAL_ERR_MEMORY;
    return parallel_ranges(ctx, into->lists->rows, search.batch, nanos, search_batch, &search);
}
