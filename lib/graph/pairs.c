#include "graph/pairs.h"

#include "core/sort.h"
#include "graph/rows.h"

enum { DEFAULT_NEIGHBORS = 10 };

static double distance_in(const spectral_graph *graph, int64_t vertex, const graph_row *row,
                          int64_t edge)
{
    double value = edge_weight(row, edge);
    if (graph->holds_distances)
        return value;
    return graph->mass ? -value / pair_mass(graph, vertex, row->column[edge]) : -value;
}

typedef struct list_job {
    row_reader reader;
    spectral_neighbors *lists;
    int64_t most; /* in a list; 0 for all within the radius */
    double radius;
    ranked *best;    /* for each worker, twice `most` */
    int64_t *length; /* of each list, where that is less than its room */
} list_job;

static void count_within(void *job, int64_t begin, int64_t end, int worker)
{
    const list_job *list = job;
    for (int64_t i = begin; i < end; i++) {
        graph_row row = row_read(&list->reader, i, worker);
        int64_t count = 0;
        for (int64_t e = 0; e < row.count && row.column[e] < i; e++)
            count += distance_in(list->reader.graph, i, &row, e) <= list->radius;
        list->lists->start[i] = count;
    }
}

static void list_within(void *job, int64_t begin, int64_t end, int worker)
{
    const list_job *list = job;
    for (int64_t i = begin; i < end; i++) {
        graph_row row = row_read(&list->reader, i, worker);
        int64_t place = list->lists->start[i];
        for (int64_t e = 0; e < row.count && row.column[e] < i; e++) {
            double distance = distance_in(list->reader.graph, i, &row, e);
            if (distance <= list->radius) {
                list->lists->index[place] = row.column[e];
                list->lists->distance[place++] = distance;
            }
        }
    }
}

static void list_nearest(void *job, int64_t begin, int64_t end, int worker)
{
    const list_job *list = job;
    ranked *best = list->best + worker * 2 * list->most;
    for (int64_t i = begin; i < end; i++) {
        graph_row row = row_read(&list->reader, i, worker);
        int64_t count = 0;
        double bound = INFINITY;
        for (int64_t e = 0; e < row.count; e++) {
            double distance = distance_in(list->reader.graph, i, &row, e);
            if (distance < bound)
                best[count++] = (ranked){distance, row.column[e]};
            if (count == 2 * list->most) {
                select_ranked(best, count, list->most - 1);
                count = list->most;
                bound = best[count - 1].key;
            }
        }
        sort_ranked(best, count);
        list->length[i] = MIN(count, list->most);
        for (int64_t e = 0; e < list->length[i]; e++) {
            list->lists->index[list->lists->start[i] + e] = (int32_t)best[e].index;
            list->lists->distance[list->lists->start[i] + e] = best[e].key;
        }
    }
}

static spectral_status open_lists(pool *scratch, const pair_source *source, list_job *list,
                                  spectral_neighbors **out)
{
    spectral_neighbors *lists = *out = list->lists = handle_create(scratch->ctx, sizeof *lists);
    if (!lists)
        return SPECTRAL_ERR_MEMORY;
    lists->rows = source->rows->n;
    lists->metric = source->metric;
    lists->start = pool_array(&lists->handle.pool, lists->rows + 1, sizeof *lists->start);
    return lists->start ? row_reader_open(scratch, source->rows, &list->reader)
                        : SPECTRAL_ERR_MEMORY;
}

/* `start` holds the lengths. */
static spectral_status allocate_entries(spectral_context *ctx, spectral_neighbors *lists)
{
    for (int64_t i = 0; i < lists->rows; i++)
        lists->count = MAX(lists->count, lists->start[i]);
    return lists_allocate_entries(ctx, lists, counts_to_starts(lists->start, lists->rows));
}

static void close_gaps(spectral_neighbors *lists, const int64_t *length)
{
    int64_t place = 0;
    for (int64_t i = 0; i < lists->rows; place += length[i++]) {
        int64_t first = lists->start[i];
        if (first == place)
            continue;
        memmove(lists->index + place, lists->index + first, (size_t)length[i] * sizeof(int32_t));
        memmove(lists->distance + place, lists->distance + first,
                (size_t)length[i] * sizeof(double));
        lists->start[i] = place;
    }
    lists->start[lists->rows] = place;
}

static spectral_status nearest_in_rows(spectral_context *ctx, const pair_source *source,
                                       int64_t most, spectral_neighbors **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = source->rows;
    OWNED spectral_neighbors *lists = NULL;
    list_job list = {.most = most};
    spectral_status status = open_lists(&scratch, source, &list, &lists);
    if (status)
        return status;
    for (int64_t i = 0; i < graph->n; i++)
        lists->start[i] = graph->edges.start ? MIN(sparse_row(&graph->edges, i).count, most) : most;
    list.best = pool_array(&scratch, 2 * most * parallel_workers(ctx), sizeof *list.best);
    list.length = pool_array(&scratch, graph->n, sizeof *list.length);
    if (!list.best || !list.length)
        return SPECTRAL_ERR_MEMORY;
    status = allocate_entries(ctx, lists);
    if (!status)
        status = parallel_for(ctx, graph->n, 2 * graph->row_nanos + 30 * (double)lists->count,
                              list_nearest, &list);
    if (status)
        return status;
    close_gaps(lists, list.length);
    *out = handle_retain(lists);
    return SPECTRAL_OK;
}

