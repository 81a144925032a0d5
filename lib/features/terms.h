/* A matrix of term counts, weighed as texts are by the scheme "inverse-root". */
#ifndef FEATURES_TERMS_H
#define FEATURES_TERMS_H

#include "data/matrix.h"

/* (1 - df/n) / √(df + 3) for each column. */
spectral_status fit_term_factors(pool *owner, const spectral_matrix *counts, double **factors);

/* Sparse rows of length 1, after tf has become (1 + ln tf) times its column's factor. */
spectral_status weigh_terms(spectral_context *ctx, const spectral_matrix *counts,
                            const double *factors, spectral_matrix **out);

#endif
