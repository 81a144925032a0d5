/* The calls of spectral/table.h that cluster, embed, describe and label a table's rows. */
#include "encode/encoder.h"

#include <spectral/layout.h>

spectral_status spectral_cluster_table(spectral_context *ctx, const spectral_table *table,
                                       int64_t k, const spectral_options *options,
                                       spectral_clustering **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, table);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_texts *texts = NULL;
    OWNED spectral_matrix *points = NULL;
    status = table_as_input(ctx, table, 0, options, &texts, &points);
    if (!status)
        status = texts ? spectral_cluster_texts(ctx, texts, k, options, out)
                       : spectral_cluster_points(ctx, points, k, options, out);
    if (!status)
        options_warn_unused(ctx, options, EVERY_TOPIC);
    return status;
}

spectral_status spectral_embed_table(spectral_context *ctx, const spectral_table *table,
                                     int64_t dimensions, const spectral_options *options,
                                     spectral_eigenpairs **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, table);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_texts *texts = NULL;
    OWNED spectral_matrix *points = NULL;
    status = table_as_input(ctx, table, 0, options, &texts, &points);
    if (!status)
        status = texts ? spectral_embed_texts(ctx, texts, dimensions, options, out)
                       : spectral_embed_points(ctx, points, dimensions, options, out);
    if (!status)
        options_warn_unused(ctx, options, EVERY_TOPIC);
    return status;
}

spectral_status spectral_layout_table(spectral_context *ctx, const spectral_table *table,
                                      const spectral_options *options, spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, table);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_texts *texts = NULL;
    OWNED spectral_matrix *points = NULL;
    status = table_as_input(ctx, table, 0, options, &texts, &points);
    if (!status)
        status = texts ? spectral_layout_texts(ctx, texts, options, out)
                       : spectral_layout_points(ctx, points, options, out);
    if (!status)
        options_warn_unused(ctx, options, EVERY_TOPIC);
    return status;
}

spectral_status spectral_profile_table(spectral_context *ctx, const spectral_table *table,
                                       const int32_t *labels, int64_t count,
                                       const spectral_options *options, spectral_profile **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, table, labels);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_texts *texts = NULL;
    OWNED spectral_matrix *points = NULL;
    status = table_as_input(ctx, table, 0, options, &texts, &points);
    if (status)
        return status;
    return texts ? spectral_profile_texts(ctx, texts, labels, count, options, out)
                 : spectral_profile_points(ctx, points, labels, count, options, out);
}

spectral_status spectral_predict_table(spectral_context *ctx, const spectral_cluster_model *model,
                                       const spectral_table *table, spectral_prediction **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, model, table);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_texts *texts = NULL;
    OWNED spectral_matrix *points = NULL;
    int64_t columns = spectral_cluster_model_columns(model);
    const spectral_texts *names = spectral_cluster_model_column_names(model);
    status = columns ? table_as_points(ctx, table, names, columns, 0, &points)
                     : table_as_texts(ctx, table, &texts);
    if (status)
        return status;
    return texts ? spectral_predict_texts(ctx, model, texts, out)
                 : spectral_predict_points(ctx, model, points, out);
}
