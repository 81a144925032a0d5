/* The context's fields, and its error text. */
#ifndef CORE_CONTEXT_H
#define CORE_CONTEXT_H

#include "core/memory.h"
#include "core/notes.h"

#include <stdbool.h>

enum { MOST_THREADS = 1024, MOST_OPTIONS = 128 };
#define FIRST_STAGE "input"

struct spectral_context {
    heap *heap;
    pool pool; /* holds the context itself, and its notes */
    int threads;
    spectral_vector_path vector_path;

    spectral_executor_fn *executor;
    void *executor_user;
    spectral_progress_fn *progress;
    void *progress_user;
    spectral_cancel_fn *cancel;
    void *cancel_user;
    spectral_warning_fn *warning;
    void *warning_user;

    /* The state of the running call. */
    int depth; /* how many scratch pools are open */
    int muted; /* the nesting of mute_begin() */
    bool cancelled;
    double loop_nanos; /* the estimated work of its parallel loops so far */
    double next_poll;
    const char *stage;
    double stage_start;
    double stage_fraction;
    bool option_read[MOST_OPTIONS];

    char error[MESSAGE_SIZE];
    spectral_notes notes;
};

__attribute__((format(printf, 2, 3))) void set_error(spectral_context *ctx, const char *format,
                                                     ...);

/* Sets the error text, and has the value `status`. A macro, so that analyzers see that value. */
#define fail(ctx, status, ...) (set_error(ctx, __VA_ARGS__), (status))

#endif
