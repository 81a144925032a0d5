#include "eigen/strategy.h"

#include "eigen/direct.h"
#include "eigen/filtered.h"
#include "eigen/lobpcg.h"
#include "eigen/multilevel.h"

/* A multilevel solve costs about this many products, and this much besides. Filtering takes about
 * FILTER_PRODUCTS √(‖A‖ / λ) of them, where λ is the block's last eigenvalue. */
static const double MULTILEVEL_PRODUCTS = 100;
static const double MULTILEVEL_NANOS = 4e6;
static const double FILTER_PRODUCTS = 8;
/* From this ratio of the greatest degree to the mean, scaling by the degrees saves enough products.
 */
static const double HUB_RATIO = 8;
enum { MESH_TEST_FROM = 15000 };
/* On a graph of all pairs, a filter that goes well is done within this many products. One that is
 * not has met eigenvalues that close in on 1 ever faster, which only LOBPCG tells apart. */
enum { ROUGH_FILTER_TRIAL = 50, PRECISE_FILTER_TRIAL = 150 };

static int64_t choose_width(int64_t wanted, bool for_labels, spectral_type type)
{
    return block_width(wanted + MAX(wanted / (for_labels ? 10 : 5), 3), type);
}

static double product_nanos(const spectral_operator *op, const block *shape)
{
    double nanos = op->product_nanos > 0 ? op->product_nanos : 50 * (double)op->n;
    return nanos * (double)(shape->width * type_size(shape->type)) / 64;
}

/* Of one product of two blocks. */
static double projection_nanos(const block *shape)
{
    return 0.008 * (double)(shape->rows * shape->width * shape->width * type_size(shape->type));
}

/* Then LOBPCG, which spends projections to save products, is the iterative solver. */
static bool has_costly_products(const spectral_operator *op, const block *shape)
{
    return op->product_nanos == 0 || product_nanos(op, shape) > 20 * projection_nanos(shape);
}

/* Against an iteration that goes well: one that does not is given up for the direct solver. A rough
 * filter is mostly done in one round. */
bool strategy_prefers_direct(spectral_context *ctx, const spectral_operator *op, int64_t count,
                             bool for_labels, const spectral_options *options)
{
    int64_t asked = option_int(ctx, options, SPECTRAL_OPT_SOLVER);
    if (asked)
        return solver_is_direct(asked);
    spectral_type type = for_labels ? SPECTRAL_FLOAT32 : SPECTRAL_FLOAT64;
    block shape = {NULL, op->n, choose_width(count, for_labels, type), type};
    bool costly = has_costly_products(op, &shape);
    double rounds = !for_labels ? 12 : costly ? 5 : 1;
    double products = costly ? 2 : for_labels ? 18 : 25;
    double round_nanos = products * product_nanos(op, &shape) + 5 * projection_nanos(&shape) +
                         2 * direct_nanos(shape.width, shape.width);
    return direct_nanos(op->n, count) < rounds * round_nanos &&
           direct_bytes(op->n, count) <= (double)memory_available(ctx);
}

static spectral_status choose_solver(spectral_context *ctx, const eigenproblem *problem,
                                     const block *shape, int32_t *solver)
{
    const spectral_laplacian *laplacian = problem->op->laplacian;
    if (problem->edges.start) {
        bool mesh_like = false;
        spectral_status status = problem->n < MESH_TEST_FROM
                                     ? SPECTRAL_OK
                                     : graph_grows_slowly(ctx, laplacian->graph, &mesh_like);
        bool has_hubs = problem->upper_bound > 2 * HUB_RATIO * problem_usual_diagonal(problem);
        *solver = mesh_like  ? SPECTRAL_SOLVER_MULTILEVEL
                  : has_hubs ? SPECTRAL_SOLVER_LOBPCG
                             : SPECTRAL_SOLVER_FILTERED;
        return status;
    }
    bool has_preconditioner = plain_preconditioner(problem->op).apply;
    bool costly = has_costly_products(problem->op, shape);
    *solver = has_preconditioner || costly ? SPECTRAL_SOLVER_LOBPCG : SPECTRAL_SOLVER_FILTERED;
    return SPECTRAL_OK;
}

