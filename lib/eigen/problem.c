#include "eigen/problem.h"

static void sum_component_masses(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const eigenproblem *problem = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        sums[problem->component[i]] += problem->mass[i];
}

spectral_status problem_open(pool *owner, const spectral_operator *op, eigenproblem *problem)
{
    *problem = (eigenproblem){.n = op->n, .op = op, .upper_bound = op->upper_bound};
    const spectral_laplacian *laplacian = op->laplacian;
    if (!laplacian)
        return SPECTRAL_OK;
    problem->lower_bound = laplacian->lower_bound;
    problem->mass = laplacian->mass;
    problem->ground = laplacian->ground;
    problem->degree = laplacian->graph->degree;
    problem->edges = laplacian->graph->edges;
    if (laplacian->ground)
        return SPECTRAL_OK;

    problem->null_count = laplacian->graph->component_count;
    problem->component = laplacian->graph->component;
    double *masses = pool_array(owner, problem->null_count, sizeof *masses);
    if (!masses)
        return SPECTRAL_ERR_MEMORY;
    problem->component_mass = masses;
    return parallel_sum(owner->ctx, op->n, 2, sum_component_masses, problem, problem->null_count,
                        masses);
}

bool problem_fits_float(const eigenproblem *problem)
{
    const spectral_operator *op = problem->op;
    if (!op->takes_float || !op->laplacian)
        return op->takes_float;
    const spectral_graph *graph = op->laplacian->graph;
    return graph->greatest_degree > 1e-6 && graph->greatest_degree < 1e9;
}

bool problem_takes_float(const eigenproblem *problem)
{
    const spectral_laplacian *laplacian = problem->op->laplacian;
    return problem_fits_float(problem) &&
           (!laplacian || laplacian_is_normalized(laplacian) ||
            laplacian->graph->least_degree > 1e-3 * laplacian->graph->greatest_degree);
}

double problem_usual_diagonal(const eigenproblem *problem)
{
    const spectral_laplacian *laplacian = problem->op->laplacian;
    if (laplacian_is_normalized(laplacian))
        return 1;
    return laplacian->graph->volume / laplacian->graph->total_mass / laplacian->unit;
}

sparse_step problem_step(const eigenproblem *problem, sparse_step_kind kind, double sigma,
                         const block *x, const block *y)
{
    sparse_step step = sparse_step_of(kind, &problem->edges, x, y);
    step.mass = problem->mass;
    step.ground = problem->ground;
    step.degree = problem->degree;
    step.sigma = sigma;
    return step;
}

spectral_status problem_recur(spectral_context *ctx, const eigenproblem *problem, recurrence terms,
                              const block *x, const block *y, const block *spare)
{
    if (problem->edges.start) {
        sparse_step step = problem_step(problem, SPARSE_RECURRENCE, 0, x, y);
        step.alpha = terms.alpha;
        step.beta = terms.beta;
        step.gamma = terms.gamma;
        return sparse_step_run(ctx, &step, x->type, NULL);
    }

    const spectral_laplacian *laplacian = problem->op->laplacian;
    spectral_status status = laplacian ? graph_multiply(ctx, laplacian->graph, x, spare)
                                       : problem->op->multiply(ctx, problem->op, x, spare);
    if (status)
        return status;
    block_term sum[MOST_TERMS] = {
        {spare->values, laplacian ? -terms.alpha : terms.alpha, .over_row = problem->mass}};
    int count = 1;
    if (laplacian)
        sum[count++] = (block_term){x->values, terms.alpha, .by_row = laplacian->diagonal};
    if (terms.beta != 0)
        sum[count++] = (block_term){x->values, .factor = terms.beta};
    if (terms.gamma != 0)
        sum[count++] = (block_term){y->values, .factor = terms.gamma};
    return block_add_terms(ctx, y, sum, count);
}

spectral_status problem_multiply(spectral_context *ctx, const eigenproblem *problem, const block *x,
                                 const block *y)
{
    return problem_recur(ctx, problem, (recurrence){1, 0, 0}, x, y, y);
}

spectral_status problem_deflate(spectral_context *ctx, const eigenproblem *problem, const block *x,
                                double *removed)
{
    if (removed)
        memset(removed, 0, (size_t)x->width * sizeof *removed);
    if (problem->null_count == 0)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    double *sums = pool_array(&scratch, problem->null_count * x->width, sizeof *sums);
    block means = block_allocate(&scratch, problem->null_count, x->width, x->type);
    if (!sums || !means.values)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        block_group_sums(ctx, problem->mass, x, problem->component, problem->null_count, sums);
    if (status)
        return status;
    for (int64_t e = 0; e < problem->null_count * x->width; e++) {
        double mean = sums[e] / problem->component_mass[e / x->width];
        real_put(means.values, x->type, e, mean);
        if (removed)
            removed[e % x->width] += mean * sums[e];
    }
    return block_add(ctx, x, {x->values, .factor = 1},
                     {means.values, -1, .row_map = problem->component});
}
