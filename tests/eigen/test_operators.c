#include "support/edge_list.h"

enum { N = 200 };

/* The second difference with fixed ends, less `shift`: eigenvalues 2 - 2cos(jπ/(n+1)) - shift. */
typedef struct string {
    double shift;
    double skew;
    int32_t result;
} string;

static int32_t multiply_string(void *user, int64_t columns, const double *x, double *y)
{
    const string *model = user;
    for (int64_t e = 0; e < N * columns; e++)
        y[e] = (2 - model->shift) * x[e] - (e >= columns ? x[e - columns] : 0) -
               (1 + model->skew) * (e + columns < N * columns ? x[e + columns] : 0);
    return model->result;
}

static int32_t invert_string(void *user, int64_t columns, const double *x, double *y)
{
    (void)user;
    for (int64_t e = 0; e < N * columns; e++) {
        int64_t i = e / columns;
        y[e] = (x[e] + (i ? y[e - columns] : 0)) * (double)(i + 1) / (double)(i + 2);
    }
    for (int64_t e = (N - 1) * columns - 1; e >= 0; e--) {
        int64_t i = e / columns;
        y[e] += y[e + columns] * (double)(i + 1) / (double)(i + 2);
    }
    return 0;
}

static spectral_operator *string_operator(string *model, spectral_multiply_fn *precondition)
{
    spectral_operator *op = NULL;
    assert_ok(spectral_operator_create(ctx, N, multiply_string, precondition, model, &op));
    return keep(op, spectral_operator_free);
}

TEST(the_callers_operator_may_be_indefinite)
{
    string model = {.shift = 1};
    double values[6];
    for (int solver = 1; solver <= SPECTRAL_SOLVER_LOBPCG; solver++) {
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SOLVER, solver));
        assert_ok(spectral_eigenvalues(ctx, string_operator(&model, NULL), 6, options, values));
        for (int j = 0; j < 6; j++)
            assert_near(values[j], 1 - 2 * cos((j + 1) * M_PI / (N + 1)), 1e-12);
    }
}

TEST(a_preconditioner_saves_iterations)
{
    string model = {0};
    double value = 0;
    set_options("solver=lobpcg");
    assert_ok(
        spectral_eigenvalues(ctx, string_operator(&model, invert_string), 1, options, &value));
    assert_near(value, 2 - 2 * cos(M_PI / (N + 1)), 1e-14);
    assert_at_most(strtod(noted("solver_iterations"), NULL), 10);
}

TEST(a_faulty_operator_is_named)
{
    double value = 0;
    for (int solver = 1; solver <= SPECTRAL_SOLVER_LOBPCG; solver++) {
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SOLVER, solver));
        assert_fails(spectral_eigenvalues(ctx, string_operator(&(string){.result = 7}, NULL), 1,
                                          options, &value),
                     SPECTRAL_ERR_CALLBACK, "returned 7");
        assert_fails(spectral_eigenvalues(ctx, string_operator(&(string){.shift = NAN}, NULL), 1,
                                          options, &value),
                     SPECTRAL_ERR_CALLBACK, "row 0, column 0 is NaN");
        assert_fails(spectral_eigenvalues(ctx, string_operator(&(string){.skew = 0.1}, NULL), 1,
                                          options, &value),
                     SPECTRAL_ERR_DATA, "not symmetric");
    }
    set_options("solver=multilevel");
    assert_fails(spectral_eigenvalues(ctx, string_operator(&(string){0}, NULL), 1, options, &value),
                 SPECTRAL_ERR_ARGUMENT, "needs the Laplacian of a sparse graph");
    spectral_operator *op = NULL;
    assert_fails(spectral_operator_create(ctx, 0, multiply_string, NULL, NULL, &op),
                 SPECTRAL_ERR_ARGUMENT, "not 0");
    assert_fails(spectral_operator_create(ctx, 5, NULL, NULL, NULL, &op), SPECTRAL_ERR_ARGUMENT,
                 "callback");
}

