#include "model/model.h"

#include "model/references.h"

static reference_chooser *choose_kind(const model_source *source)
{
    if (source->by_cosine && source->rows->start)
        return refer_to_terms;
    if (source->centers)
        return refer_to_centers;
    return source->keeps_rows ? refer_to_rows : refer_to_cells;
}

static spectral_status finish_embedding(spectral_context *ctx, const model_source *source,
                                        spectral_cluster_model *model)
{
    model->unit_rows = source->unit_rows;
    model->gain =
        pool_copy(&model->handle.pool, source->gain, model_dimensions(model), sizeof *model->gain);
    if (!model->gain)
        return SPECTRAL_ERR_MEMORY;
    if (source->keeps_rows)
        return SPECTRAL_OK;
    OWNED coded_matrix *coded = NULL;
    spectral_status status = matrix_encode(ctx, model->coordinates, &coded);
    if (status)
        return status;
    model->coded_coordinates = handle_hold(&model->handle, coded);
    model->coordinates = handle_replace(&model->handle, model->coordinates, coded->values);
    return SPECTRAL_OK;
}

spectral_status model_warn_of_missing_clusters(spectral_context *ctx,
                                               const spectral_cluster_model *model)
{
    SCOPED pool scratch = scratch_open(ctx);
    bool *is_known = pool_zeros(&scratch, model->count, sizeof *is_known);
    if (!is_known)
        return SPECTRAL_ERR_MEMORY;
    int64_t missing = model->count;
    for (int64_t i = 0; i < reference_count(model); i++) {
        missing -= !is_known[model->labels[i]];
        is_known[model->labels[i]] = true;
    }
    if (missing)
        warn(ctx,
             "the model leaves out %" PRId64 " of the %" PRId64 " clusters, which have too few "
             "rows for a summary; the option \"keep-training-rows\" keeps them",
             missing, model->count);
    return SPECTRAL_OK;
}

spectral_status model_create(spectral_context *ctx, const model_source *source,
                             spectral_cluster_model **out)
{
    OWNED spectral_cluster_model *model = handle_create(ctx, sizeof *model);
    if (!model)
        return SPECTRAL_ERR_MEMORY;
    model->count = source->count;
    model->by_cosine = source->by_cosine;
    stage_begin(ctx, "model");
    mute_begin(ctx);
    spectral_status status = choose_kind(source)(ctx, source, model);
    mute_end(ctx);
    if (!status && model->coordinates)
        status = finish_embedding(ctx, source, model);
    if (!status)
        *out = handle_retain(model);
    return status;
}

spectral_status model_set_map(spectral_context *ctx, spectral_cluster_model *model,
                              const feature_map *map, bool keeps_rows)
{
    if (keeps_rows || !map->donors) {
        model->map = handle_hold(&model->handle, map);
        return SPECTRAL_OK;
    }
    OWNED spectral_matrix *donors = NULL;
    OWNED feature_map *copy = handle_create(ctx, sizeof *copy);
    spectral_status status = copy ? summarize_donors(ctx, map, &donors) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    handle_copy_fields(copy, map, sizeof *map);
    handle_hold(&copy->handle, map);
    copy->donors = handle_hold(&copy->handle, donors);
    model->map = handle_hold(&model->handle, copy);
    return SPECTRAL_OK;
}

spectral_status model_copy(spectral_context *ctx, const spectral_cluster_model *model,
                           spectral_cluster_model **out)
{
    OWNED spectral_cluster_model *copy = handle_create(ctx, sizeof *copy);
    if (!copy)
        return SPECTRAL_ERR_MEMORY;
    handle_copy_fields(copy, model, sizeof *model);
    handle_hold(&copy->handle, model);
    copy->labels =
        pool_copy(&copy->handle.pool, model->labels, reference_count(model), sizeof *copy->labels);
    if (!copy->labels)
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(copy);
    return SPECTRAL_OK;
}

void model_renumber(spectral_cluster_model *model, const int32_t *renamed, int64_t count)
{
    for (int64_t i = 0; i < reference_count(model); i++)
        model->labels[i] = MAX(renamed[model->labels[i]], 0);
    model->count = count;
}

void spectral_cluster_model_free(spectral_cluster_model *model)
{
    handle_release(model);
}

int64_t spectral_cluster_model_count(const spectral_cluster_model *model)
{
    return model->count;
}

int64_t spectral_cluster_model_columns(const spectral_cluster_model *model)
{
    return model->map->vectorizer ? 0 : model->map->columns;
}

const spectral_texts *spectral_cluster_model_column_names(const spectral_cluster_model *model)
{
    return model->map->names;
}
