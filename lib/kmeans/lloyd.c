/* Lloyd's iteration. After the first pass, only rows whose margin is used up are measured, and only
 * those that change their cluster touch the totals. */
#include "kmeans/steps.h"

/* Totals wider than this are not copied for each range of rows. */
enum { WIDE_TOTALS = 1 << 16, MOST_BANDS = 128, BAND_BATCH = 256 };
/* One cluster may have all the rows, so they are added up in rounds that can be cancelled. */
static const double LONGEST_TALLY_NANOS = 2e7;

/* Totals that were updated are added up anew once they have shrunk to this share of what they
 * were, before rounding is much of what is left. */
static const double WORN = 1e-3;

/* Covers the rounding of a distance in float. */
static const double MARGIN_SAFETY = 1e-5;

typedef struct pass {
    partition *part;
    bool fresh;              /* every row is measured, and the totals start from zero */
    const int32_t *previous; /* for wide totals: the labels before a pass that is not fresh */
    int64_t first_row;       /* for wide totals: the rows that are being added up */
    int64_t end_row;
    atomic_int_fast64_t measured;
    atomic_int_fast64_t moved;
} pass;

static int64_t totals_width(const partition *part)
{
    return TOTAL_SUMS + part->space->points->columns;
}

spectral_status partition_allocate(pool *owner, const row_space *space, int64_t capacity,
                                   partition *part)
{
    *part = (partition){.space = space};
    part->labels = pool_array(owner, space->points->rows, sizeof *part->labels);
    part->margins = pool_array(owner, space->points->rows, sizeof *part->margins);
    part->totals = pool_array(owner, capacity * totals_width(part), sizeof *part->totals);
    part->drifts = pool_array(owner, capacity, sizeof *part->drifts);
    part->shifts = pool_array(owner, capacity, sizeof *part->shifts);
    if (!part->labels || !part->margins || !part->totals || !part->drifts || !part->shifts)
        return SPECTRAL_ERR_MEMORY;
    return centers_allocate(owner, space, capacity, &part->centers);
}

/* `sign` is 1 for a row that joins the cluster, and -1 for one that leaves it. */
static inline void tally_row(const partition *part, int64_t row, int64_t cluster, double sign,
                             double *all_totals)
{
    const row_space *space = part->space;
    double *totals = all_totals + cluster * totals_width(part);
    double weight = sign * row_weight(space->points, row);
    double gap = space_offset(space, row, center_at(space, &part->centers, cluster),
                              &part->centers.norms[cluster], weight, totals + TOTAL_SUMS);
    totals[TOTAL_SIZE] += sign;
    totals[TOTAL_MASS] += weight;
    totals[TOTAL_INERTIA] += weight * gap;
}

static inline double margin_of(const partition *part, const tile_ranking *ranking, int64_t place)
{
    return sqrt(ranking->second[place]) * (1 - MARGIN_SAFETY) - sqrt(ranking->nearest[place]) +
           part->drifts[ranking->label[place]];
}

static void assign_all(const partition *part, int64_t begin, int64_t end, void *workspace,
                       double *sums)
{
    for (int64_t tile = begin; tile < end; tile++) {
        tile_ranking ranking;
        space_rank_tile(part->space, &part->centers, tile, workspace, &ranking);
        int64_t count = space_tile_rows(part->space, tile);
        for (int64_t i = 0, row = tile * TILE_ROWS; i < count; i++, row++) {
            part->labels[row] = ranking.label[i];
            part->margins[row] = margin_of(part, &ranking, i);
            if (sums)
                tally_row(part, row, ranking.label[i], 1, sums);
        }
    }
}

/* Returns how many rows moved. */
static int64_t reassign_rows(const partition *part, const int32_t *rows, int64_t count,
                             void *workspace, double *sums)
{
    tile_ranking ranking;
    space_rank(part->space, &part->centers, rows, count, workspace, &ranking);
    int64_t moved = 0;
    for (int64_t i = 0; i < count; i++) {
        int32_t row = rows[i];
        part->margins[row] = margin_of(part, &ranking, i);
        if (ranking.label[i] == part->labels[row])
            continue;
        if (sums) {
            tally_row(part, row, part->labels[row], -1, sums);
            tally_row(part, row, ranking.label[i], 1, sums);
        }
        part->labels[row] = ranking.label[i];
        moved++;
    }
    return moved;
}

