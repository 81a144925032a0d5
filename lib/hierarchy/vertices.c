/* The finest level of cells, and the sample of points that goes with every level. */
#include "hierarchy/cell_graph.h"

/* A mesh that comes without points has weights that vary less by chance than adaptive ones. */
static const double PLAIN_DISORDER = 0.3;

/* Tests of shape need many points, and serve few columns. Otherwise the sample gives only centres.
 */
enum { MOST_SAMPLED = 1 << 17, FEWEST_SAMPLED = 1 << 11, SAMPLED_VALUES = 1 << 21 };

int64_t point_sample_size(int64_t columns)
{
    return CLAMP(SAMPLED_VALUES / columns, FEWEST_SAMPLED, MOST_SAMPLED);
}

static spectral_status sample_points(spectral_context *ctx, const spectral_graph *graph,
                                     point_sample **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *points = NULL;
    OWNED point_sample *sample = handle_create(ctx, sizeof *sample);
    if (!sample)
        return SPECTRAL_ERR_MEMORY;
    const geometry *shape = graph->geometry;
    int64_t count = point_sample_size(shape->points->columns);
    count = MIN(count, graph->n);
    sample->vertex = spread_sample(&sample->handle.pool, graph->n, count, 0);
    sample->near_spacing = pool_array(&sample->handle.pool, count, sizeof(float));
    int32_t *rows = pool_array(&scratch, count, sizeof *rows);
    if (!sample->vertex || !sample->near_spacing || !rows)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count; i++) {
        rows[i] = vertex_point(shape, sample->vertex[i]);
        sample->near_spacing[i] = shape->around[sample->vertex[i]].near_spacing;
    }
    spectral_status status =
        matrix_select_rows(ctx, shape->points, rows, count, shape->points->type, &points);
    if (status)
        return status;
    sample->points = handle_hold(&sample->handle, points);
    *out = handle_retain(sample);
    return SPECTRAL_OK;
}

spectral_status cells_of_vertices(spectral_context *ctx, const spectral_graph *graph,
                                  graph_kind kind, cell_graph **out)
{
    OWNED point_sample *sample = NULL;
    OWNED cell_graph *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    made->count = graph->n;
    made->links = graph->edges;
    made->graph = handle_hold(&made->handle, graph);
    made->traits = (graph_traits){kind, (double)graph->n, graph->total_mass / (double)graph->n,
                                  .volume = graph->volume, .disorder = PLAIN_DISORDER};
    made->traits.entries = graph->edges.start ? link_count(made) : 0;
    const geometry *shape = graph->geometry;
    if (shape) {
        made->traits.unit = shape->unit;
        made->traits.dimension = shape->dimension;
        made->traits.disorder = shape->disorder;
        made->traits.columns = shape->points ? shape->points->columns : INT32_MAX;
    }
    if (shape && shape->points && !shape->points->start) {
        spectral_status status = sample_points(ctx, graph, &sample);
        if (status)
            return status;
        made->sample = handle_hold(&made->handle, sample);
        made->sample_cell = sample->vertex;
    }
    *out = handle_retain(made);
    return SPECTRAL_OK;
}
