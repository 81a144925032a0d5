#include "mpi/samples.h"

#include "neighbors/neighbors.h"

int32_t *sample_share(pool *owner, const halo *rows, int64_t wanted, uint64_t seed, int64_t *count)
{
    int64_t total = MAX(rows->total, 1);
    wanted = MIN(wanted, total);
    *count = (rows->first + rows->own) * wanted / total - rows->first * wanted / total;
    return spread_sample(owner, rows->own, *count, seed);
}

spectral_status allgather_points(team *all, const spectral_matrix *points, const int32_t *listed,
                                 int64_t count, spectral_matrix **out)
{
    spectral_context *ctx = all->ctx;
    OWNED spectral_matrix *part = NULL;
    OWNED spectral_matrix *whole = NULL;
    spectral_status status = matrix_select_rows(ctx, points, listed, count, points->type, &part);
    if (!status)
        status = matrix_shell(ctx, count, points->columns, points->type, &whole);
    if (status)
        return status;
    pool *owner = &whole->handle.pool;
    whole->names = handle_hold(&whole->handle, points->names);
    if (points->weights)
        whole->weights = team_allgather(owner, all, part->weights, &count, sizeof(double));
    if (points->weights && !whole->weights)
        return SPECTRAL_ERR_MEMORY;
    whole->values = team_allgather(owner, all, part->values, &whole->rows,
                                   part->columns * type_size(part->type));
    status = whole->values ? matrix_inspect(ctx, whole, true) : SPECTRAL_ERR_MEMORY;
    if (!status)
        *out = handle_retain(whole);
    return status;
}

spectral_status allgather_sample(const halo *rows, const spectral_matrix *points, int64_t wanted,
                                 uint64_t seed, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(rows->all->ctx);
    int64_t count = 0;
    const int32_t *listed = sample_share(&scratch, rows, wanted, seed, &count);
    return listed ? allgather_points(rows->all, points, listed, count, out) : SPECTRAL_ERR_MEMORY;
}

void *allgather_listed(pool *owner, team *all, const void *values, int64_t size,
                       const int32_t *listed, int64_t count)
{
    SCOPED pool scratch = scratch_open(all->ctx);
    char *packed = pool_array(&scratch, count, size);
    if (!packed)
        return NULL;
    for (int64_t i = 0; i < count; i++)
        memcpy(packed + i * size, (const char *)values + listed[i] * size, (size_t)size);
    return team_allgather(owner, all, packed, &count, size);
}
