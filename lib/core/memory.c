#include "core/memory.h"

#include "core/context.h"
#include "core/mapped.h"
#include "core/numbers.h"
#include "core/platform.h"

#include <stdlib.h>

/* The header that is stored just before each array. */
typedef struct allocation {
    struct allocation *next;
    struct allocation **link;
    heap *account;
    void *start;
    int64_t bytes;
    int64_t payload;
} allocation;

enum { CACHE_LINE = 64, OVERHEAD = sizeof(allocation) + CACHE_LINE + MEMORY_SLACK };

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ADDRESS_SANITIZER
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define ADDRESS_SANITIZER
#endif

#ifdef ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>

/* AddressSanitizer watches malloc alone, and must be told where an array ends within a block. The
 * slack may be read, so a write there shows only as a changed pattern, when the array is freed. */
static const int64_t MAPPED_FROM = INT64_MAX;
enum { SLACK_PATTERN = 0xFE };

static void guard(const allocation *entry)
{
    char *slack = (char *)(entry + 1) + entry->payload;
    char *end = (char *)entry->start + entry->bytes;
    memset(slack, SLACK_PATTERN, MEMORY_SLACK);
    ASAN_POISON_MEMORY_REGION(slack + MEMORY_SLACK, (size_t)(end - slack - MEMORY_SLACK));
}

static void unguard(const allocation *entry)
{
    unsigned char *slack = (unsigned char *)(entry + 1) + entry->payload;
    for (int i = 0; i < MEMORY_SLACK; i++)
        if (slack[i] != SLACK_PATTERN)
            __asan_report_error(__builtin_return_address(0), __builtin_frame_address(0), &slack,
                                slack + i, true, 1);
    ASAN_UNPOISON_MEMORY_REGION(entry->start, (size_t)entry->bytes);
}
#else
/* Large arrays are mapped: page faults would otherwise cost more than most passes over them. */
static const int64_t MAPPED_FROM = 1 << 20;
#define guard(entry) (void)0
#define unguard(entry) (void)0
#endif

static void *default_allocate(void *user, int64_t bytes)
{
    (void)user;
    return bytes >= MAPPED_FROM ? platform_map(bytes) : malloc((size_t)bytes);
}

static void default_deallocate(void *user, void *memory, int64_t bytes)
{
    (void)user;
    if (bytes >= MAPPED_FROM)
        platform_unmap(memory, bytes);
    else
        free(memory);
}

static char *align_up(char *address)
{
    return address + -(uintptr_t)address % CACHE_LINE;
}

/* The address that the allocator returned is stored just before the aligned heap struct. */
enum { HEAP_BYTES = 2 * CACHE_LINE + sizeof(heap) };

heap *heap_create(spectral_allocate_fn *allocate, spectral_deallocate_fn *deallocate, void *user)
{
    allocate = allocate ? allocate : default_allocate;
    char *start = allocate(user, HEAP_BYTES);
    if (!start)
        return NULL;
    heap *account = (heap *)align_up(start + sizeof start);
    ((char **)account)[-1] = start;
    *account = (heap){.allocate = allocate,
                      .deallocate = deallocate ? deallocate : default_deallocate,
                      .user = user,
                      .references = 1,
                      .limit = platform_memory()};
    return account;
}

void heap_release(heap *account)
{
    if (atomic_fetch_sub(&account->references, 1) == 1)
        account->deallocate(account->user, ((char **)account)[-1], HEAP_BYTES);
}

int64_t memory_available(const spectral_context *ctx)
{
    int64_t left = ctx->heap->limit - atomic_load(&ctx->heap->used);
    return MAX(left, 0);
}

bool memory_is_limited(const spectral_context *ctx)
{
    return ctx->heap->limit < platform_memory();
}

spectral_status memory_require(spectral_context *ctx, double bytes, const char *what, ...)
{
    int64_t available = memory_available(ctx);
    if (bytes <= (double)available)
        return SPECTRAL_OK;
    char job[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, what);
    platform_format(job, sizeof job, what, arguments);
    va_end(arguments);
    return fail(ctx, SPECTRAL_ERR_MEMORY,
                "%s needs %.0f bytes (%.3g GB), but the memory limit leaves %" PRId64, job, bytes,
                bytes / 1e9, available);
}

