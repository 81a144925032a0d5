/* Approximate search among sparse rows. A column that many rows share makes the exact search
 * quadratic, yet says least about who is near. So a query reads only the heaviest entries of each
 * of its columns, and measures the points that those favour. */
#include "core/sort.h"
#include "neighbors/inverted.h"

enum { FIRST_DEPTH = 16, DEEPEST = 1 << 14, BLOCK = 128, PREFETCH_AHEAD = 4 };

/* How hard a search looks. */
typedef struct reach {
    int64_t depth; /* the entries that it reads of a column */
    int64_t candidates;
} reach;

typedef struct heavy_search {
    const inverted_index *index;
    const collector *into;
    reach level;
    /* Each worker has one of these for each point. */
    float *partial; /* the products that were read, narrowed; 0 for a point that was not met */
    int32_t *met;
    float *scores; /* and a shortlist of these two */
    int32_t *slots;
} heavy_search;

typedef struct sorting {
    const spectral_matrix *postings;
    ranked *items; /* for each worker, one for each point */
} sorting;

/* Sorts both ends of each long column: the one serves positive queries, the other negative ones. */
static void sort_ends(void *job, int64_t begin, int64_t end, int worker)
{
    const spectral_matrix *postings = ((const sorting *)job)->postings;
    ranked *items = ((const sorting *)job)->items + worker * postings->columns;
    for (int64_t column = begin; column < end; column++) {
        int64_t length = row_length(postings, column);
        double *value = row_values(postings, column);
        int32_t *point = postings->column + postings->start[column];
        if (length <= FIRST_DEPTH)
            continue;
        for (int64_t i = 0; i < length; i++)
            items[i] = (ranked){value[i], point[i]};
        if (length > 2 * DEEPEST) {
            select_ranked(items, length, length - DEEPEST);
            select_ranked(items, length - DEEPEST, DEEPEST);
            sort_ranked(items + length - DEEPEST, DEEPEST);
        }
        sort_ranked(items, length > 2 * DEEPEST ? DEEPEST : length);
        for (int64_t i = 0; i < length; i++) {
            value[i] = items[i].key;
            point[i] = (int32_t)items[i].index;
        }
    }
}

static spectral_status sort_postings(spectral_context *ctx, const spectral_matrix *postings)
{
    SCOPED pool scratch = scratch_open(ctx);
    sorting work = {
        postings, pool_array(&scratch, parallel_workers(ctx) * postings->columns, sizeof(ranked))};
    return work.items ? parallel_for(ctx, postings->rows, 5 + 50 * mean_row_length(postings),
                                     sort_ends, &work)
                      : SPECTRAL_ERR_MEMORY;
}

static inline int64_t meet(float *partial, int32_t *met, int64_t count, int32_t point,
                           float product)
{
    float before = partial[point];
    partial[point] = before + product == 0 ? FLT_MIN : before + product;
    met[count] = point;
    return count + (before == 0);
}

/* Lists the points that the query meets, the shortest among them, and returns how many. Common
 * columns only name points: their products are looked up for all. */
static int64_t read_columns(const heavy_search *search, scaled_row query, float *partial,
                            int32_t *met)
{
    const inverted_index *index = search->index;
    const double *value = index->postings->values;
    double narrowing = index->space->narrowing;
    int64_t count = 0;
    for (int64_t i = 0; i < MIN(search->into->lists->count + 1, index->points); i++)
        count = meet(partial, met, count, index->by_square[i], 0);
    for (int64_t e = 0; e < row_length(query.matrix, query.row); e++) {
        int64_t column = entry_column(query.matrix, query.row, e);
        double x = scaled_value(query, e) * narrowing;
        int64_t depth = x == 0 ? 0 : MIN(row_length(index->postings, column), search->level.depth);
        int64_t first =
            x > 0 ? index->postings->start[column] : index->postings->start[column + 1] - depth;
        x = index->common[column] < 0 ? x : 0;
        for (int64_t p = first; p < first + depth; p++)
            count = meet(partial, met, count, index->postings->column[p],
                         (float)(x * (value[p] * narrowing)));
    }
    return count;
}

