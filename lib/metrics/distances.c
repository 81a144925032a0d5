#include "metrics/distances.h"

#include "kernels/agglomerate.h"
#include "metrics/given.h"

spectral_status distances_check(spectral_context *ctx, const spectral_matrix *data,
                                spectral_distance kind, int64_t *items)
{
    if (kind < SPECTRAL_DISTANCE_EUCLIDEAN || kind > SPECTRAL_DISTANCE_GIVEN)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "there is no distance %d", kind);
    *items = data->rows;
    spectral_status status = matrix_check_complete(ctx, data);
    return status || kind != SPECTRAL_DISTANCE_GIVEN ? status : given_check(ctx, data, items);
}

/* A slot's first coordinate; the next are TILE_ROWS apart. */
static double *point_at(const distance_source *source, int64_t slot)
{
    return source->tiles + slot / TILE_ROWS * TILE_ROWS * source->data->columns + slot % TILE_ROWS;
}

static void load_points(void *job, int64_t begin, int64_t end, int worker)
{
    const distance_source *source = job;
    const spectral_matrix *data = source->data;
    (void)worker;
    for (int64_t slot = begin; slot < end; slot++) {
        int64_t row = source->rows[slot];
        const void *values = row_values(data, row);
        for (int64_t e = 0; e < row_length(data, row); e++) {
            double value = real_at(values, data->type, e) * source->scale;
            if (data->start)
                source->norms[row] += value * value;
            else
                point_at(source, slot)[e * TILE_ROWS] = value;
        }
    }
}

static spectral_status open_points(pool *owner, distance_source *source)
{
    const spectral_matrix *data = source->data;
    source->targets = pool_zeros(owner, DISTANCE_BATCH * data->columns, sizeof(double));
    if (data->start)
        source->norms = pool_zeros(owner, data->rows, sizeof(double));
    else
        source->tiles =
            pool_zeros(owner, round_up(source->count, TILE_ROWS), data->columns * sizeof(double));
    if (!source->targets || !(source->norms || source->tiles))
        return SPECTRAL_ERR_MEMORY;
    return parallel_for(source->ctx, source->count, 5 + mean_row_length(data), load_points, source);
}

/* Replaces the data by the slots' rows at unit length. */
static spectral_status take_directions(handle *owner, distance_source *source)
{
    OWNED spectral_matrix *unit = NULL;
    spectral_status status = matrix_unit_rows(source->ctx, source->data, source->rows,
                                              source->count, SPECTRAL_FLOAT64, &unit);
    if (status)
        return status;
    source->data = handle_hold(owner, unit);
    for (int32_t slot = 0; slot < source->count; slot++) {
        source->rows[slot] = slot;
        if (source->squared || !row_is_zero(unit, slot))
            continue;
        if (!source->is_zero &&
            !(source->is_zero = pool_zeros(&owner->pool, source->count, sizeof(bool))))
            return SPECTRAL_ERR_MEMORY;
        source->is_zero[slot] = true;
    }
    return SPECTRAL_OK;
}

spectral_status distances_open(handle *owner, const spectral_matrix *data, spectral_distance kind,
                               bool squared, const int32_t *rows, int64_t count,
                               distance_source *source)
{
    spectral_context *ctx = owner->pool.ctx;
    *source = (distance_source){
        .ctx = ctx, .data = data, .kind = kind, .squared = squared, .count = count, .scale = 1};
    if (!(source->rows = pool_array(&owner->pool, count, sizeof *source->rows)))
        return SPECTRAL_ERR_MEMORY;
    for (int32_t slot = 0; slot < count; slot++)
        source->rows[slot] = rows ? rows[slot] : slot;
    spectral_status status = SPECTRAL_OK;
    if (kind == SPECTRAL_DISTANCE_COSINE) {
        status = take_directions(owner, source);
    } else {
        double largest = 0;
        status = matrix_largest(ctx, data, &largest);
        source->scale = distance_scale(largest, SPECTRAL_FLOAT64);
    }
    return status || kind == SPECTRAL_DISTANCE_GIVEN ? status : open_points(&owner->pool, source);
}

typedef struct measurement {
    const distance_source *source;
    const int32_t *slots;
    int64_t count;
    double *const *out;
} measurement;

/* The squared distance of two sparse rows, from their differences. */
static double sparse_gap(const distance_source *source, int64_t a, int64_t b)
{
    const spectral_matrix *data = source->data;
    int64_t e = data->start[a];
    int64_t f = data->start[b];
    double square = 0;
    while (e < data->start[a + 1] || f < data->start[b + 1]) {
        int32_t left = e < data->start[a + 1] ? data->column[e] : INT32_MAX;
        int32_t right = f < data->start[b + 1] ? data->column[f] : INT32_MAX;
        double x = left <= right ? real_at(data->values, data->type, e++) * source->scale : 0;
        double y = right <= left ? real_at(data->values, data->type, f++) * source->scale : 0;
        square += (x - y) * (x - y);
    }
    return square;
}

/* Below this share of the two squared lengths, a distance from a dot product has lost digits. */
static const double CANCELLED = 1e-3;

