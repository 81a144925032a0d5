/** @file
 * Clustering a stream of points or documents, a chunk at a time, in memory that does not grow with
 * the stream.
 *
 * The stream keeps a sample of its rows, uniform but for a minimum from each cluster. Each chunk is
 * clustered together with that sample, so it need not hold every cluster, and may be of any size.
 * Its clusters are then matched one to one with the known ones, so that a number means the same in
 * every chunk.
 */
#ifndef SPECTRAL_CHUNKED_H
#define SPECTRAL_CHUNKED_H

#include <spectral/cluster.h>

SPECTRAL_BEGIN_DECLS

/** A stream that is being clustered. Unlike other handles it changes, so no other thread may use
 * it while it is fed. */
typedef struct spectral_chunked spectral_chunked;

/** Options for chunked clustering. */
enum {
    SPECTRAL_OPT_CHUNK_SIZE = 950, /**< The rows in a chunk of #SPECTRAL_METHOD_CHUNKED. */
    SPECTRAL_OPT_KEPT_ROWS = 951,  /**< The size of the sample that a stream keeps. */
    SPECTRAL_OPT_MATCHING = 952    /**< How a chunk's clusters are matched with the known ones. */
};

/** Values of #SPECTRAL_OPT_MATCHING. All but the first are the classifiers of those names. They
 * cluster each chunk alone and keep no rows, so chunks need not share terms or columns; but they
 * can only separate clusters whose spectra differ. */
enum {
    SPECTRAL_MATCHING_FEATURES = 1,  /**< By the kept rows that two clusters have in common. */
    SPECTRAL_MATCHING_CLRL = 2,      /**< #SPECTRAL_CLASSIFIER_CLRL. */
    SPECTRAL_MATCHING_CLSSAL = 3,    /**< #SPECTRAL_CLASSIFIER_CLSSAL. */
    SPECTRAL_MATCHING_CLMXL = 4,     /**< #SPECTRAL_CLASSIFIER_CLMXL. */
    SPECTRAL_MATCHING_NLL = 5,       /**< #SPECTRAL_CLASSIFIER_NLL. */
    SPECTRAL_MATCHING_CALIBRATED = 6 /**< #SPECTRAL_CLASSIFIER_CALIBRATED. */
};

/** Starts a stream of `k` clusters. With #SPECTRAL_AUTO, a cluster that turns up late gets a new
 * number. The options are copied, and include all those of spectral_cluster_points(). */
SPECTRAL_API spectral_status spectral_chunked_create(spectral_context *ctx, int64_t k,
                                                     const spectral_options *options,
                                                     spectral_chunked **out);

/** Labels the next rows. `labels` has an entry for each, and so has `strays` unless it is NULL.
 * Columns are matched with the first chunk's as in spectral_predict_points(). The stream keeps no
 * pointer to the chunk, and a call that fails leaves the stream as it was. */
SPECTRAL_API spectral_status spectral_chunked_feed_points(spectral_context *ctx,
                                                          spectral_chunked *stream,
                                                          const spectral_matrix *points,
                                                          int32_t *labels, uint8_t *strays);

/** The same for documents. */
SPECTRAL_API spectral_status spectral_chunked_feed_texts(spectral_context *ctx,
                                                         spectral_chunked *stream,
                                                         const spectral_texts *texts,
                                                         int32_t *labels, uint8_t *strays);

/** Small chunks are only classified until enough rows have come for another clustering. This
 * clusters now if any rows are waiting, so call it after the last chunk: those rows may hold a new
 * cluster. It writes no labels; spectral_chunked_is_stale() then tells whether earlier ones are out
 * of date. The stream may be fed further. Since 1.1. */
SPECTRAL_API spectral_status spectral_chunked_flush(spectral_context *ctx,
                                                    spectral_chunked *stream);

/** Saves all that a stream knows, with its count and options. The bytes hold the rows that the
 * stream keeps, so treat them as the data itself. Since 1.1. */
SPECTRAL_API spectral_status spectral_chunked_save(spectral_context *ctx,
                                                   const spectral_chunked *stream,
                                                   spectral_bytes **out);

/** Resumes what spectral_chunked_save() made: further chunks get the labels that the saved stream
 * would have given them. Anything else is #SPECTRAL_ERR_FORMAT. Since 1.1. */
SPECTRAL_API spectral_status spectral_chunked_load(spectral_context *ctx,
                                                   const spectral_bytes *bytes,
                                                   spectral_chunked **out);

/** Frees a stream. */
SPECTRAL_API void spectral_chunked_free(spectral_chunked *stream);

/** How many rows have been fed. Since 1.1. */
SPECTRAL_API int64_t spectral_chunked_rows(const spectral_chunked *stream);

/** The number of clusters; every label so far is below it. */
SPECTRAL_API int64_t spectral_chunked_count(const spectral_chunked *stream);

/** 1 if over 5% of the labels that were returned are out of date, or over 20% of any one cluster's,
 * as estimated from the kept rows. That happens where the first chunks lack some clusters, as in
 * sorted data. To update the labels, predict the rows with spectral_chunked_model(). */
SPECTRAL_API int32_t spectral_chunked_is_stale(const spectral_chunked *stream);

/** The clusters as they now stand, with the stream's numbers. It lives until the stream is fed,
 * flushed or freed. NULL before the first row, and where spectra do the matching. */
SPECTRAL_API const spectral_cluster_model *spectral_chunked_model(const spectral_chunked *stream);

SPECTRAL_END_DECLS
#endif
