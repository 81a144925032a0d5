#include "hierarchy/cell_graph.h"

#include "data/uneven.h"
#include "hierarchy/tally.h"
#include "metrics/labels.h"

enum { PRODUCT_COLUMNS = 64, LINK_RUN = 128, LOOKAHEAD = 8 };

void cell_add(cell_sums *sum, const cell_sums *part)
{
    sum->size += part->size;
    sum->mass += part->mass;
    sum->volume += part->volume;
    sum->inner += part->inner;
    sum->width = MAX(sum->width, part->width);
    sum->spacing += part->spacing;
    sum->inverse_dimension += part->inverse_dimension;
}

typedef struct contraction {
    const cell_graph *level;
    const int32_t *group;
    int64_t *member_start;
    int32_t *members;
    int64_t *work_start; /* running sums of the groups' links */
    tally *tallies;
    cell_graph *made;
    int64_t *start;
    int32_t *column;
    double *weight;
} contraction;

static void open_group(const contraction *work, int64_t g, tally *row)
{
    tally_open(row, MIN(work->work_start[g + 1] - work->work_start[g], work->made->count));
}

/* A run of one member's links that lead to other groups. */
typedef struct crossings {
    int count;
    int32_t group[LINK_RUN];
    int64_t entry[LINK_RUN];
} crossings;

/* Picks them from the entries `first` to `last` - 1, without a branch. Returns the weight
 * of those that stay within the group `g`. */
static inline __attribute__((always_inline)) double
find_crossings(const contraction *work, int64_t g, int64_t first, int64_t last, crossings *out)
{
    const sparse_rows links = work->level->links;
    double inside = 0;
    int count = 0;
    for (int64_t e = first; e < last; e++) {
        int32_t other = work->group[links.column[e]];
        inside += (other == g) * sparse_value(&links, e);
        out->group[count] = other;
        out->entry[count] = e;
        count += (other != g) & (other >= 0);
    }
    out->count = count;
    return inside;
}

/* Members lie all over the graph, so the starts of their rows are asked for first, then the rows.
 */
static inline __attribute__((always_inline)) void prefetch_members(const contraction *work,
                                                                   int64_t m)
{
    int64_t last = work->member_start[work->made->count] - 1;
    __builtin_prefetch(work->level->links.start + work->members[MIN(m + 2 * LOOKAHEAD, last)]);
    prefetch_links(work->level, work->members[MIN(m + LOOKAHEAD, last)]);
}

static void count_borders(void *job, int64_t begin, int64_t end, int worker)
{
    const contraction work = *(const contraction *)job;
    const int64_t *start = work.level->links.start;
    tally row = work.tallies[worker];
    crossings run;
    for (int64_t g = begin; g < end; g++) {
        open_group(&work, g, &row);
        for (int64_t m = work.member_start[g]; m < work.member_start[g + 1]; m++) {
            prefetch_members(&work, m);
            int64_t last = start[work.members[m] + 1];
            for (int64_t first = start[work.members[m]]; first < last; first += LINK_RUN) {
                find_crossings(&work, g, first, MIN(first + LINK_RUN, last), &run);
                for (int i = 0; i < run.count; i++)
                    tally_place(&row, run.group[i]);
            }
        }
        work.start[g] = row.count;
        tally_clear(&row);
    }
}

/* Adds a member's borders to the row of its group `g`, or to `inside` if they stay within it. */
static inline void add_borders(const contraction *work, int64_t g, int32_t index, tally *row,
                               border *inside)
{
    const sparse_rows *links = &work->level->links;
    int64_t last = links->start[index + 1];
    crossings run;
    for (int64_t first = links->start[index]; first < last; first += LINK_RUN) {
        inside->weight += find_crossings(work, g, first, MIN(first + LINK_RUN, last), &run);
        for (int i = 0; i < run.count; i++) {
            border link = border_at(work->level, index, run.entry[i]);
            int64_t entry = work->start[g] + tally_place(row, run.group[i]);
            work->column[entry] = run.group[i];
            work->weight[entry] += link.weight;
            work->made->edges[entry] += link.edges;
            work->made->spacing[entry] += link.spacing;
        }
    }
}

