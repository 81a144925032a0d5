#include "kernels/cell_scan.h"

#include "kernels/simd.h"

/* A step of the inner loops keeps eight sums: a few queries times a panel's vectors. */
enum { VECTORS = PANEL / FLOAT_LANES, QUERIES = 8 / VECTORS };

/* Products are summed in 16 bits, which doubles their rate. A code is no longer than
 * LONGEST_CODE, so a whole product fits; partial sums may wrap. Its values are within
 * ±LARGEST_VALUE, so a pair of products cannot saturate when a query's are made unsigned. */
enum { LONGEST_CODE = 181, LARGEST_VALUE = 90 };

typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t halfwords __attribute__((vector_size(VECTOR_BYTES)));

INLINE words load_words(const void *from)
{
    words vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

#ifdef __AVX2__
#if VECTOR_BYTES == 64
typedef __m512i x86_integers;
#else
typedef __m256i x86_integers;
#endif

INLINE ints min_ints(ints a, ints b)
{
    return (ints)X86(min_epi32)((x86_integers)a, (x86_integers)b);
}

INLINE ints max_ints(ints a, ints b)
{
    return (ints)X86(max_epi32)((x86_integers)a, (x86_integers)b);
}

INLINE halfwords multiply_pairs(words unsigned_bytes, words signed_bytes)
{
    return (halfwords)X86(maddubs_epi16)((x86_integers)unsigned_bytes, (x86_integers)signed_bytes);
}
#else
INLINE ints min_ints(ints a, ints b)
{
    return pick_ints(a < b, a, b);
}

INLINE ints max_ints(ints a, ints b)
{
    return pick_ints(a < b, b, a);
}

/* For each halfword, the sum of the products of its two bytes. */
INLINE halfwords multiply_pairs(words unsigned_bytes, words signed_bytes)
{
    typedef int16_t shorts __attribute__((vector_size(VECTOR_BYTES)));
    halfwords low = (halfwords)((shorts)((halfwords)signed_bytes << 8) >> 8);
    halfwords high = (halfwords)((shorts)signed_bytes >> 8);
    return ((halfwords)unsigned_bytes & 0xFF) * low + ((halfwords)unsigned_bytes >> 8) * high;
}
#endif

/* Offers the squared distances of the slots from `slot` on. A negative one is an error near 0, so
 * its sign is dropped. */
INLINE void keep_least(cell_visit visit, int64_t slot, floats squares)
{
    ints tags = lane_numbers() + (visit.first_tag + (int32_t)slot);
    ints offered = ((ints)squares & (INT32_MAX >> TAG_BITS << TAG_BITS)) | tags;
    int32_t *bins = visit.keys + slot % SCAN_BINS;
    ints least = (ints)load_words(bins);
    ints second = min_ints((ints)load_words(bins + SCAN_BINS), max_ints(least, offered));
    least = min_ints(least, offered);
    memcpy(bins, &least, sizeof least);
    memcpy(bins + SCAN_BINS, &second, sizeof second);
}

/* One row's code, with LARGEST_VALUE added to each value. A word holds its pair twice. */
typedef struct row_code {
    float step;
    float square;
    uint32_t pairs[MOST_SCAN_WIDTH / 2 + PANEL];
} row_code;

INLINE floats offset_at(const float *row, const float *origin, int64_t column)
{
    return load_floats(row + column) - load_floats(origin + column);
}

INLINE void measure_row(const float *row, const float *origin, int64_t width, row_code *out)
{
    floats squares = {0};
    floats peaks = {0};
    for (int64_t column = 0; column < width; column += FLOAT_LANES) {
        floats offset = offset_at(row, origin, column);
        squares += offset * offset;
        peaks = max_floats(peaks, offset * offset);
    }
    /* Rounding lengthens a code by at most half the root of its width. */
    float length = LONGEST_CODE - 0.5F * sqrtf((float)width);
    out->square = sum_floats(squares);
    float by_length = out->square * (1 / (length * length));
    float by_peak = greatest_float(peaks) * (1.0F / (LARGEST_VALUE * LARGEST_VALUE));
    out->step = sqrtf(MAX(by_length, by_peak) + FLT_MIN);
}

INLINE words round_offsets(const float *row, const float *origin, int64_t column, float scale)
{
    floats shifted = offset_at(row, origin, column) * scale + (LARGEST_VALUE + 0.5F);
    return (words) __builtin_convertvector(shifted, ints);
}

/* Follows measure_row(). */
INLINE void round_row(const float *row, const float *origin, int64_t width, row_code *out)
{
    int64_t pairs = divide_up(width, 2);
    float scale = 1 / out->step;
    for (int64_t j = 0; j < pairs; j += FLOAT_LANES) {
        words both = round_offsets(row, origin, j, scale) |
                     round_offsets(row, origin, pairs + j, scale) << 8;
        both |= both << 16;
        memcpy(out->pairs + j, &both, sizeof both);
    }
}

static void encode(const float *rows, int64_t count, const float *origin, int64_t width,
                   code_panel *out)
{
    memset(out, 0, (size_t)code_panel_bytes(width));
    for (int64_t slot = count; slot < SCAN_BINS; slot++)
        out->square[slot] = INFINITY;
    for (int64_t slot = 0; slot < count; slot++) {
        row_code code;
        measure_row(rows + slot * padded_width(width), origin, width, &code);
        round_row(rows + slot * padded_width(width), origin, width, &code);
        out->step[slot] = code.step;
        out->square[slot] = code.square;
        int shift = slot < PANEL ? 0 : 16;
        uint32_t sum = 0;
        for (int64_t j = 0; j < divide_up(width, 2); j++) {
            uint32_t low = (code.pairs[j] & 0xFF) - LARGEST_VALUE;
            uint32_t high = (code.pairs[j] >> 24) - LARGEST_VALUE;
            out->pairs[j][slot % PANEL] |= ((low & 0xFF) | (high & 0xFF) << 8) << shift;
            sum += low + high;
        }
        out->bias[slot % PANEL] |= (-sum * LARGEST_VALUE & 0xFFFF) << shift;
    }
}

/* `products` has them in the high halves of its words. */
INLINE floats estimate_squares(const code_panel *panel, int slot, const row_code *query,
                               words products)
{
    floats along =
        __builtin_convertvector((ints)products, floats) * load_floats(panel->step + slot);
    return (load_floats(panel->square + slot) + query->square) + along * (query->step * -0x1p-15F);
}

INLINE void scan_code_panel(const code_panel *panel, int64_t slot, int64_t pairs,
                            const cell_visit *visits, const row_code *codes, int count)
{
    halfwords sums[QUERIES][VECTORS];
    UNROLL
    for (int i = 0; i < count * VECTORS; i++)
        sums[i / VECTORS][i % VECTORS] =
            (halfwords)load_words(panel->bias + i % VECTORS * FLOAT_LANES);
    for (int64_t j = 0; j < pairs; j++) {
        UNROLL
        for (int i = 0; i < count * VECTORS; i++)
            sums[i / VECTORS][i % VECTORS] +=
                multiply_pairs(codes[i / VECTORS].pairs[j] + (words){0},
                               load_words(panel->pairs[j] + i % VECTORS * FLOAT_LANES));
    }
    UNROLL
    for (int i = 0; i < count * VECTORS; i++) {
        int q = i / VECTORS;
        int low = i % VECTORS * FLOAT_LANES;
        words both = (words)sums[q][i % VECTORS];
        keep_least(visits[q], slot + low, estimate_squares(panel, low, codes + q, both << 16));
        keep_least(visits[q], slot + low + PANEL,
                   estimate_squares(panel, low + PANEL, codes + q, both));
    }
}

INLINE void scan_codes_for(const code_panel *cell, int64_t slots, const float *origin,
                           int64_t width, const cell_visit *visits, int count)
{
    row_code codes[QUERIES];
    for (int q = 0; q < count; q++)
        measure_row(visits[q].row, origin, width, codes + q);
    for (int q = 0; q < count; q++)
        round_row(visits[q].row, origin, width, codes + q);
    for (int64_t panel = 0; panel * SCAN_BINS < slots; panel++)
        scan_code_panel((const code_panel *)((const char *)cell + panel * code_panel_bytes(width)),
                        panel * SCAN_BINS, divide_up(width, 2), visits, codes, count);
}

static void scan_codes(const code_panel *cell, int64_t slots, const float *origin, int64_t width,
                       const cell_visit *visits, int64_t count)
{
    int64_t done = 0;
    UNROLL
    for (int halvings = 0; halvings <= __builtin_ctz(QUERIES); halvings++)
        for (int group = QUERIES >> halvings; done + group <= count; done += group)
            scan_codes_for(cell, slots, origin, width, visits + done, group);
}

INLINE void scan_float_panel(const float *cell, int64_t slot, int64_t width,
                             const cell_visit *visits, int count)
{
    floats sums[QUERIES][VECTORS] = {0};
    for (int64_t column = 0; column < width; column++) {
        UNROLL
        for (int i = 0; i < count * VECTORS; i++) {
            const float *packed =
                cell + slot * width + (i % VECTORS * width + column) * FLOAT_LANES;
            floats gap = load_floats(packed) - visits[i / VECTORS].row[column];
            sums[i / VECTORS][i % VECTORS] += gap * gap;
        }
    }
    UNROLL
    for (int i = 0; i < count * VECTORS; i++)
        keep_least(visits[i / VECTORS], slot + i % VECTORS * FLOAT_LANES,
                   sums[i / VECTORS][i % VECTORS]);
}

static void scan_floats(const float *cell, int64_t slots, int64_t width, const cell_visit *visits,
                        int64_t count)
{
    int64_t done = 0;
    UNROLL
    for (int halvings = 0; halvings <= __builtin_ctz(QUERIES); halvings++)
        for (int group = QUERIES >> halvings; done + group <= count; done += group)
            for (int64_t slot = 0; slot < slots; slot += PANEL)
                scan_float_panel(cell, slot, width, visits + done, group);
}

/* Each key's rank is counted, which takes no branches. */
static void sort_keys(int32_t keys[KEPT_KEYS])
{
    enum { PARTS = KEPT_KEYS / FLOAT_LANES };
    int32_t given[KEPT_KEYS];
    memcpy(given, keys, sizeof given);
    ints ranks[PARTS] = {0};
    for (int i = 0; i < KEPT_KEYS; i++) {
        UNROLL
        for (int part = 0; part < PARTS; part++)
            ranks[part] -= (ints)load_words(given + part * FLOAT_LANES) > given[i];
    }
    int32_t places[KEPT_KEYS];
    memcpy(places, ranks, sizeof places);
    for (int i = 0; i < KEPT_KEYS; i++)
        keys[places[i]] = given[i];
}

KERNEL_TABLE(cell_scan_kernels) = {encode, scan_codes, scan_floats, sort_keys};
