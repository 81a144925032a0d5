/** @file
 * Completing a matrix of ratings: predicting what a user would give an item.
 *
 * Users and items are numbered from 0. In a query, any other number, such as -1, stands for a user
 * or an item that the model has not seen.
 */
#ifndef SPECTRAL_RATINGS_H
#define SPECTRAL_RATINGS_H

#include <spectral/model.h>

SPECTRAL_BEGIN_DECLS

/** The ratings that users gave items. */
typedef struct spectral_ratings spectral_ratings;

/** A model that predicts ratings. */
typedef struct spectral_completion spectral_completion;

/** The users or the items. */
typedef int32_t spectral_side;
/** Values of #spectral_side. */
enum {
    SPECTRAL_SIDE_USERS = 0, /**< The rows of the matrix. */
    SPECTRAL_SIDE_ITEMS = 1  /**< Its columns. */
};

/** Options for completion. #SPECTRAL_OPT_NEIGHBORS also applies. */
enum {
    SPECTRAL_OPT_COMPLETION = 1100, /**< The method. */
    SPECTRAL_OPT_RANK = 1101,       /**< How many factors a user or an item has. */
    SPECTRAL_OPT_LAMBDA = 1102,     /**< λ, the penalty on the factors. */
    SPECTRAL_OPT_BIASES = 1103, /**< Whether a factorization has μ and biases; on by default. */
    SPECTRAL_OPT_BIAS_PENALTY = 1104, /**< β, the penalty on the biases. */
    SPECTRAL_OPT_SWEEPS = 1105,       /**< How many sweeps; by default until they gain little. */
    SPECTRAL_OPT_CONFIDENCE = 1106    /**< α, the extra weight of a pair of implicit feedback. */
};

/** Values of #SPECTRAL_OPT_COMPLETION. Below, b and c are the user's and the item's biases, and
 * sums run over the k most similar users who rated the item. Their similarity s is the cosine of
 * the two users' residuals or deviations, and counts only if it is positive. */
enum {
    /** μ + b + c + u·v, with the least Σ error² + λ (Σ‖u‖² + Σ‖v‖²) + β (Σ b̃² + Σ c̃²), where b̃ and
       c̃ are the biases less a fitted multiple of ln(1 + their count of ratings). */
    SPECTRAL_COMPLETION_FACTORIZATION = 1,
    SPECTRAL_COMPLETION_NEIGHBORS = 2, /**< μ + b + c + Σ s residual / (Σ s + 0.5). */
    SPECTRAL_COMPLETION_TEXTBOOK = 3,  /**< The user's mean + Σ s deviation / Σ s. */
    SPECTRAL_COMPLETION_BIASES = 4,    /**< μ + b + c. */
    /** For purchases, clicks or plays; the default where all ratings are equal, which the other
       methods refuse. u·v is a preference from 0 to 1, fitted to 1 on the listed pairs with the
       weight 1 + α w, and to 0 on all others with the weight 1. w is log₂(1 + value / the least
       positive value). An unknown user gets the share of users who have the item, and an unknown
       item 0. Since 1.1. */
    SPECTRAL_COMPLETION_IMPLICIT = 5
};

/** Copies `count` ratings, at least one: `users[i]` gave `items[i]` the rating `values[i]`.
 *
 * A rating of 0 is a rating. Of a repeated pair the last counts, with a warning. Ratings are at
 * most 1e100 in magnitude. `user_ids` and `item_ids` name the numbers, and may each be NULL: the
 * greatest number given is then the last. */
SPECTRAL_API spectral_status spectral_ratings_create(spectral_context *ctx, int64_t count,
                                                     const int32_t *users, const int32_t *items,
                                                     const double *values,
                                                     const spectral_texts *user_ids,
                                                     const spectral_texts *item_ids,
                                                     spectral_ratings **out);

/** Frees ratings. */
SPECTRAL_API void spectral_ratings_free(spectral_ratings *ratings);

/** How many users or items there are; 0 for an unknown side. */
SPECTRAL_API int64_t spectral_ratings_size(const spectral_ratings *ratings, spectral_side side);

/** The ids of the users or the items, or NULL. */
SPECTRAL_API const spectral_texts *spectral_ratings_ids(const spectral_ratings *ratings,
                                                        spectral_side side);

/** Writes the number of each of `ids`, or -1 for one that is unknown. The ratings must have ids. */
SPECTRAL_API spectral_status spectral_ratings_find(spectral_context *ctx,
                                                   const spectral_ratings *ratings,
                                                   spectral_side side, const spectral_texts *ids,
                                                   int32_t *numbers);

/** Fits a model.
 *
 * The rank, the penalties and the count of neighbours, where the options leave them open, are those
 * with the least error on ratings that are held out; the model is then fitted to all. A sweep of
 * alternating least squares costs O(ratings rank² + (users + items) rank³). */
SPECTRAL_API spectral_status spectral_completion_fit(spectral_context *ctx,
                                                     const spectral_ratings *ratings,
                                                     const spectral_options *options,
                                                     spectral_completion **out);

/** Frees a model. */
SPECTRAL_API void spectral_completion_free(spectral_completion *model);

/** Predicts `count` ratings, each within the range of the known ones; for implicit feedback,
 * preferences.
 *
 * An unknown user gets μ + c, an unknown item μ + b, and both together μ; a model without biases
 * gives the mean rating. Neighbours cost a pass over the ratings of all items that the user rated,
 * once a call for each user, so ask for many pairs at a time. */
SPECTRAL_API spectral_status spectral_completion_predict(spectral_context *ctx,
                                                         const spectral_completion *model,
                                                         int64_t count, const int32_t *users,
                                                         const int32_t *items, double *predictions);

/** For each of `count` users, writes the `top` best items that they have not rated, best first, and
 * the predicted ratings. Where fewer items are left, -1 and NaN fill the list. */
SPECTRAL_API spectral_status spectral_completion_recommend(spectral_context *ctx,
                                                           const spectral_completion *model,
                                                           int64_t count, const int32_t *users,
                                                           int64_t top, int32_t *items,
                                                           double *predictions);

/** The ratings that the model was fitted to. */
SPECTRAL_API const spectral_ratings *spectral_completion_ratings(const spectral_completion *model);

/** μ, the rating that a typical user gives a typical item. */
SPECTRAL_API double spectral_completion_intercept(const spectral_completion *model);

/** The bias of each user or item; NULL for an unknown side. */
SPECTRAL_API const double *spectral_completion_biases(const spectral_completion *model,
                                                      spectral_side side);

/** One row of factors for each user or item, ready for spectral_cluster_points(). The columns are
 * orthogonal, the strongest first. NULL if the model has no factors. */
SPECTRAL_API const spectral_matrix *spectral_completion_factors(const spectral_completion *model,
                                                                spectral_side side);

/** What was chosen, and the errors on the held-out ratings. A loaded model has the choices alone.
 */
SPECTRAL_API const spectral_notes *spectral_completion_notes(const spectral_completion *model);

/** Saves a model. It includes the ratings and their ids. */
SPECTRAL_API spectral_status spectral_completion_save(spectral_context *ctx,
                                                      const spectral_completion *model,
                                                      spectral_bytes **out);

/** Loads a model. */
SPECTRAL_API spectral_status spectral_completion_load(spectral_context *ctx,
                                                      const spectral_bytes *bytes,
                                                      spectral_completion **out);

SPECTRAL_END_DECLS
#endif
