/* Kernels for full graphs, which work on strips of a symmetric matrix: STRIP_ROWS rows of up to
 * STRIP_COLUMNS weights, STRIP_STRIDE apart. A strip above the diagonal also stands for its mirror
 * image. */
#ifndef KERNELS_STRIPS_H
#define KERNELS_STRIPS_H

#include "kernels/dispatch.h"

#include <spectral/base.h>

enum {
    STRIP_ROWS = 8,
    STRIP_COLUMNS = 256,
    STRIP_STRIDE = STRIP_COLUMNS + 16,
    PANEL_POINTS = 16,
    COLUMN_STEP = 32 /* computed strips start at a multiple of this, and are filled up to one */
};

/* Points in panels: coordinate t of point i is at panel_place(). Every array is padded with zeros
 * to a multiple of COLUMN_STEP points. */
typedef struct packed_points {
    int64_t dimensions;
    const void *panels;
    /* The weight is 2^-(squared distance * sharpness[i] * sharpness[j]), or 0 below
     * 2^least_exponent. If NULL, it is the dot product, or that times `negative_factor`. */
    const void *sharpness;
    double least_exponent;
    double negative_factor;
    const void *mass; /* both points' masses multiply the weight; may be NULL */
} packed_points;

static inline int64_t panel_place(int64_t dimensions, int64_t point, int64_t coordinate)
{
    return (point / PANEL_POINTS * dimensions + coordinate) * PANEL_POINTS + point % PANEL_POINTS;
}

typedef struct strip_place {
    int64_t row;
    int64_t rows;
    int64_t column;
    int64_t columns;
} strip_place;

typedef struct typed_strip_kernels {
    /* A strip that starts at a multiple of STRIP_ROWS, or any one row. */
    void (*weigh_strip)(const packed_points *points, strip_place place, void *strip);
    void (*weigh_row)(const packed_points *points, strip_place place, void *strip);
    /* Copies `rows` rows that are `stride` apart and of either type. */
    void (*copy_strip)(const void *from, spectral_type type, int64_t stride, int64_t rows,
                       int64_t columns, void *strip);
    /* Adds the strip and its mirror image, times the block x, to y. */
    void (*multiply_strip)(const void *strip, strip_place place, int64_t width, const void *x,
                           void *y);
    /* Adds their row sums to `degree`. */
    void (*sum_strip)(const void *strip, strip_place place, double *degree);
    /* Whether a weight above 0 leads to a vertex of another set than `own`. */
    bool (*leaves_set)(const void *weights, const int32_t *set, int64_t count, int32_t own);
    /* Replaces each value, which is at most 0, by 2 to its power; by 0 if below `least`. */
    void (*exponentiate)(void *values, int64_t count, double least);
} typed_strip_kernels;

typedef struct strip_kernels {
    typed_strip_kernels of_float;
    typed_strip_kernels of_double;
} strip_kernels;
KERNEL_FAMILY(strip_kernels)

static inline const typed_strip_kernels *strip_kernels_of(const strip_kernels *kernels,
                                                          spectral_type type)
{
    return type == SPECTRAL_FLOAT32 ? &kernels->of_float : &kernels->of_double;
}

#endif
