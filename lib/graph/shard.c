#include "graph/shard.h"

spectral_status shard_join_rows(spectral_context *ctx, const shard *own, spectral_matrix **rows)
{
    if (!own)
        return SPECTRAL_OK;
    const spectral_matrix *part = *rows;
    OWNED spectral_matrix *all = NULL;
    spectral_status status = matrix_shell(ctx, part->rows, part->columns, part->type, &all);
    if (status)
        return status;
    pool *owner = &all->handle.pool;
    int64_t count = part->rows;
    if (part->weights &&
        !(all->weights = shard_join(owner, own, part->weights, &count, sizeof(double))))
        return SPECTRAL_ERR_MEMORY;
    all->values =
        shard_join(owner, own, part->values, &all->rows, part->columns * type_size(part->type));
    if (!all->values)
        return SPECTRAL_ERR_MEMORY;
    if (!(status = matrix_inspect(ctx, all, true)))
        SWAP(all, *rows);
    return status;
}
