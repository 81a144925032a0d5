#include "model/voters.h"

#include "graph/adaptive.h"
#include "neighbors/neighbors.h"

/* Sparse rows with up to this many columns for each entry are made dense. */
enum { DENSE_COLUMNS_AN_ENTRY = 16 };

static void drop_zero_rows(const spectral_matrix *rows, distinct_rows *distinct)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < distinct->count; i++) {
        if (row_is_zero(rows, distinct->row[i]))
            continue;
        distinct->row[kept] = distinct->row[i];
        distinct->copies[kept] = distinct->copies[i];
        if (distinct->reach)
            distinct->reach[kept] = distinct->reach[i];
        kept++;
    }
    distinct->count = kept ? kept : distinct->count;
}

spectral_status list_distinct_rows(pool *owner, const model_source *source, distinct_rows *out)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    const geometry *shape = source->graph ? source->graph->geometry : NULL;
    const int32_t *group = source->vertex;
    int64_t count = shape ? source->graph->n : source->rows->rows;
    if (!shape) {
        duplicate_rows found = {0};
        spectral_status status = find_duplicate_rows(owner->ctx, source->rows, &scratch, &found);
        if (status)
            return status;
        group = found.group;
        count = group ? found.distinct : count;
    }
    *out = (distinct_rows){count, pool_array(owner, count, sizeof(int32_t)),
                           pool_zeros(owner, count, sizeof(int32_t)), NULL};
    if (!out->row || !out->copies)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    for (int64_t row = 0; !status && row < source->rows->rows; row++) {
        int64_t own = group ? group[row] : row;
        if (out->copies[own]++ == 0)
            out->row[own] = (int32_t)row;
        status = checkpoint_at(owner->ctx, row);
    }
    if (status)
        return status;
    if (shape && source->keeps_rows) {
        out->reach = pool_array(owner, count, sizeof *out->reach);
        if (!out->reach)
            return SPECTRAL_ERR_MEMORY;
        for (int64_t vertex = 0; vertex < count; vertex++)
            out->reach[vertex] = shape->around[vertex].reach * shape->unit;
    }
    if (source->by_cosine)
        drop_zero_rows(source->rows, out);
    return SPECTRAL_OK;
}

spectral_status copy_for_search(spectral_context *ctx, const spectral_matrix *rows,
                                const int32_t *listed, int64_t count, bool by_cosine,
                                spectral_matrix **out)
{
    OWNED spectral_matrix *copy = NULL;
    spectral_status status = (by_cosine ? matrix_unit_rows : matrix_select_rows)(
        ctx, rows, listed, count, rows->type, &copy);
    if (status)
        return status;
    copy->weights = NULL;
    copy->names = NULL;
    bool is_wide = (double)rows->columns > DENSE_COLUMNS_AN_ENTRY * (1 + mean_row_length(rows));
    status = matrix_inspect(ctx, copy, false);
    return status ? status : store_rows(ctx, copy, is_wide ? STORAGE_AS_GIVEN : STORAGE_DENSE, out);
}

spectral_status adopt_voters(spectral_context *ctx, const voter_set *voters,
                             spectral_cluster_model *model)
{
    OWNED reference_index *index = NULL;
    OWNED spectral_matrix *coordinates = NULL;
    const int64_t count = voters->rows->rows;
    spectral_status status = voters->rows->start
                                 ? SPECTRAL_OK
                                 : index_build(ctx, voters->rows, voters->patience, &index);
    const int32_t *order = index ? index->shape->order : NULL;
    if (!status && voters->coordinates)
        status = matrix_spread_rows(ctx, voters->coordinates, order, count, &coordinates);
    if (status)
        return status;
    model->index = handle_hold(&model->handle, index);
    model->references = handle_hold(&model->handle, index ? index->references : voters->rows);
    model->coordinates = handle_hold(&model->handle, coordinates);
    model->labels = pool_array(&model->handle.pool, count, sizeof *model->labels);
    model->reach = pool_array(&model->handle.pool, count, sizeof *model->reach);
    if (!model->labels || !model->reach)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; !status && i < count; i++) {
        model->labels[i] = voters->labels[order ? order[i] : i];
        model->reach[i] = voters->reach[order ? order[i] : i];
        status = checkpoint_at(ctx, i);
    }
    return status;
}
