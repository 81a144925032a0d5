#include "eigen/reorder.h"

#include <stdlib.h>

enum { SAMPLES = 256, NEAR_BYTES = 1 << 20, CACHED_NEARS = 4, ORDERED_FROM = 256 };

bool is_scattered(const eigenproblem *problem, const block *shape)
{
    const sparse_rows *edges = &problem->edges;
    int64_t near = NEAR_BYTES / (shape->width * type_size(shape->type));
    int64_t balance = 0;
    for (int64_t sample = 0; sample < SAMPLES; sample++) {
        int64_t i = sample * problem->n / SAMPLES;
        int64_t length = edges->start[i + 1] - edges->start[i];
        if (length)
            balance += llabs(edges->column[edges->start[i] + sample % length] - i) > near ? 1 : -1;
    }
    return balance > 0 && problem->n > CACHED_NEARS * near;
}

/* Lists the vertices in their nested order. */
static spectral_status list_nested(spectral_context *ctx, const eigenproblem *problem,
                                   int32_t *listed)
{
    SCOPED pool scratch = scratch_open(ctx);
    grouping groups = {0};
    spectral_status status =
        problem->n < ORDERED_FROM ? SPECTRAL_OK : aggregate(&scratch, problem, 0, &groups);
    if (status || !groups.group || groups.members.rows > problem->n - problem->n / 8 - 1) {
        for (int32_t i = 0; i < problem->n; i++)
            listed[i] = i;
        return status;
    }

    eigenproblem coarse;
    int32_t *above = pool_array(&scratch, groups.members.rows, sizeof *above);
    if (!above)
        return SPECTRAL_ERR_MEMORY;
    status = contract(&scratch, problem, &groups, SPECTRAL_FLOAT64, &coarse);
    if (!status)
        status = list_nested(ctx, &coarse, above);
    if (status)
        return status;
    for (int64_t g = 0; g < coarse.n; g++)
        for (int64_t m = groups.members.start[above[g]]; m < groups.members.start[above[g] + 1];
             m++)
            *listed++ = groups.members.column[m];
    return SPECTRAL_OK;
}

spectral_status nested_order(pool *owner, const eigenproblem *problem, grouping *order)
{
    int32_t *listed = pool_array(owner, problem->n, sizeof *listed);
    int32_t *place = pool_array(owner, problem->n, sizeof *place);
    int64_t *start = pool_array(owner, problem->n + 1, sizeof *start);
    if (!listed || !place || !start)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = list_nested(owner->ctx, problem, listed);
    if (status)
        return status;
    start[0] = 0;
    for (int32_t i = 0; i < problem->n; i++) {
        place[listed[i]] = i;
        start[i + 1] = i + 1;
    }
    *order = (grouping){place, {.rows = problem->n, .start = start, .column = listed}};
    return SPECTRAL_OK;
}

spectral_status permute_rows(spectral_context *ctx, const block *x, const int32_t *from)
{
    SCOPED pool scratch = scratch_open(ctx);
    block moved = block_allocate(&scratch, x->rows, x->width, x->type);
    if (!moved.values)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = block_add(ctx, &moved, {x->values, 1, .row_map = from});
    return status ? status : block_add(ctx, x, {moved.values, .factor = 1});
}
