/* Fits one model with given settings. */
#include "ratings/ratings.h"

spectral_status completion_fit_once(spectral_context *ctx, const spectral_ratings *ratings,
                                    const completion_settings *settings,
                                    const spectral_completion *start, uint64_t seed,
                                    sweep_limits limits, spectral_completion **out)
{
    spectral_status status = completion_create(ctx, ratings, settings, start, seed, out);
    if (status)
        return status;
    if (is_implicit(settings))
        return implicit_alternate(ctx, *out, limits);
    status = completion_alternate(ctx, *out, limits);
    if (!status && settings->method == SPECTRAL_COMPLETION_TEXTBOOK)
        status = textbook_fit(ctx, *out);
    if (!status && uses_neighbors(settings))
        status = neighborhood_prepare(ctx, *out);
    return status;
}
