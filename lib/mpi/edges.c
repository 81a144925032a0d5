/* From edges on any ranks to a shard. Each edge goes to the owners of both ends. There the core's
 * constructor merges repeats among the own vertices and the ghosts, and the own rows are kept. */
#include "mpi/subjects.h"

/* Ranges are cut at the borders of so many buckets for each rank. */
enum { BUCKETS = 256 };
/* What a vertex costs in the solve, in edge ends. */
static const double VERTEX_COST = 16;

static int32_t end_of(const edge_list *edges, int64_t edge, int side)
{
    return (int32_t)index_at(side ? edges->targets : edges->sources, edges->index_type,
                             edge * edges->stride);
}

/* Ranges of about equal work, wherever the hubs are. */
static spectral_status balance_ranges(pool *owner, const halo *rows, const edge_list *edges,
                                      halo *out)
{
    team *all = rows->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    int64_t total = rows->shard.total;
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
    spectral_status status = team_reduce(all, MPI_SUM, load, buckets);
    if (status)
        return status;
    double whole = 0;
    for (int64_t bucket = 0; bucket < buckets; bucket++)
        whole += load[bucket] += ldexp(VERTEX_COST, shift);
    int64_t own = 0;
    double before = 0;
    for (int64_t bucket = 0; bucket < buckets; before += load[bucket++])
        if ((int)((before + load[bucket] / 2) / whole * all->size) == all->rank)
            own += MIN((bucket + 1) << shift, total) - (bucket << shift);
    return halo_open(owner, all, own, out);
}

typedef struct arrivals {
    int64_t count;
    int32_t *ends;
    double *weights;
} arrivals;

static spectral_status trade_edges(pool *owner, const halo *ranges, const edge_list *edges,
                                   bool weighted, arrivals *out)
{
    team *all = ranges->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    int32_t(*ends)[2] = pool_array(&scratch, edges->count, sizeof *ends);
    int32_t *edge_of = pool_array(&scratch, 2 * edges->count, sizeof *edge_of);
    int32_t *destination = pool_array(&scratch, 2 * edges->count, sizeof *destination);
    if (!ends || !edge_of || !destination)
        return SPECTRAL_ERR_MEMORY;
    int64_t count = 0;
    for (int32_t edge = 0; edge < edges->count; edge++)
        for (int side = 0; side < 2; side++) {
            ends[edge][side] = end_of(edges, edge, side);
            edge_of[count] = edge;
            destination[count] = owner_of(ranges->starts, all->size, ends[edge][side]);
            count += side == 0 || destination[count] != destination[count - 1];
        }
    route way;
    spectral_status status = route_open(&scratch, all, destination, count, &way);
    if (status)
        return status;
    pool_drop(destination);
    *out = (arrivals){way.received,
                      route_send(owner, &way, ends, edge_of, sizeof *ends, sizeof *ends), NULL};
    if (out->ends && weighted)
        out->weights =
            route_send(owner, &way, edges->weights, edge_of, sizeof(double), sizeof(double));
    return out->ends && (out->weights || !weighted) ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

static spectral_status shard_of_edges(const halo *ranges, const edge_list *edges, bool weighted,
                                      const spectral_options *options, spectral_graph **out)
{
    spectral_context *ctx = ranges->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *reach = NULL;
    arrivals got;
    halo around;
    spectral_status status = trade_edges(&scratch, ranges, edges, weighted, &got);
    if (status || (status = halo_reach(&scratch, ranges, got.ends, 2 * got.count, &around)))
        return status;
    spectral_options plain = options_derive(NULL);
    if (weighted && option_is_set(options, SPECTRAL_OPT_NEGATIVES))
        option_force(&plain, SPECTRAL_OPT_NEGATIVES,
                     option_real(ctx, options, SPECTRAL_OPT_NEGATIVES));
    mute_begin(ctx);
    status = spectral_graph_from_edges(ctx, MAX(around.own + around.shard.ghosts, 1), got.count,
                                       SPECTRAL_INT32, got.ends, got.ends + 1, 2, got.weights,
                                       &plain, &reach);
    mute_end(ctx);
    pool_drop(got.ends);
    pool_drop(got.weights);
    return status ? status : shard_graph(&around, &reach->edges, NULL, out);
}

spectral_status cluster_edge_shares(const halo *rows, const edge_list *edges,
                                    const count_request *counts, const spectral_options *options,
                                    spectral_clustering **out)
{
    team *all = rows->all;
    spectral_context *ctx = all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *graph = NULL;
    OWNED subject *of = NULL;
    OWNED spectral_clustering *inner = NULL;
    halo ranges;
    double weighted = edges->count > 0 ? (double)(edges->weights != NULL) : NAN;
    stage_begin(ctx, "graph");
    spectral_status status = graph_check_edges(ctx, rows->shard.total, *edges, options);
    if (status || (status = team_match(all, &weighted, "whether their edges have weights")) ||
        (status = balance_ranges(&scratch, rows, edges, &ranges)) ||
        (status = shard_of_edges(&ranges, edges, weighted == 1, options, &graph)) ||
        (status = subject_of_graph(ctx, graph, SUBJECT_NETWORK, &of)) ||
        (status = cluster_subject(ctx, of, counts, options, &inner)))
        return status;

    route way;
    int32_t *asked = NULL;
    int32_t *numbers = pool_array(&scratch, rows->own, sizeof *numbers);
    if (!numbers)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < rows->own; row++)
        numbers[row] = halo_number(rows, row);
    status = route_to_owners(&scratch, all, ranges.starts, numbers, rows->own, &way, &asked);
    return status ? status : clustering_return(&way, inner, asked, out);
}