static void assign_doubtful(pass *work, int64_t begin, int64_t end, void *workspace, double *sums)
{
    const partition *part = work->part;
    int64_t last = MIN(end * TILE_ROWS, part->space->points->rows);
    int64_t measured = 0;
    int64_t moved = 0;
    for (int64_t row = begin * TILE_ROWS; row < last;) {
        int32_t rows[TILE_ROWS];
        int64_t count = 0;
        for (; row < last && count < TILE_ROWS; row++) {
            rows[count] = (int32_t)row;
            count += part->margins[row] <= part->drifts[part->labels[row]];
        }
        measured += count;
        moved += count ? reassign_rows(part, rows, count, workspace, sums) : 0;
    }
    atomic_fetch_add_explicit(&work->measured, measured, memory_order_relaxed);
    atomic_fetch_add_explicit(&work->moved, moved, memory_order_relaxed);
}

static void assign_and_tally(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    pass *work = job;
    void *workspace = space_workspace(work->part->space, begin, worker);
    if (work->fresh)
        assign_all(work->part, begin, end, workspace, sums);
    else
        assign_doubtful(work, begin, end, workspace, sums);
}

static void assign_alone(void *job, int64_t begin, int64_t end, int worker)
{
    assign_and_tally(job, begin, end, worker, NULL);
}

static bool in_band(int64_t cluster, int64_t begin, int64_t end)
{
    return (uint64_t)(cluster - begin) < (uint64_t)(end - begin);
}

static int64_t former_label(const pass *work, int64_t row)
{
    return work->previous ? work->previous[row] : -1;
}

/* Each task looks through all the labels for those of its own clusters. */
static void tally_band(void *job, int64_t begin, int64_t end, int worker)
{
    const pass *work = job;
    const partition *part = work->part;
    (void)worker;
    if (!work->previous && work->first_row == 0)
        memset(partition_totals(part, begin), 0,
               (size_t)((end - begin) * totals_width(part)) * sizeof *part->totals);
    for (int64_t row = work->first_row; row < work->end_row;) {
        int32_t rows[BAND_BATCH];
        int64_t count = 0;
        for (; row < work->end_row && count < BAND_BATCH; row++) {
            int64_t from = former_label(work, row);
            int64_t to = part->labels[row];
            rows[count] = (int32_t)row;
            bool leaves = in_band(from, begin, end);
            bool joins = in_band(to, begin, end);
            count += (from != to) & (leaves | joins);
        }
        for (int64_t i = 0; i < count; i++) {
            space_look_ahead(part->space, rows, i, count);
            if (in_band(former_label(work, rows[i]), begin, end))
                tally_row(part, rows[i], former_label(work, rows[i]), -1, part->totals);
            if (in_band(part->labels[rows[i]], begin, end))
                tally_row(part, rows[i], part->labels[rows[i]], 1, part->totals);
        }
    }
}

static spectral_status tally_by_bands(pass *work)
{
    const row_space *space = work->part->space;
    int64_t count = work->part->centers.count;
    int64_t bands = (int64_t)CLAMP(space_row_nanos(space) / 2, 4, MOST_BANDS);
    int64_t step = 1 + (int64_t)(LONGEST_TALLY_NANOS / space_row_nanos(space));
    spectral_status status = SPECTRAL_OK;
    for (; !status && work->first_row < space->points->rows; work->first_row += step) {
        work->end_row = MIN(work->first_row + step, space->points->rows);
        double nanos = (double)(work->end_row - work->first_row) * space_row_nanos(space);
        status = parallel_ranges(space->ctx, count, divide_up(count, bands), nanos / (double)count,
                                 tally_band, work);
    }
    return status;
}

static spectral_status label_without_totals(pass *work, double tile_nanos)
{
    const row_space *space = work->part->space;
    if (work->part->method == ASSIGN_ALL)
        return parallel_for(space->ctx, space->tiles, tile_nanos, assign_alone, work);
    int64_t moved = 0;
    spectral_status status = assign_nearby(work->part, work->fresh, &moved);
    atomic_store(&work->moved, moved);
    return status;
}

/* `share` guesses how many of the rows will be measured. */
static spectral_status run_pass(pass *work, double share)
{
    partition *part = work->part;
    const row_space *space = part->space;
    SCOPED pool scratch = scratch_open(space->ctx);
    int64_t width = part->centers.count * totals_width(part);
    double nanos = TILE_ROWS + share * space_tile_nanos(space, part->centers.count);
    part->passes++;
    if (width > WIDE_TOTALS || part->method != ASSIGN_ALL) {
        if (!work->fresh &&
            !(work->previous =
                  pool_copy(&scratch, part->labels, space->points->rows, sizeof *part->labels)))
            return SPECTRAL_ERR_MEMORY;
        spectral_status status = label_without_totals(work, nanos);
        return status ? status : tally_by_bands(work);
    }
    double *sums = work->fresh ? part->totals : pool_array(&scratch, width, sizeof *sums);
    if (!sums)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_sum(space->ctx, space->tiles, nanos, assign_and_tally, work, width, sums);
    for (int64_t i = 0; !status && !work->fresh && i < width; i++)
        part->totals[i] += sums[i];
    return status;
}

