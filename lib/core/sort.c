/* qsort may allocate, and its call for each comparison makes it several times slower. */
#include "core/sort.h"

#include "core/numbers.h"
#include "core/random.h"

enum { INSERTION_UP_TO = 20 };

#define ITEM int32_t
#define NAMED(name) name##_int32
#define LESS(a, b) ((a) < (b))
#include "core/sort.inc"

#define ITEM uint64_t
#define NAMED(name) name##_uint64
#define LESS(a, b) ((a) < (b))
#include "core/sort.inc"

#define ITEM double
#define NAMED(name) name##_double
#define LESS(a, b) ((a) < (b))
#include "core/sort.inc"

#define ITEM ranked
#define NAMED(name) name##_ranked
#define LESS(a, b) (((a).key < (b).key) | (((a).key == (b).key) & ((a).index < (b).index)))
#include "core/sort.inc"
