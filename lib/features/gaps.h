/* Filling the gaps of dense rows. */
#ifndef FEATURES_GAPS_H
#define FEATURES_GAPS_H

#include "data/matrix.h"

enum { MOST_DONORS = 512 };

/* Each may be NULL, but donors need means. */
typedef struct gap_rule {
    const spectral_matrix *donors;
    const double *means;   /* for a gap that no donor fills; NULL is zeros */
    const double *factors; /* of the columns, in distances */
} gap_rule;

/* A sample of the rows, whose own gaps are filled from each other. */
spectral_status choose_donors(spectral_context *ctx, const spectral_matrix *rows,
                              const double *means, const double *factors, spectral_matrix **out);

/* The rows themselves if they have no gap. */
spectral_status fill_gaps(spectral_context *ctx, const gap_rule *rule, const spectral_matrix *rows,
                          spectral_matrix **out);

#endif
