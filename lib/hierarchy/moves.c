/* The cells of a batch choose in parallel, on the groups as they were, and then move in order. A
 * batch takes every 16th cell of a window, so that few of its cells are neighbours, and the window
 * stays in the cache. */
#include "hierarchy/moves.h"

#include "core/random.h"
#include "hierarchy/tally.h"
#include "kernels/moves.h"
#include "metrics/labels.h"

enum { STRIDE = 16, BATCHES = 256, LARGEST_BATCH = 8192 };
/* Passes end once fewer than this share of the cells move. */
static const double SETTLED_SHARE = 0.002;

typedef struct moving {
    const cell_graph *level;
    move_request request;
    int32_t *group;
    double *group_size;
    float *penalty;     /* each group's size times the resolution */
    int32_t *members;   /* of each group; NULL unless groups must stay */
    uint8_t *unsettled; /* a neighbour has moved since the cell last chose */
    tally *tallies;
    int32_t *batch;
    int32_t *choice;
    const move_kernels *kernels;
} moving;

static double size_of(const moving *work, int64_t index)
{
    const cell_graph *level = work->level;
    if (level->graph)
        return work->request.by_volume ? level->graph->degree[index] : 1;
    return work->request.by_volume ? level->cells[index].volume : level->cells[index].size;
}

static void resize_group(const moving *work, int32_t group, double change)
{
    work->group_size[group] += change;
    work->penalty[group] = (float)(work->request.resolution * work->group_size[group]);
}

static double volume_of(const cell_graph *level, int64_t index)
{
    return level->graph ? level->graph->degree[index] : level->cells[index].volume;
}

static double least_weight(const moving *work, int64_t index)
{
    return work->level->graph ? 0 : work->request.least_neck * work->level->cells[index].width;
}

/* For a cell with too many links for the kernel. */
static int32_t choose_group(const moving *work, int32_t index, tally *row)
{
    const cell_graph *level = work->level;
    const sparse_rows *links = &level->links;
    int32_t own = work->group[index];
    int64_t end = links->start[index + 1];
    tally_open(row, MIN(end - links->start[index] + 1, level->count));
    tally_place(row, own);
    for (int64_t e = links->start[index]; e < end; e++)
        row->sums[tally_place(row, work->group[links->column[e]])] += sparse_value(links, e);

    double least = least_weight(work, index);
    double price = work->request.resolution * volume_of(level, index);
    double best = row->sums[0] - price * (work->group_size[own] - size_of(work, index));
    int32_t choice = own;
    for (int32_t place = 1; place < row->count; place++) {
        if (row->sums[place] <= best || row->sums[place] < least)
            continue;
        double gain = row->sums[place] - price * work->group_size[tally_key(row, place)];
        choice = gain > best ? tally_key(row, place) : choice;
        best = MAX(best, gain);
    }
    tally_clear(row);
    return choice;
}

static void choose_range(void *job, int64_t begin, int64_t end, int worker)
{
    const moving work = *(const moving *)job;
    const sparse_rows links = work.level->links;
    const move_tables tables = {links.column, links.values, links.type == SPECTRAL_FLOAT64,
                                work.group, work.penalty};
    tally row = work.tallies[worker];
    while (begin < end) {
        mover movers[MOST_MOVERS];
        int64_t place[MOST_MOVERS];
        int count = 0;
        for (; begin < end && count < MOST_MOVERS; begin++) {
            int32_t index = work.batch[begin];
            int64_t length = links.start[index + 1] - links.start[index];
            double scale = 1 / volume_of(work.level, index);
            bool in_range = scale > FLT_MIN && scale < FLT_MAX;
            if (length == 0 || length > LONGEST_MOVER || !in_range) {
                work.choice[begin] = choose_group(&work, index, &row);
                continue;
            }
            prefetch_links(work.level, index);
            int32_t own = work.group[index];
            double own_penalty =
                work.penalty[own] - work.request.resolution * size_of(&work, index);
            place[count] = begin;
            movers[count++] = (mover){links.start[index],
                                      (int32_t)length,
                                      own,
                                      scale,
                                      (float)own_penalty,
                                      (float)(least_weight(&work, index) * scale)};
        }
        work.kernels->choose(&tables, movers, count);
        for (int i = 0; i < count; i++)
            work.choice[place[i]] = movers[i].group;
    }
}

static void unsettle_neighbors(void *job, int64_t begin, int64_t end, int worker)
{
    const moving work = *(const moving *)job;
    const sparse_rows *links = &work.level->links;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        const int32_t *last = links->column + links->start[work.batch[i] + 1];
        for (const int32_t *to = links->column + links->start[work.batch[i]]; to < last; to++)
            __atomic_store_n(&work.unsettled[*to], 1, __ATOMIC_RELAXED);
    }
}

