/* Each lane closes in on one eigenvalue. The leading minors of T - x I change sign once for each
 * eigenvalue below x, which keeps a bracket; the last minor is the determinant, whose root secant
 * steps find once the bracket holds no other. The recurrence has no division, and unlike QR
 * iteration it has no chain of dependence from one eigenvalue to the next. */
#include "kernels/tridiagonal.h"
#include "kernels/simd.h"

enum {
    LANES = DOUBLE_LANES,
    GROUP = 4, /* vectors in flight */
    BATCH = GROUP * LANES,
    RESCALE_EVERY = 8,
    SECANT_ROUNDS = 64,
    MOST_ROUNDS = SECANT_ROUNDS + DBL_MANT_DIG + 2
};

typedef uint64_t bits __attribute__((vector_size(VECTOR_BYTES)));

/* What is known at x: the determinant, as minor * 2^exponent, and the eigenvalues below. */
typedef struct probe {
    doubles x;
    doubles minor;
    doubles exponent;
    doubles below;
} probe;

typedef struct bracket {
    doubles rank;
    doubles low;
    doubles high;
    doubles below_low;
    doubles below_high;
    doubles estimate;
    doubles steps[2]; /* the lengths of the last two */
    longs smooth;     /* the determinant has been seen to be close to a line */
    probe last;
} bracket;

INLINE doubles magnitude(doubles x)
{
    return (doubles)((longs)x & INT64_MAX);
}

/* Both for whole numbers in [0, 2^52), which sit in the low bits of 2^52 plus them. */
INLINE doubles bits_to_doubles(bits x)
{
    return (doubles)(x | (bits)splat_doubles(0x1p52)) - 0x1p52;
}

INLINE doubles power_of_two(doubles exponent)
{
    return (doubles)((bits)(exponent + (0x1p52 + 1023)) << 52);
}

static void evaluate(const double *diagonal, const double *squares, int64_t n, probe at[GROUP])
{
    doubles minor[GROUP], before[GROUP];
    bits changes[GROUP] = {0}, exponent[GROUP] = {0};
    UNROLL
    for (int g = 0; g < GROUP; g++)
        minor[g] = before[g] = splat_doubles(1);
    for (int64_t start = 0; start < n; start += RESCALE_EVERY) {
        for (int64_t i = start; i < MIN(start + RESCALE_EVERY, n); i++) {
            UNROLL
            for (int g = 0; g < GROUP; g++) {
                doubles coupling = squares[i] * before[g];
                before[g] = minor[g];
                minor[g] = (diagonal[i] - at[g].x) * minor[g] - coupling;
                changes[g] += ((bits)minor[g] ^ (bits)before[g]) >> 63;
            }
        }
        UNROLL
        for (int g = 0; g < GROUP; g++) {
            bits biased = (bits)max_doubles(magnitude(minor[g]), magnitude(before[g])) >> 52;
            doubles scale = (doubles)((2046 - biased) << 52);
            minor[g] *= scale;
            before[g] *= scale;
            exponent[g] += biased;
        }
    }
    UNROLL
    for (int g = 0; g < GROUP; g++) {
        at[g].minor = minor[g];
        at[g].exponent = bits_to_doubles(exponent[g]);
        at[g].below = bits_to_doubles(changes[g]);
    }
}

INLINE void narrow(bracket *lane, doubles x, doubles below)
{
    longs inside = (x > lane->low) & (x < lane->high);
    longs raise = inside & (below <= lane->rank);
    longs lower = inside & ~raise;
    lane->low = pick_doubles(raise, x, lane->low);
    lane->below_low = pick_doubles(raise, below, lane->below_low);
    lane->high = pick_doubles(lower, x, lane->high);
    lane->below_high = pick_doubles(lower, below, lane->below_high);
}

