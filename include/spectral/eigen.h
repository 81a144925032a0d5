/** @file
 * Eigenvalues and eigenvectors of a symmetric operator: a Laplacian, a matrix, or the caller's own.
 */
#ifndef SPECTRAL_EIGEN_H
#define SPECTRAL_EIGEN_H

#include <spectral/laplacian.h>

SPECTRAL_BEGIN_DECLS

/** A symmetric linear map. */
typedef struct spectral_operator spectral_operator;

/** Eigenvalues in ascending order, with their vectors and residuals. */
typedef struct spectral_eigenpairs spectral_eigenpairs;

/** Options for eigen-solvers. */
enum {
    SPECTRAL_OPT_SOLVER = 600,            /**< Which solver; chosen from the operator by default. */
    SPECTRAL_OPT_TOLERANCE = 601,         /**< The largest residual, as a share of the gap. */
    SPECTRAL_OPT_SOLVER_ITERATIONS = 602, /**< The most iterations. */
    SPECTRAL_OPT_START_VECTORS = 603,     /**< Columns from which an iterative solver starts. */
    SPECTRAL_OPT_ALLOW_UNCONVERGED = 604  /**< Return what was reached instead of failing. */
};

/** Values of #SPECTRAL_OPT_SOLVER. */
enum {
    SPECTRAL_SOLVER_DENSE = 1,      /**< Direct, in O(n³) time and O(n²) memory. */
    SPECTRAL_SOLVER_FILTERED = 2,   /**< Block Chebyshev filtering, for expander-like graphs. */
    SPECTRAL_SOLVER_LOBPCG = 3,     /**< Fewest products, and the operator's preconditioner. */
    SPECTRAL_SOLVER_MULTILEVEL = 4, /**< LOBPCG with multigrid, for sparse mesh-like graphs. */
    /** Direct, by LAPACK's drivers. They run on the BLAS's threads, and cannot be cancelled. */
    SPECTRAL_SOLVER_LAPACK = 5
};

/** Sets `y` to the operator times `x`. Both have n rows of `columns` doubles, row after row.
 * A result other than 0 stops the solver with #SPECTRAL_ERR_CALLBACK. */
typedef int32_t spectral_multiply_fn(void *user, int64_t columns, const double *x, double *y);

/** The caller's own symmetric n x n operator. `precondition` may be NULL; it applies a positive
 * definite approximation of the inverse. Both run on the thread that calls the solver. */
SPECTRAL_API spectral_status spectral_operator_create(spectral_context *ctx, int64_t n,
                                                      spectral_multiply_fn *multiply,
                                                      spectral_multiply_fn *precondition,
                                                      void *user, spectral_operator **out);

/** A dense or sparse symmetric matrix as an operator. Rounding noise between an entry
 * and its mirror image is averaged away, in a copy; more asymmetry than that is refused. */
SPECTRAL_API spectral_status spectral_operator_from_matrix(spectral_context *ctx,
                                                           const spectral_matrix *matrix,
                                                           spectral_operator **out);

/** A Laplacian as an operator; it lives as long as the Laplacian, and is not freed. */
SPECTRAL_API const spectral_operator *
spectral_laplacian_operator(const spectral_laplacian *laplacian);

/** Frees an operator. */
SPECTRAL_API void spectral_operator_free(spectral_operator *op);

/** The `count` lowest eigenpairs, in double.
 *
 * An iterative solver has converged when each residual is at most the tolerance times the gap
 * between its eigenvalue and the first distinct one past `count`, or is as small as rounding
 * allows. If it does not get there, the call fails with #SPECTRAL_ERR_CONVERGENCE. */
SPECTRAL_API spectral_status spectral_eigenpairs_solve(spectral_context *ctx,
                                                       const spectral_operator *op, int64_t count,
                                                       const spectral_options *options,
                                                       spectral_eigenpairs **out);

/** Writes the `count` lowest eigenvalues, ascending. All n of them take O(n³) time for the largest
 * component, and a fraction of what their vectors would. */
SPECTRAL_API spectral_status spectral_eigenvalues(spectral_context *ctx,
                                                  const spectral_operator *op, int64_t count,
                                                  const spectral_options *options, double *values);

/** Frees eigenpairs. */
SPECTRAL_API void spectral_eigenpairs_free(spectral_eigenpairs *pairs);

/** How many pairs there are. */
SPECTRAL_API int64_t spectral_eigenpairs_count(const spectral_eigenpairs *pairs);

/** The eigenvalues, ascending. */
SPECTRAL_API const double *spectral_eigenpairs_values(const spectral_eigenpairs *pairs);

/** The eigenvectors, one a column. They are orthonormal, but for the scaling of a random-walk
 * Laplacian or of row weights. Signs, and the basis of a repeated eigenvalue, depend on the seed
 * and not on the thread count; nor on the solver, unless the eigenspace is too large to find. */
SPECTRAL_API const spectral_matrix *spectral_eigenpairs_vectors(const spectral_eigenpairs *pairs);

/** For each pair, the length of A v - λ v, for the unit vector v of the symmetric form. */
SPECTRAL_API const double *spectral_eigenpairs_residuals(const spectral_eigenpairs *pairs);

/** 1 if every pair met the tolerance. It is 0 only under #SPECTRAL_OPT_ALLOW_UNCONVERGED. */
SPECTRAL_API int32_t spectral_eigenpairs_converged(const spectral_eigenpairs *pairs);

/** The solver, its iterations and products, and the tolerance that was in force. */
SPECTRAL_API const spectral_notes *spectral_eigenpairs_notes(const spectral_eigenpairs *pairs);

SPECTRAL_END_DECLS
#endif
