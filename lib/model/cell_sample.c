#include "model/cell_sample.h"

#include "core/random.h"
#include "metrics/labels.h"
#include "model/voters.h"

/* The cells take this share of the rows' bytes, but may always take SMALL_MODEL_BYTES. */
static const double SIZE_SHARE = 1.0 / 24;
enum { SMALL_MODEL_BYTES = 256 << 10 };
/* More cells than this add no agreement, unless there are many clusters. */
enum { MOST_CELLS = 8192, CELLS_A_CLUSTER = 16 };
/* A row on a border counts as this many inner ones, which have at least this confidence. */
static const double BORDER_WEIGHT = 8;
static const double INNER_CONFIDENCE = 0.999;
/* Larger cells are made from a sample with this many rows for each. */
enum { SAMPLED_ROWS_A_CELL = 12 };

/* Doubles count as floats, so that both give the same cells. */
static int64_t count_cells(const model_source *source)
{
    const spectral_matrix *rows = source->rows;
    double input = (double)MIN(type_size(rows->type), 4) * (double)spectral_matrix_entries(rows);
    /* A mean and its share of the index, a label, a reach, and the coded coordinates. */
    double cell = 4.4 * (double)rows->columns + 14 +
                  (source->embedding ? 4 + (double)source->embedding->columns : 0);
    double most = (double)MAX(MOST_CELLS, CELLS_A_CLUSTER * source->count);
    return (int64_t)MIN(MAX(SIZE_SHARE * input, SMALL_MODEL_BYTES) / cell, most);
}

static int32_t group_of_row(const model_source *source, int32_t row)
{
    if (source->strays[row])
        return -1;
    bool on_border = source->confidences && source->confidences[row] < INNER_CONFIDENCE;
    return STRATA * source->labels[row] + (on_border ? BORDER : INNER);
}

/* Each distinct row's group, or -1 if it is to be in no cell: a stray, or a cluster's only row.
 * Where that leaves none, all rows are one group. */
static spectral_status group_rows(pool *scratch, const model_source *source,
                                  const distinct_rows *distinct, int32_t *group)
{
    int64_t *size = pool_zeros(scratch, STRATA * source->count, sizeof *size);
    int32_t *renamed = pool_array(scratch, STRATA * source->count, sizeof *renamed);
    if (!size || !renamed)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    for (int64_t i = 0; !status && i < distinct->count; i++) {
        group[i] = group_of_row(source, distinct->row[i]);
        if (group[i] >= 0)
            size[group[i]] += distinct->copies[i];
        status = checkpoint_at(scratch->ctx, i);
    }
    if (status)
        return status;
    bool any = false;
    for (int32_t inner = INNER; inner < STRATA * source->count; inner += STRATA) {
        int32_t border = inner + BORDER;
        bool is_kept = size[inner] + size[border] > 1;
        bool is_divided = MIN(size[inner], size[border]) >= 4 * (int64_t)LEAST_CELL_ROWS;
        renamed[inner] = is_kept ? inner : -1;
        renamed[border] = is_divided ? border : renamed[inner];
        any |= is_kept;
    }
    if (any)
        labels_compose(group, distinct->count, renamed);
    else
        memset(group, 0, (size_t)distinct->count * sizeof *group);
    return SPECTRAL_OK;
}

/* Every group gets a few cells, and the rest go by size. */
static void plan_cells(const int64_t *starts, int64_t cells, cell_sample *sample)
{
    double rows[STRATA] = {0};
    int64_t filled = 0;
    for (int64_t g = 0; g < sample->groups; g++) {
        rows[g % STRATA] += (double)(starts[g + 1] - starts[g]);
        filled += starts[g + 1] > starts[g];
    }
    int64_t each = CLAMP(cells / (2 * MAX(filled, 1)), 1, CELLS_A_CLUSTER / STRATA);
    double rest = (double)MAX(cells - each * filled, 0);
    double rate[STRATA];
    rate[BORDER] = MIN(rest / (rows[INNER] / BORDER_WEIGHT + rows[BORDER]), 1.0 / LEAST_CELL_ROWS);
    rate[INNER] = (rest - rate[BORDER] * rows[BORDER]) / rows[INNER];
    sample->count = 0;
    for (int64_t g = 0; g < sample->groups; g++) {
        int64_t size = starts[g + 1] - starts[g];
        int64_t quota = MIN(each + (int64_t)(rate[g % STRATA] * (double)size), size);
        int64_t drawn = MIN(size, SAMPLED_ROWS_A_CELL * MAX(quota, CELLS_A_CLUSTER));
        sample->group[g] =
            (row_node){(int32_t)sample->count, (int32_t)drawn, .quota = (int32_t)quota};
        sample->count += drawn;
    }
}

/* One of each run of a group's rows: the one with the most copies, or else any. */
static void draw_group(const distinct_rows *distinct, const int32_t *members, int64_t size,
                       const row_node *node, cell_sample *sample)
{
    random_stream random = random_open(0, (uint64_t)node->begin);
    for (int64_t i = 0; i < node->rows; i++) {
        int64_t first = i * size / node->rows;
        int64_t end = (i + 1) * size / node->rows;
        int32_t drawn = members[first + random_below(&random, end - first)];
        for (int64_t other = first; other < end; other++)
            if (distinct->copies[members[other]] > distinct->copies[drawn])
                drawn = members[other];
        sample->row[node->begin + i] = distinct->row[drawn];
        sample->copies[node->begin + i] = distinct->copies[drawn];
    }
}

spectral_status cell_sample_draw(pool *owner, const model_source *source, cell_sample *out)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    if (source->count > INT32_MAX / STRATA)
        return fail(owner->ctx, SPECTRAL_ERR_LIMIT, "a summary has at most %d clusters",
                    INT32_MAX / STRATA);
    distinct_rows distinct;
    spectral_status status = list_distinct_rows(&scratch, source, &distinct);
    if (status)
        return status;
    out->groups = STRATA * source->count;
    out->group = pool_array(owner, out->groups, sizeof *out->group);
    int32_t *group = pool_array(&scratch, distinct.count, sizeof *group);
    int32_t *members = pool_array(&scratch, distinct.count, sizeof *members);
    int64_t *starts = pool_array(&scratch, out->groups + 1, sizeof *starts);
    if (!out->group || !group || !members || !starts)
        return SPECTRAL_ERR_MEMORY;
    status = group_rows(&scratch, source, &distinct, group);
    if (status)
        return status;
    labels_group(group, distinct.count, out->groups, starts, members);
    plan_cells(starts, count_cells(source), out);
    out->row = pool_array(owner, out->count, sizeof *out->row);
    out->copies = pool_array(owner, out->count, sizeof *out->copies);
    if (!out->row || !out->copies)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t g = 0; !status && g < out->groups; g++) {
        draw_group(&distinct, members + starts[g], starts[g + 1] - starts[g], &out->group[g], out);
        status = checkpoint(owner->ctx);
    }
    return status;
}
