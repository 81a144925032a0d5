/* A k-means whose centres are the caller's. */
#include "kmeans/kmeans.h"
#include "metrics/geometry.h"

static spectral_status copy_centers(spectral_context *ctx, const spectral_matrix *centers,
                                    bool spherical, spectral_matrix **out)
{
    OWNED spectral_matrix *dense = NULL;
    spectral_status status =
        matrix_allocate(ctx, centers->rows, centers->columns, SPECTRAL_FLOAT64, &dense);
    if (!status)
        status = spectral_matrix_read(ctx, centers, SPECTRAL_FLOAT64, dense->values);
    if (status)
        return status;
    dense->largest = centers->largest;
    dense->names = handle_hold(&dense->handle, centers->names);
    if (spherical)
        return matrix_unit_rows(ctx, dense, NULL, dense->rows, SPECTRAL_FLOAT64, out);
    *out = handle_retain(dense);
    return SPECTRAL_OK;
}

spectral_status spectral_kmeans_from_centers(spectral_context *ctx, const spectral_matrix *centers,
                                             const spectral_options *options, spectral_kmeans **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, centers);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *copy = NULL;
    OWNED spectral_kmeans *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    made->count = centers->rows;
    made->spherical = option_int(ctx, options, SPECTRAL_OPT_SPHERICAL);
    made->labels = pool_array(&made->handle.pool, made->count, sizeof *made->labels);
    made->masses = pool_array(&made->handle.pool, made->count, sizeof *made->masses);
    if (!made->labels || !made->masses)
        return SPECTRAL_ERR_MEMORY;
    status = matrix_check_complete(ctx, centers);
    if (!status)
        status = copy_centers(ctx, centers, made->spherical, &copy);
    if (status)
        return status;
    for (int32_t center = 0; center < made->count; center++) {
        made->labels[center] = center;
        made->masses[center] = row_weight(centers, center);
    }
    made->centers = handle_hold(&made->handle, copy);
    options_warn_unused(ctx, options, TOPIC(KMEANS));
    *out = handle_retain(made);
    return SPECTRAL_OK;
}
