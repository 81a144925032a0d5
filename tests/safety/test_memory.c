/* Every job, with allocations that fail and under limits. */
#include <stdio.h>
#include <unistd.h>

#include "support/stress.h"

/* An allocator that returns uninitialized memory at odd addresses, and fails one chosen call. */
typedef struct test_allocator {
    int64_t calls;
    int64_t refused_call;
    int64_t bytes;
    int64_t peak;
    events *seen; /* or NULL */
} test_allocator;

static void *allocate(void *user, int64_t bytes)
{
    test_allocator *counts = user;
    if (counts->seen)
        events_add(counts->seen);
    if (++counts->calls == counts->refused_call)
        return NULL;
    char *memory = malloc((size_t)bytes + 1);
    if (!memory)
        abort();
    counts->bytes += bytes;
    counts->peak = counts->bytes > counts->peak ? counts->bytes : counts->peak;
    return memset(memory + 1, counts->calls % 2 ? 0xFF : 0x5A, (size_t)bytes);
}

static void deallocate(void *user, void *memory, int64_t bytes)
{
    ((test_allocator *)user)->bytes -= bytes;
    free((char *)memory - 1);
}

static spectral_context *context_on(test_allocator *counts)
{
    return context_with_allocator(1, allocate, deallocate, counts);
}

/* All runs share the inputs and the context, which shows that those survive each failure. */
static void refuse_allocations(const trial *t, int64_t short_run)
{
    test_allocator counts = {0};
    spectral_context *context = context_on(&counts);
    int64_t idle_bytes = counts.bytes;
    events *seen = counts.seen = test_array(1, sizeof *seen);
    expect_answer(t, context);
    for (int64_t call = 0; (call = events_next(seen, call, short_run));) {
        counts = (test_allocator){.refused_call = call, .bytes = idle_bytes};
        if (!attempt_job(t, context, SPECTRAL_ERR_MEMORY, "refused"))
            complain(t, "the failure of allocation %ld went unseen", (long)call);
        if (counts.bytes != idle_bytes)
            complain(t, "a leak after allocation %ld failed", (long)call);
    }
    counts.refused_call = 0;
    expect_answer(t, context);
    spectral_context_free(context);
}

static void refuse_in_a_small_job(const trial *t)
{
    refuse_allocations(t, thorough() ? INT64_MAX : 300);
}

static void refuse_in_a_medium_job(const trial *t)
{
    refuse_allocations(t, 0);
}

TEST(each_allocation_of_each_job_may_fail)
{
    try_each_job(SMALL, refuse_in_a_small_job);
    if (thorough())
        try_each_job(MEDIUM, refuse_in_a_medium_job);
}

TEST(each_allocation_of_a_context_may_fail)
{
    spectral_context *context = NULL;
    for (int64_t call = 1; !context; call++) {
        test_allocator counts = {.refused_call = call};
        spectral_status status =
            spectral_context_create_with_allocator(allocate, deallocate, &counts, &context);
        assert_int_equal(status, context ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY);
        spectral_context_free(context);
        assert_int_equal(counts.bytes, 0);
    }
}

/* Under a limit, a job may choose an algorithm that needs less memory, and so round differently. */
static void run_within(const trial *t, int64_t limit)
{
    enum { ACCOUNT_BYTES = 256 }; /* the heap's own struct is not counted */
    test_allocator counts = {0};
    spectral_context *context = context_on(&counts);
    int64_t idle_bytes = counts.bytes;
    assert_ok(spectral_context_set_memory_limit(context, idle_bytes + limit));
    work run = job_run(t->job, &t->inputs, context);
    const char *message = spectral_context_error(context);
    if (run.status && (run.status != SPECTRAL_ERR_MEMORY || !strstr(message, " bytes")))
        complain(t, "within %ld bytes: %s", (long)limit, message);
    if (!run.status && answers_agreement(run.answer, t->expected, 1e-4) < 1)
        complain(t, "within %ld bytes, %.4f of the answer is the same", (long)limit,
                 answers_agreement(run.answer, t->expected, 1e-4));
    if (counts.peak > idle_bytes + limit + ACCOUNT_BYTES || counts.bytes != idle_bytes)
        complain(t, "%ld bytes within a limit of %ld", (long)counts.peak, (long)limit);
    free(run.answer.numbers);
    spectral_context_free(context);
}

static void tighten_the_limit(const trial *t)
{
    test_allocator counts = {0};
    spectral_context *context = context_on(&counts);
    int64_t idle_bytes = counts.bytes;
    expect_answer(t, context);
    spectral_context_free(context);
    for (int64_t limit = counts.peak - idle_bytes; limit > 64; limit = limit * 3 / 4)
        run_within(t, limit);
}

TEST(the_limit_holds_and_a_refusal_gives_the_bytes)
{
    try_each_job(thorough() ? MEDIUM : SMALL, tighten_the_limit);
}

/* Each matrix is a little over half a huge page. A sanitizer's shadow adds an eighth. */
TEST(the_default_allocator_takes_no_more_than_is_counted)
{
    enum { ROWS = 135000, COUNT = 40 };
    const double *values = test_array(ROWS, sizeof *values);
    for (int limited = 0; limited < 2; limited++) {
        spectral_context *context = context_with_threads(1);
        if (limited)
            assert_ok(spectral_context_set_memory_limit(context, 50000000));
        double before = resident_bytes();
        for (int i = 0; i < COUNT; i++) {
            spectral_matrix *matrix = NULL;
            assert_ok(spectral_matrix_create(context, ROWS, 1, SPECTRAL_FLOAT64, values, &matrix));
            keep(matrix, spectral_matrix_free);
        }
        assert_at_most(resident_bytes() - before,
                       1.4 * (double)spectral_context_peak_memory(context));
        spectral_context_free(context);
    }
}

/* The context goes first, and then the handles in each of several orders. */
static void free_in_any_order(const trial *t)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        test_allocator counts = {0};
        spectral_context *context = context_on(&counts);
        work w = job_prepare(t->job, SMALL, context);
        spectral_context_free(context);
        w.ctx = context = context_on(&counts);
        work_run(&w, t->job->steps);
        spectral_context_free(context);
        work_close(&w, seed);
        if (w.status || counts.bytes != 0)
            complain(t, "status %d, and %ld bytes are left", w.status, (long)counts.bytes);
    }
}

TEST(handles_are_freed_in_any_order)
{
    try_each_job(SMALL, free_in_any_order);
}

SUITE(CASE(each_allocation_of_each_job_may_fail), CASE(each_allocation_of_a_context_may_fail),
      CASE(the_limit_holds_and_a_refusal_gives_the_bytes),
      CASE(the_default_allocator_takes_no_more_than_is_counted),
      CASE(handles_are_freed_in_any_order))