static void attach(pool *owner, allocation *entry)
{
    entry->next = owner->first;
    entry->link = &owner->first;
    if (entry->next)
        entry->next->link = &entry->next;
    owner->first = entry;
}

static void detach(allocation *entry)
{
    *entry->link = entry->next;
    if (entry->next)
        entry->next->link = entry->link;
}

/* Rounds a large allocation up to whole huge pages. That can double its size, so the padding counts
 * towards the memory limit, and is left out where memory is short. */
static int64_t padded_size(const spectral_context *ctx, int64_t bytes)
{
    if (ctx->heap->allocate != default_allocate || bytes < MAPPED_FROM || memory_is_limited(ctx))
        return bytes;
    int64_t padded = platform_padded_size(bytes);
    return padded <= memory_available(ctx) ? padded : bytes;
}

void *pool_array(pool *owner, int64_t count, int64_t size)
{
    spectral_context *ctx = owner->ctx;
    heap *account = ctx->heap;
    /* In double, so that a product past 64 bits is refused instead of wrapping. */
    double needed = (double)count * (double)size + OVERHEAD;
    if (count < 0 || size < 0 || needed > (double)(PTRDIFF_MAX / 2)) {
        set_error(ctx, "an array of %" PRId64 " times %" PRId64 " bytes cannot be addressed", count,
                  size);
        return NULL;
    }
    if (memory_require(ctx, needed, "an array for the stage \"%s\"", ctx->stage))
        return NULL;

    int64_t bytes = padded_size(ctx, count * size + OVERHEAD);
    char *start = account->allocate(account->user, bytes);
    if (!start) {
        set_error(ctx, "the allocator refused %" PRId64 " bytes for the stage \"%s\"", bytes,
                  ctx->stage);
        return NULL;
    }
    atomic_fetch_add(&account->references, 1);
    int64_t used = atomic_fetch_add(&account->used, bytes) + bytes;
    account->peak = MAX(account->peak, used);

    allocation *entry = (allocation *)align_up(start + sizeof *entry) - 1;
    *entry =
        (allocation){.account = account, .start = start, .bytes = bytes, .payload = count * size};
    attach(owner, entry);
    guard(entry);
    return entry + 1;
}

bool array_is_mapped(const void *array)
{
    const allocation *entry = (const allocation *)array - 1;
    return entry->account->allocate == default_allocate && entry->bytes >= MAPPED_FROM;
}

void *pool_copy(pool *owner, const void *source, int64_t count, int64_t size)
{
    void *array = pool_array(owner, count, size);
    return array && count > 0 ? memcpy(array, source, (size_t)(count * size)) : array;
}

void *pool_resize(pool *owner, void *array, int64_t count, int64_t size)
{
    void *resized = pool_array(owner, count, size);
    if (resized && array) {
        memcpy(resized, array, (size_t)MIN(count * size, ((allocation *)array - 1)->payload));
        pool_drop(array);
    }
    return resized;
}

void *pool_adopt(pool *owner, void *array)
{
    if (array) {
        detach((allocation *)array - 1);
        attach(owner, (allocation *)array - 1);
    }
    return array;
}

static void deallocate(const allocation *entry)
{
    heap *account = entry->account;
    unguard(entry);
    atomic_fetch_sub(&account->used, entry->bytes);
    account->deallocate(account->user, entry->start, entry->bytes);
    heap_release(account);
}

void pool_drop(const void *array)
{
    if (array) {
        detach((allocation *)array - 1);
        deallocate((const allocation *)array - 1);
    }
}

void pool_close(pool *owner)
{
    /* A handle's pool lies in one of its own arrays, so it is not touched once freeing starts. */
    allocation *entry = owner->first;
    owner->first = NULL;
    while (entry) {
        allocation *next = entry->next;
        deallocate(entry);
        entry = next;
    }
}
