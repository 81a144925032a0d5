/* A long document is counted in passages, so that threads can share it and a call can be cancelled
 * within it. The counts are those of the whole document. */
#ifndef DATA_VECTORIZER_PASSAGES_H
#define DATA_VECTORIZER_PASSAGES_H

#include "data/matrix.h"
#include "data/vectorizer_fold.h"

/* `out` is no handle, and shares the documents' bytes: a passage is followed by its document's NUL
 * or by a byte between two words, which belongs to no passage. */
spectral_status split_passages(pool *owner, const spectral_texts *documents, spectral_texts *out);

/* Lays squeezed passages end to end, for word n-grams that cross from one to the next. One space
 * then stands between two words of a document, and two before each document. */
spectral_status join_passages(pool *owner, const spectral_texts *documents, folded_texts *folded);

/* Adds up each document's rows of float counts, in place. */
spectral_status merge_passages(spectral_context *ctx, const spectral_texts *documents,
                               const spectral_texts *passages, spectral_matrix *counts);

#endif
