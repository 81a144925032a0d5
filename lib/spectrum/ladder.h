/* The calibrated method: linear discriminant analysis of a group's features. They depend on its
 * size, so training draws samples on a geometric ladder of sizes. */
#ifndef SPECTRUM_LADDER_H
#define SPECTRUM_LADDER_H

#include "spectrum/group_features.h"
#include "spectrum/verdicts.h"

enum { RUNGS = 15 };

/* 2, 3, 4, 6, 8, 12, ..., LARGEST_FEATURE_SAMPLE. */
static inline int64_t rung_size(int rung)
{
    return (int64_t)(2 + rung % 2) << rung / 2;
}

/* The scatter is pooled, since a class's own is too noisy to help; a new class adds to it. */
typedef struct ladder {
    int64_t class_count;
    int64_t features;
    int32_t *rungs;  /* how many each class is large enough for */
    double *mean;    /* class by class, RUNGS x features */
    double *scatter; /* rung by rung, the weighted sum of the classes' covariances */
    double *weight;  /* rung by rung */
} ladder;

/* The ladder of the old classes, of which there may be none, and then of these, which climb no
 * higher than groups of `largest_group` rows need, unless that is 0. */
spectral_status ladder_extend(pool *owner, const ladder *old, const group_source *source,
                              sample_list classes, int64_t largest_group, ladder *out);
/* The same for classes that have a ladder of their own. */
spectral_status ladder_join(pool *owner, const ladder *old, const ladder *added, ladder *out);
void ladder_put(archive_writer *to, const ladder *steps);
ladder ladder_get(archive_reader *from, handle *owner, int64_t class_count, int64_t width);

/* The distance is Mahalanobis's, as a root mean square over the features: about 1 for a group of
 * the class. */
spectral_status ladder_compare(spectral_context *ctx, const ladder *steps, const inquiry *asked);

#endif
