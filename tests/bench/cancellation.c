/* The longest time for which a call does not ask the cancel callback, by job and stage.
 *
 *     bench_cancellation [PATTERN]     runs the jobs whose names match the regular expression, or
 * all
 *
 * Time is the calling thread's CPU time with one thread, so other programs do not disturb it, and
 * loops have no help. The result is 1 if any gap is over 100 ms, but for LAPACK's own. */
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "jobs/jobs.h"

enum { MOST_STAGES = 64 };
static const double PROMISED_SECONDS = 0.1;

typedef struct gap {
    const char *call;
    const char *stage;
    double seconds;
} gap;

static gap longest[MOST_STAGES];
static gap running; /* `seconds` is when it began */

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void end_gap(void)
{
    gap *known = longest;
    while (known->call && known < longest + MOST_STAGES - 2 &&
           (strcmp(known->call, running.call) != 0 || strcmp(known->stage, running.stage) != 0))
        known++;
    double seconds = now() - running.seconds;
    if (seconds >= known->seconds)
        *known = (gap){running.call, running.stage, seconds};
}

/* Progress is told at each poll, just before the cancel callback is asked. */
static void on_poll(void *user, const char *stage, double fraction)
{
    (void)user;
    (void)fraction;
    end_gap();
    running = (gap){running.call, stage, now()};
}

static void on_call(const char *call)
{
    if (call)
        running = (gap){call, "input", now()};
    else
        end_gap();
}

static bool measure(const job *j, spectral_context *ctx)
{
    work inputs = job_prepare(j, LARGE, ctx);
    work w = work_open(&inputs, ctx);
    w.status = inputs.status;
    w.watch = on_call;
    memset(longest, 0, sizeof longest);
    spectral_context_set_progress(ctx, on_poll, NULL);
    double start = now();
    work_run(&w, j->steps);
    printf("%s: %ld rows, %.1f s %s\n", j->name, (long)w.has.rows, now() - start,
           w.status ? spectral_context_error(ctx) : "");
    spectral_context_set_progress(ctx, NULL, NULL);

    bool kept = !w.status;
    for (const gap *g = longest; g->call; g++) {
        bool late = g->seconds > PROMISED_SECONDS && !strstr(j->name, "LAPACK");
        printf("  %6.1f ms  %s, %s%s\n", 1e3 * g->seconds, g->call, g->stage, late ? "  LATE" : "");
        kept &= !late;
    }
    (void)fflush(stdout);
    work_close(&w, 0);
    work_close(&inputs, 0);
    return kept;
}

int main(int count, char **words)
{
    spectral_context *ctx = NULL;
    regex_t pattern;
    if (regcomp(&pattern, count > 1 ? words[1] : "", REG_EXTENDED) ||
        spectral_context_create(&ctx) || spectral_context_set_threads(ctx, 1))
        return 1;
    bool kept = true;
    for (const job *j = jobs; j->name; j++)
        if (!regexec(&pattern, j->name, 0, NULL, 0))
            kept &= measure(j, ctx);
    regfree(&pattern);
    spectral_context_free(ctx);
    return !kept;
}
