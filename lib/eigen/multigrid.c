#include "eigen/multigrid.h"

/* Jacobi steps are damped so that they also shrink the roughest vector of a bipartite graph. */
static const double DAMPING = 0.8;

typedef struct shifted {
    const level *grid;
    double shift;
} shifted;

static void set_relaxation(void *job, int64_t begin, int64_t end, int worker)
{
    const shifted *work = job;
    const eigenproblem *problem = &work->grid->problem;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        double diagonal = problem->degree[i] + (problem->ground ? problem->ground[i] : 0) +
                          work->shift * problem->mass[i];
        work->grid->relaxation[i] = diagonal > 0 ? 1 / diagonal : 0;
    }
}

static spectral_status solve_last(spectral_context *ctx, const level *grid, double shift,
                                  const block *side)
{
    if (!grid->values)
        return block_add(ctx, side, {side->values, 1, .by_row = grid->relaxation});
    small given = {grid->room.at, side->rows, side->width, side->width};
    small modes = {small_entry(given, side->rows, 0), side->rows, side->width, side->width};
    int64_t entries = side->rows * side->width;
    convert_reals(given.at, SPECTRAL_FLOAT64, side->values, side->type, entries);
    spectral_status status = small_multiply(ctx, GEMM_TN, 1, grid->vectors, given, 0, modes);
    for (int64_t i = 0; i < modes.rows; i++)
        for (int64_t j = 0; j < modes.columns; j++)
            *small_entry(modes, i, j) /=
                fmax(fabs(MAX(grid->values[i], 0) + shift), 1e-14 * fabs(shift));
    if (!status)
        status = small_multiply(ctx, GEMM_NN, 1, grid->vectors, modes, 0, given);
    convert_reals(side->values, side->type, given.at, SPECTRAL_FLOAT64, entries);
    return status;
}

static spectral_status solve_coarse(spectral_context *ctx, const level *grid, double shift);

/* Replaces `side` by about (K + shift mass)⁻¹ times it: relax, correct from below, relax. */
static spectral_status cycle(spectral_context *ctx, const level *grid, double shift,
                             const block *side, const block *guess)
{
    if (grid->is_last)
        return solve_last(ctx, grid, shift, side);
    const level *coarse = grid + 1;
    sparse_step descend = problem_step(&grid->problem, SPARSE_RESTRICT, shift, guess, side);
    descend.members = grid->groups.members.column;
    descend.group = grid->groups.group;
    descend.coarse = coarse->right_side.values;
    sparse_step relax = problem_step(&grid->problem, SPARSE_RELAX, shift, guess, side);
    relax.alpha = DAMPING;

    spectral_status status =
        block_add(ctx, guess, {side->values, DAMPING, .by_row = grid->relaxation});
    if (!status)
        status = sparse_step_run(ctx, &descend, side->type, &grid->groups.members);
    if (!status)
        status = solve_coarse(ctx, coarse, shift);
    if (!status)
        status = block_add(ctx, guess, {guess->values, .factor = 1},
                           {coarse->first.values, 1, .row_map = grid->groups.group});
    if (status)
        return status;
    return sparse_step_run(ctx, &relax, side->type, NULL);
}

/* Runs a cycle on the right side into `direction`. Then `spare` holds (A + shift) times it, and the
 * dots are its energy and its product with the right side. */
static spectral_status find_direction(spectral_context *ctx, const level *grid, double shift,
                                      const block *direction, double *energy, double *slope)
{
    const eigenproblem *problem = &grid->problem;
    spectral_status status = block_add(ctx, direction, {grid->right_side.values, .factor = 1});
    if (!status)
        status = cycle(ctx, grid, shift, direction, &grid->spare);
    if (status || !grid->accelerated)
        return status;
    status = problem_recur(ctx, problem, (recurrence){1, shift, 0}, direction, &grid->spare, NULL);
    if (!status)
        status = block_dots(ctx, problem->mass, direction, &grid->spare, energy);
    if (status)
        return status;
    return block_dots(ctx, NULL, direction, &grid->right_side, slope);
}

/* Solves for the level's right side, into `first`. Each column takes its own step lengths. */
static spectral_status solve_coarse(spectral_context *ctx, const level *grid, double shift)
{
    int64_t width = grid->first.width;
    double *energy = grid->dots;
    double *length = energy + width;
    double *second_energy = length + width;
    double *second_length = second_energy + width;
    double *coupling = second_length + width;
    spectral_status status = find_direction(ctx, grid, shift, &grid->first, energy, length);
    if (status || !grid->accelerated)
        return status;
    for (int64_t j = 0; j < width; j++)
        length[j] = energy[j] > 0 ? length[j] / energy[j] : 0;

    status = block_add(ctx, &grid->right_side, {grid->right_side.values, .factor = 1},
                       {grid->spare.values, -1, .by_row = grid->problem.mass, .by_column = length});
    if (!status)
        status = find_direction(ctx, grid, shift, &grid->second, second_energy, second_length);
    if (!status)
        status = block_dots(ctx, grid->problem.mass, &grid->first, &grid->spare, coupling);
    if (status)
        return status;
    for (int64_t j = 0; j < width; j++) {
        double overlap = energy[j] > 0 ? coupling[j] / energy[j] : 0;
        double new_energy = second_energy[j] - overlap * coupling[j];
        second_length[j] = new_energy > 1e-4 * second_energy[j] ? second_length[j] / new_energy : 0;
        length[j] -= overlap * second_length[j];
    }
    return block_add(ctx, &grid->first, {grid->first.values, 1, .by_column = length},
                     {grid->second.values, 1, .by_column = second_length});
}

spectral_status multigrid_apply(spectral_context *ctx, void *state, double shift,
                                const block *residual, const block *spare)
{
    level *top = state;
    spectral_status status =
        block_add(ctx, residual, {residual->values, 1, .by_row = top->problem.mass});
    for (level *grid = top; !status; grid++) {
        block *blocks[] = {&grid->right_side, &grid->first, &grid->second, &grid->spare};
        for (int i = 0; i < 4; i++)
            *blocks[i] =
                (block){blocks[i]->values, blocks[i]->rows, residual->width, residual->type};
        status = parallel_for(ctx, grid->problem.n, 2, set_relaxation, &(shifted){grid, shift});
        if (grid->is_last)
            break;
    }
    return status ? status : cycle(ctx, top, shift, residual, spare);
}
