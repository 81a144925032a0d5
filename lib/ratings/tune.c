/* Choosing a model's settings on held-out ratings. Each setting climbs from a first guess, in steps
 * of a fixed ratio, while the error falls; each trial starts from the best models so far. */
#include "ratings/ratings.h"

enum {
    LEAST_RATINGS = 30,
    ENOUGH_HELD = 50000, /* smaller tables have more folds, to hold out this many in all */
    MOST_HELD = 200000,
    ENOUGH_FOR_A_GUESS = 1000000,
    MOST_RANKED_PAIRS = 10000, /* each held-out user costs a pass over all items */
    MOST_FOLDS = 10,
    MOST_CHOSEN_RANK = 128,
    MOST_STEPS = 12
};
/* A step must lower the error by this share to count. The error is the root mean square or, for
 * implicit feedback, 1 - NDCG. */
static const double LEAST_GAIN = 1e-4;
static const double LEAST_RANKING_GAIN = 1e-3; /* since a ranking's score is noisier */
static const double CLEAR_GAIN = 2e-3;
/* How many products the trial of the neighbours may take. */
static const double MOST_NEIGHBOR_WORK = 1e9;
static const sweep_limits TRIAL_LIMITS = {30, 3e-4};

/* One model for each fold. */
typedef struct trial {
    spectral_completion *models[MOST_FOLDS];
    double error;
} trial;

static void trial_close(trial *tried)
{
    for (int fold = 0; fold < MOST_FOLDS; fold++)
        handle_release(tried->models[fold]);
}

typedef struct search {
    spectral_context *ctx;
    uint64_t seed;
    bool by_ranking;
    double least_gain;
    int folds;
    spectral_ratings *training[MOST_FOLDS];
    holdout held[MOST_FOLDS];
    int64_t held_count;
    trial best;
    /* The best bias penalty is the variance of the noise over that of the biases, so it falls with
     * the error as factors explain more. This is that second variance, or 0 for a fixed penalty. */
    double bias_variance;
} search;

static void search_close(search *hunt)
{
    trial_close(&hunt->best);
    for (int fold = 0; fold < MOST_FOLDS; fold++)
        handle_release(hunt->training[fold]);
}

static spectral_status add_squared_errors(spectral_context *ctx, const spectral_completion *model,
                                          const holdout *held, double *sum)
{
    spectral_status status = spectral_completion_predict(ctx, model, held->count, held->users,
                                                         held->items, held->predictions);
    for (int64_t i = 0; !status && i < held->count; i++)
        *sum += pow(held->predictions[i] - held->values[i], 2);
    return status;
}

static spectral_status add_ranking_errors(spectral_context *ctx, const spectral_completion *model,
                                          const holdout *held, double *sum)
{
    double ndcg = 0;
    spectral_status status = ranking_score(ctx, model, held, &ndcg);
    *sum += (1 - ndcg) * (double)held->count;
    return status;
}

/* The error of a trial's models, cut down to their first `rank` factors. */
static spectral_status held_error(const search *hunt, const trial *tried, int64_t rank,
                                  double *error)
{
    const bool by_ranking = hunt->by_ranking;
    double sum = 0;
    for (int fold = 0; fold < hunt->folds; fold++) {
        spectral_completion cut = *tried->models[fold];
        cut.settings.rank = rank;
        spectral_status status = (by_ranking ? add_ranking_errors : add_squared_errors)(
            hunt->ctx, &cut, &hunt->held[fold], &sum);
        if (status)
            return status;
    }
    const double mean = sum / (double)hunt->held_count;
    *error = by_ranking ? mean : sqrt(mean);
    return SPECTRAL_OK;
}

