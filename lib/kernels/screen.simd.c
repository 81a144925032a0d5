#include "kernels/screen.h"

#include "kernels/transpose.h"

#define ELEMENT_TEMPLATE "kernels/screen.inc"
#include "kernels/each_element.h"

/* Within a panel, each vector's worth of slots is contiguous, column after column. */
static void pack(const panels *to, int64_t slot, const float *const rows[PANEL], float factor)
{
    int64_t depth = to->depth;
    for (int first = 0; first < PANEL; first += FLOAT_LANES) {
        float *out = to->values + (slot + first) * depth;
        for (int64_t column = 0; column < depth; column += FLOAT_LANES) {
            floats square[FLOAT_LANES];
            UNROLL
            for (int i = 0; i < FLOAT_LANES; i++)
                square[i] = load_floats(rows[first + i] + column);
            transpose_floats(square);
            UNROLL
            for (int i = 0; i < FLOAT_LANES; i++)
                if (column + i < depth)
                    store_floats(out + (column + i) * FLOAT_LANES, square[i] * factor);
        }
    }
}

enum { MOST_ROWS = 6, MOST_VECTORS = VECTOR_REGISTERS / 8, DEPTH_BLOCK = 128 };

/* Some columns of a few vectors' worth of slots, which fit in the nearest cache. */
typedef struct strip {
    const panels *from;
    int64_t slot;
    int64_t first_column;
    int64_t end_column;
    int64_t stride; /* of the scores */
} strip;

INLINE void score_tile(strip part, int vectors, const float *const *rows, int count, float *scores)
{
    int64_t depth = part.from->depth;
    const float *values = part.from->values + part.slot * depth;
    floats sum[MOST_ROWS][MOST_VECTORS];
    UNROLL
    for (int r = 0; r < count; r++) {
        const float *before =
            part.first_column ? scores + r * part.stride : part.from->offset + part.slot;
        UNROLL
        for (int v = 0; v < vectors; v++)
            sum[r][v] = load_floats(before + v * FLOAT_LANES);
    }
    for (int64_t column = part.first_column; column < part.end_column; column++) {
        floats packed[MOST_VECTORS];
        UNROLL
        for (int v = 0; v < vectors; v++)
            packed[v] = load_floats(values + (v * depth + column) * FLOAT_LANES);
        UNROLL
        for (int r = 0; r < count; r++) {
            UNROLL
            for (int v = 0; v < vectors; v++)
                sum[r][v] += rows[r][column] * packed[v];
        }
    }
    UNROLL
    for (int r = 0; r < count; r++) {
        UNROLL
        for (int v = 0; v < vectors; v++)
            store_floats(scores + r * part.stride + v * FLOAT_LANES, sum[r][v]);
    }
}

INLINE void score_strip(strip part, int vectors, const float *const *rows, int64_t count,
                        float *scores)
{
    int64_t r = 0;
    for (; r + MOST_ROWS <= count; r += MOST_ROWS)
        score_tile(part, vectors, rows + r, MOST_ROWS, scores + r * part.stride);
    if (r + 4 <= count) {
        score_tile(part, vectors, rows + r, 4, scores + r * part.stride);
        r += 4;
    }
    if (r + 2 <= count) {
        score_tile(part, vectors, rows + r, 2, scores + r * part.stride);
        r += 2;
    }
    if (r < count)
        score_tile(part, vectors, rows + r, 1, scores + r * part.stride);
}

static void score(const panels *from, int64_t first, int64_t slots, const float *const *rows,
                  int64_t count, float *scores)
{
    int64_t step = divide_up(from->depth, divide_up(from->depth, DEPTH_BLOCK));
    for (int64_t column = 0; column < from->depth; column += step) {
        strip part = {from, first, column, MIN(column + step, from->depth), slots};
        int64_t left = slots / FLOAT_LANES;
        for (; left >= MOST_VECTORS; left -= MOST_VECTORS, part.slot += MOST_VECTORS * FLOAT_LANES)
            score_strip(part, MOST_VECTORS, rows, count, scores + part.slot - first);
        float *rest = scores + part.slot - first;
        if (left == 1)
            score_strip(part, 1, rows, count, rest);
        else if (left == 2 && MOST_VECTORS > 2)
            score_strip(part, 2, rows, count, rest);
        else if (left == 3 && MOST_VECTORS > 3)
            score_strip(part, 3, rows, count, rest);
    }
}

/* Writes the lanes named by `bits` from `length` on, and returns the new length. */
INLINE int64_t append(const shortlist *list, int64_t length, unsigned bits, floats scores,
                      ints slots)
{
#ifdef __AVX512F__
    store_floats(list->score + length, _mm512_maskz_compress_ps((__mmask16)bits, scores));
    _mm512_storeu_si512(list->slot + length,
                        _mm512_maskz_compress_epi32((__mmask16)bits, (__m512i)slots));
    return length + __builtin_popcount(bits);
#else
    for (; bits; bits &= bits - 1, length++) {
        list->score[length] = scores[__builtin_ctz(bits)];
        list->slot[length] = slots[__builtin_ctz(bits)];
    }
    return length;
#endif
}

