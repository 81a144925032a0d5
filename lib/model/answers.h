/* How each kind of model answers for rows that its feature map has been applied to. Under the
 * cosine the rows have length 1, or are zero. */
#ifndef MODEL_ANSWERS_H
#define MODEL_ANSWERS_H

#include "model/model.h"

typedef spectral_status answer_method(spectral_context *ctx, const spectral_cluster_model *model,
                                      const spectral_matrix *rows, spectral_prediction *result);

answer_method answer_by_votes;
answer_method answer_by_centers;
answer_method answer_by_terms;

/* Nyström's extension: the similarity-weighted mean of the known coordinates, over 1 - λ unless
 * they are `exact`. `coordinates` has their weighted sum, and `total` the weights'. */
static inline void finish_coordinates(const spectral_cluster_model *model, double total, bool exact,
                                      double *coordinates)
{
    int64_t dimensions = model_dimensions(model);
    double share = total > DBL_MIN ? 1 / total : 0;
    double square = 0;
    for (int64_t j = 0; j < dimensions; j++) {
        coordinates[j] *= exact ? share : model->gain[j] * share;
        square += coordinates[j] * coordinates[j];
    }
    double stretch = model->unit_rows && square > 0 ? 1 / sqrt(square) : 1;
    for (int64_t j = 0; j < dimensions; j++)
        coordinates[j] *= stretch;
}

#endif
