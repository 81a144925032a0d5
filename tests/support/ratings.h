/* Ratings from a planted low-rank model, and wrappers of the calls that take them. Handles are
 * freed after the test. */
#ifndef TESTS_SUPPORT_RATINGS_H
#define TESTS_SUPPORT_RATINGS_H

#include "support/support.h"

typedef struct rating_list {
    int64_t count;
    int32_t *users;
    int32_t *items;
    double *values;
} rating_list;

/* A rating is 3 + two biases of size 0.5 + a product of size 1 and this rank + noise. Each pair is
 * known with probability `share`; the hidden ones are the rest, without the noise. */
typedef struct tastes {
    rating_list known;
    rating_list hidden;
} tastes;
tastes plant_tastes(int32_t users, int32_t items, int rank, double share, double noise);

spectral_ratings *ratings_of(rating_list list);
/* Sets the options first, on top of the earlier ones. */
spectral_completion *completion_of(rating_list list, const char *settings);
double *predictions_for(const spectral_completion *model, rating_list list);
double prediction_for(const spectral_completion *model, int32_t user, int32_t item);
double rmse_on(const spectral_completion *model, rating_list list);
double completion_note(const spectral_completion *model, const char *name);

#endif