/* The caller's columns, as the pencil's vectors of unit length, and then noise. */
static spectral_status set_start(spectral_context *ctx, const eigenproblem *problem,
                                 const spectral_matrix *start, subspace *space)
{
    spectral_status status = subspace_randomize(ctx, problem, space, 0);
    if (status || !start)
        return status;
    space->goal.least_iterations = 0;
    const spectral_laplacian *laplacian = problem->op->laplacian;
    /* A start that holds every wanted pair begins with the null vectors, which are known. */
    int64_t skipped = CLAMP(start->columns - space->goal.wanted, 0, problem->null_count);
    for (int64_t j = 0; j < MIN(start->columns - skipped, space->x.width - 2); j++) {
        double largest = 0;
        for (int64_t i = 0; i < problem->n && !(status = checkpoint_at(ctx, i)); i++)
            largest = fmax(largest, fabs(spectral_matrix_at(start, i, skipped + j)));
        for (int64_t i = 0; !status && largest > 0 && i < problem->n; i++) {
            real_put(block_row(&space->x, i), space->x.type, j,
                     spectral_matrix_at(start, i, skipped + j) / largest /
                         (laplacian ? laplacian_vector_factor(laplacian, i) : 1));
            status = checkpoint_at(ctx, i);
        }
        if (status)
            return status;
    }
    return SPECTRAL_OK;
}

static spectral_status run_solver(spectral_context *ctx, const eigenproblem *problem,
                                  int32_t solver, bool has_start, subspace *space)
{
    space->pace = pace_open();
    if (solver == SPECTRAL_SOLVER_FILTERED)
        return filtered_solve(ctx, problem, space);
    if (solver == SPECTRAL_SOLVER_MULTILEVEL)
        return multilevel_solve(ctx, problem, has_start, space);
    SCOPED pool scratch = scratch_open(ctx);
    preconditioner helper = plain_preconditioner(problem->op);
    spectral_status status = problem->edges.start
                                 ? polynomial_preconditioner(&scratch, problem, space, &helper)
                                 : SPECTRAL_OK;
    return status ? status : lobpcg_solve(ctx, problem, &helper, space);
}

/* The products after which the dense solver would have been done. */
static double direct_products(spectral_context *ctx, const eigenproblem *problem,
                              const subspace *space)
{
    if (direct_bytes(problem->n, space->goal.wanted) > (double)memory_available(ctx))
        return INFINITY;
    return direct_nanos(problem->n, space->goal.wanted) /
           (product_nanos(problem->op, &space->x) + projection_nanos(&space->x));
}

/* The eigenvalue under which the multilevel solver is quicker than this one. */
static double stiff_under(const eigenproblem *problem, const block *shape, int32_t solver)
{
    double ratio = FILTER_PRODUCTS /
                   (MULTILEVEL_PRODUCTS + MULTILEVEL_NANOS / product_nanos(problem->op, shape));
    double norm = solver == SPECTRAL_SOLVER_FILTERED ? problem->upper_bound
                                                     : 2 * problem_usual_diagonal(problem);
    return problem->lower_bound + norm * ratio * ratio;
}

static double solver_bytes(const block *shape, int32_t solver)
{
    double blocks = solver == SPECTRAL_SOLVER_FILTERED ? 2
                    : solver == SPECTRAL_SOLVER_LOBPCG ? 5
                                                       : 4;
    return blocks * (double)shape->rows * (double)(shape->width * type_size(shape->type));
}

/* What LOBPCG may take after a filter on a full graph, its small matrices included; else 0. */
static double successor_bytes(const eigenproblem *problem, const block *shape, int32_t solver)
{
    bool has_successor = !problem->edges.start && solver == SPECTRAL_SOLVER_FILTERED;
    return has_successor ? 2 * solver_bytes(shape, SPECTRAL_SOLVER_LOBPCG) : 0;
}

/* A solver crawls where a crowd of eigenvalues runs past its block. A wider block gets beyond the
 * crowd, and multigrid can spread it out. With neither left, a hopeless solve is given up. */
static spectral_status iterate(pool *owner, const eigenproblem *problem, bool automatic,
                               bool has_start, subspace *space, int32_t *solver)
{
    enum { PATIENCE = 100, MOST_WIDENINGS = 3, LAST_PATIENCE = 4 };
    spectral_context *ctx = owner->ctx;
    eigen_goal *goal = &space->goal;
    for (int widenings = 0;; has_start = true) {
        bool may_coarsen =
            automatic && problem->edges.start && *solver != SPECTRAL_SOLVER_MULTILEVEL;
        bool may_widen = widenings < MOST_WIDENINGS &&
                         problem->n - problem->null_count >= 4 * space->x.width &&
                         4 * solver_bytes(&space->x, *solver) <= (double)memory_available(ctx);
        double next_bytes = automatic ? successor_bytes(problem, &space->x, *solver) : 0;
        bool on_trial = next_bytes > 0 && next_bytes <= (double)memory_available(ctx);
        double left = (double)(goal->most_iterations - space->iterations);
        goal->most_products = automatic ? direct_products(ctx, problem, space) : 0;
        goal->trial_products = !on_trial          ? 0
                               : goal->for_labels ? ROUGH_FILTER_TRIAL
                                                  : PRECISE_FILTER_TRIAL;
        goal->stiff_under = may_coarsen ? stiff_under(problem, &space->x, *solver) : 0;
        goal->patience = may_widen ? MIN(PATIENCE, left) : LAST_PATIENCE * left;
        spectral_status status = run_solver(ctx, problem, *solver, has_start, space);
        if (status || space->excess <= 1 || subspace_is_spent(space))
            return status;

        if (subspace_trial_is_over(space))
            *solver = SPECTRAL_SOLVER_LOBPCG;
        else if (subspace_is_stiff(space) || (may_coarsen && space->pace.outlook > left))
            *solver = SPECTRAL_SOLVER_MULTILEVEL;
        else if (!may_widen || (status = subspace_widen(owner, problem, space)))
            return status;
        else
            widenings++;
    }
}

