/* Comparing a square matrix with its mirror image. The diagonal plays no part. */
#ifndef METRICS_MIRROR_H
#define METRICS_MIRROR_H

#include "data/matrix.h"
#include "kernels/mirror.h"

spectral_status survey_dense_matrix(spectral_context *ctx, const spectral_matrix *matrix,
                                    mirror_survey *all);

/* Finds a row and a column whose entry differs from its mirror image by more than `noise` plus
 * `share` of their sum, or gives -1 for both. The matrix is dense or sparse. */
spectral_status find_asymmetry(spectral_context *ctx, const spectral_matrix *matrix, double noise,
                               double share, int64_t place[2]);

#endif
