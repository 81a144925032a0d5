#include "stream/sample.h"

#include "core/sort.h"

/* A cluster keeps this many rows, unless the minima together would pass this share of the sample.
 */
enum { ROWS_FOR_A_CLUSTER = 200 };
static const double MOST_RESERVED_SHARE = 0.125;

spectral_status sample_choose(spectral_context *ctx, const spectral_clustering *clustering,
                              const double *keys, int64_t count, int32_t *chosen)
{
    SCOPED pool scratch = scratch_open(ctx);
    const int64_t rows = spectral_clustering_rows(clustering);
    const int64_t clusters = spectral_clustering_count(clustering);
    const int32_t *labels = spectral_clustering_labels(clustering);
    ranked *order = pool_array(&scratch, rows, sizeof *order);
    bool *taken = pool_zeros(&scratch, rows, sizeof *taken);
    int64_t *seen = pool_zeros(&scratch, clusters, sizeof *seen);
    if (!order || !taken || !seen)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < rows; row++)
        order[row] = (ranked){keys[row], row};
    spectral_status status = parallel_sort_ranked(ctx, order, rows);
    if (status)
        return status;

    const int64_t minimum =
        MIN(ROWS_FOR_A_CLUSTER, (int64_t)(MOST_RESERVED_SHARE * (double)count) / clusters);
    int64_t left = count;
    for (int64_t place = 0; place < rows; place++) {
        int64_t row = order[place].index;
        taken[row] = seen[labels[row]]++ < minimum;
        left -= taken[row];
    }
    for (int64_t place = 0; left > 0; place++) {
        left -= !taken[order[place].index];
        taken[order[place].index] = true;
    }
    for (int32_t row = 0; row < rows; row++)
        if (taken[row])
            *chosen++ = row;
    return SPECTRAL_OK;
}
