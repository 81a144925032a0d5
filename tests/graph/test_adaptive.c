/* The adaptive graph, against its formula in docs/graphs.md. */
#include "support/distances.h"
#include "support/graphs.h"

/* The default from 196 rows on. */
enum { NEIGHBORS = 14 };

/* Each row's nearest others, by brute force. */
typedef struct lists {
    int64_t rows, length;
    int64_t *index;
    double *distance;
} lists;

static lists list_nearest(int64_t n, const double *distances, int64_t length)
{
    lists near = {n, length, test_array(n * length, sizeof(int64_t)),
                  test_array(n * length, sizeof(double))};
    for (int64_t i = 0; i < n; i++) {
        const double *row = distances + i * n;
        for (int64_t j = 0; j < n; j++) {
            int64_t rank = 0;
            for (int64_t other = 0; other < n; other++)
                rank += other != i && (row[other] < row[j] || (row[other] == row[j] && other < j));
            if (j != i && rank < length) {
                near.index[i * length + rank] = j;
                near.distance[i * length + rank] = row[j];
            }
        }
    }
    return near;
}

/* The distance to a row's `rank`th nearest point that differs from it, from 1. */
static double radius(const lists *near, int64_t row, int64_t rank)
{
    const double *distance = near->distance + row * near->length;
    int64_t at = rank - 1;
    for (int64_t copy = 0; distance[copy] == 0; copy++)
        at++;
    return distance[at < near->length ? at : near->length - 1];
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median of r(rank), or of r(rank) / r(1). */
static double median_radius(const lists *near, int64_t rank, bool relative)
{
    double *values = test_array(near->rows, sizeof *values);
    for (int64_t i = 0; i < near->rows; i++)
        values[i] = radius(near, i, rank) / (relative ? radius(near, i, 1) : 1);
    qsort(values, (size_t)near->rows, sizeof *values, compare_doubles);
    return values[near->rows / 2];
}

static double gain_of(const lists *near, double columns)
{
    double step = log(median_radius(near, 2, true));
    double dimension = fmin(fmax(1.6 / log(median_radius(near, 4, true)), 1), columns);
    double sigma = fmin(fmax(0.85 + 1.4 * step, pow(step / 0.4, 3)), 8) +
                   32 / ((double)near->rows * fmax(dimension - 1, 1));
    return fmin(fmax(dimension / 8, 1), 5) / (2 * sigma * sigma);
}

static double log_spacing(const lists *near, int64_t row)
{
    return log(fmax(radius(near, row, 2), radius(near, row, near->length) / 24));
}

/* `mass` may be NULL. Distances alone have infinitely many `columns`. */
static double *adaptive_weights(int64_t n, const double *distances, int64_t length, double columns,
                                const double *mass)
{
    lists near = list_nearest(n, distances, length);
    double gain = gain_of(&near, columns);
    double unit = median_radius(&near, length, false);
    double *width = test_array(n, sizeof *width);
    double mean_mass = 0;
    for (int64_t i = 0; i < n; i++) {
        width[i] = log_spacing(&near, i);
        for (int64_t e = i * length; e < (i + 1) * length; e++)
            width[i] += log_spacing(&near, near.index[e]);
        width[i] = exp(width[i] / ((double)length + 1));
        mean_mass += mass ? mass[i] / (double)n : 0;
    }
    double *weights = test_array(n * n, sizeof *weights);
    for (int64_t e = 0; e < n * length; e++) {
        int64_t i = e / length;
        int64_t j = near.index[e];
        double exponent = gain * pow(near.distance[e], 2) / (width[i] * width[j]);
        double weight = exponent < 20.7 ? exp(-exponent) * unit / sqrt(width[i] * width[j]) : 0;
        weight *= mass ? mass[i] * mass[j] / (mean_mass * mean_mass) : 1;
        weights[i * n + j] += weight / 2;
        weights[j * n + i] += weight / 2;
    }
    return weights;
}

static double *euclidean(int64_t n, int64_t columns, const double *values)
{
    return pairwise_distances(n, columns, values, SPECTRAL_METRIC_EUCLIDEAN);
}

TEST(points_follow_the_formula_in_any_dimension)
{
    enum { N = 200 };
    const int64_t dimensions[] = {1, 2, 5, 60};
    for (int i = 0; i < 4; i++) {
        int64_t d = dimensions[i];
        const double *values = make_blobs(N, d, 3, 4);
        const double *distances = euclidean(N, d, values);
        const double *wanted = adaptive_weights(N, distances, NEIGHBORS, (double)d, NULL);
        assert_graph_is(graph_of_points(dense_matrix(N, d, values), ""), wanted, 1e-5);
        assert_graph_is(graph_of_points(float_matrix(N, d, values), "graph=knn"), wanted, 1e-3);
        assert_graph_is(graph_of_points(sparse_matrix(N, d, values), "similarity=adaptive"), wanted,
                        1e-5);
        assert_graph_is(graph_of_points(dense_matrix(N, d, values), "neighbors=6"),
                        adaptive_weights(N, distances, 6, (double)d, NULL), 1e-5);
    }
}

TEST(distances_and_lists_follow_the_formula)
{
    enum { N = 200, D = 3 };
    const double *values = make_blobs(N, D, 3, 5);
    const double *distances = euclidean(N, D, values);
    const double *wanted = adaptive_weights(N, distances, NEIGHBORS, INFINITY, NULL);
    assert_graph_is(graph_of_weights(dense_matrix(N, N, distances), "distances=yes"), wanted, 1e-5);

    spectral_neighbors *found = NULL;
    spectral_graph *graph = NULL;
    use_options("neighbors=14");
    assert_ok(spectral_neighbors_find(ctx, dense_matrix(N, D, values), NULL,
                                      SPECTRAL_METRIC_EUCLIDEAN, options, &found));
    assert_ok(
        spectral_graph_from_neighbors(ctx, keep(found, spectral_neighbors_free), NULL, &graph));
    assert_graph_is(keep(graph, spectral_graph_free), wanted, 1e-5);
}

TEST(an_edge_grows_with_the_weights_of_its_rows)
{
    enum { N = 200 };
    const double *values = make_moons(N, 0.1);
    double *mass = test_array(N, sizeof *mass);
    for (int i = 0; i < N; i++)
        mass[i] = 1 + i % 4;
    assert_graph_is(graph_of_points(weighted_rows(dense_matrix(N, 2, values), mass), ""),
                    adaptive_weights(N, euclidean(N, 2, values), NEIGHBORS, 2, mass), 1e-5);
}

TEST(a_far_point_has_no_edge)
{
    enum { N = 200 };
    double *values = make_blobs(N, 2, 1, 0);
    values[0] = 1e4;
    const spectral_graph *graph = graph_of_points(dense_matrix(N, 2, values), "");
    assert_graph_is(graph, adaptive_weights(N, euclidean(N, 2, values), NEIGHBORS, 2, NULL), 1e-5);
    assert_true(spectral_graph_degrees(graph)[0] == 0);
}

TEST(equal_rows_and_a_single_row_make_a_graph)
{
    const double ones[] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
    const spectral_graph *graph = graph_of_points(dense_matrix(3, 3, ones), "");
    const double *weights = weights_of(graph);
    assert_true(weights[1] > 0 && weights[2] == weights[1] && weights[5] == weights[1]);
    assert_graph_is(graph_of_points(dense_matrix(1, 3, ones), ""), ones, 0);
}

TEST(another_kind_of_graph_is_refused)
{
    const char *const cases[] = {"similarity=adaptive graph=full", "similarity=adaptive sigma=1",
                                 "similarity=adaptive connect=yes"};
    const spectral_matrix *points = dense_matrix(30, 2, make_moons(30, 0.1));
    for (int i = 0; i < 3; i++) {
        spectral_graph *graph = NULL;
        use_options(cases[i]);
        assert_fails(spectral_graph_from_points(ctx, points, options, &graph),
                     SPECTRAL_ERR_ARGUMENT, "the adaptive similarity is for");
    }
}

SUITE(CASE(points_follow_the_formula_in_any_dimension),
      CASE(distances_and_lists_follow_the_formula),
      CASE(an_edge_grows_with_the_weights_of_its_rows), CASE(a_far_point_has_no_edge),
      CASE(equal_rows_and_a_single_row_make_a_graph), CASE(another_kind_of_graph_is_refused))
