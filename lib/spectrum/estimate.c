/* Spectra of large groups. L = D - S, so where the degrees vary by more than S can shift them, the
 * sorted degrees are the curve. Elsewhere, and for the normalized Laplacian, quadrature finds it.
 */
#include "spectrum/estimate.h"

#include "core/sort.h"
#include "spectrum/quadrature.h"

enum {
    /* A full graph that cannot be factored costs n² a product, so a sample stands for a larger. */
    LARGEST_FULL_GRAPH = 4096
};

typedef struct estimation {
    const group_source *source;
    unsigned methods;
    double budget;
} estimation;

static spectral_status probe_degrees(spectral_context *ctx, const spectral_graph *graph,
                                     uint64_t seed, double *error)
{
    SCOPED pool scratch = scratch_open(ctx);
    spectral_type type = graph_takes_float(graph) ? SPECTRAL_FLOAT32 : SPECTRAL_FLOAT64;
    block probes = block_allocate(&scratch, graph->n, PROBES, type);
    block product = block_allocate(&scratch, graph->n, PROBES, type);
    degree_probe *found = pool_zeros(&scratch, 1, sizeof *found);
    if (!probes.values || !product.values || !found)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = fill_random_signs(ctx, &probes, seed);
    if (!status)
        status = graph_multiply(ctx, graph, &probes, &product);
    if (status)
        return status;
    found->count = MIN(graph->n, PROBED_VERTICES);
    for (int64_t i = 0; i < found->count; i++) {
        const int64_t vertex = i * graph->n / found->count;
        found->degree[i] = graph->degree[vertex];
        for (int probe = 0; probe < PROBES; probe++)
            found->variance[i] +=
                pow(real_at(block_row(&product, vertex), type, probe), 2) / PROBES;
    }
    *error = degree_error(found);
    return SPECTRAL_OK;
}

/* At least Σ Sij². */
static double frobenius_square(const spectral_graph *graph)
{
    if (!graph->edges.start) {
        bool below_one =
            graph->similarity.kind && graph->similarity.kind != SPECTRAL_SIMILARITY_DOT;
        return graph->volume * (below_one ? 1 : graph->greatest_degree);
    }
    double sum = 0;
    for (int64_t entry = 0; entry < graph->edges.start[graph->n]; entry++)
        sum += sparse_value(&graph->edges, entry) * sparse_value(&graph->edges, entry);
    return sum;
}

static spectral_status refine_top(spectral_context *ctx, const spectral_laplacian *laplacian,
                                  uint64_t seed, spectrum *full)
{
    double top = 0;
    spectral_status status = quadrature_top(ctx, laplacian, seed, &top, &full->top.likely);
    full->value[0] = MAX(top, laplacian->graph->greatest_degree);
    return status;
}

/* Takes the curve of the quadrature, unless the one in `full` is closer. */
static spectral_status try_quadrature(spectral_context *ctx, const estimation *job,
                                      const spectral_laplacian *laplacian, spectrum *full)
{
    SCOPED pool scratch = scratch_open(ctx);
    double *values = pool_array(&scratch, full->count, sizeof *values);
    if (!values)
        return SPECTRAL_ERR_MEMORY;
    double error = 0;
    spectral_status status =
        quadrature_spectrum(ctx, laplacian, job->source->seed, job->budget, values, &error);
    if (!status && error < full->area.likely) {
        memcpy(full->value, values, (size_t)full->count * sizeof *values);
        full->area = (deviation){error, INFINITY};
    }
    return status;
}

static spectral_status estimate_combinatorial(spectral_context *ctx, const estimation *job,
                                              const spectral_laplacian *laplacian, spectrum *full)
{
    const group_source *source = job->source;
    const spectral_graph *graph = laplacian->graph;
    spectral_status status =
        parallel_copy(ctx, full->value, graph->degree, graph->n * (int64_t)sizeof(double));
    if (!status)
        status = parallel_sort_double(ctx, full->value, graph->n);
    if (status)
        return status;
    take_degrees(full, frobenius_square(graph), source->factored || source->full_gaussian);
    const bool needs_top = top_is_unsure(full, job->methods);
    if (area_is_unsure(full))
        status = probe_degrees(ctx, graph, source->seed, &full->area.likely);
    full->area.likely = MIN(full->area.likely, full->area.bound);
    if (!status && full->area.likely > curve_tolerance(full->value, graph->n, false))
        status = try_quadrature(ctx, job, laplacian, full);
    return !status && needs_top ? refine_top(ctx, laplacian, source->seed, full) : status;
}

