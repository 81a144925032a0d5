#include "core/handle.h"

#include <string.h>

void *handle_create(spectral_context *ctx, int64_t size)
{
    pool first = {.ctx = ctx};
    handle *object = pool_zeros(&first, 1, size);
    if (!object)
        return NULL;
    atomic_init(&object->references, 1);
    object->pool.ctx = ctx;
    return pool_adopt(&object->pool, object);
}

void *handle_retain(const void *object)
{
    handle *counted = (handle *)object;
    if (counted)
        atomic_fetch_add(&counted->references, 1);
    return counted;
}

void handle_release(const void *object)
{
    handle *counted = (handle *)object;
    if (!counted || atomic_fetch_sub(&counted->references, 1) > 1)
        return;
    for (int i = 0; i < counted->held_count; i++)
        handle_release(counted->held[i]);
    pool_close(&counted->pool);
}

void *handle_hold(handle *owner, const void *other)
{
    if (other)
        owner->held[owner->held_count++] = other;
    return handle_retain(other);
}

void handle_copy_fields(void *to, const void *from, int64_t size)
{
    memcpy((handle *)to + 1, (const handle *)from + 1, (size_t)size - sizeof(handle));
}

void handle_release_variable(void *variable)
{
    void *object;
    memcpy(&object, variable, sizeof object);
    handle_release(object);
}
