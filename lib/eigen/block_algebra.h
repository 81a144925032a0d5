/* Arithmetic on tall blocks. All blocks of one call have one shape and type. */
#ifndef EIGEN_BLOCK_ALGEBRA_H
#define EIGEN_BLOCK_ALGEBRA_H

#include "data/block.h"
#include "kernels/block_sums.h"

/* Blocks side by side, as one wider block. */
typedef struct block_list {
    int count;
    const block *item[3];
} block_list;

/* to = the sum of the terms, of which `to` may be one. */
#define block_add(ctx, to, ...)                                 \
    block_add_terms(ctx, to, (const block_term[]){__VA_ARGS__}, \
                    COUNT_OF(((const block_term[]){__VA_ARGS__})))
MUST_CHECK spectral_status block_add_terms(spectral_context *ctx, const block *to,
                                           const block_term *terms, int64_t count);

/* For each column, Σi by_row[i] x[i] y[i]. `by_row` and `y` may be NULL. */
MUST_CHECK spectral_status block_dots(spectral_context *ctx, const double *by_row, const block *x,
                                      const block *y, double *dots);

/* Row g of `sums` is Σ by_row[i] x[i] over the rows of group g. NULL groups are one group. */
MUST_CHECK spectral_status block_group_sums(spectral_context *ctx, const double *by_row,
                                            const block *x, const int32_t *group, int64_t groups,
                                            double *sums);

/* leftᵀ diag(mass) right, row-major; `mass` may be NULL. */
MUST_CHECK spectral_status block_products(spectral_context *ctx, const double *mass,
                                          block_list left, block_list right, double *products);

/* to = from times `coefficients`, whose rows are as long as `to` is wide. They may overlap. */
MUST_CHECK spectral_status block_transform(spectral_context *ctx, block_list from,
                                           const double *coefficients, block_list to);

/* floats = doubles, each column over its divisor. `divisors` may be NULL; a zero gives zeros, as do
 * the columns that the floats have over. */
MUST_CHECK spectral_status block_narrow(spectral_context *ctx, const block *doubles,
                                        const double *divisors, const block *floats);

/* doubles = floats + doubles, each column of those times its factor. NULL factors are zeros. */
MUST_CHECK spectral_status block_widen(spectral_context *ctx, const block *floats,
                                       const double *factors, const block *doubles);

/* Fills the columns from `first` on with noise of about unit length under `mass`. */
MUST_CHECK spectral_status block_randomize(spectral_context *ctx, const block *x, int64_t first,
                                           const double *mass, uint64_t seed);

#endif
