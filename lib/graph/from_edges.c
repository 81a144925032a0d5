/* Graphs from edge lists.
 *
 * Writing each edge straight into its two rows would miss the cache twice an edge. So each edge
 * becomes two arcs, the arcs are dealt into buckets of neighbouring rows, and each bucket is then
 * sorted within the cache. */
#include "core/sort.h"
#include "graph/rows.h"
#include "graph/sparsify.h"
#include "graph/vertex_ids.h"
#include "kernels/adjacency.h"

enum { MOST_BUCKETS = 256, MOST_CHUNKS = 256, LEAST_CHUNK = 1 << 15, LEAST_BUCKET = 1 << 14 };
enum { LOOKAHEAD = 64 };
enum { WIDEST_SHIFT = 16 }; /* a row within its bucket takes 16 bits */

typedef struct extent {
    _Alignas(64) uint64_t last_vertex;
    double lightest; /* of the weights above 0 */
    double heaviest;
} extent;

typedef struct survey {
    const edge_list *list;
    extent *found; /* one a worker */
} survey;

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
    return list->weights ? mend_negative(list->weights[edge], list->negatives) : 1;
}

static int64_t survey_edges(void *job, int64_t begin, int64_t end, int worker)
{
    const survey *look = job;
    const edge_list list = *look->list;
    extent found = look->found[worker];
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
    look->found[worker] = found;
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

static spectral_status check_edges(spectral_context *ctx, const edge_list *list, extent *all)
{
    SCOPED pool scratch = scratch_open(ctx);
    survey look = {list, pool_array(&scratch, parallel_workers(ctx), sizeof(extent))};
    if (!look.found)
        return SPECTRAL_ERR_MEMORY;
    *all = (extent){0, INFINITY, 0};
    for (int worker = 0; worker < parallel_workers(ctx); worker++)
        look.found[worker] = *all;
    int64_t faulty = 0;
    spectral_status status = parallel_find(ctx, list->count, 1, survey_edges, &look, &faulty);
    if (status)
        return status;
    for (int worker = 0; worker < parallel_workers(ctx); worker++) {
        all->last_vertex = MAX(all->last_vertex, look.found[worker].last_vertex);
        all->lightest = MIN(all->lightest, look.found[worker].lightest);
        all->heaviest = MAX(all->heaviest, look.found[worker].heaviest);
    }
    return faulty < list->count ? refuse_edge(ctx, list, faulty) : SPECTRAL_OK;
}

typedef struct dealing {
    const edge_list *list;
    const adjacency_kernels *kernels;
    int64_t n;
    int shift; /* from a row to its bucket */
    int64_t buckets;
    int64_t chunk;         /* the edges that one task deals */
    int64_t chunk_stride;  /* in `place` */
    int64_t *place;        /* where each chunk writes in each bucket */
    int64_t *bucket_start; /* in the arcs */

    /* The arcs, by bucket, and within it in the list's order. */
    uint16_t *row;
    uint32_t *head; /* twice the vertex that the arc leads to, plus 1 if it goes against its edge */
    double *weight;

    /* The arcs by row: the columns or, with weights, each head above its arc's number. */
    int64_t *row_end;
    int32_t *column;
    uint64_t *key;

    int64_t *start; /* the graph's */
    row_writer edges;
} dealing;

static bool makes_arcs(const edge_list *list, int64_t edge)
{
    return source_of(list, edge) != target_of(list, edge) && weight_of(list, edge) > 0;
}

static void count_arcs(void *job, int64_t begin, int64_t end, int worker)
{
    const dealing deal = *(dealing *)job;
    const edge_list list = *deal.list;
    int64_t *count = deal.place + begin / deal.chunk * deal.chunk_stride;
    (void)worker;
    for (int64_t e = begin; e < end; e++)
        if (makes_arcs(&list, e)) {
            count[source_of(&list, e) >> deal.shift]++;
            count[target_of(&list, e) >> deal.shift]++;
        }
}

static inline void put_arc(const dealing *deal, int64_t *place, int64_t row, int64_t head,
                           double weight)
{
    int64_t arc = place[row >> deal->shift]++;
    deal->row[arc] = (uint16_t)(row & (((int64_t)1 << deal->shift) - 1));
    deal->head[arc] = (uint32_t)head;
    if (deal->weight)
        deal->weight[arc] = weight;
}

static void deal_arcs(void *job, int64_t begin, int64_t end, int worker)
{
    const dealing deal = *(dealing *)job;
    const edge_list list = *deal.list;
    int64_t *place = deal.place + begin / deal.chunk * deal.chunk_stride;
    (void)worker;
    for (int64_t e = begin; e < end; e++)
        if (makes_arcs(&list, e)) {
            int64_t source = source_of(&list, e);
            int64_t target = target_of(&list, e);
            put_arc(&deal, place, source, 2 * target, weight_of(&list, e));
            put_arc(&deal, place, target, 2 * source + 1, weight_of(&list, e));
        }
}

static spectral_status fill_buckets(pool *scratch, dealing *deal)
{
    spectral_context *ctx = scratch->ctx;
    int64_t edges = deal->list->count;
    int64_t most_buckets = CLAMP(edges / LEAST_BUCKET, 1, MOST_BUCKETS);
    while (deal->shift < WIDEST_SHIFT && (deal->n - 1) >> deal->shift >= most_buckets)
        deal->shift++;
    deal->buckets = ((deal->n - 1) >> deal->shift) + 1;
    deal->chunk = MAX(divide_up(edges, MOST_CHUNKS), LEAST_CHUNK);
    deal->chunk_stride = round_up(deal->buckets, 8);
    int64_t chunks = divide_up(edges, deal->chunk);
    deal->place = pool_zeros(scratch, chunks * deal->chunk_stride, sizeof *deal->place);
    deal->bucket_start = pool_array(scratch, deal->buckets + 1, sizeof *deal->bucket_start);
    if (!deal->place || !deal->bucket_start)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_ranges(ctx, edges, deal->chunk, 1.5, count_arcs, deal);
    if (status)
        return status;

    int64_t arcs = 0;
    for (int64_t bucket = 0; bucket < deal->buckets; bucket++) {
        deal->bucket_start[bucket] = arcs;
        for (int64_t chunk = 0; chunk < chunks; chunk++) {
            int64_t *place = &deal->place[chunk * deal->chunk_stride + bucket];
            arcs += *place;
            *place = arcs - *place;
        }
    }
    deal->bucket_start[deal->buckets] = arcs;
    deal->row = pool_array(scratch, arcs, sizeof *deal->row);
    deal->head = pool_array(scratch, arcs, sizeof *deal->head);
    deal->weight = deal->list->weights ? pool_array(scratch, arcs, sizeof *deal->weight) : NULL;
    if (!deal->row || !deal->head || (deal->list->weights && !deal->weight))
        return SPECTRAL_ERR_MEMORY;
    status = parallel_touch(ctx, deal->row, 2 * arcs);
    if (!status)
        status = parallel_touch(ctx, deal->head, 4 * arcs);
    if (!status)
        status = parallel_touch(ctx, deal->weight, deal->weight ? 8 * arcs : 0);
    if (status)
        return status;
    return parallel_ranges(ctx, edges, deal->chunk, 5, deal_arcs, deal);
}

static int64_t first_arc(const dealing *deal, int64_t row)
{
    int64_t bucket = row >> deal->shift;
    return row == bucket << deal->shift ? deal->bucket_start[bucket] : deal->row_end[row - 1];
}

/* Both rows of a pair add its repeats in the list's order, and so come to the same weight. */
static void merge_repeats(const dealing *deal, int64_t row, row_writer *out)
{
    int64_t end = deal->row_end[row];
    int64_t last_arc = deal->bucket_start[deal->buckets] - 1;
    for (int64_t arc = first_arc(deal, row); arc < end;) {
        uint64_t column = deal->key[arc] >> 33;
        __builtin_prefetch(&deal->weight[(uint32_t)deal->key[MIN(arc + LOOKAHEAD, last_arc)]]);
        double sum[2] = {0, 0};
        for (; arc < end && deal->key[arc] >> 33 == column; arc++)
            sum[deal->key[arc] >> 32 & 1] += deal->weight[(uint32_t)deal->key[arc]];
        edge_put(out, (int64_t)column, MAX(sum[0], sum[1]));
    }
}

/* Returns how many edges the row will have. */
static int64_t sort_arcs(const dealing *deal, int64_t row)
{
    int64_t first = first_arc(deal, row);
    if (!deal->key)
        return deal->kernels->sort_distinct(deal->column + first, deal->row_end[row] - first);
    sort_uint64(deal->key + first, deal->row_end[row] - first);
    int64_t count = 0;
    for (int64_t arc = first; arc < deal->row_end[row]; arc++)
        count += arc == first || deal->key[arc] >> 33 != deal->key[arc - 1] >> 33;
    return count;
}

/* The range is one bucket's rows. */
static void sort_bucket(void *job, int64_t begin, int64_t end, int worker)
{
    const dealing deal = *(dealing *)job;
    int64_t first = deal.bucket_start[begin >> deal.shift];
    int64_t last = deal.bucket_start[(begin >> deal.shift) + 1];
    int64_t *next = deal.row_end + begin;
    (void)worker;
    for (int64_t arc = first; arc < last; arc++)
        next[deal.row[arc]]++;
    for (int64_t i = 0, total = first; i < end - begin; i++) {
        total += next[i];
        next[i] = total - next[i];
    }
    for (int64_t arc = first; arc < last; arc++) {
        int64_t place = next[deal.row[arc]]++;
        if (deal.key)
            deal.key[place] = (uint64_t)deal.head[arc] << 32 | (uint64_t)arc;
        else
            deal.column[place] = (int32_t)(deal.head[arc] >> 1);
    }
    for (int64_t row = begin; row < end; row++)
        deal.start[row] = sort_arcs(&deal, row);
}

static void write_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const dealing *deal = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        row_writer out = writer_at(&deal->edges, deal->start[row]);
        if (deal->key)
            merge_repeats(deal, row, &out);
        else
            memcpy(out.column, deal->column + first_arc(deal, row),
                   (size_t)(deal->start[row + 1] - deal->start[row]) * sizeof *out.column);
    }
}

