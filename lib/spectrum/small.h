/* Many small groups at once, each on one thread, with all of its similarities at hand. */
#ifndef SPECTRUM_SMALL_H
#define SPECTRUM_SMALL_H

#include "spectrum/source.h"

/* A task cannot be cancelled, and a solve of this size takes a few hundredths of a second. */
enum { LARGEST_SMALL_GROUP = 1024 };

typedef struct small_group {
    const spectral_context *ctx;
    int64_t index; /* in the list of samples */
    int64_t n;
    double *matrix; /* n x n; the similarities are below the diagonal */
    double *degree;
    double *spare; /* 2n numbers for the task's own use */
    double *workspace;
} small_group;

typedef void small_task(void *job, const small_group *group);

/* Samples have from 1 to LARGEST_SMALL_GROUP rows. */
spectral_status visit_small_groups(spectral_context *ctx, const group_source *source,
                                   sample_list samples, small_task *task, void *job);

/* All eigenvalues of the combinatorial or the normalized Laplacian, ascending. The normalized one
 * spoils the similarities. */
void small_eigenvalues(const small_group *group, bool normalized, double *values);

#endif
