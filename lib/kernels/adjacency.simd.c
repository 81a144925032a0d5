#include "kernels/adjacency.h"

#include "kernels/simd.h"

/* Up to here, comparing all pairs without a branch beats any clever sort. */
enum { SHORT_ROW = FLOAT_LANES > 4 ? 64 : 32 };
enum { LOOKAHEAD = 128 };

/* Reads nothing past `count`, where another task may be sorting. */
INLINE ints load_row_part(const int32_t *from, int64_t count)
{
    if (count >= FLOAT_LANES)
        return load_ints(from);
#if defined(__AVX512F__)
    return (ints)_mm512_maskz_loadu_epi32((__mmask16)((1U << count) - 1), from);
#elif defined(__AVX2__)
    return (ints)_mm256_maskload_epi32(from,
                                       (__m256i)((ints){0, 1, 2, 3, 4, 5, 6, 7} < (int32_t)count));
#else
    return (ints){from[0], from[MIN(1, count - 1)], from[count - 1]};
#endif
}

/* Copies a short row, and counts for each number how many are less. */
INLINE void rank_row(const int32_t *column, int64_t count, int32_t *copy, int32_t *rank)
{
    for (int64_t i = 0; i < count; i += FLOAT_LANES) {
        ints keys = load_row_part(column + i, count - i);
        ints less = {0};
        for (int64_t j = 0; j < count; j++)
            less -= column[j] < keys;
        memcpy(copy + i, &keys, sizeof keys);
        memcpy(rank + i, &less, sizeof less);
    }
}

/* Moves the numbers up to the middle of their range to the front, and returns their count. The
 * range halves each time, so no input can make the sort deep. */
INLINE int64_t split_row(int32_t *column, char *values, size_t size, int64_t count)
{
    int32_t least = INT32_MAX;
    int32_t greatest = 0;
    for (int64_t i = 0; i < count; i++) {
        least = MIN(least, column[i]);
        greatest = MAX(greatest, column[i]);
    }
    int32_t middle = least + (greatest - least) / 2;
    int64_t low = 0;
    for (int64_t i = 0; i < count; i++) {
        int32_t number = column[i];
        column[i] = column[low];
        column[low] = number;
        if (size) {
            uint64_t value = 0;
            memcpy(&value, values + (size_t)i * size, size);
            memmove(values + (size_t)i * size, values + (size_t)low * size, size);
            memcpy(values + (size_t)low * size, &value, size);
        }
        low += number <= middle;
    }
    return low;
}

static void sort_row(int32_t *column, void *values, int64_t value_size, int64_t count);

INLINE void sort_sized(int32_t *column, char *values, size_t size, int64_t count)
{
    if (count > SHORT_ROW) {
        int64_t low = split_row(column, values, size, count);
        sort_row(column, values, (int64_t)size, low);
        sort_row(column + low, size ? values + (size_t)low * size : NULL, (int64_t)size,
                 count - low);
        return;
    }
    int32_t copy[SHORT_ROW];
    int32_t rank[SHORT_ROW];
    char moved[SHORT_ROW * sizeof(uint64_t)];
    rank_row(column, count, copy, rank);
    if (size)
        memcpy(moved, values, (size_t)count * size);
    for (int64_t i = 0; i < count; i++) {
        column[rank[i]] = copy[i];
        if (size)
            memcpy(values + (size_t)rank[i] * size, moved + (size_t)i * size, size);
    }
}

static void sort_row(int32_t *column, void *values, int64_t value_size, int64_t count)
{
    if (value_size == sizeof(float))
        sort_sized(column, values, sizeof(float), count);
    else if (value_size == sizeof(double))
        sort_sized(column, values, sizeof(double), count);
    else
        sort_sized(column, NULL, 0, count);
}

static int64_t sort_distinct(int32_t *column, int64_t count)
{
    if (count > SHORT_ROW) {
        int64_t low = split_row(column, NULL, 0, count);
        if (low == count)
            return 1;
        int64_t front = sort_distinct(column, low);
        int64_t back = sort_distinct(column + low, count - low);
        memmove(column + front, column + low, (size_t)back * sizeof *column);
        return front + back;
    }
    int32_t copy[SHORT_ROW];
    int32_t rank[SHORT_ROW];
    rank_row(column, count, copy, rank);
    /* Repeats share a rank, and leave the places after it empty. */
    uint64_t taken = 0;
    for (int64_t i = 0; i < count; i++) {
        column[rank[i]] = copy[i];
        taken |= (uint64_t)1 << rank[i];
    }
    if (__builtin_popcountll(taken) == count)
        return count;
    int64_t kept = 0;
    for (; taken; taken &= taken - 1)
        column[kept++] = column[__builtin_ctzll(taken)];
    return kept;
}

INLINE uint64_t equal_bits(ints numbers, int32_t wanted)
{
    return less_bits((floats)((numbers == wanted) & (ints)splat_floats(-1)), (floats){0});
}

INLINE int8_t find_in_list(const int32_t *list, int64_t count, int32_t wanted)
{
    uint64_t found = equal_bits(load_ints(list), wanted);
    for (int64_t i = FLOAT_LANES; i < count; i += FLOAT_LANES)
        found |= equal_bits(load_ints(list + i), wanted) << i;
    int first = __builtin_ctzll(found | (uint64_t)1 << count);
    return (int8_t)(first | -(first == count));
}

static void find_replies(const int32_t *index, const int64_t *start, int64_t length, int64_t begin,
                         int64_t end, int8_t *restrict place)
{
    int64_t last = (start ? start[end] : end * length) - 1;
    for (int64_t row = begin; row < end; row++)
        if (start) {
            for (int64_t e = start[row]; e < start[row + 1]; e++) {
                __builtin_prefetch(index + start[index[MIN(e + LOOKAHEAD, last)]]);
                place[e] = find_in_list(index + start[index[e]],
                                        start[index[e] + 1] - start[index[e]], (int32_t)row);
            }
        } else {
            for (int64_t e = row * length; e < (row + 1) * length; e++) {
                const int32_t *ahead = index + index[MIN(e + LOOKAHEAD, last)] * length;
                __builtin_prefetch(ahead);
                __builtin_prefetch(ahead + FLOAT_LANES - 1);
                place[e] = find_in_list(index + index[e] * length, length, (int32_t)row);
            }
        }
}

KERNEL_TABLE(adjacency_kernels) = {sort_row, sort_distinct, find_replies};