TEST(rounding_noise_across_the_diagonal_does_not_stop_convergence)
{
    double *entries = test_array(N * N, sizeof *entries);
    double *mean = test_array(N * N, sizeof *mean);
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i; j++) {
            float value = uniform() < 0.2 ? 1 + (float)uniform() : 0;
            entries[i * N + j] = value;
            entries[j * N + i] = value ? value + 0x1p-20F : 0;
            mean[i * N + j] = mean[j * N + i] = (entries[i * N + j] + entries[j * N + i]) / 2;
        }
    const double *truth = reference_eigenvalues(N, mean);
    spectral_operator *op = NULL;
    assert_ok(spectral_operator_from_matrix(ctx, float_matrix(N, N, entries), &op));
    keep(op, spectral_operator_free);
    for (int solver = 1; solver <= SPECTRAL_SOLVER_LOBPCG; solver++) {
        spectral_eigenpairs *pairs = NULL;
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SOLVER, solver));
        assert_ok(spectral_eigenpairs_solve(ctx, op, 2, options, &pairs));
        keep(pairs, spectral_eigenpairs_free);
        assert_near(spectral_eigenpairs_values(pairs)[1], truth[1], 1e-11);
    }
}

TEST(matrices_agree_with_lapack)
{
    double *entries = test_array(N * N, sizeof *entries);
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i; j++)
            entries[i * N + j] = entries[j * N + i] = uniform() < 0.2 ? (float)normal() : 0;
    const double *truth = reference_eigenvalues(N, entries);
    spectral_matrix *forms[] = {dense_matrix(N, N, entries), float_matrix(N, N, entries),
                                sparse_matrix(N, N, entries)};
    for (int run = 0; run < 12; run++) {
        spectral_operator *op = NULL;
        double values[4];
        assert_ok(spectral_operator_from_matrix(ctx, forms[run % 3], &op));
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SOLVER,
                                           run < 9 ? 1 + run / 3 : SPECTRAL_SOLVER_LAPACK));
        assert_ok(spectral_eigenvalues(ctx, op, 4, options, values));
        for (int j = 0; j < 4; j++)
            assert_near(values[j], truth[j], 1e-11);
        spectral_operator_free(op);
    }
}

/* On a grid of SIDE x SIDE, where a point has up to eight neighbours. */
enum { SIDE = 70, POINTS = SIDE * SIDE, PAIRS = 6 };

typedef struct stencil {
    double straight, slanted; /* the weights of the neighbours */
    double roughness;         /* of a random factor on them */
    bool fixed_ends, normalized;
    double shift, potential;
} stencil;

static double stencil_weight(const stencil *form, int i, int j)
{
    double factor = 1 + form->roughness * sin((double)i * j);
    return factor * (i / SIDE == j / SIDE || i % SIDE == j % SIDE ? form->straight : form->slanted);
}

static const spectral_matrix *grid_matrix(const stencil *form)
{
    int32_t *starts = test_array(POINTS + 1, sizeof *starts);
    int32_t *columns = test_array(9 * POINTS, sizeof *columns);
    double *values = test_array(9 * POINTS, sizeof *values);
    double *degrees = test_array(POINTS, sizeof *degrees);
    for (int i = 0, e = 0; i < POINTS; starts[++i] = e)
        for (int step = 0; step < 9; step++) {
            int row = i / SIDE + step / 3 - 1;
            int column = i % SIDE + step % 3 - 1;
            bool inside = row >= 0 && row < SIDE && column >= 0 && column < SIDE;
            if (inside)
                columns[e++] = row * SIDE + column;
            if (step != 4 && form->fixed_ends)
                degrees[i] += step % 2 ? form->straight : form->slanted;
            else if (step != 4 && inside)
                degrees[i] += stencil_weight(form, i, row * SIDE + column);
        }
    for (int i = 0; i < POINTS; i++)
        for (int e = starts[i], j; e < starts[i + 1]; e++) {
            j = columns[e];
            values[e] = j == i ? degrees[i] : -stencil_weight(form, i, j);
            values[e] /= form->normalized ? sqrt(degrees[i] * degrees[j]) : 1;
            values[e] += j == i ? form->shift + form->potential * i / POINTS : 0;
        }
    spectral_matrix *matrix = NULL;
    assert_ok(spectral_matrix_view_csr(ctx, POINTS, POINTS, SPECTRAL_INT32, starts, columns,
                                       SPECTRAL_FLOAT64, values, &matrix));
    return keep(matrix, spectral_matrix_free);
}

static int32_t multiply_grid(void *matrix, int64_t width, const double *x, double *y)
{
    memset(y, 0, (size_t)(POINTS * width) * sizeof *y);
    for (int64_t i = 0; i < POINTS; i++)
        for (int64_t step = 0; step < 9; step++) {
            int64_t j = i + (step / 3 - 1) * SIDE + step % 3 - 1;
            double entry = spectral_matrix_at(matrix, i, j);
            for (int64_t c = 0; !isnan(entry) && c < width; c++)
                y[i * width + c] += entry * x[j * width + c];
        }
    return 0;
}

