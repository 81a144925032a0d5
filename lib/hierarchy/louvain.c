#include "hierarchy/louvain.h"

#include "metrics/labels.h"

enum { PASSES = 10 };

move_request at_resolution(const cell_graph *level, double resolution, uint64_t seed)
{
    return (move_request){resolution / MAX(level->traits.volume, DBL_MIN), true, PASSES,
                          .seed = seed};
}

spectral_status join_groups(spectral_context *ctx, const cell_graph *level, const int32_t *joined,
                            const move_request *request, int32_t *group, int64_t *count)
{
    labels_compose(group, level->count, joined);
    spectral_status status = move_cells(ctx, level, request, group, *count);
    return status ? status : labels_close_gaps(ctx, group, level->count, count);
}

spectral_status louvain(spectral_context *ctx, const cell_graph *level, const move_request *request,
                        int32_t *group, int64_t *count)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED cell_graph *groups = NULL;
    spectral_status status = gather_cells(ctx, level, request, group, count);
    /* Each level must shrink, or a star of cells would take as many levels as it has rays. */
    if (status || 20 * *count > 19 * level->count)
        return status;
    int32_t *joined = pool_array(&scratch, *count, sizeof *joined);
    status = joined ? contract_cells(ctx, level, group, *count, &groups) : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = louvain(ctx, groups, request, joined, count);
    return status ? status : join_groups(ctx, level, joined, request, group, count);
}
