/* qsort may allocate, and its call for each comparison makes it several times slower. */
#include "core/sort.h"

#include "core/call.h"
#include "core/numbers.h"
#include "core/random.h"

enum { INSERTION_UP_TO = 20, SHORT_SPAN = 1 << 14 };

typedef struct span {
    int64_t first;
    int64_t count;
} span;

typedef struct sorting {
    void *items;
    span *spans; /* the long ones that are left */
    span *sides; /* two for each */
} sorting;

/* In each round `split` partitions every long span once, and finishes the sides that are short. */
static spectral_status sort_in_rounds(spectral_context *ctx, void *items, int64_t count,
                                      range_task *split)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t most = count / SHORT_SPAN;
    span *spans = pool_array(&scratch, 3 * most, sizeof *spans);
    if (!spans)
        return SPECTRAL_ERR_MEMORY;
    sorting work = {items, spans, spans + most};
    spans[0] = (span){0, count};
    for (int64_t left = 1; left > 0;) {
        spectral_status status = parallel_ranges(ctx, left, 1, 20.0 * SHORT_SPAN, split, &work);
        if (status)
            return status;
        int64_t sides = 2 * left;
        left = 0;
        for (int64_t i = 0; i < sides; i++)
            if (work.sides[i].count > SHORT_SPAN)
                spans[left++] = work.sides[i];
    }
    return SPECTRAL_OK;
}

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
