#include "kmeans/space.h"

#include "kernels/screen.h"

/* From this many columns on, a tile outgrows the near caches and rows are measured where they lie.
 */
enum { UNTILED_COLUMNS = 1024 };
enum { CENTER_BATCH = 8 * PANEL_GROUP };

/* Below this share of the two squared lengths, a distance from a dot product has lost half of its
 * digits. */
static const double CANCELLED = 1e-8;

/* Up to TILE_ROWS rows: those listed or, without a list, those from `first` on. */
typedef struct row_batch {
    const int32_t *listed;
    int64_t first;
    int64_t count;
} row_batch;

static row_batch batch_of_tile(const row_space *space, int64_t tile)
{
    return (row_batch){NULL, tile * TILE_ROWS, space_tile_rows(space, tile)};
}

/* The last row fills the rest of the tile. */
static int64_t row_in(row_batch rows, int64_t place)
{
    place = MIN(place, rows.count - 1);
    return rows.listed ? rows.listed[place] : rows.first + place;
}

static void find_rows(const spectral_matrix *dense, row_batch rows,
                      const void *addresses[TILE_ROWS])
{
    int64_t row_bytes = dense->stride * type_size(dense->type);
    for (int64_t i = 0; i < TILE_ROWS; i++)
        addresses[i] = (const char *)dense->values + row_in(rows, i) * row_bytes;
}

static void pack_rows(const row_space *space, row_batch rows, void *tile)
{
    const void *addresses[TILE_ROWS];
    find_rows(space->points, rows, addresses);
    space->kernels->pack(addresses, space->points->columns, space->scale, tile);
}

static void pack_tiles(void *job, int64_t begin, int64_t end, int worker)
{
    const row_space *space = job;
    (void)worker;
    for (int64_t tile = begin; tile < end; tile++)
        pack_rows(space, batch_of_tile(space, tile), space->packed + tile * space->tile_bytes);
}

