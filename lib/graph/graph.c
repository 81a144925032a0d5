/* The graph handle: finishing, getters, and dispatch to its storage form. */
#include "graph/rows.h"

/* Solvers square and invert degrees, which must not overflow. */
static const double DEGREE_LIMIT = 1e100;

void graph_summarize(spectral_graph *graph)
{
    double volume = 0;
    double mass = 0;
    double least = INFINITY;
    double greatest = 0;
    for (int64_t i = 0; i < graph->n; i++) {
        double degree = graph->degree[i];
        volume += degree;
        mass += vertex_mass(graph, i);
        greatest = MAX(greatest, degree);
        least = degree > 0 ? MIN(least, degree) : least;
    }
    graph->volume = volume;
    graph->total_mass = mass;
    graph->least_degree = MIN(least, greatest);
    graph->greatest_degree = greatest;
}

spectral_status graph_finish(spectral_context *ctx, spectral_graph *graph)
{
    if (graph->degree)
        return SPECTRAL_OK;
    double *degree = pool_zeros(&graph->handle.pool, graph->n, sizeof *degree);
    int32_t *component = pool_array(&graph->handle.pool, graph->n, sizeof *component);
    if (!degree || !component)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = graph->form->sum_degrees(ctx, graph, degree);
    if (status)
        return status;
    graph->degree = degree;
    graph_summarize(graph);
    status = graph_strong_components(ctx, graph, 0, component, &graph->component_count);
    graph->component = component;
    return status;
}

static spectral_status check_degrees(spectral_context *ctx, const spectral_graph *graph)
{
    double greatest = graph->greatest_degree;
    if (graph->volume == 0 || (greatest >= 1 / DEGREE_LIMIT && greatest <= DEGREE_LIMIT))
        return SPECTRAL_OK;
    int64_t vertex = 0;
    while (graph->degree[vertex] < greatest)
        vertex++;
    return fail(ctx, SPECTRAL_ERR_LIMIT,
                "the greatest degree is %g, at vertex %" PRId64
                ", but it must be from 1e-100 to 1e100: scale the weights",
                graph->degree[vertex], vertex);
}

static spectral_status change_form(spectral_context *ctx, const spectral_graph *graph, int32_t form,
                                   spectral_graph **out)
{
    if (form == graph->form->id) {
        *out = handle_retain(graph);
        return SPECTRAL_OK;
    }
    if (form == SPECTRAL_FORM_SPARSE)
        return graph_filter(ctx, graph, NULL, 0, out);
    if (form == SPECTRAL_FORM_DENSE)
        return graph_densify(ctx, graph, out);
    return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the option \"graph-form\" can be %s",
                form == SPECTRAL_FORM_FACTORED
                    ? "factored only for the full cosine or dot graph of non-negative rows"
                    : "implicit only for the full graph of dense points");
}

spectral_status graph_deliver(spectral_context *ctx, spectral_graph *graph,
                              const spectral_options *options, spectral_graph **out)
{
    OWNED spectral_graph *result = NULL;
    int32_t form = choice_or(ctx, options, SPECTRAL_OPT_GRAPH_FORM, graph->form->id);
    spectral_status status = change_form(ctx, graph, form, &result);
    if (!status)
        status = graph_finish(ctx, result);
    if (!status)
        status = check_degrees(ctx, result);
    if (status)
        return status;
    note_text(ctx, "graph_form", "%s", spectral_option_choice(SPECTRAL_OPT_GRAPH_FORM, form));
    if (result->edges.start)
        note_number(ctx, "edges", (double)result->edges.start[result->n] / 2);
    note_number(ctx, "components", (double)result->component_count);
    *out = handle_retain(result);
    return SPECTRAL_OK;
}

spectral_status graph_multiply(spectral_context *ctx, const spectral_graph *graph, const block *x,
                               const block *y)
{
    return graph->form->multiply(ctx, graph, x, y);
}

double graph_product_nanos(const spectral_graph *graph)
{
    return graph->product_nanos;
}

spectral_status graph_subgraph(spectral_context *ctx, const spectral_graph *graph,
                               const int32_t *vertices, int64_t count, spectral_graph **out)
{
    OWNED spectral_graph *part = NULL;
    spectral_status status = graph_create_like(ctx, graph, vertices, count, &part);
    if (!status)
        status = graph->form->select(ctx, graph, vertices, part);
    if (!status)
        status = graph_finish(ctx, part);
    if (status)
        return status;
    *out = handle_retain(part);
    return SPECTRAL_OK;
}

spectral_status spectral_graph_subgraph(spectral_context *ctx, const spectral_graph *graph,
                                        int64_t count, const int32_t *vertices,
                                        spectral_graph **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, graph, vertices);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    if (count < 1)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "a subgraph cannot have %" PRId64 " vertices",
                    count);
    bool *listed = pool_zeros(&scratch, graph->n, sizeof *listed);
    if (!listed)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count; i++) {
        bool exists = vertices[i] >= 0 && vertices[i] < graph->n;
        if (!exists || listed[vertices[i]])
            return fail(ctx, SPECTRAL_ERR_ARGUMENT, "vertex %d, at place %" PRId64 ", is %s",
                        vertices[i], i, exists ? "listed twice" : "not in the graph");
        listed[vertices[i]] = true;
    }
    OWNED spectral_graph *part = NULL;
    status = graph_subgraph(ctx, graph, vertices, count, &part);
    return status ? status : graph_deliver(ctx, part, NULL, out);
}

void spectral_graph_free(spectral_graph *graph)
{
    handle_release(graph);
}

int64_t spectral_graph_vertices(const spectral_graph *graph)
{
    return graph->n;
}

const int64_t *spectral_graph_vertex_ids(const spectral_graph *graph)
{
    return graph->ids;
}

int32_t spectral_graph_form(const spectral_graph *graph)
{
    return graph->form->id;
}

const double *spectral_graph_degrees(const spectral_graph *graph)
{
    return graph->degree;
}

int64_t spectral_graph_component_count(const spectral_graph *graph)
{
    return graph->component_count;
}

const int32_t *spectral_graph_components(const spectral_graph *graph)
{
    return graph->component;
}
