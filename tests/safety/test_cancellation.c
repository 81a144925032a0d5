/* Every job stops cleanly wherever it polls. How soon it polls is for tests/bench/cancellation.c.
 */
#include <pthread.h>

#include "support/hardship.h"

typedef struct listener {
    const trial *trial;
    pthread_t caller;
    int64_t polls;
    int64_t last_poll;
    events *seen; /* or NULL */
} listener;

static int32_t on_poll(void *user)
{
    listener *ear = user;
    if (!pthread_equal(pthread_self(), ear->caller))
        complain(ear->trial, "another thread polled");
    if (ear->seen)
        events_add(ear->seen);
    return ++ear->polls == ear->last_poll;
}

static void on_progress(void *user, const char *stage, double fraction)
{
    if (!stage[0] || !(fraction >= 0 && fraction <= 1))
        complain(((listener *)user)->trial, "progress %g in the stage \"%s\"", fraction, stage);
}

/* The fixture's context sees leaks. A stop of 0 is none. */
static void stop_at(listener *ear, int64_t poll)
{
    ear->polls = 0;
    ear->last_poll = poll;
    spectral_context_set_cancel(ctx, on_poll, ear);
    spectral_context_set_progress(ctx, on_progress, ear);
    leap_clock(true);
    spectral_status status = attempt_job(ear->trial, ctx, SPECTRAL_ERR_CANCELLED, "cancelled");
    leap_clock(false);
    spectral_context_set_cancel(ctx, NULL, NULL);
    spectral_context_set_progress(ctx, NULL, NULL);
    if (poll && ear->polls >= poll && (!status || ear->polls > poll))
        complain(ear->trial, "it went on after poll %ld", (long)poll);
    if (ear->polls == 0)
        complain(ear->trial, "it never polls");
}

static void stop_one_thread(const trial *t)
{
    events *seen = test_array(1, sizeof *seen);
    listener ear = {.trial = t, .caller = pthread_self(), .seen = seen};
    stop_at(&ear, 0);
    ear.seen = NULL;
    for (int64_t poll = 0; (poll = events_next(seen, poll, thorough() ? INT64_MAX : 100));)
        stop_at(&ear, poll);
    expect_answer(t, ctx);
}

TEST(each_job_stops_at_any_poll)
{
    try_each_job(SMALL, stop_one_thread);
}

static void stop_two_threads(const trial *t)
{
    listener ear = {.trial = t, .caller = pthread_self()};
    assert_ok(spectral_context_set_threads(ctx, 2));
    stop_at(&ear, 0);
    int64_t polls = ear.polls;
    int64_t stride = 2 + polls / (thorough() ? 40 : 1);
    for (int64_t poll = stride / 2; poll <= polls; poll += stride)
        stop_at(&ear, poll);
    assert_ok(spectral_context_set_threads(ctx, 1));
}

TEST(each_job_stops_amid_its_threads)
{
    try_each_job(MEDIUM, stop_two_threads);
}

SUITE(CASE(each_job_stops_at_any_poll), CASE(each_job_stops_amid_its_threads))
