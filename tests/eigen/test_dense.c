/* The direct solvers, against LAPACK's dsyev and closed forms. Sizes lie on both sides of the
 * vectors' widths, of a tile, and of 768, past which a matrix goes through a band. */
#include "support/support.h"

typedef double entry_fn(int64_t i, int64_t j, int64_t n);

static double random_entry(int64_t i, int64_t j, int64_t n)
{
    (void)i, (void)j, (void)n;
    return normal();
}

static double complete_graph(int64_t i, int64_t j, int64_t n)
{
    return i == j ? (double)n - 1 : -1;
}

static double ring(int64_t i, int64_t j, int64_t n)
{
    return 2.0 * (i == j) - (i - j == 1) - (i - j == n - 1 && i != j);
}

/* Copies of Wilkinson's matrix, barely joined: clusters on which inverse iteration is known to
 * lose orthogonality. */
static double glued(int64_t i, int64_t j, int64_t n)
{
    (void)n;
    return i == j ? fabs((double)(i % 21) - 10) : i - j > 1 ? 0 : i % 21 ? 1 : 1e-13;
}

static double graded(int64_t i, int64_t j, int64_t n)
{
    return normal() * pow(10, -40 * (double)(i + j) / (double)n);
}

static double diagonal(int64_t i, int64_t j, int64_t n)
{
    (void)n;
    return i == j ? (double)(i % 3) : 0;
}

/* Eigenvalues a few roundings apart, in a chain too long to treat as one tie. */
static double creeping(int64_t i, int64_t j, int64_t n)
{
    return i == j ? (i == n - 1 ? 1 : 8e-15 * (double)i) : (i - j == 1) * 1e-16;
}

static entry_fn *const kinds[] = {random_entry, complete_graph, ring,    glued,
                                  graded,       diagonal,       creeping};

static double *symmetric(entry_fn *entry, int64_t n, double scale)
{
    double *a = test_array(n * n, sizeof *a);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j <= i; j++)
            a[i * n + j] = a[j * n + i] = scale * entry(i, j, n);
    return a;
}

static const spectral_operator *operator_of(const double *a, int64_t n)
{
    spectral_operator *op = NULL;
    assert_ok(spectral_operator_from_matrix(ctx, dense_matrix(n, n, a), &op));
    return keep(op, spectral_operator_free);
}

static const double *values_of(const spectral_operator *op, int64_t count)
{
    double *values = test_array(count, sizeof *values);
    assert_ok(spectral_eigenvalues(ctx, op, count, options, values));
    return values;
}

static const double *vectors_of(const spectral_operator *op, int64_t n, int64_t count,
                                const double **values)
{
    spectral_eigenpairs *pairs = NULL;
    assert_ok(spectral_eigenpairs_solve(ctx, op, count, options, &pairs));
    keep(pairs, spectral_eigenpairs_free);
    double *vectors = test_array(n * count, sizeof *vectors);
    assert_ok(
        spectral_matrix_read(ctx, spectral_eigenpairs_vectors(pairs), SPECTRAL_FLOAT64, vectors));
    *values = spectral_eigenpairs_values(pairs);
    return vectors;
}

static double *multiply(const double *a, int64_t rows, int64_t columns, bool transposed,
                        const double *x)
{
    double *y = test_array(transposed ? columns : rows, sizeof *y);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            y[transposed ? j : i] += a[i * columns + j] * x[transposed ? i : j];
    return y;
}

/* With a random x, ZᵀZ x = x and A Z x = Z Λ x test every column in O(n²). */
static void check_pairs(const double *a, int64_t n, int64_t count, const double *truth)
{
    const double norm = fmax(fabs(truth[0]), fabs(truth[n - 1]));
    const double *values = NULL;
    const double *z = vectors_of(operator_of(a, n), n, count, &values);
    double *x = test_array(count, sizeof *x);
    double *scaled = test_array(count, sizeof *scaled);
    for (int64_t j = 0; j < count; j++) {
        assert_near(values[j], truth[j], 1e-13 * norm);
        x[j] = uniform() + 0.5;
        scaled[j] = values[j] * x[j];
    }
    const double *mixed = multiply(z, n, count, false, x);
    const double *back = multiply(z, n, count, true, mixed);
    for (int64_t j = 0; j < count; j++)
        assert_near(back[j], x[j], 1e-11);
    const double *left = multiply(a, n, n, false, mixed);
    const double *right = multiply(z, n, count, false, scaled);
    for (int64_t i = 0; i < n; i++)
        assert_near(left[i], right[i], 1e-11 * norm);
}

static void check_values(const double *a, int64_t n, const double *truth)
{
    const double *values = values_of(operator_of(a, n), n);
    for (int64_t i = 0; i < n; i++) {
        assert_near(values[i], truth[i], 5e-14 * fmax(fabs(truth[0]), fabs(truth[n - 1])));
        assert_true(i == 0 || values[i] >= values[i - 1]);
    }
}

static void check_each_path(const double *a, int64_t n)
{
    const double *truth = reference_eigenvalues(n, a);
    const spectral_vector_path widest = spectral_context_vector_path(ctx);
    for (spectral_vector_path path = SPECTRAL_VECTOR_PORTABLE; path <= widest; path++) {
        assert_ok(spectral_context_set_vector_path(ctx, path));
        check_values(a, n, truth);
        check_pairs(a, n, (n + 15) / 16, truth);
        if (n < 300 || path == widest)
            check_pairs(a, n, n, truth);
    }
}

TEST(small_matrices_of_each_kind_agree_with_lapack)
{
    static const int64_t sizes[] = {1, 2, 3, 4, 7, 8, 9, 17, 33, 64, 210};
    set_options("solver=dense");
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++)
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
            check_each_path(symmetric(kinds[kind], sizes[i], 1), sizes[i]);
}

