#include "model/model.h"

#include "graph/adaptive.h"
#include "graph/similarity.h"
#include "kmeans/kmeans.h"
#include "metrics/geometry.h"
#include "neighbors/neighbors.h"

/* A reference reaches this many times as far as its last neighbour... */
static const double NEIGHBOR_REACHES = 2;
/* ...and a centre this many deviations past its rows' mean distance. */
static const double CENTER_DEVIATIONS = 4;

static spectral_status adopt_references(spectral_cluster_model *model, spectral_matrix *references)
{
    references->weights = NULL;
    references->names = NULL;
    model->references = handle_hold(&model->handle, references);
    model->labels = pool_array(&model->handle.pool, references->rows, sizeof *model->labels);
    model->reach = pool_zeros(&model->handle.pool, references->rows, sizeof *model->reach);
    return model->labels && model->reach ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

/* The rows that become references, and how far each one's neighbours lie. */
typedef struct chosen_rows {
    int64_t count;
    int32_t *rows; /* NULL for all */
    double *reach; /* NULL if it is not known yet */
} chosen_rows;

static spectral_status choose_references(pool *owner, const model_source *source, chosen_rows *out)
{
    const geometry *shape = source->graph ? source->graph->geometry : NULL;
    if (!shape) {
        duplicate_rows copies = {0};
        spectral_status status = find_duplicate_rows(owner->ctx, source->rows, owner, &copies);
        *out =
            (chosen_rows){copies.first ? copies.distinct : source->rows->rows, copies.first, NULL};
        return status;
    }
    int64_t count = source->graph->n;
    *out = (chosen_rows){count, pool_array(owner, count, sizeof(int32_t)),
                         pool_array(owner, count, sizeof(double))};
    if (!out->rows || !out->reach)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = source->rows->rows - 1; row >= 0; row--)
        out->rows[source->vertex ? source->vertex[row] : row] = (int32_t)row;
    for (int64_t vertex = 0; vertex < count; vertex++)
        out->reach[vertex] = shape->around[vertex].reach * shape->unit;
    return SPECTRAL_OK;
}

static spectral_status measure_reach(pool *owner, const spectral_cluster_model *model,
                                     chosen_rows *chosen)
{
    OWNED spectral_neighbors *lists = NULL;
    neighbor_request request = {model->references, .metric = model_metric(model), .count = VOTERS};
    chosen->reach = pool_zeros(owner, chosen->count, sizeof(double));
    spectral_status status =
        chosen->reach ? neighbors_search(owner->ctx, &request, NULL, &lists) : SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; !status && lists->count && row < lists->rows; row++)
        chosen->reach[row] = chord(lists->metric, lists->distance[(row + 1) * lists->count - 1]);
    return status;
}

static void describe_references(const chosen_rows *chosen, const model_source *source,
                                spectral_cluster_model *model)
{
    /* Near-duplicates have their last neighbour at hand, but reach as far as others do. */
    double mean = 0;
    for (int64_t i = 0; i < chosen->count; i++)
        if (!source->strays[chosen->rows ? chosen->rows[i] : i])
            mean += chosen->reach[i] / (double)chosen->count;
    for (int64_t i = 0; i < chosen->count; i++) {
        int64_t row = chosen->rows ? chosen->rows[i] : i;
        double reach = NEIGHBOR_REACHES * MAX(chosen->reach[i], mean / 2);
        model->labels[i] = source->labels[row];
        model->reach[i] = source->strays[row] ? -1 : MIN(reach, DBL_MAX);
    }
}

static spectral_status refer_to_rows(spectral_context *ctx, const model_source *source,
                                     spectral_cluster_model *model)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *references = NULL;
    OWNED spectral_matrix *coordinates = NULL;
    chosen_rows chosen;
    spectral_status status = choose_references(&scratch, source, &chosen);
    if (!status)
        status = matrix_select_rows(ctx, source->rows, chosen.rows, chosen.count,
                                    source->rows->type, &references);
    if (!status)
        status = adopt_references(model, references);
    if (!status && source->embedding)
        status =
            matrix_spread_rows(ctx, source->embedding, chosen.rows, chosen.count, &coordinates);
    if (!status && !chosen.reach)
        status = measure_reach(&scratch, model, &chosen);
    if (status)
        return status;
    model->coordinates = handle_hold(&model->handle, coordinates);
    describe_references(&chosen, source, model);
    return SPECTRAL_OK;
}

typedef struct padding {
    const spectral_matrix *embedding;
    spectral_matrix *padded;
} padding;

static void pad_range(void *job, int64_t begin, int64_t end, int worker)
{
    const padding *work = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        double *values = row_values(work->padded, row);
        matrix_read_row(work->embedding, row, SPECTRAL_FLOAT64, values);
        values[work->embedding->columns] = 1;
    }
}

/* Sums the rows' coordinates, and ones, by column: a new row's product with that is the sum of the
 * coordinates weighed by its similarity to each row. */
