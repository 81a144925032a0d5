#include "support/graphs.h"

void use_options(const char *settings)
{
    spectral_options_free(options);
    assert_ok(spectral_options_create(ctx, &options));
    set_options(settings);
}

spectral_graph *graph_of_points(const spectral_matrix *points, const char *settings)
{
    spectral_graph *graph = NULL;
    use_options(settings);
    assert_ok(spectral_graph_from_points(ctx, points, options, &graph));
    return keep(graph, spectral_graph_free);
}

spectral_graph *graph_of_weights(const spectral_matrix *matrix, const char *settings)
{
    spectral_graph *graph = NULL;
    use_options(settings);
    assert_ok(spectral_graph_from_matrix(ctx, matrix, options, &graph));
    return keep(graph, spectral_graph_free);
}

double *weights_of(const spectral_graph *graph)
{
    int64_t n = spectral_graph_vertices(graph);
    double *weights = test_array(n * n, sizeof *weights);
    spectral_matrix *matrix = NULL;
    assert_ok(spectral_graph_to_matrix(ctx, graph, &matrix));
    keep(matrix, spectral_matrix_free);
    assert_ok(spectral_matrix_read(ctx, matrix, SPECTRAL_FLOAT64, weights));

    /* spectral_matrix_at() is a binary search, so it finds every entry only if the rows are
     * sorted. */
    int64_t found = 0;
    for (int64_t i = 0; i < n * n; i++)
        found += weights[i] > 0 && spectral_matrix_at(matrix, i / n, i % n) == weights[i];
    assert_int_equal(found, spectral_matrix_entries(matrix));
    return weights;
}

static void spread_label(int64_t n, const double *weights, int64_t vertex, int32_t *labels)
{
    for (int64_t j = 0; j < n; j++)
        if (weights[vertex * n + j] > 0 && labels[j] == 0) {
            labels[j] = labels[vertex];
            spread_label(n, weights, j, labels);
        }
}

static void check_components(const spectral_graph *graph, int64_t n, const double *weights)
{
    int32_t *labels = test_array(n, sizeof *labels);
    int32_t count = 0;
    for (int64_t i = 0; i < n; i++) {
        if (labels[i] == 0) {
            labels[i] = ++count;
            spread_label(n, weights, i, labels);
        }
        assert_int_equal(spectral_graph_components(graph)[i], labels[i] - 1);
    }
    assert_int_equal(spectral_graph_component_count(graph), count);
}

static void check_cut(const spectral_graph *graph, int64_t n, const double *weights,
                      int64_t clusters, double tolerance)
{
    const int32_t *labels = cyclic_labels(n, clusters);
    double wanted = 0;
    for (int64_t i = 0; i < n * n; i++)
        wanted += labels[i / n] != labels[i % n] ? weights[i] / 2 : 0;
    double cut = NAN;
    assert_ok(spectral_graph_score(ctx, graph, labels, SPECTRAL_CUT_WEIGHT, &cut));
    assert_near(cut, wanted, tolerance * wanted);
}

void assert_graph_is(const spectral_graph *graph, const double *weights, double tolerance)
{
    int64_t n = spectral_graph_vertices(graph);
    const double *own = weights_of(graph);
    double greatest = 0;
    for (int64_t i = 0; i < n * n; i++)
        greatest = fmax(greatest, i / n == i % n ? 0 : weights[i]);
    /* Only the factored form rounds its weights as they are exported. */
    double rounding = 1e-13 + (spectral_graph_form(graph) == SPECTRAL_FORM_FACTORED) * tolerance;
    for (int64_t i = 0; i < n; i++) {
        double degree = 0;
        for (int64_t j = 0; j < n; j++) {
            assert_near(own[i * n + j], i == j ? 0 : weights[i * n + j], tolerance * greatest);
            assert_true(own[i * n + j] == own[j * n + i]);
            degree += own[i * n + j];
        }
        assert_near(spectral_graph_degrees(graph)[i], degree, rounding * degree);
    }
    check_components(graph, n, own);
    check_cut(graph, n, own, n < 3 ? n : 3, tolerance + 1e-11);
    check_cut(graph, n, own, n, tolerance + 1e-11);
}

void assert_same_graph(const spectral_graph *a, const spectral_graph *b)
{
    size_t n = (size_t)spectral_graph_vertices(a);
    assert_int_equal(spectral_graph_vertices(b), n);
    assert_memory_equal(spectral_graph_degrees(a), spectral_graph_degrees(b), n * sizeof(double));
    assert_memory_equal(spectral_graph_components(a), spectral_graph_components(b),
                        n * sizeof(int32_t));
    const spectral_graph *graph[] = {a, b};
    size_t entries[2];
    int32_t *column[2];
    double *values[2];
    for (int i = 0; i < 2; i++) {
        spectral_matrix *matrix = NULL;
        assert_ok(spectral_graph_to_matrix(ctx, graph[i], &matrix));
        entries[i] = (size_t)spectral_matrix_entries(keep(matrix, spectral_matrix_free));
        column[i] = test_array((int64_t)entries[i], sizeof(int32_t));
        values[i] = test_array((int64_t)entries[i], sizeof(double));
        int64_t *start = test_array((int64_t)n + 1, sizeof *start);
        assert_ok(spectral_matrix_read_csr(ctx, matrix, start, column[i], values[i]));
    }
    assert_int_equal(entries[0], entries[1]);
    assert_memory_equal(column[0], column[1], entries[0] * sizeof(int32_t));
    assert_memory_equal(values[0], values[1], entries[0] * sizeof(double));
}

double *keep_nearest(int64_t n, const double *weights, const double *distances, int64_t count,
                     bool mutual)
{
    bool *listed = test_array(n * n, sizeof *listed);
    for (int64_t i = 0; i < n; i++)
        for (int64_t k = 0; k < count && k < n - 1; k++) {
            int64_t best = -1;
            for (int64_t j = i * n; j < (i + 1) * n; j++)
                if (j != i * n + i && !listed[j] && (best < 0 || distances[j] < distances[best]))
                    best = j;
            listed[best] = true;
        }
    double *kept = test_array(n * n, sizeof *kept);
    for (int64_t i = 0; i < n * n; i++)
        kept[i] = listed[i] + listed[i % n * n + i / n] > mutual ? weights[i] : 0;
    return kept;
}
