#include "features/map.h"

#include "features/counts.h"
#include "features/gaps.h"
#include "features/svd.h"
#include "features/terms.h"
#include "metrics/geometry.h"

typedef struct column_scaling {
    const double *factors;
    spectral_matrix *rows;
} column_scaling;

static void scale_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const column_scaling *work = job;
    const spectral_matrix *rows = work->rows;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        void *values = row_values(rows, row);
        for (int64_t i = 0; i < row_length(rows, row); i++)
            real_put(values, rows->type, i,
                     real_at(values, rows->type, i) * work->factors[entry_column(rows, row, i)]);
    }
}

spectral_status scale_columns(spectral_context *ctx, const spectral_matrix *rows,
                              const double *factors, spectral_matrix **out)
{
    OWNED spectral_matrix *copy = NULL;
    spectral_status status = matrix_select_rows(ctx, rows, NULL, rows->rows, rows->type, &copy);
    if (!status)
        status = parallel_for(ctx, copy->rows, 2 * mean_row_length(copy), scale_rows,
                              &(column_scaling){factors, copy});
    if (!status)
        status = matrix_inspect(ctx, copy, false);
    if (!status)
        *out = handle_retain(copy);
    return status;
}

static spectral_status transform_rows(spectral_context *ctx, const feature_map *map,
                                      const spectral_matrix *rows, spectral_matrix **out)
{
    if (map->transform == TRANSFORM_COUNTS)
        return normalize_counts(ctx, rows, map->depth, out);
    if (map->transform == TRANSFORM_TERMS)
        return weigh_terms(ctx, rows, map->factors, out);
    if (!map->factors)
        return store_rows(ctx, rows, map->storage, out);
    OWNED spectral_matrix *scaled = NULL;
    spectral_status status = scale_columns(ctx, rows, map->factors, &scaled);
    return status ? status : store_rows(ctx, scaled, map->storage, out);
}

spectral_status feature_map_apply(spectral_context *ctx, const feature_map *map,
                                  const spectral_matrix *points, spectral_matrix **out)
{
    OWNED spectral_matrix *filled = NULL;
    OWNED spectral_matrix *transformed = NULL;
    OWNED spectral_matrix *projected = NULL;
    gap_rule gaps = {map->donors, map->means, map->factors};
    spectral_status status = fill_gaps(ctx, &gaps, points, &filled);
    if (!status)
        status = transform_rows(ctx, map, filled, &transformed);
    if (!status && map->basis)
        status = project_rows(ctx, transformed, map->basis, &projected);
    if (!status && projected && map->center)
        status = center_components(ctx, map->center, projected);
    if (!status)
        *out = handle_retain(projected ? projected : transformed);
    return status;
}