static spectral_status sum_coordinates(spectral_context *ctx, const spectral_matrix *unit_rows,
                                       const spectral_matrix *embedding,
                                       spectral_cluster_model *model)
{
    OWNED spectral_matrix *padded = NULL;
    OWNED spectral_matrix *transposed = NULL;
    OWNED spectral_matrix *sums = NULL;
    spectral_status status =
        matrix_allocate(ctx, embedding->rows, embedding->columns + 1, SPECTRAL_FLOAT64, &padded);
    if (status || (status = matrix_transpose(ctx, unit_rows, &transposed)) ||
        (status = parallel_for(ctx, padded->rows, 10 + (double)padded->columns, pad_range,
                               &(padding){embedding, padded})))
        return status;
    status = project_rows(ctx, transposed, padded, &sums);
    model->coordinates = handle_hold(&model->handle, sums);
    return status;
}

static spectral_status measure_center_reach(spectral_context *ctx, const spectral_matrix *rows,
                                            spectral_cluster_model *model)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t count = model->references->rows;
    int32_t *labels = pool_array(&scratch, rows->rows, sizeof *labels);
    double *nearest = pool_array(&scratch, rows->rows, sizeof *nearest);
    double(*sums)[3] = pool_zeros(&scratch, count, sizeof *sums);
    if (!labels || !nearest || !sums)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        kmeans_assign(ctx, rows, model->references, model->by_cosine, labels, nearest, NULL);
    double unit = model->by_cosine || !(rows->largest > 0) ? 1 : rows->largest;
    for (int64_t row = 0; !status && row < rows->rows; row++) {
        double length = nearest[row] / unit;
        sums[labels[row]][0] += row_weight(rows, row);
        sums[labels[row]][1] += row_weight(rows, row) * length;
        sums[labels[row]][2] += row_weight(rows, row) * length * length;
    }
    for (int32_t center = 0; center < count; center++) {
        double weight = MAX(sums[center][0], DBL_MIN);
        double mean = sums[center][1] / weight;
        double deviation = sqrt(MAX(sums[center][2] / weight - mean * mean, 0));
        double reach = unit * (mean + CENTER_DEVIATIONS * deviation + FLT_EPSILON * (1 + mean));
        model->labels[center] = center;
        /* A row at a right angle shares nothing with the centre. */
        model->reach[center] = MIN(reach, model->by_cosine ? M_SQRT2 * (1 - 1e-6) : DBL_MAX);
    }
    return status;
}

static spectral_status find_mean_directions(spectral_context *ctx, const model_source *source,
                                            const spectral_matrix *unit_rows, spectral_matrix **out)
{
    OWNED spectral_matrix *means = NULL;
    spectral_status status =
        cluster_means(ctx, unit_rows, source->labels, source->count, NULL, &means);
    return status ? status : matrix_unit_rows(ctx, means, NULL, means->rows, SPECTRAL_FLOAT64, out);
}

static spectral_status refer_to_centers(spectral_context *ctx, const model_source *source,
                                        spectral_cluster_model *model)
{
    OWNED spectral_matrix *unit_rows = NULL;
    OWNED spectral_matrix *references = NULL;
    const spectral_matrix *rows = source->rows;
    const spectral_matrix *centers = source->centers;
    spectral_status status =
        centers ? matrix_select_rows(ctx, centers, NULL, centers->rows, centers->type, &references)
                : matrix_unit_rows(ctx, rows, NULL, rows->rows, rows->type, &unit_rows);
    if (!status && !centers)
        status = find_mean_directions(ctx, source, unit_rows, &references);
    if (!status)
        status = adopt_references(model, references);
    if (!status && unit_rows && source->embedding)
        status = sum_coordinates(ctx, unit_rows, source->embedding, model);
    return status ? status : measure_center_reach(ctx, rows, model);
}

spectral_status model_create(spectral_context *ctx, const model_source *source,
                             spectral_cluster_model **out)
{
    OWNED spectral_cluster_model *model = handle_create(ctx, sizeof *model);
    if (!model)
        return SPECTRAL_ERR_MEMORY;
    model->count = source->count;
    model->by_cosine = source->by_cosine;
    model->of_centers = source->centers || (source->by_cosine && source->rows->start);
    stage_begin(ctx, "model");
    mute_begin(ctx);
    spectral_status status =
        (model->of_centers ? refer_to_centers : refer_to_rows)(ctx, source, model);
    mute_end(ctx);
    if (status)
        return status;
    if (model->coordinates) {
        model->unit_rows = source->unit_rows;
        model->gain = pool_copy(&model->handle.pool, source->gain, model_dimensions(model),
                                sizeof *model->gain);
        if (!model->gain)
            return SPECTRAL_ERR_MEMORY;
    }
    *out = handle_retain(model);
    return SPECTRAL_OK;
}

spectral_status model_copy(spectral_context *ctx, const spectral_cluster_model *model,
                           spectral_cluster_model **out)
{
    OWNED spectral_cluster_model *copy = handle_create(ctx, sizeof *copy);
    if (!copy)
        return SPECTRAL_ERR_MEMORY;
    memcpy((char *)copy + sizeof(handle), (const char *)model + sizeof(handle),
           sizeof *model - sizeof(handle));
    handle_hold(&copy->handle, model);
    copy->labels =
        pool_copy(&copy->handle.pool, model->labels, model->references->rows, sizeof *copy->labels);
    if (!copy->labels)
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(copy);
    return SPECTRAL_OK;
}

void model_renumber(spectral_cluster_model *model, const int32_t *renamed, int64_t count)
{
    for (int64_t i = 0; i < model->references->rows; i++)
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
