/* From an operator to finished eigenpairs. */
#include "eigen/canonical.h"
#include "eigen/eigen.h"
#include "eigen/strategy.h"
#include "laplacian/of_matrix.h"

static const double PRECISE_TOLERANCE = 1e-8;

/* k-means shrugs off an error of a few percent, the more so the more rows share it; a small job
 * can afford the digits that its few borderline rows may need. */
static double label_tolerance(int64_t n)
{
    return CLAMP(5e-5 * sqrt((double)n), 2e-3, 0.03);
}

spectral_status eigen_check_count(spectral_context *ctx, const spectral_operator *op, int64_t count)
{
    if (count >= 1 && count <= op->n)
        return SPECTRAL_OK;
    return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                "%" PRId64
                " eigenvalues were asked for, but the count must be from 1 to the %" PRId64 " rows",
                count, op->n);
}

eigen_goal eigen_goal_from(spectral_context *ctx, int64_t n, int64_t wanted, int64_t spare,
                           eigen_purpose purpose, const spectral_options *options)
{
    double tolerance = option_real(ctx, options, SPECTRAL_OPT_TOLERANCE);
    eigen_goal goal = {wanted,
                       spare,
                       .for_labels = purpose == EIGEN_FOR_LABELS && isnan(tolerance),
                       .for_values = purpose == EIGEN_FOR_VALUES && isnan(tolerance),
                       .tolerance = tolerance,
                       .seed = option_seed(ctx, options)};
    if (isnan(tolerance))
        goal.tolerance = goal.for_labels ? label_tolerance(n) : PRECISE_TOLERANCE;
    return goal;
}

spectral_status eigen_report(spectral_context *ctx, const subspace *space, int32_t solver,
                             const spectral_options *options)
{
    const char *name = spectral_option_choice(SPECTRAL_OPT_SOLVER, solver);
    note_text(ctx, "solver", "%s", name);
    if (solver_is_direct(solver))
        return SPECTRAL_OK;
    note_number(ctx, "solver_iterations", (double)space->iterations);
    note_number(ctx, "solver_products", (double)space->products);
    note_number(ctx, "tolerance", space->goal.tolerance);
    if (space->at_floor && !space->goal.for_labels)
        note_number(ctx, "residual_floor", subspace_floor(space));

    bool allowed =
        option_int(ctx, options, SPECTRAL_OPT_ALLOW_UNCONVERGED) || space->goal.for_labels;
    if (space->excess <= 1)
        return SPECTRAL_OK;
    char message[MESSAGE_SIZE];
    write_message(message,
                  "the %s eigen-solver did not converge in %" PRId64 " iterations: a residual "
                  "is %.3g times its target; %sraise \"solver-iterations\" or \"tolerance\"",
                  name, space->iterations, space->excess,
                  option_is_set(options, SPECTRAL_OPT_SOLVER) ? "leave \"solver\" unset, or " : "");
    if (!allowed)
        return fail(ctx, SPECTRAL_ERR_CONVERGENCE, "%s", message);
    warn_even_if_muted(ctx, message);
    return SPECTRAL_OK;
}

static spectral_status measure_residuals(spectral_context *ctx, const eigenproblem *problem,
                                         subspace *space)
{
    SCOPED pool scratch = scratch_open(ctx);
    block image = block_allocate(&scratch, problem->n, space->x.width, space->x.type);
    if (!image.values)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = problem_multiply(ctx, problem, &space->x, &image);
    return status ? status : subspace_measure(ctx, problem, space, &image, &image);
}

/* Finds the pairs beyond the null vectors. */
static spectral_status solve(pool *owner, const eigenproblem *problem, int64_t wanted,
                             int64_t spare, eigen_purpose purpose, const spectral_options *options,
                             subspace *space)
{
    spectral_context *ctx = owner->ctx;
    eigen_goal goal = eigen_goal_from(ctx, problem->n, wanted, spare, purpose, options);
    int32_t solver = 0;
    bool rotated = false;
    spectral_status status = strategy_solve(owner, problem, goal, options, space, &solver);
    if (!status)
        status = eigen_report(ctx, space, solver, options);
    if (!status && space->x.type == SPECTRAL_FLOAT64)
        status = canonical_bases(ctx, problem, goal.seed, space, &rotated);
    if (status)
        return status;
    return rotated || solver_is_direct(solver) ? measure_residuals(ctx, problem, space)
                                               : SPECTRAL_OK;
}

typedef struct assembly {
    const eigenproblem *problem;
    const block *solved;
    const double *signs;
    int64_t nulls;
    const spectral_matrix *vectors;
} assembly;

/* From the last column down, since the vectors may take the place of the block. */
static void write_vectors(void *job, int64_t begin, int64_t end, int worker)
{
    const assembly work = *(const assembly *)job;
    const eigenproblem *problem = work.problem;
    const spectral_type type = work.vectors->type;
    const int64_t solved = work.vectors->columns - work.nulls;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        void *row = row_values(work.vectors, i);
        double factor = problem->mass ? laplacian_vector_factor(problem->op->laplacian, i) : 1;
        const void *from = solved ? block_row(work.solved, i) : NULL;
        for (int64_t j = solved - 1; j >= 0; j--)
            real_put(row, type, work.nulls + j, factor * work.signs[j] * real_at(from, type, j));
        for (int64_t j = 0; j < work.nulls; j++)
            real_put(row, type, j,
                     problem->component[i] == j ? factor / sqrt(problem->component_mass[j]) : 0);
    }
}