/* While the lanes have much the same bracket, they probe it evenly and share what they find. */
static void narrow_together(const double *diagonal, const double *squares, int64_t n,
                            bracket lanes[GROUP])
{
    double width = INFINITY;
    for (;;) {
        double low = lanes[0].low[0];
        double high = lanes[GROUP - 1].high[LANES - 1];
        if (high - low > width / 2 || high - low <= 2 * DBL_EPSILON)
            return;
        width = high - low;
        probe at[GROUP];
        for (int i = 0; i < BATCH; i++)
            at[i / LANES].x[i % LANES] = low + width / (BATCH + 1) * (i + 1);
        evaluate(diagonal, squares, n, at);
        for (int i = 0; i < BATCH; i++) {
            UNROLL
            for (int g = 0; g < GROUP; g++)
                narrow(&lanes[g], splat_doubles(at[i / LANES].x[i % LANES]),
                       splat_doubles(at[i / LANES].below[i % LANES]));
        }
    }
}

/* Takes in a probe, moves it on, and returns the lanes whose brackets are still too wide. */
INLINE longs advance(bracket *lane, probe *at, bool may_interpolate)
{
    longs was_open = lane->high - lane->low > 2 * DBL_EPSILON;
    narrow(lane, at->x, at->below);
    doubles shift = lane->last.exponent - at->exponent;
    shift = min_doubles(max_doubles(shift, splat_doubles(-200)), splat_doubles(200));
    doubles previous = lane->last.minor * power_of_two(shift);
    doubles step = (at->x - lane->last.x) * at->minor / (previous - at->minor);
    lane->smooth |= (lane->below_high - lane->below_low == 1) &
                    (magnitude(previous) < 64 * magnitude(at->minor)) &
                    (magnitude(at->minor) < 64 * magnitude(previous));
    doubles root = at->x + step;
    longs usable = lane->smooth & (root >= lane->low) & (root <= lane->high);
    doubles middle = (lane->low + lane->high) / 2;
    lane->estimate = pick_doubles(was_open, pick_doubles(usable, root, middle), lane->estimate);

    /* A probe keeps ε from both ends, so the last one lands past the root and shuts the bracket. */
    longs open = lane->high - lane->low > 2 * DBL_EPSILON;
    usable &= open & (2 * magnitude(step) < lane->steps[1]) & -(int64_t)may_interpolate;
    root = min_doubles(max_doubles(root, lane->low + DBL_EPSILON), lane->high - DBL_EPSILON);
    lane->last = *at;
    at->x = pick_doubles(usable, root, middle);
    lane->steps[1] = lane->steps[0];
    lane->steps[0] = magnitude(at->x - lane->last.x);
    return open;
}

static void find_batch(const double *diagonal, const double *squares, int64_t n, int64_t begin,
                       int64_t end, double *values)
{
    bracket lanes[GROUP];
    for (int g = 0; g < GROUP; g++) {
        lanes[g] = (bracket){.low = splat_doubles(-1),
                             .high = splat_doubles(1),
                             .below_high = splat_doubles((double)n),
                             .steps = {splat_doubles(2), splat_doubles(2)}};
        for (int lane = 0; lane < LANES; lane++)
            lanes[g].rank[lane] = (double)MIN(begin + g * LANES + lane, end - 1);
    }
    narrow_together(diagonal, squares, n, lanes);

    probe at[GROUP];
    for (int g = 0; g < GROUP; g++)
        at[g].x = lanes[g].estimate = (lanes[g].low + lanes[g].high) / 2;
    bool any_open = true;
    for (int round = 0; any_open && round < MOST_ROUNDS; round++) {
        evaluate(diagonal, squares, n, at);
        longs open = {0};
        for (int g = 0; g < GROUP; g++)
            open |= advance(&lanes[g], &at[g], round < SECANT_ROUNDS);
        any_open = sum_doubles((doubles)(open & (longs)splat_doubles(1))) > 0;
    }
    for (int64_t i = 0; i < end - begin; i++)
        values[begin + i] = lanes[i / LANES].estimate[i % LANES];
}

static void find_values(const double *diagonal, const double *squares, int64_t n, int64_t begin,
                        int64_t end, double *values)
{
    for (; begin < end; begin += BATCH)
        find_batch(diagonal, squares, n, begin, MIN(begin + BATCH, end), values);
}

KERNEL_TABLE(tridiagonal_kernels) = {find_values};
