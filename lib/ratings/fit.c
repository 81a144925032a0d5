/* Choosing a model's settings on held-out ratings. Each setting climbs from a first guess, in steps
 * of a fixed ratio, while the error falls; each trial starts from the best model so far. */
#include "ratings/ratings.h"

#include <spectral/neighbors.h>

enum {
    LEAST_HELD = 20,
    MOST_HELD = 200000,
    FIRST_RANK = 8,
    MOST_CHOSEN_RANK = 128,
    FIRST_NEIGHBORS = 40,
    MOST_STEPS = 12
};
static const double HELD_SHARE = 0.1;
static const double FIRST_BIAS_PENALTY = 3;
/* A step must lower the root mean squared error by this share to count. */
static const double LEAST_GAIN = 1e-4;
/* How many products the trial of one count of neighbours may take. */
static const double MOST_NEIGHBOR_WORK = 1e9;
static const sweep_limits TRIAL_LIMITS = {30, 1e-3};
static const sweep_limits FINAL_LIMITS = {200, 1e-4};

typedef struct search {
    spectral_context *ctx;
    uint64_t seed;
    const spectral_ratings *training;
    holdout held;
    spectral_completion *best;
    double error;
} search;

static spectral_status fit_once(spectral_context *ctx, const spectral_ratings *ratings,
                                const completion_settings *settings, const search *hunt,
                                sweep_limits limits, spectral_completion **out)
{
    spectral_status status = completion_create(ctx, ratings, settings, hunt->best, hunt->seed, out);
    if (status || (status = completion_alternate(ctx, *out, limits)))
        return status;
    if (settings->method == SPECTRAL_COMPLETION_TEXTBOOK && (status = textbook_fit(ctx, *out)))
        return status;
    return uses_neighbors(settings) ? neighborhood_prepare(ctx, *out) : SPECTRAL_OK;
}

static spectral_status held_error(const search *hunt, const spectral_completion *model,
                                  double *error)
{
    const holdout *held = &hunt->held;
    spectral_status status = spectral_completion_predict(hunt->ctx, model, held->count, held->users,
                                                         held->items, held->predictions);
    double squares = 0;
    for (int64_t i = 0; !status && i < held->count; i++)
        squares += pow(held->predictions[i] - held->values[i], 2);
    *error = sqrt(squares / (double)held->count);
    return status;
}

