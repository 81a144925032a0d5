#include "neighbors/collector.h"

enum { ENTRY_BYTES = sizeof(double) + sizeof(int32_t), SHORT_LIST = 32 };

spectral_status lists_allocate_entries(spectral_context *ctx, spectral_neighbors *lists,
                                       int64_t entries)
{
    spectral_status status = memory_require(ctx, (double)entries * ENTRY_BYTES,
                                            "listing %" PRId64 " neighbours", entries);
    if (status)
        return status;
    lists->index = pool_array(&lists->handle.pool, entries, sizeof *lists->index);
    lists->distance = pool_array(&lists->handle.pool, entries, sizeof *lists->distance);
    if (!lists->index || !lists->distance)
        return SPECTRAL_ERR_MEMORY;
    /* Searches write all over the lists. */
    status = parallel_touch(ctx, lists->index, entries * (int64_t)sizeof *lists->index);
    return status ? status
                  : parallel_touch(ctx, lists->distance, entries * (int64_t)sizeof(double));
}

spectral_status lists_allocate(spectral_context *ctx, int64_t rows, int64_t count,
                               spectral_neighbors **out)
{
    OWNED spectral_neighbors *lists = handle_create(ctx, sizeof *lists);
    if (!lists)
        return SPECTRAL_ERR_MEMORY;
    lists->rows = rows;
    lists->count = count;
    lists->recall = 1;
    spectral_status status = lists_allocate_entries(ctx, lists, rows * count);
    if (!status)
        *out = handle_retain(lists);
    return status;
}

static inline bool comes_before(double key, int32_t row, double other_key, int32_t other_row)
{
    return (key < other_key) | ((key == other_key) & (row < other_row));
}

/* Puts an entry into the hole at `at` of a heap, or below it. */
static inline void sift_down(double *keys, int32_t *rows, int64_t length, int64_t at, double key,
                             int32_t row)
{
    for (int64_t child = 2 * at + 1; child < length; child = 2 * at + 1) {
        if (child + 1 < length)
            child += comes_before(keys[child], rows[child], keys[child + 1], rows[child + 1]);
        if (!comes_before(key, row, keys[child], rows[child]))
            break;
        keys[at] = keys[child];
        rows[at] = rows[child];
        at = child;
    }
    keys[at] = key;
    rows[at] = row;
}

/* Each entry's rank is counted, which takes no branches. Indices must differ. */
static void sort_short_list(double *distance, int32_t *index, int64_t length)
{
    double keys[SHORT_LIST];
    int32_t rows[SHORT_LIST];
    memcpy(keys, distance, (size_t)length * sizeof *keys);
    memcpy(rows, index, (size_t)length * sizeof *rows);
    for (int64_t i = 0; i < length; i++) {
        int rank = 0;
        for (int64_t j = 0; j < length; j++)
            rank += comes_before(keys[j], rows[j], keys[i], rows[i]);
        distance[rank] = keys[i];
        index[rank] = rows[i];
    }
}

void sort_list(double *distance, int32_t *index, int64_t length)
{
    if (length <= SHORT_LIST) {
        sort_short_list(distance, index, length);
        return;
    }
    for (int64_t at = length / 2; at-- > 0;)
        sift_down(distance, index, length, at, distance[at], index[at]);
    for (int64_t last = length - 1; last > 0; last--) {
        double key = distance[last];
        int32_t row = index[last];
        distance[last] = distance[0];
        index[last] = index[0];
        sift_down(distance, index, last, 0, key, row);
    }
}

void list_clear(const collector *into, int64_t list)
{
    const spectral_neighbors *lists = into->lists;
    for (int64_t e = list * lists->count; e < (list + 1) * lists->count; e++) {
        lists->distance[e] = INFINITY;
        lists->index[e] = INT32_MAX;
    }
}

void list_insert(const collector *into, int64_t list, double key, int64_t row)
{
    const spectral_neighbors *lists = into->lists;
    int64_t start = list_start(lists, list);
    if (!into->found) {
        sift_down(lists->distance + start, lists->index + start, lists->count, 0, key,
                  (int32_t)row);
        return;
    }
    int64_t entry = start + into->found[list]++;
    if (lists->start) {
        lists->distance[entry] = key;
        lists->index[entry] = (int32_t)row;
    }
}

