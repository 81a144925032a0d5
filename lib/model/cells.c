/* A summary: each cluster is cut into small cells by hierarchical k-means, and the model keeps only
 * their means. No cell has fewer than LEAST_CELL_ROWS rows, unless it is a whole cluster; that is
 * microaggregation, as statistical offices use it. */
#include "kernels/screen.h"
#include "metrics/labels.h"
#include "model/cell_sample.h"
#include "model/references.h"
#include "model/voters.h"

/* A cell's reach is this many times its rows' root mean square distance from their mean. */
static const double CELL_REACHES = 3;
enum { SEARCH_PATIENCE = 256 };

/* Rows, and the cell of each. */
typedef struct cell_partition {
    const spectral_matrix *rows;
    int32_t *cell;
    int64_t count;
} cell_partition;

/* Rows that stayed sparse are too wide for many means, so each root is one cell. */
static spectral_status cut_cells(pool *owner, const split_request *request, cell_partition *out)
{
    OWNED row_tree *tree = NULL;
    *out = (cell_partition){request->rows,
                            .cell = pool_array(owner, request->rows->rows, sizeof(int32_t))};
    if (!out->cell)
        return SPECTRAL_ERR_MEMORY;
    if (request->rows->start) {
        for (const row_node *root = request->root; root < request->root + request->roots; root++) {
            for (int32_t i = 0; i < root->rows; i++)
                out->cell[root->begin + i] = (int32_t)out->count;
            out->count += root->rows > 0;
        }
        return SPECTRAL_OK;
    }
    spectral_status status = split_rows(owner->ctx, request, &tree);
    if (!status)
        out->count = number_leaves(tree, out->cell);
    return status;
}

typedef struct spreading {
    const cell_partition *cells;
    const spectral_matrix *means;
    const row_functions *kernels;
    double scale;
    const int64_t *starts;
    const int32_t *members;
    double *scaled_means; /* one for each worker */
    double *reach;
} spreading;

/* Of a sparse row, less the squared length of the mean. */
static double sparse_gap(scaled_row x, const double *mean)
{
    double sum = 0;
    for (int64_t e = 0; e < row_length(x.matrix, x.row); e++)
        sum +=
            scaled_value(x, e) * (scaled_value(x, e) - 2 * mean[entry_column(x.matrix, x.row, e)]);
    return sum;
}

/* For m rows, a new one lies √((m + 1) / (m - 1)) times as far from their mean as they do. */
static void measure_cells(void *job, int64_t begin, int64_t end, int worker)
{
    const spreading *work = job;
    const spectral_matrix *rows = work->cells->rows;
    double *mean = work->scaled_means + worker * rows->columns;
    for (int64_t cell = begin; cell < end; cell++) {
        double square = 0;
        for (int64_t j = 0; j < rows->columns; j++) {
            mean[j] = ((const double *)row_values(work->means, cell))[j] * work->scale;
            square += mean[j] * mean[j];
        }
        double sum = 0;
        for (int64_t i = work->starts[cell]; i < work->starts[cell + 1]; i++) {
            int32_t row = work->members[i];
            sum += rows->start ? square + sparse_gap((scaled_row){rows, row, work->scale}, mean)
                               : work->kernels->squared_distance(row_values(rows, row), work->scale,
                                                                 mean, rows->columns);
        }
        double size = (double)(work->starts[cell + 1] - work->starts[cell]);
        double variance = MAX(sum, 0) / size * (size + 1) / MAX(size - 1, 1);
        work->reach[cell] = MIN(CELL_REACHES * sqrt(variance) / work->scale, DBL_MAX);
    }
}

static spectral_status measure_reach(spectral_context *ctx, const cell_partition *cells,
                                     const spectral_matrix *means, double *reach)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_matrix *rows = cells->rows;
    const screen_kernels *kernels = screen_kernels_for(ctx);
    int64_t *starts = pool_array(&scratch, cells->count + 1, sizeof *starts);
    int32_t *members = pool_array(&scratch, rows->rows, sizeof *members);
    double *scaled = pool_array(&scratch, parallel_workers(ctx) * rows->columns, sizeof *scaled);
    if (!starts || !members || !scaled)
        return SPECTRAL_ERR_MEMORY;
    labels_group(cells->cell, rows->rows, cells->count, starts, members);
    spreading work = {cells,
                      means,
                      &kernels->of_type[rows->type],
                      distance_scale(rows->largest, SPECTRAL_FLOAT64),
                      starts,
                      members,
                      scaled,
                      reach};
    double nanos = (double)rows->columns +
                   (double)rows->rows / (double)cells->count * (5 + 0.2 * mean_row_length(rows));
    spectral_status status = parallel_for(ctx, cells->count, nanos, measure_cells, &work);
    if (status)
        return status;
    /* A reach is at least half the mean, for cells of near-duplicates, and above rounding error. */
    double mean = 0;
    for (int64_t cell = 0; cell < cells->count; cell++)
        mean += reach[cell] / (double)cells->count;
    double epsilon = rows->type == SPECTRAL_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
    double least = MAX(mean / 2, 4 * epsilon * sqrt((double)rows->columns) * rows->largest);
    for (int64_t cell = 0; cell < cells->count; cell++)
        reach[cell] = MIN(MAX(reach[cell], least), DBL_MAX);
    return SPECTRAL_OK;
}

