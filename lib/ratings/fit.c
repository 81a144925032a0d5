#include "ratings/ratings.h"

#include <spectral/neighbors.h>

enum { FIRST_RANK = 16, FIRST_NEIGHBORS = 40 };
static const double FIRST_BIAS_PENALTY = 3;
static const double FIRST_CONFIDENCE = 10;
static const sweep_limits FINAL_LIMITS = {200, 1e-5};

/* The option's value, or a first guess if it is left open. */
static double read_or_guess(spectral_context *ctx, const spectral_options *options,
                            spectral_option key, double guess, bool *open)
{
    *open = !option_is_set(options, key);
    return *open ? guess : option_real(ctx, options, key);
}

/* Whether the table says only which pairs there are: its values are equal, and it lacks some pair
 * of a known user and a known item. */
static bool only_lists_pairs(const spectral_ratings *ratings)
{
    int64_t known[SIDES] = {0};
    for (int side = 0; side < SIDES; side++)
        for (int64_t row = 0; row < ratings->by[side]->rows; row++)
            known[side] += is_known(ratings, side, row);
    return ratings->least == ratings->most &&
           spectral_matrix_entries(ratings->by[SPECTRAL_SIDE_USERS]) < known[0] * known[1];
}

static spectral_status read_method(spectral_context *ctx, const spectral_ratings *ratings,
                                   const spectral_options *options, int32_t *method)
{
    const bool pairs_alone = only_lists_pairs(ratings);
    *method = (int32_t)option_int(ctx, options, SPECTRAL_OPT_COMPLETION);
    if (!option_is_set(options, SPECTRAL_OPT_COMPLETION))
        *method = pairs_alone ? SPECTRAL_COMPLETION_IMPLICIT : SPECTRAL_COMPLETION_FACTORIZATION;
    if (pairs_alone && *method != SPECTRAL_COMPLETION_IMPLICIT)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "every rating is %g, so the method %s cannot tell items apart; the method "
                    "implicit learns from which pairs are listed",
                    ratings->most, spectral_option_choice(SPECTRAL_OPT_COMPLETION, *method));
    if (*method == SPECTRAL_COMPLETION_IMPLICIT && ratings->least < 0 &&
        ratings->least != ratings->most)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "the method implicit takes counts or amounts, but the least rating is %g",
                    ratings->least);
    return SPECTRAL_OK;
}

static completion_settings read_settings(spectral_context *ctx, const spectral_ratings *ratings,
                                         int32_t method, const spectral_options *options,
                                         open_settings *open)
{
    completion_settings settings = {method, .bias_penalty = INFINITY};
    const bool factorize = method == SPECTRAL_COMPLETION_FACTORIZATION;
    double noise = ratings->spread;
    if (is_implicit(&settings)) {
        settings.confidence = read_or_guess(ctx, options, SPECTRAL_OPT_CONFIDENCE, FIRST_CONFIDENCE,
                                            &open->confidence);
        noise = 1 + settings.confidence;
    }
    if (factorize || is_implicit(&settings)) {
        double rank = (double)MIN(FIRST_RANK, full_rank(ratings));
        settings.rank = (int64_t)read_or_guess(ctx, options, SPECTRAL_OPT_RANK, rank, &open->rank);
        settings.lambda = read_or_guess(ctx, options, SPECTRAL_OPT_LAMBDA,
                                        noise_norm(ratings, noise) / 4, &open->lambda);
    }
    if (is_implicit(&settings))
        return settings;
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
    const spectral_matrix *table = ratings->by[SPECTRAL_SIDE_USERS];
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
    int32_t method = 0;
    status = read_method(ctx, ratings, options, &method);
    if (status)
        return status;
    open_settings open = {0};
    completion_settings settings = read_settings(ctx, ratings, method, options, &open);
    const bool tuned =
        open.rank || open.lambda || open.neighbors || open.bias_penalty || open.confidence;
    const int64_t sweeps = option_int(ctx, options, SPECTRAL_OPT_SWEEPS);
    const uint64_t seed = option_seed(ctx, options);
    OWNED spectral_completion *trial = NULL;
    status = require_memory(ctx, ratings, &settings, tuned);
    if (!status && tuned)
        status = completion_tune(ctx, ratings, open, seed, &settings, &trial);
    if (status)
        return status;

    stage_begin(ctx, "fit");
    OWNED spectral_completion *model = NULL;
    status = completion_fit_once(ctx, ratings, &settings, trial, seed,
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
