/* U Vᵀ fixes the factors only up to an invertible mixing, along which alternating least squares
 * creeps. With UᵀU = E D Eᵀ, R = E D^½ and Rᵀ VᵀV R = P S² Pᵀ, the factors of least penalty are
 * U E D^-½ P S^½ and V R P S^-½. S holds the singular values of U Vᵀ. */
#include "eigen/dense.h"
#include "kernels/gemm.h"
#include "ratings/ratings.h"

/* A factor whose square is below this share of the greatest, or of the ratings', is dead. */
static const double LEAST_SHARE = 1e-13;

static spectral_status multiply_squares(spectral_context *ctx, gemm_form form, int64_t rank,
                                        const double *a, const double *b, double *c)
{
    return gemm_parallel(
        ctx, &(gemm){SPECTRAL_FLOAT64, form, rank, rank, rank, 1, a, rank, b, rank, 0, c, rank});
}

static spectral_status gram_of(spectral_context *ctx, const spectral_matrix *factors, double alpha,
                               double *gram)
{
    const int64_t rank = factors->columns;
    return gemm_parallel_deep(ctx,
                              &(gemm){SPECTRAL_FLOAT64, GEMM_TN, rank, rank, factors->rows, alpha,
                                      factors->values, rank, factors->values, rank, 0, gram, rank});
}

/* Replaces a matrix by its eigenvectors, the greatest first, times their eigenvalues to `power`.
 * `inverse` gets them with the opposite power. */
static spectral_status split_powers(spectral_context *ctx, int64_t rank, double power,
                                    double *square, double *inverse, double *values)
{
    spectral_status status = dense_eigenpairs(ctx, square, rank, rank, rank, values, inverse, rank);
    if (status)
        return status;
    const double least = LEAST_SHARE * MAX(values[rank - 1], 1);
    for (int64_t k = 0; k < rank; k++) {
        double sum = 0;
        for (int64_t i = 0; i < rank; i++)
            sum += inverse[i * rank + k];
        double scale = values[k] > least ? copysign(pow(values[k], power), sum) : 0;
        for (int64_t i = 0; i < rank; i++)
            square[i * rank + rank - 1 - k] = inverse[i * rank + k] * scale;
    }
    for (int64_t k = 0; k < rank; k++) {
        double value = values[rank - 1 - k];
        double scale = value > least ? pow(value, -2 * power) : 0;
        for (int64_t i = 0; i < rank; i++)
            inverse[i * rank + k] = square[i * rank + k] * scale;
    }
    return SPECTRAL_OK;
}

typedef struct mixing {
    const spectral_context *ctx;
    const spectral_matrix *factors;
    const double *mixer;
} mixing;

static void mix_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const mixing *mix = job;
    const int64_t rank = mix->factors->columns;
    double copy[4 * MOST_RANK];
    const int64_t height = COUNT_OF(copy) / rank;
    (void)worker;
    for (int64_t row = begin; row < end; row += height) {
        const int64_t rows = MIN(end - row, height);
        double *values = row_values(mix->factors, row);
        memcpy(copy, values, (size_t)(rows * rank) * sizeof *copy);
        gemm_serial(mix->ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_NN, rows, rank, rank, 1, copy, rank,
                                      mix->mixer, rank, 0, values, rank});
    }
}

spectral_status factors_balance(spectral_context *ctx, spectral_completion *model)
{
    const int64_t rank = model->settings.rank;
    if (rank == 0)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    const int64_t size = rank * rank;
    double *room = pool_array(&scratch, 5 * size + rank, sizeof *room);
    if (!room)
        return SPECTRAL_ERR_MEMORY;
    double *outer[SIDES] = {room, room + size};                /* E D^-½ and R */
    double *inner[SIDES] = {room + 2 * size, room + 3 * size}; /* P S^½ and P S^-½ */
    double *product = room + 4 * size;
    double *values = room + 5 * size;
    const double unit = 1 / target_spread(model);
    spectral_status status = gram_of(ctx, model->factors[SPECTRAL_SIDE_USERS], unit, outer[1]);
    if (!status)
        status = split_powers(ctx, rank, 0.5, outer[1], outer[0], values);
    if (!status)
        status = gram_of(ctx, model->factors[SPECTRAL_SIDE_ITEMS], unit, inner[0]);
    if (!status)
        status = multiply_squares(ctx, GEMM_NN, rank, inner[0], outer[1], product);
    if (!status)
        status = multiply_squares(ctx, GEMM_TN, rank, outer[1], product, inner[0]);
    if (!status)
        status = split_powers(ctx, rank, 0.25, inner[0], inner[1], values);
    if (status)
        return status;
    for (int side = 0; !status && side < SIDES; side++) {
        mixing mix = {ctx, model->factors[side], product};
        status = multiply_squares(ctx, GEMM_NN, rank, outer[side], inner[side], product);
        if (!status)
            status = parallel_for(ctx, mix.factors->rows, 2 + (double)size / 40, mix_rows, &mix);
    }
    return status;
}