/* Fits a model, and keeps it as the best if its error is below `bar` times the best's. */
static spectral_status try_settings(search *hunt, completion_settings settings, double bar,
                                    bool *kept)
{
    OWNED spectral_completion *model = NULL;
    double error = 0;
    spectral_status status =
        fit_once(hunt->ctx, hunt->training, &settings, hunt, TRIAL_LIMITS, &model);
    if (status || (status = held_error(hunt, model, &error)))
        return status;
    *kept = isinf(bar) || error < bar * hunt->error;
    if (*kept) {
        SWAP(hunt->best, model);
        hunt->error = error;
    }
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

static void step_neighbors(completion_settings *settings, double ratio)
{
    settings->neighbors = (int64_t)ceil((double)settings->neighbors * ratio);
}

/* Steps down while that helps, or else up. */
static spectral_status climb(search *hunt, setting_step *step, double ratio)
{
    int taken = 0;
    for (int direction = 0; direction < 2 && taken == 0; direction++) {
        for (bool kept = true; kept && taken < MOST_STEPS; taken += kept) {
            completion_settings settings = hunt->best->settings;
            step(&settings, direction == 0 ? 1 / ratio : ratio);
            spectral_status status = try_settings(hunt, settings, 1 - LEAST_GAIN, &kept);
            if (status)
                return status;
        }
    }
    return SPECTRAL_OK;
}

/* Factors vanish once λ passes the norm of what they are to explain. This is that norm for noise
 * of the given size, so a λ near it lets little noise through. */
static double noise_norm(const spectral_ratings *ratings, double noise)
{
    return noise * (sqrt(mean_row_length(ratings->by[SPECTRAL_USERS])) +
                    sqrt(mean_row_length(ratings->by[SPECTRAL_ITEMS])));
}

static int64_t full_rank(const spectral_ratings *ratings)
{
    return MIN(ratings->by[SPECTRAL_USERS]->rows, ratings->by[SPECTRAL_ITEMS]->rows);
}

/* The factors come strongest first, so the error of each lesser rank is there to be read off. */
static spectral_status trim_rank(search *hunt)
{
    spectral_completion trimmed = {.ratings = hunt->training,
                                   .settings = hunt->best->settings,
                                   .intercept = hunt->best->intercept};
    memcpy(trimmed.bias, hunt->best->bias, sizeof trimmed.bias);
    memcpy(trimmed.factors, hunt->best->factors, sizeof trimmed.factors);
    completion_settings settings = trimmed.settings;
    double least = hunt->error;
    while (--trimmed.settings.rank > 0) {
        double error = 0;
        spectral_status status = held_error(hunt, &trimmed, &error);
        if (status)
            return status;
        if (error > least * (1 + 100 * LEAST_GAIN))
            break;
        if (error <= least * (1 + LEAST_GAIN))
            settings.rank = trimmed.settings.rank;
        least = MIN(least, error);
    }
    bool kept = false;
    return settings.rank < hunt->best->settings.rank
               ? try_settings(hunt, settings, 1 + 10 * LEAST_GAIN, &kept)
               : SPECTRAL_OK;
}

static spectral_status choose_factors(search *hunt, completion_settings settings, bool open_rank,
                                      bool open_lambda)
{
    spectral_status status = start_from(hunt, settings);
    const int64_t most_rank = MIN(full_rank(hunt->training), MOST_CHOSEN_RANK);
    for (bool grown = true; !status && grown;) {
        if (open_lambda && (status = climb(hunt, step_lambda, 2)))
            return status;
        settings = hunt->best->settings;
        grown = open_rank && settings.rank < most_rank;
        settings.rank = MIN(2 * settings.rank, most_rank);
        if (grown)
            status = try_settings(hunt, settings, 1 - 10 * LEAST_GAIN, &grown);
    }
    if (!status && open_rank)
        status = trim_rank(hunt);
    return !status && open_lambda ? climb(hunt, step_lambda, M_SQRT2) : status;
}

/* Neighbours are costly for each user, so on large tables only every so many users are tried. */
static void thin_holdout(search *hunt)
{
    const spectral_matrix *raters = hunt->training->by[SPECTRAL_ITEMS];
    holdout *held = &hunt->held;
    double work = 0;
    for (int64_t item = 0; item < raters->rows; item++)
        work += pow((double)row_length(raters, item), 2);
    const int64_t every = (int64_t)CLAMP(work / MOST_NEIGHBOR_WORK, 1, 1 + held->count / 2000.0);
    int64_t kept = 0;
    for (int64_t i = 0, users = 0, previous = held->users[0]; i < held->count; i++) {
        users += held->users[i] != previous;
        previous = held->users[i];
        held->users[kept] = held->users[i];
        held->items[kept] = held->items[i];
        held->values[kept] = held->values[i];
        kept += users % every == 0;
    }
    held->count = kept;
}

/* Which settings the options leave open. */
typedef struct open_settings {
    bool rank;
    bool lambda;
    bool neighbors;
    bool bias_penalty;
} open_settings;

static spectral_status choose(search *hunt, open_settings open, completion_settings *settings,
                              double *biases_error)
{
    if (uses_neighbors(settings))
        thin_holdout(hunt);
    spectral_status status =
        start_from(hunt, (completion_settings){.method = SPECTRAL_COMPLETION_BIASES,
                                               .bias_penalty = settings->bias_penalty});
    if (status || (open.bias_penalty && (status = climb(hunt, step_bias_penalty, 1.5))))
        return status;
    *biases_error = hunt->error;
    settings->bias_penalty = hunt->best->settings.bias_penalty;
    if (open.lambda)
        settings->lambda = noise_norm(hunt->training, MIN(hunt->error, hunt->training->spread));

    if (open.rank || open.lambda)
        status = choose_factors(hunt, *settings, open.rank, open.lambda);
    else if (open.neighbors && !(status = start_from(hunt, *settings)))
        status = climb(hunt, step_neighbors, 2);
    else
        return status;
    *settings = hunt->best->settings;
    return status;
}

static spectral_status tune(search *hunt, const spectral_ratings *ratings, open_settings open,
                            completion_settings *settings)
{
    spectral_context *ctx = hunt->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "validation");
    const double count = (double)spectral_matrix_entries(ratings->by[SPECTRAL_USERS]);
    OWNED spectral_ratings *training = NULL;
    spectral_status status = ratings_split(&scratch, ratings, MIN(HELD_SHARE, MOST_HELD / count),
                                           hunt->seed, &hunt->held, &training);
    if (status)
        return status;
    if (hunt->held.count < LEAST_HELD) {
        warn(ctx, "there are too few ratings to hold any out, so the settings are first guesses");
        return SPECTRAL_OK;
    }
    hunt->training = training;
    double biases_error = 0;
    mute_begin(ctx);
    status = choose(hunt, open, settings, &biases_error);
    mute_end(ctx);
    if (status)
        return status;
    note_number(ctx, "validation_ratings", (double)hunt->held.count);
    if (hunt->best->settings.method == settings->method)
        note_number(ctx, "validation_rmse", hunt->error);
    if (!isinf(settings->bias_penalty))
        note_number(ctx, "validation_rmse_of_biases", biases_error);
    return SPECTRAL_OK;
}

