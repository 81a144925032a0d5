#include "kernels/area.h"
#include "kernels/simd.h"

INLINE doubles height_at(const polyline *a, int64_t i, bool bundled, int lane)
{
    return bundled ? load_doubles(a->value + i * CURVES_AT_ONCE + lane)
                   : splat_doubles(a->value[i]);
}

/* Twice the mean of |gap| over a piece on which the gap is linear. Where it changes sign, that is
 * two triangles. */
INLINE doubles piece_height(doubles left, doubles right)
{
    const doubles sum = max_doubles(left, -left) + max_doubles(right, -right);
    const doubles share = right / max_doubles(sum, splat_doubles(DBL_MIN));
    return sum + 2 * min_doubles(left * share, (doubles){0});
}

/* Walks b's breakpoints along each piece of a, whose slope is then fixed. */
INLINE doubles walk(const polyline *a, bool bundled, int lane, const polyline *b)
{
    doubles area = {0};
    doubles height = height_at(a, 0, bundled, lane);
    doubles gap = height - b->value[0];
    double x = 0;
    for (int64_t i = 1, j = 1; i < a->count; i++) {
        const double end = a->position[i];
        const doubles before = height;
        height = height_at(a, i, bundled, lane);
        const doubles slope = (height - before) * (1 / (end - a->position[i - 1]));
        for (; b->position[j] < end; j++) {
            const doubles next = height - slope * (end - b->position[j]) - b->value[j];
            area += (b->position[j] - x) * piece_height(gap, next);
            x = b->position[j];
            gap = next;
        }
        const double share = (b->position[j] - end) / (b->position[j] - b->position[j - 1]);
        const doubles next = height - (b->value[j] + share * (b->value[j - 1] - b->value[j]));
        area += (end - x) * piece_height(gap, next);
        x = end;
        gap = next;
    }
    return 0.5 * area;
}

static double between(const polyline *a, const polyline *b)
{
    return walk(a, false, 0, b)[0];
}

static void from_bundle(const polyline *bundle, int64_t count, const polyline *b, double *areas)
{
    for (int lane = 0; lane < count; lane += DOUBLE_LANES)
        store_doubles(areas + lane, walk(bundle, true, lane, b));
}

KERNEL_TABLE(area_kernels) = {between, from_bundle};
