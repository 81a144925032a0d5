/* Transposing a square of vectors in registers, for *.simd.c files alone. */
#ifndef KERNELS_TRANSPOSE_H
#define KERNELS_TRANSPOSE_H

#include "kernels/simd.h"

#define ZIP_2(first, lanes) (first), (first) + (lanes)
#define ZIP_4(first, lanes) ZIP_2(first, lanes), ZIP_2((first) + 1, lanes)
#define ZIP_8(first, lanes) ZIP_4(first, lanes), ZIP_4((first) + 2, lanes)
#define ZIP_16(first, lanes) ZIP_8(first, lanes), ZIP_8((first) + 4, lanes)

/* Interleaving the upper rows with the lower ones, log2(lanes) times over, transposes. */
#define DEFINE_TRANSPOSE(type, lanes)                                                 \
    INLINE void transpose_##type(type square[lanes])                                  \
    {                                                                                 \
        UNROLL                                                                        \
        for (int round = 0; round < __builtin_ctz(lanes); round++) {                  \
            type zipped[lanes];                                                       \
            UNROLL                                                                    \
            for (int i = 0; i < (lanes) / 2; i++) {                                   \
                type a = square[i];                                                   \
                type b = square[i + (lanes) / 2];                                     \
                zipped[2 * i] = __builtin_shufflevector(a, b, ZIP_##lanes(0, lanes)); \
                zipped[2 * i + 1] =                                                   \
                    __builtin_shufflevector(a, b, ZIP_##lanes((lanes) / 2, lanes));   \
            }                                                                         \
            UNROLL                                                                    \
            for (int i = 0; i < (lanes); i++)                                         \
                square[i] = zipped[i];                                                \
        }                                                                             \
    }

#if VECTOR_BYTES == 64
DEFINE_TRANSPOSE(floats, 16)
DEFINE_TRANSPOSE(doubles, 8)
#define ZIP_DOUBLES ZIP_8
#elif VECTOR_BYTES == 32
DEFINE_TRANSPOSE(floats, 8)
DEFINE_TRANSPOSE(doubles, 4)
#define ZIP_DOUBLES ZIP_4
#else
DEFINE_TRANSPOSE(floats, 4)
DEFINE_TRANSPOSE(doubles, 2)
#define ZIP_DOUBLES ZIP_2
#endif

/* Lane i of the result is the sum of vectors[i]. The vectors are spoilt. */
INLINE doubles sum_each_doubles(doubles vectors[DOUBLE_LANES])
{
    UNROLL
    for (int round = 1; round <= __builtin_ctz(DOUBLE_LANES); round++) {
        const int half = DOUBLE_LANES >> round;
        UNROLL
        for (int i = 0; i < DOUBLE_LANES / 2; i++) {
            if (i >= half)
                continue;
            doubles a = vectors[i];
            doubles b = vectors[i + half];
            vectors[i] = __builtin_shufflevector(a, b, ZIP_DOUBLES(0, DOUBLE_LANES)) +
                         __builtin_shufflevector(a, b, ZIP_DOUBLES(DOUBLE_LANES / 2, DOUBLE_LANES));
        }
    }
    return vectors[0];
}

#endif
