/* What must not change a partition of well-separated points, on many seeded shapes and sizes. */
#include <stdio.h>

#include "support/graphs.h"
#include "support/stress.h"

static const char *const METHODS[] = {"seed=1",         "method=kmeans", "method=kasp",
                                      "method=nystrom", "method=single", "method=complete",
                                      "method=average", "method=ward",   "assign=qr"};
enum { METHOD_COUNT = sizeof METHODS / sizeof *METHODS };

typedef struct sample {
    int seed;
    int64_t rows;
    int64_t columns;
    int64_t groups;
    double *values;
    int32_t *truth;
} sample;

static int seed_count(void)
{
    return thorough() ? 400 : 27;
}

static sample draw_sample(int seed, double gap)
{
    seed_random((uint64_t)seed + 100);
    sample s = {.seed = seed,
                .columns = 2 + (int64_t)(60 * pow(uniform(), 3)),
                .groups = 2 + (int64_t)(6 * uniform())};
    s.rows = s.groups * (15 + (int64_t)(150 * pow(uniform(), 2)));
    s.values = make_blobs(s.rows, s.columns, s.groups, gap);
    s.truth = cyclic_labels(s.rows, s.groups);
    return s;
}

static void assert_truth(const sample *s, spectral_clustering *clustering, const char *settings)
{
    double agreement = adjusted_rand(s->rows, spectral_clustering_labels(clustering), s->truth);
    spectral_clustering_free(clustering);
    if (agreement < 1 - 1e-12)
        fail_msg("seed %d, %s: the adjusted Rand index is %g", s->seed, settings, agreement);
}

static void assert_found(const sample *s, const spectral_matrix *points, const char *settings)
{
    spectral_clustering *clustering = NULL;
    use_options(settings);
    assert_ok(spectral_cluster_points(ctx, points, s->groups, options, &clustering));
    assert_truth(s, clustering, settings);
}

/* Each sample is clustered by the default method, and by one other in turn. The graphs of such
 * samples are disconnected. So a closer sample is also clustered with neighbour lists that reach
 * far into the next group, once from its cells and once by eigenvectors. */
static void check_each_sample(const spectral_matrix *(*present)(sample *))
{
    int connected = 0;
    int solved = 0;
    for (int seed = 0; seed < seed_count(); seed++) {
        sample s = draw_sample(seed, 40);
        const spectral_matrix *points = present(&s);
        assert_found(&s, points, "");
        assert_found(&s, points, METHODS[seed % METHOD_COUNT]);

        char settings[64];
        s = draw_sample(seed, 10);
        const spectral_matrix *closer = present(&s);
        int neighbors = (int)(3 * s.rows / s.groups / 2);
        (void)snprintf(settings, sizeof settings, "neighbors=%d", neighbors);
        assert_found(&s, closer, settings);
        connected += strtol(noted("components"), NULL, 10) < s.groups;
        (void)snprintf(settings, sizeof settings,
                       "similarity=local laplacian=normalized neighbors=%d", neighbors);
        assert_found(&s, closer, settings);
        solved += noted("solver_iterations")[0] || !strcmp(noted("solver"), "dense");
    }
    assert_at_least(connected, seed_count() / 2.0);
    assert_at_least(solved, seed_count() / 2.0);
}

static const spectral_matrix *as_drawn(sample *s)
{
    return dense_matrix(s->rows, s->columns, s->values);
}

static const spectral_matrix *in_float(sample *s)
{
    return float_matrix(s->rows, s->columns, s->values);
}

static const spectral_matrix *permuted(sample *s)
{
    double *values = test_array(s->rows * s->columns, sizeof *values);
    int64_t *order = test_array(s->rows, sizeof *order);
    for (int64_t i = 0; i < s->rows; i++) {
        int64_t other = (int64_t)(uniform() * (double)(i + 1));
        order[i] = order[other];
        order[other] = i;
    }
    for (int64_t i = 0; i < s->rows; i++) {
        memcpy(values + i * s->columns, s->values + order[i] * s->columns,
               (size_t)s->columns * sizeof *values);
        s->truth[i] = (int32_t)(order[i] % s->groups);
    }
    return dense_matrix(s->rows, s->columns, values);
}

