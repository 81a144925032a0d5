/* Matches the columns of a source to those of the centroids, and reads its points. */
#include "spectrum/centroid.h"

static bool compares_directions(const recipe *rules)
{
    return recipe_setting(rules, SPECTRAL_OPT_SIMILARITY) == SPECTRAL_SIMILARITY_COSINE;
}

void read_point(const group_source *source, int64_t row, double *point)
{
    int64_t columns = source->rows->columns;
    matrix_read_row(source->rows, row, SPECTRAL_FLOAT64, point);
    if (!compares_directions(&source->recipe))
        return;
    double square = 0;
    for (int64_t j = 0; j < columns; j++)
        square += point[j] * point[j];
    double scale = square > 0 ? 1 / sqrt(square) : 0;
    for (int64_t j = 0; j < columns; j++)
        point[j] *= scale;
}

static bool same_texts(const spectral_texts *a, const spectral_texts *b)
{
    return a->count == b->count && a->start[a->count] == b->start[b->count] &&
           !memcmp(a->bytes, b->bytes, (size_t)a->start[a->count]);
}

bool centroids_fit_source(const centroids *model, const group_source *source)
{
    const spectral_texts *names = source->rows->names;
    const spectral_texts *known = source->recipe.columns;
    /* Sparse rows may end before the last column. */
    int64_t missing = model->means->rows - source->rows->columns;
    return source->recipe.term_counts || ((missing == 0 || (missing > 0 && source->rows->start)) &&
                                          (!names || !known || same_texts(names, known)));
}

spectral_status centroids_match(pool *owner, const centroids *model, const group_source *source,
                                int32_t **place)
{
    const spectral_matrix *rows = source->rows;
    *place = pool_array(owner, rows->columns, sizeof **place);
    if (!*place)
        return SPECTRAL_ERR_MEMORY;
    if (rows->names && rows->names == model->last_names) {
        memcpy(*place, model->last_place, (size_t)rows->columns * sizeof **place);
        return SPECTRAL_OK;
    }
    if (model->names && rows->names)
        return texts_match(owner->ctx, model->names, rows->names, *place);
    int64_t known = model->means ? model->means->rows : 0;
    for (int32_t column = 0; column < rows->columns; column++)
        (*place)[column] = column < known ? column : -1;
    return SPECTRAL_OK;
}
