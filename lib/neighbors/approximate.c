/* Approximate search that measures itself. A sample of the queries is searched exactly; the effort
 * is then raised until that sample reaches the recall, and only then spent on all queries. */
#include "core/sort.h"
#include "neighbors/cells.h"

enum { FIRST_WIDTH = 96, WIDTH_GROWTH = 3 };

/* A projection must shorten the rows enough to pay for the candidates that it adds. */
static int64_t usable_width(const metric_space *space, int64_t width)
{
    bool pays = 5 * width <= 2 * space->columns && 4 * width <= space->points.matrix->rows;
    return pays ? width : space->columns;
}

static double index_nanos(const collector *into, int64_t width)
{
    const metric_space *space = into->space;
    int64_t points = space->points.matrix->rows;
    double projecting = width < space->columns ? (double)width * screen_nanos(space->columns) : 0;
    double per_point = 100 + (double)space->columns + projecting +
                       2 * (double)cells_for(points) * screen_nanos(width);
    return per_point * (double)points / (double)into->lists->rows;
}

double cells_nanos(const collector *into)
{
    const metric_space *space = into->space;
    int64_t points = space->points.matrix->rows;
    int64_t width = usable_width(space, FIRST_WIDTH);
    double sample_share = (double)recall_sample_size(into) / (double)into->lists->rows;
    effort usual = {12, 16 * points / cells_for(points), 2 * into->lists->count};
    return index_nanos(into, width) + sample_share * (double)points * screen_nanos(space->columns) +
           effort_nanos(space, width, cells_for(points), usual);
}

typedef struct calibration {
    const metric_space *space;
    const int32_t *queries;
    const spectral_neighbors *truth;
    const recall_sample *lists;
    cell_index *index;
    int32_t *cell_of_row;
    int32_t *ranks;  /* for each true neighbour, how many cells its query would scan first, */
    int32_t *passed; /* and how many points those have */
    float *scores;   /* for each worker */
} calibration;

static void rank_cells(void *job, int64_t begin, int64_t end, int worker)
{
    const calibration *sample = job;
    const cell_index *index = sample->index;
    int64_t count = sample->truth->count;
    float *scores = sample->scores + worker * index->longest;
    for (int64_t i = begin; i < end; i++) {
        const float *sketch = row_values(index->sketch.queries, sample->queries[i]);
        sample->space->kernels->score(&index->centers, 0, round_up(index->count, PANEL), &sketch, 1,
                                      scores);
        for (int64_t e = i * count; e < (i + 1) * count; e++) {
            int32_t cell = sample->cell_of_row[sample->truth->index[e]];
            int32_t rank = 0;
            int64_t passed = 0;
            for (int32_t other = 0; other < index->count; other++) {
                int before = (scores[other] < scores[cell]) |
                             ((scores[other] == scores[cell]) & (other < cell));
                rank += before;
                passed += before * (index->first_member[other + 1] - index->first_member[other]);
            }
            sample->ranks[e] = rank;
            sample->passed[e] = (int32_t)passed;
        }
    }
}

/* The fewest probes that miss at most this share of the sample's true neighbours. */
static spectral_status count_probes(calibration *sample, double missed, effort *level)
{
    spectral_context *ctx = sample->space->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    const cell_index *index = sample->index;
    int64_t entries = sample->truth->rows * sample->truth->count;
    sample->cell_of_row = pool_array(&scratch, index->sketch.points->rows, sizeof(int32_t));
    sample->ranks = pool_array(&scratch, entries, sizeof(int32_t));
    sample->passed = pool_array(&scratch, entries, sizeof(int32_t));
    sample->scores = pool_array(&scratch, parallel_workers(ctx) * index->longest, sizeof(float));
    if (!sample->cell_of_row || !sample->ranks || !sample->passed || !sample->scores)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t cell = 0; cell < index->count; cell++)
        for (int64_t m = index->first_member[cell]; m < index->first_member[cell + 1]; m++)
            sample->cell_of_row[index->members[m]] = cell;
    double nanos = (double)index->count * (double)(index->sketch.width + sample->truth->count) / 8;
    spectral_status status = parallel_for(ctx, sample->truth->rows, nanos, rank_cells, sample);
    if (status)
        return status;
    int64_t nth = entries - 1 - (int64_t)(missed * (double)entries);
    select_int32(sample->ranks, entries, nth);
    select_int32(sample->passed, entries, nth);
    /* One more than the sample needs, for the rare queries at a cell's edge that it lacks. */
    level->probes = MIN(sample->ranks[nth] + 2, index->count);
    level->scanned = sample->passed[nth] + 2 * index->sketch.points->rows / index->count;
    return SPECTRAL_OK;
}