static const spectral_eigenpairs *solve_lowest(spectral_operator *op, const char *settings)
{
    spectral_eigenpairs *pairs = NULL;
    set_options(settings);
    assert_ok(spectral_eigenpairs_solve(ctx, op, PAIRS, options, &pairs));
    return keep(pairs, spectral_eigenpairs_free);
}

/* The truth comes from the same matrix behind a callback, whose entries no solver sees. */
TEST(sparse_matrices_get_the_multilevel_solver)
{
    static const stencil forms[] = {{.straight = 1},
                                    {1, 0, .fixed_ends = true, .shift = -7},
                                    {1, 0.5, 0.9, .normalized = true},
                                    {1, 0.5, 0.9, .normalized = true, .shift = -1},
                                    {1, 0, .potential = 0.1},
                                    {1, .slanted = -0.2},
                                    {1, -0.2, .fixed_ends = true}};
    for (size_t f = 0; f < sizeof forms / sizeof *forms; f++) {
        const spectral_matrix *matrix = grid_matrix(&forms[f]);
        spectral_operator *op = NULL;
        assert_ok(spectral_operator_create(ctx, POINTS, multiply_grid, NULL, (void *)matrix, &op));
        const spectral_eigenpairs *truth =
            solve_lowest(keep(op, spectral_operator_free), "solver=filtered");
        assert_ok(spectral_operator_from_matrix(ctx, matrix, &op));
        keep(op, spectral_operator_free);
        static const char *const solvers[] = {"solver=auto", "solver=lobpcg", "solver=multilevel"};
        for (int s = 0; s < 3; s++) {
            const spectral_eigenpairs *pairs = solve_lowest(op, solvers[s]);
            for (int64_t j = 0; j < PAIRS; j++) {
                assert_near(spectral_eigenpairs_values(pairs)[j],
                            spectral_eigenpairs_values(truth)[j], 1e-12);
                for (int64_t i = 0; i < POINTS; i += 97)
                    assert_near(spectral_matrix_at(spectral_eigenpairs_vectors(pairs), i, j),
                                spectral_matrix_at(spectral_eigenpairs_vectors(truth), i, j), 1e-6);
            }
        }
        assert_string_equal(noted("solver"), "multilevel");
        assert_at_most(strtod(noted("solver_iterations"), NULL), 60);
    }
}

/* As a matrix, a normalized Laplacian does not tell its null vectors. */
TEST(more_components_than_the_block_holds_do_not_stall_the_solver)
{
    enum { VERTICES = 4000, EDGES = 2 * VERTICES };
    int32_t *ends = test_array(2 * EDGES, sizeof *ends);
    for (int i = 0; i < 2 * EDGES; i++)
        ends[i] = (int32_t)(VERTICES * pow(uniform(), 2));
    spectral_graph *graph = NULL;
    spectral_laplacian *laplacian = NULL;
    spectral_matrix *matrix = NULL;
    spectral_operator *op = NULL;
    assert_ok(spectral_graph_from_edges(ctx, VERTICES, EDGES, SPECTRAL_INT32, ends, ends + 1, 2,
                                        NULL, NULL, &graph));
    assert_at_least((double)spectral_graph_component_count(graph), 100);
    assert_ok(spectral_laplacian_create(ctx, keep(graph, spectral_graph_free), NULL, &laplacian));
    assert_ok(spectral_laplacian_to_matrix(ctx, keep(laplacian, spectral_laplacian_free), &matrix));
    assert_ok(spectral_operator_from_matrix(ctx, keep(matrix, spectral_matrix_free), &op));
    const spectral_eigenpairs *pairs =
        solve_lowest(keep(op, spectral_operator_free), "solver=multilevel solver-iterations=60");
    for (int j = 0; j < PAIRS; j++)
        assert_near(spectral_eigenpairs_values(pairs)[j], 0, 1e-13);
}

