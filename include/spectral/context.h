/** @file
 * The context: threads, memory, callbacks, and what the last call has to say.
 *
 * A context serves one call at a time; give each of your threads its own. Every callback, the
 * allocator too, runs on the thread that called the library. A callback must not use the context
 * that called it.
 */
#ifndef SPECTRAL_CONTEXT_H
#define SPECTRAL_CONTEXT_H

#include <spectral/notes.h>

SPECTRAL_BEGIN_DECLS

/** The settings and the state that calls run with. */
typedef struct spectral_context spectral_context;

/** Returns `bytes` of memory with any alignment, or NULL. */
typedef void *spectral_allocate_fn(void *user, int64_t bytes);
/** Takes back what a #spectral_allocate_fn returned, on whichever thread frees the handle. */
typedef void spectral_deallocate_fn(void *user, void *memory, int64_t bytes);
/** Receives the name of the running stage, and the fraction of it that is done. */
typedef void spectral_progress_fn(void *user, const char *stage, double fraction);
/** Is called every few milliseconds; a result other than 0 stops the call. */
typedef int32_t spectral_cancel_fn(void *user);
/** Receives a warning. The call goes on. */
typedef void spectral_warning_fn(void *user, const char *message);
/** One piece of a parallel loop. */
typedef void spectral_task_fn(void *job, int32_t index);
/** Calls `task(job, i)` once for each i in [0, count), on any threads and in any order, and
 * returns when all have ended. No task waits for another. */
typedef void spectral_executor_fn(void *user, int32_t count, spectral_task_fn *task, void *job);

/** A set of vector (SIMD) instructions. */
typedef int32_t spectral_vector_path;
/** Values of #spectral_vector_path. */
enum {
    SPECTRAL_VECTOR_PORTABLE = 0, /**< What every CPU of the platform has: SSE2, or NEON. */
    SPECTRAL_VECTOR_AVX2 = 1,     /**< x86-64-v3. */
    SPECTRAL_VECTOR_AVX512 = 2    /**< x86-64-v4. */
};

/** Makes a context with the default settings. */
SPECTRAL_API spectral_status spectral_context_create(spectral_context **out);

/** Makes a context whose memory, and that of its handles, comes from the caller's allocator. The
 * allocator must work until the last of those handles is freed. */
SPECTRAL_API spectral_status spectral_context_create_with_allocator(
    spectral_allocate_fn *allocate, spectral_deallocate_fn *deallocate, void *user,
    spectral_context **out);

/** Frees a context. Handles that it made stay usable. */
SPECTRAL_API void spectral_context_free(spectral_context *ctx);

/** The cause and the place of the last failure, in UTF-8; empty if there was none. */
SPECTRAL_API const char *spectral_context_error(const spectral_context *ctx);

/** The choices, warnings and stage times of the last computation. The next call overwrites them. */
SPECTRAL_API const spectral_notes *spectral_context_notes(const spectral_context *ctx);

/** Limits the library's own threads to `count`, at most 1,024. 0 restores the default: the least
 * of the CPU affinity, the cgroup quota and `OMP_NUM_THREADS`. */
SPECTRAL_API spectral_status spectral_context_set_threads(spectral_context *ctx, int32_t count);

/** The limit on threads that is in force. */
SPECTRAL_API int32_t spectral_context_threads(const spectral_context *ctx);

/** Runs parallel loops on the host's own pool instead of OpenMP; NULL goes back. */
SPECTRAL_API void spectral_context_set_executor(spectral_context *ctx,
                                                spectral_executor_fn *executor, void *user);

/** Limits the bytes that this context's calls and living handles hold together. 0 restores the
 * default: the machine's memory, or the cgroup's limit if that is less. */
SPECTRAL_API spectral_status spectral_context_set_memory_limit(spectral_context *ctx,
                                                               int64_t bytes);

/** The bytes still available: the memory limit, less what this context and its handles hold now.
 * Since 1.1. */
SPECTRAL_API int64_t spectral_context_memory_available(const spectral_context *ctx);

/** The most bytes that this context's calls and handles have held at once. */
SPECTRAL_API int64_t spectral_context_peak_memory(const spectral_context *ctx);

/** Uses no wider vector instructions than `cap`. By default the CPU's widest are used. */
SPECTRAL_API spectral_status spectral_context_set_vector_path(spectral_context *ctx,
                                                              spectral_vector_path cap);

/** The vector path that is in force. */
SPECTRAL_API spectral_vector_path spectral_context_vector_path(const spectral_context *ctx);

/** Sets the progress callback; NULL removes it. */
SPECTRAL_API void spectral_context_set_progress(spectral_context *ctx,
                                                spectral_progress_fn *progress, void *user);

/** Sets the cancel callback; NULL removes it. */
SPECTRAL_API void spectral_context_set_cancel(spectral_context *ctx, spectral_cancel_fn *cancel,
                                              void *user);

/** Sets the warning callback; NULL removes it. Warnings also go into the notes. */
SPECTRAL_API void spectral_context_set_warning(spectral_context *ctx, spectral_warning_fn *warning,
                                               void *user);

SPECTRAL_END_DECLS
#endif
