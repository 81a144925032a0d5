/* Making lists of neighbours symmetric.
 *
 * Most pairs are listed both ways, and each row writes those for itself. Only the rest are sent to
 * the other row, in whatever order the threads reach them; sorting the rows then removes that. */
#include "graph/rows.h"
#include "kernels/adjacency.h"

typedef struct joining {
    const adjacency_kernels *kernels;
    spectral_neighbors lists;
    const void *weights;
    spectral_type type;
    int32_t asymmetry;
    int32_t *place; /* for each worker, room for one list */
    int64_t room;
    int32_t *incoming; /* the edges that each row gets from other lists */
    int64_t *start;
    row_writer all;
} joining;

/* Long lists are sorted by vertex, and searched by halving. */
static void search_replies(const spectral_neighbors *lists, int64_t row, int32_t *place)
{
    const int32_t *list = lists->index + list_start(lists, row);
    for (int64_t e = 0; e < list_length(lists, row); e++) {
        const int32_t *other = lists->index + list_start(lists, list[e]);
        int64_t count = list_length(lists, list[e]);
        int64_t low = 0;
        for (; count > 1; count -= count / 2)
            low += other[low + count / 2] <= row ? count / 2 : 0;
        place[e] = count > 0 && other[low] == row ? (int32_t)low : -1;
    }
}

static const int32_t *find_replies(const joining *join, int64_t row, int worker)
{
    const spectral_neighbors *lists = &join->lists;
    int32_t *place = join->place + worker * join->room;
    if (lists->count > LONGEST_SCANNED_LIST)
        search_replies(lists, row, place);
    else
        join->kernels->find_replies(lists->index, lists->start, lists->count, row, place);
    return place;
}

/* The weight of the edge that an entry stands for, as the graph will hold it. */
static inline double joint_weight(const joining *join, int64_t entry, int32_t place)
{
    if (!join->weights)
        return place >= 0 || join->asymmetry != SPECTRAL_ASYMMETRY_MIN;
    int64_t reply = place >= 0 ? list_start(&join->lists, join->lists.index[entry]) + place : entry;
    double weight =
        mend_asymmetry(real_at(join->weights, join->type, entry),
                       real_at(join->weights, join->type, reply) * (place >= 0), join->asymmetry);
    return join->type == SPECTRAL_FLOAT32 ? (float)weight : weight;
}

static void count_edges(void *job, int64_t begin, int64_t end, int worker)
{
    const joining join = *(joining *)job;
    for (int64_t i = begin; i < end; i++) {
        const int32_t *place = find_replies(&join, i, worker);
        int64_t first = list_start(&join.lists, i);
        int64_t length = list_length(&join.lists, i);
        int64_t own = 0;
        for (int64_t e = 0; e < length; e++) {
            if (joint_weight(&join, first + e, place[e]) == 0)
                continue;
            own++;
            if (place[e] < 0)
                __atomic_fetch_add(&join.incoming[join.lists.index[first + e]], 1,
                                   __ATOMIC_RELAXED);
        }
        join.start[i] = own;
    }
}

static void write_edges(void *job, int64_t begin, int64_t end, int worker)
{
    const joining join = *(joining *)job;
    for (int64_t i = begin; i < end; i++) {
        const int32_t *place = find_replies(&join, i, worker);
        int64_t first = list_start(&join.lists, i);
        int64_t length = list_length(&join.lists, i);
        row_writer own = writer_at(&join.all, join.start[i]);
        for (int64_t e = 0; e < length; e++) {
            double weight = joint_weight(&join, first + e, place[e]);
            int32_t j = join.lists.index[first + e];
            if (weight == 0)
                continue;
            edge_put(&own, j, weight);
            if (place[e] < 0) {
                int32_t left = __atomic_fetch_sub(&join.incoming[j], 1, __ATOMIC_RELAXED);
                row_writer other = writer_at(&join.all, join.start[j + 1] - left);
                edge_put(&other, i, weight);
            }
        }
    }
}

static spectral_status sort_long_lists(pool *scratch, joining *join)
{
    spectral_neighbors *lists = &join->lists;
    int64_t entries = list_start(lists, lists->rows);
    int64_t *start = pool_array(scratch, lists->rows + 1, sizeof *start);
    row_writer copy = {entries, pool_copy(scratch, lists->index, entries, sizeof(int32_t)), NULL,
                       join->type};
    if (join->weights)
        copy.values = pool_copy(scratch, join->weights, entries, type_size(join->type));
    if (!start || !copy.column || (join->weights && !copy.values))
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i <= lists->rows; i++)
        start[i] = list_start(lists, i);
    lists->index = copy.column;
    join->weights = copy.values;
    return sort_rows(scratch->ctx, lists->rows, start, &copy);
}

spectral_status join_lists(spectral_context *ctx, const spectral_neighbors *lists,
                           const void *weights, int32_t asymmetry, spectral_graph *graph)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t n = graph->n;
    joining join = {
        adjacency_kernels_for(ctx),
        {.rows = n, .count = lists->count, .start = lists->start, .index = lists->index},
        weights,
        graph->type,
        asymmetry,
        .room = round_up(lists->count, 32)};
    join.place = pool_array(&scratch, parallel_workers(ctx) * join.room, sizeof *join.place);
    join.incoming = pool_zeros(&scratch, n, sizeof *join.incoming);
    join.start = pool_array(&graph->handle.pool, n + 1, sizeof *join.start);
    if (!join.place || !join.incoming || !join.start)
        return SPECTRAL_ERR_MEMORY;
    double row_nanos = 10 + 5 * (double)list_start(lists, n) / (double)n;
    spectral_status status =
        lists->count > LONGEST_SCANNED_LIST ? sort_long_lists(&scratch, &join) : SPECTRAL_OK;
    if (status || (status = parallel_for(ctx, n, row_nanos, count_edges, &join)))
        return status;
    for (int64_t i = 0; i < n; i++)
        join.start[i] += join.incoming[i];
    if ((status = sparse_allocate(graph, join.start, weights != NULL, &join.all)) ||
        (status = parallel_for(ctx, n, row_nanos, write_edges, &join)))
        return status;
    return sort_rows(ctx, n, join.start, &join.all);
}

spectral_status graph_from_weighted_lists(spectral_context *ctx, const spectral_neighbors *lists,
                                          const float *weights, const double *mass,
                                          int32_t asymmetry, spectral_graph **out)
{
    OWNED spectral_graph *graph = NULL;
    spectral_status status = graph_create(ctx, lists->rows, mass, NULL, &graph);
    if (status)
        return status;
    graph->type = SPECTRAL_FLOAT32;
    status = join_lists(ctx, lists, weights, asymmetry, graph);
    return status ? status : graph_deliver(ctx, graph, NULL, out);
}