static void add_common_columns(const inverted_index *index, scaled_row query, const int32_t *met,
                               int64_t count, double *sums)
{
    for (int64_t e = 0; e < row_length(query.matrix, query.row); e++) {
        int64_t place = index->common[entry_column(query.matrix, query.row, e)];
        double x = scaled_value(query, e);
        for (int64_t i = 0; place >= 0 && i < count; i++)
            sums[i] += x * index->dense[place * index->points + met[i]];
    }
}

/* Lists the points with the least estimated keys, and forgets all that were met. */
static void choose_candidates(const inverted_index *index, const sparse_query *query,
                              float *partial, const int32_t *met, int64_t count, shortlist *best)
{
    const metric_space *space = index->space;
    bool squares_differ = space->metric == SPECTRAL_METRIC_EUCLIDEAN;
    for (int64_t first = 0; first < count; first += BLOCK) {
        const int32_t *some = met + first;
        double sums[BLOCK];
        float keys[BLOCK];
        int64_t length = MIN(BLOCK, count - first);
        for (int64_t i = 0; i < length; i++)
            sums[i] = squares_differ ? index->square[some[i]] + query->square : 0;
        add_common_columns(index, query->x, some, length, sums);
        for (int64_t i = 0; i < length; i++) {
            keys[i] = (float)(sums[i] * space->narrowing * space->narrowing) + partial[some[i]];
            partial[some[i]] = 0;
        }
        for (int64_t i = length; i < round_up(length, PANEL); i++)
            keys[i] = INFINITY;
        space->kernels->admit(best, keys, first, round_up(length, PANEL));
    }
    space->kernels->trim(best);
    for (int64_t i = 0; i < best->length; i++) {
        best->slot[i] = met[best->slot[i]];
        __builtin_prefetch(&space->points.matrix->start[best->slot[i]]);
    }
}

static double exact_sum(const inverted_index *index, scaled_row query, int64_t point)
{
    const spectral_matrix *points = index->space->points.matrix;
    scaled_row other = {points, point, row_factor(&index->space->points, point)};
    const int32_t *column = points->column + points->start[point];
    int64_t query_length = row_length(query.matrix, query.row);
    int64_t length = row_length(points, point);
    double sum = index->square[point];
    for (int64_t e = 0, f = 0; e < query_length && f < length;) {
        int64_t own = entry_column(query.matrix, query.row, e);
        if (own == column[f])
            sum += scaled_value(query, e) * (scaled_value(other, f) * -2);
        e += own <= column[f];
        f += column[f] <= own;
    }
    return sum;
}

static void search_queries(void *job, int64_t begin, int64_t end, int worker)
{
    const heavy_search *search = job;
    const inverted_index *index = search->index;
    const spectral_matrix *points = index->space->points.matrix;
    float *partial = search->partial + worker * index->points;
    int32_t *met = search->met + worker * (index->points + 1);
    int64_t capacity = round_up(shortlist_capacity(search->level.candidates), PANEL);
    for (int64_t list = begin; list < end; list++) {
        sparse_query query = sparse_query_open(search->into, list);
        int64_t count = read_columns(search, query.x, partial, met);
        shortlist best = {search->scores + worker * capacity, search->slots + worker * capacity, 0,
                          search->level.candidates, INFINITY};
        choose_candidates(index, &query, partial, met, count, &best);
        list_clear(search->into, list);
        for (int64_t i = 0; i < best.length; i++) {
            int64_t ahead = best.slot[MIN(i + PREFETCH_AHEAD, best.length - 1)];
            __builtin_prefetch(points->column + points->start[ahead]);
            __builtin_prefetch(row_values(points, ahead));
            sparse_query_offer(&query, best.slot[i], exact_sum(index, query.x, best.slot[i]));
        }
        list_finish(search->into, list);
    }
}

