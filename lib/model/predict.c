#include "graph/similarity.h"
#include "kmeans/kmeans.h"
#include "metrics/geometry.h"
#include "model/model.h"
#include "neighbors/neighbors.h"

/* A value this many times the training data's largest is as far out as any. */
static const double WILD_FACTOR = 1e6;

typedef struct predicting {
    const spectral_cluster_model *model;
    const spectral_matrix *rows;
    const spectral_neighbors *lists; /* for votes */
    const double *second;            /* for centres; the nearest distance is in `confidences` */
    const spectral_matrix *sums;     /* the rows' products with the centres' coordinates */
    spectral_prediction *result;
} predicting;

/* Nyström's extension: the similarity-weighted mean of the known coordinates, over 1 - λ. */
static void finish_coordinates(const spectral_cluster_model *model, double total, bool exact,
                               double *coordinates)
{
    int64_t dimensions = model_dimensions(model);
    double square = 0;
    for (int64_t j = 0; j < dimensions; j++) {
        coordinates[j] *= total > 0 ? (exact ? 1 : model->gain[j]) / total : 0;
        square += coordinates[j] * coordinates[j];
    }
    for (int64_t j = 0; model->unit_rows && square > 0 && j < dimensions; j++)
        coordinates[j] /= sqrt(square);
}

/* Votes fall with the square of the distance, so that a known row gets its own answer, and by a
 * Gaussian as wide as the nearest reference's neighbourhood. */
static double weigh_voters(const predicting *work, int64_t row, double nearest, double *weight)
{
    const spectral_neighbors *lists = work->lists;
    double width = MAX(work->model->reach[lists->index[row * lists->count]] / 4, nearest);
    double total = 0;
    for (int64_t i = 0; i < lists->count; i++) {
        double length = chord(lists->metric, lists->distance[row * lists->count + i]);
        double ratio = length > nearest ? nearest / length : 1;
        double excess = ratio > 0 && ratio < 1 ? length / width * (length / width) : 0;
        weight[i] = ratio * ratio * exp(-0.5 * excess * (1 - ratio * ratio));
        total += weight[i];
    }
    return total;
}

static void count_votes(const predicting *work, int64_t row, const double *weight, double total)
{
    const int32_t *voter = work->lists->index + row * work->lists->count;
    const int32_t *labels = work->model->labels;
    double votes[VOTERS] = {0};
    int64_t best = 0;
    for (int64_t i = 0; i < work->lists->count; i++) {
        for (int64_t j = 0; j < work->lists->count; j++)
            votes[i] += labels[voter[j]] == labels[voter[i]] ? weight[j] : 0;
        best = votes[i] > votes[best] && !work->model->nearest_decides ? i : best;
    }
    double rival = 0;
    for (int64_t i = 0; i < work->lists->count; i++)
        rival = labels[voter[i]] != labels[voter[best]] ? MAX(rival, votes[i]) : rival;
    work->result->labels[row] = labels[voter[best]];
    work->result->confidences[row] = CLAMP((votes[best] - rival) / total, 0, 1);
}

static void vote_range(void *job, int64_t begin, int64_t end, int worker)
{
    const predicting *work = job;
    const spectral_cluster_model *model = work->model;
    const spectral_neighbors *lists = work->lists;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const int32_t *voter = lists->index + row * lists->count;
        double nearest = chord(lists->metric, lists->distance[row * lists->count]);
        double weight[VOTERS] = {0};
        double total = weigh_voters(work, row, nearest, weight);
        count_votes(work, row, weight, total);
        work->result->outliers[row] =
            nearest > model->reach[voter[0]] || (model->by_cosine && row_is_zero(work->rows, row));
        if (!work->result->embedding)
            continue;
        double *coordinates = row_values(work->result->embedding, row);
        for (int64_t j = 0; j < model->coordinates->columns; j++) {
            coordinates[j] = 0;
            for (int64_t i = 0; i < lists->count; i++)
                coordinates[j] += weight[i] * real_at(row_values(model->coordinates, voter[i]),
                                                      model->coordinates->type, j);
        }
        finish_coordinates(model, total, nearest == 0, coordinates);
    }
}

static spectral_status predict_by_votes(spectral_context *ctx, predicting *work)
{
    OWNED spectral_neighbors *lists = NULL;
    neighbor_request request = {work->model->references, work->rows, model_metric(work->model),
                                .count = VOTERS};
    spectral_status status = neighbors_search(ctx, &request, NULL, &lists);
    work->lists = lists;
    double nanos = 300 + VOTERS * (double)model_dimensions(work->model);
    return status ? status : parallel_for(ctx, work->rows->rows, nanos, vote_range, work);
}

static void judge_range(void *job, int64_t begin, int64_t end, int worker)
{
    const predicting *work = job;
    const spectral_cluster_model *model = work->model;
    spectral_prediction *result = work->result;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        double nearest = result->confidences[row];
        double second = work->second[row];
        bool empty = model->by_cosine && row_is_zero(work->rows, row);
        /* For directions, the two cosines are compared, as all distances may be close to √2. */
        double cosine = 1 - nearest * nearest / 2;
        double ratio = !model->by_cosine ? nearest / second : (1 - second * second / 2) / cosine;
        bool clear = !empty && ratio < 1 && (!model->by_cosine || cosine > 1e-6);
        result->confidences[row] = clear ? 1 - MAX(ratio, 0) : 0;
        result->outliers[row] = empty || nearest > model->reach[result->labels[row]];
        result->labels[row] = model->labels[result->labels[row]];
        if (!work->sums)
            continue;
        const void *sums = row_values(work->sums, row);
        double *coordinates = row_values(result->embedding, row);
        int64_t dimensions = model_dimensions(model);
        convert_reals(coordinates, SPECTRAL_FLOAT64, sums, work->sums->type, dimensions);
        finish_coordinates(model, real_at(sums, work->sums->type, dimensions), false, coordinates);
    }
}

