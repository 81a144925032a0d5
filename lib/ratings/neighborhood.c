/* Prediction from similar users. The neighbours differ from item to item, since they must have
 * rated it, so no fixed list will do: a user's similarities to all others are summed on demand. */
#include "core/sort.h"
#include "ratings/ratings.h"

/* The weight of the baseline against the neighbours. */
static const double DAMPING = 0.5;
/* Residuals below this share of the ratings' spread, and cosines below it, are rounding noise. */
static const double NOISE = 1e-9;

spectral_status textbook_fit(spectral_context *ctx, spectral_completion *model)
{
    const spectral_matrix *rows = model->ratings->by[SPECTRAL_SIDE_USERS];
    const double *values = rows->values;
    for (int64_t user = 0; user < rows->rows; user++) {
        double sum = 0;
        for (int64_t e = rows->start[user]; e < rows->start[user + 1]; e++)
            sum += values[e] - model->intercept;
        model->bias[SPECTRAL_SIDE_USERS][user] = sum / (double)MAX(row_length(rows, user), 1);
    }
    return checkpoint(ctx);
}

static double residual_at(const spectral_completion *model, int64_t user, int64_t entry)
{
    const spectral_matrix *rows = model->ratings->by[SPECTRAL_SIDE_USERS];
    return ((const double *)rows->values)[entry] - baseline(model, user, rows->column[entry]);
}

static void measure_users(void *job, int64_t begin, int64_t end, int worker)
{
    spectral_completion *model = job;
    const spectral_matrix *rows = model->ratings->by[SPECTRAL_SIDE_USERS];
    (void)worker;
    for (int64_t user = begin; user < end; user++) {
        double squares = 0;
        for (int64_t e = rows->start[user]; e < rows->start[user + 1]; e++)
            squares += residual_at(model, user, e) * residual_at(model, user, e);
        double norm = sqrt(squares);
        model->inverse_norms[user] = norm > NOISE * model->ratings->spread ? 1 / norm : 0;
    }
}

static void subtract_baseline(void *job, int64_t begin, int64_t end, int worker)
{
    spectral_completion *model = job;
    const spectral_matrix *raters = model->ratings->by[SPECTRAL_SIDE_ITEMS];
    const double *values = raters->values;
    (void)worker;
    for (int64_t item = begin; item < end; item++)
        for (int64_t e = raters->start[item]; e < raters->start[item + 1]; e++)
            model->residuals[e] = values[e] - baseline(model, raters->column[e], item);
}

spectral_status neighborhood_prepare(spectral_context *ctx, spectral_completion *model)
{
    const spectral_matrix *rows = model->ratings->by[SPECTRAL_SIDE_USERS];
    const spectral_matrix *raters = model->ratings->by[SPECTRAL_SIDE_ITEMS];
    pool *owner = &model->handle.pool;
    model->residuals = pool_array(owner, spectral_matrix_entries(rows), sizeof(double));
    model->inverse_norms = pool_array(owner, rows->rows, sizeof(double));
    if (!model->residuals || !model->inverse_norms)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t item = 0; item < raters->rows; item++)
        model->pair_count += (double)(row_length(raters, item) * row_length(raters, item));
    spectral_status status =
        parallel_for(ctx, rows->rows, 4 + 2 * mean_row_length(rows), measure_users, model);
    return status ? status
                  : parallel_for(ctx, raters->rows, 4 + 2 * mean_row_length(raters),
                                 subtract_baseline, model);
}

neighborhood *neighborhoods_open(pool *owner, const spectral_completion *model)
{
    const int64_t users = model->ratings->by[SPECTRAL_SIDE_USERS]->rows;
    const int workers = parallel_workers(owner->ctx);
    neighborhood *views = pool_array(owner, workers, sizeof *views);
    double *similarity = pool_zeros(owner, workers * users, sizeof *similarity);
    ranked *candidates = pool_array(owner, workers * users, sizeof *candidates);
    if (!views || !similarity || !candidates)
        return NULL;
    for (int i = 0; i < workers; i++)
        views[i] = (neighborhood){-1, similarity + i * users, candidates + i * users};
    return views;
}

/* Zeroes what the last user touched, or everything if that is quicker. */
static void clear_view(neighborhood *view, const spectral_completion *model)
{
    const spectral_matrix *rows = model->ratings->by[SPECTRAL_SIDE_USERS];
    const spectral_matrix *raters = model->ratings->by[SPECTRAL_SIDE_ITEMS];
    int64_t touched = 0;
    for (int64_t own = rows->start[view->user]; own < rows->start[view->user + 1]; own++) {
        const int32_t item = rows->column[own];
        touched += row_length(raters, item);
        if (touched > rows->rows / 8) {
            memset(view->similarity, 0, (size_t)rows->rows * sizeof *view->similarity);
            return;
        }
        for (int64_t e = raters->start[item]; e < raters->start[item + 1]; e++)
            view->similarity[raters->column[e]] = 0;
    }
}

static void move_view(neighborhood *view, const spectral_completion *model, int64_t user)
{
    const spectral_matrix *rows = model->ratings->by[SPECTRAL_SIDE_USERS];
    const spectral_matrix *raters = model->ratings->by[SPECTRAL_SIDE_ITEMS];
    if (view->user >= 0)
        clear_view(view, model);
    view->user = user;
    for (int64_t own = rows->start[user]; own < rows->start[user + 1]; own++) {
        const int32_t item = rows->column[own];
        const double weight = residual_at(model, user, own) * model->inverse_norms[user];
        for (int64_t e = raters->start[item]; e < raters->start[item + 1]; e++)
            view->similarity[raters->column[e]] += weight * model->residuals[e];
    }
    view->similarity[user] = 0;
}

double neighborhood_offset(neighborhood *view, const spectral_completion *model, int64_t user,
                           int64_t item)
{
    if (view->user != user)
        move_view(view, model, user);
    const spectral_matrix *raters = model->ratings->by[SPECTRAL_SIDE_ITEMS];
    int64_t count = 0;
    for (int64_t e = raters->start[item]; e < raters->start[item + 1]; e++) {
        const int32_t other = raters->column[e];
        const double cosine = view->similarity[other] * model->inverse_norms[other];
        view->candidates[count] = (ranked){-cosine, e};
        count += cosine > NOISE;
    }
    if (count > model->settings.neighbors) {
        select_ranked(view->candidates, count, model->settings.neighbors);
        count = model->settings.neighbors;
    }
    double sum = 0;
    double weight = model->settings.method == SPECTRAL_COMPLETION_TEXTBOOK ? 0 : DAMPING;
    for (int64_t i = 0; i < count; i++) {
        sum -= view->candidates[i].key * model->residuals[view->candidates[i].index];
        weight -= view->candidates[i].key;
    }
    return count > 0 ? sum / weight : 0;
}
