/* Clusters a network step by step: edges, largest component, Laplacian, eigenvectors, k-means.
 *
 *     graph_steps                  three small groups in a chain
 *     graph_steps K < edges.txt    pairs of vertex numbers
 *
 * Each step guards against a trap of real networks, which spectral_cluster_graph() avoids too. */
#include <spectral/spectral.h>

#include <stdio.h>
#include <stdlib.h>

enum { CHAIN_EDGES = 14, CHAIN_GROUPS = 3, MOST_EDGES = 1 << 20 };

static int32_t edges[MOST_EDGES][2];
static const int32_t CHAIN[CHAIN_EDGES][2] = {{0, 1}, {0, 2}, {1, 2}, {2, 3}, {3, 4},
                                              {3, 5}, {3, 6}, {4, 5}, {4, 6}, {5, 6},
                                              {6, 7}, {7, 8}, {7, 9}, {8, 9}};

/* Returns -1 if a line is no pair of numbers, or if there are too many. */
static int64_t read_edges(void)
{
    char line[256];
    int64_t count = 0;
    for (; fgets(line, sizeof line, stdin); count++) {
        char *at = line;
        for (int side = 0; side < 2; side++) {
            char *end = NULL;
            long vertex = strtol(at, &end, 10);
            if (count == MOST_EDGES || end == at || vertex < 0 || vertex >= INT32_MAX)
                return -1;
            edges[count][side] = (int32_t)vertex;
            at = end;
        }
    }
    return count;
}

/* Every component has the eigenvalue 0, so small ones would take all the lowest eigenvectors.
 * `members` has room for all vertices, and starts as zeros. */
static int64_t list_largest_component(const spectral_graph *graph, int32_t *members)
{
    const int32_t *component = spectral_graph_components(graph);
    int32_t *sizes = members; /* they are done with before the list begins */
    int32_t largest = 0;
    for (int32_t vertex = 0; vertex < spectral_graph_vertices(graph); vertex++)
        if (++sizes[component[vertex]] > sizes[largest])
            largest = component[vertex];
    int64_t count = 0;
    for (int32_t vertex = 0; vertex < spectral_graph_vertices(graph); vertex++)
        if (component[vertex] == largest)
            members[count++] = vertex;
    return count;
}

/* Without regularization, dangling trees would take the eigenvectors. */
static spectral_status embed(spectral_context *ctx, const spectral_graph *graph, int64_t k,
                             spectral_eigenpairs **out)
{
    spectral_options *options = NULL;
    spectral_laplacian *laplacian = NULL;
    spectral_status status = spectral_options_create(ctx, &options);
    if (!status)
        status = spectral_options_parse(ctx, options, "laplacian", "regularized");
    if (!status)
        status = spectral_laplacian_create(ctx, graph, options, &laplacian);
    if (!status)
        status =
            spectral_eigenpairs_solve(ctx, spectral_laplacian_operator(laplacian), k, NULL, out);
    spectral_laplacian_free(laplacian);
    spectral_options_free(options);
    return status;
}

/* A row's length reflects the vertex's degree, and only its direction the cluster. */
static spectral_status group_directions(spectral_context *ctx, const spectral_matrix *rows,
                                        int64_t k, spectral_kmeans **out)
{
    spectral_options *options = NULL;
    spectral_status status = spectral_options_create(ctx, &options);
    if (!status)
        status = spectral_options_set_int(ctx, options, SPECTRAL_OPT_SPHERICAL, 1);
    if (!status)
        status = spectral_kmeans_fit(ctx, rows, k, options, out);
    spectral_options_free(options);
    return status;
}

static spectral_status print_clusters(spectral_context *ctx, const spectral_graph *graph,
                                      int32_t *members, int64_t k)
{
    spectral_graph *core = NULL;
    spectral_eigenpairs *pairs = NULL;
    spectral_kmeans *kmeans = NULL;
    double cut = 0;
    int64_t count = list_largest_component(graph, members);
    spectral_status status = spectral_graph_subgraph(ctx, graph, count, members, &core);
    if (!status)
        status = embed(ctx, core, k, &pairs);
    if (!status)
        status = group_directions(ctx, spectral_eigenpairs_vectors(pairs), k, &kmeans);
    if (!status)
        status = spectral_graph_score(ctx, core, spectral_kmeans_labels(kmeans),
                                      SPECTRAL_CUT_NORMALIZED, &cut);
    if (!status) {
        for (int i = 0; i < k; i++)
            printf("eigenvalue %d: %.4f\n", i, spectral_eigenpairs_values(pairs)[i]);
        for (int i = 0; i < count; i++)
            printf("vertex %d: degree %g, cluster %d\n", members[i],
                   spectral_graph_degrees(core)[i], spectral_kmeans_labels(kmeans)[i]);
        printf("normalized cut: %.4f\n", cut);
    }
    spectral_kmeans_free(kmeans);
    spectral_eigenpairs_free(pairs);
    spectral_graph_free(core);
    return status;
}

int main(int argc, char **argv)
{
    const int32_t *ends = argc > 1 ? edges[0] : CHAIN[0];
    int64_t count = argc > 1 ? read_edges() : CHAIN_EDGES;
    int64_t k = argc > 1 ? strtol(argv[1], NULL, 10) : CHAIN_GROUPS;
    if (count < 1) {
        (void)fprintf(stderr, "give from 1 to %d lines of two vertex numbers\n", MOST_EDGES);
        return 1;
    }

    spectral_context *ctx = NULL;
    spectral_graph *graph = NULL;
    int32_t *members = NULL;
    spectral_status status = spectral_context_create(&ctx);
    if (!status)
        status = spectral_graph_from_edges(ctx, 0, count, SPECTRAL_INT32, ends, ends + 1, 2, NULL,
                                           NULL, &graph);
    if (!status)
        members = calloc((size_t)spectral_graph_vertices(graph), sizeof *members);
    if (members)
        status = print_clusters(ctx, graph, members, k);
    int failed = status || !members;
    if (failed)
        (void)fprintf(stderr, "%s\n", status ? spectral_context_error(ctx) : "out of memory");

    free(members);
    spectral_graph_free(graph);
    spectral_context_free(ctx);
    return failed;
}
