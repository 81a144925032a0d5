/* How often each term is the last word of a phrase. */
#ifndef CLUSTER_PHRASE_ENDS_H
#define CLUSTER_PHRASE_ENDS_H

#include "data/vectorizer.h"

/* Adds to `ends[term]` the term's uses before a punctuation mark or at the end of a text. Of a
 * large corpus, only a random sample is counted. */
spectral_status count_phrase_ends(spectral_context *ctx, const spectral_vectorizer *vectorizer,
                                  const spectral_texts *texts, double *ends);

#endif
