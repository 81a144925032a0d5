/* Making neighbour lists symmetric.
 *
 * Most pairs are listed in both directions, and each row writes those for itself. A pair that is
 * listed in one direction is also sent to the other row. Threads send in any order, so the rows are
 * sorted at the end. */
#include "graph/rows.h"
#include "kernels/adjacency.h"

enum { OUTBOX = 256, LOOKAHEAD = 128 };

typedef struct joining {
    const adjacency_kernels *kernels;
    spectral_neighbors lists;
    const void *weights;
    spectral_type type;
    int32_t asymmetry;
    int8_t *place;     /* for each entry of short lists: the reverse entry's rank, or -1 */
    int32_t *incoming; /* the edges that each row gets from other lists */
    int64_t *start;
    row_writer all; /* has no arrays while the edges are counted */
} joining;

/* Binary search in a long list, which has been sorted by vertex. */
static int64_t search_list(const spectral_neighbors *lists, int64_t list, int64_t vertex)
{
    const int32_t *index = lists->index + list_start(lists, list);
    int64_t count = list_length(lists, list);
    int64_t low = 0;
    for (; count > 1; count -= count / 2)
        low += index[low + count / 2] <= vertex ? count / 2 : 0;
    return count > 0 && index[low] == vertex ? low : -1;
}

/* The weight of the edge that an entry stands for, as the graph will hold it. */
static inline double joint_weight(const joining *join, int64_t entry, int64_t place)
{
    if (!join->weights)
        return place >= 0 || join->asymmetry != SPECTRAL_ASYMMETRY_MIN;
    int64_t missing = place >> 63; /* all ones or none, so that nothing branches */
    int64_t reverse = (list_start(&join->lists, join->lists.index[entry]) + place) & ~missing;
    double weight = apply_asymmetry(
        real_at(join->weights, join->type, entry),
        real_at(join->weights, join->type, reverse) * (double)(missing + 1), join->asymmetry);
    return join->type == SPECTRAL_FLOAT32 ? (float)weight : weight;
}

typedef struct message {
    int32_t from;
    int32_t to;
    double weight;
} message;

/* Edges from other lists fill a row from its end. */
static void send_edges(const joining *join, const message *outbox, int count)
{
    for (const message *edge = outbox; edge < outbox + count; edge++) {
        int32_t before = __atomic_fetch_add(&join->incoming[edge->to], join->all.column ? -1 : 1,
                                            __ATOMIC_RELAXED);
        if (join->all.column) {
            row_writer row = writer_at(&join->all, join->start[edge->to + 1] - before);
            edge_put(&row, edge->from, edge->weight);
        }
    }
}

/* Runs twice, to count and to write. */
static void symmetrize_lists(void *job, int64_t begin, int64_t end, int worker)
{
    const joining join = *(joining *)job;
    const spectral_neighbors *lists = &join.lists;
    int64_t entries = list_start(lists, lists->rows);
    message outbox[OUTBOX];
    int waiting = 0;
    (void)worker;
    if (join.place && !join.all.column)
        join.kernels->find_replies(lists->index, lists->start, lists->count, begin, end,
                                   join.place);
    for (int64_t i = begin; i < end; i++) {
        row_writer own = join.all.column ? writer_at(&join.all, join.start[i]) : join.all;
        for (int64_t e = list_start(lists, i), last = list_start(lists, i + 1); e < last; e++) {
            int32_t j = lists->index[e];
            int64_t place = join.place       ? join.place[e]
                            : lists->one_way ? -1
                                             : search_list(lists, j, i);
            int64_t ahead = list_start(lists, lists->index[MIN(e + LOOKAHEAD, entries - 1)]);
            if (join.weights && !lists->one_way)
                __builtin_prefetch((const char *)join.weights + ahead * type_size(join.type));
            double weight = joint_weight(&join, e, place);
            if (!(weight > 0))
                continue;
            edge_put(&own, j, weight);
            outbox[waiting] = (message){(int32_t)i, j, weight};
            waiting += place < 0;
            if (waiting == OUTBOX) {
                send_edges(job, outbox, waiting);
                waiting = 0;
            }
        }
        if (!join.all.column)
            join.start[i] = own.count;
    }
    send_edges(job, outbox, waiting);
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
    bool long_lists = !lists->one_way && lists->count > LONGEST_SCANNED_LIST;
    bool scanned = !lists->one_way && !long_lists;
    joining join = {adjacency_kernels_for(ctx),
                    {.rows = n,
                     .count = lists->count,
                     .start = lists->start,
                     .index = lists->index,
                     .one_way = lists->one_way},
                    weights,
                    graph->type,
                    asymmetry,
                    .place = scanned ? pool_array(&scratch, list_start(lists, n), sizeof(int8_t))
                                     : NULL};
    join.incoming = pool_zeros(&scratch, n, sizeof *join.incoming);
    join.start = pool_array(&graph->handle.pool, n + 1, sizeof *join.start);
    if ((scanned && !join.place) || !join.incoming || !join.start)
        return SPECTRAL_ERR_MEMORY;
    double row_nanos = 10 + 5 * (double)list_start(lists, n) / (double)n;
    spectral_status status = long_lists ? sort_long_lists(&scratch, &join) : SPECTRAL_OK;
    if (!status)
        status = parallel_for(ctx, n, row_nanos, symmetrize_lists, &join);
    if (status)
        return status;
    for (int64_t i = 0; i < n; i++)
        join.start[i] += join.incoming[i];
    status = sparse_allocate(graph, join.start, weights != NULL, &join.all);
    if (!status)
        status = parallel_for(ctx, n, row_nanos, symmetrize_lists, &join);
    if (status)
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
