/* Tables of ratings, queries, saved models and bad input. */
#include "support/ratings.h"

static const char *const methods[] = {"completion=factorization", "completion=neighbors",
                                      "completion=textbook", "completion=biases"};
enum { METHODS = 4 };

static const spectral_texts *texts_of(int64_t count, const char *const *strings)
{
    spectral_texts *texts = NULL;
    assert_ok(spectral_texts_from_strings(ctx, count, strings, &texts));
    return keep(texts, spectral_texts_free);
}

TEST(zero_is_a_rating_and_the_last_repeat_counts)
{
    const rating_list known = {3, (int32_t[]){0, 1, 0}, (int32_t[]){0, 0, 0}, (double[]){9, 4, 0}};
    const spectral_completion *model = completion_of(known, "completion=biases bias-penalty=1");
    assert_true(warned("1 of the ratings gave way"));
    assert_near(spectral_completion_intercept(model), 2, 1e-12);
    assert_near(prediction_for(model, 0, 0), 1, 1e-12);
    assert_near(prediction_for(model, 1, 0), 3, 1e-12);
}

TEST(unknown_users_and_items_get_the_other_bias)
{
    const rating_list known = plant_tastes(20, 20, 1, 0.5, 0.1).known;
    for (int64_t e = 0; e < known.count; e++)
        known.users[e]++; /* user 0 exists, but has no ratings */
    for (int method = 0; method < METHODS; method++) {
        const spectral_completion *model = completion_of(known, methods[method]);
        const double intercept = spectral_completion_intercept(model);
        for (int i = 0; i < 3; i++) {
            const int32_t user = (int32_t[]){-1, 0, 21}[i];
            assert_near(prediction_for(model, user, 3),
                        intercept + spectral_completion_biases(model, SPECTRAL_SIDE_ITEMS)[3],
                        1e-12);
            assert_near(prediction_for(model, user, INT32_MAX), intercept, 0);
        }
        assert_near(prediction_for(model, 3, -1),
                    intercept + spectral_completion_biases(model, SPECTRAL_SIDE_USERS)[3], 1e-12);
    }
}

TEST(degenerate_tables_give_their_one_rating)
{
    enum { COUNT = 64 };
    int32_t *same = test_array(COUNT, sizeof *same);
    int32_t *rising = cyclic_labels(COUNT, COUNT);
    double *values = test_array(COUNT, sizeof *values);
    for (int rating = 0; rating <= 4; rating += 4) {
        for (int e = 0; e < COUNT; e++)
            values[e] = rating;
        const rating_list tables[] = {{1, same, same, values},
                                      {COUNT, same, rising, values},
                                      {COUNT, rising, same, values},
                                      {COUNT, rising, rising, values}};
        for (int i = 0; i < 3 * METHODS; i++)
            assert_near(
                rmse_on(completion_of(tables[i / METHODS], methods[i % METHODS]), tables[3]), 0, 0);
    }
    assert_true(warned("too few ratings"));
}

TEST(penalties_of_zero_fit_exactly)
{
    const rating_list known = plant_tastes(30, 20, 2, 0.2, 1).known;
    assert_at_most(rmse_on(completion_of(known, "rank=12 lambda=0 bias-penalty=0"), known), 1e-6);
}

static void check_best(const spectral_completion *model, tastes planted, int32_t user, int64_t top,
                       const int32_t *items, const double *ratings)
{
    int64_t listed = 0, unrated = 0;
    for (; listed < top && items[listed] >= 0; listed++) {
        assert_near(ratings[listed], prediction_for(model, user, items[listed]), 1e-12);
        assert_true(listed == 0 || ratings[listed] <= ratings[listed - 1]);
    }
    const double *predictions = predictions_for(model, planted.hidden);
    int64_t found = 0;
    for (int64_t e = 0; e < planted.hidden.count; e++) {
        if (planted.hidden.users[e] != user)
            continue;
        unrated++;
        bool is_listed = false;
        for (int64_t i = 0; i < listed; i++)
            is_listed |= items[i] == planted.hidden.items[e];
        found += is_listed;
        assert_true(is_listed || predictions[e] <= ratings[listed - 1] + 1e-12);
    }
    assert_int_equal(found, listed);
    assert_int_equal(listed, unrated < top ? unrated : top);
    assert_true(listed == top || isnan(ratings[top - 1]));
}

