#include "shares.h"

#include <stdio.h>

MPI_Comm comm;
int rank, ranks, failures;
bool first_is_idle;

int64_t share_start(int64_t count, int of_rank)
{
    int idle = first_is_idle && ranks > 1;
    return of_rank < idle ? 0 : count * (of_rank - idle) / (ranks - idle);
}

int64_t share_size(int64_t count)
{
    return share_start(count, rank + 1) - share_start(count, rank);
}

edge_set open_edges(int64_t vertices, int64_t room, bool weighted)
{
    return (edge_set){vertices, 0, test_array(room, sizeof(int32_t[2])),
                      weighted ? test_array(room, sizeof(double)) : NULL};
}

void add_edge(edge_set *edges, int64_t a, int64_t b, double weight)
{
    if (edges->weights)
        edges->weights[edges->count] = weight;
    edges->ends[edges->count][0] = (int32_t)a;
    edges->ends[edges->count++][1] = (int32_t)b;
}

edge_set planted_edges(int64_t vertices, int64_t groups, int64_t count, double mixing)
{
    edge_set edges = open_edges(vertices, 2 * count, false);
    while (edges.count < count) {
        int64_t a = (int64_t)(uniform() * (double)vertices);
        int64_t b = (int64_t)(uniform() * (double)vertices);
        add_edge(&edges, a, uniform() < mixing ? b : b - b % groups + a % groups, 1);
    }
    return edges;
}

spectral_matrix *share_of_points(int64_t rows, int64_t columns, const double *values)
{
    const double *first = values + share_start(rows, rank) * columns;
    return share_size(rows) ? dense_matrix(share_size(rows), columns, first) : NULL;
}

spectral_status try_edges(const edge_set *edges, int64_t k, spectral_clustering **out)
{
    int64_t first = share_start(edges->count, rank);
    return spectral_mpi_cluster_edges(
        ctx, comm, share_size(edges->vertices), share_size(edges->count), SPECTRAL_INT32,
        edges->ends[first], edges->ends[first] + 1, 2,
        edges->weights ? edges->weights + first : NULL, k, options, out);
}

const spectral_clustering *cluster_points(int64_t rows, int64_t columns, const double *values,
                                          int64_t k)
{
    spectral_clustering *result = NULL;
    assert_ok(spectral_mpi_cluster_points(ctx, comm, share_of_points(rows, columns, values), k,
                                          options, &result));
    return keep(result, spectral_clustering_free);
}

const spectral_clustering *cluster_edges(const edge_set *edges, int64_t k)
{
    spectral_clustering *result = NULL;
    assert_ok(try_edges(edges, k, &result));
    return keep(result, spectral_clustering_free);
}

const spectral_clustering *core_points(int64_t rows, int64_t columns, const double *values,
                                       int64_t k)
{
    spectral_clustering *result = NULL;
    assert_ok(
        spectral_cluster_points(ctx, dense_matrix(rows, columns, values), k, options, &result));
    return keep(result, spectral_clustering_free);
}

const spectral_clustering *core_edges(const edge_set *edges, int64_t k)
{
    spectral_graph *graph = NULL;
    spectral_clustering *result = NULL;
    assert_ok(spectral_graph_from_edges(ctx, edges->vertices, edges->count, SPECTRAL_INT32,
                                        edges->ends[0], edges->ends[0] + 1, 2, edges->weights, NULL,
                                        &graph));
    assert_ok(spectral_cluster_graph(ctx, keep(graph, spectral_graph_free), k, options, &result));
    return keep(result, spectral_clustering_free);
}

int32_t *all_labels(const spectral_clustering *result, int64_t rows)
{
    int32_t *labels = test_array(rows, sizeof *labels);
    assert_int_equal(spectral_clustering_rows(result), share_size(rows));
    memcpy(labels + share_start(rows, rank), spectral_clustering_labels(result),
           (size_t)share_size(rows) * sizeof *labels);
    MPI_Allreduce(MPI_IN_PLACE, labels, (int)rows, MPI_INT32_T, MPI_SUM, comm);
    int64_t *sizes = test_array(rows, sizeof *sizes);
    int64_t count = 0;
    for (int64_t row = 0; row < rows; row++) {
        assert_in_range(labels[row], 0, count);
        count += sizes[labels[row]]++ == 0;
    }
    assert_int_equal(spectral_clustering_count(result), count);
    assert_memory_equal(spectral_clustering_sizes(result), sizes, (size_t)count * sizeof *sizes);
    return labels;
}

int32_t *all_cut(const spectral_clustering *result, int64_t rows, int64_t k)
{
    int32_t *labels = test_array(rows, sizeof *labels);
    assert_ok(spectral_clustering_cut(ctx, result, k, labels + share_start(rows, rank)));
    MPI_Allreduce(MPI_IN_PLACE, labels, (int)rows, MPI_INT32_T, MPI_SUM, comm);
    return labels;
}

double agreement(const spectral_clustering *result, int64_t rows, const int32_t *labels)
{
    return adjusted_rand(rows, all_labels(result, rows), labels);
}

double number_noted(const spectral_clustering *result, const char *name)
{
    const spectral_notes *notes = spectral_clustering_notes(result);
    return spectral_notes_number(notes, spectral_notes_find(notes, name));
}

/* The argument, if any, is a pattern for the tests to run. */
int main(int argc, char **argv)
{
    /* A rank whose check fails must take the others with it. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
    if (rank > 0 && !freopen("/dev/null", "w", stdout))
        return 1;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    if (argc > 1 && !strcmp(argv[1], "stranded"))
        check_a_stranded_rank();
    check_points();
    check_graphs();
    check_classifiers();
    check_failures();
    check_hosts();
    MPI_Comm_free(&comm);
    MPI_Finalize();
    return failures;
}
