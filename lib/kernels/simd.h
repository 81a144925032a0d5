/* Vectors as wide as the path being compiled, for *.simd.c files alone. */
#ifndef KERNELS_SIMD_H
#define KERNELS_SIMD_H

#include "core/numbers.h"
#include "kernels/dispatch.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define VECTOR_REGISTERS 32
#define X86(name) _mm512_##name
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define VECTOR_REGISTERS 16
#define X86(name) _mm256_##name
#elif defined(__x86_64__)
#define VECTOR_BYTES 16
#define VECTOR_REGISTERS 16
#define X86(name) _mm_##name
#else
#define VECTOR_BYTES 16
#define VECTOR_REGISTERS 32
#endif

#define FLOAT_LANES (VECTOR_BYTES / 4)
#define DOUBLE_LANES (VECTOR_BYTES / 8)

#define INLINE static inline __attribute__((always_inline))
/* Before a loop of constant length over an array of vectors, to keep the array in registers. */
#define UNROLL _Pragma("GCC unroll 32")

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t ints __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t longs __attribute__((vector_size(VECTOR_BYTES)));

INLINE floats load_floats(const float *from)
{
    floats vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

INLINE doubles load_doubles(const double *from)
{
    doubles vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

INLINE ints load_ints(const int32_t *from)
{
    ints vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

INLINE void store_floats(float *to, floats vector)
{
    memcpy(to, &vector, sizeof vector);
}

INLINE void store_doubles(double *to, doubles vector)
{
    memcpy(to, &vector, sizeof vector);
}

/* Subtracting zero changes no value, so only the broadcast is left. */
INLINE floats splat_floats(float value)
{
    return value - (floats){0};
}

INLINE doubles splat_doubles(double value)
{
    return value - (doubles){0};
}

INLINE ints lane_numbers(void)
{
    ints numbers;
    for (int lane = 0; lane < FLOAT_LANES; lane++)
        numbers[lane] = lane;
    return numbers;
}

/* `mask` is the result of a comparison. */
INLINE ints pick_ints(ints mask, ints yes, ints no)
{
    return (mask & yes) | (~mask & no);
}

INLINE floats pick_floats(ints mask, floats yes, floats no)
{
    return (floats)pick_ints(mask, (ints)yes, (ints)no);
}

INLINE doubles pick_doubles(longs mask, doubles yes, doubles no)
{
    return (doubles)((mask & (longs)yes) | (~mask & (longs)no));
}

#ifdef X86
#define LANEWISE(type, name, instruction, comparison) \
    INLINE type name##_##type(type a, type b)         \
    {                                                 \
        return X86(instruction)(a, b);                \
    }
#else
#define LANEWISE(type, name, instruction, comparison) \
    INLINE type name##_##type(type a, type b)         \
    {                                                 \
        return pick_##type(comparison, a, b);         \
    }
#endif
LANEWISE(floats, min, min_ps, a < b)
LANEWISE(floats, max, max_ps, a > b)
LANEWISE(doubles, min, min_pd, a < b)
LANEWISE(doubles, max, max_pd, a > b)

/* Bit i is set where a[i] < b[i]. */
INLINE unsigned less_bits(floats a, floats b)
{
#if defined(__AVX512F__)
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
#elif defined(X86)
    return (unsigned)X86(movemask_ps)((floats)(a < b));
#else
    unsigned bits = 0;
    for (int lane = 0; lane < FLOAT_LANES; lane++)
        bits |= (unsigned)(a[lane] < b[lane]) << lane;
    return bits;
#endif
}

typedef float four_floats __attribute__((vector_size(16)));
typedef double two_doubles __attribute__((vector_size(16)));

INLINE float sum_floats(floats vector)
{
    four_floats part[VECTOR_BYTES / 16];
    memcpy(part, &vector, sizeof vector);
    UNROLL
    for (int i = 1; i < VECTOR_BYTES / 16; i++)
        part[0] += part[i];
    return (part[0][0] + part[0][2]) + (part[0][1] + part[0][3]);
}

INLINE float greatest_float(floats vector)
{
    float lanes[FLOAT_LANES];
    memcpy(lanes, &vector, sizeof vector);
    UNROLL
    for (int half = FLOAT_LANES / 2; half > 0; half /= 2) {
        UNROLL
        for (int i = 0; i < half; i++)
            lanes[i] = MAX(lanes[i], lanes[i + half]);
    }
    return lanes[0];
}

INLINE double sum_doubles(doubles vector)
{
    two_doubles part[VECTOR_BYTES / 16];
    memcpy(part, &vector, sizeof vector);
    UNROLL
    for (int i = 1; i < VECTOR_BYTES / 16; i++)
        part[0] += part[i];
    return part[0][0] + part[0][1];
}

#endif
