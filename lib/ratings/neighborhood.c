/* Prediction from similar users. The neighbours differ from item to item, since they must have
 * rated it, so no fixed list will do: a user's similarities to all others are summed on demand. */
#include "core/sort.h"
#include "ratings/ratings.h"

/* The weight of the baseline against the neighbours. */
static const double DAMPING = 0.5;
/* Residuals below this share of the ratings' spread, and cosines below it, are rounding noise. */
static const double NOISE = 1e-9;

static void average_users(void *job, int64_t begin, int64_t end, int worker)
{
    spectral_completion *model = job;
    const spectral_matrix *rows = model->ratings->by[SPECTRAL_SIDE_USERS];
    const double *values = rows->values;
    (void)worker;
    for (int64_t user = begin; user < end; user++) {
        double sum = 0;
        for (int64_t e = rows->start[user]; e < rows->start[user + 1]; e++)
            sum += values[e] - model->intercept;
        model->bias[SPECTRAL_SIDE_USERS][user] = sum / (double)MAX(row_length(rows, user), 1);
    }
}

spectral_status textbook_fit(spectral_context *ctx, spectral_completion *model)
{
    const spectral_matrix *rows = model->ratings->by[SPECTRAL_SIDE_USERS];
    return parallel_for(ctx, rows->rows, 4 + mean_row_length(rows), average_users, model);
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
    uint64_t *candidates = pool_array(owner, workers * users, sizeof *candidates);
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
    double *restrict similarity = view->similarity;
    for (int64_t own = rows->start[user]; own < rows->start[user + 1]; own++) {
        const int32_t item = rows->column[own];
        const double weight = residual_at(model, user, own) * model->inverse_norms[user];
#pragma GCC unroll 4
        for (int64_t e = raters->start[item]; e < raters->start[item + 1]; e++)
            similarity[raters->column[e]] += weight * model->residuals[e];
    }
    similarity[user] = 0;
}

static double cosine_at(const neighborhood *view, const spectral_completion *model, int64_t entry)
{
    const int32_t other = model->ratings->by[SPECTRAL_SIDE_ITEMS]->column[entry];
    return view->similarity[other] * model->inverse_norms[other];
}

/* Lists the item's raters who are like the user, and returns how many. A key holds the cosine,
 * falling and cut off at its noise, and then the rating's entry. */
static int64_t list_candidates(neighborhood *view, const spectral_completion *model, int64_t user,
                               int64_t item)
{
    if (view->user != user)
        move_view(view, model, user);
    const int64_t *start = model->ratings->by[SPECTRAL_SIDE_ITEMS]->start;
    uint64_t *restrict keys = view->candidates;
    int64_t count = 0;
    for (int64_t e = start[item], end = start[item + 1]; e < end; e++) {
        const double cosine = cosine_at(view, model, e);
        keys[count] = (uint64_t)(int64_t)((2 - cosine) * 0x1p30) << 32 | (uint64_t)e;
        count += cosine > NOISE;
    }
    return count;
}

typedef struct vote {
    double sum;
    double weight;
} vote;

static vote open_vote(const spectral_completion *model)
{
    return (vote){0, model->settings.method == SPECTRAL_COMPLETION_TEXTBOOK ? DBL_MIN : DAMPING};
}

static void add_voters(vote *poll, const neighborhood *view, const spectral_completion *model,
                       int64_t first, int64_t end)
{
    for (int64_t i = first; i < end; i++) {
        const uint32_t entry = (uint32_t)view->candidates[i];
        const double cosine = cosine_at(view, model, entry);
        poll->sum += cosine * model->residuals[entry];
        poll->weight += cosine;
    }
}

/* Moves the `wanted` most similar of the first `count` to the front, and returns how many. */
static int64_t keep_nearest(const neighborhood *view, int64_t count, int64_t wanted)
{
    if (count > wanted)
        select_uint64(view->candidates, count, wanted);
    return MIN(count, wanted);
}

double neighborhood_offset(neighborhood *view, const spectral_completion *model, int64_t user,
                           int64_t item)
{
    const int64_t count = list_candidates(view, model, user, item);
    vote poll = open_vote(model);
    add_voters(&poll, view, model, 0, keep_nearest(view, count, model->settings.neighbors));
    return poll.sum / poll.weight;
}

typedef struct count_trial {
    const spectral_completion *model;
    const holdout *held;
    neighborhood *views;
} count_trial;

static void try_counts(void *job, int64_t begin, int64_t end, int worker, double *squares)
{
    const count_trial *trial = job;
    const spectral_completion *model = trial->model;
    neighborhood *view = &trial->views[worker];
    for (int64_t i = begin; i < end; i++) {
        const int64_t user = trial->held->users[i], item = trial->held->items[i];
        int64_t ends[NEIGHBOR_COUNTS + 1] = {0};
        int64_t count = list_candidates(view, model, user, item);
        for (int step = NEIGHBOR_COUNTS - 1; step >= 0; step--)
            count = ends[step + 1] = keep_nearest(view, count, neighbor_count(step));
        const double base = completion_without_tastes(model, user, item);
        vote poll = open_vote(model);
        for (int step = 0; step < NEIGHBOR_COUNTS; step++) {
            add_voters(&poll, view, model, ends[step], ends[step + 1]);
            const double prediction = within_range(model, base + poll.sum / poll.weight);
            squares[step] += pow(prediction - trial->held->values[i], 2);
        }
    }
}

double neighborhood_nanos(const spectral_completion *model, double items_a_pair)
{
    const spectral_matrix *rows = model->ratings->by[SPECTRAL_SIDE_USERS];
    return 20 + model->pair_count / (double)spectral_matrix_entries(rows) * (4 + items_a_pair);
}

spectral_status neighbors_try_counts(spectral_context *ctx, const spectral_completion *model,
                                     const holdout *held, double squares[NEIGHBOR_COUNTS])
{
    SCOPED pool scratch = scratch_open(ctx);
    count_trial trial = {model, held, neighborhoods_open(&scratch, model)};
    if (!trial.views)
        return SPECTRAL_ERR_MEMORY;
    const spectral_matrix *rows = model->ratings->by[SPECTRAL_SIDE_USERS];
    double items = 0;
    for (int64_t i = 0; i < held->count; i++)
        if (i == 0 || held->users[i] != held->users[i - 1])
            items += (double)row_length(rows, held->users[i]);
    const double nanos = neighborhood_nanos(model, items / (double)MAX(held->count, 1));
    return parallel_sum(ctx, held->count, 200 + nanos, try_counts, &trial, NEIGHBOR_COUNTS,
                        squares);
}