/* Leaves the cells that moved at the front of the batch, and returns their number. */
static int64_t apply_choices(const moving *work, int64_t count)
{
    int64_t moved = 0;
    for (int64_t i = 0; i < count; i++) {
        int32_t index = work->batch[i];
        int32_t from = work->group[index];
        int32_t to = work->choice[i];
        if (to == from || (work->members && work->members[from] == 1))
            continue;
        if (work->members) {
            work->members[from]--;
            work->members[to]++;
        }
        resize_group(work, from, -size_of(work, index));
        resize_group(work, to, size_of(work, index));
        work->group[index] = to;
        work->batch[moved++] = index;
    }
    return moved;
}

/* `tracks` is false in a pass after which every cell chooses again, or none. */
static spectral_status run_pass(spectral_context *ctx, moving *work, int64_t batch_size,
                                const int32_t *offsets, bool tracks, int64_t *moved)
{
    int64_t n = work->level->count;
    double nanos = 20 + 4 * (double)link_count(work->level) / (double)n;
    for (int64_t batch = 0; batch / STRIDE * STRIDE * batch_size < n; batch++) {
        int64_t window = batch / STRIDE * STRIDE * batch_size;
        int64_t end = MIN(window + STRIDE * batch_size, n);
        int64_t count = 0;
        for (int64_t index = window + offsets[batch % STRIDE]; index < end; index += STRIDE) {
            work->batch[count] = (int32_t)index;
            count += work->unsettled[index] && work->group[index] >= 0;
            work->unsettled[index] = !tracks;
        }
        spectral_status status = parallel_for(ctx, count, nanos, choose_range, work);
        if (status)
            return status;
        count = apply_choices(work, count);
        *moved += count;
        status =
            tracks ? parallel_for(ctx, count, nanos / 4, unsettle_neighbors, work) : SPECTRAL_OK;
        if (status)
            return status;
    }
    return SPECTRAL_OK;
}

spectral_status move_cells(spectral_context *ctx, const cell_graph *level,
                           const move_request *request, int32_t *group, int64_t count)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t n = level->count;
    int64_t batch_size = CLAMP(n / BATCHES, 1, LARGEST_BATCH);
    int64_t longest = 0;
    for (int64_t index = 0; index < n; index++)
        longest = MAX(longest, level->links.start[index + 1] - level->links.start[index]);
    moving work = {level,
                   *request,
                   group,
                   pool_zeros(&scratch, count, sizeof(double)),
                   pool_array(&scratch, count, sizeof(float)),
                   request->keeps_groups ? pool_zeros(&scratch, count, sizeof(int32_t)) : NULL,
                   pool_array(&scratch, n, 1),
                   tallies_create(&scratch, MIN(longest + 1, n)),
                   pool_array(&scratch, batch_size, sizeof(int32_t)),
                   pool_array(&scratch, batch_size, sizeof(int32_t)),
                   move_kernels_for(ctx)};
    if (!work.group_size || !work.penalty || (request->keeps_groups && !work.members) ||
        !work.unsettled || !work.tallies || !work.batch || !work.choice)
        return SPECTRAL_ERR_MEMORY;
    memset(work.unsettled, 1, (size_t)n);
    for (int64_t index = 0; index < n; index++) {
        if (group[index] < 0)
            continue;
        work.group_size[group[index]] += size_of(&work, index);
        if (work.members)
            work.members[group[index]]++;
    }
    if (request->sizes)
        memcpy(work.group_size, request->sizes, (size_t)count * sizeof(double));
    for (int32_t each = 0; each < count; each++)
        resize_group(&work, each, 0);
    if (request->choosers)
        memcpy(work.unsettled, request->choosers, (size_t)n);

    int32_t offsets[STRIDE];
    for (int32_t i = 0; i < STRIDE; i++)
        offsets[i] = i;
    random_stream stream = random_open(request->seed, 0);
    random_shuffle(&stream, offsets, STRIDE, STRIDE);
    int64_t moved = count;
    for (int pass = 0; pass < request->passes; pass++) {
        bool tracks = pass + 1 < request->passes && 4 * moved < n;
        moved = 0;
        spectral_status status = run_pass(ctx, &work, batch_size, offsets, tracks, &moved);
        if (status || (double)moved <= SETTLED_SHARE * (double)n * (request->resolution > 0))
            return status;
    }
    return SPECTRAL_OK;
}

spectral_status gather_cells(spectral_context *ctx, const cell_graph *level,
                             const move_request *request, int32_t *group, int64_t *count)
{
    for (int32_t index = 0; index < level->count; index++)
        group[index] = index;
    spectral_status status = move_cells(ctx, level, request, group, level->count);
    *count = level->count;
    return status ? status : labels_close_gaps(ctx, group, level->count, count);
}
