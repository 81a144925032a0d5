/* Nearest neighbours across ranks. A rank searches its own region first. A row whose ball of
 * neighbours overlaps another region is then sent to that rank as a query, which is called a visit
 * here.
 *
 * In few dimensions only the rows near a boundary are sent, all at once. In many, every row visits
 * every rank. So the visits go in rounds around the ring of ranks, and a round has about as many as
 * one rank has rows. */
#include "mpi/regions.h"
#include "neighbors/collector.h"

enum { LEAST_ROUND = 1 << 12 };

typedef struct searching {
    const halo *rows;
    const regions *space;
    const spectral_matrix *points;
    const spectral_options *options;
    spectral_neighbors *lists;
    int32_t *near; /* room for one row's ranks */
} searching;

/* Searches this rank's points. The lists hold global indices, and are padded to `count` with
 * infinite distances. */
static spectral_status search_own(const halo *rows, neighbor_request request,
                                  const spectral_options *options, spectral_neighbors **out)
{
    spectral_context *ctx = rows->all->ctx;
    int64_t count = request.count;
    int64_t listed = (request.queries ? request.queries : request.points)->rows;
    OWNED spectral_neighbors *found = NULL;
    spectral_status status = count > 0 ? neighbors_search(ctx, &request, options, &found)
                                       : lists_allocate(ctx, listed, 0, &found);
    if (status)
        return status;
    for (int64_t entry = 0; entry < listed * found->count; entry++)
        found->index[entry] += (int32_t)rows->first;
    if (found->count == count) {
        *out = handle_retain(found);
        return SPECTRAL_OK;
    }
    status = lists_allocate(ctx, listed, count, out);
    if (status)
        return status;
    spectral_neighbors *lists = *out;
    lists->metric = request.metric;
    lists->order = found->order ? pool_adopt(&lists->handle.pool, found->order) : NULL;
    for (int64_t row = 0; row < listed; row++)
        for (int64_t j = 0; j < count; j++) {
            bool there = j < found->count;
            lists->index[row * count + j] = there ? found->index[row * found->count + j] : -1;
            lists->distance[row * count + j] =
                there ? found->distance[row * found->count + j] : INFINITY;
        }
    return SPECTRAL_OK;
}

/* A visit's step is how far around the ring it goes. Without `visitors`, this counts each step's
 * visits; with them, it lists those of the steps from `first` to `end` - 1, and returns how many.
 */
static int64_t list_visits(const searching *work, int32_t first, int32_t end, double *counts,
                           int32_t *visitors, int32_t *destinations)
{
    const team *all = work->rows->all;
    const spectral_neighbors *lists = work->lists;
    int64_t count = 0;
    for (int32_t row = 0; row < lists->rows; row++) {
        double radius = lists->distance[(row + INT64_C(1)) * lists->count - 1];
        int32_t reached = regions_near(work->space, work->points, row, radius, work->near);
        for (int32_t i = 0; i < reached; i++) {
            int32_t step = (work->near[i] - all->rank + all->size) % all->size;
            if (step < first || step >= end)
                continue;
            if (!visitors) {
                counts[step]++;
                continue;
            }
            visitors[count] = row;
            destinations[count++] = work->near[i];
        }
    }
    return count;
}

static void merge_list(const spectral_neighbors *lists, int64_t row, const int32_t *offered,
                       const double *lengths)
{
    int32_t *index = lists->index + row * lists->count;
    double *distance = lists->distance + row * lists->count;
    for (int64_t j = 0; j < lists->count && lengths[j] < distance[lists->count - 1]; j++) {
        int64_t at = lists->count - 1;
        for (; at > 0 && distance[at - 1] > lengths[j]; at--) {
            distance[at] = distance[at - 1];
            index[at] = index[at - 1];
        }
        distance[at] = lengths[j];
        index[at] = offered[j];
    }
}

