/* The search for clustering, and for a low recall. Each row scans the 8-bit codes of its few
 * nearest cells, and measures the best of them. */
#include "core/random.h"
#include "neighbors/cells.h"
#include "neighbors/quantized_index.h"

/* Longer lists would lose too many entries that share a bin. */
enum { LONGEST_LIST = SCAN_BINS - 1 };

/* With fewer probes, most of a row's neighbours are of its own cell, and the cells show in the
 * graph. */
enum { LEAST_PROBES = 6, PROBE_STEP = 5 };

enum { CLUSTERING_SAMPLE = 36 };

/* Where rows are mostly noise no cheap search reaches a fair recall, but the rows that it finds are
 * hardly farther than the nearest. So clustering takes lists of which enough are within an excess
 * of the true distances. */
static const double EXCESS = 0.15;
static const double LEAST_WITHIN_EXCESS = 0.75;

/* The share of the variance that a projection should hold. */
static const double HELD_VARIANCE = 0.85;

/* The rows that get lists, and the effort for each. */
typedef struct quantized_search {
    const quantized_index *index;
    const collector *into;
    const int32_t *queries;
    bool in_turn; /* the ith query gets list i, and not the list of its own number */
    int64_t probes;
    int64_t candidates;
} quantized_search;

/* Of a centre's several cells a row visits one at random, which links them all. */
static cell_choice choose_cells(const quantized_search *search, int32_t row)
{
    const quantized_index *index = search->index;
    const cell_choice *centers = &index->nearest_centers[row];
    random_stream random = {(uint64_t)row};
    cell_choice choice = {0};
    for (int32_t i = 0; i < centers->count && choice.count < search->probes; i++) {
        const int64_t *first = index->first_cell + centers->cell[i];
        if (first[1] > first[0])
            choice.cell[choice.count++] =
                (int32_t)(first[0] + random_below(&random, first[1] - first[0]));
    }
    return choice;
}

/* For a row whose cells cannot fill its list: the items from its nearest cell on. */
static int32_t list_following(const quantized_index *index, int32_t cell, int32_t *items)
{
    int64_t total = index->cells.first_item[index->cells.count];
    int32_t count = (int32_t)MIN(KEPT_KEYS, total);
    int64_t first = MIN(index->cells.first_item[cell], total - count);
    for (int32_t i = 0; i < count; i++)
        items[i] = (int32_t)first + i;
    return count;
}

static void search_batch(void *job, int64_t begin, int64_t end, int worker)
{
    const quantized_search *search = job;
    const quantized_index *index = search->index;
    const int32_t *queries = search->queries + begin;
    const cell_batch *batch = load_batch(index, worker, queries, end - begin);
    for (int64_t i = 0; i < batch->count; i++)
        __builtin_prefetch(&index->nearest_centers[queries[i]]);
    for (int64_t i = 0; i < batch->count; i++)
        batch->choices[i] = choose_cells(search, queries[i]);
    batch_scan(batch, &index->cells);
    for (int64_t i = 0; i < batch->count; i++) {
        int32_t found[KEPT_KEYS];
        int32_t count = batch_nearest(batch, &index->cells, i, search->candidates + 1, found);
        if (count <= search->into->lists->count)
            count = list_following(index, batch->choices[i].cell[0], found);
        for (int32_t j = 0; j < count; j++)
            found[j] = index->members[found[j]];
        double widened[MOST_SCAN_WIDTH];
        list_from_candidates(search->into, search->in_turn ? begin + i : queries[i], queries[i],
                             found, count, widened);
    }
}

static double query_nanos(int64_t columns, int64_t width, int64_t probes, int64_t candidates)
{
    return (double)probes * MEAN_CELL * code_nanos(width) +
           (double)candidates * (30 + 0.1 * (double)columns);
}

static spectral_status run_search(quantized_search *search)
{
    const quantized_index *index = search->index;
    double nanos =
        query_nanos(index->space->columns, index->width, search->probes, search->candidates);
    return parallel_ranges(index->space->ctx, search->into->lists->rows, index->batch_rows, nanos,
                           search_batch, search);
}

