/* Assignment among many centres. Rows are grouped by an anchor, the centre that they had before,
 * and a group is measured only against the centres near its anchor.
 *
 * Take a row at r from its anchor, whose nearest centre is at d. The row has a centre within r + d,
 * so none farther than 2r + d from the anchor can be its nearest. An exact pass measures all within
 * that bound, and an approximate one a fixed number. */
#include "core/sort.h"
#include "kmeans/steps.h"
#include "metrics/labels.h"

enum { NEAR_CENTERS = 40, GROUP_ROWS = 2048 };

/* A row whose squared distance is this many times its group's mean may belong to a far centre, if
 * the centres have jumped. */
static const double OUTLYING = 1.6;

/* Covers the rounding of distances in float. */
static const double BOUND_SAFETY = 1e-3;

static const double LONGEST_GROUP_NANOS = 3e7;

typedef struct nearby_pass {
    const partition *part;
    bool checks_outliers;
    int32_t *members; /* the rows, anchor by anchor */
    int64_t groups;
    int64_t *group_starts; /* in `members`; an anchor with many rows has several groups */
    int32_t *group_anchors;
    ranked *by_distance; /* for each worker: the centres, and then a group's rows */
    int32_t *listed;     /* for each worker: the centres alone */
    char *workspaces;    /* for each worker: a tile */
    atomic_int_fast64_t moved;
} nearby_pass;

/* One task's group of rows, and the centres with their squared distances from its anchor. */
typedef struct row_group {
    const partition *part;
    int32_t anchor;
    int64_t count;
    ranked *rows;
    ranked *centers;
    int32_t *listed;
    void *workspace;
} row_group;

static void measure_centers(const row_group *group)
{
    const partition *part = group->part;
    int64_t columns = part->space->points->columns;
    int64_t bytes = columns * type_size(part->space->type);
    const tile_functions *kernels = tile_functions_for(part->space->ctx, part->space->type);
    const char *anchor = (const char *)part->anchors.prepared + group->anchor * bytes;
    for (int64_t first = 0; first < part->centers.count; first += TILE_ROWS) {
        int64_t count = MIN(TILE_ROWS, part->centers.count - first);
        const void *centers[TILE_ROWS];
        double gaps[TILE_ROWS];
        for (int64_t i = 0; i < TILE_ROWS; i++)
            centers[i] = (const char *)part->centers.prepared + (first + MIN(i, count - 1)) * bytes;
        kernels->measure_rows(centers, count, columns, 1, anchor, 1, gaps, TILE_ROWS);
        for (int64_t i = 0; i < count; i++)
            group->centers[first + i] = (ranked){gaps[i], first + i};
    }
}

static void list_centers(const row_group *group, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        group->listed[i] = (int32_t)group->centers[i].index;
}

/* Labels a tile of the group's rows by the first `candidates` listed centres, and makes each one's
 * key its squared distance. */
static void label_tile(const row_group *group, int64_t first, int64_t candidates)
{
    const partition *part = group->part;
    int64_t count = MIN(TILE_ROWS, group->count - first);
    int32_t rows[TILE_ROWS] = {0};
    for (int64_t i = 0; i < count; i++) {
        rows[i] = (int32_t)group->rows[first + i].index;
        prefetch_row(part->space->points,
                     group->rows[MIN(first + TILE_ROWS + i, group->count - 1)].index, 0, ROW_BODY);
    }
    tile_ranking ranking;
    space_rank_listed(part->space, &part->centers, group->listed, candidates, rows, count,
                      group->workspace, &ranking);
    for (int64_t i = 0; i < count; i++) {
        part->labels[rows[i]] = group->listed[ranking.label[i]];
        group->rows[first + i].key = ranking.nearest[i];
    }
}

/* Rows at like distances from the anchor share a tile, so that few get a wider bound than they
 * need.
 */
static void label_exactly(const row_group *group)
{
    const partition *part = group->part;
    const row_space *space = part->space;
    const double *anchor = center_at(space, &part->anchors, group->anchor);
    for (int64_t i = 0; i < group->count; i++) {
        prefetch_row(space->points, group->rows[MIN(i + 8, group->count - 1)].index, 0, ROW_BODY);
        group->rows[i].key = space_offset(space, group->rows[i].index, anchor, NULL, 0, NULL);
    }
    sort_ranked(group->rows, group->count);
    sort_ranked(group->centers, part->centers.count);
    list_centers(group, part->centers.count);
    int64_t candidates = 1;
    for (int64_t first = 0; first < group->count; first += TILE_ROWS) {
        double farthest = group->rows[MIN(first + TILE_ROWS, group->count) - 1].key;
        double bound = (2 * sqrt(farthest) + sqrt(group->centers[0].key)) * (1 + BOUND_SAFETY);
        while (candidates < part->centers.count && group->centers[candidates].key <= bound * bound)
            candidates++;
        label_tile(group, first, candidates);
    }
}

static bool anchors_are_pivots(const partition *part)
{
    return 2 * part->anchors.count < part->centers.count;
}

/* Centres that were seeded since the last pass are tried by all: each is a single row, which in
 * many dimensions is near no anchor. */
static void label_approximately(const row_group *group)
{
    const partition *part = group->part;
    int64_t centers = part->centers.count;
    int64_t older = anchors_are_pivots(part) ? centers : MIN(part->anchors.count, centers);
    for (int64_t c = older; c < centers; c++)
        group->centers[c].key = 0;
    int64_t candidates = MIN(NEAR_CENTERS + centers - older, centers);
    select_ranked(group->centers, centers, candidates - 1);
    list_centers(group, candidates);
    for (int64_t first = 0; first < group->count; first += TILE_ROWS)
        label_tile(group, first, candidates);
}

