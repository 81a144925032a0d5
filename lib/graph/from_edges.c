/* Graphs from edge lists.
 *
 * Writing each edge straight into its two rows would miss the cache twice for each edge. So this is
 * a two-pass radix sort: each edge becomes two arcs, the arcs are scattered into buckets of
 * consecutive rows, and each bucket is then sorted within the cache. */
#include "core/sort.h"
#include "graph/rows.h"
#include "graph/sparsify.h"
#include "graph/vertex_ids.h"
#include "kernels/adjacency.h"

enum { MOST_BUCKETS = 256, MOST_CHUNKS = 256, LEAST_CHUNK = 1 << 15, LEAST_BUCKET = 1 << 14 };
enum { LOOKAHEAD = 64 };
enum { WIDEST_SHIFT = 16 }; /* a row within its bucket takes 16 bits */

typedef struct edge_bounds {
    _Alignas(64) uint64_t last_vertex;
    double lightest; /* of the weights above 0 */
    double heaviest;
} edge_bounds;

typedef struct edge_check {
    const edge_list *list;
    edge_bounds *found; /* one a worker */
} edge_check;

static int64_t source_of(const edge_list *list, int64_t edge)
{
    return index_at(list->sources, list->index_type, edge * list->stride);
}

static int64_t target_of(const edge_list *list, int64_t edge)
{
    return index_at(list->targets, list->index_type, edge * list->stride);
}

static double weight_of(const edge_list *list, int64_t edge)
{
    return list->weights ? apply_negatives(list->weights[edge], list->negatives) : 1;
}

static int64_t check_edge_range(void *job, int64_t begin, int64_t end, int worker)
{
    const edge_check *check = job;
    const edge_list list = *check->list;
    edge_bounds found = check->found[worker];
    for (int64_t e = begin; e < end; e++) {
        uint64_t last = MAX((uint64_t)source_of(&list, e), (uint64_t)target_of(&list, e));
        if (last >= (uint64_t)list.vertex_limit)
            return e;
        found.last_vertex = MAX(found.last_vertex, last);
        if (!list.weights)
            continue;
        double weight = weight_of(&list, e);
        if (!isfinite(list.weights[e]) ||
            (weight < 0 && source_of(&list, e) != target_of(&list, e)))
            return e;
        found.lightest = weight > 0 ? MIN(found.lightest, weight) : found.lightest;
        found.heaviest = MAX(found.heaviest, weight);
    }
    check->found[worker] = found;
    return end;
}

static spectral_status refuse_edge(spectral_context *ctx, const edge_list *list, int64_t edge)
{
    int64_t source = source_of(list, edge);
    int64_t target = target_of(list, edge);
    char place[MESSAGE_SIZE];
    write_message(place, "edge %" PRId64 ", from %" PRId64 " to %" PRId64, edge,
                  list->ids ? list->ids[source] : source, list->ids ? list->ids[target] : target);
    if (MIN(source, target) < 0 || MAX(source, target) >= list->vertex_limit)
        return fail(ctx, SPECTRAL_ERR_DATA, "%s, names a vertex outside 0 to %" PRId64, place,
                    list->vertex_limit - 1);
    double weight = list->weights[edge];
    if (!isfinite(weight))
        return fail(ctx, SPECTRAL_ERR_DATA, "%s, has a weight that is %s", place,
                    isnan(weight) ? "NaN" : "infinite");
    return fail(ctx, SPECTRAL_ERR_DATA, "%s, has the negative weight %g: " NEGATIVES_ADVICE, place,
                weight);
}

static spectral_status check_edges(spectral_context *ctx, const edge_list *list, edge_bounds *all)
{
    SCOPED pool scratch = scratch_open(ctx);
    edge_check check = {list, pool_array(&scratch, parallel_workers(ctx), sizeof(edge_bounds))};
    if (!check.found)
        return SPECTRAL_ERR_MEMORY;
    *all = (edge_bounds){0, INFINITY, 0};
    for (int worker = 0; worker < parallel_workers(ctx); worker++)
        check.found[worker] = *all;
    int64_t faulty = 0;
    spectral_status status = parallel_find(ctx, list->count, 1, check_edge_range, &check, &faulty);
    if (status)
        return status;
    for (int worker = 0; worker < parallel_workers(ctx); worker++) {
        all->last_vertex = MAX(all->last_vertex, check.found[worker].last_vertex);
        all->lightest = MIN(all->lightest, check.found[worker].lightest);
        all->heaviest = MAX(all->heaviest, check.found[worker].heaviest);
    }
    return faulty < list->count ? refuse_edge(ctx, list, faulty) : SPECTRAL_OK;
}