/* Runs a trial, and keeps it as the best if its error is below `bar` times the best's. */
static spectral_status try_settings(search *hunt, completion_settings settings, double bar,
                                    bool *kept)
{
    __attribute__((cleanup(trial_close))) trial tried = {0};
    if (hunt->bias_variance > 0)
        settings.bias_penalty = pow(hunt->best.error, 2) / hunt->bias_variance;
    spectral_status status = SPECTRAL_OK;
    for (int fold = 0; !status && fold < hunt->folds; fold++)
        status =
            completion_fit_once(hunt->ctx, hunt->training[fold], &settings, hunt->best.models[fold],
                                hunt->seed, TRIAL_LIMITS, &tried.models[fold]);
    if (!status)
        status = held_error(hunt, &tried, settings.rank, &tried.error);
    if (status)
        return status;
    *kept = isinf(bar) || tried.error < bar * hunt->best.error;
    if (*kept)
        SWAP(hunt->best, tried);
    return SPECTRAL_OK;
}

static spectral_status start_from(search *hunt, completion_settings settings)
{
    bool kept = false;
    return try_settings(hunt, settings, INFINITY, &kept);
}

typedef void setting_step(completion_settings *settings, double ratio);

static void step_bias_penalty(completion_settings *settings, double ratio)
{
    settings->bias_penalty *= ratio;
}

static void step_lambda(completion_settings *settings, double ratio)
{
    settings->lambda *= ratio;
}

static void step_confidence(completion_settings *settings, double ratio)
{
    settings->confidence *= ratio;
}

/* The listed pairs' pull on the factors grows with their confidence, so λ keeps step. */
static void step_confidence_and_lambda(completion_settings *settings, double ratio)
{
    settings->lambda *= (1 + ratio * settings->confidence) / (1 + settings->confidence);
    step_confidence(settings, ratio);
}

/* Steps down while that helps, or else up. */
static spectral_status climb(search *hunt, setting_step *step, double ratio)
{
    int taken = 0;
    for (int direction = 0; direction < 2 && taken == 0; direction++) {
        for (bool kept = true; kept && taken < MOST_STEPS; taken += kept) {
            completion_settings settings = hunt->best.models[0]->settings;
            step(&settings, direction == 0 ? 1 / ratio : ratio);
            spectral_status status = try_settings(hunt, settings, 1 - hunt->least_gain, &kept);
            if (status)
                return status;
        }
    }
    return SPECTRAL_OK;
}

/* The factors come strongest first, so the error of each lesser rank is there to be read off. This
 * finds the least rank that is not clearly worse than any greater one. */
static spectral_status find_short_prefix(const search *hunt, int64_t *rank)
{
    double least = hunt->best.error;
    double error = least;
    /* A ranking is costly to score, so it is tried at fewer ranks. */
    const int64_t spacing = hunt->by_ranking ? 4 : MOST_RANK + 1;
    for (int64_t cut = *rank - 1; cut > 0 && error <= 2 * least; cut -= 1 + cut / spacing) {
        spectral_status status = held_error(hunt, &hunt->best, cut, &error);
        if (status)
            return status;
        *rank = error <= least * (1 + CLEAR_GAIN) ? cut : *rank;
        least = MIN(least, error);
    }
    return SPECTRAL_OK;
}

/* Fewer factors can do with a lower λ, which wins where the tastes really are that few. Elsewhere
 * λ is the better brake, and a slight edge of the lesser rank is luck. */
static spectral_status trim_rank(search *hunt, bool open_lambda, bool *trimmed)
{
    completion_settings settings = hunt->best.models[0]->settings;
    spectral_status status = find_short_prefix(hunt, &settings.rank);
    *trimmed = false;
    if (status || settings.rank == hunt->best.models[0]->settings.rank)
        return status;
    __attribute__((cleanup(trial_close))) trial whole = hunt->best;
    for (int fold = 0; fold < hunt->folds; fold++)
        handle_retain(whole.models[fold]);
    status = start_from(hunt, settings);
    if (!status && open_lambda)
        status = climb(hunt, step_lambda, M_SQRT2);
    *trimmed = hunt->best.error < whole.error * (1 - CLEAR_GAIN);
    if (!*trimmed)
        SWAP(hunt->best, whole);
    return status;
}