static spectral_status predict_by_centers(spectral_context *ctx, predicting *work)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *sums = NULL;
    const spectral_cluster_model *model = work->model;
    double *second = pool_array(&scratch, work->rows->rows, sizeof *second);
    if (!second)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = kmeans_assign(ctx, work->rows, model->references, model->by_cosine,
                                           work->result->labels, work->result->confidences, second);
    if (!status && work->result->embedding)
        status = project_rows(ctx, work->rows, model->coordinates, &sums);
    work->second = second;
    work->sums = sums;
    double nanos = 20 + 3 * (double)model_dimensions(model);
    return status ? status : parallel_for(ctx, work->rows->rows, nanos, judge_range, work);
}

/* One wild value would set the scale of all distances, and the other rows' would underflow. */
static spectral_status tame_rows(spectral_context *ctx, const spectral_cluster_model *model,
                                 const spectral_matrix *rows, spectral_matrix **out)
{
    double limit = WILD_FACTOR * model->references->largest;
    if (model->by_cosine || !(limit > 0 && rows->largest > limit)) {
        *out = handle_retain(rows);
        return SPECTRAL_OK;
    }
    spectral_status status = matrix_select_rows(ctx, rows, NULL, rows->rows, rows->type, out);
    if (status)
        return status;
    spectral_matrix *copy = *out;
    for (int64_t i = 0; i < spectral_matrix_entries(copy); i++) {
        double value = real_at(copy->values, copy->type, i);
        real_put(copy->values, copy->type, i, CLAMP(value, -limit, limit));
    }
    copy->largest = limit;
    return SPECTRAL_OK;
}

spectral_status predict_rows(spectral_context *ctx, const spectral_cluster_model *model,
                             const spectral_matrix *rows, bool embed, spectral_prediction **out)
{
    OWNED spectral_matrix *embedding = NULL;
    OWNED spectral_prediction *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    made->rows = rows->rows;
    made->labels = pool_array(&made->handle.pool, rows->rows, sizeof *made->labels);
    made->confidences = pool_array(&made->handle.pool, rows->rows, sizeof *made->confidences);
    made->outliers = pool_array(&made->handle.pool, rows->rows, sizeof *made->outliers);
    if (!made->labels || !made->confidences || !made->outliers)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    if (embed && model->coordinates)
        status =
            matrix_allocate(ctx, rows->rows, model_dimensions(model), SPECTRAL_FLOAT64, &embedding);
    made->embedding = handle_hold(&made->handle, embedding);

    OWNED spectral_matrix *tame = NULL;
    if (!status)
        status = tame_rows(ctx, model, rows, &tame);
    predicting work = {.model = model, .rows = tame, .result = made};
    mute_begin(ctx);
    if (!status && rows->rows)
        status = (model->of_centers ? predict_by_centers : predict_by_votes)(ctx, &work);
    mute_end(ctx);
    if (!status && embedding)
        status = matrix_inspect(ctx, embedding, false);
    if (status)
        return status;
    *out = handle_retain(made);
    return SPECTRAL_OK;
}

static spectral_status predict_aligned(spectral_context *ctx, const spectral_cluster_model *model,
                                       const spectral_matrix *points, spectral_prediction **out)
{
    OWNED spectral_matrix *rows = NULL;
    stage_begin(ctx, "prediction");
    spectral_status status = feature_map_apply(ctx, model->map, points, &rows);
    return status ? status : predict_rows(ctx, model, rows, true, out);
}

spectral_status spectral_predict_points(spectral_context *ctx, const spectral_cluster_model *model,
                                        const spectral_matrix *points, spectral_prediction **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, model, points);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *aligned = NULL;
    if (model->map->vectorizer)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the model was fitted on texts, not on points");
    status = feature_map_align(ctx, model->map, points, &aligned);
    if (status)
        return status;
    if (aligned->has_gaps)
        warn(ctx, "missing values were filled %s the training data",
             model->map->donors ? "from similar rows of" : "with their column's mean in");
    return predict_aligned(ctx, model, aligned, out);
}

spectral_status spectral_predict_texts(spectral_context *ctx, const spectral_cluster_model *model,
                                       const spectral_texts *texts, spectral_prediction **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, model, texts);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *counts = NULL;
    OWNED spectral_matrix *vectors = NULL;
    const spectral_vectorizer *vectorizer = model->map->vectorizer;
    if (!vectorizer)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the model was fitted on points, not on texts");
    stage_begin(ctx, "terms");
    status = vectorizer_count(ctx, vectorizer, texts, &counts);
    if (!status)
        status = vectorizer_weigh(ctx, vectorizer, counts, SPECTRAL_FLOAT32, &vectors);
    return status ? status : predict_aligned(ctx, model, vectors, out);
}

void spectral_prediction_free(spectral_prediction *prediction)
{
    handle_release(prediction);
}

int64_t spectral_prediction_rows(const spectral_prediction *prediction)
{
    return prediction->rows;
}

const int32_t *spectral_prediction_labels(const spectral_prediction *prediction)
{
    return prediction->labels;
}

const double *spectral_prediction_confidences(const spectral_prediction *prediction)
{
    return prediction->confidences;
}

const uint8_t *spectral_prediction_outliers(const spectral_prediction *prediction)
{
    return prediction->outliers;
}

const spectral_matrix *spectral_prediction_embedding(const spectral_prediction *prediction)
{
    return prediction->embedding;
}
