#include "support/support.h"

static spectral_matrix *points_of(spectral_shape shape, int64_t rows, int64_t columns,
                                  int64_t groups)
{
    spectral_matrix *points = NULL;
    assert_ok(spectral_generate_points(ctx, shape, rows, columns, groups, options, &points));
    return keep(points, spectral_matrix_free);
}

static double distance_from(const spectral_matrix *points, int64_t row, double x, double y)
{
    return hypot(spectral_matrix_at(points, row, 0) - x, spectral_matrix_at(points, row, 1) - y);
}

TEST(points_without_noise_lie_on_their_shapes)
{
    set_options("noise=0");
    const spectral_matrix *moons = points_of(SPECTRAL_SHAPE_MOONS, 90, 2, 2);
    const spectral_matrix *rings = points_of(SPECTRAL_SHAPE_RINGS, 90, 3, 3);
    const spectral_matrix *blobs = points_of(SPECTRAL_SHAPE_BLOBS, 90, 2, 9);
    for (int row = 0; row < 90; row++) {
        int moon = row % 2;
        int storey = row % 9 / 3;
        assert_near(distance_from(moons, row, moon, 0.5 * moon), 1, 1e-14);
        assert_at_least((spectral_matrix_at(moons, row, 1) - 0.5 * moon) * (moon ? -1 : 1), 0);
        assert_near(distance_from(rings, row, 0, 0), row % 3 + 1, 1e-14);
        assert_near(spectral_matrix_at(rings, row, 2), 0, 0);
        assert_near(distance_from(blobs, row, row % 3, storey), 0, 0);
    }
}

TEST(noise_has_its_deviation_at_any_thread_count)
{
    enum { ROWS = 100000 };
    set_options("noise=3 seed=5");
    const spectral_matrix *samples[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(spectral_context_set_threads(ctx, 1 + 3 * i));
        samples[i] = points_of(SPECTRAL_SHAPE_BLOBS, ROWS, 1, 1);
    }
    double squares = 0;
    for (int row = 0; row < ROWS; row++) {
        double value = spectral_matrix_at(samples[0], row, 0);
        assert_near(spectral_matrix_at(samples[1], row, 0), value, 0);
        squares += value * value;
    }
    assert_near(sqrt(squares / ROWS), 3, 0.03);
    set_options("seed=6");
    assert_true(spectral_matrix_at(points_of(SPECTRAL_SHAPE_BLOBS, 1, 1, 1), 0, 0) !=
                spectral_matrix_at(samples[0], 0, 0));
}

TEST(a_planted_graph_mixes_as_asked)
{
    enum { VERTICES = 101, EDGES = 20000, GROUPS = 3 };
    int32_t *ends = test_array(2 * EDGES, sizeof *ends);
    set_options("mixing=0.3");
    assert_ok(spectral_generate_edges(ctx, VERTICES, EDGES, GROUPS, options, ends));
    double crossing = 0;
    for (int e = 0; e < EDGES; e++) {
        assert_int_equal(ends[2 * e], e % VERTICES);
        assert_in_range(ends[2 * e + 1], 0, VERTICES - 1);
        assert_int_not_equal(ends[2 * e], ends[2 * e + 1]);
        crossing += ends[2 * e] % GROUPS != ends[2 * e + 1] % GROUPS;
    }
    assert_near(crossing / EDGES, 0.3, 0.015);
}

TEST(a_corpus_uses_its_blocks)
{
    enum { GROUPS = 3, BLOCK = 20, EACH = 600 };
    set_options("block-words=20 overlap=0.25 minprob=0.4 noise=0");
    spectral_texts *texts = NULL;
    assert_ok(spectral_generate_texts(ctx, GROUPS * EACH, GROUPS, options, &texts));
    keep(texts, spectral_texts_free);
    double share[GROUPS][GROUPS * BLOCK] = {{0}};
    for (int row = 0; row < GROUPS * EACH; row++)
        for (const char *at = spectral_texts_at(texts, row); (at = strchr(at, 'w')); at++)
            share[row % GROUPS][strtol(at + 1, NULL, 10)] += 1.0 / EACH;
    for (int group = 0; group < GROUPS; group++) {
        double own = 0;
        for (int word = 0; word < GROUPS * BLOCK; word++) {
            bool is_shared = word % BLOCK >= 15;
            if (word / BLOCK != group) {
                assert_near(share[group][word], is_shared ? 0.2 : 0, is_shared ? 0.07 : 0);
                continue;
            }
            assert_at_least(share[group][word], 0.33);
            own += share[group][word] / BLOCK;
        }
        assert_near(own, 0.4 + 0.6 * (group + 1) / (GROUPS + 1), 0.03);
    }
}

TEST(impossible_samples_are_refused)
{
    spectral_matrix *points = NULL;
    spectral_texts *texts = NULL;
    int32_t ends[2];
    assert_fails(spectral_generate_points(ctx, 9, 5, 2, 2, NULL, &points), SPECTRAL_ERR_ARGUMENT,
                 "shape 9");
    assert_fails(spectral_generate_points(ctx, SPECTRAL_SHAPE_RINGS, 5, 1, 2, NULL, &points),
                 SPECTRAL_ERR_ARGUMENT, "2 or more columns");
    assert_fails(spectral_generate_edges(ctx, 5, 1, 3, NULL, ends), SPECTRAL_ERR_ARGUMENT,
                 "3 groups of at least 2");
    assert_fails(spectral_generate_edges(ctx, 5, -1, 2, NULL, ends), SPECTRAL_ERR_ARGUMENT,
                 "negative");
    assert_fails(spectral_generate_texts(ctx, 5, 0, NULL, &texts), SPECTRAL_ERR_ARGUMENT,
                 "0 groups");
    assert_fails(spectral_generate_texts(ctx, INT64_MAX, 1, NULL, &texts), SPECTRAL_ERR_LIMIT,
                 "limit");
}

static spectral_status generate_both(void *user)
{
    (void)user;
    spectral_matrix *points = NULL;
    spectral_texts *texts = NULL;
    spectral_status status =
        spectral_generate_points(ctx, SPECTRAL_SHAPE_MOONS, 9, 2, 3, NULL, &points);
    if (!status)
        status = spectral_generate_texts(ctx, 9, 3, NULL, &texts);
    spectral_matrix_free(points);
    spectral_texts_free(texts);
    return status;
}

TEST(each_allocation_may_fail)
{
    fail_each_allocation(generate_both, NULL);
}

SUITE(CASE(points_without_noise_lie_on_their_shapes),
      CASE(noise_has_its_deviation_at_any_thread_count), CASE(a_planted_graph_mixes_as_asked),
      CASE(a_corpus_uses_its_blocks), CASE(impossible_samples_are_refused),
      CASE(each_allocation_may_fail))
