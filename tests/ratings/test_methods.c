/* What each method computes, against its definition and against planted tastes. */
#include "support/ratings.h"

static double factor(const spectral_completion *model, spectral_side side, int64_t row, int64_t k)
{
    return spectral_matrix_at(spectral_completion_factors(model, side), row, k);
}

static double biased(const spectral_completion *model, int32_t user, int32_t item)
{
    return spectral_completion_intercept(model) +
           spectral_completion_biases(model, SPECTRAL_SIDE_USERS)[user] +
           spectral_completion_biases(model, SPECTRAL_SIDE_ITEMS)[item];
}

/* The objective's gradient vanishes, by each factor, each bias and the intercept. */
static void check_gradient(const spectral_completion *model, rating_list known, int rank,
                           double lambda, double beta)
{
    for (spectral_side side = SPECTRAL_SIDE_USERS; side <= SPECTRAL_SIDE_ITEMS; side++) {
        const int64_t rows = spectral_ratings_size(spectral_completion_ratings(model), side);
        double *pull = test_array(rows * (rank + 1), sizeof *pull);
        double *counts = test_array(rows, sizeof *counts);
        double total = 0;
        for (int64_t e = 0; e < known.count; e++) {
            const int32_t ends[] = {known.users[e], known.items[e]};
            double error = known.values[e] - biased(model, ends[0], ends[1]);
            for (int k = 0; k < rank; k++)
                error -= factor(model, 0, ends[0], k) * factor(model, 1, ends[1], k);
            for (int k = 0; k <= rank; k++)
                pull[k * rows + ends[side]] +=
                    error * (k < rank ? factor(model, !side, ends[!side], k) : 1);
            total += error;
            counts[ends[side]]++;
        }
        assert_near(total, 0, 1e-3);
        const double *bias = spectral_completion_biases(model, side);
        double moment = 0, squares = 100;
        for (int64_t row = 0; row < rows; row++) {
            moment += bias[row] * log1p(counts[row]);
            squares += pow(log1p(counts[row]), 2);
        }
        for (int64_t row = 0; row < rows; row++) {
            for (int k = 0; k < rank; k++)
                assert_near(pull[k * rows + row], lambda * factor(model, side, row, k), 1e-3);
            assert_near(pull[rank * rows + row],
                        beta * (bias[row] - moment / squares * log1p(counts[row])), 1e-3);
        }
    }
}

TEST(factors_minimize_the_objective_on_each_path)
{
    /* Items have more ratings than a chunk, and users both more and fewer than the rank. */
    const rating_list known = plant_tastes(300, 20, 3, 0.4, 0.3).known;
    const spectral_vector_path widest = spectral_context_vector_path(ctx);
    for (spectral_vector_path path = SPECTRAL_VECTOR_PORTABLE; path <= widest; path++) {
        assert_ok(spectral_context_set_vector_path(ctx, path));
        check_gradient(completion_of(known, "rank=7 lambda=6 bias-penalty=2 sweeps=300"), known, 7,
                       6, 2);
    }
    const rating_list dense = plant_tastes(50, 45, 3, 0.8, 0.3).known;
    check_gradient(completion_of(dense, "rank=35"), dense, 35, 6, 2);
    /* Systems of this size are not solved side by side. */
    const rating_list wide = plant_tastes(70, 50, 3, 0.9, 0.3).known;
    check_gradient(completion_of(wide, "rank=66 sweeps=60"), wide, 66, 6, 2);
    check_gradient(completion_of(known, "completion=biases"), known, 0, 0, 2);
    assert_true(warned("rank"));
}

TEST(a_full_matrix_has_its_singular_values_shrunk_by_lambda)
{
    const rating_list known = {6, (int32_t[]){0, 0, 1, 1, 2, 2}, (int32_t[]){0, 1, 0, 1, 0, 1},
                               (double[]){3, 0, 0, 2, 4, 0}};
    const spectral_completion *model = completion_of(known, "rank=4 lambda=1 biases=no sweeps=80");
    static const double wanted[] = {2.4, 0, 0, 1, 3.2, 0}; /* 5 and 2 become 4 and 1 */
    const double *predictions = predictions_for(model, known);
    for (int e = 0; e < 6; e++)
        assert_near(predictions[e], wanted[e], 1e-9);
    for (spectral_side side = SPECTRAL_SIDE_USERS; side <= SPECTRAL_SIDE_ITEMS; side++)
        assert_near(fabs(factor(model, side, 1, 1)), 1, 1e-9);
    assert_near(fabs(factor(model, SPECTRAL_SIDE_ITEMS, 0, 0)), 2, 1e-9);
    assert_near(prediction_for(model, -1, 0), 1.5, 1e-12);
}

