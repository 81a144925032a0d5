#include "eigen/canonical.h"

#include "core/random.h"
#include "eigen/small.h"

/* A larger eigenspace keeps the solver's basis, which no thread count changes either. */
enum { LARGEST_TIE = 256 };

typedef struct probing {
    const double *mass;
    uint64_t seed;
    small probes;
} probing;

static void fill_probes(void *job, int64_t begin, int64_t end, int worker)
{
    const probing *work = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        random_stream stream = random_open(work->seed, (uint64_t)i);
        double root = work->mass ? sqrt(work->mass[i]) : 1;
        for (int64_t j = 0; j < work->probes.columns; j++)
            *small_entry(work->probes, i, j) = root * (random_uniform(&stream) - 0.5);
    }
}

static spectral_status make_probes(pool *owner, const eigenproblem *problem, uint64_t seed,
                                   int64_t count, small *probes)
{
    *probes = small_allocate(owner, problem->n, count);
    if (!probes->at)
        return SPECTRAL_ERR_MEMORY;
    return parallel_for(owner->ctx, problem->n, 4 + 2 * (double)count, fill_probes,
                        &(probing){problem->mass, seed, *probes});
}

static spectral_status rotate_tie(spectral_context *ctx, const eigenproblem *problem, uint64_t seed,
                                  small vectors)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t size = vectors.columns;
    small probes;
    small rotation = small_allocate_padded(&scratch, size, size);
    if (!rotation.at)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = make_probes(&scratch, problem, seed, size, &probes);
    if (!status)
        status = gemm_parallel_deep(ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_TN, size, size, problem->n,
                                                 1, probes.at, size, vectors.at, vectors.stride, 0,
                                                 rotation.at, rotation.stride});
    if (status)
        return status;
    if (small_orthonormalize_rows(ctx, rotation) < size)
        return SPECTRAL_OK;
    small rotated = probes;
    status = small_multiply(ctx, GEMM_NT, 1, vectors, rotation, 0, rotated);
    return status ? status : small_copy(ctx, rotated, vectors);
}

spectral_status canonical_bases(spectral_context *ctx, const eigenproblem *problem, uint64_t seed,
                                subspace *space, bool *rotated)
{
    small all = {space->x.values, space->x.rows, space->x.width, space->x.width};
    *rotated = false;
    for (int64_t first = 0, end = 0; first < space->goal.wanted; first = end) {
        for (end = first + 1; end < space->required; end++)
            if (space->values[end] - space->values[first] > subspace_floor(space))
                break;
        if (end - first == 1 || end - first > LARGEST_TIE)
            continue;
        *rotated = true;
        spectral_status status =
            rotate_tie(ctx, problem, seed, small_window(all, 0, first, all.rows, end - first));
        if (status)
            return status;
    }
    return SPECTRAL_OK;
}

spectral_status canonical_signs(spectral_context *ctx, const eigenproblem *problem, uint64_t seed,
                                const subspace *space, double *signs)
{
    SCOPED pool scratch = scratch_open(ctx);
    small probe;
    /* Not the bases' probes: all but the first vector of a tie are orthogonal to the first. */
    spectral_status status = make_probes(&scratch, problem, ~seed, 1, &probe);
    if (!status)
        status = block_dots(ctx, probe.at, &space->x, NULL, signs);
    if (status)
        return status;
    for (int64_t j = 0; j < space->x.width; j++)
        signs[j] = signs[j] < 0 ? -1 : 1;
    return SPECTRAL_OK;
}
