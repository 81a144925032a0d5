/* Implicit feedback: tables that say only which pairs there are, or how often. */
#include "support/ratings.h"

enum { USERS = 90, KINDS = 3, ITEMS_A_KIND = 20, ITEMS = KINDS * ITEMS_A_KIND, TOP = 5 };

/* A user buys about 40% of the items of one kind. All values are `value`. */
static rating_list purchases(double value)
{
    rating_list list = {0, test_array(USERS * ITEMS, sizeof(int32_t)),
                        test_array(USERS * ITEMS, sizeof(int32_t)),
                        test_array(USERS * ITEMS, sizeof(double))};
    seed_random(1);
    for (int32_t user = 0; user < USERS; user++)
        for (int32_t item = user % KINDS; item < ITEMS; item += KINDS)
            if (uniform() < 0.4) {
                list.users[list.count] = user;
                list.items[list.count] = item;
                list.values[list.count++] = value;
            }
    return list;
}

static double *recommend(const spectral_completion *model, int32_t items[USERS * TOP])
{
    double *preferences = test_array(USERS * TOP, sizeof *preferences);
    assert_ok(spectral_completion_recommend(ctx, model, USERS, cyclic_labels(USERS, USERS), TOP,
                                            items, preferences));
    return preferences;
}

TEST(equal_ratings_get_recommendations_of_the_users_kind)
{
    const double values[] = {1, 0, -3e50};
    for (int v = 0; v < 3; v++) {
        int32_t items[USERS * TOP];
        const double *preferences = recommend(completion_of(purchases(values[v]), ""), items);
        for (int i = 0; i < USERS * TOP; i++) {
            assert_int_equal(items[i] % KINDS, i / TOP % KINDS);
            assert_near(preferences[i], 0.55, 0.45);
        }
    }
}

/* The gradient of Σ confidence (preference - u·v)² + λ (Σ‖u‖² + Σ‖v‖²), over all pairs, is 0. */
static void check_gradient(const spectral_completion *model, rating_list known, int rank,
                           double lambda, double alpha)
{
    const spectral_matrix *u = spectral_completion_factors(model, SPECTRAL_SIDE_USERS);
    const spectral_matrix *v = spectral_completion_factors(model, SPECTRAL_SIDE_ITEMS);
    double *counts = test_array(USERS * ITEMS, sizeof *counts);
    double *pull = test_array((USERS + ITEMS) * rank, sizeof *pull);
    for (int64_t e = 0; e < known.count; e++)
        counts[known.users[e] * ITEMS + known.items[e]] = known.values[e];
    for (int pair = 0; pair < USERS * ITEMS; pair++) {
        const int user = pair / ITEMS, item = pair % ITEMS;
        double error = counts[pair] > 0;
        for (int k = 0; k < rank; k++)
            error -= spectral_matrix_at(u, user, k) * spectral_matrix_at(v, item, k);
        error *= 1 + alpha * log2(1 + counts[pair]);
        for (int k = 0; k < rank; k++) {
            pull[user * rank + k] += error * spectral_matrix_at(v, item, k);
            pull[(USERS + item) * rank + k] += error * spectral_matrix_at(u, user, k);
        }
    }
    assert_at_least(prediction_for(model, known.users[1], known.items[1]), 0.2);
    for (int row = 0; row < USERS + ITEMS; row++)
        for (int k = 0; k < rank; k++) {
            double factor =
                row < USERS ? spectral_matrix_at(u, row, k) : spectral_matrix_at(v, row - USERS, k);
            assert_near(pull[row * rank + k], lambda * factor, 1e-4);
        }
}

TEST(counts_minimize_the_weighted_objective_on_each_path)
{
    const rating_list known = purchases(1);
    for (int64_t e = 0; e < known.count; e++)
        known.values[e] = (double)(e % 7);
    const spectral_vector_path widest = spectral_context_vector_path(ctx);
    for (spectral_vector_path path = SPECTRAL_VECTOR_PORTABLE; path <= widest; path++) {
        assert_ok(spectral_context_set_vector_path(ctx, path));
        check_gradient(
            completion_of(known, "completion=implicit rank=11 lambda=8 confidence=2 sweeps=2000"),
            known, 11, 8, 2);
    }
}

TEST(an_unknown_user_gets_what_is_popular)
{
    const rating_list known = {4, (int32_t[]){0, 1, 2, 3}, (int32_t[]){1, 1, 1, 0},
                               (double[]){1, 1, 1, 1}};
    const spectral_completion *model = completion_of(known, "");
    assert_near(prediction_for(model, -1, 1), 0.75, 0);
    assert_near(prediction_for(model, -1, 0), 0.25, 0);
    assert_near(prediction_for(model, 0, -1), 0, 0);
}

TEST(a_loaded_model_recommends_the_same)
{
    const spectral_completion *model = completion_of(purchases(1), "rank=4 lambda=5 confidence=4");
    spectral_bytes *bytes = NULL;
    spectral_completion *loaded = NULL;
    assert_ok(spectral_completion_save(ctx, model, &bytes));
    assert_ok(spectral_completion_load(ctx, keep(bytes, spectral_bytes_free), &loaded));
    int32_t before[USERS * TOP], after[USERS * TOP];
    assert_memory_equal(recommend(model, before),
                        recommend(keep(loaded, spectral_completion_free), after),
                        USERS * TOP * sizeof(double));
    assert_memory_equal(before, after, sizeof before);
}

TEST(a_method_that_cannot_use_the_values_is_refused)
{
    const rating_list known = purchases(1);
    spectral_completion *model = NULL;
    for (int method = SPECTRAL_COMPLETION_FACTORIZATION; method <= SPECTRAL_COMPLETION_BIASES;
         method++) {
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_COMPLETION, method));
        assert_fails(spectral_completion_fit(ctx, ratings_of(known), options, &model),
                     SPECTRAL_ERR_DATA, "every rating is 1");
    }
    known.values[0] = -1;
    set_options("completion=implicit");
    assert_fails(spectral_completion_fit(ctx, ratings_of(known), options, &model),
                 SPECTRAL_ERR_DATA, "the least rating is -1");
}

SUITE(CASE(equal_ratings_get_recommendations_of_the_users_kind),
      CASE(counts_minimize_the_weighted_objective_on_each_path),
      CASE(an_unknown_user_gets_what_is_popular), CASE(a_loaded_model_recommends_the_same),
      CASE(a_method_that_cannot_use_the_values_is_refused))
