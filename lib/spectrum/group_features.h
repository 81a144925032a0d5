/* What the calibrated method knows of a group: moments and quantiles of its spectra, and for texts
 * how its terms are shared. No feature depends on which terms or columns the rows use, and each is
 * of the order of 1. */
#ifndef SPECTRUM_GROUP_FEATURES_H
#define SPECTRUM_GROUP_FEATURES_H

#include "spectrum/source.h"

/* The recipe's features for each sample, which has from 2 to LARGEST_FEATURE_SAMPLE rows. */
spectral_status features_find(spectral_context *ctx, const group_source *source,
                              sample_list samples, double *features);

#endif
