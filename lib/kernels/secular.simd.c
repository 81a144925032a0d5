/* Each lane serves one root or one pole, so no sum crosses lanes. */
#include "kernels/secular.h"

#include "kernels/simd.h"

enum { LANES = DOUBLE_LANES, MOST_STEPS = 256 };

/* The last root has no pole above it. One without weight stands in, so far off that the root is in
 * the lower half of the gap. */
static const double LAST_GAP = 8;

/* The last value fills the lanes past it. */
INLINE doubles load_up_to(const double *values, int64_t first, int64_t count)
{
    if (first + LANES <= count)
        return load_doubles(values + first);
    doubles vector = {0};
    for (int lane = 0; lane < LANES; lane++)
        vector[lane] = values[MIN(first + lane, count - 1)];
    return vector;
}

INLINE void store_up_to(double *values, int64_t first, int64_t count, doubles vector)
{
    if (first + LANES <= count)
        store_doubles(values + first, vector);
    else
        for (int lane = 0; first + lane < count; lane++)
            values[first + lane] = vector[lane];
}

INLINE doubles absolute(doubles vector)
{
    return max_doubles(vector, -vector);
}

INLINE doubles square_root(doubles vector)
{
    for (int lane = 0; lane < LANES; lane++)
        vector[lane] = sqrt(vector[lane]);
    return vector;
}

INLINE bool all_set(longs mask)
{
    int64_t all = -1;
    for (int lane = 0; lane < LANES; lane++)
        all &= mask[lane];
    return all;
}

typedef struct evaluation {
    doubles value;
    doubles size;        /* the sum of the terms' magnitudes */
    doubles slope_below; /* of the terms of the poles below */
    doubles slope_above;
} evaluation;

INLINE evaluation evaluate(const secular_equation *equation, doubles origin, doubles offset)
{
    evaluation sums = {.value = splat_doubles(1), .size = splat_doubles(1)};
    for (int64_t i = 0; i < equation->count; i++) {
        doubles inverse = 1 / ((equation->poles[i] - origin) - offset);
        doubles term = equation->weights[i] * inverse;
        sums.value += term;
        sums.size += absolute(term);
        sums.slope_below += term * min_doubles(inverse, (doubles){0});
        sums.slope_above += term * max_doubles(inverse, (doubles){0});
    }
    return sums;
}

/* The root of c + s / (below - x) + t / (above - x), which matches f, and the slopes on either
 * side, at `offset`. This is the "middle way" of Li (1993). One of the two poles is at 0. */
INLINE doubles interpolate(evaluation f, doubles below, doubles above, doubles offset)
{
    doubles s = (below - offset) * (below - offset) * f.slope_below;
    doubles t = (above - offset) * (above - offset) * f.slope_above;
    doubles c = f.value - (below - offset) * f.slope_below - (above - offset) * f.slope_above;
    doubles a = c * (below + above) + s + t;
    doubles b = s * above + t * below;
    doubles skew = c * (above - below) - s + t;
    doubles root = square_root(skew * skew + 4 * s * t);
    longs is_positive = a > 0;
    return pick_doubles(is_positive, 2 * b, a - root) / pick_doubles(is_positive, a + root, 2 * c);
}

static void find_lane_roots(const secular_equation *equation, int64_t first, int64_t end)
{
    const doubles zero = {0};
    const double noise = (2 + sqrt((double)equation->count) / 4) * DBL_EPSILON;
    doubles lower = load_up_to(equation->poles, first, end);
    doubles upper = load_up_to(equation->poles, first + 1, MIN(end + 1, equation->count));
    longs is_last = lower == equation->poles[equation->count - 1];
    doubles gap = pick_doubles(is_last, splat_doubles(LAST_GAP), upper - lower);

    evaluation f = evaluate(equation, lower, gap / 2);
    longs in_lower_half = f.value > 0;
    doubles origin = pick_doubles(in_lower_half, lower, upper);
    doubles below = pick_doubles(in_lower_half, zero, -gap);
    doubles above = below + gap;
    doubles offset = below + gap / 2;
    doubles least = below / 2;
    doubles most = above / 2;
    longs done = {0};
    for (int step = 0; step < MOST_STEPS; step++) {
        doubles next = interpolate(f, below, above, offset);
        longs is_inside = (next > least) & (next < most);
        longs is_close = (absolute(f.value) <= noise * f.size) |
                         (absolute(next - offset) <= DBL_EPSILON * absolute(offset)) |
                         (most - least <= 2 * DBL_EPSILON * absolute(offset));
        next = pick_doubles(is_inside, next, pick_doubles(is_close, offset, (least + most) / 2));
        offset = pick_doubles(done, offset, next);
        done |= is_close;
        if (all_set(done))
            break;
        f = evaluate(equation, origin, offset);
        least = pick_doubles(f.value > 0, least, offset);
        most = pick_doubles(f.value > 0, offset, most);
    }
    store_up_to(equation->origin, first, end, origin);
    store_up_to(equation->offset, first, end, offset);
}

static void find_roots(const secular_equation *equation, int64_t begin, int64_t end)
{
    for (int64_t first = begin; first < end; first += LANES)
        find_lane_roots(equation, first, end);
}

/* z_i² = Π_j (λ_j - d_i) / Π_{j ≠ i} (d_j - d_i), by Löwner's formula. */
static void fit_couplings(const secular_equation *equation, const double *poles, int64_t count,
                          double *z)
{
    for (int64_t first = 0; first < count; first += LANES) {
        doubles own = load_up_to(poles, first, count);
        doubles product = splat_doubles(1);
        for (int64_t j = 0; j < equation->count; j++) {
            doubles gap = equation->poles[j] - own;
            product *= ((equation->origin[j] - own) + equation->offset[j]) /
                       pick_doubles(gap == 0, splat_doubles(1), gap);
        }
        doubles size = square_root(product);
        store_up_to(z, first, count, pick_doubles(load_up_to(z, first, count) < 0, -size, size));
    }
}

static void make_vector(const secular_equation *equation, int64_t root, const double *poles,
                        const double *z, double *vector)
{
    const int64_t count = equation->count;
    const double origin = equation->origin[root];
    const double offset = equation->offset[root];
    doubles squares = {0};
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        doubles entry = load_doubles(z + i) / ((load_doubles(poles + i) - origin) - offset);
        store_doubles(vector + i, entry);
        squares += entry * entry;
    }
    double square = sum_doubles(squares);
    for (; i < count; i++) {
        vector[i] = z[i] / ((poles[i] - origin) - offset);
        square += vector[i] * vector[i];
    }
    double scale = 1 / sqrt(square);
    for (i = 0; i < count; i++)
        vector[i] *= scale;
}

KERNEL_TABLE(secular_kernels) = {find_roots, fit_couplings, make_vector};