/* The block's own memory serves if the vectors nearly fill it. */
static spectral_status open_vectors(spectral_context *ctx, const block *x, int64_t rows,
                                    int64_t count, spectral_matrix **out)
{
    if (count > x->width || 4 * count < 3 * x->width)
        return matrix_allocate(ctx, rows, count, x->type, out);
    spectral_status status = matrix_shell(ctx, rows, count, x->type, out);
    if (!status) {
        (*out)->values = pool_adopt(&(*out)->handle.pool, x->values);
        (*out)->stride = x->width;
    }
    return status;
}

static spectral_status assemble(pool *scratch, const eigenproblem *problem, const subspace *space,
                                uint64_t seed, spectral_eigenpairs *pairs)
{
    spectral_context *ctx = scratch->ctx;
    int64_t nulls = MIN(pairs->count, problem->null_count);
    double *signs = pool_array(scratch, space->x.width, sizeof *signs);
    pairs->values = pool_zeros(&pairs->handle.pool, pairs->count, sizeof *pairs->values);
    pairs->residuals = pool_zeros(&pairs->handle.pool, pairs->count, sizeof *pairs->residuals);
    if (!signs || !pairs->values || !pairs->residuals)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t j = 0; j < space->goal.wanted + space->goal.spare; j++) {
        pairs->values[nulls + j] = problem->mass ? MAX(space->values[j], 0) : space->values[j];
        pairs->residuals[nulls + j] = space->residuals[j];
    }
    pairs->converged = space->excess <= 1;

    OWNED spectral_matrix *vectors = NULL;
    spectral_status status =
        space->goal.wanted ? canonical_signs(ctx, problem, seed, space, signs) : SPECTRAL_OK;
    if (!status)
        status = open_vectors(ctx, &space->x, problem->n, pairs->count, &vectors);
    if (status)
        return status;
    pairs->vectors = handle_hold(&pairs->handle, vectors);
    return parallel_for(ctx, problem->n, 8 + (double)pairs->count, write_vectors,
                        &(assembly){problem, &space->x, signs, nulls, vectors});
}

spectral_status eigen_solve(spectral_context *ctx, const spectral_operator *op, int64_t count,
                            int64_t spare, eigen_purpose purpose, const spectral_options *options,
                            spectral_eigenpairs **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    eigenproblem problem;
    subspace space = {.x.type = SPECTRAL_FLOAT64};
    stage_begin(ctx, "eigenvectors");
    OWNED spectral_laplacian *laplacian = NULL;
    double shift = 0;
    spectral_status status = eigen_check_count(ctx, op, count);
    if (!status && op->sparse &&
        !strategy_prefers_direct(ctx, op, count + spare, purpose == EIGEN_FOR_LABELS, options))
        status = laplacian_of_matrix(ctx, op->sparse, &shift, &laplacian);
    if (!status)
        status = problem_open(&scratch, laplacian ? &laplacian->op : op, &problem);
    if (status)
        return status;
    spare = count <= problem.null_count ? 0 : MIN(spare, op->n - count);
    if (count <= problem.null_count)
        note_text(ctx, "solver", "components");
    else if ((status = solve(&scratch, &problem, count - problem.null_count, spare, purpose,
                             options, &space)))
        return status;

    OWNED spectral_eigenpairs *pairs = handle_create(ctx, sizeof *pairs);
    if (!pairs)
        return SPECTRAL_ERR_MEMORY;
    pairs->count = count + spare;
    if ((status = assemble(&scratch, &problem, &space, option_seed(ctx, options), pairs)))
        return status;
    for (int64_t j = 0; j < pairs->count; j++)
        pairs->values[j] += shift;
    if (!(pairs->notes = notes_keep(&pairs->handle.pool)))
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(pairs);
    return SPECTRAL_OK;
}

spectral_status spectral_eigenpairs_solve(spectral_context *ctx, const spectral_operator *op,
                                          int64_t count, const spectral_options *options,
                                          spectral_eigenpairs **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, op);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_eigenpairs *pairs = NULL;
    status = eigen_solve(ctx, op, count, 0, EIGEN_PRECISE, options, &pairs);
    if (!status)
        status = matrix_inspect(ctx, pairs->vectors, false);
    if (status)
        return status;
    options_warn_unused(ctx, options, TOPIC(EIGEN));
    *out = handle_retain(pairs);
    return SPECTRAL_OK;
}

void spectral_eigenpairs_free(spectral_eigenpairs *pairs)
{
    handle_release(pairs);
}

int64_t spectral_eigenpairs_count(const spectral_eigenpairs *pairs)
{
    return pairs->count;
}

const double *spectral_eigenpairs_values(const spectral_eigenpairs *pairs)
{
    return pairs->values;
}

const spectral_matrix *spectral_eigenpairs_vectors(const spectral_eigenpairs *pairs)
{
    return pairs->vectors;
}

const double *spectral_eigenpairs_residuals(const spectral_eigenpairs *pairs)
{
    return pairs->residuals;
}

int32_t spectral_eigenpairs_converged(const spectral_eigenpairs *pairs)
{
    return pairs->converged;
}

const spectral_notes *spectral_eigenpairs_notes(const spectral_eigenpairs *pairs)
{
    return pairs->notes;
}