static spectral_status choose_factors(search *hunt, completion_settings settings,
                                      open_settings open)
{
    if (open.bias_penalty)
        hunt->bias_variance = pow(hunt->best.error, 2) / settings.bias_penalty;
    spectral_status status = start_from(hunt, settings);
    if (!status && open.lambda)
        status = climb(hunt, step_lambda, 2);
    if (!status && open.confidence)
        status = climb(hunt, open.lambda ? step_confidence_and_lambda : step_confidence, 2);
    const int64_t most_rank = MIN(full_rank(hunt->training[0]), MOST_CHOSEN_RANK);
    for (bool grown = true; !status && grown;) {
        if (open.lambda && (status = climb(hunt, step_lambda, M_SQRT2)))
            return status;
        settings = hunt->best.models[0]->settings;
        if (!open.rank || settings.rank >= most_rank)
            break;
        settings.rank = MIN(2 * settings.rank, most_rank);
        status = try_settings(hunt, settings, 1 - hunt->least_gain, &grown);
        /* The new factors may be of use only once a lower λ lets them through. */
        settings.lambda /= M_SQRT2;
        if (!status && !grown && open.lambda)
            status = try_settings(hunt, settings, 1 - hunt->least_gain, &grown);
    }
    for (bool trimmed = open.rank; !status && trimmed;)
        status = trim_rank(hunt, open.lambda, &trimmed);
    return status;
}

/* Tries every count of neighbours at once, since the similarities are the same for all. */
static spectral_status choose_neighbors(search *hunt, const completion_settings *settings)
{
    double squares[NEIGHBOR_COUNTS] = {0};
    for (int fold = 0; fold < hunt->folds; fold++) {
        OWNED spectral_completion *model = NULL;
        spectral_status status =
            completion_fit_once(hunt->ctx, hunt->training[fold], settings, hunt->best.models[fold],
                                hunt->seed, TRIAL_LIMITS, &model);
        double own[NEIGHBOR_COUNTS];
        if (!status)
            status = neighbors_try_counts(hunt->ctx, model, &hunt->held[fold], own);
        if (status)
            return status;
        for (int step = 0; step < NEIGHBOR_COUNTS; step++)
            squares[step] += own[step];
        SWAP(hunt->best.models[fold], model);
    }
    int best = 0;
    for (int step = 1; step < NEIGHBOR_COUNTS; step++)
        best = squares[step] < squares[best] * (1 - 2 * LEAST_GAIN) ? step : best;
    hunt->best.models[0]->settings.neighbors = neighbor_count(best);
    hunt->best.error = sqrt(squares[best] / (double)hunt->held_count);
    return SPECTRAL_OK;
}

/* The share of the variance that is due to one side's biases: by how much more its rows' means
 * stray than they would by chance. It is no less than its own standard error. */
static double bias_share(const spectral_ratings *ratings, spectral_side side)
{
    const spectral_matrix *rows = ratings->by[side];
    double excess = 0, freedom = 0, means = 0;
    const int64_t step = 1 + spectral_matrix_entries(rows) / ENOUGH_FOR_A_GUESS;
    for (int64_t row = 0; row < rows->rows; row += step) {
        const double *values = row_values(rows, row);
        const int64_t count = row_length(rows, row);
        double sum = 0;
        for (int64_t e = 0; e < count; e++)
            sum += values[e] - ratings->mean;
        excess += count > 1 ? pow(sum / ratings->spread, 2) / (double)count - 1 : 0;
        means += count > 1;
        freedom += (double)MAX(count - 1, 0);
    }
    return MAX(excess, sqrt(2 * means)) / MAX(freedom, 1);
}

static double guess_bias_penalty(const spectral_ratings *ratings)
{
    const double both =
        bias_share(ratings, SPECTRAL_SIDE_USERS) + bias_share(ratings, SPECTRAL_SIDE_ITEMS);
    const double share = both > 0 ? MIN(both, 0.9) : 0.5;
    return (1 - share) / (share / 2);
}