static void add_up_inertia(partition *part)
{
    part->inertia = 0;
    for (int64_t c = 0; c < part->centers.count; c++)
        part->inertia += partition_totals(part, c)[TOTAL_INERTIA];
}

spectral_status partition_assign(partition *part)
{
    memset(part->drifts, 0, (size_t)part->centers.count * sizeof *part->drifts);
    spectral_status status = run_pass(&(pass){.part = part, .fresh = true}, 1);
    if (!status)
        add_up_inertia(part);
    return status;
}

/* How many times its centre a cluster's sums hold beside its rows' offsets. */
static double summed_center(const partition *part, int64_t cluster)
{
    return part->space->points->start ? partition_totals(part, cluster)[TOTAL_MASS] : 0;
}

double partition_residual(const partition *part, int64_t cluster, int64_t column)
{
    return partition_totals(part, cluster)[TOTAL_SUMS + column] -
           summed_center(part, cluster) * center_at(part->space, &part->centers, cluster)[column];
}

typedef struct centering {
    partition *part;
    double *targets; /* a centre for each task that can run at once */
} centering;

/* Moves a centre to its cluster's mean, and makes the totals speak of the new place. */
static void move_center(partition *part, int64_t cluster, double *restrict target)
{
    const row_space *space = part->space;
    int64_t columns = space->points->columns;
    double *totals = partition_totals(part, cluster);
    double *restrict sums = totals + TOTAL_SUMS;
    double *restrict center = center_at(space, &part->centers, cluster);
    double mass = totals[TOTAL_MASS];
    double summed = summed_center(part, cluster);
    for (int64_t j = 0; j < columns; j++)
        target[j] = center[j] + (sums[j] - summed * center[j]) * (1 / mass);
    center_round(space, target);

    double square = 0;
    double along = 0;
    for (int64_t j = 0; j < columns; j++) {
        double step = target[j] - center[j];
        square += step * step;
        along += step * (sums[j] - summed * center[j]);
    }
    for (int64_t j = 0; !space->points->start && j < columns; j++)
        sums[j] -= mass * (target[j] - center[j]);
    memcpy(center, target, (size_t)columns * sizeof *center);
    totals[TOTAL_INERTIA] += mass * square - 2 * along;
    part->shifts[cluster] = sqrt(square);
}

static void move_range(void *job, int64_t begin, int64_t end, int worker)
{
    const centering *work = job;
    partition *part = work->part;
    int64_t place = task_place(part->space, part->centers.count, begin, worker);
    double *target = work->targets + place * round_up(part->space->points->columns, 8);
    for (int64_t c = begin; c < end; c++) {
        const double *totals = partition_totals(part, c);
        part->shifts[c] = 0;
        /* Rounding must not take a centre away from rows that all lie on it. */
        if (totals[TOTAL_SIZE] > 0 && totals[TOTAL_INERTIA] != 0)
            move_center(part, c, target);
    }
}

static spectral_status move_centers(partition *part)
{
    spectral_context *ctx = part->space->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t columns = part->space->points->columns;
    int64_t tasks = MIN(part->centers.count, parallel_workers(ctx));
    centering work = {part, pool_array(&scratch, tasks * round_up(columns, 8), sizeof(double))};
    if (!work.targets)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_for(ctx, part->centers.count, 10 + 2 * (double)columns, move_range, &work);
    return status ? status : centers_prepare(part->space, &part->centers);
}

/* A row's lead shrinks by at most its own centre's shift and the greatest of the others'. */
static void add_drifts(partition *part)
{
    double greatest = 0;
    double next = 0;
    for (int64_t c = 0; c < part->centers.count; c++) {
        next = MAX(next, MIN(greatest, part->shifts[c]));
        greatest = MAX(greatest, part->shifts[c]);
    }
    for (int64_t c = 0; c < part->centers.count; c++)
        part->drifts[c] += part->shifts[c] + (part->shifts[c] == greatest ? next : greatest);
}

/* Moves the centres that have rows to the front, and returns whether any had none. */
static bool drop_empty_centers(partition *part)
{
    const row_space *space = part->space;
    int64_t count = part->centers.count;
    part->centers.count = 0;
    for (int64_t c = 0; c < count; c++) {
        if (partition_totals(part, c)[TOTAL_SIZE] == 0)
            continue;
        int64_t place = part->centers.count++;
        memmove(center_at(space, &part->centers, place), center_at(space, &part->centers, c),
                (size_t)space->points->columns * sizeof(double));
        /* The centres that are seeded anew inherit the rows of those dropped. */
        if (part->start_rows) {
            int32_t row = part->start_rows[c];
            part->start_rows[c] = part->start_rows[place];
            part->start_rows[place] = row;
        }
    }
    return part->centers.count < count;
}