static spectral_status build_rows(spectral_context *ctx, const edge_list *list,
                                  spectral_graph *graph)
{
    SCOPED pool scratch = scratch_open(ctx);
    dealing deal = {.list = list, .kernels = adjacency_kernels_for(ctx), .n = graph->n};
    double bytes = MAX(16 * (double)graph->n + (list->weights ? 44 : 20) * (double)list->count,
                       28 * (double)graph->n);
    spectral_status status = memory_require(
        ctx, bytes, "a graph of %" PRId64 " vertices and %" PRId64 " edges", graph->n, list->count);
    if (!status)
        status = fill_buckets(&scratch, &deal);
    if (status)
        return status;

    int64_t arcs = deal.bucket_start[deal.buckets];
    deal.start = pool_array(&graph->handle.pool, graph->n + 1, sizeof *deal.start);
    deal.row_end = pool_zeros(&scratch, graph->n, sizeof *deal.row_end);
    if (list->weights)
        deal.key = pool_array(&scratch, arcs, sizeof *deal.key);
    else
        deal.column = pool_array(&scratch, arcs, sizeof *deal.column);
    if (!deal.start || !deal.row_end || (!deal.key && !deal.column))
        return SPECTRAL_ERR_MEMORY;
    double row_nanos = 10 + 3 * (double)arcs / (double)graph->n;
    status =
        parallel_ranges(ctx, graph->n, (int64_t)1 << deal.shift, row_nanos, sort_bucket, &deal);
    if (status)
        return status;
    pool_drop(deal.row);
    pool_drop(deal.head);
    status = sparse_allocate(graph, deal.start, list->weights != NULL, &deal.edges);
    return status ? status : parallel_for(ctx, graph->n, row_nanos / 3, write_rows, &deal);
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
                                  const spectral_options *options, edge_list *list, extent *found)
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
    extent found;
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
    extent found;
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
        status = graph_refine(ctx, graph, kind, options, out);
    if (status)
        return status;
    options_warn_unused(ctx, options, GRAPH_TOPICS);
    return SPECTRAL_OK;
}