/* The list must be padded with infinities to a whole vector. */
INLINE int64_t count_below(const shortlist *list, float bound)
{
    int64_t count = 0;
    for (int64_t i = 0; i < list->length; i += FLOAT_LANES)
        count += __builtin_popcount(less_bits(load_floats(list->score + i), splat_floats(bound)));
    return count;
}

static void score_range(const shortlist *list, float *least, float *most)
{
    floats low = splat_floats(list->score[0]);
    floats high = low;
    for (int64_t i = 0; i < list->length; i += FLOAT_LANES) {
        floats scores = load_floats(list->score + i);
        low = min_floats(low, scores);
        high = max_floats(high, pick_floats(scores < INFINITY, scores, high));
    }
    *least = low[0];
    *most = high[0];
    for (int lane = 1; lane < FLOAT_LANES; lane++) {
        *least = MIN(*least, low[lane]);
        *most = MAX(*most, high[lane]);
    }
}

/* Keeps the scores below `bound`, and the first `ties` that equal it. */
static void keep_with_ties(shortlist *list, float bound, int64_t ties)
{
    int64_t length = 0;
    for (int64_t i = 0; i < list->length; i++)
        if (list->score[i] < bound || (list->score[i] == bound && ties-- > 0)) {
            list->score[length] = list->score[i];
            list->slot[length++] = list->slot[i];
        }
}

/* Bisects for a bound with just `wanted` scores below it: counting needs no branches. */
static void trim(shortlist *list)
{
    if (list->length <= list->wanted)
        return;
    store_floats(list->score + list->length, splat_floats(INFINITY));
    float low, high;
    score_range(list, &low, &high);
    high += fabsf(high) * 0x1p-20F + FLT_MIN;
    float bound = low;
    for (int64_t count = 0; count != list->wanted;) {
        bound = 0.5F * low + 0.5F * high;
        if (bound <= low || bound >= high) {
            keep_with_ties(list, low, list->wanted - count_below(list, low));
            list->length = list->wanted;
            list->bound = low;
            return;
        }
        count = count_below(list, bound);
        low = count < list->wanted ? bound : low;
        high = count < list->wanted ? high : bound;
    }
    int64_t length = 0;
    for (int64_t i = 0; i < list->length; i += FLOAT_LANES) {
        floats scores = load_floats(list->score + i);
        ints slots;
        memcpy(&slots, list->slot + i, sizeof slots);
        length = append(list, length, less_bits(scores, splat_floats(bound)), scores, slots);
    }
    list->length = length;
    list->bound = bound;
}

static void admit(shortlist *list, const float *scores, int64_t first, int64_t slots)
{
    enum { RUN = 4 * PANEL };
    int64_t full = shortlist_capacity(list->wanted) - RUN - PANEL;
    for (int64_t begin = 0; begin < slots; begin += RUN) {
        int64_t end = MIN(begin + RUN, slots);
        floats bound = splat_floats(list->bound);
        floats least = bound;
        for (int64_t i = begin; i < end; i += FLOAT_LANES)
            least = min_floats(least, load_floats(scores + i));
        if (!less_bits(least, bound))
            continue;
        shortlist copy = *list;
        for (int64_t i = begin; i < end; i += FLOAT_LANES) {
            floats offered = load_floats(scores + i);
            copy.length = append(&copy, copy.length, less_bits(offered, bound), offered,
                                 lane_numbers() + (int32_t)(first + i));
        }
        list->length = copy.length;
        if (list->length >= full)
            trim(list);
    }
}

static void add_scaled(double *restrict sums, double factor, const double *restrict values,
                       int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        sums[i] += factor * values[i];
}

static int64_t next_at_most(const double *values, int64_t from, int64_t count, double bound)
{
    enum { RUN = 4 * DOUBLE_LANES };
    for (; from + RUN <= count; from += RUN) {
        doubles least = load_doubles(values + from);
        UNROLL
        for (int i = DOUBLE_LANES; i < RUN; i += DOUBLE_LANES)
            least = min_doubles(least, load_doubles(values + from + i));
        /* A lane that compares true is -1 in both of its halves. */
        if (less_bits(__builtin_convertvector((ints)(least <= bound), floats), (floats){0}))
            break;
    }
    while (from < count && values[from] > bound)
        from++;
    return from;
}

#define ROW_FUNCTIONS(stored, working)                                               \
    {                                                                                \
        squared_distance_##stored, product_##stored, narrow_##stored, widen_##stored \
    }

KERNEL_TABLE(screen_kernels) = {
    .of_type = FOR_EACH_ELEMENT(ROW_FUNCTIONS),
    .pack = pack,
    .score = score,
    .admit = admit,
    .trim = trim,
    .add_scaled = add_scaled,
    .next_at_most = next_at_most,
};
