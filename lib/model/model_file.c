#include "features/gaps.h"
#include "features/rules.h"
#include "model/references.h"

static void put_optional(archive_writer *to, const double *values, int64_t count)
{
    archive_put_int(to, values != NULL);
    if (values)
        archive_put_array(to, SPECTRAL_FLOAT64, values, count);
}

static double *get_optional(archive_reader *from, handle *owner, int64_t count, double least)
{
    if (!archive_get_int(from, 0, 1))
        return NULL;
    return archive_get_array(from, owner, SPECTRAL_FLOAT64, count, least, DBL_MAX);
}

static bool is_full(const spectral_matrix *matrix, int64_t rows)
{
    return matrix->rows == rows && matrix->columns > 0 && !matrix->start && !matrix->has_gaps;
}

static void put_map(archive_writer *to, const void *stored)
{
    const feature_map *map = stored;
    vectorizer_put(to, map->vectorizer);
    archive_put_int(to, map->columns);
    archive_put_texts(to, map->names);
    put_optional(to, map->means, map->columns);
    put_optional(to, map->factors, map->columns);
    archive_put_matrix(to, map->basis);
    archive_put_int(to, map->storage);
    archive_put_int(to, map->transform);
    archive_put_real(to, map->depth);
    archive_put_matrix(to, map->donors);
    put_optional(to, map->center, map->basis ? map->basis->columns : 0);
}

static void get_fields_of_version_2(archive_reader *from, feature_map *map)
{
    map->storage = (row_storage)archive_get_int(from, STORAGE_AS_GIVEN, STORAGE_SPARSE);
    map->transform = (row_transform)archive_get_int(from, TRANSFORM_COLUMNS, TRANSFORM_COUNTS);
    map->depth = archive_get_real(from, 0, DBL_MAX);
    map->donors = archive_get_matrix(from, &map->handle);
    map->center = get_optional(from, &map->handle, map->basis ? map->basis->columns : 0, -DBL_MAX);
}

static bool donors_fit(const feature_map *map)
{
    const spectral_matrix *donors = map->donors;
    return map->means && donors->columns == map->columns && !donors->start &&
           donors->rows <= MOST_DONORS;
}

static bool map_is_consistent(const feature_map *map)
{
    return (map->vectorizer ? map->vectorizer->terms->count == map->columns : map->means != NULL) &&
           (!map->names || map->names->count == map->columns) &&
           (map->basis ? is_full(map->basis, map->columns) : !map->center) &&
           (!map->donors || donors_fit(map)) && (map->transform != TRANSFORM_TERMS || map->factors);
}

static void get_map(archive_reader *from, void *stored)
{
    feature_map *map = stored;
    map->vectorizer = vectorizer_get(from, &map->handle);
    map->columns = archive_get_int(from, 1, INT32_MAX);
    map->names = archive_get_texts(from, &map->handle);
    map->means = get_optional(from, &map->handle, map->columns, -DBL_MAX);
    map->factors = get_optional(from, &map->handle, map->columns, 0);
    map->basis = archive_get_matrix(from, &map->handle);
    if (from->version >= 2)
        get_fields_of_version_2(from, map);
    (void)archive_expect(from, map_is_consistent(map), "its columns do not agree");
}

static bool has_voters(const spectral_cluster_model *model)
{
    return model->kind == MODEL_OF_ROWS || model->kind == MODEL_OF_CELLS;
}

static void put_model(archive_writer *to, const void *whole)
{
    const spectral_cluster_model *model = whole;
    archive_put_handle(to, put_map, model->map);
    archive_put_int(to, model->count);
    archive_put_int(to, model->by_cosine);
    archive_put_int(to, model->kind);
    archive_put_int(to, model->nearest_decides);
    archive_put_int(to, model->unit_rows);
    coded_put(to, model->references, model->coded_references);
    archive_put_array(to, SPECTRAL_INT32, model->labels, reference_count(model));
    archive_put_array(to, SPECTRAL_FLOAT64, model->reach, reference_count(model));
    coded_put(to, model->coordinates, model->coded_coordinates);
    if (model->coordinates)
        archive_put_array(to, SPECTRAL_FLOAT64, model->gain, model_dimensions(model));
    if (has_voters(model))
        index_put(to, model->index);
}

