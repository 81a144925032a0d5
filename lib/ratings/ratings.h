#ifndef RATINGS_RATINGS_H
#define RATINGS_RATINGS_H

#include "data/matrix.h"

#include <spectral/ratings.h>

enum { SIDES = 2, MOST_RANK = 1024 };
#define LARGEST_RATING 1e100

struct spectral_ratings {
    handle handle;
    const spectral_matrix *by[SIDES]; /* sparse doubles: users x items, and the transpose */
    const spectral_texts *ids[SIDES];
    double mean;
    double spread; /* the standard deviation, or where that is 0 some positive unit */
    double least;
    double most;
};

static inline bool is_side(spectral_side side)
{
    return side == SPECTRAL_SIDE_USERS || side == SPECTRAL_SIDE_ITEMS;
}

/* Whether this user or item has any rating. */
static inline bool is_known(const spectral_ratings *ratings, spectral_side side, int64_t number)
{
    const spectral_matrix *rows = ratings->by[side];
    return number >= 0 && number < rows->rows && row_length(rows, number) > 0;
}

static inline int64_t full_rank(const spectral_ratings *ratings)
{
    return MIN(ratings->by[SPECTRAL_SIDE_USERS]->rows, ratings->by[SPECTRAL_SIDE_ITEMS]->rows);
}

/* Factors vanish once λ passes the norm of what they are to explain. This is that norm for noise
 * of the given size, so a λ near it lets little noise through. */
static inline double noise_norm(const spectral_ratings *ratings, double noise)
{
    return noise * (sqrt(mean_row_length(ratings->by[SPECTRAL_SIDE_USERS])) +
                    sqrt(mean_row_length(ratings->by[SPECTRAL_SIDE_ITEMS])));
}

/* Works out all but the ids from by[SPECTRAL_SIDE_USERS], which has an entry. */
spectral_status ratings_finish(spectral_context *ctx, spectral_ratings *ratings);

/* Ratings that are kept out of the trials, in the order of their users. */
typedef struct holdout {
    int64_t count;
    int32_t *users;
    int32_t *items;
    double *values;
    double *predictions; /* room for them */
} holdout;

/* Holds out about `share` of the ratings, and never the first. Folds do not overlap. */
spectral_status ratings_split(pool *owner, const spectral_ratings *ratings, double share, int fold,
                              uint64_t seed, holdout *held, spectral_ratings **rest);

typedef struct completion_settings {
    int32_t method;
    int64_t rank;
    int64_t neighbors;
    double lambda;
    double bias_penalty; /* infinite: no biases and no intercept */
    double confidence;   /* α of implicit feedback; it is not saved */
} completion_settings;

struct spectral_completion {
    handle handle;
    const spectral_ratings *ratings;
    completion_settings settings;
    double intercept;
    double *bias[SIDES];
    double trend[SIDES]; /* while fitting: biases are drawn to this times ln(1 + their count) */
    const spectral_matrix *factors[SIDES]; /* NULL at rank 0 */
    const spectral_notes *notes;

    /* For neighbours: what the biases leave of each rating, laid out as ratings->by[ITEMS] is. */
    double *residuals;
    double *inverse_norms; /* of each user's residuals; 0 where they are rounding noise */
    double pair_count;     /* the sum of the items' squared counts of ratings */
};

static inline bool uses_neighbors(const completion_settings *settings)
{
    return settings->method == SPECTRAL_COMPLETION_NEIGHBORS ||
           settings->method == SPECTRAL_COMPLETION_TEXTBOOK;
}

static inline bool is_implicit(const completion_settings *settings)
{
    return settings->method == SPECTRAL_COMPLETION_IMPLICIT;
}

static inline double *factors_of(const spectral_completion *model, spectral_side side, int64_t row)
{
    return (double *)model->factors[side]->values + row * model->factors[side]->stride;
}

/* The prediction without factors and neighbours, for a user and an item that are both known. */
static inline double baseline(const spectral_completion *model, int64_t user, int64_t item)
{
    bool by_user_alone = model->settings.method == SPECTRAL_COMPLETION_TEXTBOOK;
    return model->intercept + model->bias[SPECTRAL_SIDE_USERS][user] +
           (by_user_alone ? 0 : model->bias[SPECTRAL_SIDE_ITEMS][item]);
}

