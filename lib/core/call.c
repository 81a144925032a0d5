#include "core/call.h"

#include "core/numbers.h"
#include "core/platform.h"

/* Callbacks may be slow (one may wait for an interpreter's lock). The pause between two polls is
 * ten times the last poll's duration, within these limits in seconds. */
static const double LEAST_PAUSE = 0.002;
static const double MOST_PAUSE = 0.04;

void name_null_argument(spectral_context *ctx, const char *function, const char *names,
                        const void *const *pointers)
{
    if (!ctx)
        return;
    for (; *pointers; pointers++)
        names += strcspn(names, " ") + 1;
    set_error(ctx, "%s: the argument \"%.*s\" is NULL", function, (int)strcspn(names, ","), names);
}

pool scratch_open(spectral_context *ctx)
{
    if (ctx->depth++ == 0) {
        ctx->cancelled = false;
        ctx->muted = 0;
        ctx->loop_nanos = 0;
        ctx->next_poll = 0;
        ctx->notes.count = 0;
        ctx->notes.warned_while_muted = false;
        memset(ctx->option_read, 0, sizeof ctx->option_read);
    }
    return (pool){.ctx = ctx};
}

static void stage_end(spectral_context *ctx)
{
    if (ctx->stage_start == 0 || ctx->muted)
        return;
    double now = platform_seconds();
    note_seconds(ctx, ctx->stage, now - ctx->stage_start);
    ctx->stage_start = now;
}

void scratch_close(pool *scratch)
{
    spectral_context *ctx = scratch->ctx;
    pool_close(scratch);
    if (--ctx->depth == 0) {
        stage_end(ctx);
        ctx->stage = FIRST_STAGE;
        ctx->stage_start = 0;
        ctx->stage_fraction = 0;
    }
}

void stage_begin(spectral_context *ctx, const char *name)
{
    if (ctx->muted)
        return;
    stage_end(ctx);
    ctx->stage = name;
    ctx->stage_start = platform_seconds();
    ctx->stage_fraction = 0;
    ctx->next_poll = 0;
}

spectral_status checkpoint(spectral_context *ctx)
{
    if (!ctx->cancelled && (ctx->cancel || ctx->progress)) {
        double now = platform_seconds();
        if (now < ctx->next_poll)
            return SPECTRAL_OK;
        if (ctx->progress)
            ctx->progress(ctx->progress_user, ctx->stage, ctx->stage_fraction);
        ctx->cancelled = ctx->cancel && ctx->cancel(ctx->cancel_user);
        double after = platform_seconds();
        ctx->next_poll = after + CLAMP(10 * (after - now), LEAST_PAUSE, MOST_PAUSE);
    }
    if (ctx->cancelled)
        return fail(ctx, SPECTRAL_ERR_CANCELLED, "cancelled in the stage \"%s\"", ctx->stage);
    return SPECTRAL_OK;
}

spectral_status stage_progress(spectral_context *ctx, double fraction)
{
    if (!ctx->muted)
        ctx->stage_fraction = CLAMP(fraction, ctx->stage_fraction, 1);
    return checkpoint(ctx);
}

void mute_begin(spectral_context *ctx)
{
    ctx->muted++;
}

void mute_end(spectral_context *ctx)
{
    ctx->muted--;
}

const spectral_notes *notes_keep(pool *owner)
{
    stage_end(owner->ctx);
    return notes_copy(owner, &owner->ctx->notes);
}
