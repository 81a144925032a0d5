#include "support/edge_list.h"

enum { N = 30, ISOLATED = 7 };

static double *random_weights(void)
{
    double *weights = test_array(N * N, sizeof *weights);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < i; j++)
            if (i != ISOLATED && j != ISOLATED && uniform() < 0.4)
                weights[i * N + j] = weights[j * N + i] = 0.1 + uniform();
    return weights;
}

static spectral_laplacian *laplacian_of(const spectral_matrix *weights)
{
    spectral_graph *graph = NULL;
    spectral_laplacian *laplacian = NULL;
    assert_ok(spectral_graph_from_matrix(ctx, weights, options, &graph));
    assert_ok(spectral_laplacian_create(ctx, graph, options, &laplacian));
    spectral_graph_free(graph);
    return keep(laplacian, spectral_laplacian_free);
}

static double defined_entry(int32_t kind, const double *weights, int i, int j)
{
    double degree[N] = {0};
    double greatest = 0;
    double tau = 0;
    for (int e = 0; e < N * N; e++) {
        degree[e / N] += weights[e];
        greatest = fmax(greatest, degree[e / N]);
        tau += 0.5 * weights[e] / N;
    }
    double combinatorial = i == j ? degree[i] : -weights[i * N + j];
    if (kind == SPECTRAL_LAPLACIAN_REGULARIZED)
        return (i == j) - weights[i * N + j] / sqrt((degree[i] + tau) * (degree[j] + tau));
    if (combinatorial == 0 || kind == SPECTRAL_LAPLACIAN_COMBINATORIAL)
        return combinatorial;
    if (kind == SPECTRAL_LAPLACIAN_NORMALIZED)
        return combinatorial / sqrt(degree[i] * degree[j]);
    return combinatorial / (kind == SPECTRAL_LAPLACIAN_RANDOM_WALK ? degree[i] : greatest);
}

TEST(entries_and_products_follow_the_definitions)
{
    double *weights = random_weights();
    double *identity = test_array(N * N, sizeof *identity);
    for (int i = 0; i < N; i++)
        identity[i * N + i] = 1;
    set_options("regularization=0.5");
    for (int run = 0; run < 10; run++) {
        int32_t kind = 1 + run / 2;
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_LAPLACIAN, kind));
        spectral_laplacian *laplacian =
            laplacian_of((run % 2 ? sparse_matrix : dense_matrix)(N, N, weights));
        assert_int_equal(spectral_laplacian_size(laplacian), N);
        spectral_matrix *entries = NULL;
        spectral_matrix *product = NULL;
        assert_ok(spectral_laplacian_to_matrix(ctx, laplacian, &entries));
        assert_ok(
            spectral_laplacian_multiply(ctx, laplacian, dense_matrix(N, N, identity), &product));
        for (int e = 0; e < N * N; e++) {
            double defined = defined_entry(kind, weights, e / N, e % N);
            assert_near(spectral_matrix_at(entries, e / N, e % N), defined, 1e-13);
            assert_near(spectral_matrix_at(product, e / N, e % N), defined, 1e-13);
        }
        spectral_matrix_free(entries);
        spectral_matrix_free(product);
    }
}

TEST(each_kind_gives_its_own_eigenvectors)
{
    spectral_matrix *weights = sparse_matrix(N, N, random_weights());
    for (int32_t kind = 1; spectral_option_choice(SPECTRAL_OPT_LAPLACIAN, kind); kind++) {
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_LAPLACIAN, kind));
        spectral_laplacian *laplacian = laplacian_of(weights);
        spectral_eigenpairs *pairs = NULL;
        spectral_matrix *product = NULL;
        assert_ok(spectral_eigenpairs_solve(ctx, spectral_laplacian_operator(laplacian), N, NULL,
                                            &pairs));
        const spectral_matrix *vectors = spectral_eigenpairs_vectors(pairs);
        assert_ok(spectral_laplacian_multiply(ctx, laplacian, vectors, &product));
        for (int e = 0; e < N * N; e++)
            assert_near(spectral_matrix_at(product, e / N, e % N),
                        spectral_eigenpairs_values(pairs)[e % N] *
                            spectral_matrix_at(vectors, e / N, e % N),
                        1e-12);
        spectral_matrix_free(product);
        spectral_eigenpairs_free(pairs);
    }
}

