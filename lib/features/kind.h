/* What kind of data a matrix holds, judged by its numbers and not by their storage. */
#ifndef FEATURES_KIND_H
#define FEATURES_KIND_H

#include "data/matrix.h"

typedef enum data_kind {
    KIND_TABLE,     /* measurements and categories */
    KIND_COUNTS,    /* how often each of many things was seen: genes, species, yes or no */
    KIND_AMOUNTS,   /* the same in numbers that are not counts, such as normalized ones */
    KIND_DOCUMENTS, /* each row names a few of very many things */
} data_kind;

typedef struct data_summary {
    data_kind kind;
    bool mostly_zeros; /* and no table */
    bool whole;        /* all values are whole numbers, and none is negative */
} data_summary;

spectral_status summarize_data(spectral_context *ctx, const spectral_matrix *rows,
                               data_summary *out);

#endif
