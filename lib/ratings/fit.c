#include "ratings/ratings.h"

#include <spectral/neighbors.h>

enum { FIRST_RANK = 16, FIRST_NEIGHBORS = 40 };
static const double FIRST_BIAS_PENALTY = 3;
static const sweep_limits FINAL_LIMITS = {200, 1e-5};

spectral_status completion_fit_once(spectral_context *ctx, const spectral_ratings *ratings,
                                    const completion_settings *settings,
                                    const spectral_completion *start, uint64_t seed,
                                    sweep_limits limits, spectral_completion **out)
{
    spectral_status status = completion_create(ctx, ratings, settings, start, seed, out);
    if (status || (status = completion_alternate(ctx, *out, limits)))
        return status;
    if (settings->method == SPECTRAL_COMPLETION_TEXTBOOK && (status = textbook_fit(ctx, *out)))
        return status;
    return uses_neighbors(settings) ? neighborhood_prepare(ctx, *out) : SPECTRAL_OK;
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
    open_settings open = {0};
    completion_settings settings = read_settings(ctx, ratings, options, &open);
    const bool tuned = open.rank || open.lambda || open.neighbors || open.bias_penalty;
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
