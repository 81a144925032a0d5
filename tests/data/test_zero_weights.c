/* A row of weight 0 changes no other row's result, and still gets one. */
#include "support/support.h"

enum { COUNTED = 240, ROWS = 2 * COUNTED, COLUMNS = 3, GROUPS = 3 };

/* Even rows weigh 0. Each lies beside a row of weight 1 or 2 from the other end of the matrix, but
 * for the last few, which lie far from all. */
typedef struct sample {
    const spectral_matrix *all;
    const spectral_matrix *counted;
} sample;

enum { FAR = 30 };

static const spectral_matrix *weigh(const spectral_matrix *matrix, const double *weights)
{
    spectral_matrix *weighted = NULL;
    assert_ok(spectral_matrix_with_weights(ctx, matrix, weights, &weighted));
    return keep(weighted, spectral_matrix_free);
}

static int64_t partner(int64_t i)
{
    return COUNTED - 1 - i;
}

static sample make_sample(spectral_matrix *(*store)(int64_t, int64_t, const double *))
{
    const double *points = make_blobs(COUNTED, COLUMNS, GROUPS, 12);
    double *values = test_array(ROWS * COLUMNS, sizeof *values);
    double weights[ROWS] = {0};
    double counted_weights[COUNTED];
    for (int64_t i = 0; i < COUNTED; i++) {
        weights[2 * i + 1] = counted_weights[i] = (double)(1 + i % 2);
        for (int64_t j = 0; j < COLUMNS; j++) {
            values[2 * i * COLUMNS + j] =
                points[partner(i) * COLUMNS + j] + (partner(i) < FAR ? 1e4 : 1e-6);
            values[(2 * i + 1) * COLUMNS + j] = points[i * COLUMNS + j];
        }
    }
    return (sample){weigh(store(ROWS, COLUMNS, values), weights),
                    weigh(store(COUNTED, COLUMNS, points), counted_weights)};
}

static void assert_extends(const int32_t *all, const int32_t *counted)
{
    int32_t odd[COUNTED];
    for (int64_t i = 0; i < COUNTED; i++) {
        odd[i] = all[2 * i + 1];
        if (partner(i) >= FAR)
            assert_int_equal(all[2 * i], all[2 * partner(i) + 1]);
    }
    assert_near(adjusted_rand(COUNTED, odd, counted), 1, 1e-12);
    assert_int_equal(all[0], 0);
}

TEST(clustering_leaves_them_out)
{
    static const char *const settings[] = {"keep-graph=yes keep-model=yes", "method=kmeans",
                                           "method=ward"};
    for (int i = 0; i < 6; i++) {
        sample data = make_sample(i % 2 ? sparse_matrix : dense_matrix);
        spectral_clustering *all = NULL;
        spectral_clustering *counted = NULL;
        set_options(settings[i / 2]);
        assert_ok(spectral_cluster_points(ctx, data.all, SPECTRAL_AUTO, options, &all));
        assert_ok(spectral_cluster_points(ctx, data.counted, SPECTRAL_AUTO, options, &counted));
        assert_int_equal(spectral_clustering_count(keep(all, spectral_clustering_free)), GROUPS);
        assert_int_equal(spectral_clustering_rows(all), ROWS);
        assert_extends(spectral_clustering_labels(all),
                       spectral_clustering_labels(keep(counted, spectral_clustering_free)));
    }
}

TEST(k_means_leaves_them_out)
{
    sample data = make_sample(dense_matrix);
    spectral_kmeans *all = NULL;
    spectral_kmeans *counted = NULL;
    int32_t assigned[ROWS];
    assert_ok(spectral_kmeans_fit(ctx, data.all, 5, NULL, &all));
    assert_ok(spectral_kmeans_fit(ctx, data.counted, 5, NULL, &counted));
    assert_extends(spectral_kmeans_labels(keep(all, spectral_kmeans_free)),
                   spectral_kmeans_labels(keep(counted, spectral_kmeans_free)));
    assert_near(spectral_kmeans_inertia(all), spectral_kmeans_inertia(counted), 0);
    assert_ok(spectral_kmeans_assign(ctx, all, data.all, assigned, NULL, NULL));
    assert_memory_equal(assigned, spectral_kmeans_labels(all), sizeof assigned);
}

TEST(an_embedding_leaves_them_out)
{
    sample data = make_sample(dense_matrix);
    spectral_eigenpairs *all = NULL;
    spectral_eigenpairs *counted = NULL;
    assert_ok(spectral_embed_points(ctx, data.all, 3, NULL, &all));
    assert_ok(spectral_embed_points(ctx, data.counted, 3, NULL, &counted));
    const spectral_matrix *found = spectral_eigenpairs_vectors(keep(all, spectral_eigenpairs_free));
    const spectral_matrix *wanted =
        spectral_eigenpairs_vectors(keep(counted, spectral_eigenpairs_free));
    for (int64_t i = FAR; i < COUNTED; i++) {
        assert_near(spectral_matrix_at(found, 2 * i + 1, 2), spectral_matrix_at(wanted, i, 2), 0);
        assert_near(spectral_matrix_at(found, 2 * partner(i), 2), spectral_matrix_at(wanted, i, 2),
                    0);
    }
}

TEST(too_few_rows_that_count_are_refused)
{
    const spectral_matrix *points = dense_matrix(3, 1, (double[]){1, 2, 3});
    spectral_matrix *weighted = NULL;
    spectral_kmeans *fit = NULL;
    assert_fails(spectral_matrix_with_weights(ctx, points, (double[]){0, 0, 0}, &weighted),
                 SPECTRAL_ERR_DATA, "every weight is zero");
    assert_fails(spectral_kmeans_fit(ctx, weigh(points, (double[]){1, 0, 1}), 3, NULL, &fit),
                 SPECTRAL_ERR_ARGUMENT, "number of rows, 2");
}

SUITE(CASE(clustering_leaves_them_out), CASE(k_means_leaves_them_out),
      CASE(an_embedding_leaves_them_out), CASE(too_few_rows_that_count_are_refused))