/* Halving a group crosses about half of the links among its cells, and a quarter of those among
 * single vertices, which lie closer together. `inside` has counted each link twice. */
static void close_cell(const cell_graph *level, cell_sums *sum, border inside)
{
    double share = level->graph ? 1.0 / 8 : 1.0 / 4;
    sum->inner += inside.weight;
    sum->width = MAX(sum->width, share * inside.weight);
}

static void write_borders(void *job, int64_t begin, int64_t end, int worker)
{
    const contraction work = *(const contraction *)job;
    tally row = work.tallies[worker];
    for (int64_t g = begin; g < end; g++) {
        cell_sums sum = {0};
        border inside = {0};
        open_group(&work, g, &row);
        for (int64_t m = work.member_start[g]; m < work.member_start[g + 1]; m++) {
            prefetch_members(&work, m);
            cell_sums part = cell_at(work.level, work.members[m]);
            cell_add(&sum, &part);
            add_borders(&work, g, work.members[m], &row, &inside);
        }
        close_cell(work.level, &sum, inside);
        work.made->cells[g] = sum;
        tally_clear(&row);
    }
}

/* Turns the rows' lengths in `start` into starts, and gives the graph zeroed borders. */
static spectral_status allocate_borders(contraction *work)
{
    cell_graph *made = work->made;
    pool *owner = &made->handle.pool;
    int64_t entries = counts_to_starts(work->start, made->count);
    work->column = pool_array(owner, entries, sizeof *work->column);
    work->weight = pool_zeros(owner, entries, sizeof *work->weight);
    made->edges = pool_zeros(owner, entries, sizeof *made->edges);
    made->spacing = pool_zeros(owner, entries, sizeof *made->spacing);
    made->links =
        (sparse_rows){made->count, work->start, work->column, work->weight, SPECTRAL_FLOAT64};
    return work->column && work->weight && made->edges && made->spacing ? SPECTRAL_OK
                                                                        : SPECTRAL_ERR_MEMORY;
}

static spectral_status contract_links(pool *scratch, contraction *work)
{
    const cell_graph *level = work->level;
    int64_t count = work->made->count;
    work->member_start = pool_array(scratch, count + 1, sizeof(int64_t));
    work->members = pool_array(scratch, level->count, sizeof(int32_t));
    work->work_start = pool_zeros(scratch, count + 1, sizeof(int64_t));
    if (!work->member_start || !work->members || !work->work_start)
        return SPECTRAL_ERR_MEMORY;
    labels_group(work->group, level->count, count, work->member_start, work->members);
    int64_t longest = 0;
    for (int64_t index = 0; index < level->count; index++) {
        int32_t g = work->group[index];
        if (g < 0)
            continue;
        work->work_start[g] += level->links.start[index + 1] - level->links.start[index];
        longest = MAX(longest, work->work_start[g]);
    }
    counts_to_starts(work->work_start, count);
    work->tallies = tallies_create(scratch, MIN(longest, count));
    if (!work->tallies)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_uneven(scratch->ctx, work->work_start, count, 3, count_borders, work);
    if (!status)
        status = allocate_borders(work);
    return status ? status
                  : parallel_uneven(scratch->ctx, work->work_start, count, 6, write_borders, work);
}

/* The count x count weights between groups, as Hᵀ S H for their indicator columns H. */
static spectral_status multiply_indicators(pool *scratch, const contraction *work, double *between)
{
    const spectral_graph *graph = work->level->graph;
    int64_t count = work->made->count;
    spectral_type type = graph_takes_float(graph) ? SPECTRAL_FLOAT32 : SPECTRAL_FLOAT64;
    block x = block_allocate(scratch, graph->n, MIN(count, PRODUCT_COLUMNS), type);
    block y = block_allocate(scratch, graph->n, MIN(count, PRODUCT_COLUMNS), type);
    if (!x.values || !y.values)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t first = 0; first < count; first += x.width) {
        int64_t width = MIN(x.width, count - first);
        for (int64_t vertex = 0; vertex < graph->n; vertex++)
            for (int64_t j = 0; j < width; j++)
                real_put(block_row(&x, vertex), type, j, work->group[vertex] == first + j);
        spectral_status status = graph_multiply(scratch->ctx, graph, &x, &y);
        if (status)
            return status;
        for (int64_t vertex = 0; vertex < graph->n; vertex++)
            for (int64_t j = 0; work->group[vertex] >= 0 && j < width; j++)
                between[work->group[vertex] * count + first + j] +=
                    real_at(block_row(&y, vertex), type, j);
    }
    return SPECTRAL_OK;
}

