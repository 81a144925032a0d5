#include "kmeans/space.h"

enum { SPARSE_BATCH = 8 * PANEL_GROUP };

/* Below this share of the two squared lengths, a distance from a dot product has lost half of its
 * digits. */
static const double CANCELLED = 1e-8;

static void pack_tiles(void *job, int64_t begin, int64_t end, int worker)
{
    const row_space *space = job;
    (void)worker;
    for (int64_t tile = begin; tile < end; tile++)
        tile_pack(space->kernels, space->points, NULL, tile * TILE_ROWS,
                  space_tile_rows(space, tile), space->scale,
                  space->packed + tile * space->tile_bytes);
}

spectral_status space_open(pool *owner, const spectral_matrix *points, double scale, bool spherical,
                           bool pack, row_space *space)
{
    spectral_context *ctx = owner->ctx;
    *space = (row_space){
        .ctx = ctx,
        .points = points,
        .scale = scale,
        .spherical = spherical,
        .kernels = tile_functions_for(ctx, points->type),
        .tiles = divide_up(points->rows, TILE_ROWS),
        .tile_bytes = points->start ? 0 : TILE_ROWS * points->columns * type_size(points->type)};
    int64_t tasks = MIN(space->tiles, parallel_workers(ctx));
    space->gathered = pool_array(owner, tasks, space->tile_bytes);
    if (!space->gathered)
        return SPECTRAL_ERR_MEMORY;
    if (!pack || points->start)
        return SPECTRAL_OK;
    space->packed = pool_array(owner, space->tiles, space->tile_bytes);
    if (!space->packed)
        return SPECTRAL_ERR_MEMORY;
    return parallel_for(ctx, space->tiles, space_tile_nanos(space, 0), pack_tiles, space);
}

void *space_workspace(const row_space *space, int64_t first_tile, int worker)
{
    int64_t place = space->tiles <= parallel_workers(space->ctx) ? first_tile : worker;
    return space->gathered + place * space->tile_bytes;
}

double space_row_nanos(const row_space *space)
{
    return 4 + (space->points->start ? 2 : 0.2) * mean_row_length(space->points);
}

double space_tile_nanos(const row_space *space, int64_t centers)
{
    double pair_nanos = space->points->start ? 1 + 0.1 * mean_row_length(space->points)
                                             : 0.003 * (double)type_size(space->points->type) *
                                                   (double)(space->points->columns + 2);
    return TILE_ROWS * (0.5 * space_row_nanos(space) + (double)centers * pair_nanos);
}

spectral_status centers_allocate(pool *owner, const row_space *space, int64_t capacity,
                                 center_set *centers)
{
    const spectral_matrix *points = space->points;
    *centers = (center_set){0};
    centers->values = pool_array(owner, capacity * points->columns, sizeof *centers->values);
    centers->norms = pool_array(owner, capacity, sizeof *centers->norms);
    if (points->start)
        centers->prepared =
            pool_array(owner, round_up(capacity, PANEL_GROUP) * points->columns, sizeof(double));
    else if (points->type == SPECTRAL_FLOAT32)
        centers->prepared = pool_array(owner, capacity * points->columns, sizeof(float));
    else
        centers->prepared = centers->values;
    return centers->values && centers->norms && centers->prepared ? SPECTRAL_OK
                                                                  : SPECTRAL_ERR_MEMORY;
}

/* Knuth's two-sum. */
static void add_exactly(long_sum *sum, double value)
{
    double total = sum->high + value;
    double part = total - sum->high;
    sum->low += (sum->high - (total - part)) + (value - part);
    sum->high = total;
}

long_sum center_norm(const row_space *space, const double *center)
{
    long_sum norm = {0};
    for (int64_t j = 0; space->points->start && j < space->points->columns; j++)
        add_exactly(&norm, center[j] * center[j]);
    return norm;
}

void center_round(const row_space *space, double *center)
{
    const spectral_matrix *points = space->points;
    if (space->spherical) {
        double square = 0;
        for (int64_t j = 0; j < points->columns; j++)
            square += center[j] * center[j];
        /* The rows of a cluster may cancel; every direction is then as good as any other. */
        if (square == 0)
            center[0] = square = 1;
        double stretch = space->scale / sqrt(square);
        for (int64_t j = 0; j < points->columns; j++)
            center[j] *= stretch;
    }
    if (!points->start && points->type == SPECTRAL_FLOAT32)
        for (int64_t j = 0; j < points->columns; j++)
            center[j] = (float)center[j];
}

