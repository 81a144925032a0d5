/* Builds a shard from edges on any ranks. Each edge is sent to the owners of both ends. There the
 * serial constructor merges repeats among the owned vertices and the ghosts, and the owned rows are
 * kept. */
#include "mpi/edges.h"

#include "mpi/pipeline.h"
#include "mpi/results.h"

/* The vertices are cut into about this many buckets for each rank, and a rank gets whole
 * buckets. */
enum { BUCKETS = 256 };
/* What a vertex costs beside its edges, in edge ends. */
static const double VERTEX_COST = 4;

static int32_t end_of(const edge_list *edges, int64_t edge, int side)
{
    return (int32_t)index_at(side ? edges->targets : edges->sources, edges->index_type,
                             edge * edges->stride);
}

/* Gives the ranks vertex ranges of about equal work, even if the degrees are skewed. */
static spectral_status balance_ranges(pool *owner, const halo *rows, const edge_list *edges,
                                      halo *out)
{
    team *all = rows->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    int64_t total = rows->total;
    int shift = 0;
    while (total >> shift > (int64_t)BUCKETS * all->size)
        shift++;
    int64_t buckets = ((total - 1) >> shift) + 1;
    double *load = pool_zeros(&scratch, buckets, sizeof *load);
    if (!load)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t edge = 0; edge < edges->count; edge++) {
        load[end_of(edges, edge, 0) >> shift]++;
        load[end_of(edges, edge, 1) >> shift]++;
    }
    spectral_status status = team_allreduce(all, MPI_SUM, load, buckets);
    if (status)
        return status;
    double whole = 0;
    for (int64_t bucket = 0; bucket < buckets; bucket++) {
        load[bucket] += ldexp(VERTEX_COST, shift);
        whole += load[bucket];
    }
    int64_t own = 0;
    double before = 0;
    for (int64_t bucket = 0; bucket < buckets; before += load[bucket++])
        if ((int)((before + load[bucket] / 2) / whole * all->size) == all->rank)
            own += MIN((bucket + 1) << shift, total) - (bucket << shift);
    return halo_open(owner, all, own, out);
}

typedef struct edge_buffer {
    int64_t count;
    int32_t *ends;
    double *weights;
} edge_buffer;

/* Puts each edge at `next` for the owners of its ends. Without arrays, this only counts. */
static void bucket_edges(const halo *ranges, const edge_list *edges, int64_t *next, edge_buffer to)
{
    for (int64_t edge = 0; edge < edges->count; edge++) {
        int32_t ends[] = {end_of(edges, edge, 0), end_of(edges, edge, 1)};
        int32_t first = owner_of(ranges->starts, ranges->all->size, ends[0]);
        int32_t second = owner_of(ranges->starts, ranges->all->size, ends[1]);
        int64_t places[] = {next[first], next[second]};
        next[first] = places[0] + 1;
        next[second] = places[1] + 1;
        for (int side = 0; to.ends && side < 2; side++) {
            memcpy(to.ends + 2 * places[side], ends, sizeof ends);
            if (to.weights && edges->weights)
                to.weights[places[side]] = edges->weights[edge];
        }
    }
}

static spectral_status exchange_edges(pool *owner, const halo *ranges, const edge_list *edges,
                                      bool weighted, edge_buffer *out)
{
    team *all = ranges->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    int64_t *starts = pool_zeros(&scratch, all->size + 1, sizeof *starts);
    if (!starts)
        return SPECTRAL_ERR_MEMORY;
    bucket_edges(ranges, edges, starts, (edge_buffer){0});
    int64_t count = counts_to_starts(starts, all->size);
    route way;
    spectral_status status = route_runs(&scratch, all, starts, &way);
    if (status)
        return status;
    edge_buffer leaving = {count, pool_array(&scratch, 2 * count, sizeof(int32_t)),
                           weighted ? pool_array(&scratch, count, sizeof(double)) : NULL};
    if (!leaving.ends || (weighted && !leaving.weights))
        return SPECTRAL_ERR_MEMORY;
    bucket_edges(ranges, edges, starts, leaving);
    *out = (edge_buffer){way.received,
                         route_send_runs(owner, &way, leaving.ends, 2 * sizeof(int32_t)), NULL};
    if (out->ends && weighted)
        out->weights = route_send_runs(owner, &way, leaving.weights, sizeof(double));
    return out->ends && (out->weights || !weighted) ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

static spectral_status shard_of_edges(const halo *ranges, const edge_list *edges, bool weighted,
                                      const spectral_options *options, shard **out)
{
    spectral_context *ctx = ranges->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *graph = NULL;
    OWNED spectral_graph *holder = handle_create(ctx, sizeof *holder);
    if (!holder)
        return SPECTRAL_ERR_MEMORY;
    edge_buffer got;
    halo map;
    spectral_status status = exchange_edges(&scratch, ranges, edges, weighted, &got);
    if (!status)
        status = halo_add_ghosts(&holder->handle.pool, ranges, got.ends, 2 * got.count, &map);
    if (status)
        return status;
    spectral_options plain = options_derive(NULL);
    if (weighted && option_is_set(options, SPECTRAL_OPT_NEGATIVES))
        option_force(&plain, SPECTRAL_OPT_NEGATIVES,
                     option_real(ctx, options, SPECTRAL_OPT_NEGATIVES));
    mute_begin(ctx);
    status = spectral_graph_from_edges(ctx, MAX(map.own + map.ghosts, 1), got.count, SPECTRAL_INT32,
                                       got.ends, got.ends + 1, 2, got.weights, &plain, &graph);
    mute_end(ctx);
    pool_drop(got.ends);
    pool_drop(got.weights);
    if (status)
        return status;
    holder->edges = graph->edges;
    handle_hold(&holder->handle, graph);
    return shard_create(&map, holder, NULL, out);
}

spectral_status cluster_edge_shares(const halo *rows, const edge_list *edges,
                                    const count_request *counts, const spectral_options *options,
                                    spectral_clustering **out)
{
    team *all = rows->all;
    spectral_context *ctx = all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED shard *part = NULL;
    OWNED spectral_clustering *inner = NULL;
    halo ranges;
    double weighted = edges->count > 0 ? (double)(edges->weights != NULL) : NAN;
    stage_begin(ctx, "graph");
    spectral_status status = graph_check_edges(ctx, rows->total, *edges, options);
    if (!status)
        status = team_match(all, &weighted, "whether their edges have weights");
    if (!status)
        status = balance_ranges(&scratch, rows, edges, &ranges);
    if (!status)
        status = shard_of_edges(&ranges, edges, weighted == 1, options, &part);
    if (!status)
        status = cluster_shard(part, counts, options, &inner);
    if (status)
        return status;

    route way;
    int32_t *asked = NULL;
    const int32_t *numbers = halo_global_indices(&scratch, rows);
    if (!numbers)
        return SPECTRAL_ERR_MEMORY;
    status = route_to_owners(&scratch, all, ranges.starts, numbers, rows->own, &way, &asked);
    return status ? status : clustering_return(&way, inner, asked, out);
}
