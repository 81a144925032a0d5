/* From the full graph's eigenvectors to labels, by k-means or by pivoted QR. */
#ifndef EMBED_LABELS_H
#define EMBED_LABELS_H

#include "embed/coordinates.h"

/* The coordinates that are clustered into `k`. */
spectral_status embed_for_labels(spectral_context *ctx, const solution *solved,
                                 const embedding_plan *plan, int64_t k, spectral_matrix **out);

/* `inertia` gets the rows' mean squared distance to their centres, or infinity after QR. */
spectral_status label_embedding(spectral_context *ctx, const spectral_matrix *embedding,
                                const embedding_plan *plan, int64_t k, int32_t *labels,
                                double *inertia);

/* For each row, 1 less the ratio of its distances to the nearest two clusters' means. */
spectral_status measure_margins(spectral_context *ctx, const spectral_matrix *embedding,
                                const int32_t *labels, int64_t k, double *confidence);

#endif
