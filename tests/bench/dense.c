/* Times the dense eigen-solver beside LAPACK's drivers, on random matrices of the given sizes.
 * Set OMP_NUM_THREADS and OPENBLAS_NUM_THREADS alike. Both solvers are internal, so this program
 * links the library's objects. Its figures belong in docs/measurements/methods.md. */
#include "bench.h"

#include "core/numbers.h"
#include "core/random.h"
#include "eigen/dense.h"

typedef struct problem {
    spectral_context *ctx;
    int64_t n;
    double *matrix, *copy, *values, *vectors;
} problem;

/* The best of as many runs as fit in a third of a second, and of two at least. */
static double best_seconds(const problem *given, int64_t pairs, bool by_lapack)
{
    const int64_t n = given->n;
    double best = INFINITY;
    double first = seconds();
    for (int run = 0; run < 2 || seconds() < first + 0.3; run++) {
        memcpy(given->copy, given->matrix, (size_t)(n * n) * sizeof(double));
        double *vectors = pairs ? given->vectors : NULL;
        double start = seconds();
        must(given->ctx,
             by_lapack ? dense_lapack(given->ctx, given->copy, n, pairs ? pairs : n, given->values,
                                      vectors, n)
             : pairs
                 ? dense_eigenpairs(given->ctx, given->copy, n, n, pairs, given->values, vectors, n)
                 : dense_eigenvalues(given->ctx, given->copy, n, n, n, given->values));
        best = fmin(best, seconds() - start);
    }
    return best;
}

static void compare(spectral_context *ctx, int64_t n)
{
    problem given = {ctx, n, zeros(n * n, 8), zeros(n * n, 8), zeros(n, 8), zeros(n * n, 8)};
    random_stream stream = random_open(0, 0);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j <= i; j++)
            given.matrix[i * n + j] = given.matrix[j * n + i] = random_uniform(&stream) - 0.5;
    const int64_t pairs[] = {0, MIN(10, n), n};
    for (int i = 0; i < 3; i++) {
        double ours = best_seconds(&given, pairs[i], false);
        double theirs = best_seconds(&given, pairs[i], true);
        printf("%d\t%d\t%.3f\t%.3f\t%.2f\n", (int)n, (int)pairs[i], 1e3 * ours, 1e3 * theirs,
               theirs / ours);
    }
    free(given.matrix);
    free(given.copy);
    free(given.values);
    free(given.vectors);
}

int main(int count, char **sizes)
{
    spectral_context *ctx = NULL;
    must(NULL, spectral_context_create(&ctx));
    puts("rows\tvectors\tdense, ms\tLAPACK, ms\tratio");
    for (int i = 1; i < count; i++)
        compare(ctx, MAX(strtol(sizes[i], NULL, 10), 1));
    spectral_context_free(ctx);
    return 0;
}
