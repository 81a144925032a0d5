/* A dense matrix in 8 bits a value: entry (i, j) is a code from -127 to 127, times a step for the
 * row, times a step for the column. */
#ifndef MODEL_CODES_H
#define MODEL_CODES_H

#include "data/archive.h"

typedef struct coded_matrix {
    handle handle;
    int8_t *codes;
    float *row_steps;
    double *column_steps;
    const spectral_matrix *values; /* what the codes stand for */
} coded_matrix;

spectral_status matrix_encode(spectral_context *ctx, const spectral_matrix *matrix,
                              coded_matrix **out);

/* Saves the codes, or the values if `coded` is NULL. Those may be NULL too. */
void coded_put(archive_writer *to, const spectral_matrix *values, const coded_matrix *coded);
/* Returns the values. `owner` holds both results. */
const spectral_matrix *coded_get(archive_reader *from, handle *owner, const coded_matrix **coded);

#endif