typedef struct preparation {
    const row_space *space;
    const center_set *centers;
} preparation;

static void prepare_centers(void *job, int64_t begin, int64_t end, int worker)
{
    const row_space *space = ((const preparation *)job)->space;
    const center_set *centers = ((const preparation *)job)->centers;
    int64_t columns = space->points->columns;
    (void)worker;
    if (space->points->start)
        for (int64_t c = begin; c < end; c++)
            centers->norms[c] = center_norm(space, center_at(space, centers, c));
    else if (space->points->type == SPECTRAL_FLOAT32)
        convert_reals((float *)centers->prepared + begin * columns, SPECTRAL_FLOAT32,
                      center_at(space, centers, begin), SPECTRAL_FLOAT64, (end - begin) * columns);
}

static void transpose_centers(void *job, int64_t begin, int64_t end, int worker)
{
    const row_space *space = ((const preparation *)job)->space;
    const center_set *centers = ((const preparation *)job)->centers;
    int64_t width = round_up(centers->count, PANEL_GROUP);
    double *panel = centers->prepared;
    (void)worker;
    for (int64_t j = begin; j < end; j++)
        for (int64_t c = 0; c < width; c++)
            panel[j * width + c] = c < centers->count ? center_at(space, centers, c)[j] : 0;
}

spectral_status centers_prepare(const row_space *space, center_set *centers)
{
    const spectral_matrix *points = space->points;
    preparation job = {space, centers};
    spectral_status status =
        parallel_for(space->ctx, centers->count,
                     (points->start ? 1 : 0.1) * (double)points->columns, prepare_centers, &job);
    if (status || !points->start)
        return status;
    return parallel_for(space->ctx, points->columns, (double)(centers->count + PANEL_GROUP),
                        transpose_centers, &job);
}

static void read_scaled(const spectral_matrix *matrix, int64_t row, double scale, double *center)
{
    matrix_read_row(matrix, row, SPECTRAL_FLOAT64, center);
    for (int64_t j = 0; j < matrix->columns; j++)
        center[j] *= scale;
}

void space_read_row(const row_space *space, int64_t row, double *center)
{
    read_scaled(space->points, row, space->scale, center);
}

spectral_status centers_load(const row_space *space, const spectral_matrix *from,
                             center_set *centers)
{
    centers->count = from->rows;
    for (int64_t c = 0; c < from->rows; c++)
        read_scaled(from, c, space->scale, center_at(space, centers, c));
    return centers_prepare(space, centers);
}

spectral_status centers_copy(const row_space *space, const center_set *from, center_set *centers)
{
    centers->count = from->count;
    memcpy(centers->values, from->values,
           (size_t)(from->count * space->points->columns) * sizeof *from->values);
    return centers_prepare(space, centers);
}

/* The columns that the row lacks add the centre's squared length less its squares in the others.
 * That difference is taken in twice the precision, and is exactly 0 for a copy of the centre. */
static double sparse_gap(const row_space *space, int64_t row, const double *center,
                         const long_sum *norm)
{
    const spectral_matrix *points = space->points;
    long_sum covered = {0};
    double square = 0;
    for (int64_t e = points->start[row]; e < points->start[row + 1]; e++) {
        int32_t column = points->column[e];
        double value = real_at(points->values, points->type, e) * space->scale;
        square += (value - center[column]) * (value - center[column]);
        add_exactly(&covered, center[column] * center[column]);
    }
    double rest = (norm->high - covered.high) + (norm->low - covered.low);
    return square + MAX(rest, 0);
}

/* Most rows are far enough from their centre for a dot product to keep all but a digit or two. */
static double sparse_offset(const row_space *space, int64_t row, const double *center,
                            const long_sum *norm, double weight, double *sums)
{
    const spectral_matrix *points = space->points;
    const void *values = row_values(points, row);
    const int32_t *column = points->column + points->start[row];
    const int64_t length = row_length(points, row);
    const spectral_type type = points->type;
    const double scale = space->scale;
    double lengths = norm->high;
    double dot = 0;
    for (int64_t e = 0; e < length; e++) {
        double value = real_at(values, type, e) * scale;
        lengths += value * value;
        dot += value * center[column[e]];
        if (sums)
            sums[column[e]] += weight * value;
    }
    double gap = lengths - 2 * dot;
    return gap > 0.05 * lengths ? gap : sparse_gap(space, row, center, norm);
}

