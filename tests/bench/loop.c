/* Times small clusterings in a loop. CPU time above wall time would mean that threads started. */
#include "bench.h"

enum { ROWS = 300, SAMPLES = 20, ROUNDS = 25 };

static const struct workload {
    const char *name;
    spectral_shape shape;
    int64_t columns, groups, asked;
} WORKLOADS[] = {
    {"2 moons", SPECTRAL_SHAPE_MOONS, 2, 2, 2},
    {"3 rings", SPECTRAL_SHAPE_RINGS, 2, 3, 3},
    {"8 blobs in 20 dimensions", SPECTRAL_SHAPE_BLOBS, 20, 8, 8},
    {"4 moons, k chosen", SPECTRAL_SHAPE_MOONS, 2, 4, SPECTRAL_AUTO},
};

/* The noise makes the groups touch, so that there are eigenvectors to find. */
static spectral_matrix *sample(spectral_context *ctx, const struct workload *work, int seed)
{
    spectral_options *options = NULL;
    spectral_matrix *points = NULL;
    must(ctx, spectral_options_create(ctx, &options));
    must(ctx, spectral_options_set_int(ctx, options, SPECTRAL_OPT_SEED, seed));
    must(ctx, spectral_options_set_real(ctx, options, SPECTRAL_OPT_NOISE, 0.15));
    must(ctx, spectral_generate_points(ctx, work->shape, ROWS, work->columns, work->groups, options,
                                       &points));
    spectral_options_free(options);
    return points;
}

static void time_workload(spectral_context *ctx, const struct workload *work)
{
    spectral_matrix *points[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        points[i] = sample(ctx, work, i);
    double wall = -seconds();
    double cpu = -seconds_of(CLOCK_PROCESS_CPUTIME_ID);
    for (int call = 0; call < SAMPLES * ROUNDS; call++) {
        spectral_clustering *result = NULL;
        must(ctx, spectral_cluster_points(ctx, points[call % SAMPLES], work->asked, NULL, &result));
        spectral_clustering_free(result);
    }
    wall += seconds();
    cpu += seconds_of(CLOCK_PROCESS_CPUTIME_ID);
    printf("%s\t%.2f\t%.2f\n", work->name, 1e3 * wall / (SAMPLES * ROUNDS),
           1e3 * cpu / (SAMPLES * ROUNDS));
    for (int i = 0; i < SAMPLES; i++)
        spectral_matrix_free(points[i]);
}

int main(void)
{
    spectral_context *ctx = NULL;
    must(NULL, spectral_context_create(&ctx));
    printf("%d points\tWall ms a call\tCPU ms a call\n", ROWS);
    for (size_t i = 0; i < sizeof WORKLOADS / sizeof *WORKLOADS; i++)
        time_workload(ctx, &WORKLOADS[i]);
    spectral_context_free(ctx);
    return 0;
}
