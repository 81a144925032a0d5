/* Includes the file named by REAL_TEMPLATE twice, for float and for double, so that a kernel is
 * written once. There `real` is the scalar, `reals` its vector and LANES their count; TYPED(dot)
 * is dot_float or dot_double, and VECTOR(load) is load_floats or load_doubles. */
#include "kernels/simd.h"

#define real float
#define reals floats
#define LANES FLOAT_LANES
#define TYPED(name) name##_float
#define VECTOR(name) name##_floats
#include REAL_TEMPLATE
#undef real
#undef reals
#undef LANES
#undef TYPED
#undef VECTOR

#define real double
#define reals doubles
#define LANES DOUBLE_LANES
#define TYPED(name) name##_double
#define VECTOR(name) name##_doubles
#include REAL_TEMPLATE
#undef real
#undef reals
#undef LANES
#undef TYPED
#undef VECTOR
#undef REAL_TEMPLATE
