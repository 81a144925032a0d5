/* Small matrices of awkward numbers, with any options, through the calls that solve. Each must end,
 * and a success must be finite, with labels in range. */
#include <float.h>
#include <math.h>

#include "harness.h"

enum { MOST_ROWS = 24, MOST_COLUMNS = 5, MOST_INTEGER = 12 };

static const uint8_t *rest;
static size_t rest_size;

static int draw(int sides)
{
    if (rest_size == 0)
        return 0;
    rest_size--;
    return *rest++ % sides;
}

static double draw_number(void)
{
    static const double awkward[] = {0,      1,      1 + DBL_EPSILON, 1e-9,   1e-20,   1e-40,
                                     1e-160, 1e-300, DBL_TRUE_MIN,    1e4,    1e19,    FLT_MAX,
                                     1e150,  1e200,  DBL_MAX,         -1e200, -1e-300, -1};
    int choice = draw(256);
    return choice < 238 ? (choice % 34) / 4.0 : awkward[choice - 238];
}

static void draw_options(spectral_context *ctx, spectral_options *options)
{
    for (int count = draw(6); count > 0; count--) {
        spectral_option key = spectral_option_at(draw(128));
        if (key && spectral_option_type(key) == SPECTRAL_OPTION_REAL)
            spectral_options_set_real(ctx, options, key, draw_number());
        else
            spectral_options_set_int(ctx, options, key, draw(MOST_INTEGER));
    }
}

static spectral_matrix *draw_matrix(spectral_context *ctx, int rows, int columns, bool symmetric)
{
    double values[MOST_ROWS * MOST_ROWS];
    float floats[MOST_ROWS * MOST_ROWS];
    int32_t indices[MOST_ROWS * MOST_ROWS];
    int32_t starts[MOST_ROWS + 1] = {0};
    int form = draw(3);
    double scale = draw(4) ? 1 : draw_number();
    for (int i = 0; i < rows * columns; i++) {
        int mirrored = i % columns * columns + i / columns;
        values[i] = symmetric && mirrored < i ? values[mirrored] : scale * draw_number();
        floats[i] = (float)fmax(fmin(values[i], FLT_MAX), -FLT_MAX);
        indices[i] = i % columns;
        starts[i / columns + 1] = i + 1;
    }
    spectral_matrix *matrix = NULL;
    if (form == 0)
        spectral_matrix_create(ctx, rows, columns, SPECTRAL_FLOAT64, values, &matrix);
    else if (form == 1)
        spectral_matrix_create(ctx, rows, columns, SPECTRAL_FLOAT32, floats, &matrix);
    else
        spectral_matrix_create_csr(ctx, rows, columns, SPECTRAL_INT32, starts, indices,
                                   SPECTRAL_FLOAT64, values, &matrix);
    return matrix;
}

static void check_levels(spectral_context *ctx, const spectral_clustering *clustering)
{
    int32_t labels[MOST_ROWS];
    for (int64_t level = 0; spectral_clustering_level(clustering, level); level++) {
        int64_t count = spectral_clustering_level(clustering, level);
        REQUIRE(!spectral_clustering_cut(ctx, clustering, count, labels));
        for (int64_t i = 0; i < spectral_clustering_rows(clustering); i++)
            REQUIRE(labels[i] >= 0 && labels[i] < count);
    }
}

static void check_clustering(spectral_context *ctx, const spectral_clustering *clustering,
                             const spectral_matrix *points)
{
    for (int64_t i = 0; i < spectral_clustering_rows(clustering); i++) {
        int32_t label = spectral_clustering_labels(clustering)[i];
        REQUIRE(label >= 0 && label < spectral_clustering_count(clustering));
        const double *confidences = spectral_clustering_confidences(clustering);
        REQUIRE(!confidences || (confidences[i] >= 0 && confidences[i] <= 1));
    }
    check_levels(ctx, clustering);
    for (int64_t i = 0; i < spectral_clustering_eigenvalue_count(clustering); i++)
        REQUIRE(!isnan(spectral_clustering_eigenvalues(clustering)[i]));
    if (!spectral_clustering_model(clustering))
        return;
    spectral_bytes *bytes = NULL;
    spectral_cluster_model *model = NULL;
    spectral_prediction *prediction = NULL;
    REQUIRE(!spectral_cluster_model_save(ctx, spectral_clustering_model(clustering), &bytes));
    REQUIRE(!spectral_cluster_model_load(ctx, bytes, &model));
    spectral_predict_points(ctx, model, points, &prediction);
    spectral_prediction_free(prediction);
    spectral_cluster_model_free(model);
    spectral_bytes_free(bytes);
}

static void solve(spectral_context *ctx, const spectral_graph *graph, int k,
                  const spectral_options *options)
{
    spectral_laplacian *laplacian = NULL;
    spectral_eigenpairs *pairs = NULL;
    if (!spectral_laplacian_create(ctx, graph, options, &laplacian) &&
        !spectral_eigenpairs_solve(ctx, spectral_laplacian_operator(laplacian), k, options, &pairs))
        for (int i = 0; i < k; i++)
            REQUIRE(isfinite(spectral_eigenpairs_values(pairs)[i]) &&
                    isfinite(spectral_matrix_at(spectral_eigenpairs_vectors(pairs), 0, i)));
    spectral_eigenpairs_free(pairs);
    spectral_laplacian_free(laplacian);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { POINTS, DISTANCES, GRAPH, GRAPH_OF_POINTS, KINDS };
    spectral_context *ctx = fuzz_context();
    spectral_options *options = NULL;
    spectral_graph *graph = NULL;
    spectral_clustering *clustering = NULL;
    rest = data;
    rest_size = size;
    int kind = draw(KINDS);
    int k = draw(8) - 1;
    int rows = draw(MOST_ROWS + 1);
    bool square = kind == DISTANCES || kind == GRAPH;
    REQUIRE(!spectral_options_create(ctx, &options));
    spectral_options_set_int(ctx, options, SPECTRAL_OPT_KEEP_HIERARCHY, rows % 2);
    draw_options(ctx, options);
    spectral_matrix *matrix =
        draw_matrix(ctx, rows, square ? rows : draw(MOST_COLUMNS + 1), square);

    if (kind == POINTS)
        spectral_cluster_points(ctx, matrix, k, options, &clustering);
    else if (kind == DISTANCES)
        spectral_cluster_distances(ctx, matrix, k, options, &clustering);
    else if (kind == GRAPH)
        spectral_graph_from_matrix(ctx, matrix, options, &graph);
    else
        spectral_graph_from_points(ctx, matrix, options, &graph);
    if (graph) {
        solve(ctx, graph, k, options);
        spectral_cluster_graph(ctx, graph, k, options, &clustering);
    }
    if (clustering)
        check_clustering(ctx, clustering, matrix);
    spectral_clustering_free(clustering);
    spectral_graph_free(graph);
    spectral_matrix_free(matrix);
    spectral_options_free(options);
    return 0;
}