TEST(the_zero_matrix_has_eigenvectors_too)
{
    spectral_operator *op = NULL;
    assert_ok(spectral_operator_from_matrix(
        ctx, sparse_matrix(N, N, test_array(N * N, sizeof(double))), &op));
    keep(op, spectral_operator_free);
    for (int solver = 1; solver <= SPECTRAL_SOLVER_LOBPCG; solver++) {
        double values[2] = {1, 1};
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SOLVER, solver));
        assert_ok(spectral_eigenvalues(ctx, op, 2, options, values));
        assert_near(values[1], 0, 0);
    }
}

TEST(a_bad_matrix_is_refused)
{
    spectral_operator *op = NULL;
    assert_fails(
        spectral_operator_from_matrix(ctx, dense_matrix(2, 2, (double[]){1, 2, 3, 4}), &op),
        SPECTRAL_ERR_DATA, "row 1, column 0 is 3");
    assert_fails(
        spectral_operator_from_matrix(ctx, sparse_matrix(2, 2, (double[]){1, 2, 0, 4}), &op),
        SPECTRAL_ERR_DATA, "row 0, column 1 is 2");
    assert_fails(spectral_operator_from_matrix(ctx, dense_matrix(1, 2, (double[]){1, 2}), &op),
                 SPECTRAL_ERR_ARGUMENT, "1 by 2");
    assert_fails(spectral_operator_from_matrix(ctx, dense_matrix(1, 1, (double[]){1e200}), &op),
                 SPECTRAL_ERR_LIMIT, "1e+200");
}

static spectral_status find_all_values(void *laplacian)
{
    double values[400];
    return spectral_eigenvalues(ctx, spectral_laplacian_operator(laplacian),
                                spectral_laplacian_size(laplacian), NULL, values);
}

TEST(all_eigenvalues_of_many_components)
{
    enum { RING = 320, TRIANGLES = 20, VERTICES = RING + 3 * TRIANGLES };
    edge_list edges = edges_open(VERTICES, VERTICES);
    edges_add_ring(&edges, 0, RING);
    for (int t = 0; t < TRIANGLES; t++)
        edges_add_clique(&edges, RING + 3 * t, 3);
    for (int form = 0; form < 2; form++) {
        double values[VERTICES];
        set_options(form ? "graph-form=dense" : "graph-form=sparse");
        spectral_laplacian *laplacian = edges_to_laplacian(&edges);
        assert_ok(spectral_eigenvalues(ctx, spectral_laplacian_operator(laplacian), VERTICES, NULL,
                                       values));
        double squares = 0;
        for (int i = 0; i < VERTICES; i++)
            squares += values[i] * values[i];
        assert_near(squares, 1.5 * RING + 4.5 * TRIANGLES, 1e-10);
        assert_near(values[TRIANGLES], 0, 0);
        assert_near(values[TRIANGLES + 1], 1 - cos(2 * M_PI / RING), 1e-14);
        fail_each_allocation(find_all_values, laplacian);
    }
}

TEST(a_dense_solve_past_the_limit_is_refused_with_its_bytes)
{
    const int64_t sizes[] = {32767, 46341};
    assert_ok(spectral_context_set_memory_limit(ctx, 1 << 30));
    set_options("solver=dense");
    for (int run = 0; run < 2; run++) {
        edge_list ring = edges_open(sizes[run], sizes[run]);
        edges_add_ring(&ring, 0, sizes[run]);
        const spectral_operator *op = spectral_laplacian_operator(edges_to_laplacian(&ring));
        spectral_eigenpairs *pairs = NULL;
        double values[2];
        assert_fails(spectral_eigenpairs_solve(ctx, op, 2, options, &pairs), SPECTRAL_ERR_MEMORY,
                     "GB");
        assert_fails(spectral_eigenvalues(ctx, op, 2, options, values), SPECTRAL_ERR_MEMORY, "GB");
        assert_at_most((double)spectral_context_peak_memory(ctx), 5e7);
    }
}

SUITE(CASE(more_components_than_the_block_holds_do_not_stall_the_solver),
      CASE(sparse_matrices_get_the_multilevel_solver), CASE(the_callers_operator_may_be_indefinite),
      CASE(a_preconditioner_saves_iterations), CASE(a_faulty_operator_is_named),
      CASE(rounding_noise_across_the_diagonal_does_not_stop_convergence),
      CASE(matrices_agree_with_lapack), CASE(the_zero_matrix_has_eigenvectors_too),
      CASE(a_bad_matrix_is_refused), CASE(all_eigenvalues_of_many_components),
      CASE(a_dense_solve_past_the_limit_is_refused_with_its_bytes))
