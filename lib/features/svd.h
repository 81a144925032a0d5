/* The truncated SVD, and rows in its basis. */
#ifndef FEATURES_SVD_H
#define FEATURES_SVD_H

#include "data/matrix.h"

/* The leading right singular vectors, as columns. There are fewer where the data's rank is less. */
spectral_status truncated_svd(spectral_context *ctx, const spectral_matrix *points, int64_t rank,
                              uint64_t seed, spectral_matrix **basis);

/* The product of dense or sparse rows and a dense matrix, in the rows' type. */
spectral_status project_rows(spectral_context *ctx, const spectral_matrix *rows,
                             const spectral_matrix *basis, spectral_matrix **out);

#endif
