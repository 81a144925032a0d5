/* Input rows of either kind, documents or points, for code that handles both. */
#ifndef CLUSTER_RECORDS_H
#define CLUSTER_RECORDS_H

#include "model/model.h"

typedef struct records {
    handle handle;
    int64_t count;
    const spectral_texts *texts; /* one of these two */
    const spectral_matrix *points;
} records;

spectral_status records_create(spectral_context *ctx, const spectral_texts *texts,
                               const spectral_matrix *points, records **out);

/* Copies the listed rows. */
spectral_status records_select(spectral_context *ctx, const records *from, const int32_t *rows,
                               int64_t count, records **out);

/* The rows of `first`, which may be NULL, and then those of `second`, which has the same columns.
 * The result may point to memory of the caller's. */
spectral_status records_join(spectral_context *ctx, const records *first, const records *second,
                             records **out);

/* Points with the model's columns in its order, as a prediction matches them. The result may point
 * to memory of `rows`. */
spectral_status records_align(spectral_context *ctx, const spectral_cluster_model *model,
                              const records *rows, records **out);

/* With at most as many clusters as rows. */
spectral_status records_cluster(spectral_context *ctx, const records *rows, int64_t k,
                                const spectral_options *options, spectral_clustering **out);

/* Writes each row's label, and whether it is an outlier. It takes no notes. */
spectral_status records_predict(spectral_context *ctx, const spectral_cluster_model *model,
                                const records *rows, int32_t *labels, uint8_t *outliers);

#endif
