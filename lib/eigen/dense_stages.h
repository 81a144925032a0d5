/* The stages of the dense eigen-solvers. A small matrix goes straight to tridiagonal form. A large
 * one goes to a band first, because that much can be done by matrix products. */
#ifndef EIGEN_DENSE_STAGES_H
#define EIGEN_DENSE_STAGES_H

#include "core/core.h"
#include "kernels/reduction.h"

typedef struct reduction {
    const spectral_context *ctx; /* for the vector path */
    spectral_context *caller;    /* for loops; NULL inside a task */
    const reduction_kernels *kernels;

    const double *a;
    int64_t n;
    int64_t stride;
    bool for_vectors;
    int exponent; /* what is held below is the input times 2^-exponent */

    double *diagonal;
    double *subdiagonal;
    double *squares;

    double *lower; /* a staircase, or tiles; later the reflectors that reduced it */
    double *work;
    double *band;
    double *chase_reflectors;
} reduction;

/* Eigenvectors in strips of STRIP columns, each strip row-major, and zero past row n. */
typedef struct strips {
    double *values;
    int64_t count;
    int64_t rows;
} strips;

static inline double *strip_at(const strips *vectors, int64_t strip)
{
    return vectors->values + strip * vectors->rows * STRIP;
}

static inline double *strips_entry(const strips *vectors, int64_t row, int64_t column)
{
    return strip_at(vectors, column / STRIP) + row * STRIP + column % STRIP;
}

/* A parallel loop, or inside a task a plain one. */
MUST_CHECK static inline spectral_status reduction_loop(const reduction *job, int64_t count,
                                                        double item_nanos, range_task *task,
                                                        void *state)
{
    if (job->caller)
        return parallel_for(job->caller, count, item_nanos, task, state);
    task(state, 0, count, 0);
    return SPECTRAL_OK;
}

/* Refuses ascending eigenvalues that have overflowed. `ctx` is NULL inside a task. */
spectral_status dense_check_range(spectral_context *ctx, int64_t count, const double *values);

/* The *_size functions count doubles. */
int64_t band_tiles_size(int64_t n);
int64_t band_work_size(int64_t n);
MUST_CHECK spectral_status band_reduce(const reduction *job);
MUST_CHECK spectral_status band_transform_back(const reduction *job, const strips *vectors);

int64_t chase_band_size(int64_t n);
int64_t chase_reflectors_size(int64_t n, bool for_vectors);
MUST_CHECK spectral_status chase_reduce(const reduction *job);
MUST_CHECK spectral_status chase_transform_back(const reduction *job, const strips *vectors);

/* Scales the tridiagonal matrix to a norm just below 1, as the next two need. */
void tridiagonal_normalize(reduction *job);
MUST_CHECK spectral_status tridiagonal_values(const reduction *job, int64_t count, double *values);
MUST_CHECK spectral_status tridiagonal_pairs(const reduction *job, int64_t count, double *values,
                                             const strips *vectors);
double tridiagonal_pairs_bytes(int64_t n, int64_t count);

/* The lowest pairs by divide and conquer, which finds them all, and is right however they are tied.
 */
MUST_CHECK spectral_status tridiagonal_divide(const reduction *job, int64_t count, double *values,
                                              const strips *vectors);
double tridiagonal_divide_bytes(int64_t n);

#endif
