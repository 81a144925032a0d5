/* A sparse symmetric matrix in the form of a Laplacian, so that the solvers for graphs apply. */
#ifndef LAPLACIAN_OF_MATRIX_H
#define LAPLACIAN_OF_MATRIX_H

#include "laplacian/laplacian.h"

/* Finds L and a shift with A = L + shift I, up to rounding. Does not set `*out` unless the entries
 * off the diagonal are mostly negative. Only the eigen-solvers may use L: its graph can have
 * negative weights. */
spectral_status laplacian_of_matrix(spectral_context *ctx, const spectral_matrix *matrix,
                                    double *shift, spectral_laplacian **out);

#endif
