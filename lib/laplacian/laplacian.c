/* The diagonals that make a graph into each kind of Laplacian. */
#include "laplacian/laplacian.h"

static const double DEFAULT_REGULARIZATION = 0.1;

/* The greatest degree of a single row. */
static double greatest_row_degree(const spectral_graph *graph)
{
    if (!graph->mass)
        return graph->greatest_degree;
    double greatest = 0;
    for (int64_t i = 0; i < graph->n; i++)
        greatest = MAX(greatest, graph->degree[i] / graph->mass[i]);
    return greatest;
}

static void set_diagonals(void *job, int64_t begin, int64_t end, int worker)
{
    const spectral_laplacian *laplacian = job;
    const spectral_graph *graph = laplacian->graph;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        double degree = graph->degree[i];
        if (laplacian->ground) {
            laplacian->ground[i] = laplacian->tau * vertex_mass(graph, i);
            degree += laplacian->ground[i];
        }
        double mass =
            laplacian_is_normalized(laplacian) ? degree : laplacian->unit * vertex_mass(graph, i);
        /* An isolated vertex keeps a zero row, so that zero eigenvalues count the components. */
        laplacian->mass[i] = mass > 0 ? mass : 1;
        laplacian->scale[i] = 1 / sqrt(laplacian->mass[i]);
        laplacian->diagonal[i] = degree / laplacian->mass[i];
    }
}

spectral_status laplacian_create(spectral_context *ctx, const spectral_graph *graph, int32_t kind,
                                 double tau, spectral_laplacian **out)
{
    OWNED spectral_laplacian *laplacian = handle_create(ctx, sizeof *laplacian);
    if (!laplacian)
        return SPECTRAL_ERR_MEMORY;
    spectral_operator *op = &laplacian->op;
    pool *owner = &op->handle.pool;
    laplacian->graph = handle_hold(&op->handle, graph);
    laplacian->kind = kind;
    laplacian->tau = kind == SPECTRAL_LAPLACIAN_REGULARIZED ? tau : 0;
    laplacian->mass = pool_array(owner, graph->n, sizeof(double));
    laplacian->scale = pool_array(owner, graph->n, sizeof(double));
    laplacian->diagonal = pool_array(owner, graph->n, sizeof(double));
    if (!laplacian->mass || !laplacian->scale || !laplacian->diagonal)
        return SPECTRAL_ERR_MEMORY;
    if (laplacian->tau > 0 && !(laplacian->ground = pool_array(owner, graph->n, sizeof(double))))
        return SPECTRAL_ERR_MEMORY;

    double greatest = laplacian_is_normalized(laplacian) ? 1 : greatest_row_degree(graph);
    laplacian->unit = kind == SPECTRAL_LAPLACIAN_KAMVAR ? greatest : 1;
    spectral_status status = parallel_for(ctx, graph->n, 6, set_diagonals, laplacian);
    if (status)
        return status;

    if (laplacian->ground)
        laplacian->lower_bound = tau / (greatest_row_degree(graph) + tau);
    op->n = graph->n;
    op->multiply = laplacian_multiply;
    op->fill = laplacian_fill;
    op->product_nanos = graph_product_nanos(graph);
    op->takes_float = graph_takes_float(graph);
    op->upper_bound = kind == SPECTRAL_LAPLACIAN_COMBINATORIAL ? 2 * greatest : 2;
    op->laplacian = laplacian;
    *out = handle_retain(laplacian);
    return SPECTRAL_OK;
}

double laplacian_vector_factor(const spectral_laplacian *laplacian, int64_t vertex)
{
    if (laplacian->kind == SPECTRAL_LAPLACIAN_RANDOM_WALK)
        return 1;
    double root = 1 / laplacian->scale[vertex];
    return laplacian_is_normalized(laplacian) ? root
                                              : root / sqrt(vertex_mass(laplacian->graph, vertex));
}

spectral_status spectral_laplacian_create(spectral_context *ctx, const spectral_graph *graph,
                                          const spectral_options *options, spectral_laplacian **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, graph);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    int32_t kind = (int32_t)option_int(ctx, options, SPECTRAL_OPT_LAPLACIAN);
    if (!kind)
        kind = option_is_set(options, SPECTRAL_OPT_REGULARIZATION) ? SPECTRAL_LAPLACIAN_REGULARIZED
                                                                   : SPECTRAL_LAPLACIAN_NORMALIZED;
    note_text(ctx, "laplacian", "%s", spectral_option_choice(SPECTRAL_OPT_LAPLACIAN, kind));

    double tau = 0;
    if (kind == SPECTRAL_LAPLACIAN_REGULARIZED) {
        double share = option_real(ctx, options, SPECTRAL_OPT_REGULARIZATION);
        share = isnan(share) ? DEFAULT_REGULARIZATION : share;
        note_number(ctx, "regularization", share);
        tau = share * (graph->volume / graph->total_mass);
    }
    status = laplacian_create(ctx, graph, kind, tau, out);
    if (!status)
        options_warn_unused(ctx, options, TOPIC(LAPLACIAN));
    return status;
}

void spectral_laplacian_free(spectral_laplacian *laplacian)
{
    handle_release(laplacian);
}

int64_t spectral_laplacian_size(const spectral_laplacian *laplacian)
{
    return laplacian->op.n;
}

double spectral_laplacian_tau(const spectral_laplacian *laplacian)
{
    return laplacian->tau;
}

const spectral_operator *spectral_laplacian_operator(const spectral_laplacian *laplacian)
{
    return laplacian ? &laplacian->op : NULL;
}
