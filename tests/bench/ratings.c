/* Times a sweep of alternating least squares beside a textbook one on the system's BLAS and LAPACK.
 */
#include "bench.h"

#include <math.h>

void dsyrk_(const char *triangle, const char *transpose, const int *n, const int *depth,
            const double *alpha, const double *a, const int *a_stride, const double *beta,
            double *c, const int *c_stride, size_t, size_t);
void dgemv_(const char *transpose, const int *rows, const int *columns, const double *alpha,
            const double *a, const int *a_stride, const double *x, const int *x_step,
            const double *beta, double *y, const int *y_step, size_t);
void dposv_(const char *triangle, const int *n, const int *sides, double *a, const int *a_stride,
            double *b, const int *b_stride, int *info, size_t);

enum { SWEEPS = 3 };
static const double PENALTY = 10;

typedef struct problem {
    int64_t count;
    int64_t sizes[2];
    int rank;
    int32_t *numbers[2];
    double *values;
} problem;

/* Users rate equally often. A user's items are spread evenly over a skewed popularity, and differ.
 */
static void draw(problem *data)
{
    const int64_t each = data->count / data->sizes[0];
    const double slack = (double)(data->sizes[1] - each);
    data->count = each * data->sizes[0];
    for (int64_t e = 0; e < data->count; e++) {
        const int64_t user = e / each;
        const double place = ((double)(e % each) + drand48()) / (double)each;
        const int64_t item = e % each + (int64_t)(slack * pow(place, 3));
        data->numbers[0][e] = (int32_t)user;
        data->numbers[1][e] = (int32_t)item;
        data->values[e] = 3 + sin((double)user) * cos((double)item) + drand48();
    }
}

/* For each row: gather the other side's factors and a 1 for the bias, dsyrk, dgemv and dposv. */
static double textbook_side(const problem *data, int side, double *own, const double *other)
{
    const int size = data->rank + 1;
    const int one = 1;
    int64_t *end = zeros(data->sizes[side] + 1, sizeof *end);
    int32_t *partners = zeros(data->count, sizeof *partners);
    double *values = zeros(data->count, sizeof *values);
    for (int64_t e = 0; e < data->count; e++)
        end[data->numbers[side][e] + 1]++;
    for (int64_t row = 0; row < data->sizes[side]; row++)
        end[row + 1] += end[row];
    for (int64_t e = 0; e < data->count; e++) {
        int64_t place = end[data->numbers[side][e]]++;
        partners[place] = data->numbers[!side][e];
        values[place] = data->values[e];
    }
    double *x = zeros(data->sizes[!side] * size, sizeof *x);
    double *gram = zeros(size * size, sizeof *gram);

    const double start = seconds();
    for (int64_t row = 0, first = 0; row < data->sizes[side]; first = end[row++]) {
        const int count = (int)(end[row] - first);
        for (int e = 0; e < count; e++) {
            memcpy(x + e * size, other + partners[first + e] * size, size * sizeof *x);
            values[first + e] -= x[e * size + size - 1];
            x[e * size + size - 1] = 1;
        }
        const double unit = 1, zero = 0;
        dsyrk_("L", "N", &size, &count, &unit, x, &size, &zero, gram, &size, 1, 1);
        dgemv_("N", &size, &count, &unit, x, &size, values + first, &one, &zero, own + row * size,
               &one, 1);
        for (int k = 0; k < size; k++)
            gram[k * size + k] += PENALTY;
        int info = 0;
        dposv_("L", &size, &one, gram, &size, own + row * size, &size, &info, 1);
    }
    const double taken = seconds() - start;
    free(end), free(partners), free(values), free(x), free(gram);
    return taken;
}

static double textbook_sweep(const problem *data)
{
    double *users = zeros(data->sizes[0] * (data->rank + 1), sizeof *users);
    double *items = zeros(data->sizes[1] * (data->rank + 1), sizeof *items);
    for (int64_t i = 0; i < data->sizes[1] * (data->rank + 1); i++)
        items[i] = drand48() - 0.5;
    double taken = textbook_side(data, 0, users, items);
    taken += textbook_side(data, 1, items, users);
    free(users), free(items);
    return taken;
}

static void time_library(spectral_context *ctx, const problem *data)
{
    spectral_options *options = NULL;
    spectral_ratings *ratings = NULL;
    must(ctx, spectral_options_create(ctx, &options));
    must(ctx, spectral_options_set_int(ctx, options, SPECTRAL_OPT_RANK, data->rank));
    must(ctx, spectral_options_set_real(ctx, options, SPECTRAL_OPT_LAMBDA, PENALTY));
    must(ctx, spectral_options_set_real(ctx, options, SPECTRAL_OPT_BIAS_PENALTY, PENALTY));
    must(ctx, spectral_options_set_int(ctx, options, SPECTRAL_OPT_SWEEPS, SWEEPS));
    must(ctx, spectral_ratings_create(ctx, data->count, data->numbers[0], data->numbers[1],
                                      data->values, NULL, NULL, &ratings));
    for (int threads = 2; threads > 0; threads--) {
        spectral_completion *model = NULL;
        must(ctx, spectral_context_set_threads(ctx, threads));
        const double start = seconds();
        must(ctx, spectral_completion_fit(ctx, ratings, options, &model));
        printf("libspectral\t%d\t%.3f\n", threads, (seconds() - start) / SWEEPS);
        spectral_completion_free(model);
    }
    spectral_ratings_free(ratings);
    spectral_options_free(options);
}

int main(void)
{
    problem data = {10000000, {100000, 20000}, .rank = 32};
    data.numbers[0] = zeros(data.count, sizeof(int32_t));
    data.numbers[1] = zeros(data.count, sizeof(int32_t));
    data.values = zeros(data.count, sizeof(double));
    draw(&data);
    spectral_context *ctx = NULL;
    must(NULL, spectral_context_create(&ctx));
    puts("10,000,000 ratings at rank 32\tThreads\tSeconds a sweep");
    time_library(ctx, &data);
    printf("`dsyrk` and `dposv` for each row\t1\t%.3f\n", textbook_sweep(&data));
    spectral_context_free(ctx);
    free(data.numbers[0]), free(data.numbers[1]), free(data.values);
    return 0;
}
