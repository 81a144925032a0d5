/* Includes the file named by ELEMENT_TEMPLATE once for each type that rows are stored in. There
 * ELEMENT is that type, and STORED(dot) is dot_float, dot_int8 and so on. The other names are those
 * of each_real.h, for the working type. */
#include "kernels/read_elements.h"

#define real double
#define reals doubles
#define LANES DOUBLE_LANES
#define VECTOR(name) name##_doubles

#define ELEMENT SPECTRAL_FLOAT64
#define STORED(name) name##_double
#include ELEMENT_TEMPLATE
#undef ELEMENT
#undef STORED

#undef real
#undef reals
#undef LANES
#undef VECTOR
#define real float
#define reals floats
#define LANES FLOAT_LANES
#define VECTOR(name) name##_floats

#define ELEMENT SPECTRAL_FLOAT32
#define STORED(name) name##_float
#include ELEMENT_TEMPLATE
#undef ELEMENT
#undef STORED

#define ELEMENT SPECTRAL_FLOAT16
#define STORED(name) name##_float16
#include ELEMENT_TEMPLATE
#undef ELEMENT
#undef STORED

#define ELEMENT SPECTRAL_BFLOAT16
#define STORED(name) name##_bfloat16
#include ELEMENT_TEMPLATE
#undef ELEMENT
#undef STORED

#define ELEMENT SPECTRAL_INT8
#define STORED(name) name##_int8
#include ELEMENT_TEMPLATE
#undef ELEMENT
#undef STORED

#define ELEMENT SPECTRAL_UINT8
#define STORED(name) name##_uint8
#include ELEMENT_TEMPLATE
#undef ELEMENT
#undef STORED

#undef real
#undef reals
#undef LANES
#undef VECTOR
#undef ELEMENT_TEMPLATE