TEST(planted_tastes_are_recovered)
{
    const tastes planted = plant_tastes(150, 100, 3, 0.4, 0.3);
    const spectral_completion *model = completion_of(planted.known, "");
    assert_near(completion_note(model, "rank"), 3, 0);
    assert_near(completion_note(model, "held_out_rmse"), 0.34, 0.03);
    assert_at_most(rmse_on(model, planted.hidden), 0.15);
    const double biases =
        rmse_on(completion_of(planted.known, "completion=biases"), planted.hidden);
    assert_at_least(biases, 0.9);
    assert_at_most(rmse_on(completion_of(planted.known, "completion=neighbors"), planted.hidden),
                   0.7 * biases);
    assert_at_most(rmse_on(completion_of(planted.known, "completion=textbook"), planted.hidden),
                   0.8 * biases);
}

TEST(a_rarely_rated_item_is_taken_for_one_of_its_kind)
{
    /* Ten hits get 8 from each of 100 users, and 1,000 other items get 5 from one user each. */
    enum { COUNT = 2000 };
    const rating_list known = {COUNT, test_array(COUNT, sizeof(int32_t)),
                               test_array(COUNT, sizeof(int32_t)),
                               test_array(COUNT, sizeof(double))};
    for (int32_t e = 0; e < COUNT; e++) {
        known.users[e] = e % 100;
        known.items[e] = e < 1000 ? e / 100 : e;
        known.values[e] = e < 1000 ? 8 : 5;
    }
    const spectral_completion *model = completion_of(known, "completion=biases bias-penalty=10");
    assert_at_most(prediction_for(model, 1, 1000), 5.5); /* the mean rating is 6.5 */
    assert_at_least(prediction_for(model, -1, 0), 7.5);
}

TEST(the_rank_grows_past_its_first_guess)
{
    const tastes planted = plant_tastes(90, 90, 19, 0.9, 0.05);
    const spectral_completion *model = completion_of(planted.known, "lambda=0.1");
    assert_near(completion_note(model, "rank"), 19, 0);
    assert_at_most(rmse_on(model, planted.hidden), 0.1);
}

TEST(factors_cluster_the_users)
{
    enum { USERS = 120, GROUPS = 3 };
    const rating_list known = plant_tastes(USERS, 60, 0, 0.4, 0.3).known;
    for (int64_t e = 0; e < known.count; e++)
        known.values[e] += 2 * (known.users[e] % GROUPS == known.items[e] % GROUPS);
    const spectral_matrix *factors =
        spectral_completion_factors(completion_of(known, "rank=2"), SPECTRAL_SIDE_USERS);
    spectral_clustering *clustering = NULL;
    assert_ok(spectral_cluster_points(ctx, factors, GROUPS, NULL, &clustering));
    keep(clustering, spectral_clustering_free);
    assert_at_least(
        adjusted_rand(USERS, spectral_clustering_labels(clustering), cyclic_labels(USERS, GROUPS)),
        0.99);
}

TEST(textbook_neighbours_give_a_worked_value)
{
    /* Deviations: (1, -1, ?), (1, -2, 1), (0, -2, 2) and (-1, 1, 0), of which the last is opposed.
     */
    const rating_list known = {11, (int32_t[]){0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3},
                               (int32_t[]){0, 1, 0, 1, 2, 0, 1, 2, 0, 1, 2},
                               (double[]){3, 1, 4, 1, 4, 2, 0, 4, 2, 4, 3}};
    const double near = sqrt(3) / 2, far = 0.5;
    assert_near(prediction_for(completion_of(known, "completion=textbook"), 0, 2),
                2 + (near + 2 * far) / (near + far), 1e-12);
    assert_near(prediction_for(completion_of(known, "neighbors=1"), 0, 2), 3, 1e-12);
}

enum { USERS = 400, ITEMS = 60, NEIGHBORS = 3 };

static double cosine(const double *a, const double *b)
{
    double ab = 0, aa = 0, bb = 0;
    for (int i = 0; i < ITEMS; i++) {
        ab += a[i] * b[i];
        aa += a[i] * a[i];
        bb += b[i] * b[i];
    }
    return ab / sqrt(aa * bb);
}

