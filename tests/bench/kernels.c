/* Times each hot kernel on one core, as a share of that core's measured peak.
 * The kernels are not public, so this program links the library's objects. */
#include "bench.h"

#include "kernels/gemm.h"
#include "kernels/reduction.h"
#include "kernels/scan.h"
#include "kernels/screen.h"
#include "kernels/simd.h"
#include "kernels/sparse_product.h"
#include "kernels/strips.h"
#include "kernels/tile.h"

enum {
    SIDE = 256,      /* of the operands that stay in the cache */
    DIMENSIONS = 16, /* of points, and the width of a block in float */
    VERTICES = 1 << 22,
    DEGREE = 16,
    ENTRIES = VERTICES * DEGREE,
    CHAINS = VECTOR_REGISTERS * 3 / 4,
    STEPS = 100000
};

typedef struct operands {
    spectral_context *ctx;
    void *a, *b, *c; /* each of ENTRIES floats, far beyond the caches */
    int64_t *start;
    int32_t *near, *scattered; /* the columns of a mesh and of a random graph */
} operands;

/* Each returns two operations for each multiply-add that it did, or the bytes that it had to move.
 */
typedef double trial(const operands *with);

static double peak_arithmetic(const operands *with)
{
    const floats factor = load_floats(with->a);
    floats chain[CHAINS];
    memcpy(chain, with->b, sizeof chain);
    for (int step = 0; step < STEPS; step++) {
        UNROLL
        for (int i = 0; i < CHAINS; i++)
            chain[i] = chain[i] * factor + factor;
    }
    memcpy(with->c, chain, sizeof chain);
    return 2.0 * STEPS * (double)sizeof chain / (double)sizeof(float);
}

static double peak_bandwidth(const operands *with)
{
    const float *a = with->a;
    const float *b = with->b;
    floats sums[2] = {0};
    for (int64_t i = 0; i < ENTRIES; i += FLOAT_LANES) {
        sums[0] += load_floats(a + i);
        sums[1] += load_floats(b + i);
    }
    memcpy(with->c, sums, sizeof sums);
    return 2.0 * ENTRIES * sizeof *a;
}

static double multiply(const operands *with, spectral_type type)
{
    gemm_serial(with->ctx, &(gemm){type, GEMM_NN, SIDE, SIDE, SIDE, 1, with->a, SIDE, with->b, SIDE,
                                   0, with->c, SIDE});
    return 2.0 * SIDE * SIDE * SIDE;
}

static double multiply_floats(const operands *with)
{
    return multiply(with, SPECTRAL_FLOAT32);
}

static double multiply_doubles(const operands *with)
{
    return multiply(with, SPECTRAL_FLOAT64);
}

static double screen_neighbors(const operands *with)
{
    const float *rows[SIDE];
    for (int64_t i = 0; i < SIDE; i++)
        rows[i] = (const float *)with->a + i * SIDE;
    screen_kernels_for(with->ctx)->score(&(panels){with->b, with->a, SIDE}, 0, SIDE, rows, SIDE,
                                         with->c);
    return 2.0 * SIDE * SIDE * SIDE;
}

static double rank_centers(const operands *with)
{
    tile_functions_for(with->ctx, SPECTRAL_FLOAT32)
        ->rank(with->a, DIMENSIONS, with->b, NULL, SIDE, with->c);
    return 2.0 * TILE_ROWS * DIMENSIONS * SIDE;
}

static const strip_place WHOLE_STRIP = {0, STRIP_ROWS, STRIP_COLUMNS, STRIP_COLUMNS};

static double weigh_strip(const operands *with)
{
    const packed_points points = {DIMENSIONS, with->a, with->b, .least_exponent = -100};
    strip_kernels_for(with->ctx)->of_float.weigh_strip(&points, WHOLE_STRIP, with->c);
    return 2.0 * STRIP_ROWS * STRIP_COLUMNS * DIMENSIONS;
}

static double multiply_strip(const operands *with)
{
    strip_kernels_for(with->ctx)->of_float.multiply_strip(with->a, WHOLE_STRIP, DIMENSIONS, with->b,
                                                          with->c);
    return 4.0 * STRIP_ROWS * STRIP_COLUMNS * DIMENSIONS;
}

/* A reflector of zeros costs the same, and leaves the band fit for the next call. */
static double chase_bulge(const operands *with)
{
    const double reflector[BAND] = {0};
    double next[BAND];
    reduction_kernels_for(with->ctx)->chase_bulge(with->c, reflector, next);
    return 12.0 * BAND * BAND;
}

