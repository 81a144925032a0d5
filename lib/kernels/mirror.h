/* Comparing a tile of a square matrix with its mirror image. */
#ifndef KERNELS_MIRROR_H
#define KERNELS_MIRROR_H

#include "kernels/dispatch.h"

enum { MIRROR_TILE = 64 };

/* Of the entries off the diagonal. Zero is the survey of none. */
typedef struct mirror_survey {
    double least;     /* or 0, if that is less */
    double largest;   /* magnitude */
    double asymmetry; /* the greatest difference between an entry and its mirror image */
    int64_t pairs;    /* of which either is not 0 */
} mirror_survey;

/* Each adds two whole tiles to a survey, and prefetches the next two along the band. */
typedef struct mirror_kernels {
    void (*survey_float)(const float *tile, const float *image, int64_t stride, mirror_survey *to);
    void (*survey_double)(const double *tile, const double *image, int64_t stride,
                          mirror_survey *to);
} mirror_kernels;
KERNEL_FAMILY(mirror_kernels)

#endif
