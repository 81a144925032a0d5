/* A block of approximate eigenvectors, and the rule for when they are good enough. */
#ifndef EIGEN_SUBSPACE_H
#define EIGEN_SUBSPACE_H

#include "eigen/problem.h"

typedef struct eigen_goal {
    int64_t wanted; /* beyond the null vectors; the block's other columns are guards */
    int64_t spare;  /* guards that the caller takes as they are */
    bool for_labels;
    bool for_values;  /* no vector is kept, and no tolerance was asked for */
    bool from_caller; /* the start is the caller's, and may lack a low eigenvector */
    double tolerance;
    int64_t least_iterations;
    int64_t most_iterations;
    uint64_t seed;

    /* Reasons to hand the block back early; 0 is none. */
    double most_products;
    double trial_products; /* the filter has had this many, and LOBPCG is next */
    double stiff_under;    /* all its eigenvalues are under this, where multigrid does better */
    double patience;       /* the outlook is worse than this */
} eigen_goal;

/* How fast a solver has closed in of late. */
typedef struct pace {
    int64_t span;        /* the iterations since the last mark */
    double marked, best; /* the fewest digits that were missing up to then, and up to now */
    double outlook;      /* the iterations that would still be needed; 0 until that is known */
} pace;

typedef struct subspace {
    eigen_goal goal;
    block x;
    double *values;
    double *residuals;
    double lower_bound; /* the problem's */
    double norm;        /* of the operator: a bound, or the most that was seen */

    int64_t required; /* the wanted columns, and the guards that cannot be told from them */
    int64_t settled;  /* the first columns, which have met their targets; one is always left */
    double excess;    /* the worst residual over its target: converged at 1 or less */
    bool at_floor;    /* rounding, and not the tolerance, set some target */
    bool near_floor;  /* or some target is not far above it */
    int64_t iterations;
    int64_t products;
    pace pace;
} subspace;

spectral_status subspace_open(pool *owner, const eigenproblem *problem, eigen_goal goal,
                              int64_t width, spectral_type type, subspace *space);

static inline double subspace_epsilon(const subspace *space)
{
    return space->x.type == SPECTRAL_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
}

/* The least residual that rounding lets a solver count on. */
double subspace_floor(const subspace *space);

/* Replaces the columns from `first` on by fresh noise. */
spectral_status subspace_randomize(spectral_context *ctx, const eigenproblem *problem,
                                   subspace *space, int64_t first);

/* Doubles the block, with noise. `owner` is the pool that opened the space. */
spectral_status subspace_widen(pool *owner, const eigenproblem *problem, subspace *space);

/* Turns x into the Ritz vectors of its span, sets `values`, and leaves A x in `image`. */
spectral_status subspace_project(spectral_context *ctx, const eigenproblem *problem,
                                 subspace *space, const block *image);

/* Sets `residual`, which may be `image` itself, to A x - x values, and measures it. */
spectral_status subspace_measure(spectral_context *ctx, const eigenproblem *problem,
                                 subspace *space, const block *image, const block *residual);

/* The top of the block's eigenvalues. The last column is left out: it may be a probe of noise. */
static inline double subspace_top(const subspace *space)
{
    return space->values[space->x.width - 2];
}

/* Whether one repeated eigenvalue fills the block of a precise solve. */
static inline bool subspace_is_one_tie(const subspace *space)
{
    return !space->goal.for_labels &&
           subspace_top(space) - space->values[0] <= 2 * subspace_floor(space);
}

/* What a rough solve measures the error of column j against. */
double subspace_label_gap(const subspace *space, int64_t j);

/* Sets `required`, `excess`, `at_floor` and `near_floor` from the values and the residuals. */
void subspace_assess(subspace *space);

/* Counts iterations, and reports progress. */
spectral_status subspace_advance(spectral_context *ctx, subspace *space, int64_t iterations);

static inline pace pace_open(void)
{
    return (pace){.marked = INFINITY, .best = INFINITY};
}

static inline bool subspace_is_stiff(const subspace *space)
{
    return space->goal.stiff_under > 0 &&
           space->values[space->x.width - 1] < space->goal.stiff_under;
}

static inline bool subspace_trial_is_over(const subspace *space)
{
    return space->goal.trial_products > 0 && (double)space->products >= space->goal.trial_products;
}

static inline bool subspace_is_stalled(const subspace *space)
{
    return space->goal.patience > 0 && space->pace.outlook > space->goal.patience;
}

/* Whether the iterations or the products have run out. */
bool subspace_is_spent(const subspace *space);

static inline bool subspace_must_stop(const subspace *space)
{
    return subspace_is_spent(space) || subspace_is_stiff(space) || subspace_is_stalled(space) ||
           subspace_trial_is_over(space);
}

#endif
