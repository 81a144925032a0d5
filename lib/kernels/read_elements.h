/* Values of any stored type as floats or doubles, for *.simd.c files alone. `type` is a constant,
 * and nothing past the values that are returned is read. */
#ifndef KERNELS_READ_ELEMENTS_H
#define KERNELS_READ_ELEMENTS_H

#include "kernels/elements.h"
#include "kernels/simd.h"

/* A table that is indexed by type. ENTRY(suffix, working) gets STORED's suffix and TYPED's. */
#define FOR_EACH_ELEMENT(ENTRY)                                                                   \
    {                                                                                             \
        [SPECTRAL_FLOAT32] = ENTRY(float, float), [SPECTRAL_FLOAT64] = ENTRY(double, double),     \
        [SPECTRAL_FLOAT16] = ENTRY(float16, float), [SPECTRAL_BFLOAT16] = ENTRY(bfloat16, float), \
        [SPECTRAL_INT8] = ENTRY(int8, float), [SPECTRAL_UINT8] = ENTRY(uint8, float)              \
    }

INLINE double read_value(const void *values, spectral_type type, int64_t index)
{
    return is_compact(type) ? compact_at(values, type, index)
                            : float_or_double_at(values, type, index);
}

#ifdef __AVX2__
/* Four or eight compact values, in the low lanes. GCC 12 would widen them one by one. */
INLINE __m256 expand(const void *values, spectral_type type, int64_t index, int count)
{
    const char *from = (const char *)values + index * type_size(type);
    int64_t bytes = count * type_size(type);
    int32_t four;
    memcpy(&four, from, sizeof four);
    __m128i bits = bytes == 16  ? _mm_loadu_si128((const __m128i_u *)from)
                   : bytes == 8 ? _mm_loadu_si64(from)
                                : _mm_cvtsi32_si128(four);
    if (type == SPECTRAL_FLOAT16)
        return _mm256_cvtph_ps(bits);
    if (type == SPECTRAL_BFLOAT16)
        return (__m256)_mm256_slli_epi32(_mm256_cvtepu16_epi32(bits), 16);
    return _mm256_cvtepi32_ps(type == SPECTRAL_INT8 ? _mm256_cvtepi8_epi32(bits)
                                                    : _mm256_cvtepu8_epi32(bits));
}
#endif

/* Not for doubles. */
INLINE floats read_floats(const void *values, spectral_type type, int64_t index)
{
    if (type == SPECTRAL_FLOAT32)
        return load_floats((const float *)values + index);
#if defined(__AVX512F__)
    return _mm512_insertf32x8(_mm512_castps256_ps512(expand(values, type, index, 8)),
                              expand(values, type, index + 8, 8), 1);
#elif defined(__AVX2__)
    return expand(values, type, index, 8);
#else
    float lanes[FLOAT_LANES];
    for (int lane = 0; lane < FLOAT_LANES; lane++)
        lanes[lane] = compact_at(values, type, index + lane);
    return load_floats(lanes);
#endif
}

INLINE doubles read_doubles(const void *values, spectral_type type, int64_t index)
{
    if (type == SPECTRAL_FLOAT64)
        return load_doubles((const double *)values + index);
#if defined(__AVX512F__)
    return _mm512_cvtps_pd(is_compact(type) ? expand(values, type, index, 8)
                                            : _mm256_loadu_ps((const float *)values + index));
#elif defined(__AVX2__)
    return _mm256_cvtps_pd(is_compact(type) ? _mm256_castps256_ps128(expand(values, type, index, 4))
                                            : _mm_loadu_ps((const float *)values + index));
#else
    if (is_compact(type))
        return (doubles){compact_at(values, type, index), compact_at(values, type, index + 1)};
    float __attribute__((vector_size(VECTOR_BYTES / 2))) part;
    memcpy(&part, (const float *)values + index, sizeof part);
    return __builtin_convertvector(part, doubles);
#endif
}

#endif
