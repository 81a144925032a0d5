/* Clusters a graph step by step: edges, Laplacian, eigenvectors, k-means. */
#include <spectral/spectral.h>

#include <stdio.h>

enum { EDGES = 14, CLUSTERS = 3 };

/* Three tight groups in a chain. */
static const int32_t PAIRS[EDGES][2] = {{0, 1}, {0, 2}, {1, 2}, {2, 3}, {3, 4}, {3, 5}, {3, 6},
                                        {4, 5}, {4, 6}, {5, 6}, {6, 7}, {7, 8}, {7, 9}, {8, 9}};

int main(void)
{
    spectral_context *ctx = NULL;
    spectral_graph *graph = NULL;
    spectral_laplacian *laplacian = NULL;
    spectral_eigenpairs *pairs = NULL;
    spectral_kmeans *kmeans = NULL;
    double cut = 0;

    int failed =
        spectral_context_create(&ctx) ||
        spectral_graph_from_edges(ctx, 0, EDGES, SPECTRAL_INT32, &PAIRS[0][0], &PAIRS[0][1], 2,
                                  NULL, NULL, &graph) ||
        spectral_laplacian_create(ctx, graph, NULL, &laplacian) ||
        spectral_eigenpairs_solve(ctx, spectral_laplacian_operator(laplacian), CLUSTERS, NULL,
                                  &pairs) ||
        spectral_kmeans_fit(ctx, spectral_eigenpairs_vectors(pairs), CLUSTERS, NULL, &kmeans) ||
        spectral_graph_score(ctx, graph, spectral_kmeans_labels(kmeans), SPECTRAL_CUT_NORMALIZED,
                             &cut);
    if (failed) {
        (void)fprintf(stderr, "%s\n", spectral_context_error(ctx));
    } else {
        for (int i = 0; i < CLUSTERS; i++)
            printf("eigenvalue %d: %.4f\n", i, spectral_eigenpairs_values(pairs)[i]);
        for (int i = 0; i < spectral_graph_vertices(graph); i++)
            printf("vertex %d: degree %g, cluster %d\n", i, spectral_graph_degrees(graph)[i],
                   spectral_kmeans_labels(kmeans)[i]);
        printf("normalized cut: %.4f\n", cut);
    }

    spectral_kmeans_free(kmeans);
    spectral_eigenpairs_free(pairs);
    spectral_laplacian_free(laplacian);
    spectral_graph_free(graph);
    spectral_context_free(ctx);
    return failed;
}
