#include "features/terms.h"

#include "data/uneven.h"
#include "data/vectorizer.h"
#include "features/storage.h"

spectral_status fit_term_factors(pool *owner, const spectral_matrix *counts, double **factors)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *nonzeros = NULL;
    int32_t *users = NULL;
    *factors = pool_zeros(owner, counts->columns, sizeof **factors);
    if (!*factors)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = copy_nonzeros(ctx, counts, narrowest_type(counts), &nonzeros);
    if (!status)
        status = count_documents(&scratch, nonzeros, &users);
    int32_t least = counts->rows >= MANY_DOCUMENTS ? 2 : 1;
    for (int64_t j = 0; !status && j < counts->columns; j++) {
        if (users[j] >= least)
            (*factors)[j] = inverse_root_frequency(users[j], counts->rows);
        status = checkpoint_at(ctx, j);
    }
    return status;
}

typedef struct term_weighing {
    spectral_matrix *rows;
    const double *factors;
} term_weighing;

static void weigh_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const term_weighing *work = job;
    spectral_matrix *rows = work->rows;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        for (int64_t entry = rows->start[row]; entry < rows->start[row + 1]; entry++) {
            double count = real_at(rows->values, rows->type, entry);
            double weight = sublinear_count(fabs(count)) * work->factors[rows->column[entry]];
            real_put(rows->values, rows->type, entry, copysign(weight, count));
        }
        scale_to_unit_length(rows, row);
    }
}

spectral_status weigh_terms(spectral_context *ctx, const spectral_matrix *counts,
                            const double *factors, spectral_matrix **out)
{
    OWNED spectral_matrix *copy = NULL;
    spectral_status status = copy_nonzeros(ctx, counts, narrowest_type(counts), &copy);
    if (!status)
        status = parallel_uneven(ctx, copy->start, copy->rows, 8, weigh_rows,
                                 &(term_weighing){copy, factors});
    if (!status)
        status = matrix_inspect(ctx, copy, false);
    if (!status)
        *out = handle_retain(copy);
    return status;
}
