/* The stages of clustering, one by one. */
#include <math.h>

#include "jobs/steps.h"

static spectral_metric metric_of(const work *w)
{
    return spectral_matrix_is_sparse(w->has.matrix) ? SPECTRAL_METRIC_COSINE
                                                    : SPECTRAL_METRIC_EUCLIDEAN;
}

static void take_neighbors(work *w, const spectral_neighbors *lists)
{
    w->has.neighbors = lists;
    if (!lists)
        return;
    for (int64_t i = 0; i < spectral_neighbors_rows(lists); i += 7)
        record_reals(w, spectral_neighbors_distances(lists, i), spectral_neighbors_count(lists, i));
    record(w, spectral_neighbors_recall(lists));
}

void list_neighbors(work *w)
{
    take_neighbors(w, MAKE(w, neighbors, spectral_neighbors_find, w->has.matrix, NULL, metric_of(w),
                           w->options));
}

void find_for_queries(work *w)
{
    take_neighbors(w, MAKE(w, neighbors, spectral_neighbors_find, w->has.matrix, w->has.matrix,
                           metric_of(w), w->options));
}

/* The radius is that of the first row's neighbours. */
void find_within(work *w)
{
    double radius = spectral_neighbors_distances(w->has.neighbors, 0)[2] * 1.001;
    take_neighbors(w, MAKE(w, neighbors, spectral_neighbors_within, w->has.matrix, NULL,
                           metric_of(w), radius));
}

void copy_neighbors(work *w)
{
    int64_t n = w->has.rows;
    int64_t count = spectral_neighbors_count(w->has.neighbors, 0);
    int32_t *indices = work_array(w, n * count, sizeof *indices);
    double *lengths = work_array(w, n * count, sizeof *lengths);
    for (int64_t i = 0; i < n * count; i++) {
        indices[i] = spectral_neighbors_indices(w->has.neighbors, i / count)[i % count];
        lengths[i] = spectral_neighbors_distances(w->has.neighbors, i / count)[i % count];
    }
    take_neighbors(
        w, MAKE(w, neighbors, spectral_neighbors_create, n, count, indices, lengths, metric_of(w)));
}

static void take_graph(work *w, const spectral_graph *graph)
{
    w->has.graph = graph;
    w->has.matrix = NULL;
    if (!graph)
        return;
    record_reals(w, spectral_graph_degrees(graph), spectral_graph_vertices(graph));
    record_labels(w, spectral_graph_components(graph), spectral_graph_vertices(graph));
}

void graph_from_points(work *w)
{
    take_graph(w, MAKE(w, graph, spectral_graph_from_points, w->has.matrix, w->options));
}

void graph_from_neighbors(work *w)
{
    take_graph(w, MAKE(w, graph, spectral_graph_from_neighbors, w->has.neighbors, w->options));
}

void graph_from_matrix(work *w)
{
    take_graph(w, MAKE(w, graph, spectral_graph_from_matrix, w->has.matrix, w->options));
}

void graph_from_edges(work *w)
{
    int64_t n = w->has.rows;
    take_graph(w, MAKE(w, graph, spectral_graph_from_edges, n, EDGES_A_VERTEX * n, SPECTRAL_INT32,
                       w->has.sources, w->has.targets, 2, NULL, w->options));
}

void graph_from_ids(work *w)
{
    int64_t count = EDGES_A_VERTEX * w->has.rows;
    int64_t *ids = work_array(w, 2 * count, sizeof *ids);
    for (int64_t i = 0; i < 2 * count; i++)
        ids[i] = (w->has.sources[i] - 7) * INT64_C(100000000003);
    take_graph(w, MAKE(w, graph, spectral_graph_from_edges, SPECTRAL_VERTICES_BY_ID, count,
                       SPECTRAL_INT64, ids, ids + 1, 2, NULL, w->options));
}

void sparsify(work *w)
{
    spectral_options *options = NULL;
    if (!CALL(w, spectral_options_create, &options))
        return;
    (void)CALL(w, spectral_options_set_int, options, SPECTRAL_OPT_GRAPH, SPECTRAL_GRAPH_MUTUAL);
    (void)CALL(w, spectral_options_set_int, options, SPECTRAL_OPT_CONNECT, 1);
    take_graph(w, MAKE(w, graph, spectral_graph_sparsify, w->has.graph, options));
    spectral_options_free(options);
}

void take_subgraph(work *w)
{
    int64_t count = w->has.rows / 2;
    int32_t *vertices = work_array(w, count, sizeof *vertices);
    for (int64_t i = 0; i < count; i++)
        vertices[i] = (int32_t)(2 * (count - 1 - i));
    take_graph(w, MAKE(w, graph, spectral_graph_subgraph, w->has.graph, count, vertices));
}

void inspect_graph(work *w)
{
    double score = 0;
    (void)CALL(w, spectral_graph_score, w->has.graph, w->has.labels, SPECTRAL_CUT_NORMALIZED,
               &score);
    record(w, score);
}