typedef struct arc_sort {
    const edge_list *list;
    const adjacency_kernels *kernels;
    int64_t n;
    int shift; /* from a row to its bucket */
    int64_t buckets;
    int64_t chunk;         /* the edges that one task scatters */
    int64_t chunk_stride;  /* in `place` */
    int64_t *place;        /* where each chunk writes in each bucket */
    int64_t *bucket_start; /* in the arcs */

    /* The arcs, by bucket, and within it in the list's order. */
    uint16_t *row;
    uint32_t *head; /* twice the vertex that the arc leads to, plus 1 if it goes against its edge */
    double *weight;

    /* The arcs by row. Without weights they are `column`; with weights, `key` is head << 32 | the
     * arc's index. */
    int64_t *row_end;
    int32_t *column;
    uint64_t *key;

    int64_t *start; /* the graph's */
    row_writer edges;
} arc_sort;

static bool makes_arcs(const edge_list *list, int64_t edge)
{
    return source_of(list, edge) != target_of(list, edge) && weight_of(list, edge) > 0;
}

static void count_arcs(void *job, int64_t begin, int64_t end, int worker)
{
    const arc_sort sort = *(arc_sort *)job;
    const edge_list list = *sort.list;
    int64_t *count = sort.place + begin / sort.chunk * sort.chunk_stride;
    (void)worker;
    for (int64_t e = begin; e < end; e++)
        if (makes_arcs(&list, e)) {
            count[source_of(&list, e) >> sort.shift]++;
            count[target_of(&list, e) >> sort.shift]++;
        }
}

static inline void put_arc(const arc_sort *sort, int64_t *place, int64_t row, int64_t head,
                           double weight)
{
    int64_t arc = place[row >> sort->shift]++;
    sort->row[arc] = (uint16_t)(row & (((int64_t)1 << sort->shift) - 1));
    sort->head[arc] = (uint32_t)head;
    if (sort->weight)
        sort->weight[arc] = weight;
}

static void scatter_arcs(void *job, int64_t begin, int64_t end, int worker)
{
    const arc_sort sort = *(arc_sort *)job;
    const edge_list list = *sort.list;
    int64_t *place = sort.place + begin / sort.chunk * sort.chunk_stride;
    (void)worker;
    for (int64_t e = begin; e < end; e++)
        if (makes_arcs(&list, e)) {
            int64_t source = source_of(&list, e);
            int64_t target = target_of(&list, e);
            put_arc(&sort, place, source, 2 * target, weight_of(&list, e));
            put_arc(&sort, place, target, 2 * source + 1, weight_of(&list, e));
        }
}

static spectral_status fill_buckets(pool *scratch, arc_sort *sort)
{
    spectral_context *ctx = scratch->ctx;
    int64_t edges = sort->list->count;
    int64_t most_buckets = CLAMP(edges / LEAST_BUCKET, 1, MOST_BUCKETS);
    while (sort->shift < WIDEST_SHIFT && (sort->n - 1) >> sort->shift >= most_buckets)
        sort->shift++;
    sort->buckets = ((sort->n - 1) >> sort->shift) + 1;
    sort->chunk = MAX(divide_up(edges, MOST_CHUNKS), LEAST_CHUNK);
    sort->chunk_stride = round_up(sort->buckets, 8);
    int64_t chunks = divide_up(edges, sort->chunk);
    sort->place = pool_zeros(scratch, chunks * sort->chunk_stride, sizeof *sort->place);
    sort->bucket_start = pool_array(scratch, sort->buckets + 1, sizeof *sort->bucket_start);
    if (!sort->place || !sort->bucket_start)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_ranges(ctx, edges, sort->chunk, 1.5, count_arcs, sort);
    if (status)
        return status;

    int64_t arcs = 0;
    for (int64_t bucket = 0; bucket < sort->buckets; bucket++) {
        sort->bucket_start[bucket] = arcs;
        for (int64_t chunk = 0; chunk < chunks; chunk++) {
            int64_t *place = &sort->place[chunk * sort->chunk_stride + bucket];
            arcs += *place;
            *place = arcs - *place;
        }
    }
    sort->bucket_start[sort->buckets] = arcs;
    /* Estimated from the arcs, since loops and weights of 0 make none. */
    double bytes = MAX(16 * (double)sort->n + (sort->list->weights ? 22 : 10) * (double)arcs,
                       28 * (double)sort->n);
    status = memory_require(ctx, bytes, "a graph of %" PRId64 " vertices and %" PRId64 " edges",
                            sort->n, edges);
    if (status)
        return status;
    sort->row = pool_array(scratch, arcs, sizeof *sort->row);
    sort->head = pool_array(scratch, arcs, sizeof *sort->head);
    sort->weight = sort->list->weights ? pool_array(scratch, arcs, sizeof *sort->weight) : NULL;
    if (!sort->row || !sort->head || (sort->list->weights && !sort->weight))
        return SPECTRAL_ERR_MEMORY;
    status = parallel_touch(ctx, sort->row, 2 * arcs);
    if (!status)
        status = parallel_touch(ctx, sort->head, 4 * arcs);
    if (!status)
        status = parallel_touch(ctx, sort->weight, sort->weight ? 8 * arcs : 0);
    if (status)
        return status;
    return parallel_ranges(ctx, edges, sort->chunk, 5, scatter_arcs, sort);
}