TEST(the_quadratic_form_sums_squared_differences)
{
    double *weights = random_weights();
    double *f = make_blobs(N, 1, 1, 0);
    set_options("laplacian=combinatorial");
    spectral_matrix *image = NULL;
    assert_ok(spectral_laplacian_multiply(ctx, laplacian_of(dense_matrix(N, N, weights)),
                                          dense_matrix(N, 1, f), &image));
    double form = 0;
    double differences = 0;
    for (int i = 0; i < N; i++) {
        form += f[i] * spectral_matrix_at(image, i, 0);
        for (int j = 0; j < N; j++)
            differences += 0.5 * weights[i * N + j] * (f[i] - f[j]) * (f[i] - f[j]);
    }
    assert_near(form, differences, 1e-11);
    spectral_matrix_free(image);
}

static void assert_spectrum(const spectral_laplacian *laplacian, const double *wanted)
{
    double values[8];
    int64_t n = spectral_laplacian_size(laplacian);
    assert_ok(spectral_eigenvalues(ctx, spectral_laplacian_operator(laplacian), n, NULL, values));
    for (int i = 0; i < n; i++)
        assert_near(values[i], wanted[i], wanted[i] == 0 ? 0 : 1e-14);
}

TEST(zero_eigenvalues_count_components)
{
    const double weights[] = {1, 0.5, 0, 0, 0, 0.5, 1,    0, 0, 0, 0,    0, 1,
                              0, 0,   0, 0, 0, 1,   0.25, 0, 0, 0, 0.25, 1};
    edge_list one_edge = edges_open(4, 1);
    edges_add(&one_edge, 1, 3, 1);
    assert_spectrum(edges_to_laplacian(&one_edge), (const double[]){0, 0, 0, 2});
    set_options("laplacian=combinatorial");
    assert_spectrum(edges_to_laplacian(&one_edge), (const double[]){0, 0, 0, 2});
    assert_spectrum(laplacian_of(dense_matrix(5, 5, weights)), (const double[]){0, 0, 0, 0.5, 1});
}

TEST(a_regularization_chooses_its_laplacian_or_warns)
{
    edge_list ring = edges_open(6, 6);
    edges_add_ring(&ring, 0, 6);
    set_options("regularization=0.25");
    assert_near(spectral_laplacian_tau(edges_to_laplacian(&ring)), 0.5, 1e-15);
    assert_false(warned("regularization"));
    set_options("laplacian=normalized");
    assert_near(spectral_laplacian_tau(edges_to_laplacian(&ring)), 0, 0);
    assert_true(warned("regularization"));
}

static spectral_status use_laplacian(void *graph)
{
    spectral_laplacian *laplacian = NULL;
    spectral_matrix *entries = NULL;
    spectral_matrix *square = NULL;
    spectral_status status = spectral_laplacian_create(ctx, graph, options, &laplacian);
    if (!status && !(status = spectral_laplacian_to_matrix(ctx, laplacian, &entries)))
        status = spectral_laplacian_multiply(ctx, laplacian, entries, &square);
    spectral_laplacian_free(laplacian);
    spectral_matrix_free(entries);
    spectral_matrix_free(square);
    return status;
}

TEST(failures_are_clean)
{
    edge_list torus = edges_of_torus(4);
    set_options("laplacian=regularized");
    fail_each_allocation(use_laplacian, edges_to_graph(&torus));
    spectral_matrix *product = NULL;
    assert_fails(spectral_laplacian_multiply(ctx, edges_to_laplacian(&torus),
                                             dense_matrix(1, 1, (double[]){1}), &product),
                 SPECTRAL_ERR_ARGUMENT, "the Laplacian has 16");
}

SUITE(CASE(entries_and_products_follow_the_definitions), CASE(each_kind_gives_its_own_eigenvectors),
      CASE(the_quadratic_form_sums_squared_differences), CASE(zero_eigenvalues_count_components),
      CASE(a_regularization_chooses_its_laplacian_or_warns), CASE(failures_are_clean))
