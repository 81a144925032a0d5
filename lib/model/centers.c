/* Models with one centre for each cluster. */
#include "data/block.h"
#include "kmeans/kmeans.h"
#include "model/references.h"

/* A centre's reach is its rows' mean distance plus this many standard deviations. */
static const double CENTER_DEVIATIONS = 4;
/* Distances that come from products in float, or from codes, may be off by this much. */
static const double PRODUCT_ERROR = 2e-3;

/* `center` has each row's reference or -1, and `distance` how far that is. */
static spectral_status set_reach(spectral_context *ctx, const spectral_matrix *rows,
                                 const int32_t *center, const double *distance,
                                 spectral_cluster_model *model)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t count = reference_count(model);
    double(*sums)[3] = pool_zeros(&scratch, count, sizeof *sums);
    model->reach = pool_array(&model->handle.pool, count, sizeof *model->reach);
    if (!sums || !model->reach)
        return SPECTRAL_ERR_MEMORY;
    double unit = model->by_cosine || !(rows->largest > 0) ? 1 : rows->largest;
    for (int64_t row = 0; row < rows->rows; row++) {
        if (center[row] < 0)
            continue;
        double length = distance[row] / unit;
        sums[center[row]][0] += row_weight(rows, row);
        sums[center[row]][1] += row_weight(rows, row) * length;
        sums[center[row]][2] += row_weight(rows, row) * length * length;
    }
    double error = model->kind == MODEL_OF_TERMS ? PRODUCT_ERROR : FLT_EPSILON;
    for (int64_t c = 0; c < count; c++) {
        double weight = MAX(sums[c][0], DBL_MIN);
        double mean = sums[c][1] / weight;
        double deviation = sqrt(MAX(sums[c][2] / weight - mean * mean, 0));
        double reach = unit * (mean + CENTER_DEVIATIONS * deviation + error * (1 + mean));
        /* A row at a right angle shares nothing with the centre. */
        model->reach[c] = MIN(reach, model->by_cosine ? M_SQRT2 * (1 - 1e-6) : DBL_MAX);
    }
    return SPECTRAL_OK;
}

static spectral_status copy_centers(spectral_context *ctx, const spectral_matrix *centers,
                                    spectral_cluster_model *model, spectral_matrix **out)
{
    model->labels = pool_array(&model->handle.pool, centers->rows, sizeof *model->labels);
    if (!model->labels)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t c = 0; c < centers->rows; c++)
        model->labels[c] = c;
    spectral_status status =
        matrix_select_rows(ctx, centers, NULL, centers->rows, centers->type, out);
    if (!status)
        (*out)->names = NULL;
    return status;
}

spectral_status refer_to_centers(spectral_context *ctx, const model_source *source,
                                 spectral_cluster_model *model)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *centers = NULL;
    OWNED reference_index *index = NULL;
    const spectral_matrix *rows = source->rows;
    int32_t *nearest = pool_array(&scratch, rows->rows, sizeof *nearest);
    double *distance = pool_array(&scratch, rows->rows, sizeof *distance);
    if (!nearest || !distance)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = copy_centers(ctx, source->centers, model, &centers);
    if (!status)
        status = index_without_tree(ctx, centers, &index);
    if (!status)
        status = kmeans_assign(ctx, rows, centers, model->by_cosine, nearest, distance, NULL);
    if (status)
        return status;
    model->kind = MODEL_OF_CENTERS;
    model->references = handle_hold(&model->handle, centers);
    model->index = handle_hold(&model->handle, index);
    return set_reach(ctx, rows, nearest, distance, model);
}

typedef struct padding {
    const spectral_matrix *embedding;
    const block *padded;
} padding;

static void pad_range(void *job, int64_t begin, int64_t end, int worker)
{
    const padding *work = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        void *values = block_row(work->padded, row);
        matrix_read_row(work->embedding, row, work->padded->type, values);
        real_put(values, work->padded->type, work->embedding->columns, 1);
    }
}

/* Sums the rows' coordinates, and ones, by column: a new row's product with that is the sum of the
 * coordinates weighed by its similarity to each row. */
static spectral_status sum_coordinates(spectral_context *ctx, const spectral_matrix *unit_rows,
                                       const spectral_matrix *embedding, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *transposed = NULL;
    const int64_t columns = embedding->columns + 1;
    block padded = block_allocate(&scratch, embedding->rows, columns, unit_rows->type);
    block sums = block_allocate(&scratch, unit_rows->columns, columns, unit_rows->type);
    if (!padded.values || !sums.values)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = matrix_transpose(ctx, unit_rows, &transposed);
    if (!status)
        status = parallel_for(ctx, padded.rows, 10 + (double)columns, pad_range,
                              &(padding){embedding, &padded});
    if (status)
        return status;
    sparse_rows terms = sparse_rows_of(transposed);
    status = sparse_multiply(ctx, &terms, &padded, &sums);
    return status ? status : block_to_matrix(ctx, &sums, columns, out);
}

/* Lists the clusters that get a centre in `model->labels`. A summary has none for a cluster of one
 * row, which would be that row; where that leaves none, all rows share one. */