static double scan(const operands *with)
{
    scan_kernels_for(with->ctx)->largest[SPECTRAL_FLOAT32](with->a, ENTRIES);
    return (double)ENTRIES * sizeof(float);
}

/* Each entry has a column and a weight, and each vertex a start and a row of the result. */
static double multiply_sparse(const operands *with, const int32_t *columns, double rows_fetched)
{
    const sparse_step step = {SPARSE_MULTIPLY,  VERTICES,   with->start, columns, with->a,
                              SPECTRAL_FLOAT32, DIMENSIONS, with->b,     with->c, .prefetch = true};
    sparse_kernels_for(with->ctx)->step_float(&step, 0, VERTICES);
    return 8.0 * ENTRIES + (8.0 + 64) * VERTICES + 64 * rows_fetched;
}

static double multiply_mesh(const operands *with)
{
    return multiply_sparse(with, with->near, VERTICES);
}

static double multiply_network(const operands *with)
{
    return multiply_sparse(with, with->scattered, ENTRIES);
}

typedef enum limit { IN_FLOAT, IN_DOUBLE, IN_BYTES } limit;

static const struct kernel {
    const char *name;
    const char *serves;
    trial *run;
    limit bound;
} KERNELS[] = {
    {"peak: multiply-adds in registers, float", "", peak_arithmetic, IN_FLOAT},
    {"peak: reading memory in order", "", peak_bandwidth, IN_BYTES},
    {"matrix product, float", "block solvers", multiply_floats, IN_FLOAT},
    {"matrix product, double", "spectrum", multiply_doubles, IN_DOUBLE},
    {"bulge chase, double", "spectrum", chase_bulge, IN_DOUBLE},
    {"neighbour scores", "images", screen_neighbors, IN_FLOAT},
    {"nearest centre", "kmeans", rank_centers, IN_FLOAT},
    {"Gaussian weights", "dense", weigh_strip, IN_FLOAT},
    {"symmetric strip times block", "dense", multiply_strip, IN_FLOAT},
    {"sparse product, neighbours nearby", "plane", multiply_mesh, IN_BYTES},
    {"sparse product, neighbours anywhere", "network", multiply_network, IN_BYTES},
    {"scan for NaN", "all input", scan, IN_BYTES},
};

/* Billions a second, in the best of several batches. */
static double best_rate(trial *run, const operands *with)
{
    double best = 0;
    for (int batch = 0; batch < 5; batch++) {
        const double start = seconds();
        double done = 0;
        while (seconds() - start < 0.02)
            for (double goal = done + 1e7; done < goal;)
                done += run(with);
        best = MAX(best, 1e-9 * done / (seconds() - start));
    }
    return best;
}

int main(void)
{
    operands with = {.a = zeros(ENTRIES, sizeof(float)),
                     .b = zeros(ENTRIES, sizeof(float)),
                     .c = zeros(ENTRIES, sizeof(float)),
                     .start = zeros(VERTICES + 1, sizeof(int64_t)),
                     .near = zeros(ENTRIES, sizeof(int32_t)),
                     .scattered = zeros(ENTRIES, sizeof(int32_t))};
    must(NULL, spectral_context_create(&with.ctx));
    for (int64_t e = 0; e < ENTRIES; e++) {
        ((float *)with.a)[e] = ((float *)with.b)[e] = (float)(0.5 + drand48() / 4);
        with.start[e / DEGREE + 1] = e + 1;
        with.near[e] = (int32_t)((e / DEGREE + lrand48() % 256) % VERTICES);
        with.scattered[e] = (int32_t)(lrand48() % VERTICES);
    }

    double rates[sizeof KERNELS / sizeof *KERNELS];
    puts("Kernel\tServes\tRate\tShare of the peak");
    for (size_t i = 0; i < sizeof KERNELS / sizeof *KERNELS; i++) {
        const struct kernel *kernel = &KERNELS[i];
        rates[i] = best_rate(kernel->run, &with);
        double peak =
            kernel->bound == IN_BYTES ? rates[1] : rates[0] / (kernel->bound == IN_DOUBLE ? 2 : 1);
        printf("%s\t%s\t%.0f %s\t%.0f%%\n", kernel->name, kernel->serves, rates[i],
               kernel->bound == IN_BYTES ? "GB/s" : "GFLOP/s", 100 * rates[i] / peak);
    }
    spectral_context_free(with.ctx);
    free(with.a), free(with.b), free(with.c);
    free(with.start), free(with.near), free(with.scattered);
    return 0;
}
