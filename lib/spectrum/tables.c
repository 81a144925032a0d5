/* Groups of a table's rows. */
#include "encode/encoder.h"

/* Spectra need no columns in common, so a table that lacks the classes' is read as it is. */
static spectral_status points_for(spectral_context *ctx, const spectral_table *table,
                                  const spectral_classifier *classifier, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_texts *names = spectral_classifier_column_names(classifier);
    int64_t columns = spectral_classifier_columns(classifier);
    spectral_role *roles = pool_array(&scratch, table->count, sizeof *roles);
    if (!roles)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = names ? spectral_table_match(ctx, table, names, roles) : SPECTRAL_OK;
    if (status == SPECTRAL_ERR_DATA) {
        warn(ctx, "%s, so only spectra can be compared", ctx->error);
        return table_as_points(ctx, table, NULL, 0, SPECTRAL_ENCODE_FILL_GAPS, out);
    }
    return status ? status
                  : table_as_points(ctx, table, names, columns, SPECTRAL_ENCODE_FILL_GAPS, out);
}

/* Sets neither result unless a column has the role of labels. */
static spectral_status read_classes(pool *owner, const spectral_table *table,
                                    const int32_t **membership, spectral_texts **names)
{
    int64_t column = 0;
    while (column < table->count && table->columns[column].role != SPECTRAL_ROLE_LABEL)
        column++;
    if (column == table->count)
        return SPECTRAL_OK;
    if (table->columns[column].kind == VALUES_OTHER)
        return refuse_arrow_type(owner->ctx, table, column);
    int32_t *labels = pool_array(owner, table->rows, sizeof *labels);
    if (!labels)
        return SPECTRAL_ERR_MEMORY;
    *membership = labels;
    spectral_status status = column_labels(owner->ctx, table, column, labels, names);
    if (!status && (*names)->count == 0)
        return fail(owner->ctx, SPECTRAL_ERR_DATA, "column %" PRId64 " (%s) names no class", column,
                    quote_cell(table->columns[column].name).text);
    return status;
}

spectral_status spectral_groups_from_table(spectral_context *ctx, const spectral_table *table,
                                           const spectral_classifier *classifier,
                                           const int32_t *membership, const spectral_texts *names,
                                           spectral_groups **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, table);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_texts *texts = NULL;
    OWNED spectral_matrix *points = NULL;
    OWNED spectral_texts *classes = NULL;
    if (!classifier && !membership && !names) {
        status = read_classes(&scratch, table, &membership, &classes);
        if (status)
            return status;
        names = classes;
    }
    if (!classifier)
        status = table_as_input(ctx, table, SPECTRAL_ENCODE_FILL_GAPS, NULL, &texts, &points);
    else if (spectral_classifier_input(classifier) == SPECTRAL_GROUPS_TEXTS)
        status = table_as_texts(ctx, table, &texts);
    else
        status = points_for(ctx, table, classifier, &points);
    if (status)
        return status;
    return texts ? spectral_groups_from_texts(ctx, texts, membership, names, out)
                 : spectral_groups_from_points(ctx, points, membership, names, out);
}
