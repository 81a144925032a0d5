#ifndef CORE_NUMBERS_H
#define CORE_NUMBERS_H

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

/* These evaluate an argument twice. Unlike fmin and fmax they compile to one instruction. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(x, least, most) MIN(MAX(x, least), most)

#define COUNT_OF(array) ((int64_t)(sizeof(array) / sizeof(array)[0]))

#define SWAP(a, b)               \
    do {                         \
        __auto_type swapped = a; \
        (a) = b;                 \
        (b) = swapped;           \
    } while (0)

static inline int64_t divide_up(int64_t value, int64_t unit)
{
    return (value + unit - 1) / unit;
}

static inline int64_t round_up(int64_t value, int64_t unit)
{
    return divide_up(value, unit) * unit;
}

#endif
