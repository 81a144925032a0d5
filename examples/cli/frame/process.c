/* Process-wide matters, which the library leaves to its host: signals and the terminal. */
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "frame/frame.h"
#include "system/system.h"

static const char CLEAR_LINE[] = "\r\033[K";
static volatile sig_atomic_t progress_shown, deferring, pending_signal;

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void clear_progress(void)
{
    if (progress_shown && write(STDERR_FILENO, CLEAR_LINE, sizeof CLEAR_LINE - 1) > 0)
        progress_shown = 0;
}

typedef struct progress_clock {
    double start, next;
} progress_clock;

/* In a stage that cannot tell how far it is, a block travels along the bar. */
static void show_progress(void *user, const char *stage, double fraction)
{
    enum { WIDTH = 30, BLOCK = 3 };
    progress_clock *clock = user;
    double seconds = seconds_now() - clock->start;
    if (seconds < clock->next)
        return;
    clock->next = seconds + 0.1;
    int first = fraction > 0 ? 0 : (int)fmod(10 * seconds, WIDTH);
    int end = fraction > 0 ? (int)(fraction * WIDTH) : first + BLOCK;
    char bar[WIDTH + 1] = "";
    for (int i = 0; i < WIDTH; i++)
        bar[i] = i >= first && i < end ? '#' : ' ';
    progress_shown = 1;
    (void)fprintf(stderr, "%s%-14.14s [%s] %.0f s", CLEAR_LINE, stage, bar, seconds);
}

void watch_progress(command *cmd)
{
    progress_clock *clock = allocate(1, sizeof *clock);
    *clock = (progress_clock){seconds_now(), 0.3}; /* a short run shows no bar at all */
    spectral_context_set_progress(cmd->ctx, show_progress, clock);
}

/* Until the outputs are written there is nothing to undo, so the process ends at once. */
static void on_signal(int number)
{
    pending_signal = number;
    if (deferring)
        return;
    clear_progress();
    system_end_by_stop(number);
}

void watch_signals(void)
{
    system_catch_stops(on_signal);
}

bool signal_is_pending(void)
{
    return pending_signal != 0;
}

static int32_t is_signalled(void *user)
{
    (void)user;
    return signal_is_pending();
}

void defer_signals(command *cmd)
{
    if (cmd->ctx)
        spectral_context_set_cancel(cmd->ctx, is_signalled, NULL);
    deferring = 1;
    system_survive_closed_pipes(); /* so that files can be put back */
}

void deliver_signals(void)
{
    deferring = 0;
    if (pending_signal)
        on_signal(pending_signal);
}
