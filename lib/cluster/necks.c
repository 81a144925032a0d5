/* Finding necks that the embedding shows but k-means misses. Where a long shape's own slow waves
 * are as low as the eigenvalue of a neck, the vectors mix the two, and k-means cuts the shape. The
 * neck is still a jump in those vectors, though. So this cuts the embedding into many cells, joins
 * them up again by the graph's own weights, and keeps the outcome if its NCut is far lower. */
#include "cluster/recipe.h"
#include "kmeans/kmeans.h"

enum { CELLS_EACH = 4, EXTRA_CELLS = 16, MOST_CELLS = 256, ROWS_IN_CELL = 8 };
/* A small gain says nothing of which partition is the true one. */
static const double CLEAR_GAIN = 0.4;

typedef struct cell_graph {
    const spectral_graph *graph;
    const int32_t *cell; /* each vertex's */
    int64_t count;
    double *weight; /* count x count */
    double *volume;
    int32_t *group; /* the cell that each has been joined to; a group's first cell names itself */
} cell_graph;

static void sum_cell_weights(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const cell_graph *cells = job;
    const sparse_rows *edges = &cells->graph->edges;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        double *row = sums + cells->cell[vertex] * cells->count;
        for (int64_t entry = edges->start[vertex]; entry < edges->start[vertex + 1]; entry++)
            row[cells->cell[edges->column[entry]]] += sparse_value(edges, entry);
    }
}

/* What joining two groups takes off the NCut. */
static double gain_of_joining(const cell_graph *cells, int64_t a, int64_t b)
{
    const double *weight = cells->weight;
    int64_t count = cells->count;
    double cut_a = cells->volume[a] - weight[a * count + a];
    double cut_b = cells->volume[b] - weight[b * count + b];
    return cut_a / cells->volume[a] + cut_b / cells->volume[b] -
           (cut_a + cut_b - 2 * weight[a * count + b]) / (cells->volume[a] + cells->volume[b]);
}

/* Joins the best two groups that have an edge between them; false if there are none. */
static bool join_best(cell_graph *cells)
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

/* The NCut of `k` groups of the cells; infinity if there cannot be so many. */
static double join_cells(cell_graph *cells, int64_t k)
{
    int64_t count = cells->count;
    for (int32_t a = 0; a < count; a++) {
        cells->group[a] = a;
        for (int64_t b = 0; b < count; b++)
            cells->volume[a] += cells->weight[a * count + b];
    }
    int64_t groups = count;
    while (groups > k && join_best(cells))
        groups--;
    double ncut = 0;
    for (int64_t a = 0; a < count; a++)
        ncut += cells->group[a] == a ? 1 - cells->weight[a * count + a] / cells->volume[a] : 0;
    return groups == k ? ncut : INFINITY;
}

/* Writes the groups as labels, unless one of them is no more than a speck. */
static bool take_groups(const cell_graph *cells, const double *masses, int64_t k, int32_t *labels)
{
    double mass[MOST_CELLS] = {0};
    int32_t label[MOST_CELLS] = {0};
    double total = 0;
    for (int64_t c = 0; c < cells->count; c++) {
        mass[cells->group[c]] += masses[c];
        total += masses[c];
    }
    for (int32_t c = 0, next = 0; c < cells->count; c++) {
        if (cells->group[c] == c && mass[c] < STRAY_SHARE * total / (double)k)
            return false;
        label[c] = cells->group[c] == c ? next++ : label[cells->group[c]];
    }
    for (int64_t vertex = 0; vertex < cells->graph->n; vertex++)
        labels[vertex] = label[cells->cell[vertex]];
    return true;
}

spectral_status cut_at_necks(spectral_context *ctx, const spectral_graph *graph,
                             const spectral_matrix *embedding, int64_t k, uint64_t seed,
                             int32_t *labels)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_kmeans *fit = NULL;
    int64_t count =
        MIN(CELLS_EACH * k + EXTRA_CELLS, MIN(MOST_CELLS, graph_total(graph) / ROWS_IN_CELL));
    if (count < 2 * k)
        return SPECTRAL_OK;
    cut_scores before;
    mute_begin(ctx);
    spectral_status status = fit_vertices(
        ctx, graph, &(kmeans_request){embedding, count, seed, .restarts = 1, .passes = 20}, &fit);
    mute_end(ctx);
    if (status || (status = graph_cut_scores(ctx, graph, labels, k, &before)))
        return status;
    count = fit->count;
    cell_graph cells = {graph,
                        shard_extend(&scratch, graph->shard, fit->labels, sizeof *fit->labels),
                        count,
                        pool_array(&scratch, count * count, sizeof(double)),
                        pool_zeros(&scratch, count, sizeof(double)),
                        pool_array(&scratch, count, sizeof(int32_t))};
    if (!cells.cell || !cells.weight || !cells.volume || !cells.group)
        return SPECTRAL_ERR_MEMORY;
    status = graph_sum(ctx, graph, graph->row_nanos, sum_cell_weights, &cells, count * count,
                       cells.weight);
    if (!status && join_cells(&cells, k) < CLEAR_GAIN * before.normalized &&
        take_groups(&cells, fit->masses, k, labels))
        note_text(ctx, "refinement", "cut at necks");
    return status;
}
