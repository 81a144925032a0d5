/* The neighbour search's inner loops: cheap scores in float that screen candidates, and distances
 * in double for those that pass. */
#ifndef KERNELS_SCREEN_H
#define KERNELS_SCREEN_H

#include "kernels/dispatch.h"
#include "kernels/elements.h"

/* Rows are packed, and scored, this many at a time. */
enum { PANEL = 16 };

/* Packed rows, each in a slot. The panel that starts at slot s is at values + s * depth. */
typedef struct panels {
    float *values;
    float *offset; /* one a slot; infinite where the slot is empty */
    int64_t depth;
} panels;

/* The lowest scores so far, in order of arrival. It is cut back to `wanted` whenever it fills. */
typedef struct shortlist {
    float *score;
    int32_t *slot;
    int64_t length;
    int64_t wanted;
    float bound; /* only lower scores are admitted */
} shortlist;

static inline int64_t shortlist_capacity(int64_t wanted)
{
    return 3 * wanted + 8 * PANEL;
}

/* Each of these reads x = factor * row. */
typedef struct row_functions {
    double (*squared_distance)(const void *row, double factor, const double *other, int64_t count);
    double (*product)(const void *row, double factor, const double *other, int64_t count);
    /* Writes x - center, and returns its squared length. */
    double (*narrow)(const void *row, double factor, const double *center, int64_t count,
                     float *out);
    void (*widen)(const void *row, double factor, int64_t count, double *out);
} row_functions;

typedef struct screen_kernels {
    row_functions of_type[ELEMENT_TYPES];

    /* Fills the panel at `slot` with `factor` times the rows, which must have MEMORY_SLACK. */
    void (*pack)(const panels *to, int64_t slot, const float *const rows[PANEL], float factor);
    /* scores[i * slots + j] = offset[first + j] + rows[i] · (the row in slot first + j). `first`
     * and `slots` are multiples of PANEL. */
    void (*score)(const panels *from, int64_t first, int64_t slots, const float *const *rows,
                  int64_t count, float *scores);
    /* Offers the scores of the slots from `first` on. `slots` is a multiple of PANEL. */
    void (*admit)(shortlist *list, const float *scores, int64_t first, int64_t slots);
    /* Keeps the `wanted` lowest scores; among equals, the earliest. */
    void (*trim)(shortlist *list);

    /* sums += factor * values */
    void (*add_scaled)(double *sums, double factor, const double *values, int64_t count);
    /* The first place from `from` on whose value is at most `bound`, or `count`. */
    int64_t (*next_at_most)(const double *values, int64_t from, int64_t count, double bound);
} screen_kernels;
KERNEL_FAMILY(screen_kernels)

#endif
