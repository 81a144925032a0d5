/* Inputs whose shape turns a loop that is short on ordinary data into a long one. They have one
 * size, at which such a loop takes well over 100 ms. */
#include <math.h>
#include <stdio.h>

#include "jobs/steps.h"

enum { MANY = 3000 };

static uint32_t scrambled(int64_t i)
{
    uint64_t bits = (uint64_t)(i + 1) * 0x9E3779B97F4A7C15U;
    return (uint32_t)((bits ^ bits >> 29) * 0xBF58476D1CE4E5B9U >> 33);
}

/* Each group lies about a flat of its own, of few dimensions. */
static void table_of(work *w, int64_t columns, float scatter)
{
    enum { DIMENSIONS = 7 };
    float *values = work_array(w, w->has.rows * columns, sizeof *values);
    for (int64_t i = 0; i < w->has.rows; i++)
        for (int64_t j = 0; j < columns; j++)
            values[i * columns + j] =
                (float)(scrambled(w->has.labels[i] + MANY * j) % 16) +
                scatter * 0x1p-31F * (float)scrambled(i * DIMENSIONS + j % DIMENSIONS);
    w->has.matrix = MAKE(w, matrix, spectral_matrix_view, w->has.rows, columns, SPECTRAL_FLOAT32,
                         values, columns, 1);
}

static void long_rows(work *w)
{
    table_of(w, 200000, 1);
}

static void images(work *w)
{
    table_of(w, 784, 1);
}

static void line(work *w)
{
    table_of(w, 1, 0.5F);
}

static void copies(work *w)
{
    table_of(w, 4, 0);
}

static void many_labels(work *w)
{
    int32_t *labels = work_array(w, w->has.rows, sizeof *labels);
    for (int64_t i = 0; i < w->has.rows; i++)
        labels[i] = (int32_t)(i % MANY);
    w->has.labels = labels;
}

/* Its columns come in no order, and most of them are empty. */
static void sparse_rows_of(work *w, int64_t length)
{
    enum { COLUMNS = 20000000 };
    int64_t n = w->has.rows;
    int32_t *starts = work_array(w, n + 1, sizeof *starts);
    int32_t *indices = work_array(w, n * length, sizeof *indices);
    float *values = work_array(w, n * length, sizeof *values);
    for (int64_t i = 0; i < n * length; i++) {
        indices[i] = (int32_t)(scrambled(i % 4 ? i : i % (GROUPS * length)) % COLUMNS);
        values[i] = 1;
        starts[i / length + 1] = (int32_t)(i + 1);
    }
    w->has.matrix = MAKE(w, matrix, spectral_matrix_create_csr, n, COLUMNS, SPECTRAL_INT32, starts,
                         indices, SPECTRAL_FLOAT32, values);
}

static void hashed_features(work *w)
{
    sparse_rows_of(w, 40);
}

static void long_sparse_rows(work *w)
{
    sparse_rows_of(w, 3000000);
}

/* An edge from each vertex to `target(vertex)`, in no order. */
static void graph_of_map(work *w, int64_t (*target)(int64_t))
{
    int64_t n = w->has.rows;
    int32_t *ends = work_array(w, 2 * n, sizeof *ends);
    for (int64_t i = 0; i < n; i++) {
        ends[i] = (int32_t)(i * 1000003 % n);
        ends[n + i] = (int32_t)target(ends[i]);
    }
    w->has.graph = MAKE(w, graph, spectral_graph_from_edges, n, n, SPECTRAL_INT32, ends, ends + n,
                        1, NULL, NULL);
}

static int64_t its_hub(int64_t vertex)
{
    return vertex < GROUPS ? 0 : vertex % GROUPS;
}

static int64_t its_twin(int64_t vertex)
{
    return vertex ^ 1;
}

static void hubs(work *w)
{
    graph_of_map(w, its_hub);
}

static void specks(work *w)
{
    graph_of_map(w, its_twin);
}

/* Nearly every word is new. */
static void texts_of(work *w, int64_t words)
{
    enum { LETTERS = 8 };
    int64_t n = w->has.rows;
    char *bytes = work_array(w, n * words, LETTERS);
    int64_t *offsets = work_array(w, n + 1, sizeof *offsets);
    for (int64_t i = 0; i < n * words; i++) {
        uint32_t word = scrambled(i % 2 ? i : i % (GROUPS * words));
        for (int letter = 0; letter < LETTERS; letter++, word /= 26)
            bytes[i * LETTERS + letter] = (char)(letter ? 'a' + word % 26 : ' ');
        offsets[i / words + 1] = (i + 1) * LETTERS;
    }
    w->has.texts = MAKE(w, texts, spectral_texts_create, n, bytes, offsets);
}

static void books(work *w)
{
    texts_of(w, 2000000);
}

static void phrases(work *w)
{
    texts_of(w, 6);
}