static double brute_offset(const double *residuals, int user, int item)
{
    double similarity[USERS];
    for (int other = 0; other < USERS; other++)
        similarity[other] = residuals[other * ITEMS + item] != 0
                                ? cosine(residuals + user * ITEMS, residuals + other * ITEMS)
                                : 0;
    double sum = 0, weight = 0.5;
    for (int taken = 0; taken < NEIGHBORS; taken++) {
        int best = user;
        for (int other = 0; other < USERS; other++)
            best = similarity[other] > similarity[best] ? other : best;
        sum += similarity[best] * residuals[best * ITEMS + item];
        weight += similarity[best];
        similarity[best] = 0;
    }
    return sum / weight;
}

TEST(default_neighbours_agree_with_brute_force)
{
    tastes planted = plant_tastes(USERS, ITEMS, 2, 0.05, 0.3);
    const rating_list known = planted.known;
    const spectral_completion *model = completion_of(known, "completion=neighbors neighbors=3");
    double *residuals = test_array(USERS * ITEMS, sizeof *residuals);
    for (int64_t e = 0; e < known.count; e++)
        residuals[known.users[e] * ITEMS + known.items[e]] =
            known.values[e] - biased(model, known.users[e], known.items[e]);
    const double *predictions = predictions_for(model, planted.hidden);
    for (int64_t e = 0; e < planted.hidden.count - 5 * ITEMS; e += 7) {
        const int32_t user = planted.hidden.users[e], item = planted.hidden.items[e];
        assert_near(predictions[e], biased(model, user, item) + brute_offset(residuals, user, item),
                    1e-9);
    }
}

TEST(the_count_of_neighbours_is_the_best_on_new_ratings)
{
    const tastes planted = plant_tastes(300, 60, 3, 0.4, 0.3);
    const double chosen =
        rmse_on(completion_of(planted.known, "completion=textbook"), planted.hidden);
    static const char *const others[] = {"neighbors=1", "neighbors=4", "neighbors=16",
                                         "neighbors=300"};
    for (int i = 0; i < 4; i++)
        assert_at_most(chosen,
                       1.02 * rmse_on(completion_of(planted.known, others[i]), planted.hidden));
}

TEST(units_do_not_matter)
{
    const tastes planted = plant_tastes(40, 30, 2, 0.6, 0.2);
    const double *plain = predictions_for(completion_of(planted.known, "rank=3"), planted.hidden);
    static const double scales[] = {0x1p300, 0x1p-300};
    for (int i = 0; i < 2; i++) {
        rating_list scaled = planted.known;
        scaled.values = test_array(scaled.count, sizeof(double));
        for (int64_t e = 0; e < scaled.count; e++)
            scaled.values[e] = (planted.known.values[e] + 1000) * scales[i];
        const double *other = predictions_for(completion_of(scaled, ""), planted.hidden);
        for (int64_t e = 0; e < planted.hidden.count; e++)
            assert_near(other[e] / scales[i] - 1000, plain[e], 1e-6);
    }
}

TEST(results_are_the_same_bits_on_any_thread_count)
{
    const tastes planted = plant_tastes(600, 200, 4, 0.3, 0.3);
    static const char *const methods[] = {"rank=12 lambda=3 bias-penalty=2 sweeps=12",
                                          "completion=neighbors neighbors=10"};
    for (int method = 0; method < 2; method++) {
        const double *predictions[3];
        for (int i = 0; i < 3; i++) {
            assert_ok(spectral_context_set_threads(ctx, 1 << i));
            predictions[i] =
                predictions_for(completion_of(planted.known, methods[method]), planted.known);
            assert_memory_equal(predictions[i], predictions[0],
                                planted.known.count * sizeof(double));
        }
    }
}

SUITE(CASE(factors_minimize_the_objective_on_each_path),
      CASE(a_full_matrix_has_its_singular_values_shrunk_by_lambda),
      CASE(planted_tastes_are_recovered), CASE(a_rarely_rated_item_is_taken_for_one_of_its_kind),
      CASE(the_rank_grows_past_its_first_guess), CASE(factors_cluster_the_users),
      CASE(textbook_neighbours_give_a_worked_value),
      CASE(default_neighbours_agree_with_brute_force),
      CASE(the_count_of_neighbours_is_the_best_on_new_ratings), CASE(units_do_not_matter),
      CASE(results_are_the_same_bits_on_any_thread_count))