static double reach_nanos(const inverted_index *index, reach level)
{
    double entries = 0;
    for (int64_t column = 0; column < index->postings->rows; column++) {
        int64_t length = row_length(index->postings, column);
        entries += (double)length * (double)MIN(length, level.depth);
    }
    return 500 + 4 * entries / (double)index->points +
           (double)level.candidates * (60 + 4 * mean_row_length(index->space->points.matrix));
}

static reach first_reach(const collector *into)
{
    return (reach){FIRST_DEPTH, 2 * into->lists->count + 1};
}

double heaviest_nanos(const inverted_index *index, const collector *into)
{
    double ordering = 50 * (double)spectral_matrix_entries(index->postings);
    double sample = (double)recall_sample_size(into) * postings_nanos(index);
    return (ordering + sample) / (double)into->lists->rows + reach_nanos(index, first_reach(into));
}

static spectral_status run(heavy_search search, const collector *into, reach level)
{
    SCOPED pool scratch = scratch_open(into->space->ctx);
    int64_t held =
        parallel_workers(scratch.ctx) * round_up(shortlist_capacity(level.candidates), PANEL);
    search.scores = pool_array(&scratch, held, sizeof *search.scores);
    search.slots = pool_array(&scratch, held, sizeof *search.slots);
    if (!search.scores || !search.slots)
        return SPECTRAL_ERR_MEMORY;
    search.into = into;
    search.level = level;
    return parallel_for(into->space->ctx, into->lists->rows, reach_nanos(search.index, level),
                        search_queries, &search);
}

/* Doubles whichever of the two gains more recall for its time, or both if neither gains. */
static spectral_status reach_further(const heavy_search *search, const recall_sample *sample,
                                     reach *level, double *recall)
{
    const reach steps[] = {{MIN(2 * level->depth, DEEPEST), level->candidates},
                           {level->depth, 2 * level->candidates}};
    double nanos = reach_nanos(search->index, *level);
    double before = *recall;
    double best = 0;
    *level = (reach){steps[0].depth, steps[1].candidates};
    for (int i = 0; i < 2; i++) {
        spectral_status status = run(*search, &sample->trial, steps[i]);
        if (status)
            return status;
        double reached = recall_of_trial(sample);
        double worth = (reached - before) / (reach_nanos(search->index, steps[i]) - nanos + 1);
        if (worth > best) {
            best = worth;
            *level = steps[i];
            *recall = reached;
        }
    }
    return SPECTRAL_OK;
}

spectral_status search_heaviest(const inverted_index *index, collector *into, const leeway *allowed,
                                bool *done)
{
    spectral_context *ctx = index->space->ctx;
    OWNED handle *owner = handle_create(ctx, sizeof *owner);
    if (!owner)
        return SPECTRAL_ERR_MEMORY;
    recall_sample sample;
    spectral_status status =
        recall_sample_open(owner, into, recall_sample_size(into), allowed, &sample);
    if (!status)
        status = search_postings(index, &sample.truth);
    if (status)
        return status;
    int64_t held = parallel_workers(ctx) * (index->points + 1);
    heavy_search search = {index, .partial = pool_zeros(&owner->pool, held, sizeof(float)),
                           .met = pool_array(&owner->pool, held, sizeof(int32_t))};
    if (!search.partial || !search.met)
        return SPECTRAL_ERR_MEMORY;
    reach level = first_reach(into);
    status = sort_postings(ctx, index->postings);
    if (!status)
        status = run(search, &sample.trial, level);
    if (status)
        return status;
    double recall = recall_of_trial(&sample);
    while (recall < sample.goal) {
        status = reach_further(&search, &sample, &level, &recall);
        if (status || reach_nanos(index, level) > allowed->most_nanos ||
            level.candidates > 4 * index->points)
            return status;
    }
    *done = true;
    into->lists->recall = recall;
    note_number(ctx, "neighbor_recall", recall);
    note_text(ctx, "neighbor_search",
              "approximate: %" PRId64 " entries of each column, then %" PRId64 " candidates",
              level.depth, level.candidates);
    return run(search, into, level);
}
