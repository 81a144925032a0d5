#include "support/support.h"

static spectral_kmeans *of_centers(const spectral_matrix *centers)
{
    spectral_kmeans *kmeans = NULL;
    assert_ok(spectral_kmeans_from_centers(ctx, centers, options, &kmeans));
    return keep(kmeans, spectral_kmeans_free);
}

TEST(given_centres_keep_their_order_even_if_some_are_equal)
{
    const double centers[] = {10, 0, 10, 0, 0, 0, 0, 4};
    const spectral_matrix *rows = dense_matrix(3, 2, (double[]){0, 3, 7, 4, -1, 0});
    for (int sparse = 0; sparse < 2; sparse++) {
        const spectral_kmeans *kmeans =
            of_centers((sparse ? sparse_matrix : float_matrix)(4, 2, centers));
        int32_t labels[3];
        double nearest[3];
        assert_int_equal(spectral_kmeans_count(kmeans), 4);
        assert_ok(spectral_kmeans_assign(ctx, kmeans, rows, labels, nearest, NULL));
        assert_memory_equal(labels, ((int32_t[]){3, 0, 2}), sizeof labels);
        assert_near(nearest[1], 5, 1e-12);
    }
}

TEST(spherical_centres_are_directions_and_a_zero_row_joins_the_heaviest)
{
    spectral_matrix *weighted = NULL;
    assert_ok(spectral_matrix_with_weights(ctx, dense_matrix(2, 2, (double[]){100, 0, 0, 0.1}),
                                           (double[]){1, 5}, &weighted));
    set_options("spherical=yes");
    const spectral_kmeans *kmeans = of_centers(keep(weighted, spectral_matrix_free));
    assert_near(spectral_matrix_at(spectral_kmeans_centers(kmeans), 1, 1), 1, 1e-15);
    int32_t labels[3];
    assert_ok(spectral_kmeans_assign(
        ctx, kmeans, dense_matrix(3, 2, (double[]){0.2, 0.1, 50, 60, 0, 0}), labels, NULL, NULL));
    assert_memory_equal(labels, ((int32_t[]){0, 1, 1}), sizeof labels);
}

TEST(centres_with_a_gap_or_none_are_refused)
{
    spectral_kmeans *kmeans = NULL;
    spectral_matrix *gappy = NULL;
    assert_ok(
        spectral_matrix_create_with_gaps(ctx, 1, 2, SPECTRAL_FLOAT64, (double[]){1, NAN}, &gappy));
    assert_fails(
        spectral_kmeans_from_centers(ctx, keep(gappy, spectral_matrix_free), NULL, &kmeans),
        SPECTRAL_ERR_DATA, "row 0, column 1");
    assert_fails(
        spectral_kmeans_from_centers(ctx, dense_matrix(0, 2, (double[]){0}), NULL, &kmeans),
        SPECTRAL_ERR_DATA, "no rows");
}

SUITE(CASE(given_centres_keep_their_order_even_if_some_are_equal),
      CASE(spherical_centres_are_directions_and_a_zero_row_joins_the_heaviest),
      CASE(centres_with_a_gap_or_none_are_refused))
