/* What a classifier of labelled graphs keeps of their descriptors, for the centroid and the
 * calibrated method. */
#ifndef SPECTRUM_DESCRIPTOR_MODEL_H
#define SPECTRUM_DESCRIPTOR_MODEL_H

#include "spectrum/labelled_graphs.h"
#include "spectrum/regression.h"

enum { DESCRIPTOR_METHODS = METHOD(CALIBRATED) | METHOD(CENTROID) };

typedef struct descriptor_model {
    examples kept;            /* the first MOST_CENTERS in stratified order */
    descriptor_scales scales; /* derived from those */
    double *means;            /* for each class, of the numbers before the subtrees */
    regression regression;    /* without coefficients unless it serves the calibrated method */
} descriptor_model;

/* The model of the old classes, which had `old_count` graphs and may be none, and then of these.
 * If `held_out` is not NULL the regression is fitted, and fills it with arrays of `scratch`. */
spectral_status descriptor_model_extend(pool *owner, pool *scratch, const descriptor_model *old,
                                        int64_t old_count, const spectral_groups *groups,
                                        const labelled_graphs *added, descriptor_model *out,
                                        held_out_distances *held_out);

void descriptor_model_put(archive_writer *to, const descriptor_model *model);
void descriptor_model_get(archive_reader *from, handle *owner, int64_t class_count,
                          unsigned methods, descriptor_model *model);

spectral_status descriptor_model_compare(spectral_context *ctx, const descriptor_model *model,
                                         const inquiry *asked);

#endif
