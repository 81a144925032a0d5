/* For the suites that run every job of tests/jobs under stress: failing allocations, cancellation,
 * other threads and so on. */
#ifndef TESTS_SUPPORT_STRESS_H
#define TESTS_SUPPORT_STRESS_H

#include "jobs/jobs.h"
#include "support/support.h"
#include "system/system.h"

/* A job with its inputs, and the answer that one undisturbed thread gets. */
typedef struct trial {
    const job *job;
    work inputs;
    answer expected;
} trial;

/* Calls `attempt` for each job. The test fails at the end if any called complain(). */
void try_each_job(job_size size, void (*attempt)(const trial *));
/* The same for those whose names hold these words. */
void try_jobs_named(const char *words, job_size size, void (*attempt)(const trial *));
__attribute__((format(printf, 2, 3))) void complain(const trial *t, const char *format, ...);

/* Runs the job. It must give the expected answer, or else fail with the status `allowed` and a
 * message that holds `words`. Returns its status. Any thread may call this. */
spectral_status attempt_job(const trial *t, spectral_context *context, spectral_status allowed,
                            const char *words);
/* The same where nothing may fail. */
void expect_answer(const trial *t, spectral_context *context);

/* A context with the fixture's vector path and the default allocator. */
spectral_context *context_with_threads(int32_t threads);
spectral_context *context_with_allocator(int32_t threads, spectral_allocate_fn *allocate,
                                         spectral_deallocate_fn *deallocate, void *user);

/* An executor that uses no threads, and runs the tasks in reverse order. `most_tasks` is NULL, or
 * an int32_t that gets the greatest count. */
void execute_backwards(void *most_tasks, int32_t count, spectral_task_fn *task, void *argument);

/* Whether the environment sets SPECTRAL_TEST_THOROUGH, which asks for far longer runs. */
bool thorough(void);

/* The events of one run, such as its allocations, numbered from 1. Injecting a fault at each in
 * turn takes quadratic time. So in a long run, only the first event from each call stack gets
 * one. */
enum { MOST_STACKS = 4096 };
typedef struct events {
    int64_t count;
    int stacks;
    uint64_t hashes[MOST_STACKS];
    int64_t firsts[MOST_STACKS];
} events;

void events_add(events *seen);
/* The next event after `last` at which to inject a fault, or 0. In a run of up to `short_run`
 * events, every event gets one. */
int64_t events_next(const events *seen, int64_t last, int64_t short_run);

#endif
