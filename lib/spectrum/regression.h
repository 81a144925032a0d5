/* The calibrated method for labelled graphs: kernel ridge regression of the classes' indicators on
 * the descriptors. A graph's scores are s = A k, for its row k of the kernel. Its distance to class
 * c is |s - e_c|. */
#ifndef SPECTRUM_REGRESSION_H
#define SPECTRUM_REGRESSION_H

#include "spectrum/descriptor_kernel.h"
#include "spectrum/verdicts.h"

/* The first so many examples are the kernel's centres, and the first so many choose the settings.
 */
enum { MOST_CENTERS = 4096, MOST_TUNING_EXAMPLES = 1536 };

typedef struct regression {
    double subtree_share;
    double reach;         /* the farthest that a centre is from its nearest other one */
    double *coefficients; /* A: one row a class, and one column a centre */
    kernel_centers centers;
} regression;

/* The distances that examples get when each is left out of the fit in turn. Those that are alone
 * in their class are not listed. */
typedef struct held_out_distances {
    int64_t count;
    int32_t *labels;
    double *distances;
} held_out_distances;

/* The examples are in an order of which every beginning is a fair sample. The model's arrays go to
 * `owner`, and those of `held_out` to `scratch`. */
spectral_status regression_fit(pool *owner, pool *scratch, const examples *all,
                               const descriptor_scales *scales, regression *out,
                               held_out_distances *held_out);

/* Writes the distances and flags of the inquiry's samples, whose descriptors these are. */
spectral_status regression_compare(spectral_context *ctx, const regression *model,
                                   const float *descriptors, const inquiry *asked);

#endif
