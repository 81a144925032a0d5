/* Which terms may describe a cluster of documents. */
#ifndef CLUSTER_TELLING_TERMS_H
#define CLUSTER_TELLING_TERMS_H

#include "data/vectorizer.h"

typedef struct term_filter {
    uint8_t *is_fragment; /* for each term: it is part of a word, or of two */
    int32_t *common;      /* for each term, its number among the common ones, or -1 */
    int64_t clusters;
    uint8_t *stands_out; /* for each common term, a flag for each cluster */
} term_filter;

/* `counts` are those of vectorizer_fit() on `texts`, and each of their rows has a label below
 * `clusters`. */
spectral_status term_filter_create(pool *owner, const spectral_texts *texts,
                                   const spectral_vectorizer *vectorizer,
                                   const spectral_matrix *counts, const int32_t *labels,
                                   int64_t clusters, term_filter *out);

static inline bool term_may_tell(const term_filter *filter, int64_t term, int64_t cluster)
{
    int32_t common = filter->common[term];
    return !filter->is_fragment[term] &&
           (common < 0 || filter->stands_out[common * filter->clusters + cluster]);
}

#endif
