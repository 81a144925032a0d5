#include "eigen/lobpcg.h"

#include "eigen/small.h"

/* A fresh projection this often keeps rounding errors from piling up. */
enum { REFRESH_PERIOD = 60 };

/* A preconditioner that is close enough to measure the error also divides it by this much in one
 * step, so a step from within that of the goal is not measured again. */
static const double CLOSE_GAIN = 2;

/* The basis is [X W P]: Ritz vectors, preconditioned residuals, and the last step. X and P are
 * orthonormal together and Xᵀ A P = 0, so only products with W are ever computed. */
typedef struct search {
    const eigenproblem *problem;
    subspace *space;
    int64_t width;
    block w, p;
    block aw;
    /* A X and A P are carried along where a product costs more than that; else they are NULL. */
    block ax, ap;
    bool careful;    /* W is made orthonormal before its product is taken */
    bool is_last;    /* this step makes no P, so a solve of one step never touches its memory */
    int64_t steps;   /* the columns of P that are in use */
    double *removed; /* from each column of W, as null vectors */
    small products;  /* [X W P]ᵀ [W AW] */
    small projected; /* [X W P]ᵀ A [X W P] */
    small basis;     /* makes [X W P] orthonormal, with the columns in the order X, P, W */
    small update;    /* makes the next [X P] */
} search;

static block_list basis_blocks(const search *state)
{
    return (block_list){state->steps ? 3 : 2, {&state->space->x, &state->w, &state->p}};
}

/* Sets `complement` to the coefficients of an orthonormal basis of what W adds to X and P. A
 * direction counts if it has the share `least` of its column's length before deflation: what
 * rounding leaves of a null vector is a null vector again. */
static spectral_status find_complement(spectral_context *ctx, const search *state, small overlaps,
                                       double least, small complement, int64_t *rank)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t width = state->width;
    double *lengths = pool_array(&scratch, width, sizeof *lengths);
    if (!lengths)
        return SPECTRAL_ERR_MEMORY;
    small gram = small_window(overlaps, width, 0, width, width);
    small whitener = small_window(complement, width, 0, width, width);
    for (int64_t j = 0; j < width; j++)
        lengths[j] = *small_entry(gram, j, j) + state->removed[j];

    spectral_status status = SPECTRAL_OK;
    for (int64_t top = 0; !status && top < overlaps.rows; top += 2 * width) {
        small known = small_window(overlaps, top, 0, width, width);
        status = small_multiply(ctx, GEMM_TN, -1, known, known, 1, gram);
    }
    whitening outcome = {0};
    if (!status)
        status = small_whiten(ctx, gram, lengths, least, whitener, &outcome);
    for (int64_t top = 0; !status && top < overlaps.rows; top += 2 * width)
        status = small_multiply(ctx, GEMM_NN, -1, small_window(overlaps, top, 0, width, width),
                                whitener, 0, small_window(complement, top, 0, width, width));
    *rank = outcome.rank;
    return status;
}

static spectral_status orthonormalize_w(spectral_context *ctx, const search *state)
{
    block_list all = basis_blocks(state);
    block_list w = {1, {&state->w}};
    small overlaps = {state->products.at, all.count * state->width, state->width, state->width};
    small complement = {state->update.at, overlaps.rows, state->width, state->width};
    int64_t rank = 0;
    double least = 500 * subspace_epsilon(state->space);
    spectral_status status = block_products(ctx, state->problem->mass, all, w, overlaps.at);
    if (!status)
        status = find_complement(ctx, state, overlaps, least, complement, &rank);
    if (!status)
        status = block_transform(ctx, all, complement.at, w);
    if (status)
        return status;
    return problem_deflate(ctx, state->problem, &state->w, state->removed);
}

/* Fills in all of `projected` but its P part, which the last step left there. */
static void assemble(const search *state, int64_t size)
{
    int64_t width = state->width;
    for (int64_t j = 0; j < width; j++)
        *small_entry(state->projected, j, j) = state->space->values[j];
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; j < width; j++)
            *small_entry(state->projected, i, width + j) =
                *small_entry(state->projected, width + j, i) =
                    *small_entry(state->products, i, width + j);

    memset(state->basis.at, 0, (size_t)(9 * width * width) * sizeof(double));
    for (int64_t j = 0; j < width + state->steps; j++)
        *small_entry(state->basis, j < width ? j : width + j, j) = 1;
}

