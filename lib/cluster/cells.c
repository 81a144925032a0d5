/* Mending k-means's labels of a sparse graph. The embedding is cut into many cells, which are
 * joined up again by the graph's own weights, in one of two ways.
 *
 * Where a long shape's own slow waves are as low as the eigenvalue of a neck, the vectors mix the
 * two, and k-means cuts the shape. The neck is still a jump in those vectors, though, so joining
 * the cells for the least NCut finds it.
 *
 * Where a graph has more islands than clusters, the least NCut spends the clusters on some of them,
 * no better than the others, and leaves most rows in one. Modularity shares the rows out. */
#include "cluster/recipe.h"
#include "kmeans/kmeans.h"

enum { CELLS_EACH = 4, EXTRA_CELLS = 16, ROWS_IN_CELL = 8 };
/* A small gain says nothing of which partition is the true one. */
static const double CLEAR_GAIN = 0.4;
/* Labels are lopsided if two rows share a cluster this many times as often as with equal sizes. */
static const double LOPSIDED = 3;
/* Islands are left over if half as many clusters again raise the mean conductance by less. */
static const double NEXT_ISLANDS = 3;

typedef struct cell_graph {
    const spectral_graph *graph;
    const int32_t *cell; /* each vertex's; those with -1 take no part */
    int64_t count;
    double *between; /* count x count */
    double *mass;

    /* The same between the groups that have been joined so far. */
    double *weight;
    double *volume;
    /* The cell that each has been joined to. A group's first cell names itself; an empty one, -1.
     */
    int32_t *group;
    int64_t groups;
} cell_graph;

static void sum_cell_weights(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const cell_graph *cells = job;
    const sparse_rows *edges = &cells->graph->edges;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        int64_t own = cells->cell[vertex];
        if (own < 0)
            continue;
        sums[cells->count * cells->count + own] += vertex_mass(cells->graph, vertex);
        for (int64_t entry = edges->start[vertex]; entry < edges->start[vertex + 1]; entry++) {
            int64_t other = cells->cell[edges->column[entry]];
            if (other >= 0)
                sums[own * cells->count + other] += sparse_value(edges, entry);
        }
    }
}

typedef double joining_gain(const cell_graph *cells, int64_t a, int64_t b);

static double modularity_gain(const cell_graph *cells, int64_t a, int64_t b)
{
    return cells->weight[a * cells->count + b] -
           cells->volume[a] * (cells->volume[b] / cells->graph->volume);
}

static double ncut_gain(const cell_graph *cells, int64_t a, int64_t b)
{
    const double *weight = cells->weight;
    int64_t count = cells->count;
    double cut_a = cells->volume[a] - weight[a * count + a];
    double cut_b = cells->volume[b] - weight[b * count + b];
    return cut_a / cells->volume[a] + cut_b / cells->volume[b] -
           (cut_a + cut_b - 2 * weight[a * count + b]) / (cells->volume[a] + cells->volume[b]);
}

/* Joins the best two groups that have an edge between them; false if there are none. */
static bool join_best(cell_graph *cells, joining_gain *gain_of_joining)
{
    int64_t count = cells->count;
    double best = -INFINITY;
    int32_t kept = -1;
    int32_t gone = -1;
    for (int32_t a = 0; a < count; a++)
        for (int32_t b = a + 1; cells->group[a] == a && b < count; b++) {
            if (cells->group[b] != b || cells->weight[a * count + b] == 0)
                continue;
            double gain = gain_of_joining(cells, a, b);
            if (gain > best) {
                best = gain;
                kept = a;
                gone = b;
            }
        }
    if (kept < 0)
        return false;
    cells->volume[kept] += cells->volume[gone];
    for (int64_t c = 0; c < count; c++)
        cells->weight[kept * count + c] += cells->weight[gone * count + c];
    for (int64_t c = 0; c < count; c++) {
        cells->weight[c * count + kept] += cells->weight[c * count + gone];
        cells->group[c] = cells->group[c] == gone ? kept : cells->group[c];
    }
    return true;
}

static void part_cells(cell_graph *cells)
{
    int64_t count = cells->count;
    cells->groups = 0;
    memcpy(cells->weight, cells->between, (size_t)(count * count) * sizeof *cells->weight);
    for (int32_t a = 0; a < count; a++) {
        cells->group[a] = cells->mass[a] > 0 ? a : -1;
        cells->groups += cells->mass[a] > 0;
        cells->volume[a] = 0;
        for (int64_t b = 0; b < count; b++)
            cells->volume[a] += cells->weight[a * count + b];
    }
}

/* Goes on down to `k` groups, and returns their NCut; infinity if there cannot be so few. */
static double join_cells(cell_graph *cells, joining_gain *gain, int64_t k)
{
    while (cells->groups > k && join_best(cells, gain))
        cells->groups--;
    double ncut = 0;
    for (int64_t a = 0; a < cells->count; a++)
        if (cells->group[a] == a)
            ncut += 1 - cells->weight[a * cells->count + a] / cells->volume[a];
    return cells->groups == k ? ncut : INFINITY;
}

