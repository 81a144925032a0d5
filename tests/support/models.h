/* Saving, loading and using a clustering's model. All results are freed after the test. */
#ifndef TESTS_SUPPORT_MODELS_H
#define TESTS_SUPPORT_MODELS_H

#include "support/support.h"

static inline spectral_bytes *saved(const spectral_clustering *result)
{
    spectral_bytes *bytes = NULL;
    assert_ok(spectral_cluster_model_save(ctx, spectral_clustering_model(result), &bytes));
    return keep(bytes, spectral_bytes_free);
}

static inline spectral_cluster_model *reloaded(const spectral_clustering *result)
{
    spectral_cluster_model *model = NULL;
    assert_ok(spectral_cluster_model_load(ctx, saved(result), &model));
    return keep(model, spectral_cluster_model_free);
}

static inline spectral_prediction *predicted(const spectral_cluster_model *model,
                                             const spectral_matrix *points)
{
    spectral_prediction *answers = NULL;
    assert_ok(spectral_predict_points(ctx, model, points, &answers));
    return keep(answers, spectral_prediction_free);
}

#endif
