#ifndef EIGEN_EIGEN_H
#define EIGEN_EIGEN_H

#include "eigen/subspace.h"

struct spectral_eigenpairs {
    handle handle;
    int64_t count;
    double *values;
    double *residuals;
    spectral_matrix *vectors; /* n x count; the stride may be wider than `count` */
    bool converged;
    const spectral_notes *notes;
};

typedef enum eigen_purpose {
    /* The tolerance of the options, in double. */
    EIGEN_PRECISE,
    /* The same, but by default just close enough for the values to have all their digits. */
    EIGEN_FOR_VALUES,
    /* Just close enough for labels, unless the caller set a tolerance; vectors may be float. A
     * solver that runs out of iterations warns, and returns what it has. */
    EIGEN_FOR_LABELS
} eigen_purpose;

/* The `count` lowest pairs, and up to `spare` more that need not have converged. For a Laplacian
 * with τ = 0 the first are its components' null vectors, exactly, in the order of the components;
 * if those reach `count`, there are no spare ones. The result is the caller's alone, to change in
 * place. */
spectral_status eigen_solve(spectral_context *ctx, const spectral_operator *op, int64_t count,
                            int64_t spare, eigen_purpose purpose, const spectral_options *options,
                            spectral_eigenpairs **out);

spectral_status eigen_check_count(spectral_context *ctx, const spectral_operator *op,
                                  int64_t count);

/* How eigen_solve() begins and ends, for a solver of another library. The report takes notes, and
 * warns or fails if the goal was missed. */
eigen_goal eigen_goal_from(spectral_context *ctx, int64_t n, int64_t wanted, int64_t spare,
                           eigen_purpose purpose, const spectral_options *options);
spectral_status eigen_report(spectral_context *ctx, const subspace *space, int32_t solver,
                             const spectral_options *options);

#endif