double space_offset(const row_space *space, int64_t row, const double *center, const long_sum *norm,
                    double weight, double *sums)
{
    const spectral_matrix *points = space->points;
    return points->start ? sparse_offset(space, row, center, norm, weight, sums)
                         : space->kernels->offset(row_values(points, row), points->columns,
                                                  space->scale, center, weight, sums);
}

/* A sparse row's distances to at most SPARSE_BATCH centres from `first` on; returns how many. */
static int64_t measure_sparse(const row_space *space, const center_set *centers, int64_t row,
                              int64_t first, double out[SPARSE_BATCH])
{
    const spectral_matrix *points = space->points;
    const void *values = row_values(points, row);
    int64_t length = row_length(points, row);
    int64_t count = MIN(SPARSE_BATCH, centers->count - first);
    space->kernels->sparse_dots(values, points->column + points->start[row], length, space->scale,
                                (const double *)centers->prepared + first,
                                round_up(centers->count, PANEL_GROUP), round_up(count, PANEL_GROUP),
                                out);
    double square = 0;
    for (int64_t e = 0; e < length; e++) {
        double value = real_at(values, points->type, e) * space->scale;
        square += value * value;
    }
    for (int64_t c = 0; c < count; c++) {
        const long_sum *norm = &centers->norms[first + c];
        out[c] = square + norm->high - 2 * out[c];
        if (out[c] < CANCELLED * (square + norm->high))
            out[c] = sparse_gap(space, row, center_at(space, centers, first + c), norm);
    }
    return count;
}

static void rank_sparse(const row_space *space, const center_set *centers, int64_t row,
                        int64_t place, tile_ranking *out)
{
    int64_t label = 0;
    double nearest = INFINITY;
    double second = INFINITY;
    for (int64_t first = 0; first < centers->count; first += SPARSE_BATCH) {
        double gaps[SPARSE_BATCH];
        int64_t count = measure_sparse(space, centers, row, first, gaps);
        for (int64_t c = 0; c < count; c++) {
            label = gaps[c] < nearest ? first + c : label;
            double beaten = MAX(nearest, gaps[c]);
            second = MIN(second, beaten);
            nearest = MIN(nearest, gaps[c]);
        }
    }
    out->label[place] = (int32_t)label;
    out->nearest[place] = nearest;
    out->second[place] = second;
}

void space_rank(const row_space *space, const center_set *centers, const int32_t *rows,
                int64_t count, void *workspace, tile_ranking *out)
{
    if (space->points->start) {
        for (int64_t i = 0; i < count; i++)
            rank_sparse(space, centers, rows[i], i, out);
        return;
    }
    tile_pack(space->kernels, space->points, rows, 0, count, space->scale, workspace);
    space->kernels->rank(workspace, space->points->columns, centers->prepared, centers->count, out);
}

static const void *dense_tile(const row_space *space, int64_t tile, void *workspace)
{
    if (space->packed)
        return space->packed + tile * space->tile_bytes;
    tile_pack(space->kernels, space->points, NULL, tile * TILE_ROWS, space_tile_rows(space, tile),
              space->scale, workspace);
    return workspace;
}

void space_rank_tile(const row_space *space, const center_set *centers, int64_t tile,
                     void *workspace, tile_ranking *out)
{
    if (space->points->start)
        for (int64_t i = 0; i < space_tile_rows(space, tile); i++)
            rank_sparse(space, centers, tile * TILE_ROWS + i, i, out);
    else
        space->kernels->rank(dense_tile(space, tile, workspace), space->points->columns,
                             centers->prepared, centers->count, out);
}

void space_measure(const row_space *space, const center_set *centers, int64_t tile, void *workspace,
                   double *out, int64_t stride)
{
    if (!space->points->start) {
        space->kernels->measure(dense_tile(space, tile, workspace), space->points->columns,
                                centers->prepared, centers->count, out, stride);
        return;
    }
    for (int64_t i = 0; i < space_tile_rows(space, tile); i++)
        for (int64_t first = 0; first < centers->count; first += SPARSE_BATCH) {
            double gaps[SPARSE_BATCH];
            int64_t count = measure_sparse(space, centers, tile * TILE_ROWS + i, first, gaps);
            for (int64_t c = 0; c < count; c++)
                out[(first + c) * stride + i] = gaps[c];
        }
}
