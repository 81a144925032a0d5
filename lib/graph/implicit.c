/* The implicit form: dense points, whose weights are computed whenever they are needed. */
#include "graph/rows.h"
#include "graph/similarity.h"
#include "graph/tiles.h"
#include "metrics/geometry.h"

typedef struct implicit_weights {
    packed_points points;
    /* Fixed when the graph is made, so that the weights are the same under any later context's
     * vector path. */
    const typed_strip_kernels *kernels;
} implicit_weights;

static void read_row(const spectral_graph *graph, int64_t row, double *weights)
{
    const implicit_weights *source = graph->storage;
    _Alignas(64) double part[STRIP_COLUMNS];
    for (int64_t column = 0; column < graph->n; column += STRIP_COLUMNS) {
        strip_place place = {row, 1, column, MIN(STRIP_COLUMNS, graph->n - column)};
        source->kernels->weigh_row(&source->points, place, part);
        convert_reals(weights + column, SPECTRAL_FLOAT64, part, graph->type, place.columns);
    }
    weights[row] = 0;
}

static void read_strip(const spectral_graph *graph, strip_place place,
                       const typed_strip_kernels *kernels, spectral_type type, void *strip)
{
    const implicit_weights *source = graph->storage;
    strip_buffer own;
    source->kernels->weigh_strip(&source->points, place, type == graph->type ? strip : own.values);
    if (type != graph->type)
        kernels->copy_strip(own.values, graph->type, STRIP_STRIDE, place.rows, place.columns,
                            strip);
}

/* The job of copying points into the kernels' packed layout. */
typedef struct packing {
    const spectral_graph *graph;
    int64_t dimensions;
    void *panels;
    void *sharpness;

    /* The source: a matrix, and the map to its packed coordinates; or another graph's points. */
    const spectral_matrix *matrix;
    const double *origin;
    double factor;
    const packed_points *whole;
    const int32_t *vertices;
} packing;

static const graph_form IMPLICIT_FORM;

static spectral_status allocate_points(spectral_graph *graph, const typed_strip_kernels *kernels,
                                       packing *pack)
{
    pool *owner = &graph->handle.pool;
    int64_t padded = round_up(graph->n, COLUMN_STEP);
    int64_t size = type_size(graph->type);
    bool gaussian = !is_product(graph->similarity.kind);
    implicit_weights *source = pool_array(owner, 1, sizeof *source);
    void *mass = graph->mass ? pool_zeros(owner, padded, size) : NULL;
    pack->panels = pool_zeros(owner, padded, pack->dimensions * size);
    pack->sharpness = gaussian ? pool_zeros(owner, padded, size) : NULL;
    if (!source || !pack->panels || (graph->mass && !mass) || (gaussian && !pack->sharpness))
        return SPECTRAL_ERR_MEMORY;
    if (mass)
        convert_reals(mass, graph->type, graph->mass, SPECTRAL_FLOAT64, graph->n);
    double negative_factor = -apply_negatives(-1, graph->similarity.negatives);
    *source = (implicit_weights){{pack->dimensions, pack->panels, pack->sharpness,
                                  LEAST_WEIGHT_EXPONENT, negative_factor, mass},
                                 kernels};

    double n = (double)graph->n;
    double pair_nanos = (double)size * (0.03 + 0.004 * (double)pack->dimensions);
    graph->form = &IMPLICIT_FORM;
    graph->storage = source;
    graph->row_nanos = n * (1 + 2 * pair_nanos);
    graph->product_nanos = n * n / 2 * (0.25 + pair_nanos);
    return SPECTRAL_OK;
}

static void copy_points(void *job, int64_t begin, int64_t end, int worker)
{
    const packing *pack = job;
    spectral_type type = pack->graph->type;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        int64_t old = pack->vertices[i];
        for (int64_t t = 0; t < pack->dimensions; t++)
            real_put(pack->panels, type, panel_place(pack->dimensions, i, t),
                     real_at(pack->whole->panels, type, panel_place(pack->dimensions, old, t)));
        if (pack->sharpness)
            real_put(pack->sharpness, type, i, real_at(pack->whole->sharpness, type, old));
    }
}

static spectral_status select_vertices(spectral_context *ctx, const spectral_graph *graph,
                                       const int32_t *vertices, spectral_graph *part)
{
    const implicit_weights *source = graph->storage;
    packing pack = {part, source->points.dimensions, .whole = &source->points,
                    .vertices = vertices};
    spectral_status status = allocate_points(part, source->kernels, &pack);
    return status ? status
                  : parallel_for(ctx, part->n, 2 * (double)pack.dimensions, copy_points, &pack);
}

static const graph_form IMPLICIT_FORM =
    TILED_FORM(SPECTRAL_FORM_IMPLICIT, read_row, read_strip, select_vertices);

static void pack_points(void *job, int64_t begin, int64_t end, int worker)
{
    const packing *pack = job;
    const spectral_graph *graph = pack->graph;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        const void *row = row_values(pack->matrix, i);
        for (int64_t t = 0; t < pack->dimensions; t++)
            real_put(pack->panels, graph->type, panel_place(pack->dimensions, i, t),
                     (real_at(row, pack->matrix->type, t) - pack->origin[t]) * pack->factor);
        if (is_gaussian(graph->similarity.kind)) {
            double sharpness =
                sqrt(0.5 * M_LOG2E) / (sigma_of(&graph->similarity, i) * pack->factor);
            real_put(pack->sharpness, graph->type, i, MIN(sharpness, sqrt(DBL_MAX) / 2));
        }
    }
}

/* Keeps the type float only if rounding the points and squaring their differences is accurate
 * enough. Double points are first shifted by the first point, in case they lie far from the
 * origin. */
static void fit_float(spectral_graph *graph, const spectral_matrix *points, double *origin)
{
    double narrowest = INFINITY;
    for (int64_t i = 0; i < graph->n; i++)
        narrowest = MIN(narrowest, sigma_of(&graph->similarity, i));
    bool fits = points->largest < 1e12 * narrowest && narrowest > FLT_MIN;
    if (points->type == SPECTRAL_FLOAT64) {
        const double *first = points->values;
        for (int64_t i = 0; fits && i < graph->n; i++)
            for (int64_t t = 0; t < points->columns; t++)
                fits &= fabs(first[i * points->stride + t] - first[t]) < 1e3 * narrowest;
        if (fits)
            memcpy(origin, first, (size_t)points->columns * sizeof *origin);
    }
    graph->type = fits ? SPECTRAL_FLOAT32 : SPECTRAL_FLOAT64;
}

spectral_status graph_set_implicit(spectral_context *ctx, spectral_graph *graph,
                                   const spectral_matrix *points)
{
    SCOPED pool scratch = scratch_open(ctx);
    double *origin = pool_zeros(&scratch, points->columns, sizeof *origin);
    if (!origin)
        return SPECTRAL_ERR_MEMORY;
    packing pack = {graph, points->columns, .matrix = points, .origin = origin, .factor = 1};
    if (is_gaussian(graph->similarity.kind) && graph->type == SPECTRAL_FLOAT32)
        fit_float(graph, points, origin);
    if (!is_product(graph->similarity.kind))
        pack.factor = distance_scale(points->largest, graph->type);
    spectral_status status =
        allocate_points(graph, strip_kernels_of(strip_kernels_for(ctx), graph->type), &pack);
    return status ? status
                  : parallel_for(ctx, graph->n, 5 + (double)pack.dimensions, pack_points, &pack);
}