spectral_status space_open(pool *owner, const spectral_matrix *points, double scale, bool spherical,
                           row_space *space)
{
    spectral_context *ctx = owner->ctx;
    bool tiled = !points->start && points->columns < UNTILED_COLUMNS;
    spectral_type type = working_type(points->type);
    *space = (row_space){.ctx = ctx,
                         .points = points,
                         .type = type,
                         .scale = scale,
                         .spherical = spherical,
                         .kernels = tile_functions_for(ctx, points->type),
                         .tiles = divide_up(points->rows, TILE_ROWS),
                         .tile_bytes = tiled ? TILE_ROWS * points->columns * type_size(type) : 0};
    int64_t tasks = MIN(space->tiles, parallel_workers(ctx));
    space->gathered = pool_array(owner, tasks, space->tile_bytes);
    return space->gathered ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

spectral_status space_pack(pool *owner, row_space *space)
{
    if (!space->tile_bytes || is_compact(space->points->type))
        return SPECTRAL_OK;
    space->packed = pool_array(owner, space->tiles, space->tile_bytes);
    if (!space->packed)
        return SPECTRAL_ERR_MEMORY;
    return parallel_for(space->ctx, space->tiles, space_tile_nanos(space, 0), pack_tiles, space);
}

void *space_workspace(const row_space *space, int64_t first_tile, int worker)
{
    int64_t place = task_place(space, space->tiles, first_tile, worker);
    return space->gathered + place * space->tile_bytes;
}

double space_row_nanos(const row_space *space)
{
    return 4 + (space->points->start ? 2 : 0.2) * mean_row_length(space->points);
}

double space_tile_nanos(const row_space *space, int64_t centers)
{
    double pair_nanos = space->points->start ? 1 + 0.1 * mean_row_length(space->points)
                                             : 0.003 * (double)type_size(space->type) *
                                                   (double)(space->points->columns + 2);
    return TILE_ROWS * (0.5 * space_row_nanos(space) + (double)centers * pair_nanos);
}

spectral_status centers_allocate(pool *owner, const row_space *space, int64_t capacity,
                                 center_set *centers)
{
    const spectral_matrix *points = space->points;
    *centers = (center_set){0};
    centers->values = pool_zeros(owner, capacity * points->columns, sizeof *centers->values);
    centers->norms = pool_array(owner, capacity, sizeof *centers->norms);
    if (points->start)
        centers->prepared =
            pool_zeros(owner, round_up(capacity, PANEL_GROUP) * points->columns, sizeof(double));
    else if (space->type == SPECTRAL_FLOAT32)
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
    if (!points->start && space->type == SPECTRAL_FLOAT32)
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
    else if (space->type == SPECTRAL_FLOAT32)
        convert_reals((float *)centers->prepared + begin * columns, SPECTRAL_FLOAT32,
                      center_at(space, centers, begin), SPECTRAL_FLOAT64, (end - begin) * columns);
}

static void transpose_centers(void *job, int64_t begin, int64_t end, int worker)
{
    const row_space *space = ((const preparation *)job)->space;
    const center_set *centers = ((const preparation *)job)->centers;
    int64_t width = round_up(centers->count, PANEL_GROUP);
    const double *values = centers->values;
    int64_t count = centers->count;
    int64_t columns = space->points->columns;
    double *panel = centers->prepared;
    (void)worker;
    for (int64_t j = begin; j < end; j++) {
        /* Most of a seed's values stay zero, and so stay in the other cores' caches. */
        int64_t c = 0;
        while (c < count && panel[j * width + c] == values[c * columns + j])
            c++;
        for (; c < count; c++)
            panel[j * width + c] = values[c * columns + j];
    }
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
        double value = float_or_double_at(values, type, e) * scale;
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

double space_dot(const row_space *space, int64_t row, const double *vector)
{
    const spectral_matrix *points = space->points;
    if (!points->start) {
        const screen_kernels *kernels = screen_kernels_for(space->ctx);
        return kernels->of_type[points->type].product(row_values(points, row), space->scale, vector,
                                                      points->columns);
    }
    double dot = 0;
    for (int64_t e = points->start[row]; e < points->start[row + 1]; e++)
        dot += real_at(points->values, points->type, e) * space->scale * vector[points->column[e]];
    return dot;
}

static void measure_sparse(const row_space *space, const center_set *centers, int64_t row,
                           int64_t first, int64_t count, double *out, int64_t stride)
{
    double dots[CENTER_BATCH];
    double square = space->kernels->sparse_dots(
        entries_of(space->points, row), space->scale, (const double *)centers->prepared + first,
        round_up(centers->count, PANEL_GROUP), round_up(count, PANEL_GROUP), dots);
    for (int64_t c = 0; c < count; c++) {
        const long_sum *norm = &centers->norms[first + c];
        double gap = square + norm->high - 2 * dots[c];
        if (gap < CANCELLED * (square + norm->high))
            gap = sparse_gap(space, row, center_at(space, centers, first + c), norm);
        out[c * stride] = gap;
    }
}

/* The distances to at most CENTER_BATCH centres from `first` on; returns how many. */
static int64_t measure_untiled(const row_space *space, const center_set *centers, row_batch rows,
                               int64_t first, double *out, int64_t stride)
{
    const spectral_matrix *points = space->points;
    int64_t count = MIN(CENTER_BATCH, centers->count - first);
    if (points->start) {
        for (int64_t i = 0; i < rows.count; i++)
            measure_sparse(space, centers, row_in(rows, i), first, count, out + i, stride);
        return count;
    }
    const void *addresses[TILE_ROWS];
    find_rows(points, rows, addresses);
    const char *targets = centers->prepared;
    space->kernels->measure_rows(addresses, rows.count, points->columns, space->scale,
                                 targets + first * points->columns * type_size(space->type), count,
                                 out, stride);
    return count;
}

static void rank_untiled(const row_space *space, const center_set *centers, row_batch rows,
                         tile_ranking *out)
{
    for (int64_t i = 0; i < rows.count; i++) {
        out->label[i] = 0;
        out->nearest[i] = out->second[i] = INFINITY;
    }
    for (int64_t first = 0; first < centers->count; first += CENTER_BATCH) {
        double gaps[CENTER_BATCH][TILE_ROWS];
        int64_t count = measure_untiled(space, centers, rows, first, gaps[0], TILE_ROWS);
        for (int64_t c = 0; c < count; c++)
            for (int64_t i = 0; i < rows.count; i++) {
                double nearest = out->nearest[i];
                double beaten = MAX(nearest, gaps[c][i]);
                out->label[i] += (gaps[c][i] < nearest) * ((int32_t)(first + c) - out->label[i]);
                out->second[i] = MIN(out->second[i], beaten);
                out->nearest[i] = MIN(nearest, gaps[c][i]);
            }
    }
}

static const void *tile_of(const row_space *space, row_batch rows, void *workspace)
{
    if (space->packed && !rows.listed)
        return space->packed + rows.first / TILE_ROWS * space->tile_bytes;
    pack_rows(space, rows, workspace);
    return workspace;
}

static void rank_rows(const row_space *space, const center_set *centers, row_batch rows,
                      void *workspace, tile_ranking *out)
{
    if (space->tile_bytes)
        space->kernels->rank(tile_of(space, rows, workspace), space->points->columns,
                             centers->prepared, NULL, centers->count, out);
    else
        rank_untiled(space, centers, rows, out);
}

void space_rank(const row_space *space, const center_set *centers, const int32_t *rows,
                int64_t count, void *workspace, tile_ranking *out)
{
    rank_rows(space, centers, (row_batch){rows, 0, count}, workspace, out);
}

void space_rank_listed(const row_space *space, const center_set *centers, const int32_t *listed,
                       int64_t candidates, const int32_t *rows, int64_t count, void *workspace,
                       tile_ranking *out)
{
    pack_rows(space, (row_batch){rows, 0, count}, workspace);
    space->kernels->rank(workspace, space->points->columns, centers->prepared, listed, candidates,
                         out);
}

void space_rank_tile(const row_space *space, const center_set *centers, int64_t tile,
                     void *workspace, tile_ranking *out)
{
    rank_rows(space, centers, batch_of_tile(space, tile), workspace, out);
}

void space_measure(const row_space *space, const center_set *centers, int64_t tile, void *workspace,
                   double *out, int64_t stride)
{
    row_batch rows = batch_of_tile(space, tile);
    if (space->tile_bytes)
        space->kernels->measure(tile_of(space, rows, workspace), space->points->columns,
                                centers->prepared, centers->count, out, stride);
    else
        for (int64_t first = 0; first < centers->count; first += CENTER_BATCH)
            measure_untiled(space, centers, rows, first, out + first * stride, stride);
}

typedef struct assignment {
    const row_space *space;
    const center_set *centers;
    double unit;
    int32_t *labels;
    double *nearest;
    double *second;
} assignment;

static void assign_tiles(void *job, int64_t begin, int64_t end, int worker)
{
    const assignment *work = job;
    void *workspace = space_workspace(work->space, begin, worker);
    for (int64_t tile = begin; tile < end; tile++) {
        tile_ranking ranking;
        space_rank_tile(work->space, work->centers, tile, workspace, &ranking);
        int64_t first = tile * TILE_ROWS;
        int64_t count = space_tile_rows(work->space, tile);
        memcpy(work->labels + first, ranking.label, (size_t)count * sizeof *work->labels);
        for (int64_t i = 0; work->nearest && i < count; i++)
            work->nearest[first + i] = sqrt(ranking.nearest[i]) * work->unit;
        for (int64_t i = 0; work->second && i < count; i++)
            work->second[first + i] = sqrt(ranking.second[i]) * work->unit;
    }
}

spectral_status space_assign(const row_space *space, const center_set *centers, double unit,
                             int32_t *labels, double *nearest, double *second)
{
    return parallel_for(space->ctx, space->tiles, space_tile_nanos(space, centers->count),
                        assign_tiles, &(assignment){space, centers, unit, labels, nearest, second});
}
