/* The initial layout. The graph is contracted into cells. Each component gets its own square, whose
 * area is proportional to its number of vertices. In it, the cells are ordered by the two lowest
 * nontrivial eigenvectors. Their ranks are used instead of their entries, so that a localized
 * eigenvector does not put all other cells on one spot. */
#include "layout/start.h"

#include "core/random.h"
#include "core/sort.h"
#include "embed/coordinates.h"
#include "hierarchy/cells.h"
#include "metrics/labels.h"

/* Contraction stops at FEW_CELLS cells. Eigenvectors are found only for the MOST_SOLVES largest
 * components. */
enum { FEW_CELLS = 2000, MOST_LEVELS = 6, MOST_SOLVES = 64 };
/* In widths of the kernel. The finished layout is about three times as large. */
static const double RADIUS = 5;
/* Vertices are jittered by this much, so that those of one cell can separate. */
static const double SCATTER = 0.01;
static const double GOLDEN_ANGLE = 2.399963229728653;

/* Sets each vertex's cell. */
static spectral_status contract_to_cells(spectral_context *ctx, const spectral_graph *graph,
                                         graph_kind kind, uint64_t seed, int32_t *cell,
                                         cell_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED cell_graph *level = NULL;
    int32_t *next = pool_array(&scratch, graph->n, sizeof *next);
    if (!next)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t vertex = 0; vertex < graph->n; vertex++)
        cell[vertex] = vertex;
    spectral_status status = cells_of_vertices(ctx, graph, kind, &level);
    for (int depth = 0;
         !status && depth < MOST_LEVELS && level->count - graph->component_count > FEW_CELLS;
         depth++) {
        OWNED cell_graph *coarser = NULL;
        move_request request = mesh_cell_moves(depth, seed);
        request.least_neck = 0;
        int64_t count = 0;
        status = gather_cells(ctx, level, &request, next, &count);
        if (!status)
            status = contract_cells(ctx, level, next, count, &coarser);
        if (status)
            return status;
        labels_compose(cell, graph->n, next);
        SWAP(level, coarser);
    }
    if (!status)
        *out = handle_retain(level);
    return status;
}

spectral_status graph_of_cells(spectral_context *ctx, const cell_graph *cells, spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t links = link_count(cells);
    int32_t *source = pool_array(&scratch, links, sizeof *source);
    double *weight = pool_array(&scratch, links, sizeof *weight);
    if (!source || !weight)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    for (int64_t cell = 0; !status && cell < cells->count; status = checkpoint_at(ctx, cell++))
        for (int64_t link = cells->links.start[cell]; link < cells->links.start[cell + 1]; link++) {
            source[link] = (int32_t)cell;
            weight[link] = sparse_value(&cells->links, link) / cells->traits.volume;
        }
    if (status)
        return status;
    return spectral_graph_from_edges(ctx, cells->count, links, SPECTRAL_INT32, source,
                                     cells->links.column, 1, weight, NULL, out);
}

typedef struct starting {
    const cell_graph *cells;
    const spectral_graph *graph; /* of the cells */
    embedding_plan plan;
    planar *place; /* of the cells */
} starting;

/* One component: its cells, the vertices in those, and its square. */
typedef struct part {
    const int32_t *members;
    int64_t count;
    double size;
    planar center;
    double side;
} part;

static spectral_status find_axes(spectral_context *ctx, const starting *work, const part *one,
                                 spectral_matrix **out)
{
    OWNED spectral_graph *graph = NULL;
    OWNED solution *solved = NULL;
    spectral_status status = graph_subgraph(ctx, work->graph, one->members, one->count, &graph);
    if (!status)
        status = solve_for_labels(ctx, graph, &work->plan, 3, &solved);
    if (!status)
        *out = handle_retain(solved->pairs->vectors);
    return status;
}