bool suits_quantized(const collector *into)
{
    const metric_space *space = into->space;
    return space->same_rows && !into->found && into->lists->count <= LONGEST_LIST &&
           space->metric != SPECTRAL_METRIC_DOT && space->columns <= MOST_SCAN_WIDTH;
}

double quantized_nanos(const collector *into)
{
    int64_t columns = into->space->columns;
    int64_t width = MIN(columns, 64);
    return 600 + 2 * (double)columns + query_nanos(columns, width, 8, into->lists->count);
}

static spectral_status choose_effort(quantized_search *search, const recall_sample *sample)
{
    for (;;) {
        spectral_status status = run_search(search);
        if (status || recall_of_trial(sample) >= sample->goal || search->probes == MOST_VISITS)
            return status;
        search->probes = MIN(search->probes + PROBE_STEP, MOST_VISITS);
        if (search->index->projected)
            search->candidates = MIN(search->candidates * 3 / 2, KEPT_KEYS - 1);
    }
}

static bool is_good_enough(const recall_sample *sample, const leeway *allowed)
{
    if (!allowed->for_clustering)
        return recall_of_trial(sample) >= sample->goal;
    /* A cosine distance is a square. */
    bool squared = sample->truth.space->metric == SPECTRAL_METRIC_COSINE;
    return share_nearly_found(sample, squared ? EXCESS * (2 + EXCESS) : EXCESS) >=
           LEAST_WITHIN_EXCESS;
}

static spectral_status search_with(const spectral_matrix *projected, const recall_sample *sample,
                                   collector *into, bool renumber, const leeway *allowed,
                                   bool *done)
{
    spectral_context *ctx = into->space->ctx;
    OWNED quantized_index *index = NULL;
    spectral_status status = quantized_index_build(into->space, projected, allowed->seed, &index);
    if (status)
        return status;
    quantized_search search = {index, &sample->trial, sample->truth.query_of_list,
                               true,  LEAST_PROBES,   into->lists->count};
    status = choose_effort(&search, sample);
    if (status || !is_good_enough(sample, allowed))
        return status;
    *done = true;
    into->lists->recall = recall_of_trial(sample);
    note_number(ctx, "neighbor_recall", into->lists->recall);
    note_text(ctx, "neighbor_search",
              "approximate: 8-bit codes of %" PRId64 " of %" PRId64 " cells in %" PRId64
              " dimensions, then %" PRId64 " candidates",
              MIN(search.probes, index->cells.count), index->cells.count, index->width,
              search.candidates);
    search.into = into;
    search.queries = index->members;
    search.in_turn = renumber;
    status = run_search(&search);
    return status || !renumber ? status : lists_renumber(ctx, into->lists, index->members);
}

/* Few rows are cheap to search well. Among many, the next nearest are nearer and serve as well. */
static double clustering_recall(int64_t rows)
{
    return rows < 50000 ? 0.9 : rows < 400000 ? 0.65 : 0.5;
}

spectral_status search_quantized(collector *into, bool may_renumber, const leeway *allowed,
                                 bool *done)
{
    const metric_space *space = into->space;
    OWNED handle *owner = handle_create(space->ctx, sizeof *owner);
    if (!owner)
        return SPECTRAL_ERR_MEMORY;
    recall_sample sample;
    int64_t rows = into->lists->rows;
    int64_t size =
        allowed->for_clustering ? MIN(CLUSTERING_SAMPLE, rows) : recall_sample_size(into);
    spectral_status status = recall_sample_open(owner, into, size, allowed, &sample);
    if (status)
        return status;
    if (allowed->for_clustering)
        sample.goal = clustering_recall(rows);
    status = search_tiles(&sample.truth);
    if (status)
        return status;
    const spectral_matrix *projected = NULL;
    status = project_points(space, HELD_VARIANCE, allowed->seed, owner, &projected);
    if (!status && projected)
        status = search_with(projected, &sample, into, may_renumber, allowed, done);
    if (status || *done)
        return status;
    return search_with(NULL, &sample, into, may_renumber, allowed, done);
}