/* The next P is the part of the old X that the new X leaves out, among the higher Ritz vectors. */
static spectral_status choose_step(spectral_context *ctx, search *state, small basis, small vectors,
                                   const double *values)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t width = state->width;
    int64_t higher = vectors.columns - width;
    small step = small_allocate_padded(&scratch, width, higher);
    small image = small_allocate(&scratch, width, higher);
    small mixed = small_allocate(&scratch, vectors.rows, width);
    if (!step.at || !image.at || !mixed.at)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = small_copy(ctx, small_window(vectors, 0, width, width, higher), step);
    if (status)
        return status;
    state->steps = small_orthonormalize_rows(ctx, step);
    for (int64_t i = 0; i < width; i++)
        for (int64_t j = 0; j < higher; j++) {
            *small_entry(step, i, j) *= i < state->steps;
            *small_entry(image, i, j) = *small_entry(step, i, j) * values[width + j];
        }

    status = small_multiply(ctx, GEMM_NT, 1, step, image, 0,
                            small_window(state->projected, 2 * width, 2 * width, width, width));
    if (!status)
        status = small_multiply(
            ctx, GEMM_NT, 1, small_window(vectors, 0, width, vectors.rows, higher), step, 0, mixed);
    if (status)
        return status;
    return small_multiply(ctx, GEMM_NN, 1, basis, mixed, 0,
                          small_window(state->update, 0, width, basis.rows, width));
}

/* Solves the projected problem: sets the values and `update`. `*stuck` if W added nothing. */
static spectral_status plan_update(spectral_context *ctx, search *state, int64_t size, bool *stuck)
{
    SCOPED pool scratch = scratch_open(ctx);
    subspace *space = state->space;
    int64_t width = state->width;
    int64_t known = width + state->steps;
    int64_t rank = 0;
    assemble(state, size);
    spectral_status status =
        find_complement(ctx, state, small_window(state->products, 0, 0, size, width), 1e-4,
                        small_window(state->basis, 0, known, size, width), &rank);
    *stuck = rank == 0;
    state->careful |= !space->goal.for_labels && 2 * rank < width;
    if (status || *stuck)
        return status;

    small basis = small_window(state->basis, 0, 0, size, known + rank);
    small vectors = small_allocate(&scratch, basis.columns, basis.columns);
    double *values = pool_array(&scratch, basis.columns, sizeof *values);
    if (!vectors.at || !values)
        return SPECTRAL_ERR_MEMORY;
    status = small_ritz_pairs(ctx, small_window(state->projected, 0, 0, size, size), basis, values,
                              vectors);
    if (status)
        return status;
    memcpy(space->values, values, (size_t)width * sizeof *values);
    space->norm = MAX(space->norm, fabs(values[basis.columns - 1]));
    state->update.stride = state->is_last ? width : 2 * width;
    status =
        small_multiply(ctx, GEMM_NN, 1, basis, small_window(vectors, 0, 0, vectors.rows, width), 0,
                       small_window(state->update, 0, 0, size, width));
    return status || state->is_last ? status : choose_step(ctx, state, basis, vectors, values);
}

static spectral_status take_step(spectral_context *ctx, search *state, bool *stuck)
{
    const eigenproblem *problem = state->problem;
    subspace *space = state->space;
    block_list all = basis_blocks(state);
    space->products++;
    spectral_status status = problem_deflate(ctx, problem, &state->w, state->removed);
    if (!status && state->careful)
        status = orthonormalize_w(ctx, state);
    if (!status)
        status = problem_multiply(ctx, problem, &state->w, &state->aw);
    if (!status)
        status = block_products(ctx, problem->mass, all, (block_list){2, {&state->w, &state->aw}},
                                state->products.at);
    if (!status)
        status = plan_update(ctx, state, all.count * state->width, stuck);
    if (status || *stuck)
        return status;

    int made = state->is_last ? 1 : 2;
    status =
        block_transform(ctx, all, state->update.at, (block_list){made, {&space->x, &state->p}});
    if (status || !state->ax.values)
        return status;
    return block_transform(ctx, (block_list){all.count, {&state->ax, &state->aw, &state->ap}},
                           state->update.at, (block_list){made, {&state->ax, &state->ap}});
}

/* Leaves the residuals in W. A refresh projects anew, and forgets the last step. */
static spectral_status find_residuals(spectral_context *ctx, search *state, bool refresh)
{
    const block *image = state->ax.values ? &state->ax : &state->w;
    spectral_status status = SPECTRAL_OK;
    if (refresh) {
        state->steps = 0;
        status = subspace_project(ctx, state->problem, state->space, image);
    } else if (!state->ax.values) {
        state->space->products++;
        status = problem_multiply(ctx, state->problem, &state->space->x, image);
    }
    if (!status)
        status = subspace_measure(ctx, state->problem, state->space, image, &state->w);
    if (status)
        return status;
    subspace_assess(state->space);
    return SPECTRAL_OK;
}

/* On a mesh a residual is mostly roughness, which no label feels, and float cannot get it under the
 * tiny gap. The preconditioned residual is the error itself, so rough solves are judged by that. */
static spectral_status assess_by_error(spectral_context *ctx, const search *state)
{
    subspace *space = state->space;
    double *errors = state->products.at;
    spectral_status status = block_dots(ctx, state->problem->mass, &state->w, &state->w, errors);
    double origin = preconditioner_origin(space);
    double margin = preconditioner_margin(space, origin);
    double end = subspace_top(space) - origin + margin;
    space->excess = 0;
    for (int64_t j = 0; j < space->required; j++) {
        double target = space->goal.tolerance * (subspace_label_gap(space, j) + margin) / end;
        space->excess = MAX(space->excess, sqrt(errors[j]) / target);
    }
    return status;
}

