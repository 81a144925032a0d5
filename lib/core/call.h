/* The life cycle of a public call: argument checks, scratch memory, stages and cancellation. */
#ifndef CORE_CALL_H
#define CORE_CALL_H

#include "core/context.h"

/* Opens a public function: clears *out, and checks ctx, out and each further pointer for NULL.
 *     spectral_status status = CHECK_ARGUMENTS(ctx, out, graph);
 * CHECK_POINTERS is the same for a function that makes no handle. */
#define CHECK_ARGUMENTS(ctx, out, ...) \
    ((out) ? (void)(*(out) = NULL) : (void)0, CHECK_POINTERS(ctx, out, ##__VA_ARGS__))
#define CHECK_POINTERS(ctx, ...)                                                                 \
    ((ctx) && ALL_SET(__VA_ARGS__, 1, 1, 1, 1, 1, 1)                                             \
         ? SPECTRAL_OK                                                                           \
         : (name_null_argument(ctx, __func__, #__VA_ARGS__, (const void *const[]){__VA_ARGS__}), \
            SPECTRAL_ERR_ARGUMENT))
#define ALL_SET(a, b, c, d, e, f, ...) ((a) && (b) && (c) && (d) && (e) && (f))
void name_null_argument(spectral_context *ctx, const char *function, const char *names,
                        const void *const *pointers);

/* Memory that is freed when the variable goes out of scope:
 *     SCOPED pool scratch = scratch_open(ctx);
 * The outermost scratch pool also marks the start and the end of a call, so a public function that
 * computes, takes notes or loops opens one first. */
#define SCOPED __attribute__((cleanup(scratch_close), unused))
pool scratch_open(spectral_context *ctx);
void scratch_close(pool *scratch);

/* Ends the running stage and starts one with this literal name, for progress and the notes. */
void stage_begin(spectral_context *ctx, const char *name);

/* Polls the callbacks, and returns SPECTRAL_ERR_CANCELLED once the caller has asked for a stop.
 * Parallel loops poll by themselves; a long serial loop must poll every millisecond or so. */
spectral_status checkpoint(spectral_context *ctx);

/* Polls on every 1,024th item, for a serial loop whose items are short. */
static inline spectral_status checkpoint_at(spectral_context *ctx, int64_t item)
{
    return item % 1024 == 1023 ? checkpoint(ctx) : SPECTRAL_OK;
}

/* A checkpoint that also says what share of the stage is done. */
spectral_status stage_progress(spectral_context *ctx, double fraction);

/* Between these two, notes, warnings and stages are dropped: for trial runs and inner jobs. */
void mute_begin(spectral_context *ctx);
void mute_end(spectral_context *ctx);

/* A copy of the call's notes so far, for a result to keep. NULL is SPECTRAL_ERR_MEMORY. */
const spectral_notes *notes_keep(pool *owner);

#endif
