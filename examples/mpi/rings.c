/* Each rank makes its own points on two rings, and all cluster them together.
 *
 *     mpicc rings.c $(pkg-config --cflags --libs spectral-mpi) -lm && mpirun -n 4 ./a.out */
#include <math.h>
#include <spectral/mpi.h>
#include <stdio.h>

enum { OWN_POINTS = 2000 };

int main(int argc, char **argv)
{
    static double points[OWN_POINTS][2];
    int rank = 0;
    int ranks = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int i = 0; i < OWN_POINTS; i++) {
        double angle = 2 * acos(-1) * (i + (double)rank / ranks) / OWN_POINTS;
        points[i][0] = (1 + i % 2) * cos(angle);
        points[i][1] = (1 + i % 2) * sin(angle);
    }

    spectral_context *ctx = NULL;
    spectral_matrix *matrix = NULL;
    spectral_clustering *result = NULL;
    if (spectral_context_create(&ctx) ||
        spectral_matrix_view(ctx, OWN_POINTS, 2, SPECTRAL_FLOAT64, points, 2, 1, &matrix))
        MPI_Abort(MPI_COMM_WORLD, 1); /* The other ranks cannot know of this. */
    spectral_status status =
        spectral_mpi_cluster_points(ctx, MPI_COMM_WORLD, matrix, 2, NULL, &result);
    if (rank == 0 && status)
        (void)fprintf(stderr, "%s\n", spectral_context_error(ctx));
    for (int64_t c = 0; rank == 0 && !status && c < spectral_clustering_count(result); c++)
        printf("cluster %d has %d points\n", (int)c, (int)spectral_clustering_sizes(result)[c]);

    spectral_clustering_free(result);
    spectral_matrix_free(matrix);
    spectral_context_free(ctx);
    MPI_Finalize();
    return status != SPECTRAL_OK;
}