static void measure_sparse(const measurement *work, int64_t first, int64_t count,
                           double gaps[DISTANCE_BATCH][TILE_ROWS])
{
    const distance_source *source = work->source;
    const spectral_matrix *data = source->data;
    const tile_functions *kernels = tile_functions_for(source->ctx, data->type);
    for (int64_t i = 0; i < count; i++) {
        int64_t row = source->rows[first + i];
        double dots[PANEL_GROUP];
        kernels->sparse_dots(row_values(data, row), data->column + data->start[row],
                             row_length(data, row), source->scale, source->targets, PANEL_GROUP,
                             PANEL_GROUP, dots);
        for (int64_t t = 0; t < work->count; t++) {
            int64_t target = source->rows[work->slots[t]];
            double norms = source->norms[row] + source->norms[target];
            double gap = norms - 2 * dots[t];
            gaps[t][i] = gap < CANCELLED * norms ? sparse_gap(source, row, target) : gap;
        }
    }
}

/* Turns the squared distances from `slot` to the slots from `first` on into what was asked for. */
static void finish_gaps(const distance_source *source, int64_t slot, int64_t first, int64_t count,
                        const double *gaps, double *out)
{
    if (source->squared) {
        memcpy(out, gaps, (size_t)count * sizeof *out);
    } else if (source->kind == SPECTRAL_DISTANCE_EUCLIDEAN) {
        agglomerate_kernels_for(source->ctx)->take_roots(out, gaps, count);
    } else {
        for (int64_t i = 0; i < count; i++)
            out[i] = gaps[i] / 2;
        for (int64_t i = 0; source->is_zero && i < count; i++)
            if (source->is_zero[source->rows[slot]] || source->is_zero[source->rows[first + i]])
                out[i] = 1;
    }
}

static void measure_points(void *job, int64_t begin, int64_t end, int worker)
{
    const measurement *work = job;
    const distance_source *source = work->source;
    const tile_functions *kernels = tile_functions_for(source->ctx, SPECTRAL_FLOAT64);
    (void)worker;
    for (int64_t first = begin * TILE_ROWS; first < end * TILE_ROWS; first += TILE_ROWS) {
        _Alignas(64) double gaps[DISTANCE_BATCH][TILE_ROWS];
        int64_t count = MIN(TILE_ROWS, source->count - first);
        if (source->tiles)
            kernels->measure(point_at(source, first), source->data->columns, source->targets,
                             work->count, gaps[0], TILE_ROWS);
        else
            measure_sparse(work, first, count, gaps);
        for (int64_t t = 0; t < work->count; t++)
            finish_gaps(source, work->slots[t], first, count, gaps[t], work->out[t] + first);
    }
}

static void read_given(void *job, int64_t begin, int64_t end, int worker)
{
    const measurement *work = job;
    const distance_source *source = work->source;
    (void)worker;
    for (int64_t t = 0; t < work->count; t++) {
        double *out = work->out[t];
        given_read(source->data, source->rows[work->slots[t]], source->rows + begin, end - begin,
                   out + begin);
        for (int64_t i = begin; i < end; i++) {
            double distance = out[i] * source->scale;
            out[i] = source->squared ? distance * distance : distance;
        }
    }
}

/* Writes the batch's sparse rows, times `scale`, into the panel; a scale of 0 clears it again. */
static void scatter_targets(const measurement *work, double scale)
{
    const distance_source *source = work->source;
    const spectral_matrix *data = source->data;
    for (int64_t t = 0; t < work->count; t++) {
        int64_t row = source->rows[work->slots[t]];
        for (int64_t e = data->start[row]; e < data->start[row + 1]; e++)
            source->targets[(int64_t)data->column[e] * PANEL_GROUP + t] =
                real_at(data->values, data->type, e) * scale;
    }
}

spectral_status distances_measure(const distance_source *source, const int32_t *slots,
                                  int64_t count, double *const *out)
{
    measurement work = {source, slots, count, out};
    if (source->kind == SPECTRAL_DISTANCE_GIVEN)
        return parallel_for(source->ctx, source->count, 4 * (double)count, read_given, &work);

    int64_t tiles = divide_up(source->count, TILE_ROWS);
    int64_t columns = source->data->columns;
    if (source->tiles) {
        for (int64_t t = 0; t < count; t++)
            for (int64_t j = 0; j < columns; j++)
                source->targets[t * columns + j] = point_at(source, slots[t])[j * TILE_ROWS];
        double nanos = 0.03 * (double)((columns + 16) * (count + 2));
        return parallel_for(source->ctx, tiles, TILE_ROWS * nanos, measure_points, &work);
    }
    scatter_targets(&work, source->scale);
    spectral_status status =
        parallel_for(source->ctx, tiles, TILE_ROWS * (20 + mean_row_length(source->data)),
                     measure_points, &work);
    scatter_targets(&work, 0);
    return status;
}

void distances_remove(distance_source *source, int64_t slot)
{
    int64_t last = --source->count;
    source->rows[slot] = source->rows[last];
    for (int64_t j = 0; source->tiles && j < source->data->columns; j++)
        point_at(source, slot)[j * TILE_ROWS] = point_at(source, last)[j * TILE_ROWS];
}

void distances_blend(distance_source *source, int64_t slot, int64_t other, double share)
{
    double *point = point_at(source, slot);
    const double *goal = point_at(source, other);
    for (int64_t j = 0; j < source->data->columns * TILE_ROWS; j += TILE_ROWS)
        point[j] += share * (goal[j] - point[j]);
}