static void swap_offsets(cell_index *index)
{
    float *offset = index->centers.offset;
    index->centers.offset = index->other_offset;
    index->other_offset = offset;
}

/* Where rows are mostly noise, the noise averages out of a large cell's centre, which then seems
 * near to every query. The mean distance to a cell's points has no such bias. */
static spectral_status choose_probes(calibration *sample, double missed, effort *level)
{
    effort other = {0};
    spectral_status status = count_probes(sample, missed, level);
    swap_offsets(sample->index);
    if (!status)
        status = count_probes(sample, missed, &other);
    if (status)
        return status;
    if (2 * other.scanned < level->scanned)
        *level = other;
    else
        swap_offsets(sample->index);
    return SPECTRAL_OK;
}

/* Leaves *recall below `goal` if this index cannot reach it for less than `rival_nanos`. */
static spectral_status choose_effort(calibration *sample, double goal, double rival_nanos,
                                     effort *level, double *recall)
{
    const metric_space *space = sample->space;
    const cell_index *index = sample->index;
    int64_t count = sample->truth->count;
    bool projected = index->sketch.width < space->columns;
    spectral_status status = choose_probes(sample, (1 - goal) * (projected ? 0.4 : 0.9), level);
    level->candidates = projected ? 2 * count : count + 1;
    for (*recall = 0; !status; level->candidates += level->candidates / 5 + 1) {
        if (level->candidates > 16 * count + 64 ||
            effort_nanos(space, index->sketch.width, index->count, *level) > rival_nanos)
            break;
        status = probe_cells(index, *level, sample->queries, true, &sample->lists->trial);
        if (status || (*recall = recall_of_trial(sample->lists)) >= goal)
            break;
        /* Far from the goal, longer steps save trials. */
        level->candidates *= 1 - *recall > 4 * (1 - goal) ? 2 : 1;
    }
    return status;
}

static spectral_status search_all(const cell_index *index, effort level, bool renumber,
                                  const collector *into)
{
    spectral_context *ctx = into->space->ctx;
    spectral_neighbors *lists = into->lists;
    note_number(ctx, "neighbor_recall", lists->recall);
    note_text(ctx, "neighbor_search",
              "approximate: %" PRId64 " of %" PRId64 " cells in %" PRId64
              " dimensions, then %" PRId64 " candidates",
              level.probes, index->count, index->sketch.width, level.candidates);
    spectral_status status = probe_cells(index, level, index->query_order, renumber, into);
    return status || !renumber ? status : lists_renumber(ctx, lists, index->members);
}

spectral_status search_cells(collector *into, bool may_renumber, const leeway *allowed, bool *done)
{
    const metric_space *space = into->space;
    OWNED handle *owner = handle_create(space->ctx, sizeof *owner);
    if (!owner)
        return SPECTRAL_ERR_MEMORY;
    recall_sample lists;
    spectral_status status =
        recall_sample_open(owner, into, recall_sample_size(into), allowed, &lists);
    if (!status)
        status = search_tiles(&lists.truth);
    if (status)
        return status;
    double goal = lists.goal;
    for (int64_t width = usable_width(space, FIRST_WIDTH);;) {
        OWNED cell_index *index = NULL;
        if ((status = cell_index_build(space, width, allowed->seed, &index)))
            return status;
        calibration sample = {space, lists.truth.query_of_list, lists.truth.lists, &lists,
                              .index = index};
        effort level = {0};
        double reached;
        if ((status = choose_effort(&sample, goal, allowed->most_nanos, &level, &reached)))
            return status;
        if (reached >= goal) {
            *done = true;
            into->lists->recall = reached;
            return search_all(index, level, may_renumber, into);
        }
        if (width == space->columns)
            return SPECTRAL_OK;
        /* More directions help only where the first ones came close. */
        width = reached > 0.85 * goal ? usable_width(space, width * WIDTH_GROWTH) : space->columns;
        if (2 * index_nanos(into, width) > allowed->most_nanos)
            return SPECTRAL_OK;
    }
}