void export_graph(work *w)
{
    w->has.matrix = MAKE(w, matrix, spectral_graph_to_matrix, w->has.graph);
    record_matrix(w, w->has.matrix);
}

void make_laplacian(work *w)
{
    w->has.laplacian = MAKE(w, laplacian, spectral_laplacian_create, w->has.graph, w->options);
    if (!w->has.laplacian)
        return;
    w->has.op = spectral_laplacian_operator(w->has.laplacian);
    record(w, spectral_laplacian_tau(w->has.laplacian));
}

void apply_laplacian(work *w)
{
    cloud(w);
    record_matrix(w, MAKE(w, matrix, spectral_laplacian_multiply, w->has.laplacian, w->has.matrix));
}

void export_laplacian(work *w)
{
    w->has.matrix = MAKE(w, matrix, spectral_laplacian_to_matrix, w->has.laplacian);
    record_matrix(w, w->has.matrix);
}

void operator_of_matrix(work *w)
{
    w->has.op = MAKE(w, operator, spectral_operator_from_matrix, w->has.matrix);
}

/* A diagonal matrix whose lowest entries stand apart. */
static int32_t multiply_diagonal(void *user, int64_t columns, const double *x, double *y)
{
    for (int64_t i = 0; i < *(const int64_t *)user; i++) {
        double entry = 1 - 1 / (1.5 + (double)i);
        for (int64_t j = 0; j < columns; j++)
            y[i * columns + j] = entry * x[i * columns + j];
    }
    return 0;
}

void own_operator(work *w)
{
    int64_t *n = work_array(w, 1, sizeof *n);
    *n = w->has.rows;
    w->has.op = MAKE(w, operator, spectral_operator_create, *n, multiply_diagonal, NULL, n);
}

void eigenpairs(work *w)
{
    const spectral_eigenpairs *pairs =
        MAKE(w, eigenpairs, spectral_eigenpairs_solve, w->has.op, GROUPS, w->options);
    if (!pairs)
        return;
    record_reals(w, spectral_eigenpairs_values(pairs), GROUPS);
    record_matrix(w, spectral_eigenpairs_vectors(pairs));
}

void all_eigenvalues(work *w)
{
    double *values = work_array(w, w->has.rows, sizeof *values);
    if (CALL(w, spectral_eigenvalues, w->has.op, w->has.rows, w->options, values))
        record_reals(w, values, w->has.rows);
}

static void fit_means(work *w, int64_t k)
{
    w->has.kmeans = MAKE(w, kmeans, spectral_kmeans_fit, w->has.matrix, k, w->options);
    if (!w->has.kmeans)
        return;
    record_labels(w, spectral_kmeans_labels(w->has.kmeans), w->has.rows);
    record(w, spectral_kmeans_inertia(w->has.kmeans));
}

void fit_kmeans(work *w)
{
    fit_means(w, GROUPS);
}

void fit_many_means(work *w)
{
    fit_means(w, (int64_t)sqrt((double)w->has.rows));
}

void assign_kmeans(work *w)
{
    int64_t n = w->has.rows;
    int32_t *labels = work_array(w, n, sizeof *labels);
    double *lengths = work_array(w, 2 * n, sizeof *lengths);
    if (CALL(w, spectral_kmeans_assign, w->has.kmeans, w->has.matrix, labels, lengths, lengths + n))
        record_reals(w, lengths, 2 * n);
}

void take_centers(work *w)
{
    w->has.kmeans = MAKE(w, kmeans, spectral_kmeans_from_centers,
                         spectral_kmeans_centers(w->has.kmeans), w->options);
}

void link_rows(work *w)
{
    int32_t *labels = work_array(w, w->has.rows, sizeof *labels);
    const spectral_dendrogram *tree = MAKE(w, dendrogram, spectral_dendrogram_create, w->has.matrix,
                                           SPECTRAL_LINKAGE_AVERAGE, w->options);
    if (CALL(w, spectral_dendrogram_cut, tree, GROUPS, labels))
        record_labels(w, labels, w->has.rows);
}

void score_labels(work *w)
{
    int64_t n = w->has.rows;
    int32_t *found = work_array(w, n, sizeof *found);
    for (int64_t i = 0; i < n; i++)
        found[i] = (int32_t)(i * i % (7 + n / 1000));
    for (spectral_score kind = SPECTRAL_SCORE_ARI; kind <= SPECTRAL_SCORE_MACRO_F1; kind++) {
        double score = 0;
        if (CALL(w, spectral_labels_score, n, w->has.labels, found, kind, &score))
            record(w, score);
    }
    record_matrix(w, MAKE(w, matrix, spectral_labels_confusion, n, w->has.labels, found));
}

void silhouette(work *w)
{
    double score = 0;
    if (CALL(w, spectral_labels_silhouette, w->has.matrix, SPECTRAL_METRIC_EUCLIDEAN, w->has.labels,
             w->options, &score))
        record(w, score);
}
