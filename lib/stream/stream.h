/* A stream, and the two ways in which it takes a chunk. */
#ifndef STREAM_STREAM_H
#define STREAM_STREAM_H

#include "cluster/records.h"

#include <spectral/chunked.h>
#include <spectral/classifier.h>

/* What a stream knows. Each chunk makes a new one, so a failure changes nothing. */
typedef struct stream_state {
    handle handle;
    int64_t rows;
    int64_t count;
    bool of_texts;
    int64_t fitted_rows; /* `rows` at the last clustering, or those that trained the classifier */

    /* For matching by features. */
    const spectral_cluster_model *model;
    const records *kept; /* the sample, and then every row since the last clustering */
    double *keys;        /* each row draws one, and the lowest stay in the sample */
    int32_t *labels;     /* as they were given out */
    bool stale;

    /* For matching by spectra. */
    const spectral_classifier *classifier;
    int32_t *number_of_class;
} stream_state;

struct spectral_chunked {
    handle handle;
    const stream_state *state;
    int64_t k;
    int64_t matching;
    spectral_options options;
};

static inline int64_t class_count(const stream_state *state)
{
    return state->classifier ? spectral_classifier_class_names(state->classifier)->count : 0;
}

/* Fills `next`, whose `rows` are set and whose `count` is the old one. */
typedef spectral_status chunk_step(spectral_context *ctx, const spectral_chunked *stream,
                                   const records *chunk, int32_t *labels, uint8_t *strays,
                                   stream_state *next);

chunk_step step_by_features;
chunk_step step_by_spectra;

/* The same without a chunk, for the rows that came since the last clustering. */
spectral_status flush_by_features(spectral_context *ctx, const spectral_chunked *stream,
                                  stream_state *next);

/* Numbers the clusters by a maximum-weight matching: `gains` is dense, with a row for each cluster
 * and a column for each old number. A cluster that gains nothing gets the lowest free number.
 * Raises `count` to cover all numbers. */
spectral_status number_clusters(spectral_context *ctx, const spectral_matrix *gains,
                                int32_t *numbers, int64_t *count);

/* A table of zeros for that. */
spectral_status gains_create(spectral_context *ctx, int64_t clusters, int64_t count,
                             spectral_matrix **out);

#endif
