#include "model/answers.h"

/* Values are clamped to this many times the training data's largest. */
static const double CLAMP_FACTOR = 1e6;

static answer_method *const answer_methods[] = {[MODEL_OF_ROWS] = answer_by_votes,
                                                [MODEL_OF_CENTERS] = answer_by_centers,
                                                [MODEL_OF_CELLS] = answer_by_votes,
                                                [MODEL_OF_TERMS] = answer_by_terms};

/* Under the cosine, rows get length 1. Otherwise one extreme value would set the scale of all
 * distances, and the other rows' would underflow. */
static spectral_status prepare_rows(spectral_context *ctx, const spectral_cluster_model *model,
                                    const spectral_matrix *rows, spectral_matrix **out)
{
    if (model->by_cosine)
        return matrix_unit_rows(ctx, rows, NULL, rows->rows, rows->type, out);
    double limit = CLAMP_FACTOR * model->references->largest;
    if (!(limit > 0 && rows->largest > limit)) {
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

    OWNED spectral_matrix *prepared = NULL;
    if (!status)
        status = prepare_rows(ctx, model, rows, &prepared);
    mute_begin(ctx);
    if (!status && rows->rows)
        status = answer_methods[model->kind](ctx, model, prepared, made);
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
