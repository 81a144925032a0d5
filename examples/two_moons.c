/* Clusters two interleaved half circles, which k-means cannot tell apart. */
#include <math.h>
#include <spectral/spectral.h>
#include <stdio.h>

enum { COUNT = 200 };

int main(void)
{
    double xy[COUNT][2];
    for (int i = 0; i < COUNT; i++) {
        double angle = 3.14159 * i / COUNT;
        xy[i][0] = i % 2 ? 1 - cos(angle) : cos(angle);
        xy[i][1] = i % 2 ? 0.5 - sin(angle) : sin(angle);
    }

    spectral_context *ctx = NULL;
    spectral_matrix *points = NULL;
    spectral_clustering *result = NULL;
    if (spectral_context_create(&ctx))
        return 1;
    int failed = spectral_matrix_create(ctx, COUNT, 2, SPECTRAL_FLOAT64, xy, &points) ||
                 spectral_cluster_points(ctx, points, 2, NULL, &result);
    if (failed)
        fprintf(stderr, "%s\n", spectral_context_error(ctx));
    for (int i = 0; !failed && i < COUNT; i++)
        printf("%.3f,%.3f,%d\n", xy[i][0], xy[i][1], spectral_clustering_labels(result)[i]);

    spectral_clustering_free(result);
    spectral_matrix_free(points);
    spectral_context_free(ctx);
    return failed;
}