/* The option's value, or a first guess if it is left open. */
static double read_or_guess(spectral_context *ctx, const spectral_options *options,
                            spectral_option key, double guess, bool *open)
{
    *open = !option_is_set(options, key);
    return *open ? guess : option_real(ctx, options, key);
}

static completion_settings read_settings(spectral_context *ctx, const spectral_ratings *ratings,
                                         const spectral_options *options, open_settings *open)
{
    completion_settings settings = {(int32_t)option_int(ctx, options, SPECTRAL_OPT_COMPLETION),
                                    .bias_penalty = INFINITY};
    const bool factorize = settings.method == SPECTRAL_COMPLETION_FACTORIZATION;
    if (factorize) {
        double rank = (double)MIN(FIRST_RANK, full_rank(ratings));
        settings.rank = (int64_t)read_or_guess(ctx, options, SPECTRAL_OPT_RANK, rank, &open->rank);
        settings.lambda = read_or_guess(ctx, options, SPECTRAL_OPT_LAMBDA,
                                        noise_norm(ratings, ratings->spread) / 4, &open->lambda);
    }
    if (uses_neighbors(&settings))
        settings.neighbors = (int64_t)read_or_guess(ctx, options, SPECTRAL_OPT_NEIGHBORS,
                                                    FIRST_NEIGHBORS, &open->neighbors);
    if (!factorize || option_int(ctx, options, SPECTRAL_OPT_BIASES))
        settings.bias_penalty = read_or_guess(ctx, options, SPECTRAL_OPT_BIAS_PENALTY,
                                              FIRST_BIAS_PENALTY, &open->bias_penalty);
    return settings;
}

static spectral_status require_memory(spectral_context *ctx, const spectral_ratings *ratings,
                                      const completion_settings *settings, bool tuned)
{
    const spectral_matrix *table = ratings->by[SPECTRAL_USERS];
    const double count = (double)spectral_matrix_entries(table);
    const double model = 8 * (double)((table->rows + table->columns) * (settings->rank + 1)) +
                         (uses_neighbors(settings) ? 8 * count : 0);
    return memory_require(ctx, tuned ? 2 * model + 22 * count : model,
                          "a model of %" PRId64 " users and %" PRId64 " items", table->rows,
                          table->columns);
}

spectral_status spectral_completion_fit(spectral_context *ctx, const spectral_ratings *ratings,
                                        const spectral_options *options, spectral_completion **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, ratings);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    open_settings open = {0};
    completion_settings settings = read_settings(ctx, ratings, options, &open);
    const bool tuned = open.rank || open.lambda || open.neighbors || open.bias_penalty;
    const int64_t sweeps = option_int(ctx, options, SPECTRAL_OPT_SWEEPS);
    search hunt = {.ctx = ctx, .seed = option_seed(ctx, options)};
    status = require_memory(ctx, ratings, &settings, tuned);
    if (!status && tuned)
        status = tune(&hunt, ratings, open, &settings);
    OWNED spectral_completion *trial = hunt.best;
    if (status)
        return status;

    stage_begin(ctx, "fit");
    OWNED spectral_completion *model = NULL;
    status = fit_once(ctx, ratings, &settings, &hunt,
                      sweeps ? (sweep_limits){sweeps, 0} : FINAL_LIMITS, &model);
    for (int side = 0; !status && settings.rank > 0 && side < SIDES; side++)
        status = matrix_inspect(ctx, (spectral_matrix *)model->factors[side], false);
    if (status)
        return status;
    options_warn_unused(ctx, options, TOPIC(RATINGS) | TOPIC(NEIGHBORS));
    status = completion_keep_notes(ctx, model);
    if (!status)
        *out = handle_retain(model);
    return status;
}
