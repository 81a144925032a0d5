/* Exact search over all pairs. Products in float give a lower bound on each key, and only the
 * points that it cannot rule out are measured. Points are packed a slab at a time, which stays in
 * the cache, so the search needs little memory. */
#include "neighbors/searches.h"

enum {
    SLAB_FLOATS = 1 << 20,
    LONGEST_SLAB_FLOATS = 1 << 23,
    MOST_SLAB = 16384,
    MOST_BATCH = 48,
    CHUNK = 2048
};

typedef struct tile_worker {
    float *narrowed;
    double *widened;
    float *scores;
    float *short_scores;
    int32_t *short_slots;
} tile_worker;

typedef struct tile_search {
    const metric_space *space;
    collector *into;
    tile_worker *workers;
    panels slab;
    int64_t slab_rows;
    int64_t batch;
    int64_t first; /* the slab's first point */
    int64_t count; /* and how many it has */
    double slack;  /* a score errs by at most this share of the two squared lengths */
} tile_search;

/* The share of a squared length that goes into the lower bound. */
static double length_share(const tile_search *search)
{
    return (search->space->metric != SPECTRAL_METRIC_DOT) - search->slack;
}

static void pack_slab(void *job, int64_t begin, int64_t end, int worker)
{
    const tile_search *search = job;
    const metric_space *space = search->space;
    for (int64_t slot = begin * PANEL; slot < end * PANEL; slot += PANEL) {
        const float *rows[PANEL];
        for (int64_t i = 0; i < PANEL; i++) {
            bool used = slot + i < search->count;
            float *row = search->workers[worker].narrowed + (used ? i : 0) * space->columns;
            double square =
                used ? narrow_row(space, &space->points, search->first + slot + i, row) : 0;
            search->slab.offset[slot + i] =
                used ? (float)(square * length_share(search)) : INFINITY;
            rows[i] = row;
        }
        space->kernels->pack(&search->slab, slot, rows, -2);
    }
}

typedef struct tile_query {
    int64_t list;
    int64_t row;
    double offset;    /* added to a score, it gives the lower bound */
    double least_key; /* no point is nearer, so ties at this key need no measuring */
} tile_query;

static tile_query open_query(const tile_search *search, int64_t list, float *narrowed)
{
    const metric_space *space = search->space;
    int64_t row = query_of(search->into, list);
    double square = narrow_row(space, &space->queries, row, narrowed);
    double underflow = (double)space->columns * FLT_MIN;
    tile_query query = {list, row, square * length_share(search) - underflow, 0};
    if (space->metric == SPECTRAL_METRIC_DOT && square > 0)
        query.least_key = -INFINITY;
    else if (row_factor(&space->queries, row) == 0)
        query.least_key = UNRELATED_KEY;
    return query;
}

/* Points of this score or more cannot enter the list. */
static float score_limit(const tile_search *search, const tile_query *query)
{
    double narrowing = search->space->narrowing;
    double limit = list_bound(search->into, query->list) * narrowing * narrowing - query->offset;
    limit = CLAMP(limit, -1e38, 1e38);
    return (float)(limit + fabs(limit) * FLT_EPSILON + FLT_MIN);
}

static void measure(const tile_search *search, const tile_query *query, const double *widened,
                    int64_t point)
{
    if (is_candidate(search->into, query->row, point) &&
        list_takes(search->into, query->list, query->least_key, point))
        list_offer(search->into, query->list, exact_key(search->space, query->row, widened, point),
                   point);
}

/* The most promising points go first. If there were too many to list, the bound that those set
 * then rules out most of the others. */
static void sift_scores(const tile_search *search, const tile_worker *own, const tile_query *query,
                        float *scores, int64_t first_point, int64_t slots)
{
    const screen_kernels *kernels = search->space->kernels;
    if (!list_takes(search->into, query->list, query->least_key, first_point))
        return;
    float limit = score_limit(search, query);
    int64_t wanted = search->into->found ? CHUNK : search->into->lists->count + 2;
    shortlist best = {own->short_scores, own->short_slots, 0, wanted, limit};
    for (bool complete = false; !complete;) {
        kernels->admit(&best, scores, 0, slots);
        if (best.length == 0)
            return;
        if (best.wanted < CHUNK)
            kernels->trim(&best);
        complete = best.bound == limit;
        widen_query(search->space, query->row, own->widened);
        for (int64_t i = 0; i < best.length; i++) {
            scores[best.slot[i]] = INFINITY;
            if (best.score[i] < score_limit(search, query))
                measure(search, query, own->widened, first_point + best.slot[i]);
        }
        limit = score_limit(search, query);
        best = (shortlist){best.score, best.slot, 0, CHUNK, limit};
    }
}

