/* Every job gives one answer, bit for bit, whichever threads run it. */
#include <pthread.h>
#include <semaphore.h>

#include "support/stress.h"

enum { POOL_SIZE = 4, SHARERS = 8, SMALL_STACK = 256 << 10 };

/* A host's pool. Its threads share no lock, so ThreadSanitizer sees no order among their tasks. */
static struct pool {
    struct member {
        pthread_t thread;
        sem_t start;
        sem_t done;
    } members[POOL_SIZE];
    spectral_task_fn *task;
    void *job;
    int32_t most_tasks;
} pool;

static void *serve(void *argument)
{
    struct member *self = argument;
    while (!sem_wait(&self->start) && pool.task) {
        pool.task(pool.job, (int32_t)(self - pool.members));
        sem_post(&self->done);
    }
    return NULL;
}

static void execute(void *user, int32_t count, spectral_task_fn *task, void *argument)
{
    (void)user;
    assert_in_range(count, 1, POOL_SIZE);
    pool.task = task;
    pool.job = argument;
    pool.most_tasks = count > pool.most_tasks ? count : pool.most_tasks;
    for (int32_t i = 0; i < count; i++)
        sem_post(&pool.members[i].start);
    for (int32_t i = 0; i < count; i++)
        sem_wait(&pool.members[i].done);
}

static int32_t never(void *user)
{
    (void)user;
    return 0;
}

static _Thread_local bool is_caller;

static void *allocate(void *t, int64_t bytes)
{
    if (!is_caller)
        complain(t, "another thread allocated");
    return malloc((size_t)bytes);
}

static void deallocate(void *t, void *memory, int64_t bytes)
{
    if (!is_caller)
        complain(t, "another thread freed %ld bytes", (long)bytes);
    free(memory);
}

static void run_on(const trial *t, int32_t threads, spectral_executor_fn *executor)
{
    is_caller = true;
    spectral_context *context =
        executor == execute ? context_with_allocator(threads, allocate, deallocate, (void *)t)
                            : context_with_threads(threads);
    spectral_context_set_executor(context, executor, NULL);
    spectral_context_set_cancel(context, never, NULL);
    leap_clock(executor != NULL);
    expect_answer(t, context);
    leap_clock(false);
    spectral_context_free(context);
}

static void vary_the_threads(const trial *t)
{
    run_on(t, 3, NULL);
    run_on(t, POOL_SIZE, execute);
    run_on(t, 64, execute_backwards);
}

TEST(no_count_of_threads_and_no_executor_changes_an_answer)
{
    for (struct member *m = pool.members; m < pool.members + POOL_SIZE; m++)
        assert_false(sem_init(&m->start, 0, 0) || sem_init(&m->done, 0, 0) ||
                     pthread_create(&m->thread, NULL, serve, m));
    try_each_job(MEDIUM, vary_the_threads);
    pool.task = NULL;
    for (struct member *m = pool.members; m < pool.members + POOL_SIZE; m++)
        assert_false(sem_post(&m->start) || pthread_join(m->thread, NULL));
    assert_true(pool.most_tasks == POOL_SIZE || getenv("SPECTRAL_TEST_JOB"));
}

static void *run_alone(void *t)
{
    run_on(t, 2, NULL);
    return NULL;
}

static void share_the_inputs(const trial *t)
{
    pthread_t threads[SHARERS];
    for (int i = 0; i < SHARERS; i++)
        assert_false(pthread_create(&threads[i], NULL, run_alone, (void *)t));
    for (int i = 0; i < SHARERS; i++)
        assert_false(pthread_join(threads[i], NULL));
}

TEST(eight_threads_share_finished_handles)
{
    try_each_job(thorough() ? MEDIUM : SMALL, share_the_inputs);
}

static void *release(void *thing)
{
    ((held *)thing)->release(((held *)thing)->handle);
    return NULL;
}

/* The fixture's count of bytes is for one thread, so leaks are left to the sanitizers. */
static void free_on_other_threads(const trial *t)
{
    pthread_t threads[MOST_HELD];
    spectral_context *context = context_with_threads(1);
    work w = job_prepare(t->job, SMALL, context);
    work_run(&w, t->job->steps);
    assert_int_equal(w.status, SPECTRAL_OK);
    for (int i = 0; i < w.held_count; i++)
        assert_false(pthread_create(&threads[i], NULL, release, &w.held[i]));
    spectral_context_free(context);
    for (int i = 0; i < w.held_count; i++)
        assert_false(pthread_join(threads[i], NULL));
    free(w.answer.numbers);
}

TEST(handles_are_freed_on_many_threads_at_once)
{
    try_each_job(SMALL, free_on_other_threads);
}

static void use_a_small_stack(const trial *t)
{
    pthread_t thread;
    pthread_attr_t small;
    assert_false(pthread_attr_init(&small) || pthread_attr_setstacksize(&small, SMALL_STACK) ||
                 pthread_create(&thread, &small, run_alone, (void *)t) ||
                 pthread_join(thread, NULL) || pthread_attr_destroy(&small));
}

TEST(a_small_stack_is_enough)
{
    try_each_job(thorough() ? MEDIUM : SMALL, use_a_small_stack);
}

SUITE(CASE(no_count_of_threads_and_no_executor_changes_an_answer),
      CASE(eight_threads_share_finished_handles), CASE(handles_are_freed_on_many_threads_at_once),
      CASE(a_small_stack_is_enough))