spectral_status pairs_nearest(spectral_context *ctx, const pair_source *source,
                              spectral_neighbors **out)
{
    int64_t n = source->points ? source->points->rows : source->rows->n;
    int64_t count = choice_or(ctx, source->options, SPECTRAL_OPT_NEIGHBORS, DEFAULT_NEIGHBORS);
    count = MIN(count, MAX(n - 1, 1));
    note_number(ctx, "neighbors", (double)count);
    if (source->rows)
        return nearest_in_rows(ctx, source, count, out);
    neighbor_request request = {.points = source->points, .metric = source->metric, .count = count};
    return neighbors_search(ctx, &request, source->options, out);
}

spectral_status pairs_within(spectral_context *ctx, const pair_source *source, double radius,
                             spectral_neighbors **out)
{
    if (source->points) {
        neighbor_request request = {source->points, .metric = source->metric, .radius = radius,
                                    .one_way = true};
        return neighbors_search(ctx, &request, source->options, out);
    }
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = source->rows;
    OWNED spectral_neighbors *lists = NULL;
    list_job list = {.radius = radius};
    spectral_status status = open_lists(&scratch, source, &list, &lists);
    if (!status)
        status = parallel_for(ctx, graph->n, graph->row_nanos, count_within, &list);
    if (!status)
        status = allocate_entries(ctx, lists);
    if (!status)
        status = parallel_for(ctx, graph->n, 2 * graph->row_nanos, list_within, &list);
    if (status)
        return status;
    lists->one_way = true;
    *out = handle_retain(lists);
    return SPECTRAL_OK;
}

static void offer_partner(const cross_search *search, int64_t vertex, int32_t partner,
                          double distance)
{
    if (distance < search->distance[vertex]) {
        search->distance[vertex] = distance;
        search->partner[vertex] = partner;
    }
}

typedef struct cross_scan {
    row_reader reader;
    const cross_search *search;
} cross_scan;

static void scan_across_parts(void *job, int64_t begin, int64_t end, int worker)
{
    const cross_scan *scan = job;
    const int32_t *part = scan->search->part;
    for (int64_t i = begin; i < end; i++) {
        if (part[i] == scan->search->skipped)
            continue;
        graph_row row = row_read(&scan->reader, i, worker);
        for (int64_t e = 0; e < row.count; e++)
            if (part[row.column[e]] != part[i])
                offer_partner(scan->search, i, row.column[e],
                              distance_in(scan->reader.graph, i, &row, e));
    }
}

/* For each vertex whose part number has the value `side` in this bit, finds the nearest vertex
 * whose part number has not. */
static spectral_status search_across(spectral_context *ctx, const pair_source *source,
                                     const cross_search *search, int bit, int side)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_matrix *points = source->points;
    int32_t *query_rows = pool_array(&scratch, points->rows, sizeof *query_rows);
    int32_t *target_rows = pool_array(&scratch, points->rows, sizeof *target_rows);
    if (!query_rows || !target_rows)
        return SPECTRAL_ERR_MEMORY;
    int64_t query_count = 0;
    int64_t target_count = 0;
    for (int64_t i = 0; i < points->rows; i++)
        if ((search->part[i] >> bit & 1) != side)
            target_rows[target_count++] = (int32_t)i;
        else if (search->part[i] != search->skipped)
            query_rows[query_count++] = (int32_t)i;
    if (query_count == 0)
        return SPECTRAL_OK;

    OWNED spectral_matrix *queries = NULL;
    OWNED spectral_matrix *others = NULL;
    OWNED spectral_neighbors *lists = NULL;
    spectral_status status =
        matrix_select_rows(ctx, points, query_rows, query_count, points->type, &queries);
    if (!status)
        status = matrix_select_rows(ctx, points, target_rows, target_count, points->type, &others);
    if (status)
        return status;
    mute_begin(ctx);
    status = neighbors_search(ctx, &(neighbor_request){others, queries, source->metric, .count = 1},
                              source->options, &lists);
    mute_end(ctx);
    for (int64_t q = 0; !status && q < query_count; q++)
        if (list_length(lists, q) > 0)
            offer_partner(search, query_rows[q], target_rows[lists->index[list_start(lists, q)]],
                          lists->distance[list_start(lists, q)]);
    return status;
}

spectral_status pairs_across_parts(spectral_context *ctx, const pair_source *source,
                                   const cross_search *search)
{
    SCOPED pool scratch = scratch_open(ctx);
    spectral_status status = SPECTRAL_OK;
    if (source->points) {
        /* Any two parts' numbers differ in some bit, so a few searches cover all their pairs. */
        for (int bit = 0; !status && (search->parts - 1) >> bit; bit++)
            for (int side = 0; !status && side < 2; side++)
                status = search_across(ctx, source, search, bit, side);
        return status;
    }
    cross_scan scan = {.search = search};
    status = row_reader_open(&scratch, source->rows, &scan.reader);
    return status ? status
                  : parallel_for(ctx, source->rows->n, source->rows->row_nanos, scan_across_parts,
                                 &scan);
}