static int64_t first_arc(const arc_sort *sort, int64_t row)
{
    int64_t bucket = row >> sort->shift;
    return row == bucket << sort->shift ? sort->bucket_start[bucket] : sort->row_end[row - 1];
}

/* Both rows of a pair sum its repeats in the list's order, so they get exactly the same weight. */
static void merge_repeats(const arc_sort *sort, int64_t row, row_writer *out)
{
    int64_t end = sort->row_end[row];
    int64_t last_arc = sort->bucket_start[sort->buckets] - 1;
    for (int64_t arc = first_arc(sort, row); arc < end;) {
        uint64_t column = sort->key[arc] >> 33;
        __builtin_prefetch(&sort->weight[(uint32_t)sort->key[MIN(arc + LOOKAHEAD, last_arc)]]);
        double sum[2] = {0, 0};
        for (; arc < end && sort->key[arc] >> 33 == column; arc++)
            sum[sort->key[arc] >> 32 & 1] += sort->weight[(uint32_t)sort->key[arc]];
        edge_put(out, (int64_t)column, MAX(sum[0], sum[1]));
    }
}

/* Returns how many edges the row will have. */
static int64_t sort_arcs(const arc_sort *sort, int64_t row)
{
    int64_t first = first_arc(sort, row);
    if (!sort->key)
        return sort->kernels->sort_distinct(sort->column + first, sort->row_end[row] - first);
    sort_uint64(sort->key + first, sort->row_end[row] - first);
    int64_t count = 0;
    for (int64_t arc = first; arc < sort->row_end[row]; arc++)
        count += arc == first || sort->key[arc] >> 33 != sort->key[arc - 1] >> 33;
    return count;
}

/* The range is one bucket's rows. */
static void sort_bucket(void *job, int64_t begin, int64_t end, int worker)
{
    const arc_sort sort = *(arc_sort *)job;
    int64_t first = sort.bucket_start[begin >> sort.shift];
    int64_t last = sort.bucket_start[(begin >> sort.shift) + 1];
    int64_t *next = sort.row_end + begin;
    (void)worker;
    for (int64_t arc = first; arc < last; arc++)
        next[sort.row[arc]]++;
    for (int64_t i = 0, total = first; i < end - begin; i++) {
        total += next[i];
        next[i] = total - next[i];
    }
    for (int64_t arc = first; arc < last; arc++) {
        int64_t place = next[sort.row[arc]]++;
        if (sort.key)
            sort.key[place] = (uint64_t)sort.head[arc] << 32 | (uint64_t)arc;
        else
            sort.column[place] = (int32_t)(sort.head[arc] >> 1);
    }
    for (int64_t row = begin; row < end; row++)
        sort.start[row] = sort_arcs(&sort, row);
}

static void write_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const arc_sort *sort = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        row_writer out = writer_at(&sort->edges, sort->start[row]);
        if (sort->key)
            merge_repeats(sort, row, &out);
        else
            memcpy(out.column, sort->column + first_arc(sort, row),
                   (size_t)(sort->start[row + 1] - sort->start[row]) * sizeof *out.column);
    }
}

static spectral_status build_rows(spectral_context *ctx, const edge_list *list,
                                  spectral_graph *graph)
{
    SCOPED pool scratch = scratch_open(ctx);
    arc_sort sort = {.list = list, .kernels = adjacency_kernels_for(ctx), .n = graph->n};
    spectral_status status = fill_buckets(&scratch, &sort);
    if (status)
        return status;

    int64_t arcs = sort.bucket_start[sort.buckets];
    sort.start = pool_array(&graph->handle.pool, graph->n + 1, sizeof *sort.start);
    sort.row_end = pool_zeros(&scratch, graph->n, sizeof *sort.row_end);
    if (list->weights)
        sort.key = pool_array(&scratch, arcs, sizeof *sort.key);
    else
        sort.column = pool_array(&scratch, arcs, sizeof *sort.column);
    if (!sort.start || !sort.row_end || (!sort.key && !sort.column))
        return SPECTRAL_ERR_MEMORY;
    double row_nanos = 10 + 3 * (double)arcs / (double)graph->n;
    status =
        parallel_ranges(ctx, graph->n, (int64_t)1 << sort.shift, row_nanos, sort_bucket, &sort);
    if (status)
        return status;
    pool_drop(sort.row);
    pool_drop(sort.head);
    status = sparse_allocate(graph, sort.start, list->weights != NULL, &sort.edges);
    return status ? status : parallel_for(ctx, graph->n, row_nanos / 3, write_rows, &sort);
}