/* Writes the groups as labels, unless one of them has less than this mass. */
static bool take_groups(const cell_graph *cells, double least_mass, int32_t *labels)
{
    double mass[MOST_CELLS] = {0};
    int32_t label[MOST_CELLS] = {0};
    for (int64_t c = 0; c < cells->count; c++)
        if (cells->group[c] >= 0)
            mass[cells->group[c]] += cells->mass[c];
    for (int32_t c = 0, next = 0; c < cells->count; c++) {
        if (cells->group[c] < 0)
            continue;
        if (cells->group[c] == c && mass[c] < least_mass)
            return false;
        label[c] = cells->group[c] == c ? next++ : label[cells->group[c]];
    }
    for (int64_t vertex = 0; vertex < cells->graph->n; vertex++)
        if (cells->cell[vertex] >= 0)
            labels[vertex] = label[cells->cell[vertex]];
    return true;
}

static bool share_out(cell_graph *cells, int64_t k, int32_t *labels)
{
    part_cells(cells);
    return isfinite(join_cells(cells, modularity_gain, k)) && take_groups(cells, 0, labels);
}

static spectral_status is_lopsided(spectral_context *ctx, const spectral_graph *graph,
                                   const int32_t *labels, int64_t k, bool *lopsided)
{
    SCOPED pool scratch = scratch_open(ctx);
    const part *clusters = measure_parts(&scratch, graph, labels, k);
    double together = 0;
    for (int64_t c = 0; clusters && c < k; c++)
        together += clusters[c].mass / graph->total_mass * (clusters[c].mass / graph->total_mass);
    *lopsided = together * (double)k > LOPSIDED;
    return clusters ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

static spectral_status rejoin(spectral_context *ctx, cell_graph *cells, int64_t k, int32_t *labels)
{
    const spectral_graph *graph = cells->graph;
    cut_scores before;
    spectral_status status = graph_cut_scores(ctx, graph, labels, k, &before);
    if (status)
        return status;
    int64_t more = k + k / 2;
    part_cells(cells);
    double finer = join_cells(cells, ncut_gain, more);
    double ncut = join_cells(cells, ncut_gain, k);
    if (ncut < CLEAR_GAIN * before.normalized &&
        take_groups(cells, STRAY_SHARE * graph->total_mass / (double)k, labels))
        note_text(ctx, "refinement", "cut at necks");

    bool lopsided = false;
    if (finer / (double)more < NEXT_ISLANDS * MIN(ncut, before.normalized) / (double)k)
        status = is_lopsided(ctx, graph, labels, k, &lopsided);
    if (!status && lopsided && share_out(cells, k, labels))
        note_text(ctx, "refinement", "islands joined by modularity");
    return status;
}

/* `cell` is each own vertex's. */
static spectral_status weigh_cells(pool *owner, const spectral_graph *graph, const int32_t *cell,
                                   int64_t count, cell_graph *cells)
{
    *cells = (cell_graph){.graph = graph,
                          .cell = shard_extend(owner, graph->shard, cell, sizeof *cell),
                          .count = count,
                          .between = pool_array(owner, (count + 1) * count, sizeof(double)),
                          .weight = pool_array(owner, count * count, sizeof(double)),
                          .volume = pool_array(owner, count, sizeof(double)),
                          .group = pool_array(owner, count, sizeof(int32_t))};
    if (!cells->cell || !cells->between || !cells->weight || !cells->volume || !cells->group)
        return SPECTRAL_ERR_MEMORY;
    cells->mass = cells->between + count * count;
    return graph_sum(owner->ctx, graph, graph->row_nanos, sum_cell_weights, cells,
                     (count + 1) * count, cells->between);
}

spectral_status join_by_modularity(spectral_context *ctx, const spectral_graph *graph,
                                   int64_t count, int64_t k, int32_t *labels, bool *joined)
{
    SCOPED pool scratch = scratch_open(ctx);
    cell_graph cells;
    spectral_status status = weigh_cells(&scratch, graph, labels, count, &cells);
    *joined = !status && share_out(&cells, k, labels);
    return status;
}

spectral_status cut_at_necks(spectral_context *ctx, const spectral_graph *graph,
                             const spectral_matrix *embedding, const uint8_t *faint, int64_t k,
                             uint64_t seed, int32_t *labels)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_kmeans *fit = NULL;
    int64_t count =
        MIN(CELLS_EACH * k + EXTRA_CELLS, MIN(MOST_CELLS, graph_total(graph) / ROWS_IN_CELL));
    if (count < 2 * k)
        return SPECTRAL_OK;
    mute_begin(ctx);
    spectral_status status = fit_vertices(
        ctx, graph, &(kmeans_request){embedding, count, seed, .restarts = 1, .passes = 20}, &fit);
    mute_end(ctx);
    if (status)
        return status;
    unlabel_faint(graph, faint, fit->labels);
    cell_graph cells;
    status = weigh_cells(&scratch, graph, fit->labels, fit->count, &cells);
    return status ? status : rejoin(ctx, &cells, k, labels);
}
