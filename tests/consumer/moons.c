/* A user's program: it must tell two moons apart. */
#include <spectral/spectral.h>

#include <math.h>
#include <stdio.h>

enum { POINTS = 400 };

int main(void)
{
    double points[POINTS][2];
    for (int i = 0; i < POINTS; i++) {
        double angle = 3.14159 * i / POINTS;
        points[i][0] = i % 2 ? 1 - cos(angle) : cos(angle);
        points[i][1] = i % 2 ? 0.5 - sin(angle) : sin(angle);
    }

    spectral_context *ctx = NULL;
    spectral_matrix *data = NULL;
    spectral_clustering *result = NULL;
    int failed = spectral_context_create(&ctx) ||
                 spectral_matrix_create(ctx, POINTS, 2, SPECTRAL_FLOAT64, points, &data) ||
                 spectral_cluster_points(ctx, data, 2, NULL, &result);
    int right = 0;
    for (int i = 0; !failed && i < POINTS; i++)
        right += spectral_clustering_labels(result)[i] == i % 2;
    printf("%d of %d points are right. %s\n", right, POINTS, spectral_context_error(ctx));

    spectral_clustering_free(result);
    spectral_matrix_free(data);
    spectral_context_free(ctx);
    return right != POINTS;
}
