#include "cluster/attach_model.h"

/* A stream makes a model of each chunk for its own use. */
static bool caller_wants_model(const spectral_options *options)
{
    return options->value[option_index(SPECTRAL_OPT_KEEP_MODEL)].source == OPTION_GIVEN;
}

spectral_status attach_model(spectral_context *ctx, const spectral_options *options,
                             model_source source, spectral_clustering *clustering)
{
    OWNED spectral_cluster_model *model = NULL;
    source.count = clustering->count;
    source.labels = clustering->labels;
    source.strays = clustering->strays;
    source.keeps_rows = option_int(ctx, options, SPECTRAL_OPT_KEEP_TRAINING_ROWS);
    source.embedding = clustering->embedding;
    source.confidences = clustering->confidences;
    if (!source.embedding && source.graph) {
        source.embedding = clustering->report->cell_embedding;
        source.vertex_cell = clustering->report->vertex_cell;
    }
    if (source.embedding) {
        note_number(ctx, "embedding_columns", (double)source.embedding->columns);
        source.gain = clustering->report->gain;
        source.unit_rows = clustering->report->unit_rows;
    }
    spectral_status status = model_create(ctx, &source, &model);
    if (!status && !source.keeps_rows && caller_wants_model(options))
        status = model_warn_of_missing_clusters(ctx, model);
    if (status)
        return status;
    clustering->model = clustering->model
                            ? handle_replace(&clustering->handle, clustering->model, model)
                            : handle_hold(&clustering->handle, model);
    return SPECTRAL_OK;
}

spectral_status summarize_representatives(spectral_context *ctx, const spectral_options *options,
                                          const spectral_matrix *rows,
                                          spectral_clustering *clustering)
{
    if (!clustering->model || option_int(ctx, options, SPECTRAL_OPT_KEEP_TRAINING_ROWS))
        return SPECTRAL_OK;
    return attach_model(
        ctx, options, (model_source){rows, .by_cosine = clustering->model->by_cosine}, clustering);
}