/* Whether the dense solver costs no more than all the iterations that were allowed. */
static bool direct_is_last_resort(spectral_context *ctx, const eigenproblem *problem,
                                  const subspace *space)
{
    double share = (double)MAX(space->iterations, 1) / (double)space->goal.most_iterations;
    return (double)space->products >= MIN(share, 1) * direct_products(ctx, problem, space);
}

static spectral_status check_request(spectral_context *ctx, const eigenproblem *problem,
                                     const spectral_matrix *start, int32_t solver)
{
    if (solver == SPECTRAL_SOLVER_MULTILEVEL && !problem->edges.start)
        return fail(
            ctx, SPECTRAL_ERR_ARGUMENT,
            "the multilevel solver needs the Laplacian of a sparse graph, or a sparse matrix "
            "that is mostly negative off its diagonal; leave the option \"solver\" unset");
    if (start && start->rows != problem->n)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the start vectors have %" PRId64 " rows, but the operator has %" PRId64,
                    start->rows, problem->n);
    return start ? matrix_check_complete(ctx, start) : SPECTRAL_OK;
}

spectral_status strategy_solve(pool *owner, const eigenproblem *problem, eigen_goal goal,
                               const spectral_options *options, subspace *space, int32_t *solver)
{
    spectral_context *ctx = owner->ctx;
    spectral_type type =
        goal.for_labels && problem_takes_float(problem) ? SPECTRAL_FLOAT32 : SPECTRAL_FLOAT64;
    int64_t width = MAX(choose_width(goal.wanted, goal.for_labels, type),
                        block_width(goal.wanted + goal.spare, type));
    int32_t asked = (int32_t)option_int(ctx, options, SPECTRAL_OPT_SOLVER);
    *solver = solver_is_direct(asked) ? asked : SPECTRAL_SOLVER_DENSE;
    /* A block needs room to move in. */
    if (problem->n - problem->null_count < 2 * width ||
        strategy_prefers_direct(ctx, problem->op, goal.wanted + goal.spare, goal.for_labels,
                                options))
        return direct_solve(owner, problem, goal, asked == SPECTRAL_SOLVER_LAPACK, space);

    const spectral_matrix *start = option_object(ctx, options, SPECTRAL_OPT_START_VECTORS);
    goal.from_caller = start != NULL;
    goal.most_iterations = option_int(ctx, options, SPECTRAL_OPT_SOLVER_ITERATIONS);
    *solver = asked;
    const block shape = {NULL, problem->n, width, type};
    spectral_status status = check_request(ctx, problem, start, asked);
    if (!status && !asked)
        status = choose_solver(ctx, problem, &shape, solver);
    if (status)
        return status;
    status = memory_require(ctx, solver_bytes(&shape, *solver),
                            "finding %" PRId64 " eigenvectors of %" PRId64 " rows", goal.wanted,
                            problem->n);
    if (!status)
        status = subspace_open(owner, problem, goal, width, type, space);
    if (!status && (start || *solver != SPECTRAL_SOLVER_MULTILEVEL))
        status = set_start(ctx, problem, start, space);
    if (!status)
        status = iterate(owner, problem, !asked, start, space, solver);
    if (status || asked || space->excess <= 1)
        return status;
    if (!direct_is_last_resort(ctx, problem, space))
        return memory_require(ctx, successor_bytes(problem, &space->x, *solver),
                              "telling %" PRId64 " crowded eigenvalues of %" PRId64 " rows apart",
                              goal.wanted, problem->n);
    pool_drop(space->x.values);
    *solver = SPECTRAL_SOLVER_DENSE;
    return direct_solve(owner, problem, goal, false, space);
}