/* One user rates every item, and every user rates one item. */
static void skewed_stars(work *w)
{
    int64_t n = w->has.rows;
    int32_t *users = work_array(w, 3 * n, sizeof *users);
    int32_t *items = work_array(w, 3 * n, sizeof *items);
    double *values = work_array(w, 3 * n, sizeof *values);
    for (int64_t i = 0; i < 3 * n; i++) {
        users[i] = (int32_t)(i < n ? 0 : 1 + i % n);
        items[i] = (int32_t)(i / n == 1 ? 0 : 1 + i * 1000003 % n);
        values[i] = scrambled(i) % 5;
    }
    w->has.ratings =
        MAKE(w, ratings, spectral_ratings_create, 3 * n, users, items, values, NULL, NULL);
}

static void recommend_to_few(work *w)
{
    enum { USERS = 3, TOP = 10 };
    int32_t items[USERS * TOP];
    double predictions[USERS * TOP];
    (void)CALL(w, spectral_completion_recommend, w->has.completion, USERS, w->has.labels, TOP,
               items, predictions);
}

static void cluster_finely(work *w)
{
    (void)MAKE(w, clustering, spectral_cluster_points, w->has.matrix, 200, w->options);
}

static void curve_of_values(work *w)
{
    double *values = work_array(w, w->has.rows, sizeof *values);
    for (int64_t i = 0; i < w->has.rows; i++)
        values[i] = 0x1p-30 * scrambled(i);
    const spectral_curve *curve = MAKE(w, curve, spectral_curve_from_eigenvalues, w->has.rows,
                                       values, SPECTRAL_CLASSIFIER_NLL);
    (void)CALL(w, spectral_curve_distance, curve, curve, values);
}

#define ROWS(count)       \
    (const int64_t[])     \
    {                     \
        [LARGE] = (count) \
    }
#define KEPT "keep-model=yes"

/* clang-format off */
const job awkward_jobs[] = {
    {"long rows: cluster", ROWS(300), {long_rows}, {cluster_data, profile, predict}, KEPT},
    {"long rows: stages", ROWS(300), {long_rows}, {fit_kmeans, link_rows, silhouette, list_neighbors}, ""},
    {"long rows: classify", ROWS(120), {long_rows}, {group_rows, train, classify}, "draws=2"},
    {"images", ROWS(70000), {images}, {cluster_data, save_cluster_model, load_cluster_model, predict}, KEPT},
    {"line", ROWS(3000000), {line}, {cluster_data}, ""},
    {"copies", ROWS(5000000), {copies}, {cluster_data, fit_kmeans, list_neighbors}, ""},
    {"many points", ROWS(5000000), {plane}, {cluster_data, save_cluster_model, load_cluster_model, profile}, KEPT},
    {"many points: k-means", ROWS(10000000), {plane}, {cluster_data, masses}, "method=kmeans"},
    {"many points: single", ROWS(1000000), {plane}, {cluster_data}, "method=single"},
    {"many clusters", ROWS(50000), {plane}, {cluster_finely}, ""},
    {"many labels", ROWS(5000000), {many_labels}, {score_labels}, ""},
    {"many classes", ROWS(20 * MANY), {many_labels, phrases}, {group_rows, train, classify}, "draws=1"},
    {"many vertices", ROWS(4000000), {edges}, {graph_from_edges, cluster_data}, ""},
    {"many eigenvalues", ROWS(10000000), {0}, {curve_of_values}, ""},
    {"hubs", ROWS(6000000), {0}, {hubs, cluster_data, make_laplacian, export_laplacian}, ""},
    {"specks", ROWS(6000000), {0}, {specks, cluster_data, make_laplacian, eigenpairs}, ""},
    {"hashed features", ROWS(100000), {0}, {hashed_features, cluster_data, fit_kmeans, profile}, ""},
    {"long sparse rows", ROWS(4), {0}, {long_sparse_rows, cluster_data, list_neighbors}, "neighbors=2"},
    {"books", ROWS(4), {books}, {fit_vectorizer, save_vectorizer, load_vectorizer, vectorize}, ""},
    {"phrases: cluster", ROWS(1000000), {phrases}, {cluster_data, save_cluster_model, load_cluster_model, predict}, KEPT},
    {"phrases: huge groups", ROWS(3000000), {phrases}, {group_rows, compare_curves}, ""},
    {"phrases: train", ROWS(600000), {phrases, group_rows}, {train, save_classifier, load_classifier, classify}, "draws=1"},
    {"skewed ratings: factors", ROWS(1000000), {0}, {skewed_stars, complete, recommend_to_few}, "rank=16 lambda=1 sweeps=2"},
    {"skewed ratings: neighbors", ROWS(1000000), {skewed_stars}, {complete, save_completion, load_completion, recommend_to_few}, "completion=neighbors"},
    {0},
};
/* clang-format on */
