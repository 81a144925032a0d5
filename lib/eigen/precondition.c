#include "eigen/precondition.h"

double preconditioner_origin(const subspace *space)
{
    double top = subspace_top(space);
    double first = space->values[space->settled];
    double near = first - space->residuals[space->settled] - fmax(top - first, 0);
    /* For a matrix with positive entries off its diagonal, the bound is only a guess. */
    if (first < space->lower_bound - subspace_floor(space))
        return near;
    /* It may lie over an eigenvalue, which harms a preconditioner, so it must gain much. Labels
     * need no crowd told apart, and the Ritz values of noise only look like one. */
    bool trusted = !space->goal.for_labels && space->iterations >= space->goal.least_iterations;
    return trusted && top - near < 0.1 * (top - space->lower_bound) ? near : space->lower_bound;
}

double preconditioner_margin(const subspace *space, double origin)
{
    double least = (space->x.type == SPECTRAL_FLOAT32 ? 1e-11 : 1e-14) * space->norm;
    return MAX(0.1 * (subspace_top(space) - origin), least);
}

static block as_floats(const block *room)
{
    return (block){room->values, room->rows, block_width(room->width, SPECTRAL_FLOAT32),
                   SPECTRAL_FLOAT32};
}

spectral_status precondition(spectral_context *ctx, const preconditioner *helper,
                             const eigenproblem *problem, const subspace *space,
                             const block *residual, const block *spare)
{
    double origin = preconditioner_origin(space);
    double margin = preconditioner_margin(space, origin);
    /* Rounding makes a result rough, which must cost less energy than the result is to save. */
    bool in_float = helper->takes_float && residual->type == SPECTRAL_FLOAT64 &&
                    residual->width > block_width(1, residual->type) &&
                    problem_fits_float(problem) && margin > 1e-9 * space->norm &&
                    !subspace_is_one_tie(space);
    if (!in_float)
        return helper->apply(ctx, helper->state, margin - origin, residual, spare);

    block narrowed = as_floats(spare);
    block room = as_floats(residual);
    spectral_status status = block_narrow(ctx, residual, space->residuals, &narrowed);
    if (!status)
        status = helper->apply(ctx, helper->state, margin - origin, &narrowed, &room);
    if (!status)
        status = block_widen(ctx, &narrowed, NULL, residual);
    if (status || !space->goal.for_labels)
        return status;
    return block_add(ctx, residual, {residual->values, 1, .by_column = space->residuals});
}

static spectral_status apply_callers(spectral_context *ctx, void *state, double shift,
                                     const block *residual, const block *spare)
{
    const spectral_operator *op = state;
    (void)shift;
    spectral_status status = op->precondition(ctx, op, residual, spare);
    return status ? status : block_add(ctx, residual, {spare->values, .factor = 1});
}

static spectral_status divide_by_diagonal(spectral_context *ctx, void *state, double shift,
                                          const block *residual, const block *spare)
{
    const spectral_laplacian *laplacian = ((const spectral_operator *)state)->laplacian;
    double *diagonal = spare->values;
    for (int64_t i = 0; i < residual->rows; i++)
        diagonal[i] = laplacian->diagonal[i] + fabs(shift);
    return block_add(ctx, residual, {residual->values, 1, .over_row = diagonal});
}

preconditioner plain_preconditioner(const spectral_operator *op)
{
    bool has_diagonal = op->laplacian && !laplacian_is_normalized(op->laplacian);
    return (preconditioner){.apply = op->precondition ? apply_callers
                                     : has_diagonal   ? divide_by_diagonal
                                                      : NULL,
                            .state = (void *)op};
}