static spectral_status choose_clusters(spectral_context *ctx, const model_source *source,
                                       spectral_cluster_model *model, int32_t *center,
                                       int64_t *count)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *place = pool_zeros(&scratch, source->count, sizeof *place);
    model->labels = pool_zeros(&model->handle.pool, source->count, sizeof *model->labels);
    if (!place || !model->labels)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < source->rows->rows; row++)
        place[source->labels[row]] += source->keeps_rows || !row_is_zero(source->rows, row);
    *count = 0;
    for (int32_t c = 0; c < source->count; c++) {
        bool is_kept = place[c] > !source->keeps_rows;
        place[c] = is_kept ? (int32_t)*count : -1;
        if (is_kept)
            model->labels[(*count)++] = c;
    }
    for (int64_t row = 0; row < source->rows->rows; row++)
        center[row] = *count ? place[source->labels[row]] : 0;
    *count = MAX(*count, 1);
    return SPECTRAL_OK;
}

static spectral_status find_directions(spectral_context *ctx, const model_source *source,
                                       const spectral_matrix *unit_rows, int32_t *center,
                                       spectral_cluster_model *model, spectral_matrix **out)
{
    if (source->centers) {
        memcpy(center, source->labels, (size_t)unit_rows->rows * sizeof *center);
        return copy_centers(ctx, source->centers, model, out);
    }
    OWNED spectral_matrix *means = NULL;
    int64_t count = 0;
    spectral_status status = choose_clusters(ctx, source, model, center, &count);
    if (!status)
        status = cluster_means(ctx, unit_rows, center, count, NULL, &means);
    return status ? status : matrix_unit_rows(ctx, means, NULL, count, SPECTRAL_FLOAT64, out);
}

static void add_squares(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const spectral_matrix *terms = job;
    (void)worker;
    for (int64_t term = begin; term < end; term++)
        for (int64_t c = 0; c < terms->columns; c++) {
            double value = float_or_double_at(row_values(terms, term), terms->type, c);
            sums[c] += value * value;
        }
}

spectral_status measure_term_centers(spectral_context *ctx, spectral_cluster_model *model)
{
    const spectral_matrix *terms = model->references;
    model->squares = pool_array(&model->handle.pool, terms->columns, sizeof *model->squares);
    if (!model->squares)
        return SPECTRAL_ERR_MEMORY;
    return parallel_sum(ctx, terms->rows, (double)terms->columns, add_squares, (void *)terms,
                        terms->columns, model->squares);
}

typedef struct own_distances {
    const spectral_cluster_model *model;
    const spectral_matrix *unit_rows;
    const int32_t *center;
    double *distance;
} own_distances;

static void measure_documents(void *job, int64_t begin, int64_t end, int worker)
{
    const own_distances *work = job;
    const spectral_matrix *rows = work->unit_rows;
    const spectral_matrix *terms = work->model->references;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        int32_t c = MAX(work->center[row], 0);
        double square = work->model->squares[c];
        for (int64_t e = rows->start[row]; e < rows->start[row + 1]; e++) {
            double value = float_or_double_at(rows->values, rows->type, e);
            square += value * (value - 2 * float_or_double_at(row_values(terms, rows->column[e]),
                                                              terms->type, c));
        }
        work->distance[row] = sqrt(MAX(square, 0));
    }
}

/* The centres of k-means stay exact, so that a training row keeps its label. */
static spectral_status adopt_terms(spectral_context *ctx, const model_source *source,
                                   const spectral_matrix *directions, spectral_cluster_model *model)
{
    OWNED spectral_matrix *terms = NULL;
    OWNED coded_matrix *coded = NULL;
    spectral_status status = matrix_transpose(ctx, directions, &terms);
    if (!status && !source->keeps_rows && !source->centers)
        status = matrix_encode(ctx, terms, &coded);
    if (status)
        return status;
    model->kind = MODEL_OF_TERMS;
    model->coded_references = handle_hold(&model->handle, coded);
    model->references = handle_hold(&model->handle, coded ? coded->values : terms);
    return measure_term_centers(ctx, model);
}

spectral_status refer_to_terms(spectral_context *ctx, const model_source *source,
                               spectral_cluster_model *model)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *unit_rows = NULL;
    OWNED spectral_matrix *directions = NULL;
    OWNED spectral_matrix *sums = NULL;
    const spectral_matrix *rows = source->rows;
    int32_t *center = pool_array(&scratch, rows->rows, sizeof *center);
    double *distance = pool_array(&scratch, rows->rows, sizeof *distance);
    if (!center || !distance)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = matrix_unit_rows(ctx, rows, NULL, rows->rows, rows->type, &unit_rows);
    if (!status)
        status = find_directions(ctx, source, unit_rows, center, model, &directions);
    if (!status)
        status = adopt_terms(ctx, source, directions, model);
    if (!status && source->embedding)
        status = sum_coordinates(ctx, unit_rows, source->embedding, &sums);
    if (!status)
        status = parallel_for(ctx, rows->rows, 5 + 4 * mean_row_length(rows), measure_documents,
                              &(own_distances){model, unit_rows, center, distance});
    model->coordinates = handle_hold(&model->handle, sums);
    return status ? status : set_reach(ctx, rows, center, distance, model);
}