TEST(recommendations_are_the_best_unrated_items)
{
    enum { USERS = 30, ITEMS = 1100 };
    const tastes planted = plant_tastes(USERS, ITEMS, 2, 0.3, 0.3);
    int32_t *users = cyclic_labels(USERS + 1, USERS + 1);
    int32_t *items = test_array((USERS + 1) * 2000, sizeof *items);
    double *ratings = test_array((USERS + 1) * 2000, sizeof *ratings);
    set_options("rank=2 lambda=1 bias-penalty=2 neighbors=5");
    for (int method = 0; method < METHODS; method++) {
        const spectral_completion *model = completion_of(planted.known, methods[method]);
        for (int64_t top = 5; top <= 2000; top *= 400) {
            assert_ok(
                spectral_completion_recommend(ctx, model, USERS + 1, users, top, items, ratings));
            for (int32_t user = 0; user < USERS; user += 29)
                check_best(model, planted, user, top, items + user * top, ratings + user * top);
            const double *bias = spectral_completion_biases(model, SPECTRAL_SIDE_ITEMS);
            for (int item = 0; item < ITEMS; item++)
                assert_at_most(bias[item], bias[items[USERS * top]]);
        }
    }
}

static spectral_completion *load(const spectral_bytes *bytes)
{
    spectral_completion *model = NULL;
    assert_ok(spectral_completion_load(ctx, bytes, &model));
    return keep(model, spectral_completion_free);
}

TEST(a_loaded_model_gives_the_same_answers)
{
    const tastes planted = plant_tastes(25, 20, 2, 0.5, 0.3);
    planted.known.values[0] = 0;
    for (int method = 0; method <= METHODS; method++) {
        const spectral_completion *model =
            completion_of(planted.known, method < METHODS ? methods[method]
                                                          : "completion=factorization biases=no");
        spectral_bytes *bytes = NULL;
        assert_ok(spectral_completion_save(ctx, model, &bytes));
        const spectral_completion *loaded = load(keep(bytes, spectral_bytes_free));
        assert_memory_equal(predictions_for(loaded, planted.hidden),
                            predictions_for(model, planted.hidden),
                            planted.hidden.count * sizeof(double));
        assert_int_equal(spectral_completion_factors(loaded, SPECTRAL_SIDE_ITEMS) != NULL,
                         method % METHODS == 0);
        spectral_bytes *cut = NULL;
        assert_ok(spectral_bytes_view(ctx, spectral_bytes_data(bytes),
                                      spectral_bytes_size(bytes) - 8, &cut));
        keep(cut, spectral_bytes_free);
        spectral_completion *none = NULL;
        assert_fails(spectral_completion_load(ctx, cut, &none), SPECTRAL_ERR_FORMAT, "");
    }
}

/* The number in a name is the format's version. These files never change. */
TEST(stored_models_give_their_recorded_answers)
{
    static const char *const paths[] = {TESTS_DIR "/ratings/stored/factorization-1.model",
                                        TESTS_DIR "/ratings/stored/neighbors-1.model"};
    static const double answers[] = {3.5068617124330697, 3.922003577029365};
    for (int i = 0; i < 2; i++) {
        spectral_bytes *bytes = NULL;
        assert_ok(spectral_bytes_read(ctx, paths[i], &bytes));
        const spectral_completion *model = load(keep(bytes, spectral_bytes_free));
        const spectral_ratings *ratings = spectral_completion_ratings(model);
        assert_string_equal(
            spectral_texts_at(spectral_ratings_ids(ratings, SPECTRAL_SIDE_USERS), 0), "ann");
        assert_near(prediction_for(model, 0, 2), answers[i], 1e-12);
    }
}

TEST(ids_are_found)
{
    const spectral_texts *ids = texts_of(3, (const char *[]){"ann", "bob", "cy"});
    spectral_ratings *ratings = NULL;
    assert_ok(spectral_ratings_create(ctx, 1, (int32_t[]){1}, (int32_t[]){4}, (double[]){2}, ids,
                                      NULL, &ratings));
    keep(ratings, spectral_ratings_free);
    assert_int_equal(spectral_ratings_size(ratings, SPECTRAL_SIDE_USERS), 3);
    assert_int_equal(spectral_ratings_size(ratings, SPECTRAL_SIDE_ITEMS), 5);
    assert_int_equal(spectral_ratings_size(ratings, 2), 0);
    assert_ptr_equal(spectral_ratings_ids(ratings, SPECTRAL_SIDE_USERS), ids);
    const spectral_texts *wanted = texts_of(2, (const char *[]){"cy", "di"});
    int32_t numbers[2];
    assert_ok(spectral_ratings_find(ctx, ratings, SPECTRAL_SIDE_USERS, wanted, numbers));
    assert_true(numbers[0] == 2 && numbers[1] == -1);
    assert_fails(spectral_ratings_find(ctx, ratings, SPECTRAL_SIDE_ITEMS, wanted, numbers),
                 SPECTRAL_ERR_ARGUMENT, "without item ids");
    assert_fails(spectral_ratings_find(ctx, ratings, 2, wanted, numbers), SPECTRAL_ERR_ARGUMENT,
                 "neither");
}

