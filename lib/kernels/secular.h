/* The eigenpairs of diag(d) + z zᵀ, whose eigenvalues are the roots of the secular function
 * f(λ) = 1 + Σ z_i² / (d_i - λ). The poles d rise strictly, no z_i is 0, and ‖z‖² is below 2. */
#ifndef KERNELS_SECULAR_H
#define KERNELS_SECULAR_H

#include "kernels/dispatch.h"

/* Root j is origin[j] + offset[j], where the origin is the nearer of its two poles. So its distance
 * from any pole has full relative precision. */
typedef struct secular_equation {
    int64_t count;
    double *poles;
    double *weights; /* z² */
    double *origin;
    double *offset;
} secular_equation;

typedef struct secular_kernels {
    /* Sets the roots from `begin` to `end` - 1. */
    void (*find_roots)(const secular_equation *equation, int64_t begin, int64_t end);

    /* For `count` of the poles, in any order, replaces z by the numbers of the same signs for which
     * the roots are exact. That makes the eigenvectors orthogonal (Gu and Eisenstat 1994). */
    void (*fit_couplings)(const secular_equation *equation, const double *poles, int64_t count,
                          double *z);

    /* The unit eigenvector of one root, for all the poles and their z in any order. */
    void (*make_vector)(const secular_equation *equation, int64_t root, const double *poles,
                        const double *z, double *vector);
} secular_kernels;
KERNEL_FAMILY(secular_kernels)

#endif
