#include "spectrum/spectrum.h"

enum { KEPT_BREAKPOINTS = 512 };

void space_evenly(double *position, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        position[i] = (double)i / (double)(count - 1);
}

spectral_status spectrum_allocate(pool *owner, int64_t size, int64_t count, spectrum *out)
{
    double *position = pool_array(owner, 2 * count, sizeof *position);
    if (!position)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_touch(owner->ctx, position, count * (int64_t)sizeof *position);
    if (status)
        return status;
    space_evenly(position, count);
    *out = (spectrum){.size = size, .count = count, .position = position};
    out->value = position + count;
    return checkpoint(owner->ctx);
}

spectral_status spectrum_copy(pool *owner, const spectrum *from, spectrum *out)
{
    *out = *from;
    if (!from->value)
        return SPECTRAL_OK;
    spectral_context *ctx = owner->ctx;
    const int64_t bytes = from->count * (int64_t)sizeof(double);
    if (!(out->position = pool_array(owner, 2, bytes)))
        return SPECTRAL_ERR_MEMORY;
    out->value = out->position + from->count;
    spectral_status status = parallel_copy(ctx, out->position, from->position, bytes);
    return status ? status : parallel_copy(ctx, out->value, from->value, bytes);
}

void spectrum_finish_exact(spectrum *solved)
{
    double *value = solved->value;
    for (int64_t low = 0, high = solved->count - 1; low <= high; low++, high--) {
        double least = value[low];
        value[low] = MAX(value[high], 0); /* rounding can take a zero below 0 */
        value[high] = MAX(least, 0);
    }
    solved->exact = true;
}

/* Keeps a breakpoint wherever the box since the last one grows too large, so that both steep and
 * flat parts stay true. The boxes' sides sum to 1 and to the range, which limits their number. */
spectral_status spectrum_thin(pool *owner, const spectrum *full, spectrum *out)
{
    int64_t n = full->count;
    spectral_status status =
        spectrum_allocate(owner, full->size, MIN(n, 2 * KEPT_BREAKPOINTS + 4), out);
    if (status)
        return status;
    double box = (full->value[0] - full->value[n - 1]) / (KEPT_BREAKPOINTS * KEPT_BREAKPOINTS);
    int64_t count = 0;
    for (int64_t i = 0, last = 0; i < n; i++) {
        if (i > 0 && i < n - 1 &&
            (full->position[i + 1] - full->position[last]) *
                    (full->value[last] - full->value[i + 1]) <=
                box)
            continue;
        out->position[count] = full->position[i];
        out->value[count++] = full->value[i];
        last = i;
    }
    out->count = count;
    const polyline kept = polyline_of(out), whole = polyline_of(full);
    const double lost = area_kernels_for(owner->ctx)->between(&kept, &whole);
    out->exact = full->exact;
    out->area = (deviation){full->area.likely + lost, full->area.bound + lost};
    out->top = full->top;
    return SPECTRAL_OK;
}

spectral_status check_has_spectrum(spectral_context *ctx, const spectral_groups *groups,
                                   const sample *part)
{
    if (part->count >= 2)
        return SPECTRAL_OK;
    return fail(ctx, SPECTRAL_ERR_DATA,
                "the group %s has one %s, and a spectrum needs at least 2; only the centroid "
                "method classifies single rows",
                group_name(groups, part->group).text, member_noun(groups, 1));
}