static spectral_status estimate_full(spectral_context *ctx, const estimation *job,
                                     const spectral_graph *graph, int kind, spectrum *full)
{
    if (graph->volume == 0) {
        memset(full->value, 0, (size_t)graph->n * sizeof *full->value);
        full->exact = true;
        return SPECTRAL_OK;
    }
    OWNED spectral_laplacian *laplacian = NULL;
    spectral_status status =
        laplacian_create(ctx, graph, SPECTRAL_LAPLACIAN_COMBINATORIAL + kind, 0, &laplacian);
    if (!status && kind == COMBINATORIAL) {
        status = estimate_combinatorial(ctx, job, laplacian, full);
    } else if (!status) {
        full->area.likely = INFINITY;
        status = try_quadrature(ctx, job, laplacian, full);
    }
    for (int64_t i = 1; i < graph->n && !status; i++)
        full->value[i] =
            i < graph->n - graph->component_count ? MIN(full->value[i], full->value[i - 1]) : 0;
    return status;
}

/* Turns the spectrum of a sample into that of the `size` rows that it came from. Combinatorial
 * eigenvalues grow with the size. Normalized ones above 1 close in on it as 1 / size, and those
 * below keep their number, so they crowd to the end. */
static void extrapolate(spectrum *full, int kind, int64_t size)
{
    int64_t n = full->count;
    double share = (double)(n - 1) / (double)(size - 1);
    full->size = size;
    full->exact = false;
    full->area.bound = full->top.bound = INFINITY;
    if (kind == COMBINATORIAL) {
        /* A sample's degrees are off by about their root, and mostly together. */
        double noise = full->value[n / 6] / sqrt((double)n);
        full->area.likely = (full->area.likely + noise) / share;
        full->top.likely = (full->top.likely + noise + full->value[0] - full->value[8]) / share;
        for (int64_t i = 0; i < n; i++)
            full->value[i] /= share;
        return;
    }
    for (int64_t i = 0; i < n; i++) {
        full->area.likely += fabs(full->value[i] - 1) * (1 - share) / (double)(2 * n);
        if (full->value[i] >= 1)
            full->value[i] = 1 + (full->value[i] - 1) * share;
        else if (i > 0)
            full->position[i] = 1 - (1 - full->position[i]) * share;
    }
    full->area.likely *= share;
}

spectral_status spectra_estimate(pool *owner, const group_source *source, const sample *part,
                                 unsigned methods, double budget, spectrum_pair *spectra)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    sample used = *part;
    spectral_status status = SPECTRAL_OK;
    if (part->count > LARGEST_FULL_GRAPH && !source->factored &&
        recipe_setting(&source->recipe, SPECTRAL_OPT_GRAPH) == SPECTRAL_GRAPH_FULL) {
        random_stream stream = random_open(source->seed, 0);
        status = samples_draw(&scratch, part, LARGEST_FULL_GRAPH, 1, false, &stream,
                              &(sample_list){&used, 0});
    }
    OWNED spectral_graph *graph = NULL;
    if (!status)
        status = source_graph(ctx, source, &used, SPECTRAL_FLOAT32, &graph);
    for (int kind = COMBINATORIAL; kind <= NORMALIZED && !status; kind++) {
        if (!needs_spectrum(methods, kind))
            continue;
        spectrum full;
        status = spectrum_allocate(&scratch, used.count, used.count, &full);
        if (!status)
            status = estimate_full(ctx, &(estimation){source, methods, budget}, graph, kind, &full);
        if (!status && used.count < part->count)
            extrapolate(&full, kind, part->count);
        if (!status)
            status = spectrum_thin(owner, &full, &spectra->of[kind]);
    }
    return status;
}
