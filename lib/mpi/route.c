#include "mpi/route.h"

#include "metrics/labels.h"

static spectral_status refuse_count(const team *all, int64_t count)
{
    return fail(all->ctx, SPECTRAL_ERR_LIMIT,
                "%" PRId64 " items for one rank are past MPI's limit of %d: use more ranks", count,
                INT32_MAX);
}

static spectral_status learn_arrivals(route *way)
{
    team *all = way->all;
    spectral_status status = team_agree(all, SPECTRAL_OK, STEP_ROUTE);
    if (!status)
        status = team_check(
            all, MPI_Alltoall(way->out.counts, 1, MPI_INT, way->in.counts, 1, MPI_INT, all->comm));
    if (status)
        return status;
    for (int64_t rank = 0; rank < all->size; rank++) {
        way->in.places[rank] = (int)MIN(way->received, INT32_MAX);
        way->received += way->in.counts[rank];
    }
    return way->received > INT32_MAX ? refuse_count(all, way->received) : SPECTRAL_OK;
}

static spectral_status allocate_route(pool *owner, team *all, int64_t count, route *way)
{
    if (count > INT32_MAX)
        return refuse_count(all, count);
    int64_t ranks = all->size;
    int *table = pool_array(owner, 4 * ranks, sizeof *table);
    if (!table)
        return SPECTRAL_ERR_MEMORY;
    *way = (route){
        all, count, 0, NULL, {table, table + ranks}, {table + 2 * ranks, table + 3 * ranks}};
    return SPECTRAL_OK;
}

spectral_status route_runs(pool *owner, team *all, const int64_t *starts, route *way)
{
    spectral_status status = allocate_route(owner, all, starts[all->size], way);
    if (status)
        return status;
    for (int64_t rank = 0; rank < all->size; rank++) {
        way->out.counts[rank] = (int)(starts[rank + 1] - starts[rank]);
        way->out.places[rank] = (int)starts[rank];
    }
    return learn_arrivals(way);
}

spectral_status route_open(pool *owner, team *all, const int32_t *destination, int64_t count,
                           route *way)
{
    if (count > INT32_MAX)
        return refuse_count(all, count);
    SCOPED pool scratch = scratch_open(all->ctx);
    int64_t *starts = pool_array(&scratch, all->size + 1, sizeof *starts);
    int32_t *order = pool_array(owner, count, sizeof *order);
    if (!starts || !order)
        return SPECTRAL_ERR_MEMORY;
    labels_group(destination, count, all->size, starts, order);
    spectral_status status = route_runs(owner, all, starts, way);
    way->order = order;
    return status;
}

spectral_status route_entries(pool *owner, const route *rows, const int64_t *start, route *way)
{
    spectral_status status = allocate_route(owner, rows->all, start[rows->sent], way);
    if (status)
        return status;
    for (int64_t rank = 0; rank < rows->all->size; rank++) {
        int64_t first = rows->out.counts[rank] ? rows->order[rows->out.places[rank]] : 0;
        way->out.counts[rank] = (int)(start[first + rows->out.counts[rank]] - start[first]);
        way->out.places[rank] = (int)start[first];
    }
    return learn_arrivals(way);
}

static spectral_status exchange(team *all, const void *from, traffic out, void *to, traffic in,
                                int64_t size)
{
    if (size > INT32_MAX)
        return refuse_count(all, size);
    spectral_status status = team_agree(all, SPECTRAL_OK, step_of(STEP_EXCHANGE, size));
    if (status)
        return status;
    for (int rank = 0; rank < all->size; rank++)
        all->bytes += rank == all->rank ? 0 : (double)out.counts[rank] * (double)size;
    MPI_Datatype item = MPI_DATATYPE_NULL;
    MPI_Type_contiguous((int)size, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    int code = MPI_Alltoallv(from, out.counts, out.places, item, to, in.counts, in.places, item,
                             all->comm);
    MPI_Type_free(&item);
    return team_check(all, code);
}

/* Item `from_index[i]` becomes item `to_index[i]`; either may be NULL for i itself. */
typedef struct move {
    const char *from;
    const int32_t *from_index;
    const int32_t *from_source; /* a second step, after `from_index` */
    int64_t stride;
    char *to;
    const int32_t *to_index;
    int64_t size;
} move;

static void move_range(void *job, int64_t begin, int64_t end, int worker)
{
    const move work = *(const move *)job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        int64_t from = work.from_index ? work.from_index[i] : i;
        from = work.from_source ? work.from_source[from] : from;
        char *to = work.to + (work.to_index ? work.to_index[i] : i) * work.size;
        if (from < 0)
            memset(to, 0, (size_t)work.size);
        else if (work.size == sizeof(int32_t))
            memcpy(to, work.from + from * work.stride, sizeof(int32_t));
        else
            memcpy(to, work.from + from * work.stride, (size_t)work.size);
    }
}

static spectral_status move_items(const route *way, int64_t count, move work)
{
    return parallel_for(way->all->ctx, count, 4 + 0.1 * (double)work.size, move_range, &work);
}

void *route_send_runs(pool *owner, const route *way, const void *items, int64_t size)
{
    char *arrived = pool_array(owner, way->received, size);
    if (!arrived)
        return NULL;
    spectral_status status = exchange(way->all, items, way->out, arrived, way->in, size);
    if (status)
        team_agree(way->all, status, STEP_END); /* Records the cause, which NULL cannot carry. */
    return status ? NULL : arrived;
}

void *route_send(pool *owner, const route *way, const void *items, const int32_t *source,
                 int64_t stride, int64_t size)
{
    SCOPED pool scratch = scratch_open(way->all->ctx);
    char *packed = pool_array(&scratch, way->sent, size);
    if (!packed)
        return NULL;
    spectral_status status =
        move_items(way, way->sent, (move){items, way->order, source, stride, packed, NULL, size});
    if (status)
        team_agree(way->all, status, STEP_END);
    return status ? NULL : route_send_runs(owner, way, packed, size);
}

spectral_status route_answer(const route *way, const void *answers, const int32_t *source,
                             int64_t size, void *out)
{
    SCOPED pool scratch = scratch_open(way->all->ctx);
    char *packed = pool_array(&scratch, way->received, size);
    char *arrived = pool_array(&scratch, way->sent, size);
    if (!packed || !arrived)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        move_items(way, way->received, (move){answers, NULL, source, size, packed, NULL, size});
    if (!status)
        status = exchange(way->all, packed, way->in, arrived, way->out, size);
    if (status)
        return status;
    return move_items(way, way->sent, (move){arrived, NULL, NULL, size, out, way->order, size});
}

spectral_status route_to_owners(pool *owner, team *all, const int64_t *starts,
                                const int32_t *numbers, int64_t count, route *way,
                                int32_t **arrived)
{
    SCOPED pool scratch = scratch_open(all->ctx);
    int32_t *destination = pool_array(&scratch, count, sizeof *destination);
    if (!destination)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        destination[i] = owner_of(starts, all->size, numbers[i]);
    spectral_status status = route_open(owner, all, destination, count, way);
    if (status)
        return status;
    *arrived = route_send(owner, way, numbers, NULL, sizeof *numbers, sizeof *numbers);
    if (!*arrived)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < way->received; i++)
        (*arrived)[i] -= (int32_t)starts[all->rank];
    return SPECTRAL_OK;
}