TEST(bad_input_is_named)
{
    int32_t good[] = {0, 1};
    double values[] = {1, 2};
    spectral_ratings *none = NULL;
    assert_fails(spectral_ratings_create(ctx, 0, good, good, values, NULL, NULL, &none),
                 SPECTRAL_ERR_ARGUMENT, "0 ratings");
    assert_fails(spectral_ratings_create(ctx, 1LL << 31, good, good, values, NULL, NULL, &none),
                 SPECTRAL_ERR_LIMIT, "2147483648 ratings");
    assert_fails(
        spectral_ratings_create(ctx, 2, good, (int32_t[]){0, -1}, values, NULL, NULL, &none),
        SPECTRAL_ERR_DATA, "rating 1 names item -1");
    assert_fails(spectral_ratings_create(ctx, 2, good, good, values,
                                         texts_of(1, (const char *[]){"ann"}), NULL, &none),
                 SPECTRAL_ERR_DATA, "rating 1 names user 1");
    for (int i = 0; i < 2; i++)
        assert_fails(spectral_ratings_create(ctx, 2, good, good, (double[]){1, i ? NAN : 1e200},
                                             NULL, NULL, &none),
                     SPECTRAL_ERR_DATA, "rating 1 is");
    const spectral_completion *model = completion_of((rating_list){2, good, good, values}, "");
    assert_fails(spectral_completion_predict(ctx, model, -1, good, good, values),
                 SPECTRAL_ERR_ARGUMENT, "count is -1");
    assert_fails(spectral_completion_recommend(ctx, model, 1, good, 0, good, values),
                 SPECTRAL_ERR_ARGUMENT, "top is 0");
    assert_fails(spectral_completion_predict(ctx, model, 1, good, NULL, values),
                 SPECTRAL_ERR_ARGUMENT, "items");
    assert_ok(spectral_context_set_memory_limit(ctx, 1 << 20));
    assert_fails(spectral_ratings_create(ctx, 2, good, (int32_t[]){0, 2000000000}, values, NULL,
                                         NULL, &none),
                 SPECTRAL_ERR_MEMORY, "2000000001 items needs");
}

static int32_t cancel(void *user)
{
    (void)user;
    return 1;
}

TEST(a_fit_can_be_cancelled)
{
    const spectral_ratings *ratings = ratings_of(plant_tastes(100, 100, 2, 0.5, 0.3).known);
    spectral_context_set_cancel(ctx, cancel, NULL);
    spectral_completion *none = NULL;
    assert_fails(spectral_completion_fit(ctx, ratings, NULL, &none), SPECTRAL_ERR_CANCELLED, "");
}

static spectral_status use_everything(void *user)
{
    const rating_list *known = user;
    spectral_ratings *ratings = NULL;
    spectral_completion *model = NULL, *loaded = NULL;
    spectral_bytes *bytes = NULL;
    int32_t item = 0;
    double rating = 0;
    spectral_status status = spectral_ratings_create(ctx, known->count, known->users, known->items,
                                                     known->values, NULL, NULL, &ratings);
    status = status ? status : spectral_completion_fit(ctx, ratings, options, &model);
    status = status ? status : spectral_completion_save(ctx, model, &bytes);
    status = status ? status : spectral_completion_load(ctx, bytes, &loaded);
    status = status ? status : spectral_completion_predict(ctx, loaded, 1, &item, &item, &rating);
    status = status
                 ? status
                 : spectral_completion_recommend(ctx, loaded, 1, known->users, 1, &item, &rating);
    spectral_ratings_free(ratings);
    spectral_completion_free(model);
    spectral_bytes_free(bytes);
    spectral_completion_free(loaded);
    return status;
}

TEST(each_allocation_may_fail)
{
    rating_list known = plant_tastes(6, 5, 1, 1, 0.3).known;
    set_options("rank=2 lambda=1 bias-penalty=1 sweeps=2");
    fail_each_allocation(use_everything, &known);
    set_options("completion=neighbors");
    fail_each_allocation(use_everything, &known);
}

SUITE(CASE(zero_is_a_rating_and_the_last_repeat_counts),
      CASE(unknown_users_and_items_get_the_other_bias),
      CASE(degenerate_tables_give_their_one_rating), CASE(penalties_of_zero_fit_exactly),
      CASE(recommendations_are_the_best_unrated_items), CASE(a_loaded_model_gives_the_same_answers),
      CASE(stored_models_give_their_recorded_answers), CASE(ids_are_found),
      CASE(bad_input_is_named), CASE(a_fit_can_be_cancelled), CASE(each_allocation_may_fail))