/* The same for any user and item. */
static inline double completion_without_tastes(const spectral_completion *model, int64_t user,
                                               int64_t item)
{
    const bool user_known = is_known(model->ratings, SPECTRAL_SIDE_USERS, user);
    const bool item_known = is_known(model->ratings, SPECTRAL_SIDE_ITEMS, item);
    if (user_known && item_known)
        return baseline(model, user, item);
    if (is_implicit(&model->settings)) {
        const spectral_matrix *by_item = model->ratings->by[SPECTRAL_SIDE_ITEMS];
        return item_known ? (double)row_length(by_item, item) / (double)by_item->columns : 0;
    }
    if (isinf(model->settings.bias_penalty))
        return model->ratings->mean;
    return model->intercept + (user_known ? model->bias[SPECTRAL_SIDE_USERS][user] : 0) +
           (item_known ? model->bias[SPECTRAL_SIDE_ITEMS][item] : 0);
}

static inline double within_range(const spectral_completion *model, double prediction)
{
    if (is_implicit(&model->settings))
        return CLAMP(prediction, 0, 1);
    return CLAMP(prediction, model->ratings->least, model->ratings->most);
}

/* The size of what the factors are to explain. */
static inline double target_spread(const spectral_completion *model)
{
    return is_implicit(&model->settings) ? 1 : model->ratings->spread;
}

/* A model that is yet to be fitted. It takes what it can from `start`, which may be NULL. */
spectral_status completion_create(spectral_context *ctx, const spectral_ratings *ratings,
                                  const completion_settings *settings,
                                  const spectral_completion *start, uint64_t seed,
                                  spectral_completion **out);

/* Notes the settings, and keeps the call's notes. */
spectral_status completion_keep_notes(spectral_context *ctx, spectral_completion *model);

/* Alternating least squares, until a sweep lowers the objective by less than `least_gain` of it. */
typedef struct sweep_limits {
    int64_t most;
    double least_gain;
} sweep_limits;
spectral_status completion_alternate(spectral_context *ctx, spectral_completion *model,
                                     sweep_limits limits);
spectral_status implicit_alternate(spectral_context *ctx, spectral_completion *model,
                                   sweep_limits limits);

/* The mean over the held-out users of the normalized discounted cumulative gain of their 100 best
 * recommendations. */
spectral_status ranking_score(spectral_context *ctx, const spectral_completion *model,
                              const holdout *held, double *ndcg);

/* A model fitted from `start`, which may be NULL. */
spectral_status completion_fit_once(spectral_context *ctx, const spectral_ratings *ratings,
                                    const completion_settings *settings,
                                    const spectral_completion *start, uint64_t seed,
                                    sweep_limits limits, spectral_completion **out);

/* Which settings the options leave open. */
typedef struct open_settings {
    bool rank;
    bool lambda;
    bool neighbors;
    bool bias_penalty;
    bool confidence;
} open_settings;

/* Replaces the open settings, which come as first guesses, by the best on held-out ratings. *start
 * is then a model of most of the ratings to start from, unless there were too few for that. */
spectral_status completion_tune(spectral_context *ctx, const spectral_ratings *ratings,
                                open_settings open, uint64_t seed, completion_settings *settings,
                                spectral_completion **start);

/* Of all factors with the same products, takes the shortest. They are orthogonal, and each is as
 * long on both sides. */
spectral_status factors_balance(spectral_context *ctx, spectral_completion *model);

/* Takes the users' means for their biases. */
spectral_status textbook_fit(spectral_context *ctx, spectral_completion *model);

/* Works out the residuals, once the biases are there. */
spectral_status neighborhood_prepare(spectral_context *ctx, spectral_completion *model);

/* The counts of neighbours that are tried, up to 1,024. */
enum { NEIGHBOR_COUNTS = 11 };
static inline int64_t neighbor_count(int step)
{
    return INT64_C(1) << step;
}

/* The sum of squared errors that the model would make with each of those counts. */
spectral_status neighbors_try_counts(spectral_context *ctx, const spectral_completion *model,
                                     const holdout *held, double squares[NEIGHBOR_COUNTS]);

/* One worker's view from one user. */
typedef struct neighborhood {
    _Alignas(64) int64_t user;
    double *similarity; /* to each user, but for the factor of that one's inverse norm */
    uint64_t *candidates;
} neighborhood;

/* One for each worker. NULL is SPECTRAL_ERR_MEMORY. */
neighborhood *neighborhoods_open(pool *owner, const spectral_completion *model);

/* The time for one pair, if the pairs' users have rated this many items for each pair. */
double neighborhood_nanos(const spectral_completion *model, double items_a_pair);

/* What the neighbours add to the baseline. It is cheap while the user stays the same. */
double neighborhood_offset(neighborhood *view, const spectral_completion *model, int64_t user,
                           int64_t item);

#endif
