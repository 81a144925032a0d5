#include "eigen/correction.h"

bool correction_pays(const spectral_context *ctx, const eigenproblem *problem, const block *x)
{
    double bytes = 16 * (double)x->rows * (double)block_width(x->width, SPECTRAL_FLOAT32);
    return x->type == SPECTRAL_FLOAT64 && x->width > block_width(1, x->type) &&
           problem->edges.start && problem_takes_float(problem) &&
           2 * bytes < (double)memory_available(ctx);
}

/* The three-term recurrence, at its latest degree and at the one before. */
typedef struct corrector {
    const eigenproblem *problem;
    chebyshev polynomial;
    const subspace *space;
    const block *source; /* the residuals */
    block z[2];
    double *growth[2]; /* the polynomial at each θ */
    float *factors;
    block basis;          /* x in float, if any of it is locked */
    double *coefficients; /* turn [basis z] into the purged z */
} corrector;

static spectral_status raise_degree(spectral_context *ctx, corrector *state)
{
    const double centre = state->polynomial.centre;
    const double slope = 2 / state->polynomial.radius;
    for (int64_t j = 0; j < state->space->x.width; j++) {
        state->factors[j] = (float)(slope * state->growth[0][j]);
        state->growth[1][j] =
            slope * (state->space->values[j] - centre) * state->growth[0][j] - state->growth[1][j];
    }
    SWAP(state->growth[0], state->growth[1]);
    SWAP(state->z[0], state->z[1]);
    sparse_step step = problem_step(state->problem, SPARSE_RECURRENCE, 0, state->z + 1, state->z);
    step.alpha = slope;
    step.beta = -slope * centre;
    step.gamma = -1;
    step.source = state->source->values;
    step.source_factors = state->factors;
    return sparse_step_run(ctx, &step, SPECTRAL_FLOAT32, NULL);
}

/* Takes the locked columns out of z, and multiplies each of its columns by its scale. */
static spectral_status purge_block(spectral_context *ctx, const corrector *state, const block *z,
                                   const double *scale)
{
    const int64_t width = z->width;
    double *coefficient = state->coefficients;
    spectral_status status = problem_deflate(ctx, state->problem, z, NULL);
    if (status || !state->polynomial.locked)
        return status ? status : block_add(ctx, z, {z->values, 1, .by_column = scale});
    status = block_products(ctx, state->problem->mass, (block_list){1, {&state->basis}},
                            (block_list){1, {z}}, coefficient);
    for (int64_t i = 0; i < 2 * width; i++)
        for (int64_t j = 0; j < width; j++, coefficient++)
            *coefficient =
                scale[j] * (i < state->polynomial.locked ? -*coefficient : i == width + j);
    return status ? status
                  : block_transform(ctx, (block_list){2, {&state->basis, z}}, state->coefficients,
                                    (block_list){1, {z}});
}

/* Also scales the columns back, so that none overflows. */
static spectral_status purge(spectral_context *ctx, const corrector *state)
{
    double *scale = state->coefficients + 2 * state->source->width * state->source->width;
    for (int64_t j = 0; j < state->space->x.width; j++) {
        scale[j] = 1 / MAX(fabs(state->growth[0][j]), 1);
        state->growth[0][j] *= scale[j];
        state->growth[1][j] *= scale[j];
    }
    spectral_status status = purge_block(ctx, state, &state->z[0], scale);
    return status ? status : purge_block(ctx, state, &state->z[1], scale);
}

/* Leaves the recurrence at degree 1. */
static spectral_status corrector_open(pool *owner, const block *residual, corrector *state)
{
    spectral_context *ctx = owner->ctx;
    const block *x = &state->space->x;
    const block *source = state->source;
    const chebyshev *polynomial = &state->polynomial;
    state->z[0] = state->z[1] = *source;
    state->z[0].values = residual->values;
    state->z[1].values = block_row(&state->z[0], x->rows);
    state->growth[0] = pool_array(owner, 2 * x->width, sizeof(double));
    state->factors = pool_zeros(owner, source->width, sizeof(float));
    state->basis = block_allocate(owner, polynomial->locked ? x->rows : 0, x->width, source->type);
    state->coefficients =
        pool_zeros(owner, (2 * source->width + 1) * source->width, sizeof(double));
    if (!state->growth[0] || !state->factors || !state->basis.values || !state->coefficients)
        return SPECTRAL_ERR_MEMORY;
    state->growth[1] = state->growth[0] + x->width;
    for (int64_t j = 0; j < x->width; j++) {
        state->growth[0][j] = (state->space->values[j] - polynomial->centre) / polynomial->radius;
        state->growth[1][j] = 1;
    }
    spectral_status status = block_narrow(ctx, residual, NULL, source);
    if (!status)
        status = block_narrow(ctx, x, NULL, &state->basis);
    if (!status)
        status = block_add(ctx, &state->z[0], {source->values, .factor = 1 / polynomial->radius});
    if (status)
        return status;
    return block_add(ctx, &state->z[1], {source->values, .factor = 0});
}

spectral_status filter_by_correction(spectral_context *ctx, const eigenproblem *problem,
                                     chebyshev polynomial, subspace *space, const block *residual,
                                     const block *source)
{
    SCOPED pool scratch = scratch_open(ctx);
    corrector state = {problem, polynomial, space, .source = source};
    spectral_status status = corrector_open(&scratch, residual, &state);
    for (int degree = 1; !status && degree < polynomial.degree; degree++, space->products++)
        if (degree % polynomial.period != 0 || !(status = purge(ctx, &state)))
            status = raise_degree(ctx, &state);
    return status ? status : block_widen(ctx, &state.z[0], state.growth[0], &space->x);
}
