/* The types that values are stored in.
 *
 * float16, bfloat16, int8 and uint8 are compact: every value is exactly a float, they are only
 * read, and what is computed from them is what a float copy would give. */
#ifndef KERNELS_ELEMENTS_H
#define KERNELS_ELEMENTS_H

#include "core/numbers.h"

#include <spectral/base.h>

/* The length of a table that is indexed by the type of a matrix's values. */
enum { ELEMENT_TYPES = SPECTRAL_UINT8 + 1 };

static inline bool is_compact(spectral_type type)
{
    return type >= SPECTRAL_FLOAT16;
}

/* The type in which such values are computed with, and written. */
static inline spectral_type working_type(spectral_type type)
{
    return is_compact(type) ? SPECTRAL_FLOAT32 : type;
}

static inline int64_t type_size(spectral_type type)
{
    static const int8_t sizes[ELEMENT_TYPES] = {
        [SPECTRAL_FLOAT32] = 4, [SPECTRAL_FLOAT64] = 8, [SPECTRAL_INT32] = 4,
        [SPECTRAL_INT64] = 8,   [SPECTRAL_FLOAT16] = 2, [SPECTRAL_BFLOAT16] = 2,
        [SPECTRAL_INT8] = 1,    [SPECTRAL_UINT8] = 1};
    return sizes[type];
}

static inline float float_of_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* No step makes a subnormal float, which the host may have told the CPU to flush to zero. */
static inline float float_of_half(uint32_t half)
{
    uint32_t magnitude = half & 0x7FFF;
    uint32_t bias = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
    uint32_t subnormal = -(uint32_t)(magnitude < 0x400);
    /* A subnormal is read as 2⁻¹⁴ (1 + fraction), less 2⁻¹⁴. */
    float size = float_of_bits((magnitude << 13) + ((bias - subnormal) << 23)) -
                 float_of_bits(subnormal & (127 - 14) << 23);
    return copysignf(size, float_of_bits(half << 16));
}

/* For a `type` that is known when compiling. */
static inline __attribute__((always_inline)) float compact_at(const void *values,
                                                              spectral_type type, int64_t index)
{
    switch (type) {
    case SPECTRAL_FLOAT16:
        return float_of_half(((const uint16_t *)values)[index]);
    case SPECTRAL_BFLOAT16:
        return float_of_bits((uint32_t)((const uint16_t *)values)[index] << 16);
    case SPECTRAL_INT8:
        return ((const int8_t *)values)[index];
    default:
        return ((const uint8_t *)values)[index];
    }
}

/* For values that are never compact, such as a graph's weights. */
static inline double float_or_double_at(const void *values, spectral_type type, int64_t index)
{
    return type == SPECTRAL_FLOAT32 ? ((const float *)values)[index]
                                    : ((const double *)values)[index];
}

#endif
