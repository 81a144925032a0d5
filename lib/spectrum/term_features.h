/* Features of how a sample's documents share their terms. A term is known only by how many of the
 * documents use it, so renaming the terms changes nothing. Each function writes its features, and
 * returns the place after them. */
#ifndef SPECTRUM_TERM_FEATURES_H
#define SPECTRUM_TERM_FEATURES_H

#include "spectrum/source.h"
#include "spectrum/term_table.h"

/* Terms fall into bands of document frequency, from those of one document to the commonest. A term
 * between two bands belongs in part to each. */
enum { BANDS = 5 };
typedef struct frequency_bands {
    int64_t rows;
    double share[LARGEST_FEATURE_SAMPLE + 1][BANDS]; /* by a term's number of users */
} frequency_bands;

void bands_for(int64_t rows, frequency_bands *out);

/* The root of the k-th greatest frequency over `rows`, for each k of the rising `ranks`.
 * `histogram[f]` items have the frequency f, which is at most `rows`. */
double *put_top_frequencies(double *features, const int64_t *histogram, int64_t rows,
                            const int *ranks, int rank_count);

/* COUNT_FEATURES - BASIC_FEATURES numbers. */
double *put_band_features(double *features, const term_table *table, const frequency_bands *bands);

/* Where the terms of each band stand in their documents, which bands follow each other, and how
 * often the same first word, last word or pair of words recurs: ORDER_FEATURES - COUNT_FEATURES
 * numbers. The table holds `part`, and `workspace` has order_workspace(part->count) words. */
int64_t order_workspace(int64_t rows);
double *put_order_features(double *features, const term_table *table, const frequency_bands *bands,
                           const term_order *order, const sample *part, uint64_t *workspace);

#endif