/* Without `axes`, the order is random. */
static spectral_status fill_square(spectral_context *ctx, const starting *work, const part *one,
                                   const spectral_matrix *axes, random_stream *stream,
                                   ranked *order)
{
    for (int axis = 0; axis < 2; axis++) {
        for (int64_t i = 0; i < one->count; i++) {
            double key = axes ? spectral_matrix_at(axes, i, axis + 1) : random_uniform(stream);
            order[i] = (ranked){key, one->members[i]};
        }
        spectral_status status = parallel_sort_ranked(ctx, order, one->count);
        if (status)
            return status;
        double before = 0;
        for (int64_t i = 0; i < one->count; i++) {
            double size = cell_at(work->cells, order[i].index).size;
            float offset = (float)(one->side * ((before + size / 2) / one->size - 0.5));
            if (axis == 0)
                work->place[order[i].index].x = one->center.x + offset;
            else
                work->place[order[i].index].y = one->center.y + offset;
            before += size;
        }
    }
    return SPECTRAL_OK;
}

/* The components lie on a Fermat spiral, with the largest in the middle. */
static spectral_status place_cells(spectral_context *ctx, const starting *work, uint64_t seed)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = work->graph;
    int64_t parts = graph->component_count;
    int64_t *starts = pool_array(&scratch, parts + 1, sizeof *starts);
    int32_t *members = pool_array(&scratch, graph->n, sizeof *members);
    ranked *by_size = pool_zeros(&scratch, parts, sizeof *by_size);
    ranked *order = pool_array(&scratch, graph->n, sizeof *order);
    if (!starts || !members || !by_size || !order)
        return SPECTRAL_ERR_MEMORY;
    labels_group(graph->component, graph->n, parts, starts, members);
    for (int64_t cell = 0; cell < graph->n; cell++) {
        by_size[graph->component[cell]].key -= cell_at(work->cells, cell).size;
        by_size[graph->component[cell]].index = graph->component[cell];
    }
    spectral_status status = parallel_sort_ranked(ctx, by_size, parts);
    random_stream stream = random_open(seed, 0);
    double placed = 0;
    for (int64_t rank = 0; !status && rank < parts; rank++) {
        OWNED spectral_matrix *axes = NULL;
        int64_t first = starts[by_size[rank].index];
        double share = -by_size[rank].key / work->cells->traits.vertices;
        double distance = rank ? RADIUS * sqrt(placed + share / 2) : 0;
        double angle = GOLDEN_ANGLE * (double)rank;
        part one = {members + first, starts[by_size[rank].index + 1] - first, -by_size[rank].key,
                    .center = {(float)(distance * cos(angle)), (float)(distance * sin(angle))},
                    .side = 0.7 * RADIUS * sqrt(share)};
        placed += share;
        if (rank < MOST_SOLVES && one.count > 3)
            status = find_axes(ctx, work, &one, &axes);
        if (!status)
            status = fill_square(ctx, work, &one, axes, &stream, order);
    }
    return status;
}

static spectral_status place_vertices(spectral_context *ctx, const spectral_graph *graph,
                                      uint64_t seed, planar *place)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED cell_graph *cells = NULL;
    OWNED spectral_graph *contracted = NULL;
    graph_kind kind = KIND_MESH;
    int32_t *cell = pool_array(&scratch, graph->n, sizeof *cell);
    spectral_status status = cell ? graph_find_kind(ctx, graph, &kind) : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = contract_to_cells(ctx, graph, kind, seed, cell, &cells);
    if (!status)
        status = graph_of_cells(ctx, cells, &contracted);
    if (status)
        return status;
    starting work = {cells, contracted, plan_normalized_cut(seed, 3),
                     pool_array(&scratch, cells->count, sizeof(planar))};
    status = work.place ? place_cells(ctx, &work, seed) : SPECTRAL_ERR_MEMORY;
    random_stream stream = random_open(seed, 1);
    for (int64_t vertex = 0; !status && vertex < graph->n; status = checkpoint_at(ctx, vertex++)) {
        place[vertex] = work.place[cell[vertex]];
        place[vertex].x += (float)(SCATTER * (random_uniform(&stream) - 0.5));
        place[vertex].y += (float)(SCATTER * (random_uniform(&stream) - 0.5));
    }
    return status;
}

spectral_status layout_start(spectral_context *ctx, const spectral_graph *graph, uint64_t seed,
                             planar *place)
{
    mute_begin(ctx);
    spectral_status status = place_vertices(ctx, graph, seed, place);
    mute_end(ctx);
    return status;
}
