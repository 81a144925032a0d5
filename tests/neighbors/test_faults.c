#include "support/nearest.h"

#define EUCLIDEAN SPECTRAL_METRIC_EUCLIDEAN

TEST(given_lists_are_sorted_and_lose_their_padding)
{
    const int32_t indices[] = {2, 0, 1, 0, -1, 1, 1, 0, 2};
    const double distances[] = {5, 0, 3, 3, INFINITY, 0, 4, 4, 0};
    spectral_neighbors *lists;
    assert_ok(spectral_neighbors_create(ctx, 3, 3, indices, distances, EUCLIDEAN, &lists));
    keep(lists, spectral_neighbors_free);
    assert_memory_equal(spectral_neighbors_indices(lists, 0), ((int32_t[]){1, 2, 0, 0, 1}), 20);
    assert_memory_equal(spectral_neighbors_distances(lists, 0), ((double[]){3, 5, 3, 4, 4}), 40);
    assert_int_equal(spectral_neighbors_count(lists, 1), 1);
    assert_true(isnan(spectral_neighbors_recall(lists)));
    assert_int_equal(spectral_neighbors_count(lists, 3), 0);
    assert_null(spectral_neighbors_indices(lists, -1));
    assert_null(spectral_neighbors_distances(lists, 3));
}

static spectral_status give(int32_t index, double distance, spectral_metric metric)
{
    spectral_neighbors *lists;
    spectral_status status =
        spectral_neighbors_create(ctx, 3, 2, (int32_t[]){1, 2, 0, index, 0, 1},
                                  (double[]){1, 1, 1, distance, 1, 1}, metric, &lists);
    spectral_neighbors_free(lists);
    return status;
}

TEST(faults_in_given_lists_are_named)
{
    assert_fails(give(3, 1, EUCLIDEAN), SPECTRAL_ERR_DATA, "row 1 lists the neighbour 3, which");
    assert_fails(give(-2, 1, EUCLIDEAN), SPECTRAL_ERR_DATA, "not a row");
    assert_fails(give(0, 1, EUCLIDEAN), SPECTRAL_ERR_DATA, "neighbour 0 twice");
    assert_fails(give(2, -1, EUCLIDEAN), SPECTRAL_ERR_DATA, "2 at -1");
    assert_fails(give(2, NAN, SPECTRAL_METRIC_DOT), SPECTRAL_ERR_DATA, "no distance");
    assert_fails(give(2, 2.5, SPECTRAL_METRIC_COSINE), SPECTRAL_ERR_DATA, "no distance");
    assert_fails(give(2, 1, 5), SPECTRAL_ERR_ARGUMENT, "dot, not 5");
    assert_ok(give(2, -1e-7, SPECTRAL_METRIC_COSINE));
    assert_ok(give(2, -1, SPECTRAL_METRIC_DOT));
    spectral_neighbors *lists;
    assert_fails(
        spectral_neighbors_create(ctx, 0, 1, &(int32_t){0}, &(double){0}, EUCLIDEAN, &lists),
        SPECTRAL_ERR_ARGUMENT, "0 lists");
}

TEST(bad_searches_are_refused)
{
    double values[] = {1e200, 2, 3, 4, 5, 1.7e308};
    spectral_matrix *points = dense_matrix(2, 2, values);
    spectral_neighbors *lists;
    assert_fails(spectral_neighbors_find(ctx, NULL, NULL, EUCLIDEAN, NULL, &lists),
                 SPECTRAL_ERR_ARGUMENT, "points");
    assert_fails(
        spectral_neighbors_find(ctx, points, dense_matrix(1, 3, values), EUCLIDEAN, NULL, &lists),
        SPECTRAL_ERR_ARGUMENT, "3 columns");
    assert_fails(spectral_neighbors_find(ctx, points, NULL, SPECTRAL_METRIC_DOT, NULL, &lists),
                 SPECTRAL_ERR_DATA, "dot products overflow");
    assert_fails(spectral_neighbors_find(ctx, points, NULL, SPECTRAL_METRIC_GIVEN, NULL, &lists),
                 SPECTRAL_ERR_ARGUMENT, "cosine or dot");
    assert_fails(
        spectral_neighbors_find(ctx, dense_matrix(3, 2, values), NULL, EUCLIDEAN, NULL, &lists),
        SPECTRAL_ERR_DATA, "distances overflow");
    assert_fails(spectral_neighbors_within(ctx, points, NULL, EUCLIDEAN, -1, &lists),
                 SPECTRAL_ERR_ARGUMENT, "radius");
    assert_null(lists);
}

