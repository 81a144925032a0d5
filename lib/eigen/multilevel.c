#include "eigen/multilevel.h"

#include "eigen/lobpcg.h"
#include "eigen/multigrid.h"
#include "eigen/reorder.h"

/* A coarse graph stands in for the fine one if it has this many vertices for each column. */
enum { VERTICES_A_COLUMN = 12, COARSE_ITERATIONS = 30 };
static const double CLUMPS_FROM = 1e-3;
static const double COARSE_TOLERANCE = 0.05;

static spectral_status refine(spectral_context *ctx, level *grid, subspace *space)
{
    preconditioner helper = {multigrid_apply, grid, .is_close = true, .takes_float = true};
    return lobpcg_solve(ctx, &grid->problem, &helper, space);
}

/* Gives each vertex its group's values, and evens out the steps between groups. */
static spectral_status interpolate(spectral_context *ctx, const level *grid, const block *coarse,
                                   const block *fine)
{
    SCOPED pool scratch = scratch_open(ctx);
    block rough = block_allocate(&scratch, fine->rows, fine->width, fine->type);
    if (!rough.values)
        return SPECTRAL_ERR_MEMORY;
    sparse_step smooth = problem_step(&grid->problem, SPARSE_SMOOTH, 0, fine, &rough);
    sparse_step again = problem_step(&grid->problem, SPARSE_SMOOTH, 0, &rough, fine);
    spectral_status status =
        block_add(ctx, fine, {coarse->values, 1, .row_map = grid->groups.group});
    smooth.alpha = 1.6;
    again.alpha = 0.6;
    if (!status)
        status = sparse_step_run(ctx, &smooth, fine->type, NULL);
    if (status)
        return status;
    return sparse_step_run(ctx, &again, fine->type, NULL);
}

static spectral_status start_from_below(spectral_context *ctx, hierarchy *levels, int depth,
                                        subspace *space)
{
    SCOPED pool scratch = scratch_open(ctx);
    level *grid = &levels->level[depth];
    const eigenproblem *coarse = &grid[1].problem;
    if (depth + 1 >= levels->faithful ||
        coarse->n - coarse->null_count < VERTICES_A_COLUMN * space->x.width)
        return subspace_randomize(ctx, &grid->problem, space, 0);

    eigen_goal goal = {space->goal.wanted, .for_labels = true, .tolerance = COARSE_TOLERANCE,
                       .most_iterations = COARSE_ITERATIONS, .seed = space->goal.seed};
    subspace below;
    spectral_status status =
        subspace_open(&scratch, coarse, goal, space->x.width, space->x.type, &below);
    if (!status)
        status = start_from_below(ctx, levels, depth + 1, &below);
    if (status)
        return status;
    mute_begin(ctx);
    status = refine(ctx, grid + 1, &below);
    mute_end(ctx);
    if (!status)
        status = interpolate(ctx, grid, &below.x, &space->x);
    if (status)
        return status;

    /* A group that straddles a bottleneck hides its eigenvector from the coarse graph. A column of
     * noise finds it again. The fine levels of a large mesh are spared that: no clump small enough
     * to be hidden there has so low an eigenvalue. */
    if (subspace_top(&below) < CLUMPS_FROM * grid->stiffness)
        return SPECTRAL_OK;
    return subspace_randomize(ctx, &grid->problem, space, space->x.width - 1);
}

static spectral_status solve_in_order(spectral_context *ctx, const eigenproblem *problem,
                                      bool has_start, subspace *space)
{
    SCOPED pool scratch = scratch_open(ctx);
    hierarchy *levels = pool_array(&scratch, 1, sizeof *levels);
    if (!levels)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = hierarchy_build(&scratch, problem, &space->x, levels);
    if (!status && !has_start)
        status = start_from_below(ctx, levels, 0, space);
    if (status)
        return status;
    note_number(ctx, "solver_levels", levels->count);
    return refine(ctx, levels->level, space);
}

spectral_status multilevel_solve(spectral_context *ctx, const eigenproblem *problem, bool has_start,
                                 subspace *space)
{
    /* A rough solve of one cache line of columns is over before a new order would pay. */
    bool brief = space->goal.for_labels && space->x.width == block_width(1, space->x.type);
    if (brief || !is_scattered(problem, &space->x))
        return solve_in_order(ctx, problem, has_start, space);

    SCOPED pool scratch = scratch_open(ctx);
    grouping order;
    eigenproblem ordered;
    note_text(ctx, "solver_order", "nested");
    spectral_status status = nested_order(&scratch, problem, &order);
    if (!status)
        status = contract(&scratch, problem, &order, space->x.type, &ordered);
    if (!status && has_start)
        status = permute_rows(ctx, &space->x, order.members.column);
    if (!status)
        status = solve_in_order(ctx, &ordered, has_start, space);
    if (status)
        return status;
    return permute_rows(ctx, &space->x, order.group);
}
