#include "kernels/strips.h"

#include "kernels/simd.h"

/* The vectors of columns that are weighed at once, and the rows that are multiplied at once. */
enum { WEIGHED_VECTORS = VECTOR_REGISTERS / 16, MULTIPLIED_ROWS = VECTOR_REGISTERS / 4 };

/* (ln 2)^k / k!: the series of 2^x. */
static const double SERIES[] = {
    1.0,
    6.93147180559945286e-01,
    2.40226506959100722e-01,
    5.55041086648215831e-02,
    9.61812910762847688e-03,
    1.33335581464284433e-03,
    1.54035303933816088e-04,
    1.52527338040598411e-05,
    1.32154867901443095e-06,
    1.01780860092396999e-07,
    7.05491162080112336e-09,
    4.44553827187081162e-10,
    2.56784359934882055e-11,
};

/* 2^x is 2^whole times a series in the rest, which is within ½ of 0. Adding `rounder` leaves the
 * whole part in the low bits. */
#define POWER_OF_TWO(real, reals, integers, fraction_bits, degree)              \
    INLINE reals power_of_two_##reals(reals x, real least)                      \
    {                                                                           \
        const real rounder = (real)((int64_t)3 << ((fraction_bits)-1));         \
        reals rounded = x + rounder;                                            \
        reals rest = x - (rounded - rounder);                                   \
        reals sum = splat_##reals((real)SERIES[degree]);                        \
        UNROLL                                                                  \
        for (int k = (degree)-1; k >= 0; k--)                                   \
            sum = sum * rest + (real)SERIES[k];                                 \
        integers bits = (integers)sum + ((integers)rounded << (fraction_bits)); \
        return (reals)(bits & (integers)(x >= least));                          \
    }
typedef uint32_t float_bits __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t double_bits __attribute__((vector_size(VECTOR_BYTES)));
POWER_OF_TWO(float, floats, float_bits, FLT_MANT_DIG - 1, 6)
POWER_OF_TWO(double, doubles, double_bits, DBL_MANT_DIG - 1, 12)

#define REAL_TEMPLATE "kernels/strips.inc"
#include "kernels/each_real.h"

KERNEL_TABLE(strip_kernels) = {
    {weigh_strip_float, weigh_row_float, copy_strip_float, multiply_strip_float, sum_strip_float,
     leaves_set_float, exponentiate_float},
    {weigh_strip_double, weigh_row_double, copy_strip_double, multiply_strip_double,
     sum_strip_double, leaves_set_double, exponentiate_double},
};