/* The means in the type and storage of the rows, and under the cosine at length 1. */
static spectral_status store_means(spectral_context *ctx, const spectral_matrix *means,
                                   const spectral_matrix *rows, bool by_cosine,
                                   spectral_matrix **out)
{
    if (rows->start)
        return copy_nonzeros(ctx, means, rows->type, out);
    spectral_status status = (by_cosine ? matrix_unit_rows : matrix_select_rows)(
        ctx, means, NULL, means->rows, rows->type, out);
    return status ? status : matrix_inspect(ctx, *out, false);
}

static spectral_status average_coordinates(spectral_context *ctx, const model_source *source,
                                           const cell_sample *sample, const cell_partition *cells,
                                           spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *sampled = NULL;
    int32_t *listed = pool_copy(&scratch, sample->row, sample->count, sizeof *listed);
    if (!listed)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; source->vertex_cell && i < sample->count; i++)
        listed[i] = source->vertex_cell[source->vertex ? source->vertex[listed[i]] : listed[i]];
    spectral_status status =
        matrix_spread_rows(ctx, source->embedding, listed, sample->count, &sampled);
    return status ? status : cluster_means(ctx, sampled, cells->cell, cells->count, NULL, out);
}

static spectral_status adopt_cells(spectral_context *ctx, const model_source *source,
                                   const cell_sample *sample, const cell_partition *cells,
                                   spectral_cluster_model *model)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *means = NULL;
    OWNED spectral_matrix *stored = NULL;
    OWNED spectral_matrix *coordinates = NULL;
    int32_t *labels = pool_array(&scratch, cells->count, sizeof *labels);
    double *reach = pool_array(&scratch, cells->count, sizeof *reach);
    if (!labels || !reach)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t g = 0; g < sample->groups; g++)
        for (int32_t i = 0; i < sample->group[g].rows; i++)
            labels[cells->cell[sample->group[g].begin + i]] = (int32_t)(g / STRATA);
    spectral_status status =
        cluster_means(ctx, cells->rows, cells->cell, cells->count, NULL, &means);
    if (!status)
        status = measure_reach(ctx, cells, means, reach);
    if (!status)
        status = store_means(ctx, means, cells->rows, source->by_cosine, &stored);
    if (!status && source->embedding)
        status = average_coordinates(ctx, source, sample, cells, &coordinates);
    if (status)
        return status;
    return adopt_voters(ctx, &(voter_set){stored, labels, reach, coordinates, SEARCH_PATIENCE},
                        model);
}

spectral_status refer_to_cells(spectral_context *ctx, const model_source *source,
                               spectral_cluster_model *model)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *rows = NULL;
    cell_sample sample;
    cell_partition cells;
    model->kind = MODEL_OF_CELLS;
    spectral_status status = cell_sample_draw(&scratch, source, &sample);
    if (!status)
        status =
            copy_for_search(ctx, source->rows, sample.row, sample.count, source->by_cosine, &rows);
    if (status)
        return status;
    split_request request = {rows, sample.copies, LEAST_CELL_ROWS, sample.groups, sample.group};
    status = cut_cells(&scratch, &request, &cells);
    return status ? status : adopt_cells(ctx, source, &sample, &cells, model);
}

spectral_status summarize_donors(spectral_context *ctx, const feature_map *map,
                                 spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *scaled = NULL;
    OWNED spectral_matrix *means = NULL;
    const spectral_matrix *donors = map->donors;
    if (donors->rows < LEAST_CELL_ROWS)
        return SPECTRAL_OK;
    spectral_status status = map->factors ? scale_columns(ctx, donors, map->factors, &scaled)
                                          : matrix_expand(ctx, donors, &scaled);
    if (status)
        return status;
    cell_partition cells;
    row_node root = {.rows = (int32_t)donors->rows, .quota = (int32_t)donors->rows};
    status = cut_cells(&scratch, &(split_request){scaled, NULL, LEAST_CELL_ROWS, 1, &root}, &cells);
    if (!status)
        status = cluster_means(ctx, donors, cells.cell, cells.count, NULL, &means);
    return status ? status : store_means(ctx, means, donors, false, out);
}
