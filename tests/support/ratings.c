#include "support/ratings.h"

static double *normals(int64_t count)
{
    double *values = test_array(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = normal();
    return values;
}

static rating_list list_with_room(int64_t room)
{
    return (rating_list){0, test_array(room, sizeof(int32_t)), test_array(room, sizeof(int32_t)),
                         test_array(room, sizeof(double))};
}

tastes plant_tastes(int32_t users, int32_t items, int rank, double share, double noise)
{
    const double *u = normals(users * (rank + 1));
    const double *v = normals(items * (rank + 1));
    tastes planted = {list_with_room(users * items), list_with_room(users * items)};
    for (int32_t user = 0; user < users; user++) {
        for (int32_t item = 0; item < items; item++) {
            double value = 3 + (u[user] + v[item]) / 2;
            for (int k = 1; k <= rank; k++)
                value += u[k * users + user] * v[k * items + item] / sqrt(rank);
            bool known = uniform() < share;
            rating_list *list = known ? &planted.known : &planted.hidden;
            list->users[list->count] = user;
            list->items[list->count] = item;
            list->values[list->count++] = value + (known ? noise * normal() : 0);
        }
    }
    return planted;
}

spectral_ratings *ratings_of(rating_list list)
{
    spectral_ratings *ratings = NULL;
    assert_ok(spectral_ratings_create(ctx, list.count, list.users, list.items, list.values, NULL,
                                      NULL, &ratings));
    return keep(ratings, spectral_ratings_free);
}

spectral_completion *completion_of(rating_list list, const char *settings)
{
    set_options(settings);
    spectral_completion *model = NULL;
    assert_ok(spectral_completion_fit(ctx, ratings_of(list), options, &model));
    return keep(model, spectral_completion_free);
}

double *predictions_for(const spectral_completion *model, rating_list list)
{
    double *predictions = test_array(list.count, sizeof *predictions);
    assert_ok(
        spectral_completion_predict(ctx, model, list.count, list.users, list.items, predictions));
    return predictions;
}

double prediction_for(const spectral_completion *model, int32_t user, int32_t item)
{
    double prediction = NAN;
    assert_ok(spectral_completion_predict(ctx, model, 1, &user, &item, &prediction));
    return prediction;
}

double rmse_on(const spectral_completion *model, rating_list list)
{
    const double *predictions = predictions_for(model, list);
    double squares = 0;
    for (int64_t i = 0; i < list.count; i++)
        squares += pow(predictions[i] - list.values[i], 2);
    return sqrt(squares / (double)list.count);
}

double completion_note(const spectral_completion *model, const char *name)
{
    const spectral_notes *notes = spectral_completion_notes(model);
    return spectral_notes_number(notes, spectral_notes_find(notes, name));
}
