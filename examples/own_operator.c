/* The lowest modes of a vibrating string, from an operator that is never stored. */
#include <spectral/spectral.h>

#include <stdio.h>

enum { POINTS = 1000, MODES = 4 };

/* The second difference with fixed ends, applied to several vectors at once. */
static int32_t multiply(void *user, int64_t columns, const double *x, double *y)
{
    (void)user;
    for (int64_t i = 0; i < POINTS; i++)
        for (int64_t j = i * columns; j < (i + 1) * columns; j++)
            y[j] = 2 * x[j] - (i > 0 ? x[j - columns] : 0) - (i + 1 < POINTS ? x[j + columns] : 0);
    return 0;
}

int main(void)
{
    spectral_context *ctx = NULL;
    spectral_operator *string = NULL;
    spectral_eigenpairs *modes = NULL;

    int failed = spectral_context_create(&ctx) ||
                 spectral_operator_create(ctx, POINTS, multiply, NULL, NULL, &string) ||
                 spectral_eigenpairs_solve(ctx, string, MODES, NULL, &modes);
    if (failed)
        (void)fprintf(stderr, "%s\n", spectral_context_error(ctx));
    for (int mode = 0; !failed && mode < MODES; mode++)
        printf("mode %d: eigenvalue %.6e, residual %.0e\n", mode + 1,
               spectral_eigenpairs_values(modes)[mode], spectral_eigenpairs_residuals(modes)[mode]);

    spectral_eigenpairs_free(modes);
    spectral_operator_free(string);
    spectral_context_free(ctx);
    return failed;
}
