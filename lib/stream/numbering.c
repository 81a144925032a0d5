/* Gives the clusters of a chunk the numbers of the earlier clusters that they match. */
#include "metrics/labels.h"
#include "stream/stream.h"

spectral_status gains_create(spectral_context *ctx, int64_t clusters, int64_t count,
                             spectral_matrix **out)
{
    spectral_status status = matrix_allocate(ctx, clusters, count, SPECTRAL_FLOAT64, out);
    if (!status)
        memset((*out)->values, 0, (size_t)(clusters * count) * sizeof(double));
    return status;
}

spectral_status number_clusters(spectral_context *ctx, const spectral_matrix *gains,
                                int32_t *numbers, int64_t *count)
{
    SCOPED pool scratch = scratch_open(ctx);
    bool *taken = pool_zeros(&scratch, MAX(gains->rows, gains->columns), sizeof *taken);
    spectral_status status = taken ? match_best(ctx, gains, numbers) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    for (int64_t cluster = 0; cluster < gains->rows; cluster++)
        if (numbers[cluster] >= 0)
            taken[numbers[cluster]] = true;
    for (int32_t cluster = 0, number = 0; cluster < gains->rows; cluster++) {
        for (; numbers[cluster] < 0; number++)
            numbers[cluster] = taken[number] ? -1 : number;
        *count = MAX(*count, numbers[cluster] + 1);
    }
    return SPECTRAL_OK;
}
