/* Counts of genes, species or the like, as points. */
#ifndef FEATURES_COUNTS_H
#define FEATURES_COUNTS_H

#include "data/matrix.h"

enum { COUNT_RANK = 50 };

/* The median of the rows' totals, among those that are not empty. */
spectral_status median_depth(spectral_context *ctx, const spectral_matrix *rows, double *depth);

/* Sparse rows of length 1, after x has become ln(1 + depth · x / its row's total). With a depth of
 * 0, x stays as it is. */
spectral_status normalize_counts(spectral_context *ctx, const spectral_matrix *rows, double depth,
                                 spectral_matrix **out);

/* The basis of such rows' components, each shrunk, and their mean in it, which goes to `owner`. */
spectral_status fit_components(pool *owner, const spectral_matrix *normalized, int64_t rank,
                               uint64_t seed, spectral_matrix **basis, double **center);

/* Subtracts the centre from each row of components and gives it length 1, in place. */
spectral_status center_components(spectral_context *ctx, const double *center,
                                  spectral_matrix *components);

#endif
