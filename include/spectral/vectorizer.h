/** @file
 * Documents to sparse vectors, with one column a term.
 *
 * A document is UTF-8. It is normalized to NFKC and case folded, and a token is then a maximal run
 * of letters, digits and marks. Scripts that are written without spaces (Chinese, Japanese, Thai,
 * Lao, Khmer, Burmese) are cut into overlapping pairs of characters, and each ideograph also
 * counts alone. Time and memory are linear in the documents' bytes.
 */
#ifndef SPECTRAL_VECTORIZER_H
#define SPECTRAL_VECTORIZER_H

#include <spectral/model.h>

SPECTRAL_BEGIN_DECLS

/** A vocabulary, with the rules that find its terms and the weights that they get. */
typedef struct spectral_vectorizer spectral_vectorizer;

/** Options for text. */
enum {
    SPECTRAL_OPT_WEIGHTING = 100,        /**< How a term's count becomes its weight. */
    SPECTRAL_OPT_IDF_POWER = 101,        /**< The power of the inverse document frequency. */
    SPECTRAL_OPT_UNIT_DOCUMENTS = 102,   /**< Scale each document's vector to length 1. */
    SPECTRAL_OPT_MIN_DOCUMENTS = 103,    /**< Leave out terms that fewer documents use. */
    SPECTRAL_OPT_STOP_WORDS = 104,       /**< Words to leave out. */
    SPECTRAL_OPT_WORD_NGRAMS = 105,      /**< Runs of up to this many words are terms too. */
    SPECTRAL_OPT_CHARACTER_NGRAMS = 106, /**< The length of the pieces of text without spaces. */
    SPECTRAL_OPT_SPLIT_WORDS = 107       /**< Cut the words of every script into such pieces. */
};

/** Values of #SPECTRAL_OPT_WEIGHTING, for a term that a document holds tf times, and that df of n
 * documents use. p is #SPECTRAL_OPT_IDF_POWER. */
enum {
    SPECTRAL_WEIGHTING_BINARY = 1,    /**< 1. */
    SPECTRAL_WEIGHTING_TF = 2,        /**< tf. */
    SPECTRAL_WEIGHTING_TFIDF = 3,     /**< tf (1 + ln((1 + n) / (1 + df)))^p; p = 1 by default. */
    SPECTRAL_WEIGHTING_SUBLINEAR = 4, /**< (1 + ln tf) ln((1 + n) / (1 + df))^p; p = 1.5. */
    /** (1 + ln tf) (1 - df / n) / sqrt(df + 3). From 100 documents on, terms with df = 1 are left
     * out unless #SPECTRAL_OPT_MIN_DOCUMENTS is set. Since 1.1. */
    SPECTRAL_WEIGHTING_INVERSE_ROOT = 5
};

/** Learns the terms of `documents`, in the order of their first use.
 *
 * If `vectors` is not NULL, it receives what spectral_vectorizer_transform() would give for the
 * same documents, without a second pass. Invalid UTF-8 is refused with its document and byte. */
SPECTRAL_API spectral_status spectral_vectorizer_fit(spectral_context *ctx,
                                                     const spectral_texts *documents,
                                                     const spectral_options *options,
                                                     spectral_matrix **vectors,
                                                     spectral_vectorizer **out);

/** A sparse matrix of doubles with one row a document, whose column names are the terms. Unknown
 * terms are left out, and a document without a known term has a zero row. */
SPECTRAL_API spectral_status spectral_vectorizer_transform(spectral_context *ctx,
                                                           const spectral_vectorizer *vectorizer,
                                                           const spectral_texts *documents,
                                                           spectral_matrix **out);

/** Saves a vectorizer. The bytes reveal its terms, and how many documents used each. */
SPECTRAL_API spectral_status spectral_vectorizer_save(spectral_context *ctx,
                                                      const spectral_vectorizer *vectorizer,
                                                      spectral_bytes **out);

/** Loads what spectral_vectorizer_save() made. */
SPECTRAL_API spectral_status spectral_vectorizer_load(spectral_context *ctx,
                                                      const spectral_bytes *bytes,
                                                      spectral_vectorizer **out);

/** Frees a vectorizer. */
SPECTRAL_API void spectral_vectorizer_free(spectral_vectorizer *vectorizer);

/** The terms, one a column. The words of an n-gram are joined by a space. */
SPECTRAL_API const spectral_texts *spectral_vectorizer_terms(const spectral_vectorizer *vectorizer);

SPECTRAL_END_DECLS
#endif
