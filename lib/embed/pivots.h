#ifndef EMBED_PIVOTS_H
#define EMBED_PIVOTS_H

#include "data/matrix.h"

/* Labels dense rows by column-pivoted QR. */
spectral_status label_by_pivots(spectral_context *ctx, const spectral_matrix *rows, int64_t k,
                                int32_t *labels);

#endif
