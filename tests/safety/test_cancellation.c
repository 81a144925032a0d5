/* Every job stops cleanly at each of its polls. tests/bench/cancellation.c measures how often it
 * polls. */
#include <pthread.h>

#include "support/stress.h"

typedef struct poll_watcher {
    const trial *trial;
    pthread_t caller;
    int64_t polls;
    int64_t last_poll;
    events *seen; /* or NULL */
} poll_watcher;

static int32_t on_poll(void *user)
{
    poll_watcher *watcher = user;
    if (!pthread_equal(pthread_self(), watcher->caller))
        complain(watcher->trial, "another thread polled");
    if (watcher->seen)
        events_add(watcher->seen);
    return ++watcher->polls == watcher->last_poll;
}

static void on_progress(void *user, const char *stage, double fraction)
{
    if (!stage[0] || !(fraction >= 0 && fraction <= 1))
        complain(((poll_watcher *)user)->trial, "progress %g in the stage \"%s\"", fraction, stage);
}

/* Cancels at this poll, or never if it is 0. The fixture's context detects leaks. */
static void stop_at(poll_watcher *watcher, int64_t poll)
{
    watcher->polls = 0;
    watcher->last_poll = poll;
    spectral_context_set_cancel(ctx, on_poll, watcher);
    spectral_context_set_progress(ctx, on_progress, watcher);
    leap_clock(true);
    spectral_status status = attempt_job(watcher->trial, ctx, SPECTRAL_ERR_CANCELLED, "cancelled");
    leap_clock(false);
    spectral_context_set_cancel(ctx, NULL, NULL);
    spectral_context_set_progress(ctx, NULL, NULL);
    if (poll && watcher->polls >= poll && (!status || watcher->polls > poll))
        complain(watcher->trial, "it went on after poll %ld", (long)poll);
    if (watcher->polls == 0)
        complain(watcher->trial, "it never polls");
}

static void stop_one_thread(const trial *t)
{
    events *seen = test_array(1, sizeof *seen);
    poll_watcher watcher = {.trial = t, .caller = pthread_self(), .seen = seen};
    stop_at(&watcher, 0);
    watcher.seen = NULL;
    for (int64_t poll = 0; (poll = events_next(seen, poll, thorough() ? INT64_MAX : 100));)
        stop_at(&watcher, poll);
    expect_answer(t, ctx);
}

TEST(each_job_stops_at_any_poll)
{
    try_each_job(SMALL, stop_one_thread);
}

static void stop_two_threads(const trial *t)
{
    poll_watcher watcher = {.trial = t, .caller = pthread_self()};
    assert_ok(spectral_context_set_threads(ctx, 2));
    stop_at(&watcher, 0);
    int64_t polls = watcher.polls;
    int64_t stride = 2 + polls / (thorough() ? 40 : 1);
    for (int64_t poll = stride / 2; poll <= polls; poll += stride)
        stop_at(&watcher, poll);
    assert_ok(spectral_context_set_threads(ctx, 1));
}

TEST(each_job_stops_amid_its_threads)
{
    try_each_job(MEDIUM, stop_two_threads);
}

SUITE(CASE(each_job_stops_at_any_poll), CASE(each_job_stops_amid_its_threads))
