/* Groups that lie very far apart defeat a screen in float, whose error grows with the distance from
 * one common centre. So each group is searched by itself. A list is kept if it ends nearer than any
 * row of another group can be, and the other lists are searched among all rows. */
#include "kmeans/kmeans.h"
#include "metrics/labels.h"
#include "neighbors/searches.h"

enum { SAMPLE_ROWS = 256, MOST_GROUPS = 64 };

/* Of squared radii: the least drop that one more pivot must bring, and all of them together. */
static const double SUDDEN_DROP = 100;
static const double WHOLE_DROP = 1000;

/* Farthest-first traversal of a sample. Its covering radius drops suddenly once each group has a
 * pivot. Sets *count to the pivots at the last such drop, or to 0. */
static spectral_status choose_pivots(const metric_space *space, uint64_t seed,
                                     int32_t pivots[MOST_GROUPS], int64_t *count)
{
    SCOPED pool scratch = scratch_open(space->ctx);
    const int32_t *sample = spread_sample(&scratch, space->points.matrix->rows, SAMPLE_ROWS, seed);
    double *widened = pool_array(&scratch, space->columns, sizeof *widened);
    if (!sample || !widened)
        return SPECTRAL_ERR_MEMORY;
    double gaps[SAMPLE_ROWS];
    double radii[MOST_GROUPS];
    int64_t farthest = 0;
    *count = 0;
    for (int64_t p = 0; p < MOST_GROUPS; p++) {
        pivots[p] = sample[farthest];
        widen_query(space, pivots[p], widened);
        farthest = 0;
        for (int64_t i = 0; i < SAMPLE_ROWS; i++) {
            double gap = exact_key(space, pivots[p], widened, sample[i]);
            gaps[i] = p == 0 ? gap : MIN(gaps[i], gap);
            farthest = gaps[i] > gaps[farthest] ? i : farthest;
        }
        radii[p] = gaps[farthest];
        if (p > 0 && SUDDEN_DROP * radii[p] < radii[p - 1] && WHOLE_DROP * radii[p] < radii[0])
            *count = p + 1;
        spectral_status status = checkpoint(space->ctx);
        if (status)
            return status;
    }
    return SPECTRAL_OK;
}

typedef struct grouping {
    int64_t count;
    int64_t starts[MOST_GROUPS + 1];
    int32_t *members;
    double *clearance; /* for each row: no row of another group is nearer */
    int32_t *unsettled;
    int64_t unsettled_count;
} grouping;

static spectral_status form_groups(pool *owner, const spectral_matrix *points,
                                   const int32_t *pivots, grouping *groups)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *centers = NULL;
    int32_t *labels = pool_array(&scratch, points->rows, sizeof *labels);
    double *nearest = pool_array(&scratch, points->rows, sizeof *nearest);
    groups->clearance = pool_array(owner, points->rows, sizeof *groups->clearance);
    groups->members = pool_array(owner, points->rows, sizeof *groups->members);
    groups->unsettled = pool_array(owner, points->rows, sizeof *groups->unsettled);
    if (!labels || !nearest || !groups->clearance || !groups->members || !groups->unsettled)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        matrix_select_rows(ctx, points, pivots, groups->count, SPECTRAL_FLOAT64, &centers);
    if (status)
        return status;
    status = kmeans_assign(ctx, points, centers, false, labels, nearest, groups->clearance);
    if (status)
        return status;
    /* Half the lead of the nearest pivot over the second, less an allowance for rounding. */
    for (int64_t row = 0; row < points->rows; row++)
        groups->clearance[row] = (0.99 * groups->clearance[row] - nearest[row]) / 2;
    labels_group(labels, points->rows, groups->count, groups->starts, groups->members);
    return SPECTRAL_OK;
}

/* Lists the rows of one group, but for those that it adds to the unsettled ones. */
static spectral_status search_group(const collector *into, neighbor_request request,
                                    const spectral_options *options, group_search *search,
                                    grouping *groups, int64_t group)
{
    spectral_context *ctx = into->space->ctx;
    spectral_neighbors *lists = into->lists;
    const int32_t *members = groups->members + groups->starts[group];
    int64_t size = groups->starts[group + 1] - groups->starts[group];
    if (size <= lists->count) {
        memcpy(groups->unsettled + groups->unsettled_count, members,
               (size_t)size * sizeof *members);
        groups->unsettled_count += size;
        return SPECTRAL_OK;
    }
    OWNED spectral_matrix *rows = NULL;
    OWNED spectral_neighbors *found = NULL;
    spectral_status status = matrix_copy_rows(ctx, request.points, members, size, &rows);
    if (status)
        return status;
    request.points = rows;
    request.may_renumber = false;
    mute_begin(ctx);
    status = search(ctx, &request, options, &found);
    mute_end(ctx);
    if (status)
        return status;
    lists->recall -= (1 - found->recall) * (double)size / (double)lists->rows;
    for (int64_t i = 0; !status && i < size; i++) {
        for (int64_t j = 0; j < lists->count; j++) {
            lists->index[members[i] * lists->count + j] =
                members[found->index[i * lists->count + j]];
            lists->distance[members[i] * lists->count + j] = found->distance[i * lists->count + j];
        }
        if (!(found->distance[(i + 1) * lists->count - 1] < groups->clearance[members[i]]))
            groups->unsettled[groups->unsettled_count++] = members[i];
        status = checkpoint_at(ctx, i);
    }
    return status;
}

static spectral_status search_unsettled(const collector *into, const grouping *groups)
{
    int64_t count = into->lists->count;
    OWNED spectral_neighbors *found = NULL;
    spectral_status status =
        lists_allocate(into->space->ctx, groups->unsettled_count, count, &found);
    if (status)
        return status;
    status = search_tiles(&(collector){into->space, found, .query_of_list = groups->unsettled});
    for (int64_t e = 0; !status && e < found->rows * count; e++) {
        int64_t to = groups->unsettled[e / count] * count + e % count;
        into->lists->index[to] = found->index[e];
        into->lists->distance[to] = found->distance[e];
    }
    return status;
}

/* A few far outliers do the screen no harm, so they are not worth a copy of the other rows. */
static bool is_worth_splitting(const grouping *groups)
{
    int64_t rows = groups->starts[groups->count];
    for (int64_t group = 0; group < groups->count; group++)
        if (groups->starts[group + 1] - groups->starts[group] >= rows - rows / 100)
            return false;
    return true;
}

spectral_status search_groups(collector *into, const neighbor_request *request,
                              const spectral_options *options, group_search *search, uint64_t seed,
                              bool *done)
{
    const metric_space *space = into->space;
    spectral_context *ctx = space->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    if (!space->same_rows || into->found || space->metric != SPECTRAL_METRIC_EUCLIDEAN ||
        into->lists->rows < 8 * SAMPLE_ROWS)
        return SPECTRAL_OK;
    int32_t pivots[MOST_GROUPS];
    grouping groups = {0};
    spectral_status status = choose_pivots(space, seed, pivots, &groups.count);
    if (status || groups.count == 0)
        return status;
    status = form_groups(&scratch, request->points, pivots, &groups);
    if (status || !is_worth_splitting(&groups))
        return status;
    *done = true;
    for (int64_t group = 0; !status && group < groups.count; group++)
        status = search_group(into, *request, options, search, &groups, group);
    note_text(ctx, "neighbor_search", "%" PRId64 " distant groups, each by itself", groups.count);
    if (into->lists->recall < 1)
        note_number(ctx, "neighbor_recall", into->lists->recall);
    return status || groups.unsettled_count == 0 ? status : search_unsettled(into, &groups);
}
