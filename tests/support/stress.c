#include "support/stress.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unwind.h>

static atomic_int complaints;

void complain(const trial *t, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (complaints++ < 40)
        (void)fprintf(stderr, "%s: %s\n", t->job->name, text);
}

spectral_context *context_with_threads(int32_t threads)
{
    return context_with_allocator(threads, NULL, NULL, NULL);
}

spectral_context *context_with_allocator(int32_t threads, spectral_allocate_fn *allocate,
                                         spectral_deallocate_fn *deallocate, void *user)
{
    spectral_context *context = NULL;
    if (spectral_context_create_with_allocator(allocate, deallocate, user, &context) ||
        spectral_context_set_threads(context, threads) ||
        spectral_context_set_vector_path(context, spectral_context_vector_path(ctx)))
        abort();
    return context;
}

void execute_backwards(void *most_tasks, int32_t count, spectral_task_fn *task, void *argument)
{
    int32_t *most = most_tasks;
    if (most && count > *most)
        *most = count;
    while (count-- > 0)
        task(argument, count);
}

void try_each_job(job_size size, void (*attempt)(const trial *))
{
    try_jobs_named("", size, attempt);
}

void try_jobs_named(const char *words, job_size size, void (*attempt)(const trial *))
{
    complaints = 0;
    assert_ok(spectral_context_set_threads(ctx, 1));
    for (const job *j = jobs; j->name; j++) {
        if (!job_is_chosen(j) || !strstr(j->name, words))
            continue;
        trial t = {.job = j, .inputs = job_prepare(j, size, ctx)};
        work first = t.inputs.status ? (work){0} : job_run(j, &t.inputs, ctx);
        t.expected = first.answer;
        if (first.status || t.expected.count == 0)
            complain(&t, "no answer: %s", spectral_context_error(ctx));
        else
            attempt(&t);
        free(t.expected.numbers);
        work_close(&t.inputs, (uint64_t)(j - jobs));
    }
    assert_int_equal(complaints, 0);
}

spectral_status attempt_job(const trial *t, spectral_context *context, spectral_status allowed,
                            const char *words)
{
    work run = job_run(t->job, &t->inputs, context);
    const char *message = spectral_context_error(context);
    if (run.status && (run.status != allowed || !strstr(message, words)))
        complain(t, "%s: %s: %s", run.call, spectral_status_text(run.status), message);
    if (!run.status && !answers_equal(run.answer, t->expected))
        complain(t, "another answer on %d threads: %.4f of it is the same",
                 spectral_context_threads(context), answers_agreement(run.answer, t->expected, 0));
    free(run.answer.numbers);
    return run.status;
}

void expect_answer(const trial *t, spectral_context *context)
{
    attempt_job(t, context, SPECTRAL_OK, "");
}

bool thorough(void)
{
    return getenv("SPECTRAL_TEST_THOROUGH");
}

static _Unwind_Reason_Code hash_caller(struct _Unwind_Context *frame, void *result)
{
    uint64_t *hash = result;
    *hash = (*hash ^ _Unwind_GetIP(frame)) * 0x9E3779B97F4A7C15U;
    return _URC_NO_REASON;
}

void events_add(events *seen)
{
    uint64_t hash = 0;
    _Unwind_Backtrace(hash_caller, &hash);
    seen->count++;
    for (int i = 0; i < seen->stacks; i++)
        if (seen->hashes[i] == hash)
            return;
    assert_true(seen->stacks < MOST_STACKS);
    seen->hashes[seen->stacks] = hash;
    seen->firsts[seen->stacks++] = seen->count;
}

int64_t events_next(const events *seen, int64_t last, int64_t short_run)
{
    if (seen->count <= short_run)
        return last < seen->count ? last + 1 : 0;
    for (int i = 0; i < seen->stacks; i++)
        if (seen->firsts[i] > last)
            return seen->firsts[i];
    return 0;
}
