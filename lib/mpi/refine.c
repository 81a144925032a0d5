/* refine_softly() on the owned rows. The ghosts' memberships are fetched before each pass. */
#include "mpi/refine.h"

#include "hierarchy/refine.h"
#include "mpi/partition.h"

enum { PASSES = 10 };
/* Passes end once fewer than this share of the vertices move. */
static const double SETTLED_SHARE = 0.002;

/* Memberships lie in [0, 1], and travel as a byte each. */
static spectral_status fetch_memberships(const halo *map, const refining *work)
{
    SCOPED pool scratch = scratch_open(map->all->ctx);
    int64_t k = work->k;
    uint8_t *shares = pool_array(&scratch, halo_size(map), k);
    if (!shares)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = 0; vertex < map->own; vertex++) {
        const float *member = block_row(&work->member, vertex);
        for (int64_t c = 0; c < k; c++)
            shares[vertex * k + c] = (uint8_t)(int)(member[c] * UINT8_MAX + 0.5F);
    }
    spectral_status status = halo_update(map, shares, k);
    for (int64_t vertex = map->own; !status && vertex < halo_size(map); vertex++) {
        float *member = block_row(&work->member, vertex);
        for (int64_t c = 0; c < k; c++)
            member[c] = (float)shares[vertex * k + c] * (1.0F / UINT8_MAX);
    }
    return status;
}

/* `moved` is 0 if the clusters are no better than chance. */
static spectral_status take_pass(const halo *map, refining *work, double *sums, double *moved)
{
    spectral_context *ctx = map->all->ctx;
    int64_t k = work->k;
    *moved = 0;
    spectral_status status = fetch_memberships(map, work);
    if (!status)
        status = graph_multiply(ctx, work->graph, &work->member, &work->pull);
    if (!status)
        status = parallel_sum(ctx, map->own, (double)k, sum_clusters, work, 2 * k, sums);
    if (!status)
        status = team_allreduce(map->all, MPI_SUM, sums, 2 * k);
    if (status || !price_communities(work, sums))
        return status;
    status = parallel_sum(ctx, map->own, 10 + 3 * (double)k, choose_memberships, work, 1, moved);
    return status ? status : team_allreduce(map->all, MPI_SUM, moved, 1);
}

spectral_status refine_softly_across(const shard *part, int64_t k, int32_t *labels)
{
    const halo *map = &part->map;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    if (!graph_takes_float(part->own) || part->own->volume == 0)
        return SPECTRAL_OK;
    refining work = {part->own,
                     KIND_NETWORK,
                     k,
                     block_allocate(&scratch, halo_size(map), k, SPECTRAL_FLOAT32),
                     block_allocate(&scratch, map->own, k, SPECTRAL_FLOAT32),
                     pool_zeros(&scratch, k, sizeof(double)),
                     pool_zeros(&scratch, k, sizeof(double)),
                     labels,
                     (double)part->entries};
    double *sums = pool_array(&scratch, 2 * k, sizeof *sums);
    const int32_t *before = pool_copy(&scratch, labels, map->own, sizeof *labels);
    if (!work.member.values || !work.pull.values || !work.gain || !work.cost || !sums || !before)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_for(scratch.ctx, map->own, 5, start_memberships, &work);
    double settled = SETTLED_SHARE * (double)map->total;
    double moved = INFINITY;
    for (int pass = 0; !status && pass < PASSES && moved > settled; pass++)
        status = take_pass(map, &work, sums, &moved);
    return status ? status : restore_lost_across(map, labels, before, k);
}