static spectral_status check_shape(spectral_context *ctx, int64_t vertices, const edge_list *list)
{
    if (list->index_type != SPECTRAL_INT32 && list->index_type != SPECTRAL_INT64)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "vertices are SPECTRAL_INT32 or SPECTRAL_INT64, not the type %d",
                    list->index_type);
    if (vertices < 0 || list->count < 0 || (vertices == 0 && list->count == 0))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "a graph cannot have %" PRId64 " vertices and %" PRId64 " edges", vertices,
                    list->count);
    if (vertices > INT32_MAX || list->count > INT32_MAX)
        return fail(ctx, SPECTRAL_ERR_LIMIT, "%" PRId64 " %s are past the limit of %d",
                    MAX(vertices, list->count), vertices > list->count ? "vertices" : "edges",
                    INT32_MAX);
    if (list->stride < 1 || list->stride > PTRDIFF_MAX / 8 / MAX(list->count, 1))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "edges cannot have the stride %" PRId64,
                    list->stride);
    return SPECTRAL_OK;
}

static spectral_status check_list(spectral_context *ctx, int64_t vertices,
                                  const spectral_options *options, edge_list *list,
                                  edge_bounds *found)
{
    list->vertex_limit = vertices ? vertices : INT32_MAX;
    if (list->weights)
        list->negatives =
            choice_or(ctx, options, SPECTRAL_OPT_NEGATIVES, SPECTRAL_NEGATIVES_REJECT);
    spectral_status status = check_shape(ctx, vertices, list);
    return status ? status : check_edges(ctx, list, found);
}

spectral_status graph_check_edges(spectral_context *ctx, int64_t vertices, edge_list list,
                                  const spectral_options *options)
{
    edge_bounds found;
    return check_list(ctx, vertices, options, &list, &found);
}

/* Replaces the list's ids by the numbers of their vertices. */
static spectral_status take_ids(pool *scratch, edge_list *list, int64_t *vertices)
{
    numbered_edges numbered;
    spectral_status status = check_shape(scratch->ctx, 0, list);
    if (!status)
        status = number_vertices(scratch, list, &numbered);
    if (status)
        return status;
    *list =
        (edge_list){list->count, SPECTRAL_INT32,           numbered.ends,      numbered.ends + 1,
                    2,           .weights = list->weights, .ids = numbered.ids};
    *vertices = numbered.vertices;
    return SPECTRAL_OK;
}

spectral_status spectral_graph_from_edges(spectral_context *ctx, int64_t vertices, int64_t edges,
                                          spectral_type index_type, const void *sources,
                                          const void *targets, int64_t stride,
                                          const double *weights, const spectral_options *options,
                                          spectral_graph **out)
{
    spectral_status status =
        edges > 0 ? CHECK_ARGUMENTS(ctx, out, sources, targets) : CHECK_ARGUMENTS(ctx, out);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "graph");
    edge_list list = {edges, index_type, sources, targets, stride, .weights = weights};
    edge_bounds found;
    OWNED spectral_graph *graph = NULL;
    if (vertices == SPECTRAL_VERTICES_BY_ID)
        status = take_ids(&scratch, &list, &vertices);
    if (!status)
        status = check_list(ctx, vertices, options, &list, &found);
    if (!status)
        status =
            graph_create(ctx, MAX(vertices, (int64_t)found.last_vertex + 1), NULL, NULL, &graph);
    if (!status)
        status = graph_copy_ids(graph, list.ids, NULL);
    if (status)
        return status;
    if (weights)
        graph->type =
            choose_weight_type(ctx, options, SPECTRAL_FLOAT64, found.lightest, found.heaviest);
    int32_t kind = read_graph_kind(ctx, options, SPECTRAL_GRAPH_FULL);
    status = build_rows(ctx, &list, graph);
    if (!status)
        status = graph_select_edges(ctx, graph, kind, options, out);
    if (status)
        return status;
    options_warn_unused(ctx, options, GRAPH_TOPICS);
    return SPECTRAL_OK;
}