TEST(large_matrices_agree_with_lapack)
{
    set_options("solver=dense");
    check_each_path(symmetric(random_entry, 769, 1), 769);
    const double *a = symmetric(glued, 800, 1);
    check_pairs(a, 800, 90, reference_eigenvalues(800, a));
}

TEST(large_tied_spectra_have_their_closed_forms)
{
    enum { N = 834 };
    set_options("solver=dense");
    double *truth = test_array(N, sizeof *truth);
    for (int i = 0; i < N; i++)
        truth[i] = 2 - 2 * cos(M_PI * (i + i % 2) / N);
    check_values(symmetric(ring, N, 1), N, truth);
    check_pairs(symmetric(ring, N, 1), N, 21, truth);
    for (int i = 1; i < N; i++)
        truth[i] = N;
    check_values(symmetric(complete_graph, N, 1), N, truth);
    check_pairs(symmetric(complete_graph, N, 1), N, 12, truth);
}

TEST(any_scale_will_do)
{
    static const double scales[] = {0, 1e-99, 1e99};
    set_options("solver=dense");
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++) {
        const double *a = symmetric(random_entry, 40, scales[i]);
        check_values(a, 40, reference_eigenvalues(40, a));
        check_pairs(a, 40, 3, reference_eigenvalues(40, a));
    }
}

TEST(the_lapack_route_gives_the_same)
{
    static const int64_t sizes[] = {1, 2, 5, 84};
    set_options("solver=lapack");
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            const int64_t n = sizes[i];
            const double *a = symmetric(kinds[kind], n, 1);
            const double *truth = reference_eigenvalues(n, a);
            check_values(a, n, truth);
            double few[3];
            assert_ok(spectral_eigenvalues(ctx, operator_of(a, n), (n < 3 ? n : 3), options, few));
            for (int64_t j = 0; j < (n < 3 ? n : 3); j++)
                assert_near(few[j], truth[j], 1e-13 * fmax(-truth[0], truth[n - 1]));
            check_pairs(a, n, (n + 15) / 16, truth);
            check_pairs(a, n, n, truth);
        }
    }
}

static int32_t identity(void *user, int64_t columns, const double *x, double *y)
{
    memcpy(y, x, (size_t)(*(int64_t *)user * columns) * sizeof *y);
    return 0;
}

TEST(sizes_past_32_bits_are_refused_by_name_for_lapack)
{
    set_options("solver=lapack");
    assert_ok(spectral_context_set_memory_limit(ctx, INT64_MAX));
    for (int i = 0; i < 2; i++) {
        int64_t n = i ? 46341 : 32767;
        spectral_operator *op = NULL;
        assert_ok(spectral_operator_create(ctx, n, identity, NULL, &n, &op));
        keep(op, spectral_operator_free);
        spectral_eigenpairs *pairs = NULL;
        assert_fails(spectral_eigenpairs_solve(ctx, op, i ? 1 : n, options, &pairs),
                     SPECTRAL_ERR_LIMIT, "32-bit");
    }
}

TEST(results_are_the_same_bits_on_any_thread_count)
{
    enum { N = 1100, COUNT = 40 };
    set_options("solver=dense");
    const spectral_operator *op = operator_of(symmetric(random_entry, N, 1), N);
    const double *values[3], *vectors[3], *lowest = NULL;
    for (int i = 0; i < 3; i++) {
        assert_ok(spectral_context_set_threads(ctx, 1 << i));
        values[i] = values_of(op, N);
        vectors[i] = vectors_of(op, N, COUNT, &lowest);
        assert_memory_equal(values[i], values[0], N * sizeof(double));
        assert_memory_equal(vectors[i], vectors[0], N * COUNT * sizeof(double));
    }
}

static int32_t cancel_later(void *polls_left)
{
    return --*(int *)polls_left < 0;
}

TEST(a_solve_can_be_cancelled)
{
    enum { N = 1500 };
    set_options("solver=dense");
    const spectral_operator *op = operator_of(symmetric(random_entry, N, 1), N);
    int polls_left = 2;
    spectral_context_set_cancel(ctx, cancel_later, &polls_left);
    spectral_eigenpairs *pairs = NULL;
    assert_fails(spectral_eigenpairs_solve(ctx, op, N, options, &pairs), SPECTRAL_ERR_CANCELLED,
                 "");
}

static spectral_status solve_in_each_way(void *op)
{
    double values[60];
    spectral_status status = spectral_eigenvalues(ctx, op, 60, options, values);
    for (int count = 2; !status && count <= 60; count += 58) {
        spectral_eigenpairs *pairs = NULL;
        status = spectral_eigenpairs_solve(ctx, op, count, options, &pairs);
        spectral_eigenpairs_free(pairs);
    }
    return status;
}

TEST(each_allocation_may_fail)
{
    void *op = (void *)operator_of(symmetric(random_entry, 60, 1), 60);
    set_options("solver=dense");
    fail_each_allocation(solve_in_each_way, op);
    set_options("solver=lapack");
    fail_each_allocation(solve_in_each_way, op);
}

SUITE(CASE(small_matrices_of_each_kind_agree_with_lapack), CASE(large_matrices_agree_with_lapack),
      CASE(large_tied_spectra_have_their_closed_forms), CASE(any_scale_will_do),
      CASE(the_lapack_route_gives_the_same),
      CASE(sizes_past_32_bits_are_refused_by_name_for_lapack),
      CASE(results_are_the_same_bits_on_any_thread_count), CASE(a_solve_can_be_cancelled),
      CASE(each_allocation_may_fail))
