/* All memory comes from pools. Closing a pool frees what is left in it, so no path can leak. */
#ifndef CORE_MEMORY_H
#define CORE_MEMORY_H

#include <spectral/context.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A context's allocator and its count of bytes. It lives until the context and its last array are
 * gone. */
typedef struct heap {
    spectral_allocate_fn *allocate;
    spectral_deallocate_fn *deallocate;
    void *user;
    atomic_int_fast64_t references;
    atomic_int_fast64_t used;
    int64_t peak;
    int64_t limit;
} heap;

/* A list of arrays. It points into itself once it holds one, so never copy it. */
typedef struct pool {
    spectral_context *ctx; /* valid during the call that fills the pool */
    struct allocation *first;
} pool;

/* NULL functions mean the default allocator. */
heap *heap_create(spectral_allocate_fn *allocate, spectral_deallocate_fn *deallocate, void *user);
void heap_release(heap *account);

/* Arrays start on a cache line, and MEMORY_SLACK bytes past the end may be read, never written.
 * NULL means SPECTRAL_ERR_MEMORY, with the message set. An empty array is not NULL.
 * Only the calling thread allocates and frees, never a parallel task. */
enum { MEMORY_SLACK = 64 };
void *pool_array(pool *owner, int64_t count, int64_t size);
void *pool_zeros(pool *owner, int64_t count, int64_t size);
void *pool_copy(pool *owner, const void *source, int64_t count, int64_t size);

/* Replaces `array`, which may be NULL, by one of another length with the same start. On failure
 * the old array stays. */
void *pool_resize(pool *owner, void *array, int64_t count, int64_t size);

/* Hands an array to another pool, and returns it. */
void *pool_adopt(pool *owner, void *array);

/* Frees an array before its pool closes. NULL is ignored. */
void pool_drop(const void *array);

void pool_close(pool *owner);

int64_t memory_available(const spectral_context *ctx);
/* Whether the caller has set a limit under the machine's. */
bool memory_is_limited(const spectral_context *ctx);

/* Refuses a job before it starts: "<what> needs N bytes, but ...". */
__attribute__((format(printf, 3, 4))) spectral_status
memory_require(spectral_context *ctx, double bytes, const char *what, ...);

#endif
