#include "core/context.h"

#include "core/numbers.h"
#include "core/parallel.h"
#include "core/platform.h"

const char *spectral_version(void)
{
    return SPECTRAL_VERSION;
}

const char *spectral_status_text(spectral_status status)
{
    static const char *const texts[] = {
        [SPECTRAL_OK] = "done",
        [SPECTRAL_ERR_ARGUMENT] = "wrong argument",
        [SPECTRAL_ERR_DATA] = "unusable data",
        [SPECTRAL_ERR_MEMORY] = "out of memory",
        [SPECTRAL_ERR_LIMIT] = "past a size limit",
        [SPECTRAL_ERR_CONVERGENCE] = "not converged",
        [SPECTRAL_ERR_CANCELLED] = "cancelled",
        [SPECTRAL_ERR_IO] = "file error",
        [SPECTRAL_ERR_FORMAT] = "unreadable model",
        [SPECTRAL_ERR_CALLBACK] = "a callback failed",
    };
    return status >= 0 && status < COUNT_OF(texts) ? texts[status] : "unknown status";
}

spectral_status spectral_context_create(spectral_context **out)
{
    return spectral_context_create_with_allocator(NULL, NULL, NULL, out);
}

spectral_status spectral_context_create_with_allocator(spectral_allocate_fn *allocate,
                                                       spectral_deallocate_fn *deallocate,
                                                       void *user, spectral_context **out)
{
    if (out)
        *out = NULL;
    if (!out || !allocate != !deallocate)
        return SPECTRAL_ERR_ARGUMENT;
    spectral_context first = {.heap = heap_create(allocate, deallocate, user),
                              .threads = parallel_default_threads(),
                              .vector_path = platform_vector_path(),
                              .stage = FIRST_STAGE};
    if (!first.heap)
        return SPECTRAL_ERR_MEMORY;
    pool temporary = {.ctx = &first};
    spectral_context *ctx = pool_copy(&temporary, &first, 1, sizeof first);
    heap_release(first.heap);
    if (!ctx)
        return SPECTRAL_ERR_MEMORY;
    ctx->pool.ctx = ctx;
    pool_adopt(&ctx->pool, ctx);
    if (!notes_grow(ctx)) {
        spectral_context_free(ctx);
        return SPECTRAL_ERR_MEMORY;
    }
    *out = ctx;
    return SPECTRAL_OK;
}

void spectral_context_free(spectral_context *ctx)
{
    if (ctx)
        pool_close(&ctx->pool);
}

const char *spectral_context_error(const spectral_context *ctx)
{
    return ctx ? ctx->error : "the context is NULL";
}

const spectral_notes *spectral_context_notes(const spectral_context *ctx)
{
    return &ctx->notes;
}

spectral_status spectral_context_set_threads(spectral_context *ctx, int32_t count)
{
    if (!ctx)
        return SPECTRAL_ERR_ARGUMENT;
    if (count < 0 || count > MOST_THREADS)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the thread count must be from 0 to %d, not %d",
                    MOST_THREADS, count);
    ctx->threads = count ? count : parallel_default_threads();
    return SPECTRAL_OK;
}

int32_t spectral_context_threads(const spectral_context *ctx)
{
    return ctx->threads;
}

spectral_status spectral_context_set_memory_limit(spectral_context *ctx, int64_t bytes)
{
    if (!ctx)
        return SPECTRAL_ERR_ARGUMENT;
    if (bytes < 0)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the memory limit is negative: %" PRId64, bytes);
    ctx->heap->limit = bytes ? bytes : platform_memory();
    return SPECTRAL_OK;
}

int64_t spectral_context_memory_available(const spectral_context *ctx)
{
    return memory_available(ctx);
}

int64_t spectral_context_peak_memory(const spectral_context *ctx)
{
    return ctx->heap->peak;
}

spectral_status spectral_context_set_vector_path(spectral_context *ctx, spectral_vector_path cap)
{
    if (!ctx)
        return SPECTRAL_ERR_ARGUMENT;
    if (cap < SPECTRAL_VECTOR_PORTABLE || cap > SPECTRAL_VECTOR_AVX512)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "%d is no vector path", cap);
    spectral_vector_path widest = platform_vector_path();
    ctx->vector_path = MIN(cap, widest);
    return SPECTRAL_OK;
}

spectral_vector_path spectral_context_vector_path(const spectral_context *ctx)
{
    return ctx->vector_path;
}

void spectral_context_set_executor(spectral_context *ctx, spectral_executor_fn *executor,
                                   void *user)
{
    ctx->executor = executor;
    ctx->executor_user = user;
}

void spectral_context_set_progress(spectral_context *ctx, spectral_progress_fn *progress,
                                   void *user)
{
    ctx->progress = progress;
    ctx->progress_user = user;
}

void spectral_context_set_cancel(spectral_context *ctx, spectral_cancel_fn *cancel, void *user)
{
    ctx->cancel = cancel;
    ctx->cancel_user = user;
}

void spectral_context_set_warning(spectral_context *ctx, spectral_warning_fn *warning, void *user)
{
    ctx->warning = warning;
    ctx->warning_user = user;
}
