/* What a host process may do around the library: fork, use OpenMP itself, count its threads, set a
 * locale. */
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <unistd.h>
#ifndef _WIN32
#include <sys/wait.h>
#endif

#include "support/stress.h"

TEST(small_jobs_start_no_thread)
{
    enum { ROWS = 357 };
    const spectral_matrix *points = dense_matrix(ROWS, 2, make_moons(ROWS, 0.05));
    assert_ok(spectral_context_set_threads(ctx, 8));
    int before = threads_in_process();
    for (int round = 0; round < (thorough() ? 1000 : 50); round++) {
        spectral_clustering *clustering = NULL;
        assert_ok(
            spectral_cluster_points(ctx, points, round % 2 ? 2 : SPECTRAL_AUTO, NULL, &clustering));
        spectral_clustering_free(clustering);
    }
    assert_int_equal(threads_in_process(), before);
}

static int threads_at_start;

static void count_threads(const trial *t)
{
    enum { LIMIT = 3 };
    spectral_context *context = context_with_threads(LIMIT);
    expect_answer(t, context);
    spectral_context_free(context);
    if (threads_in_process() > threads_at_start + LIMIT - 1)
        complain(t, "%d threads were started", threads_in_process() - threads_at_start);
}

/* OpenMP keeps the threads that it started, so they can be counted afterwards. */
TEST(the_limit_on_threads_holds)
{
    threads_at_start = threads_in_process();
    spectral_matrix *points = NULL;
    spectral_clustering *clustering = NULL;
    assert_ok(spectral_context_set_threads(ctx, 1));
    assert_ok(spectral_generate_points(ctx, SPECTRAL_SHAPE_MOONS, 20000, 2, 2, NULL, &points));
    assert_ok(
        spectral_cluster_points(ctx, keep(points, spectral_matrix_free), 2, NULL, &clustering));
    spectral_clustering_free(clustering);
    assert_int_equal(threads_in_process(), threads_at_start);
    try_each_job(MEDIUM, count_threads);
}

#ifdef __GLIBC__
/* No system has room for a stack of 2⁶⁰ bytes. */
static void *run_where_no_thread_starts(void *t)
{
    pthread_attr_t usual;
    pthread_attr_t impossible;
    if (pthread_getattr_default_np(&usual) || pthread_attr_init(&impossible) ||
        pthread_attr_setstacksize(&impossible, (size_t)1 << 60) ||
        pthread_setattr_default_np(&impossible))
        abort();
    spectral_context *context = context_with_threads(3);
    expect_answer(t, context);
    spectral_context_free(context);
    if (pthread_setattr_default_np(&usual) || pthread_attr_destroy(&usual) ||
        pthread_attr_destroy(&impossible))
        abort();
    return NULL;
}

/* On a new thread, for which OpenMP has no team yet. */
static void refuse_threads(const trial *t)
{
    pthread_t caller;
    assert_false(pthread_create(&caller, NULL, run_where_no_thread_starts, (void *)t) ||
                 pthread_join(caller, NULL));
}
#endif

TEST(a_system_that_refuses_threads_ends_nothing)
{
#ifdef __GLIBC__
    try_jobs_named("cluster plane", MEDIUM, refuse_threads);
#else
    skip(); /* no other C library takes such a default */
#endif
}

#ifndef _WIN32
/* The parent's OpenMP has threads by now, which the child has not. */
static void run_in_a_child_on(const trial *t, spectral_executor_fn *executor)
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        alarm(120);
        int32_t most_tasks = 0;
        spectral_context *context = context_with_threads(3);
        spectral_context_set_executor(context, executor, &most_tasks);
        work run = job_run(t->job, &t->inputs, context);
        _exit(run.status || (executor && most_tasks != 3) ||
              answers_agreement(run.answer, t->expected, 1e-9) < 1);
    }
    int outcome = 0;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    if (outcome)
        complain(t, WIFSIGNALED(outcome) ? "the child hung or died" : "the child erred");
}

static void run_in_a_child(const trial *t)
{
    run_in_a_child_on(t, NULL);
}

static void share_out_in_a_child(const trial *t)
{
    run_in_a_child_on(t, execute_backwards);
}
#endif

TEST(a_forked_child_gets_the_same_answers)
{
#ifndef _WIN32
    try_each_job(MEDIUM, run_in_a_child);
    try_jobs_named("cluster plane", MEDIUM, share_out_in_a_child);
#else
    skip();
#endif
}

#ifdef _OPENMP
static void run_in_a_region(const trial *t)
{
#pragma omp parallel num_threads(2)
    {
        spectral_context *context = context_with_threads(3);
        work run = job_run(t->job, &t->inputs, context);
        if (run.status || answers_agreement(run.answer, t->expected, 1e-9) < 1)
            complain(t, "another answer: %s", spectral_context_error(context));
        free(run.answer.numbers);
        spectral_context_free(context);
    }
}
#endif

TEST(calls_work_inside_the_hosts_openmp_region)
{
#ifdef _OPENMP
    try_each_job(MEDIUM, run_in_a_region);
#else
    skip();
#endif
}

static void leave_the_settings(const trial *t)
{
    expect_answer(t, ctx);
    volatile double tiny = 0x1p-1022;
    if (fegetround() != FE_TONEAREST || tiny / 4 == 0 || *localeconv()->decimal_point != ',')
        complain(t, "a setting of the thread was changed");
}

TEST(a_decimal_comma_changes_nothing)
{
    if (!use_decimal_comma())
        skip();
    assert_string_equal(localeconv()->decimal_point, ",");

    assert_ok(spectral_options_parse(ctx, options, "sigma", "0.25"));
    assert_fails(spectral_options_parse(ctx, options, "sigma", "0,25"), SPECTRAL_ERR_ARGUMENT, "");
    assert_fails(spectral_options_set_real(ctx, options, SPECTRAL_OPT_RECALL, 1.5),
                 SPECTRAL_ERR_ARGUMENT, "1.5");
    assert_fails(spectral_options_parse(ctx, options, "sigma", "1.5,2"), SPECTRAL_ERR_ARGUMENT,
                 "1.5,2");
    spectral_bytes *bytes = NULL;
    assert_fails(spectral_bytes_read(ctx, "none", &bytes), SPECTRAL_ERR_IO, "No such file");
    spectral_graph *graph = NULL;
    assert_ok(
        spectral_graph_from_points(ctx, dense_matrix(20, 2, make_moons(20, 0.1)), options, &graph));
    spectral_graph_free(graph);
    assert_string_equal(noted("sigma"), "0.25");
    try_each_job(SMALL, leave_the_settings);
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_non_null(setlocale(LC_ALL, "C"));
}

/* In this order: the first two need a process in which no thread was started yet. */
SUITE(CASE(small_jobs_start_no_thread), CASE(the_limit_on_threads_holds),
      CASE(a_system_that_refuses_threads_ends_nothing), CASE(a_forked_child_gets_the_same_answers),
      CASE(calls_work_inside_the_hosts_openmp_region), CASE(a_decimal_comma_changes_nothing))
