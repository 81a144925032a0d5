/* The reference-counted header of every opaque type. A handle owns the arrays in its pool and a
 * reference to each handle that it holds, so no type needs a destructor. */
#ifndef CORE_HANDLE_H
#define CORE_HANDLE_H

#include "core/memory.h"

enum { HANDLE_HOLDS = 10 };

typedef struct held_block {
    int count;
    const void *object[HANDLE_HOLDS];
    struct held_block *earlier; /* a full block in the owner's pool, or NULL */
} held_block;

typedef struct handle {
    atomic_int_fast64_t references;
    pool pool;
    held_block held;
} handle;

/* A zeroed struct of `size` bytes whose first member is a handle. NULL is SPECTRAL_ERR_MEMORY. */
void *handle_create(spectral_context *ctx, int64_t size);

/* Both accept NULL. */
void *handle_retain(const void *object);
void handle_release(const void *object);

/* Keeps `other`, which may be NULL, alive as long as `owner`, and returns it. The first
 * HANDLE_HOLDS need no memory and cannot fail. For a later one, NULL is SPECTRAL_ERR_MEMORY. */
void *handle_hold(handle *owner, const void *other);

/* Holds `other` in place of `old`, which `owner` holds, and returns it. It cannot fail. */
void *handle_replace(handle *owner, const void *old, const void *other);

/* Copies all of a struct but its handle, whose count other threads may be changing. */
void handle_copy_fields(void *to, const void *from, int64_t size);

/* Releases a variable's reference when it goes out of scope. Hand it on with handle_retain(). */
#define OWNED __attribute__((cleanup(handle_release_variable), unused))
void handle_release_variable(void *variable);

#endif