static const spectral_matrix *scaled(sample *s)
{
    double factor = pow(10, 160 * uniform() - 80);
    for (int64_t i = 0; i < s->rows * s->columns; i++)
        s->values[i] *= factor;
    return as_drawn(s);
}

static const spectral_matrix *shifted(sample *s)
{
    for (int64_t j = 0; j < s->columns; j++) {
        double shift = normal() * pow(10, 10 * uniform());
        for (int64_t i = 0; i < s->rows; i++)
            s->values[i * s->columns + j] += shift;
    }
    return as_drawn(s);
}

TEST(float_agrees_with_double)
{
    check_each_sample(as_drawn);
    check_each_sample(in_float);
}

TEST(the_order_of_rows_changes_nothing)
{
    check_each_sample(permuted);
}

TEST(scaling_and_shifting_change_nothing)
{
    check_each_sample(scaled);
    check_each_sample(shifted);
}

/* Rows that are not negative, so that the factored form can hold their cosines. Every group uses
 * the last column a little, which keeps the graph connected. */
static const spectral_matrix *draw_directions(sample *s)
{
    s->columns = s->groups + 1;
    s->rows = s->groups * (5 + s->rows % 25);
    s->truth = cyclic_labels(s->rows, s->groups);
    s->values = test_array(s->rows * s->columns, sizeof *s->values);
    for (int64_t i = 0; i < s->rows; i++)
        for (int64_t j = 0; j < s->columns; j++)
            s->values[i * s->columns + j] = j == s->truth[i] ? 1 : 0.05 * uniform();
    return as_drawn(s);
}

static const double *lowest_values(const spectral_graph *graph, int64_t count)
{
    spectral_laplacian *laplacian = NULL;
    spectral_eigenpairs *pairs = NULL;
    assert_ok(spectral_laplacian_create(ctx, graph, options, &laplacian));
    const spectral_operator *op =
        spectral_laplacian_operator(keep(laplacian, spectral_laplacian_free));
    assert_ok(spectral_eigenpairs_solve(ctx, op, count, options, &pairs));
    return spectral_eigenpairs_values(keep(pairs, spectral_eigenpairs_free));
}

static void compare_solvers(const sample *s, const spectral_graph *graph, const double *wanted)
{
    for (int64_t solver = 1; spectral_option_choice(SPECTRAL_OPT_SOLVER, solver); solver++) {
        if (solver == SPECTRAL_SOLVER_MULTILEVEL &&
            spectral_graph_form(graph) != SPECTRAL_FORM_SPARSE)
            continue;
        assert_ok(spectral_options_set_int(ctx, options, SPECTRAL_OPT_SOLVER, solver));
        const double *values = lowest_values(graph, s->groups);
        for (int64_t i = 0; i < s->groups; i++)
            assert_near(values[i], wanted[i], 1e-9);
        spectral_clustering *clustering = NULL;
        assert_ok(spectral_cluster_graph(ctx, graph, s->groups, options, &clustering));
        assert_truth(s, clustering, spectral_option_choice(SPECTRAL_OPT_SOLVER, solver));
    }
}

TEST(every_solver_agrees_on_every_form_of_one_graph)
{
    for (int seed = 0; seed < seed_count() / 3; seed++) {
        sample s = draw_sample(seed, 40);
        const spectral_matrix *rows = draw_directions(&s);
        const double *wanted = NULL;
        for (int64_t form = 1; spectral_option_choice(SPECTRAL_OPT_GRAPH_FORM, form); form++) {
            char settings[128];
            (void)snprintf(settings, sizeof settings,
                           "solver=lapack graph=full similarity=cosine graph-form=%s",
                           spectral_option_choice(SPECTRAL_OPT_GRAPH_FORM, form));
            const spectral_graph *graph = graph_of_points(rows, settings);
            assert_int_equal(spectral_graph_form(graph), form);
            wanted = wanted ? wanted : lowest_values(graph, s.groups);
            compare_solvers(&s, graph, wanted);
        }
    }
}

SUITE(CASE(float_agrees_with_double), CASE(the_order_of_rows_changes_nothing),
      CASE(scaling_and_shifting_change_nothing),
      CASE(every_solver_agrees_on_every_form_of_one_graph))