static void scan_slab(void *job, int64_t begin, int64_t end, int worker)
{
    const tile_search *search = job;
    const tile_worker *own = &search->workers[worker];
    int64_t count =
        search->into->lists->one_way ? MIN(search->count, end - search->first) : search->count;
    if (count <= 0 || out_of_room(search->into))
        return;
    int64_t found_before = count_found(search->into, begin, end);
    tile_query queries[MOST_BATCH];
    const float *rows[MOST_BATCH];
    for (int64_t i = 0; i < end - begin; i++) {
        float *narrowed = own->narrowed + i * search->space->columns;
        queries[i] = open_query(search, begin + i, narrowed);
        rows[i] = narrowed;
    }
    for (int64_t slot = 0; slot < count; slot += CHUNK) {
        int64_t slots = round_up(MIN(CHUNK, count - slot), PANEL);
        search->space->kernels->score(&search->slab, slot, slots, rows, end - begin, own->scores);
        for (int64_t i = 0; i < end - begin; i++)
            sift_scores(search, own, &queries[i], own->scores + i * slots, search->first + slot,
                        slots);
    }
    report_found(search->into, count_found(search->into, begin, end) - found_before);
}

static spectral_status pass_over_slabs(void *searcher, collector *into)
{
    tile_search *search = searcher;
    const metric_space *space = search->space;
    int64_t points = space->points.matrix->rows;
    spectral_status status = SPECTRAL_OK;
    for (int64_t first = 0; !status && first < points; first += search->slab_rows) {
        search->first = first;
        search->count = MIN(search->slab_rows, points - first);
        status = parallel_for(space->ctx, divide_up(search->count, PANEL),
                              PANEL * (10 + 0.4 * (double)space->columns), pack_slab, search);
        double nanos = 500 + (double)search->count * screen_nanos(space->columns);
        if (!status)
            status = parallel_ranges(space->ctx, into->lists->rows, search->batch, nanos, scan_slab,
                                     search);
    }
    return status;
}

static spectral_status allocate_workers(tile_search *search, pool *owner)
{
    int64_t workers = parallel_workers(search->space->ctx);
    int64_t columns = search->space->columns;
    int64_t narrowed = round_up(MAX(search->batch, PANEL) * columns + PANEL, PANEL);
    int64_t scores = search->batch * MIN(search->slab_rows, CHUNK);
    int64_t listed = MIN(search->slab_rows, CHUNK) + 2 * PANEL;
    int64_t floats = narrowed + scores + listed;
    search->workers = pool_array(owner, workers, sizeof *search->workers);
    float *reals = pool_array(owner, workers * floats, sizeof *reals);
    double *widened = pool_array(owner, workers * round_up(columns, 8), sizeof *widened);
    int32_t *slots = pool_array(owner, workers * listed, sizeof *slots);
    if (!search->workers || !reals || !widened || !slots)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t w = 0; w < workers; w++, reals += floats)
        search->workers[w] =
            (tile_worker){reals, widened + w * round_up(columns, 8), reals + narrowed,
                          reals + narrowed + scores, slots + w * listed};
    return SPECTRAL_OK;
}

spectral_status search_tiles(collector *into)
{
    const metric_space *space = into->space;
    SCOPED pool scratch = scratch_open(space->ctx);
    int64_t columns = space->columns;
    /* Long rows are worth a larger slab, as long as a batch's pass over it stays brief. */
    int64_t least = CLAMP(LONGEST_SLAB_FLOATS / columns, 1, 256);
    int64_t slab_rows = round_up(CLAMP(SLAB_FLOATS / columns, least, MOST_SLAB), 4 * PANEL);
    slab_rows = MIN(slab_rows, round_up(space->points.matrix->rows, PANEL));
    /* Where even the least slab is too large for that, the batch shrinks. */
    int64_t most_batch =
        CLAMP(MOST_BATCH * (int64_t)LONGEST_SLAB_FLOATS / (slab_rows * columns + 1), 6,
              MOST_BATCH) /
        6 * 6;
    tile_search search = {.space = space,
                          .into = into,
                          .slab = {pool_array(&scratch, slab_rows * columns, sizeof(float)),
                                   pool_array(&scratch, slab_rows, sizeof(float)), columns},
                          .slab_rows = slab_rows,
                          .batch = MIN(round_up(divide_up(into->lists->rows, 4), 6), most_batch),
                          .slack = (double)(columns + 8) * FLT_EPSILON};
    if (!search.slab.values || !search.slab.offset)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = allocate_workers(&search, &scratch);
    return status ? status : collect(into, pass_over_slabs, &search);
}