static bool references_fit(const spectral_cluster_model *model)
{
    const spectral_matrix *references = model->references;
    const feature_map *map = model->map;
    if (!map || !references)
        return false;
    int64_t columns = map->basis ? map->basis->columns : map->columns;
    if (model->kind == MODEL_OF_TERMS)
        return model->by_cosine && is_full(references, columns) && references->largest <= 2;
    return references->rows > 0 && references->columns == columns &&
           (has_voters(model) || !references->start);
}

/* Format 1 has the centres of documents as it has those of k-means: a row for each. */
static void transpose_centers(archive_reader *from, spectral_cluster_model *model)
{
    OWNED spectral_matrix *terms = NULL;
    from->status = matrix_transpose(from->ctx, model->references, &terms);
    if (from->status)
        return;
    model->references = handle_replace(&model->handle, model->references, terms);
    model->kind = MODEL_OF_TERMS;
    (void)archive_expect(from, references_fit(model), "its centres are no directions");
}

static bool coordinates_fit(const spectral_cluster_model *model)
{
    return model->kind != MODEL_OF_CENTERS &&
           is_full(model->coordinates, model->references->rows) && model_dimensions(model) > 0;
}

static void get_index(archive_reader *from, spectral_cluster_model *model)
{
    OWNED reference_index *index = NULL;
    if (model->kind == MODEL_OF_TERMS) {
        from->status = measure_term_centers(from->ctx, model);
    } else if (model->kind == MODEL_OF_CENTERS) {
        from->status = index_without_tree(from->ctx, model->references, &index);
        model->index = handle_hold(&model->handle, index);
    } else if (from->version >= 2) {
        model->index = index_get(from, &model->handle, model->references);
    }
}

static void get_model(archive_reader *from, void *whole)
{
    spectral_cluster_model *model = whole;
    handle *owner = &model->handle;
    model->map = archive_get_handle(from, owner, get_map, sizeof *model->map);
    model->count = archive_get_int(from, 1, INT32_MAX);
    model->by_cosine = archive_get_int(from, 0, 1);
    model->kind = (model_kind)archive_get_int(
        from, MODEL_OF_ROWS, from->version >= 2 ? MODEL_OF_TERMS : MODEL_OF_CENTERS);
    model->nearest_decides = archive_get_int(from, 0, 1);
    model->unit_rows = archive_get_int(from, 0, 1);
    model->references = coded_get(from, owner, &model->coded_references);
    if (!archive_expect(from, references_fit(model), "its references do not fit its columns"))
        return;
    int64_t count = reference_count(model);
    model->labels =
        archive_get_array(from, owner, SPECTRAL_INT32, count, 0, (double)model->count - 1);
    model->reach = archive_get_array(from, owner, SPECTRAL_FLOAT64, count, -1, DBL_MAX);
    model->coordinates = coded_get(from, owner, &model->coded_coordinates);
    if (!from->status && from->version == 1 && model->kind == MODEL_OF_CENTERS &&
        model->by_cosine && (model->coordinates || model->map->vectorizer))
        transpose_centers(from, model);
    if (model->coordinates &&
        archive_expect(from, coordinates_fit(model), "its embedding does not fit its references"))
        model->gain =
            archive_get_array(from, owner, SPECTRAL_FLOAT64, model_dimensions(model), 0, FLT_MAX);
    if (!from->status)
        get_index(from, model);
}

static void put_sections(archive_writer *to, const void *model)
{
    put_model(to, model);
    rules_put(to, spectral_cluster_model_column_names(model));
}

static void get_sections(archive_reader *from, void *model)
{
    get_model(from, model);
    if (!from->status)
        rules_get(from, spectral_cluster_model_column_names(model));
}

spectral_status spectral_cluster_model_save(spectral_context *ctx,
                                            const spectral_cluster_model *model,
                                            spectral_bytes **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, model);
    return status ? status : archive_save(ctx, SPECTRAL_MODEL_CLUSTERING, put_sections, model, out);
}

spectral_status spectral_cluster_model_load(spectral_context *ctx, const spectral_bytes *bytes,
                                            spectral_cluster_model **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, bytes);
    return status ? status
                  : archive_load(ctx, SPECTRAL_MODEL_CLUSTERING, get_sections, bytes, sizeof **out,
                                 out);
}
