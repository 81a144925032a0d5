/* Rows are sent to the rank that owns their region of space, and their labels come back. Equal rows
 * go to the same rank, so each rank can merge them alone. */
#include "mpi/points.h"

#include "metrics/labels.h"
#include "mpi/lists.h"
#include "mpi/pipeline.h"
#include "mpi/regions.h"
#include "mpi/results.h"

spectral_status match_weights(team *all, spectral_matrix *points)
{
    double weighted = points->weights != NULL;
    spectral_status status = team_allreduce(all, MPI_MAX, &weighted, 1);
    if (status || weighted == 0 || points->weights)
        return status;
    double *ones = pool_array(&points->handle.pool, points->rows, sizeof *ones);
    for (int64_t row = 0; ones && row < points->rows; row++)
        ones[row] = 1;
    points->weights = ones;
    return ones ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

/* Equal rows become one. `group`, in `owner`, is each row's, or NULL if all differ. */
static spectral_status merge_copies(pool *owner, const spectral_matrix *points, int32_t **group,
                                    spectral_matrix **out)
{
    spectral_context *ctx = owner->ctx;
    duplicate_rows copies = {0};
    spectral_status status =
        points->rows > 0 ? find_duplicate_rows(ctx, points, owner, &copies) : SPECTRAL_OK;
    *group = copies.group;
    if (status || !copies.group)
        return status ? status : matrix_alias(ctx, points, out);
    status = matrix_select_rows(ctx, points, copies.first, copies.distinct, points->type, out);
    if (!status)
        (*out)->weights = pool_adopt(&(*out)->handle.pool, copies.weight);
    return status;
}

/* Merges equal rows. Afterwards all ranks have weights, or none. */
static spectral_status merge_rows(pool *owner, team *all, const spectral_matrix *points,
                                  int32_t **group, halo *rows, spectral_matrix **out)
{
    spectral_status status = merge_copies(owner, points, group, out);
    if (!status)
        status = halo_open(owner, all, (*out)->rows, rows);
    return status ? status : match_weights(all, *out);
}

typedef struct placing {
    const regions *space;
    const spectral_matrix *points;
    int32_t *destination;
} placing;

static void place_range(void *job, int64_t begin, int64_t end, int worker)
{
    const placing *work = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++)
        work->destination[row] = region_of(work->space, work->points, row);
}

static spectral_status move_rows(pool *owner, team *all, const regions *space,
                                 const spectral_matrix *points, route *way, spectral_matrix **out)
{
    spectral_context *ctx = all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    placing work = {space, points, pool_array(&scratch, points->rows, sizeof(int32_t))};
    spectral_status status = work.destination
                                 ? parallel_for(ctx, points->rows, 20, place_range, &work)
                                 : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = route_open(owner, all, work.destination, points->rows, way);
    if (!status)
        status = matrix_shell(ctx, way->received, points->columns, points->type, out);
    if (status)
        return status;
    spectral_matrix *moved = *out;
    int64_t size = type_size(points->type);
    moved->values = route_send(&moved->handle.pool, way, points->values, NULL,
                               points->stride * size, points->columns * size);
    if (moved->values && points->weights)
        moved->weights = route_send(&moved->handle.pool, way, points->weights, NULL, sizeof(double),
                                    sizeof(double));
    if (!moved->values || (points->weights && !moved->weights))
        return SPECTRAL_ERR_MEMORY;
    status = matrix_inspect(ctx, moved, false);
    return status ? status : team_allreduce(all, MPI_MAX, &moved->largest, 1);
}

/* What is known of the rows that have come to this rank. */
typedef struct region {
    regions space;
    route way;
    int32_t *sent_as; /* each given row's place among those that were sent, or NULL */
    int32_t *vertex;  /* of each row that arrived, or NULL where they are the same */
    halo rows;        /* the distinct ones */
} region;

/* Rows are also merged before they are sent, so that a much repeated row cannot overload one
 * rank. */
static spectral_status redistribute_rows(pool *owner, team *all, const spectral_matrix *points,
                                         uint64_t seed, region *home, spectral_matrix **out)
{
    OWNED spectral_matrix *leaving = NULL;
    OWNED spectral_matrix *arrived = NULL;
    halo sent_rows;
    stage_begin(all->ctx, "regions");
    spectral_status status = merge_rows(owner, all, points, &home->sent_as, &sent_rows, &leaving);
    if (!status)
        status = regions_fit(owner, &sent_rows, leaving, seed, &home->space);
    if (!status)
        status = move_rows(owner, all, &home->space, leaving, &home->way, &arrived);
    return status ? status : merge_rows(owner, all, arrived, &home->vertex, &home->rows, out);
}

/* The search has put the distinct rows into `order`. */
static spectral_status follow_order(pool *owner, const int32_t *order, region *home)
{
    int32_t *place = pool_array(owner, home->rows.own, sizeof *place);
    if (!place)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t vertex = 0; vertex < home->rows.own; vertex++)
        place[order[vertex]] = vertex;
    if (home->vertex)
        labels_compose(home->vertex, home->way.received, place);
    else
        home->vertex = place;
    return SPECTRAL_OK;
}

static spectral_status shard_of_points(pool *owner, const halo *rows, const spectral_matrix *points,
                                       const spectral_options *options, region *home, shard **out)
{
    spectral_context *ctx = owner->ctx;
    OWNED spectral_matrix *distinct = NULL;
    OWNED spectral_neighbors *lists = NULL;
    spectral_status status =
        redistribute_rows(owner, rows->all, points, option_seed(ctx, options), home, &distinct);
    if (status)
        return status;
    int64_t total = home->rows.total;
    if (total < rows->total)
        note_number(ctx, "distinct_rows", (double)total);
    stage_begin(ctx, "neighbors");
    int64_t count = MIN(adaptive_neighbors(ctx, total, options), total - 1);
    status = search_ranks(&home->rows, &home->space, &distinct, count, options, &lists);
    if (!status && lists->order)
        status = follow_order(owner, lists->order, home);
    return status ? status : shard_of_lists(&home->rows, distinct, lists, out);
}

spectral_status cluster_point_shares(const halo *rows, const spectral_matrix *points,
                                     const count_request *counts, const spectral_options *options,
                                     spectral_clustering **out)
{
    SCOPED pool scratch = scratch_open(rows->all->ctx);
    OWNED shard *part = NULL;
    OWNED spectral_clustering *inner = NULL;
    OWNED spectral_clustering *returned = NULL;
    region home = {0};
    spectral_status status = shard_of_points(&scratch, rows, points, options, &home, &part);
    if (!status)
        status = cluster_shard(part, counts, options, &inner);
    if (!status)
        status = clustering_return(&home.way, inner, home.vertex, &returned);
    return status ? status : clustering_spread(scratch.ctx, returned, home.sent_as, rows->own, out);
}