/* A step takes X and P for orthonormal, and magnifies whatever they lack of that if W is nearly in
 * their span. Left alone, that ends in Ritz values under the true ones. */
static spectral_status detect_drift(spectral_context *ctx, const search *state, bool *drifted)
{
    const block *x = &state->space->x;
    double *lengths = state->products.at;
    spectral_status status = block_dots(ctx, state->problem->mass, x, x, lengths);
    double epsilon = subspace_epsilon(state->space);
    double allowed = state->space->goal.for_labels ? sqrt(epsilon) : 256 * epsilon;
    *drifted = false;
    for (int64_t j = 0; j < state->width; j++)
        *drifted |= fabs(lengths[j] - 1) > allowed;
    return status;
}

/* Sets `*done`, or leaves the next directions in W. */
static spectral_status prepare_step(spectral_context *ctx, search *state,
                                    const preconditioner *helper, bool early, bool *done)
{
    subspace *space = state->space;
    bool by_error = helper->is_close && space->goal.for_labels;
    *done = !by_error && ((space->excess <= 1 && !early) || subspace_must_stop(space));
    if (*done || !helper->apply)
        return SPECTRAL_OK;
    spectral_status status =
        precondition(ctx, helper, state->problem, space, &state->w, &state->aw);
    if (status || !by_error || (status = assess_by_error(ctx, state)))
        return status;
    *done = (space->excess <= 1 && !early) || subspace_must_stop(space);
    state->is_last = !early && space->excess <= CLOSE_GAIN;
    return SPECTRAL_OK;
}

/* A step of inverse iteration. In a tie that runs past the block, Ritz values cannot tell vectors
 * apart whose errors are under √ε, so LOBPCG's own steps would wander at that level. */
static spectral_status invert_once(spectral_context *ctx, const search *state)
{
    const block *x = &state->space->x;
    spectral_status status =
        block_add(ctx, x, {x->values, .factor = 1}, {state->w.values, .factor = -1});
    return status ? status : subspace_advance(ctx, state->space, 1);
}

static spectral_status iterate(spectral_context *ctx, search *state, const preconditioner *helper)
{
    subspace *space = state->space;
    bool refresh = true;
    for (int64_t taken = 0;; taken++) {
        double excess = space->excess;
        spectral_status status = find_residuals(ctx, state, refresh);
        if (state->is_last && !refresh) {
            space->excess = excess / CLOSE_GAIN;
            return status;
        }
        bool done = false;
        if (!status)
            status = prepare_step(ctx, state, helper, taken < space->goal.least_iterations, &done);
        if (status)
            return status;
        if (done) {
            /* Carried products drift, so a tight result is confirmed by a fresh one. */
            if (refresh || space->goal.for_labels || !state->ax.values)
                return SPECTRAL_OK;
            refresh = true;
            continue;
        }

        if (helper->is_close && subspace_is_one_tie(space)) {
            status = invert_once(ctx, state);
            if (status)
                return status;
            refresh = true;
            continue;
        }

        /* Steps without that care leave rounding which holds the residuals just above the floor. */
        state->careful |= !space->goal.for_labels && space->near_floor;
        bool was_careful = state->careful;
        bool stuck = false;
        bool drifted = false;
        status = take_step(ctx, state, &stuck);
        if (!status)
            status = subspace_advance(ctx, space, 1);
        if (status || (stuck && refresh && was_careful))
            return status;
        status = detect_drift(ctx, state, &drifted);
        if (status)
            return status;
        state->careful |= stuck || drifted;
        refresh = stuck || drifted || (taken + 1) % REFRESH_PERIOD == 0;
    }
}

spectral_status lobpcg_solve(spectral_context *ctx, const eigenproblem *problem,
                             const preconditioner *helper, subspace *space)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t width = space->x.width;
    search state = {.problem = problem,
                    .space = space,
                    .width = width,
                    .removed = pool_array(&scratch, width, sizeof(double)),
                    .products = small_allocate(&scratch, 3 * width, 2 * width),
                    .projected = small_allocate(&scratch, 3 * width, 3 * width),
                    .basis = small_allocate(&scratch, 3 * width, 3 * width),
                    .update = small_allocate(&scratch, 3 * width, 2 * width)};
    if (!state.removed || !state.products.at || !state.projected.at || !state.basis.at ||
        !state.update.at)
        return SPECTRAL_ERR_MEMORY;
    block *blocks[] = {&state.w, &state.p, &state.aw, &state.ax, &state.ap};
    for (int i = 0; i < (problem->edges.start ? 3 : 5); i++) {
        *blocks[i] = block_allocate(&scratch, problem->n, width, space->x.type);
        if (!blocks[i]->values)
            return SPECTRAL_ERR_MEMORY;
    }
    return iterate(ctx, &state, helper);
}
