/* Every rank makes the same whole input, hands in its share, and checks its part of the result. */
#ifndef TESTS_MPI_SHARES_H
#define TESTS_MPI_SHARES_H

#include "support/support.h"

#include <spectral/mpi.h>

/* The world's ranks in reverse, so that nothing can count on MPI_COMM_WORLD. */
extern MPI_Comm comm;
extern int rank, ranks;

/* While this is set, rank 0 has no share, unless it is alone. */
extern bool first_is_idle;
int64_t share_start(int64_t count, int of_rank);
int64_t share_size(int64_t count);

typedef struct edge_set {
    int64_t vertices, count;
    int32_t (*ends)[2];
    double *weights; /* NULL for none */
} edge_set;

edge_set open_edges(int64_t vertices, int64_t room, bool weighted);
void add_edge(edge_set *edges, int64_t a, int64_t b, double weight);
/* Vertex i is in the community i % groups. */
edge_set planted_edges(int64_t vertices, int64_t groups, int64_t count, double mixing);

spectral_matrix *share_of_points(int64_t rows, int64_t columns, const double *values);
spectral_status try_edges(const edge_set *edges, int64_t k, spectral_clustering **out);

/* These keep their results. */
const spectral_clustering *cluster_points(int64_t rows, int64_t columns, const double *values,
                                          int64_t k);
const spectral_clustering *cluster_edges(const edge_set *edges, int64_t k);
const spectral_clustering *core_points(int64_t rows, int64_t columns, const double *values,
                                       int64_t k);
const spectral_clustering *core_edges(const edge_set *edges, int64_t k);

/* The labels of all ranks, after a check of their numbering and of the clusters' sizes. */
int32_t *all_labels(const spectral_clustering *result, int64_t rows);
/* The same for a cut of the hierarchy. */
int32_t *all_cut(const spectral_clustering *result, int64_t rows, int64_t k);
double agreement(const spectral_clustering *result, int64_t rows, const int32_t *labels);
double number_noted(const spectral_clustering *result, const char *name);

#define RUN_CASES(...)                                         \
    do {                                                       \
        const struct CMUnitTest tests[] = {__VA_ARGS__};       \
        failures += cmocka_run_group_tests(tests, NULL, NULL); \
    } while (0)
extern int failures;
void check_points(void);
void check_graphs(void);
void check_classifiers(void);
void check_failures(void);
void check_a_stranded_rank(void);
void check_hosts(void);

#endif
