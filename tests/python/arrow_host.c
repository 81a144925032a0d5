/* A host in C that is handed an Arrow stream, for test_tables.py. */
#include <spectral/arrow.h>
#include <spectral/spectral.h>
#include <string.h>

/* Labels the rows by a new fit, whose model goes to `path`, or else by the model that is there. */
int label_stream(struct ArrowArrayStream *stream, int fits, int k, const char *path,
                 void (*warn)(void *user, const char *message), int32_t *labels);

static int fit(spectral_context *ctx, const spectral_table *table, int k, const char *path,
               int32_t *labels)
{
    spectral_options *options = NULL;
    spectral_clustering *result = NULL;
    spectral_bytes *bytes = NULL;
    int failed = spectral_options_create(ctx, &options) ||
                 spectral_options_parse(ctx, options, "keep-model", "yes") ||
                 spectral_cluster_table(ctx, table, k, options, &result) ||
                 spectral_cluster_model_save(ctx, spectral_clustering_model(result), &bytes) ||
                 spectral_bytes_write(ctx, bytes, path);
    if (!failed)
        memcpy(labels, spectral_clustering_labels(result),
               (size_t)spectral_table_rows(table) * sizeof *labels);
    spectral_bytes_free(bytes);
    spectral_clustering_free(result);
    spectral_options_free(options);
    return failed;
}

static int predict(spectral_context *ctx, const spectral_table *table, const char *path,
                   int32_t *labels)
{
    spectral_bytes *bytes = NULL;
    spectral_cluster_model *model = NULL;
    spectral_prediction *result = NULL;
    int failed = spectral_bytes_read(ctx, path, &bytes) ||
                 spectral_cluster_model_load(ctx, bytes, &model) ||
                 spectral_predict_table(ctx, model, table, &result);
    if (!failed)
        memcpy(labels, spectral_prediction_labels(result),
               (size_t)spectral_table_rows(table) * sizeof *labels);
    spectral_prediction_free(result);
    spectral_cluster_model_free(model);
    spectral_bytes_free(bytes);
    return failed;
}

int label_stream(struct ArrowArrayStream *stream, int fits, int k, const char *path,
                 void (*warn)(void *user, const char *message), int32_t *labels)
{
    spectral_context *ctx = NULL;
    spectral_table *table = NULL;
    if (spectral_context_create(&ctx))
        return 1;
    spectral_context_set_warning(ctx, warn, NULL);
    int failed = spectral_table_from_arrow_stream(ctx, stream, &table) ||
                 (fits ? fit(ctx, table, k, path, labels) : predict(ctx, table, path, labels));
    stream->release(stream);
    spectral_table_free(table);
    spectral_context_free(ctx);
    return failed;
}