/* Follows label_approximately(). */
static void relabel_outliers(row_group group)
{
    double mean = 0;
    for (int64_t i = 0; i < group.count; i++)
        mean += group.rows[i].key / (double)group.count;
    double limit = OUTLYING * mean;
    int64_t outliers = 0;
    for (int64_t i = 0; i < group.count; i++)
        if (group.rows[i].key > limit)
            group.rows[outliers++] = group.rows[i];
    group.count = outliers;
    if (outliers > 0)
        label_exactly(&group);
}

static void label_groups(void *job, int64_t begin, int64_t end, int worker)
{
    nearby_pass *work = job;
    const partition *part = work->part;
    int64_t centers = part->centers.count;
    for (int64_t g = begin; g < end; g++) {
        const int32_t *members = work->members + work->group_starts[g];
        ranked *own = work->by_distance + worker * (centers + GROUP_ROWS);
        row_group group = {.part = part,
                           .anchor = work->group_anchors[g],
                           .count = work->group_starts[g + 1] - work->group_starts[g],
                           .rows = own + centers,
                           .centers = own,
                           .listed = work->listed + worker * centers,
                           .workspace = work->workspaces + worker * part->space->tile_bytes};
        for (int64_t i = 0; i < group.count; i++)
            group.rows[i].index = members[i];
        measure_centers(&group);
        if (part->method == ASSIGN_NEARBY)
            label_approximately(&group);
        else
            label_exactly(&group);
        if (work->checks_outliers)
            relabel_outliers(group);
        int64_t moved = 0;
        for (int64_t i = 0; i < group.count; i++)
            moved += part->labels[members[i]] != group.anchor;
        atomic_fetch_add_explicit(&work->moved, moved, memory_order_relaxed);
    }
}

static void cut_groups(nearby_pass *work, const int64_t *starts, int64_t most_rows)
{
    int64_t anchors = work->part->anchors.count;
    for (int32_t anchor = 0; anchor < anchors; anchor++)
        for (int64_t first = starts[anchor]; first < starts[anchor + 1]; first += most_rows) {
            work->group_starts[work->groups] = first;
            work->group_anchors[work->groups++] = anchor;
        }
    work->group_starts[work->groups] = starts[anchors];
}

/* Rows without an anchor take the nearest of the first centres, which seeding has spread out. */
static spectral_status anchor_at_pivots(partition *part)
{
    center_set pivots = part->centers;
    pivots.count = divide_up(pivots.count, CENTERS_PER_PIVOT);
    spectral_status status = centers_copy(part->space, &pivots, &part->anchors);
    return status ? status : space_assign(part->space, &pivots, 1, part->labels, NULL, NULL);
}

static spectral_status run_nearby_pass(partition *part, bool checks_outliers, int64_t *moved)
{
    const row_space *space = part->space;
    SCOPED pool scratch = scratch_open(space->ctx);
    int64_t rows = space->points->rows;
    int64_t centers = part->centers.count;
    int64_t workers = parallel_workers(space->ctx);
    /* Even a group that needs every centre must be short enough to cancel. */
    int64_t most_tiles = (int64_t)(LONGEST_GROUP_NANOS / space_tile_nanos(space, centers));
    int64_t most_rows = CLAMP(most_tiles * TILE_ROWS, TILE_ROWS, GROUP_ROWS);
    int64_t most_groups = part->anchors.count + rows / most_rows + 1;
    int64_t *starts = pool_array(&scratch, part->anchors.count + 1, sizeof *starts);
    nearby_pass work = {
        .part = part,
        .checks_outliers = checks_outliers,
        .members = pool_array(&scratch, rows, sizeof *work.members),
        .group_starts = pool_array(&scratch, most_groups, sizeof *work.group_starts),
        .group_anchors = pool_array(&scratch, most_groups, sizeof *work.group_anchors),
        .by_distance = pool_array(&scratch, workers * (centers + GROUP_ROWS), sizeof(ranked)),
        .listed = pool_array(&scratch, workers * centers, sizeof *work.listed),
        .workspaces = pool_array(&scratch, workers, space->tile_bytes)};
    if (!starts || !work.members || !work.group_starts || !work.group_anchors ||
        !work.by_distance || !work.listed || !work.workspaces)
        return SPECTRAL_ERR_MEMORY;
    labels_group(part->labels, rows, part->anchors.count, starts, work.members);
    cut_groups(&work, starts, most_rows);
    double nanos = (double)space->tiles / (double)work.groups *
                   space_tile_nanos(space, part->method == ASSIGN_NEARBY ? NEAR_CENTERS : centers);
    spectral_status status = parallel_for(space->ctx, work.groups, nanos, label_groups, &work);
    if (status)
        return status;
    *moved = atomic_load(&work.moved);
    return centers_copy(space, &part->centers, &part->anchors);
}

spectral_status assign_nearby(partition *part, bool fresh, int64_t *moved)
{
    spectral_status status = part->anchors.count ? SPECTRAL_OK : anchor_at_pivots(part);
    /* From pivots, so many rows stay far from their centres that none would stand out. */
    if (!status && anchors_are_pivots(part))
        status = run_nearby_pass(part, false, moved);
    return status ? status : run_nearby_pass(part, fresh && part->method == ASSIGN_NEARBY, moved);
}
