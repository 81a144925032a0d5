/* A few Chebyshev steps on (K - pole mass) z = mass r, scaled by K's diagonal D. A sparse product
 * costs far less than a projection, and the scaling makes a hub no stiffer than any other vertex.
 * The spectrum of D⁻¹ K ends at 2. */
#include "eigen/precondition.h"

enum { DEGREE = 10 };
_Static_assert(DEGREE % 2 == 0, "the last step must write over the residual");

typedef struct polynomial {
    const eigenproblem *problem;
    subspace *space;
    double pole;
    double *diagonal;
    double *ground; /* with the pole taken out */
    void *source;
    void *factors;
} polynomial;

/* No vertex loses more than its diagonal, which keeps the growth of low vectors within range. */
static void place_pole(void *job, int64_t begin, int64_t end, int worker)
{
    const polynomial *own = job;
    const eigenproblem *problem = own->problem;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        double ground = problem->ground ? problem->ground[i] : 0;
        double diagonal = problem->degree[i] + ground;
        own->diagonal[i] = diagonal > 0 ? diagonal : problem->mass[i];
        own->ground[i] = ground - MIN(own->pole * problem->mass[i], diagonal);
    }
}

/* Damps the error from `low` to 2. The result ends in z[1]. */
static spectral_status take_steps(spectral_context *ctx, const polynomial *own, double low,
                                  const block z[2])
{
    const double centre = 1 + low / 2;
    const double radius = 1 - low / 2;
    double ratio = radius / centre; /* of the last two Chebyshev polynomials at 0 */
    spectral_status status = block_add(ctx, z, {own->source, .factor = 1 / centre});
    for (int degree = 1; !status && degree < DEGREE; degree++, own->space->products++) {
        double next = 1 / (2 * centre / radius - ratio);
        sparse_step step =
            problem_step(own->problem, SPARSE_RECURRENCE, 0, z + 1 - degree % 2, z + degree % 2);
        step.mass = own->diagonal;
        step.ground = own->ground;
        step.alpha = -2 * next / radius;
        step.beta = 1 + next * ratio;
        step.gamma = degree == 1 ? 0 : -next * ratio;
        step.source = own->source;
        step.source_factors = own->factors;
        for (int64_t j = 0; j < z->width; j++)
            real_put(own->factors, z->type, j, -step.alpha);
        status = sparse_step_run(ctx, &step, z->type, NULL);
        ratio = next;
    }
    return status;
}

/* A polynomial cannot blow up, so the pole may sit on the first unsettled eigenvalue. */
static spectral_status apply(spectral_context *ctx, void *state, double shift,
                             const block *residual, const block *spare)
{
    polynomial *own = state;
    const eigenproblem *problem = own->problem;
    const subspace *space = own->space;
    (void)shift;
    own->pole = space->values[space->settled];
    double low = (subspace_top(space) - own->pole) / problem_usual_diagonal(problem);
    block source = {own->source, residual->rows, residual->width, residual->type};
    spectral_status status = parallel_for(ctx, problem->n, 2, place_pole, own);
    if (!status)
        status =
            block_add(ctx, &source,
                      {residual->values, 1, .by_row = problem->mass, .over_row = own->diagonal});
    if (status)
        return status;
    return take_steps(ctx, own, CLAMP(low, 2.0 / (DEGREE * DEGREE), 0.5),
                      (const block[]){*spare, *residual});
}

spectral_status polynomial_preconditioner(pool *owner, const eigenproblem *problem, subspace *space,
                                          preconditioner *helper)
{
    const int64_t row_bytes = space->x.width * type_size(space->x.type);
    polynomial own = {problem,
                      space,
                      .diagonal = pool_array(owner, problem->n, sizeof(double)),
                      .ground = pool_array(owner, problem->n, sizeof(double)),
                      .source = pool_array(owner, problem->n, row_bytes),
                      .factors = pool_array(owner, 1, row_bytes)};
    *helper = (preconditioner){apply, pool_copy(owner, &own, 1, sizeof own), .takes_float = true};
    return own.diagonal && own.ground && own.source && own.factors && helper->state
               ? SPECTRAL_OK
               : SPECTRAL_ERR_MEMORY;
}
