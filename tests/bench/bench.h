/* What the benchmark's programs share. Each prints a table with tabs between its cells. */
#ifndef BENCH_H
#define BENCH_H

#include <spectral/spectral.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double seconds(void)
{
    return seconds_of(CLOCK_MONOTONIC);
}

static inline void must(const spectral_context *ctx, spectral_status status)
{
    if (status) {
        (void)fprintf(stderr, "%s\n", ctx ? spectral_context_error(ctx) : "out of memory");
        exit(1);
    }
}

/* Whole cache lines, and one to spare, as the kernels expect. */
static inline void *zeros(int64_t count, size_t size)
{
    size_t bytes = ((size_t)count * size / 64 + 2) * 64;
    void *array = aligned_alloc(64, bytes);
    must(NULL, array ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY);
    return memset(array, 0, bytes);
}

#endif
