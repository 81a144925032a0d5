#include "core/sort.h"
#include "data/matrix.h"

#include <spectral/baselines.h>

typedef struct mass_job {
    const spectral_matrix *vectors;
    double *masses; /* a column's worth for each worker */
    double *largest;
    int64_t *half_count;
    double *half_spread;
} mass_job;

/* Leaves the masses in rising order, in units of the greatest, and returns their sum. */
static double sort_masses(const spectral_matrix *vectors, int64_t column, double *mass)
{
    int64_t n = vectors->rows;
    for (int64_t row = 0; row < n; row++)
        mass[row] = fabs(real_at(row_values(vectors, row), vectors->type, column));
    sort_double(mass, n);
    double unit = mass[n - 1];
    double total = 0;
    for (int64_t i = 0; unit > 0 && i < n; i++) {
        mass[i] = mass[i] / unit * (mass[i] / unit);
        total += mass[i];
    }
    return total;
}

static void measure_range(void *job, int64_t begin, int64_t end, int worker)
{
    const mass_job *work = job;
    int64_t n = work->vectors->rows;
    double *mass = work->masses + worker * n;
    for (int64_t column = begin; column < end; column++) {
        double total = sort_masses(work->vectors, column, mass);
        /* Rounding must not decide whether half of some equal elements are enough. */
        double half = total / 2 * (1 - 1e-9);
        double held = 0;
        int64_t count = 0;
        while (count < n && held < half)
            held += mass[n - ++count];
        double squares = 0;
        for (int64_t i = n - count; i < n; i++) {
            double excess = mass[i] * (double)count / held - 1;
            squares += excess * excess;
        }
        work->largest[column] = count ? 1 / total : 0;
        work->half_count[column] = count;
        work->half_spread[column] = count ? sqrt(squares / (double)count) : 0;
    }
}

spectral_status spectral_eigenvectors_mass(spectral_context *ctx, const spectral_matrix *vectors,
                                           double *largest, int64_t *half_count,
                                           double *half_spread)
{
    spectral_status status = CHECK_POINTERS(ctx, vectors, largest, half_count, half_spread);
    if (status || (status = matrix_check_complete(ctx, vectors)))
        return status;
    if (vectors->start)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the vectors must be a dense matrix");
    SCOPED pool scratch = scratch_open(ctx);
    mass_job work = {vectors,
                     pool_array(&scratch, parallel_workers(ctx) * vectors->rows, sizeof(double)),
                     largest, half_count, half_spread};
    if (!work.masses)
        return SPECTRAL_ERR_MEMORY;
    return parallel_for(ctx, vectors->columns, 50 * (double)vectors->rows, measure_range, &work);
}
