/* Working copies of rows: a sample of them, or all in another storage. */
#ifndef FEATURES_STORAGE_H
#define FEATURES_STORAGE_H

#include "data/matrix.h"

typedef enum row_storage { STORAGE_AS_GIVEN, STORAGE_DENSE, STORAGE_SPARSE } row_storage;

/* A spread_sample() of a matrix's rows, or all if they are no more than `count`. */
spectral_status sample_matrix(spectral_context *ctx, const spectral_matrix *matrix, int64_t count,
                              uint64_t seed, spectral_matrix **out);

/* The matrix itself if it is stored so already. A copy has its weights and names. */
spectral_status store_rows(spectral_context *ctx, const spectral_matrix *rows, row_storage storage,
                           spectral_matrix **out);

/* A sparse copy of the entries that are not zero, which the caller may write to. */
spectral_status copy_nonzeros(spectral_context *ctx, const spectral_matrix *rows,
                              spectral_type type, spectral_matrix **out);

/* Float, unless the values are too large or too small for it. */
spectral_type narrowest_type(const spectral_matrix *rows);

/* In place, for a row whose squares are in range. A zero row stays. */
void scale_to_unit_length(spectral_matrix *rows, int64_t row);

#endif