static spectral_status choose(search *hunt, open_settings open, completion_settings *settings,
                              double *biases_error)
{
    if (open.bias_penalty)
        settings->bias_penalty = guess_bias_penalty(hunt->training[0]);
    spectral_status status =
        start_from(hunt, (completion_settings){.method = SPECTRAL_COMPLETION_BIASES,
                                               .bias_penalty = settings->bias_penalty});
    if (!status && open.bias_penalty)
        status = climb(hunt, step_bias_penalty, 1.5);
    if (status)
        return status;
    *biases_error = hunt->best.error;
    settings->bias_penalty = hunt->best.models[0]->settings.bias_penalty;
    if (open.lambda)
        settings->lambda =
            noise_norm(hunt->training[0], MIN(hunt->best.error, hunt->training[0]->spread));

    if (open.rank || open.lambda)
        status = choose_factors(hunt, *settings, open);
    else if (open.neighbors)
        status = choose_neighbors(hunt, settings);
    else
        return status;
    *settings = hunt->best.models[0]->settings;
    return status;
}

static spectral_status choose_implicit(search *hunt, open_settings open,
                                       completion_settings *settings)
{
    spectral_status status = choose_factors(hunt, *settings, open);
    if (!status)
        *settings = hunt->best.models[0]->settings;
    return status;
}

/* Neighbours are costly for each user, so on large tables only every so many users are tried. */
static void thin_holdout(holdout *held, const spectral_matrix *raters, int folds)
{
    double work = 0;
    for (int64_t item = 0; item < raters->rows; item++)
        work += folds * pow((double)row_length(raters, item), 2);
    const int64_t every = (int64_t)CLAMP(work / MOST_NEIGHBOR_WORK, 1, 1 + held->count / 2000.0);
    int64_t kept = 0;
    for (int64_t i = 0, users = -1, previous = -1; i < held->count; i++) {
        users += held->users[i] != previous;
        previous = held->users[i];
        held->users[kept] = held->users[i];
        held->items[kept] = held->items[i];
        held->values[kept] = held->values[i];
        kept += users % every == 0;
    }
    held->count = kept;
}

spectral_status completion_tune(spectral_context *ctx, const spectral_ratings *ratings,
                                open_settings open, uint64_t seed, completion_settings *settings,
                                spectral_completion **start)
{
    const double count = (double)spectral_matrix_entries(ratings->by[SPECTRAL_SIDE_USERS]);
    if (count < LEAST_RATINGS) {
        warn(ctx, "there are too few ratings to hold any out, so the settings are first guesses");
        return SPECTRAL_OK;
    }
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "validation");
    const bool implicit = is_implicit(settings);
    const double share = MIN(1.0 / MOST_FOLDS, (implicit ? MOST_RANKED_PAIRS : MOST_HELD) / count);
    const double enough = implicit ? MOST_RANKED_PAIRS : ENOUGH_HELD;
    __attribute__((cleanup(search_close)))
    search hunt = {ctx, seed, implicit, implicit ? LEAST_RANKING_GAIN : LEAST_GAIN, .folds = 1};
    while (hunt.folds < MOST_FOLDS && (hunt.folds + 1) * share * count <= enough)
        hunt.folds++;
    for (int fold = 0; fold < hunt.folds; fold++) {
        spectral_status status = ratings_split(&scratch, ratings, share, fold, seed,
                                               &hunt.held[fold], &hunt.training[fold]);
        if (status)
            return status;
        if (uses_neighbors(settings))
            thin_holdout(&hunt.held[fold], ratings->by[SPECTRAL_SIDE_ITEMS], hunt.folds);
        hunt.held_count += hunt.held[fold].count;
    }
    double biases_error = 0;
    mute_begin(ctx);
    spectral_status status = implicit ? choose_implicit(&hunt, open, settings)
                                      : choose(&hunt, open, settings, &biases_error);
    mute_end(ctx);
    if (status)
        return status;
    note_number(ctx, "held_out", (double)hunt.held_count);
    if (implicit)
        note_number(ctx, "held_out_ndcg", 1 - hunt.best.error);
    else if (hunt.best.models[0]->settings.method == settings->method)
        note_number(ctx, "held_out_rmse", hunt.best.error);
    if (!isinf(settings->bias_penalty))
        note_number(ctx, "biases_alone_rmse", biases_error);
    *start = handle_retain(hunt.best.models[0]);
    return SPECTRAL_OK;
}