TEST(lists_past_the_memory_limit_are_refused)
{
    double *values = make_blobs(3000, 40, 1, 0);
    spectral_matrix *inputs[] = {dense_matrix(30000, 2, values), dense_matrix(3000, 40, values)};
    spectral_neighbors *lists;
    assert_ok(spectral_context_set_threads(ctx, 2));
    assert_ok(spectral_context_set_memory_limit(ctx, 8 << 20));
    set_options("neighbors=1000");
    for (int i = 0; i < 2; i++) {
        assert_fails(spectral_neighbors_within(ctx, inputs[i], NULL, EUCLIDEAN, 100, &lists),
                     SPECTRAL_ERR_MEMORY, "radius");
        assert_fails(spectral_neighbors_find(ctx, inputs[i], NULL, EUCLIDEAN, options, &lists),
                     SPECTRAL_ERR_MEMORY, "000000 neighbours");
    }
}

typedef struct search {
    const spectral_matrix *points;
    const spectral_matrix *queries;
    spectral_metric metric;
    double radius; /* 0 for the nearest */
} search;

static spectral_status run_search(void *user)
{
    const search *job = user;
    spectral_neighbors *lists;
    spectral_status status =
        job->radius > 0
            ? spectral_neighbors_within(ctx, job->points, job->queries, job->metric, job->radius,
                                        &lists)
            : spectral_neighbors_find(ctx, job->points, job->queries, job->metric, options, &lists);
    spectral_neighbors_free(lists);
    return status;
}

static spectral_status give_good_lists(void *user)
{
    (void)user;
    return give(2, 1, EUCLIDEAN);
}

TEST(each_allocation_may_fail)
{
    double *values = make_blobs(400, 240, 3, 50);
    double *thin = test_array(60 * 50, sizeof *thin);
    for (int i = 0; i < 60 * 50; i += 17)
        thin[i] = values[i];
    search jobs[] = {
        {dense_matrix(2100, 2, values), dense_matrix(900, 2, values), EUCLIDEAN, 0},
        {sparse_matrix(300, 2, values), NULL, SPECTRAL_METRIC_COSINE, 0.01},
        {dense_matrix(60, 50, values), sparse_matrix(60, 50, thin), SPECTRAL_METRIC_COSINE, 0.5},
        {sparse_matrix(60, 50, thin), NULL, EUCLIDEAN, 0}};
    for (int i = 0; i < 4; i++)
        fail_each_allocation(run_search, &jobs[i]);
    set_options("search=approximate");
    fail_each_allocation(run_search, &(search){float_matrix(400, 240, values),
                                               float_matrix(12, 240, values), EUCLIDEAN, 0});
    fail_each_allocation(give_good_lists, NULL);
}

static int32_t stop(void *user)
{
    (void)user;
    return 1;
}

TEST(a_search_can_be_cancelled)
{
    search job = {dense_matrix(50000, 2, make_moons(50000, 0.1)), NULL, EUCLIDEAN, 0};
    spectral_context_set_cancel(ctx, stop, NULL);
    assert_fails(run_search(&job), SPECTRAL_ERR_CANCELLED, "");
}

SUITE(CASE(given_lists_are_sorted_and_lose_their_padding), CASE(faults_in_given_lists_are_named),
      CASE(bad_searches_are_refused), CASE(lists_past_the_memory_limit_are_refused),
      CASE(each_allocation_may_fail), CASE(a_search_can_be_cancelled))
