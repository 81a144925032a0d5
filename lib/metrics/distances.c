#include "metrics/distances.h"

#include "kernels/agglomerate.h"
#include "metrics/given.h"

spectral_status distances_check(spectral_context *ctx, const spectral_matrix *data,
                                spectral_metric kind, int64_t *items)
{
    if (kind < SPECTRAL_METRIC_EUCLIDEAN || kind > SPECTRAL_METRIC_GIVEN)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the metric must be Euclidean, cosine or given, not %d", kind);
    *items = data->rows;
    spectral_status status = matrix_check_complete(ctx, data);
    return status || kind != SPECTRAL_METRIC_GIVEN ? status : given_check(ctx, data, items);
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

static int64_t batch_of(const spectral_matrix *data)
{
    return data->start ? PANEL_GROUP : DISTANCE_BATCH;
}

static spectral_status open_points(pool *owner, distance_source *source)
{
    const spectral_matrix *data = source->data;
    source->targets = pool_zeros(owner, batch_of(data) * data->columns, sizeof(double));
    if (data->start)
        source->norms = pool_zeros(owner, data->rows, sizeof(double));
    else
        source->tiles =
            pool_zeros(owner, round_up(source->count, TILE_ROWS), data->columns * sizeof(double));
    if (!source->targets || !(source->norms || source->tiles))
        return SPECTRAL_ERR_MEMORY;
    return parallel_for(source->ctx, source->count, 5 + 3 * mean_row_length(data), load_points,
                        source);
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

spectral_status distances_open(handle *owner, const spectral_matrix *data, spectral_metric kind,
                               bool squared, const int32_t *rows, int64_t count,
                               distance_source *source)
{
    spectral_context *ctx = owner->pool.ctx;
    *source = (distance_source){
        .ctx = ctx, .data = data, .kind = kind, .squared = squared, .count = count, .scale = 1};
    if (!(source->rows = pool_copy(&owner->pool, rows, count, sizeof *rows)))
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    if (kind == SPECTRAL_METRIC_COSINE) {
        status = take_directions(owner, source);
    } else {
        double largest = 0;
        status = matrix_largest(ctx, data, &largest);
        source->scale = distance_scale(largest, SPECTRAL_FLOAT64);
    }
    return status || kind == SPECTRAL_METRIC_GIVEN ? status : open_points(&owner->pool, source);
}

enum { PARTS_PER_WORKER = 4, MOST_PARTS = 1024 };
static const double LEAST_SHARED_NANOS = 4e4;
static const double LONGEST_PART_NANOS = 2e6;

typedef struct sharing {
    const distance_source *source;
    range_task *task;
    void *job;
    int64_t grain;
    int64_t parts;
    bool taken[MOST_PARTS];
} sharing;

/* Each call takes one part: the first that is free from the worker's own on. */
static void take_part(void *job, int64_t begin, int64_t end, int worker)
{
    sharing *share = job;
    int64_t part = worker * share->parts / parallel_workers(share->source->ctx);
    (void)begin;
    (void)end;
    while (__atomic_load_n(&share->taken[part], __ATOMIC_RELAXED) ||
           __atomic_exchange_n(&share->taken[part], true, __ATOMIC_RELAXED))
        part = (part + 1) % share->parts;
    share->task(share->job, part * share->grain,
                MIN((part + 1) * share->grain, share->source->count), worker);
}

spectral_status distances_share(const distance_source *source, double slot_nanos, range_task *task,
                                void *job)
{
    int workers = parallel_workers(source->ctx);
    double nanos = (double)source->count * slot_nanos;
    double even = workers > 1 && nanos > LEAST_SHARED_NANOS ? PARTS_PER_WORKER * workers : 1;
    double wanted = MAX(even, nanos / LONGEST_PART_NANOS);
    int64_t grain = divide_up(source->count, (int64_t)MIN(wanted, MOST_PARTS));
    sharing share = {source, task, job, .grain = round_up(grain, TILE_ROWS)};
    share.parts = divide_up(source->count, share.grain);
    return parallel_ranges(source->ctx, share.parts, 1, nanos / (double)share.parts, take_part,
                           &share);
}

typedef struct measurement {
    const distance_source *source;
    const int32_t *slots;
    int64_t count;
    double *const *out;
} measurement;

/* Below this share of the two squared lengths, a distance from a dot product has lost digits. */
static const double CANCELLED = 1e-3;

static void measure_sparse(const measurement *work, int64_t first, int64_t count,
                           double gaps[PANEL_GROUP][TILE_ROWS])
{
    const distance_source *source = work->source;
    const spectral_matrix *data = source->data;
    const tile_functions *kernels = tile_functions_for(source->ctx, data->type);
    for (int64_t i = 0; i < count; i++) {
        int64_t row = source->rows[first + i];
        double dots[PANEL_GROUP];
        kernels->sparse_dots(entries_of(data, row), source->scale, source->targets, PANEL_GROUP,
                             PANEL_GROUP, dots);
        for (int64_t t = 0; t < work->count; t++) {
            int64_t target = source->rows[work->slots[t]];
            double norms = source->norms[row] + source->norms[target];
            double gap = norms - 2 * dots[t];
            gaps[t][i] = gap < CANCELLED * norms
                             ? rows_gap((scaled_row){data, row, source->scale},
                                        (scaled_row){data, target, source->scale})
                             : gap;
        }
    }
}

/* Turns the squared distances from `slot` to the slots from `first` on into what was asked for. */
static void finish_gaps(const distance_source *source, int64_t slot, int64_t first, int64_t count,
                        const double *gaps, double *out)
{
    if (source->squared) {
        memcpy(out, gaps, (size_t)count * sizeof *out);
    } else if (source->kind == SPECTRAL_METRIC_EUCLIDEAN) {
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
    int64_t columns = source->data->columns;
    for (int64_t first = begin; first < end; first += TILE_ROWS)
        for (int64_t done = 0; done < work->count; done += PANEL_GROUP) {
            _Alignas(64) double gaps[PANEL_GROUP][TILE_ROWS];
            int64_t count = MIN(TILE_ROWS, end - first);
            int64_t group = MIN(PANEL_GROUP, work->count - done);
            if (source->tiles)
                kernels->measure(point_at(source, first), columns, source->targets + done * columns,
                                 group, gaps[0], TILE_ROWS);
            else
                measure_sparse(work, first, count, gaps);
            for (int64_t t = done; t < done + group; t++)
                finish_gaps(source, work->slots[t], first, count, gaps[t - done],
                            work->out[t] + first);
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

static spectral_status measure_batch(const distance_source *source, const int32_t *slots,
                                     int64_t count, double *const *out)
{
    measurement work = {source, slots, count, out};
    if (source->kind == SPECTRAL_METRIC_GIVEN)
        return distances_share(source, 4 * (double)count, read_given, &work);

    int64_t columns = source->data->columns;
    if (source->tiles) {
        for (int64_t t = 0; t < count; t++)
            for (int64_t j = 0; j < columns; j++)
                source->targets[t * columns + j] = point_at(source, slots[t])[j * TILE_ROWS];
        double nanos = 0.03 * (double)((columns + 16) * (count + 2));
        return distances_share(source, nanos, measure_points, &work);
    }
    scatter_targets(&work, source->scale);
    spectral_status status =
        distances_share(source, 20 + mean_row_length(source->data), measure_points, &work);
    scatter_targets(&work, 0);
    return status;
}

spectral_status distances_measure(const distance_source *source, const int32_t *slots,
                                  int64_t count, double *const *out)
{
    int64_t batch = batch_of(source->data);
    spectral_status status = SPECTRAL_OK;
    for (int64_t done = 0; !status && done < count; done += batch)
        status = measure_batch(source, slots + done, MIN(batch, count - done), out + done);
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
