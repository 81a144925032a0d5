#include "embed/coordinates.h"

#include "eigen/direct.h"
#include "eigen/strategy.h"

/* The leanest solver holds two blocks of vectors. A graph that falls into as many parts as are
 * wanted needs no solve, and so may fit after all; only a caller who has set a limit gives up that
 * chance. */
spectral_status require_solve_memory(spectral_context *ctx, int64_t rows, int64_t vectors,
                                     spectral_type type, const spectral_options *options)
{
    if (!memory_is_limited(ctx) || vectors < 2 || vectors >= rows)
        return SPECTRAL_OK;
    bool direct = solver_is_direct(option_int(ctx, options, SPECTRAL_OPT_SOLVER));
    double bytes = direct ? direct_bytes(rows, vectors)
                          : 2 * (double)rows * (double)(vectors * type_size(type));
    return memory_require(
        ctx, bytes, "at the least, finding %" PRId64 " eigenvectors of %" PRId64 " distinct rows",
        vectors, rows);
}

static spectral_status solve(spectral_context *ctx, const spectral_graph *graph,
                             const embedding_plan *plan, int64_t count, int64_t spare,
                             eigen_purpose purpose, solution **out)
{
    OWNED spectral_laplacian *laplacian = NULL;
    OWNED spectral_eigenpairs *pairs = NULL;
    spectral_status status = spectral_laplacian_create(ctx, graph, &plan->options, &laplacian);
    if (!status)
        status = eigen_solve(ctx, &laplacian->op, count, spare, purpose, &plan->options, &pairs);
    if (status)
        return status;
    solution *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    made->laplacian = handle_hold(&made->handle, laplacian);
    made->pairs = handle_hold(&made->handle, pairs);
    *out = made;
    return SPECTRAL_OK;
}

spectral_status solve_precisely(spectral_context *ctx, const spectral_graph *graph,
                                const embedding_plan *plan, int64_t count, solution **out)
{
    return solve(ctx, graph, plan, count, 0, EIGEN_PRECISE, out);
}

spectral_status solve_for_labels(spectral_context *ctx, const spectral_graph *graph,
                                 const embedding_plan *plan, int64_t k, solution **out)
{
    int64_t needed = MIN(needed_vectors(plan, k), graph->n);
    return solve(ctx, graph, plan, needed, MAX(used_vectors(plan, k) - needed, 0), EIGEN_FOR_LABELS,
                 out);
}

typedef struct embedding_pass {
    const spectral_matrix *vectors;
    const double *weight;
    const double *mass; /* set where a vertex's entry grows with the root of its mass */
    bool unit_rows;
    spectral_matrix *embedding;
} embedding_pass;

static inline __attribute__((always_inline)) void
embed_typed(const embedding_pass *pass, int64_t begin, int64_t end, spectral_type type)
{
    int64_t columns = pass->embedding->columns;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        const void *from = row_values(pass->vectors, vertex);
        void *to = row_values(pass->embedding, vertex);
        double square = 0;
        for (int64_t j = 0; j < columns; j++) {
            double value = real_at(from, type, j) * pass->weight[j];
            square += value * value;
        }
        double divisor = pass->unit_rows ? square : pass->mass ? pass->mass[vertex] : 1;
        double factor = divisor == 0 ? 0 : 1 / sqrt(divisor);
        for (int64_t j = 0; j < columns; j++)
            real_put(to, type, j, real_at(from, type, j) * pass->weight[j] * factor);
    }
}

static void embed_range(void *job, int64_t begin, int64_t end, int worker)
{
    const embedding_pass pass = *(const embedding_pass *)job;
    (void)worker;
    if (pass.vectors->type == SPECTRAL_FLOAT32)
        embed_typed(&pass, begin, end, SPECTRAL_FLOAT32);
    else
        embed_typed(&pass, begin, end, SPECTRAL_FLOAT64);
}

spectral_status embed_vertices(spectral_context *ctx, const solution *solved,
                               const embedding_plan *plan, int64_t k, int64_t columns,
                               bool unit_rows, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *made = NULL;
    const spectral_laplacian *laplacian = solved->laplacian;
    const spectral_graph *graph = laplacian->graph;
    const spectral_matrix *vectors = solved->pairs->vectors;
    double *weight = pool_array(&scratch, columns, sizeof *weight);
    if (!weight)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t j = 0; j < columns; j++)
        weight[j] = vector_weight(plan, solved->pairs->values, columns, k, j);
    spectral_status status = matrix_allocate(ctx, graph->n, columns, vectors->type, &made);
    if (status)
        return status;
    if (graph->mass) {
        made->weights = pool_copy(&made->handle.pool, graph->mass, graph->n, sizeof(double));
        if (!made->weights)
            return SPECTRAL_ERR_MEMORY;
    }

    bool symmetric = laplacian->kind == SPECTRAL_LAPLACIAN_NORMALIZED ||
                     laplacian->kind == SPECTRAL_LAPLACIAN_REGULARIZED;
    embedding_pass pass = {vectors, weight, symmetric ? graph->mass : NULL, unit_rows, made};
    status = parallel_for(ctx, graph->n, 8 + (double)columns, embed_range, &pass);
    if (status)
        return status;
    made->largest = unit_rows ? 1 : NAN;
    *out = handle_retain(made);
    return SPECTRAL_OK;
}