spectral_status partition_from_labels(partition *part, const int32_t *labels, int64_t count)
{
    const spectral_matrix *points = part->space->points;
    memcpy(part->labels, labels, (size_t)points->rows * sizeof *labels);
    part->centers.count = count;
    memset(part->centers.values, 0, (size_t)(count * points->columns) * sizeof(double));
    memset(part->centers.norms, 0, (size_t)count * sizeof *part->centers.norms);
    spectral_status status = tally_by_bands(&(pass){.part = part});
    if (!status)
        status = move_centers(part);
    if (status)
        return status;
    return drop_empty_centers(part) ? centers_prepare(part->space, &part->centers) : SPECTRAL_OK;
}

/* Keeps in `peaks` the most that each cluster's mass and inertia have been. */
static bool totals_are_worn(const partition *part, double *peaks)
{
    bool worn = false;
    for (int64_t c = 0; c < part->centers.count; c++) {
        const double *totals = partition_totals(part, c);
        double *peak = peaks + 2 * c;
        peak[0] = MAX(peak[0], totals[TOTAL_MASS]);
        peak[1] = MAX(peak[1], totals[TOTAL_INERTIA]);
        worn |=
            totals[TOTAL_MASS] < WORN * peak[0] || totals[TOTAL_INERTIA] < WORN * WORN * peak[1];
    }
    return worn;
}

/* The columns' mean variance, from the totals: the rows' squared distances to the mean row are
 * Σ inertia + 2 residual·(c - mean) + mass ‖c - mean‖² over the clusters. */
static double mean_variance(const partition *part)
{
    const row_space *space = part->space;
    double mass = 0;
    for (int64_t c = 0; c < part->centers.count; c++)
        mass += partition_totals(part, c)[TOTAL_MASS];
    double squares = part->inertia;
    for (int64_t j = 0; j < space->points->columns; j++) {
        double mean = 0;
        for (int64_t c = 0; c < part->centers.count; c++)
            mean += partition_residual(part, c, j) +
                    partition_totals(part, c)[TOTAL_MASS] * center_at(space, &part->centers, c)[j];
        mean /= mass;
        for (int64_t c = 0; c < part->centers.count; c++) {
            double offset = center_at(space, &part->centers, c)[j] - mean;
            squares += offset * (2 * partition_residual(part, c, j) +
                                 partition_totals(part, c)[TOTAL_MASS] * offset);
        }
    }
    return squares / mass / (double)space->points->columns;
}

static double squared_shifts(const partition *part)
{
    double sum = 0;
    for (int64_t c = 0; c < part->centers.count; c++)
        sum += part->shifts[c] * part->shifts[c];
    return sum;
}

/* Moves the centres and then the rows. `share` carries how many of the rows had to be measured. */
static spectral_status step(partition *part, double tolerance, double *peaks, double *share)
{
    double before = part->inertia;
    totals_are_worn(part, peaks);
    spectral_status status = move_centers(part);
    if (status)
        return status;
    part->moves++;
    add_drifts(part);
    pass work = {.part = part};
    if ((status = run_pass(&work, MAX(*share, 0.1))))
        return status;
    *share = (double)atomic_load(&work.measured) / (double)part->space->points->rows;
    add_up_inertia(part);
    if (totals_are_worn(part, peaks)) {
        memset(peaks, 0, (size_t)(2 * part->centers.count) * sizeof *peaks);
        return partition_assign(part);
    }
    part->converged =
        atomic_load(&work.moved) == 0 || before - part->inertia <= tolerance * part->inertia;
    return SPECTRAL_OK;
}

static bool has_empty_cluster(const partition *part)
{
    for (int64_t c = 0; c < part->centers.count; c++)
        if (partition_totals(part, c)[TOTAL_SIZE] == 0)
            return true;
    return false;
}

spectral_status partition_iterate(partition *part, int64_t *passes, double tolerance)
{
    SCOPED pool scratch = scratch_open(part->space->ctx);
    double *peaks = pool_zeros(&scratch, 2 * part->centers.count, sizeof *peaks);
    if (!peaks)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = part->assigned ? SPECTRAL_OK : partition_assign(part);
    part->assigned = false;
    double share = 1;
    part->converged = false;
    bool watches_shifts = !status && part->shift_tolerance > 0;
    double small_shift = watches_shifts ? part->shift_tolerance * mean_variance(part) : 0;
    for (; !status && !part->converged && *passes > 0 && !has_empty_cluster(part); --*passes) {
        status = step(part, tolerance, peaks, &share);
        part->shift_is_small = !status && watches_shifts && squared_shifts(part) <= small_shift;
        part->converged |= part->shift_is_small;
    }
    while (!status && drop_empty_centers(part))
        if (!(status = centers_prepare(part->space, &part->centers)))
            status = partition_assign(part);
    return status;
}