static void sum_vertices(const contraction *work)
{
    for (int64_t vertex = 0; vertex < work->level->count; vertex++) {
        cell_sums part = cell_at(work->level, vertex);
        if (work->group[vertex] >= 0)
            cell_add(&work->made->cells[work->group[vertex]], &part);
    }
}

/* For the vertices of a graph that lists no edges. */
static spectral_status contract_by_products(pool *scratch, contraction *work)
{
    cell_graph *made = work->made;
    int64_t count = made->count;
    double *between = pool_zeros(scratch, count * count, sizeof *between);
    spectral_status status =
        between ? multiply_indicators(scratch, work, between) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    sum_vertices(work);
    for (int64_t a = 0; a < count; a++) {
        close_cell(work->level, &made->cells[a],
                   (border){.weight = MAX(between[a * count + a], 0)});
        between[a * count + a] = 0;
        for (int64_t b = 0; b < count; b++)
            work->start[a] += between[a * count + b] > 0;
    }
    status = allocate_borders(work);
    for (int64_t i = 0, entry = 0; !status && i < count * count; i++)
        if (between[i] > 0) {
            work->column[entry] = (int32_t)(i % count);
            work->weight[entry++] = between[i];
        }
    return status;
}

/* Gives the contraction a graph of zeroed cells, which the caller then owns. */
static spectral_status open_contraction(spectral_context *ctx, contraction *work, int64_t count)
{
    const cell_graph *level = work->level;
    cell_graph *made = work->made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    pool *owner = &made->handle.pool;
    made->traits = level->traits;
    made->count = count;
    made->cells = pool_zeros(owner, count, sizeof *made->cells);
    work->start = pool_zeros(owner, count + 1, sizeof *work->start);
    if (!made->cells || !work->start)
        return SPECTRAL_ERR_MEMORY;
    if (!level->sample)
        return SPECTRAL_OK;
    int64_t sampled = level->sample->points->rows;
    made->sample = handle_hold(&made->handle, level->sample);
    made->sample_cell = pool_copy(owner, level->sample_cell, sampled, sizeof(int32_t));
    if (!made->sample_cell)
        return SPECTRAL_ERR_MEMORY;
    labels_compose(made->sample_cell, sampled, work->group);
    return SPECTRAL_OK;
}

spectral_status contract_cells(spectral_context *ctx, const cell_graph *level, const int32_t *group,
                               int64_t count, cell_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    contraction work = {.level = level, .group = group};
    spectral_status status = open_contraction(ctx, &work, count);
    OWNED cell_graph *made = work.made;
    if (!status)
        status = (level->links.start ? contract_links : contract_by_products)(&scratch, &work);
    if (!status)
        *out = handle_retain(made);
    return status;
}

spectral_status contract_components(spectral_context *ctx, const cell_graph *vertices,
                                    cell_graph **out)
{
    contraction work = {.level = vertices, .group = vertices->graph->component};
    spectral_status status = open_contraction(ctx, &work, vertices->graph->component_count);
    OWNED cell_graph *made = work.made;
    if (!status)
        status = allocate_borders(&work);
    if (status)
        return status;
    sum_vertices(&work);
    for (int64_t c = 0; c < made->count; c++)
        close_cell(vertices, &made->cells[c], (border){.weight = made->cells[c].volume});
    *out = handle_retain(made);
    return SPECTRAL_OK;
}