static spectral_status receive_visitors(const searching *work, const route *way,
                                        const int32_t *visitors, spectral_neighbors **out)
{
    spectral_context *ctx = way->all->ctx;
    const spectral_matrix *points = work->points;
    int64_t size = type_size(points->type);
    OWNED spectral_matrix *queries = NULL;
    spectral_status status =
        matrix_shell(ctx, way->received, points->columns, points->type, &queries);
    if (status)
        return status;
    queries->values = route_send(&queries->handle.pool, way, points->values, visitors,
                                 points->stride * size, points->columns * size);
    if (!queries->values)
        return SPECTRAL_ERR_MEMORY;
    status = matrix_inspect(ctx, queries, false);
    if (status)
        return status;
    mute_begin(ctx);
    status = search_own(work->rows,
                        (neighbor_request){points, queries, work->lists->metric,
                                           .count = work->lists->count, .for_clustering = true},
                        work->options, out);
    mute_end(ctx);
    return status;
}

static spectral_status make_round(const searching *work, int32_t first, int32_t end, int64_t room)
{
    team *all = work->rows->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    int64_t count = work->lists->count;
    int32_t *visitors = pool_array(&scratch, room, sizeof *visitors);
    int32_t *destinations = pool_array(&scratch, room, sizeof *destinations);
    if (!visitors || !destinations)
        return SPECTRAL_ERR_MEMORY;
    route way;
    OWNED spectral_neighbors *found = NULL;
    spectral_status status =
        route_open(&scratch, all, destinations,
                   list_visits(work, first, end, NULL, visitors, destinations), &way);
    if (!status)
        status = receive_visitors(work, &way, visitors, &found);
    if (status)
        return status;
    int32_t *offered = pool_array(&scratch, way.sent, count * (int64_t)sizeof *offered);
    double *lengths = pool_array(&scratch, way.sent, count * (int64_t)sizeof *lengths);
    if (!offered || !lengths)
        return SPECTRAL_ERR_MEMORY;
    status = route_answer(&way, found->index, NULL, count * (int64_t)sizeof *offered, offered);
    if (!status)
        status =
            route_answer(&way, found->distance, NULL, count * (int64_t)sizeof *lengths, lengths);
    if (status)
        return status;
    for (int64_t i = 0; i < way.sent; i++)
        merge_list(work->lists, visitors[i], offered + i * count, lengths + i * count);
    return SPECTRAL_OK;
}

/* In one step a rank receives from one other, so each step's busiest sender bounds what any rank
 * sends or receives. Radii only shrink, so the first counts remain upper bounds. */
static spectral_status make_rounds(const searching *work)
{
    team *all = work->rows->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    double *most = pool_zeros(&scratch, all->size, sizeof *most);
    if (!most)
        return SPECTRAL_ERR_MEMORY;
    list_visits(work, 1, all->size, most, NULL, NULL);
    spectral_status status = team_allreduce(all, MPI_MAX, most, all->size);
    double budget = (double)MAX(work->rows->total / all->size, LEAST_ROUND);
    int rounds = 0;
    for (int32_t first = 1, end = 1; !status && first < all->size; first = end) {
        double room = most[end++];
        while (end < all->size && room + most[end] <= budget)
            room += most[end++];
        rounds += room > 0;
        if (room > 0)
            status = make_round(work, first, end, (int64_t)room);
    }
    note_number(all->ctx, "search_rounds", rounds);
    return status;
}

static spectral_status reorder_points(spectral_context *ctx, const int32_t *order,
                                      spectral_matrix **points)
{
    OWNED spectral_matrix *ordered = NULL;
    spectral_status status =
        matrix_select_rows(ctx, *points, order, (*points)->rows, (*points)->type, &ordered);
    if (!status)
        SWAP(ordered, *points);
    return status;
}

spectral_status search_ranks(const halo *rows, const regions *space, spectral_matrix **points,
                             int64_t count, const spectral_options *options,
                             spectral_neighbors **out)
{
    spectral_context *ctx = rows->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_neighbors *lists = NULL;
    neighbor_request request = {.points = *points,
                                .metric = SPECTRAL_METRIC_EUCLIDEAN,
                                .count = count,
                                .may_renumber = true,
                                .for_clustering = true};
    int32_t *near = pool_array(&scratch, rows->all->size, sizeof *near);
    spectral_status status =
        near ? search_own(rows, request, options, &lists) : SPECTRAL_ERR_MEMORY;
    if (!status && lists->order)
        status = reorder_points(ctx, lists->order, points);
    if (!status && count > 0 && rows->all->size > 1)
        status = make_rounds(&(searching){rows, space, *points, options, lists, near});
    if (!status)
        *out = handle_retain(lists);
    return status;
}
