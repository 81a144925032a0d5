/** @file
 * Laplacians of a graph with weights S and degrees D.
 *
 * An isolated vertex has a zero row in the combinatorial, normalized and random-walk Laplacians,
 * so the eigenvalue 0 appears once for each component. Where the graph's rows had weights M, the
 * combinatorial Laplacian is M^-½ (D - S) M^-½, its eigenvectors are scaled by M^-½, and τ becomes
 * τM.
 */
#ifndef SPECTRAL_LAPLACIAN_H
#define SPECTRAL_LAPLACIAN_H

#include <spectral/graph.h>

SPECTRAL_BEGIN_DECLS

/** A graph's Laplacian. It shares the graph's storage. */
typedef struct spectral_laplacian spectral_laplacian;

/** Options for Laplacians. */
enum {
    SPECTRAL_OPT_LAPLACIAN = 500,     /**< Which Laplacian; normalized by default. */
    SPECTRAL_OPT_REGULARIZATION = 501 /**< τ, as a multiple of the mean degree. */
};

/** Values of #SPECTRAL_OPT_LAPLACIAN. */
enum {
    SPECTRAL_LAPLACIAN_COMBINATORIAL = 1, /**< L = D - S. */
    SPECTRAL_LAPLACIAN_NORMALIZED = 2,    /**< D^-½ L D^-½, with eigenvalues in [0, 2]. */
    SPECTRAL_LAPLACIAN_RANDOM_WALK = 3, /**< D⁻¹L: the normalized spectrum, vectors times D^-½. */
    SPECTRAL_LAPLACIAN_REGULARIZED = 4, /**< I - (D + τ)^-½ S (D + τ)^-½. */
    /** L / dmax, which is I less Kamvar's matrix (S + dmax I - D) / dmax: its lowest eigenvectors
     * are that matrix's highest. */
    SPECTRAL_LAPLACIAN_KAMVAR = 5
};

/** Makes a Laplacian, in O(vertices). */
SPECTRAL_API spectral_status spectral_laplacian_create(spectral_context *ctx,
                                                       const spectral_graph *graph,
                                                       const spectral_options *options,
                                                       spectral_laplacian **out);

/** Frees a Laplacian. */
SPECTRAL_API void spectral_laplacian_free(spectral_laplacian *laplacian);

/** The number of rows, and of columns. */
SPECTRAL_API int64_t spectral_laplacian_size(const spectral_laplacian *laplacian);

/** The τ that was added to each degree. */
SPECTRAL_API double spectral_laplacian_tau(const spectral_laplacian *laplacian);

/** The Laplacian's entries in double: sparse for a sparse graph, and dense otherwise. */
SPECTRAL_API spectral_status spectral_laplacian_to_matrix(spectral_context *ctx,
                                                          const spectral_laplacian *laplacian,
                                                          spectral_matrix **out);

/** The product of the Laplacian and a matrix, dense and in double. */
SPECTRAL_API spectral_status spectral_laplacian_multiply(spectral_context *ctx,
                                                         const spectral_laplacian *laplacian,
                                                         const spectral_matrix *vectors,
                                                         spectral_matrix **out);

SPECTRAL_END_DECLS
#endif