void list_finish(const collector *into, int64_t list)
{
    const spectral_neighbors *lists = into->lists;
    int64_t start = list_start(lists, list);
    int64_t length = list_length(lists, list);
    for (int64_t e = start; e < start + length; e++)
        lists->distance[e] = distance_of_key(into->space, lists->distance[e]);
    if (!lists->one_way)
        sort_list(lists->distance + start, lists->index + start, length);
}

/* All rows' heads are fetched at once, and each one's body just before its turn. */
void list_from_candidates(const collector *into, int64_t list, int64_t query, const int32_t *rows,
                          int64_t count, double *widened)
{
    const metric_space *space = into->space;
    for (int64_t j = 0; j < count; j++)
        prefetch_row(space->points.matrix, rows[j], 0, ROW_HEAD);
    widen_query(space, query, widened);
    list_clear(into, list);
    for (int64_t j = 0; j < count; j++) {
        prefetch_row(space->points.matrix, rows[MIN(j + 2, count - 1)], ROW_HEAD, ROW_BODY);
        if (is_candidate(into, query, rows[j]))
            list_offer(into, list, exact_key(space, query, widened, rows[j]), rows[j]);
    }
    list_finish(into, list);
}

typedef struct renumbering {
    const spectral_neighbors *lists;
    const int32_t *place;
} renumbering;

static void renumber_entries(void *job, int64_t begin, int64_t end, int worker)
{
    const renumbering *work = job;
    (void)worker;
    for (int64_t e = begin; e < end; e++)
        work->lists->index[e] = work->place[work->lists->index[e]];
}

spectral_status lists_renumber(spectral_context *ctx, spectral_neighbors *lists, int32_t *order)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *place = pool_array(&scratch, lists->rows, sizeof *place);
    if (!place)
        return SPECTRAL_ERR_MEMORY;
    lists->order = pool_adopt(&lists->handle.pool, order);
    for (int32_t i = 0; i < lists->rows; i++)
        place[order[i]] = i;
    return parallel_for(ctx, lists->rows * lists->count, 2, renumber_entries,
                        &(renumbering){lists, place});
}

int64_t count_found(const collector *into, int64_t begin, int64_t end)
{
    int64_t total = 0;
    for (int64_t list = begin; into->found && list < end; list++)
        total += into->found[list];
    return total;
}

void report_found(collector *into, int64_t added)
{
    if (added && !into->lists->start)
        atomic_fetch_add_explicit(&into->counted, added, memory_order_relaxed);
}

static void clear_lists(void *job, int64_t begin, int64_t end, int worker)
{
    (void)worker;
    for (int64_t list = begin; list < end; list++)
        list_clear(job, list);
}

static void finish_lists(void *job, int64_t begin, int64_t end, int worker)
{
    (void)worker;
    for (int64_t list = begin; list < end; list++)
        list_finish(job, list);
}

/* The first pass by radius, and then the arrays for the second. */
static spectral_status size_lists(collector *into, search_pass *pass, void *searcher)
{
    spectral_context *ctx = into->space->ctx;
    spectral_neighbors *lists = into->lists;
    int64_t *start = pool_array(&lists->handle.pool, lists->rows + 1, sizeof *start);
    if (!start)
        return SPECTRAL_ERR_MEMORY;
    into->room = memory_available(ctx) / ENTRY_BYTES;
    spectral_status status = pass(searcher, into);
    if (status)
        return status;
    if (out_of_room(into))
        return memory_require(ctx, (double)into->counted * ENTRY_BYTES,
                              "listing even a part of the pairs within so large a radius");
    for (int64_t list = 0; list < lists->rows; list++) {
        start[list] = into->found[list];
        lists->count = MAX(lists->count, start[list]);
        into->found[list] = 0;
    }
    lists->start = start;
    pool_drop(lists->index);
    pool_drop(lists->distance);
    return lists_allocate_entries(ctx, lists, counts_to_starts(start, lists->rows));
}

spectral_status collect(collector *into, search_pass *pass, void *searcher)
{
    spectral_context *ctx = into->space->ctx;
    spectral_neighbors *lists = into->lists;
    spectral_status status =
        into->found ? size_lists(into, pass, searcher)
                    : parallel_for(ctx, lists->rows, (double)lists->count, clear_lists, into);
    if (!status)
        status = pass(searcher, into);
    if (status)
        return status;
    double mean_length = (double)list_start(lists, lists->rows) / (double)lists->rows;
    return parallel_for(ctx, lists->rows, 10 + 20 * mean_length, finish_lists, into);
}
