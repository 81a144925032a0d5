/* Lanczos runs side by side, one in each column of a block. They keep no basis: Gauss quadrature
 * and extreme Ritz values do not suffer from the loss of orthogonality. */
#ifndef SPECTRUM_LANCZOS_H
#define SPECTRUM_LANCZOS_H

#include "core/random.h"
#include "kernels/lanczos.h"
#include "laplacian/laplacian.h"

enum { PROBES = LANCZOS_COLUMNS, MOST_LANCZOS_STEPS = 280 };

typedef struct lanczos_runs {
    const spectral_laplacian *laplacian;
    block current; /* not of unit length */
    block older;
    block product;
    double length[PROBES];
    double older_length[PROBES];
    int steps;
    int useful_steps[PROBES]; /* fewer, once a run has spanned an invariant subspace */
    double diagonal[PROBES][MOST_LANCZOS_STEPS];
    double beside[PROBES][MOST_LANCZOS_STEPS];
} lanczos_runs;

/* A node of a Gauss rule. */
typedef struct gauss_node {
    double value;
    double weight;
} gauss_node;

/* A row of random signs, as a bit for each probe. */
static inline uint32_t sign_bits(uint64_t seed, int64_t row)
{
    random_stream stream = random_open(seed, (uint64_t)row);
    return (uint32_t)random_bits(&stream);
}

/* Fills a block of PROBES columns with random signs. */
spectral_status fill_random_signs(spectral_context *ctx, const block *probes, uint64_t seed);

/* NULL is SPECTRAL_ERR_MEMORY. Fill `current` with the starts, then call lanczos_start(). */
lanczos_runs *lanczos_allocate(pool *owner, const spectral_laplacian *laplacian);
spectral_status lanczos_start(spectral_context *ctx, lanczos_runs *runs);

/* Goes on until `steps` are done in all. */
spectral_status lanczos_advance(spectral_context *ctx, lanczos_runs *runs, int steps);

/* The Gauss rule of a run's first `steps`, in no order; returns how many nodes it has. Its nodes
 * are the Ritz values, and its weights sum to 1. Tasks may call it. */
int lanczos_rule(const lanczos_runs *runs, int probe, int steps, gauss_node *nodes);

#endif
