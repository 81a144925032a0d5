/* Answers by the vote of the nearest rows or cells. */
#include "graph/similarity.h"
#include "model/answers.h"
#include "neighbors/neighbors.h"

typedef struct voting {
    const spectral_context *ctx;
    const spectral_cluster_model *model;
    const spectral_matrix *rows;
    const spectral_neighbors *lists; /* for a model without an index */
    double *workspaces;
    spectral_prediction *result;
} voting;

/* A row's vote falls with the square of the distance, so that a known row gets its own answer, and
 * by a Gaussian as wide as the nearest row's neighbourhood. Ten cells cover far more ground than
 * ten rows, so their votes fall with the eighth power. */
static double weigh_voters(const spectral_cluster_model *model, const nearest_references *voters,
                           double *weight)
{
    double nearest = voters->distance[0];
    double width = MAX(model->reach[voters->reference[0]] / 4, nearest);
    double total = 0;
    for (int i = 0; i < voters->count; i++) {
        double length = voters->distance[i];
        double ratio = length > nearest ? nearest / length : 1;
        double square = ratio * ratio;
        if (model->kind == MODEL_OF_CELLS) {
            weight[i] = square * square * (square * square);
        } else {
            double excess = ratio > 0 && ratio < 1 ? length / width * (length / width) : 0;
            weight[i] = square * exp(-0.5 * excess * (1 - square));
        }
        total += weight[i];
    }
    return total;
}

/* Returns the winner's label, and sets its lead over the next. */
static int32_t count_votes(const spectral_cluster_model *model, const nearest_references *voters,
                           const double *weight, double *lead)
{
    int32_t label[VOTERS] = {0};
    double votes[VOTERS] = {0};
    int candidates = 0;
    for (int i = 0; i < voters->count; i++) {
        int candidate = 0;
        label[candidates] = model->labels[voters->reference[i]];
        while (label[candidate] != label[candidates])
            candidate++;
        votes[candidate] += weight[i];
        candidates += candidate == candidates;
    }
    int best = 0;
    for (int candidate = 1; candidate < candidates && !model->nearest_decides; candidate++)
        best = votes[candidate] > votes[best] ? candidate : best;
    double runner_up = 0;
    for (int candidate = 0; candidate < candidates; candidate++)
        runner_up = candidate != best ? MAX(runner_up, votes[candidate]) : runner_up;
    *lead = votes[best] - runner_up;
    return label[best];
}

static void vote(const voting *work, int64_t row, const nearest_references *voters)
{
    const spectral_cluster_model *model = work->model;
    spectral_prediction *result = work->result;
    double weight[VOTERS] = {0};
    double lead = 0;
    double total = weigh_voters(model, voters, weight);
    result->labels[row] = count_votes(model, voters, weight, &lead);
    result->confidences[row] = CLAMP(lead / total, 0, 1);
    result->outliers[row] = voters->distance[0] > model->reach[voters->reference[0]] ||
                            (model->by_cosine && row_is_zero(work->rows, row));
    if (!result->embedding)
        return;
    double *coordinates = row_values(result->embedding, row);
    ball_rows known = ball_rows_from(model->coordinates, 0, 1);
    const ball_functions *kernels = ball_functions_for(work->ctx, model->coordinates->type);
    kernels->blend(&known, voters->reference, weight, voters->count, coordinates);
    /* A cell's coordinates are a mean already, which the gains would stretch. */
    bool exact = voters->distance[0] == 0 || model->kind == MODEL_OF_CELLS;
    finish_coordinates(model, total, exact, coordinates);
}

static void vote_by_index(void *job, int64_t begin, int64_t end, int worker)
{
    const voting *work = job;
    double *workspace = work->workspaces + worker * index_workspace(work->model->index);
    for (int64_t row = begin; row < end; row++) {
        nearest_references voters;
        index_search(work->ctx, work->model->index, work->rows, row, VOTERS, workspace, &voters);
        vote(work, row, &voters);
    }
}

static void vote_by_lists(void *job, int64_t begin, int64_t end, int worker)
{
    const voting *work = job;
    const spectral_neighbors *lists = work->lists;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        nearest_references voters = {.count = (int)lists->count};
        for (int i = 0; i < voters.count; i++) {
            voters.reference[i] = lists->index[row * lists->count + i];
            voters.distance[i] = chord(lists->metric, lists->distance[row * lists->count + i]);
        }
        vote(work, row, &voters);
    }
}

spectral_status answer_by_votes(spectral_context *ctx, const spectral_cluster_model *model,
                                const spectral_matrix *rows, spectral_prediction *result)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_neighbors *lists = NULL;
    voting work = {ctx, model, rows, .result = result};
    double nanos = 200 + 3 * (double)model_dimensions(model);
    if (model->index) {
        work.workspaces = pool_array(
            &scratch, parallel_workers(ctx) * index_workspace(model->index), sizeof(double));
        if (!work.workspaces)
            return SPECTRAL_ERR_MEMORY;
        return parallel_for(ctx, rows->rows, nanos + index_search_nanos(model->index),
                            vote_by_index, &work);
    }
    neighbor_request request = {model->references, rows, model_metric(model), .count = VOTERS};
    spectral_status status = neighbors_search(ctx, &request, NULL, &lists);
    work.lists = lists;
    return status ? status : parallel_for(ctx, rows->rows, nanos, vote_by_lists, &work);
}
