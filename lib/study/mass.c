#include "core/sort.h"
#include "data/matrix.h"

#include <spectral/baselines.h>

typedef struct column_copy {
    const spectral_matrix *vectors;
    int64_t column;
    double *sizes;
} column_copy;

static void copy_sizes(void *job, int64_t begin, int64_t end, int worker)
{
    const column_copy *work = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++)
        work->sizes[row] =
            fabs(real_at(row_values(work->vectors, row), work->vectors->type, work->column));
}

/* The sizes are in rising order, and become masses in units of the greatest. */
static void measure_masses(double *mass, int64_t n, double *largest, int64_t *half_count,
                           double *half_spread)
{
    double unit = mass[n - 1];
    double total = 0;
    for (int64_t i = 0; unit > 0 && i < n; i++) {
        mass[i] = mass[i] / unit * (mass[i] / unit);
        total += mass[i];
    }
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
    *largest = count ? 1 / total : 0;
    *half_count = count;
    *half_spread = count ? sqrt(squares / (double)count) : 0;
}

spectral_status spectral_eigenvectors_mass(spectral_context *ctx, const spectral_matrix *vectors,
                                           double *largest, int64_t *half_count,
                                           double *half_spread)
{
    spectral_status status = CHECK_POINTERS(ctx, vectors, largest, half_count, half_spread);
    if (!status)
        status = matrix_check_complete(ctx, vectors);
    if (status)
        return status;
    if (vectors->start)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the vectors must be a dense matrix");
    SCOPED pool scratch = scratch_open(ctx);
    int64_t n = vectors->rows;
    double *sizes = pool_array(&scratch, n, sizeof *sizes);
    if (!sizes)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t j = 0; j < vectors->columns; j++) {
        status = parallel_for(ctx, n, 5, copy_sizes, &(column_copy){vectors, j, sizes});
        if (!status)
            status = parallel_sort_double(ctx, sizes, n);
        if (status)
            return status;
        measure_masses(sizes, n, largest + j, half_count + j, half_spread + j);
    }
    return SPECTRAL_OK;
}
