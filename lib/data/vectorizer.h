/* Text is vectorized in two steps: documents to counts, which is costly, and counts to weights,
 * which is cheap. */
#ifndef DATA_VECTORIZER_H
#define DATA_VECTORIZER_H

#include "data/archive.h"
#include "data/dictionary.h"

#include <spectral/vectorizer.h>

enum { LONGEST_NGRAM = 8 };

/* How documents are cut into terms. */
typedef struct term_rules {
    int word_ngrams;
    int character_ngrams;
    bool split_words;
    const spectral_texts *stop_words; /* NULL for none */
} term_rules;

/* The stop words are borrowed from the options: handle_hold() them in a result. */
term_rules term_rules_from_options(spectral_context *ctx, const spectral_options *options);
void term_rules_put(archive_writer *to, const term_rules *rules);
term_rules term_rules_get(archive_reader *from, handle *owner);

/* Sparse float counts of the documents' own terms, by first use; `names` holds the terms. Those in
 * fewer than `min_documents` documents are left out. There may be no columns. */
spectral_status count_terms(spectral_context *ctx, const spectral_texts *documents,
                            const term_rules *rules, int64_t min_documents, spectral_matrix **out);

/* Indexes the words of a stop list, folded as documents are. `owner` holds them, and must have one
 * of its first HANDLE_HOLDS places free. */
spectral_status index_stop_words(spectral_context *ctx, const spectral_texts *list, handle *owner,
                                 dictionary *out);

/* The first terms of each document, as columns of its counts, in the order of the text. Those of
 * document i are column[start[i]] to column[start[i + 1] - 1]. */
enum { MOST_ORDERED_TERMS = 64 };
typedef struct term_order {
    int64_t *start;
    int32_t *column;
} term_order;

/* As count_terms() with no term left out. Unless `order` is NULL it fills that too, with arrays of
 * `owner`. */
spectral_status count_terms_in_order(pool *owner, const spectral_texts *documents,
                                     const term_rules *rules, term_order *order,
                                     spectral_matrix **out);

/* The last step of count_terms(). */
spectral_status drop_rare_terms(spectral_context *ctx, const spectral_matrix *counts,
                                int64_t min_documents, spectral_matrix **out);

/* For each column of a sparse matrix, how many rows store it. */
spectral_status count_documents(pool *owner, const spectral_matrix *counts, int32_t **out);

typedef struct term_weighting {
    int32_t scheme; /* a SPECTRAL_WEIGHTING_ constant */
    double idf_power;
    bool unit_rows;
} term_weighting;

/* The two factors of the scheme "inverse-root". `users` is the term's document frequency. */
double sublinear_count(double count);
double inverse_root_frequency(int64_t users, int64_t documents);
/* A term that only one document uses links it to no other, and only lengthens its vector. From this
 * many documents on, that scheme leaves such terms out. */
enum { MANY_DOCUMENTS = 100 };

/* `scheme` is used unless the options name one. */
term_weighting term_weighting_from_options(spectral_context *ctx, const spectral_options *options,
                                           int32_t scheme);

/* Weighs any sparse counts by their own document frequencies. The result has `type`, is inspected,
 * and shares the counts' pattern and names. Under the sublinear scheme a term that every document
 * uses is stored as a zero. */
spectral_status weigh_counts(spectral_context *ctx, const spectral_matrix *counts,
                             const term_weighting *weighting, spectral_type type,
                             spectral_matrix **out);

struct spectral_vectorizer {
    handle handle;
    term_rules rules;
    term_weighting weighting;
    const spectral_texts *terms;
    dictionary index;      /* of the terms */
    dictionary stop_index; /* set if the rules have stop words */
    int64_t documents;
    int32_t *document_counts;
};

/* Fits, and gives the documents' counts. To change a default, option_suggest() it. */
spectral_status vectorizer_fit(spectral_context *ctx, const spectral_texts *documents,
                               const spectral_options *options, spectral_matrix **counts,
                               spectral_vectorizer **out);

/* The counts of new documents, in the fitted columns. */
spectral_status vectorizer_count(spectral_context *ctx, const spectral_vectorizer *vectorizer,
                                 const spectral_texts *documents, spectral_matrix **out);

/* As weigh_counts(), by the fitted weighting and document frequencies. */
spectral_status vectorizer_weigh(spectral_context *ctx, const spectral_vectorizer *vectorizer,
                                 const spectral_matrix *counts, spectral_type type,
                                 spectral_matrix **out);

/* As archive_put_matrix() and archive_get_matrix(): NULL is allowed, and `owner` holds the result.
 */
void vectorizer_put(archive_writer *to, const spectral_vectorizer *vectorizer);
const spectral_vectorizer *vectorizer_get(archive_reader *from, handle *owner);

#endif
