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

void *spectral_retain(const void *object)
{
    return handle_retain(object);
}

void handle_release(const void *object)
{
    handle *counted = (handle *)object;
    if (!counted || atomic_fetch_sub(&counted->references, 1) > 1)
        return;
    for (const held_block *block = &counted->held; block; block = block->earlier)
        for (int i = 0; i < block->count; i++)
            handle_release(block->object[i]);
    pool_close(&counted->pool);
}

void *handle_hold(handle *owner, const void *other)
{
    if (!other)
        return NULL;
    if (owner->held.count == HANDLE_HOLDS) {
        held_block *full = pool_copy(&owner->pool, &owner->held, 1, sizeof *full);
        if (!full)
            return NULL;
        owner->held = (held_block){.earlier = full};
    }
    owner->held.object[owner->held.count++] = other;
    return handle_retain(other);
}

void *handle_replace(handle *owner, const void *old, const void *other)
{
    for (held_block *block = &owner->held; block; block = block->earlier)
        for (int i = 0; i < block->count; i++)
            if (block->object[i] == old) {
                block->object[i] = handle_retain(other);
                handle_release(old);
                return (void *)other;
            }
    return NULL;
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
