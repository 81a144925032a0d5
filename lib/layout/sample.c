#include "layout/sample.h"

#include "core/random.h"
#include "layout/start.h"

enum { DIMENSIONS = 16, WALK_STEPS = 2, DRAWN_EDGES = 6, NOISE = 3 };

spectral_status contract_around_sample(spectral_context *ctx, const spectral_graph *graph,
                                       const int32_t *sample, int64_t count, spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED cell_graph *vertices = NULL;
    OWNED cell_graph *regions = NULL;
    int32_t *region = pool_array(&scratch, graph->n, sizeof *region);
    int32_t *queue = pool_array(&scratch, graph->n, sizeof *queue);
    if (!region || !queue)
        return SPECTRAL_ERR_MEMORY;
    memset(region, -1, (size_t)graph->n * sizeof *region);
    for (int32_t i = 0; i < count; i++) {
        region[sample[i]] = i;
        queue[i] = sample[i];
    }
    const sparse_rows *edges = &graph->edges;
    spectral_status status = SPECTRAL_OK;
    for (int64_t next = 0, end = count; !status && next < end; status = checkpoint_at(ctx, next++))
        for (int64_t e = edges->start[queue[next]]; e < edges->start[queue[next] + 1]; e++)
            if (region[edges->column[e]] < 0) {
                region[edges->column[e]] = region[queue[next]];
                queue[end++] = edges->column[e];
            }
    if (!status)
        status = cells_of_vertices(ctx, graph, KIND_MESH, &vertices);
    if (!status)
        status = contract_cells(ctx, vertices, region, count, &regions);
    return status ? status : graph_of_cells(ctx, regions, out);
}

typedef struct diffusion {
    const spectral_graph *graph;
    const int32_t *labels;
    uint64_t seed;
    block points;
    block sums;
    const int32_t *sample;
    spectral_matrix *placed;
} diffusion;

/* Each vertex gets its own noise. Without it, vertices with equal mixes of clusters would coincide
 * and look like clusters. */
static void start_walks(void *job, int64_t begin, int64_t end, int worker)
{
    const diffusion *work = job;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        uint64_t signs = random_open(work->seed, (uint64_t)work->labels[vertex]).state;
        uint64_t noise = mix_bits(signs + (uint64_t)vertex);
        for (int j = 0; j < DIMENSIONS; j++)
            real_put(block_row(&work->points, vertex), work->points.type, j,
                     (double)(signs >> j & 1) + NOISE * (double)(noise >> j & 1));
    }
}

static void divide_by_degrees(void *job, int64_t begin, int64_t end, int worker)
{
    const diffusion *work = job;
    spectral_type type = work->points.type;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        double degree = work->graph->degree[vertex];
        for (int j = 0; degree > 0 && j < DIMENSIONS; j++)
            real_put(block_row(&work->points, vertex), type, j,
                     real_at(block_row(&work->sums, vertex), type, j) / degree);
    }
}

/* In proportion to the edges' weights; the vertex itself if it has none. */
static int64_t draw_neighbor(const spectral_graph *graph, int64_t vertex, random_stream *stream)
{
    const sparse_rows *edges = &graph->edges;
    double left = random_uniform(stream) * graph->degree[vertex];
    int64_t neighbor = vertex;
    for (int64_t e = edges->start[vertex]; e < edges->start[vertex + 1] && left >= 0; e++) {
        neighbor = edges->column[e];
        left -= sparse_value(edges, e);
    }
    return neighbor;
}

static void place_among_neighbors(void *job, int64_t begin, int64_t end, int worker)
{
    const diffusion *work = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        random_stream stream = random_open(work->seed + 1, (uint64_t)i);
        double *point = row_values(work->placed, i);
        memset(point, 0, DIMENSIONS * sizeof *point);
        for (int draw = 0; draw < DRAWN_EDGES; draw++) {
            int64_t neighbor = draw_neighbor(work->graph, work->sample[i], &stream);
            for (int j = 0; j < DIMENSIONS; j++)
                point[j] += real_at(block_row(&work->points, neighbor), work->points.type, j);
        }
    }
}

spectral_status diffuse_labels(spectral_context *ctx, const spectral_graph *graph,
                               const int32_t *labels, const int32_t *sample, int64_t count,
                               uint64_t seed, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *points = NULL;
    spectral_type type = graph_takes_float(graph) ? SPECTRAL_FLOAT32 : SPECTRAL_FLOAT64;
    diffusion work = {graph,
                      labels,
                      seed,
                      block_allocate(&scratch, graph->n, DIMENSIONS, type),
                      block_allocate(&scratch, graph->n, DIMENSIONS, type),
                      .sample = sample};
    if (!work.points.values || !work.sums.values)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_for(ctx, graph->n, 2 * DIMENSIONS, start_walks, &work);
    for (int step = 0; !status && step < WALK_STEPS; step++) {
        status = graph_multiply(ctx, graph, &work.points, &work.sums);
        if (!status)
            status = parallel_for(ctx, graph->n, DIMENSIONS, divide_by_degrees, &work);
    }
    if (!status)
        status = matrix_allocate(ctx, count, DIMENSIONS, SPECTRAL_FLOAT64, &points);
    work.placed = points;
    if (!status)
        status = parallel_for(ctx, count, DRAWN_EDGES * (100 + graph->row_nanos),
                              place_among_neighbors, &work);
    if (!status)
        status = matrix_inspect(ctx, points, false);
    if (!status)
        *out = handle_retain(points);
    return status;
}
