#include "core/openmp.h"

#include "core/context.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "core/platform.h"

#ifdef _OPENMP
#include <omp.h>

/* A parallel region waits for every thread of the team, and waiting threads spin for milliseconds.
 * So if one thread shares its CPU, each loop loses a time slice. After such a stall we back off:
 * short loops stay on the calling thread for a multiple of the time lost, and the multiple doubles
 * while stalls go on. */
static const double LEAST_STALL = 1e-3;
static const double MOST_STALL = 10e-3;
static const double MOST_BACKOFF = 32;
static const double BACKOFF_DECAY = 0.9;
static const double SHORT_LOOP_NANOS = 20e6;

/* OpenMP keeps one team for each calling thread. This is our record of that team. */
static _Thread_local struct {
    int asked;
    int granted;
    double backoff;
    double stalled_at;
    double pause; /* the seconds after stalled_at in which short loops run serially */
} team;

int parallel_default_threads(void)
{
    /* OpenMP may have bound this thread to one CPU, and then it alone knows the rest. */
    int cpus = platform_cpus(omp_get_proc_bind() == omp_proc_bind_false ? 0 : omp_get_num_procs());
    int asked = omp_get_max_threads();
    return CLAMP(MIN(cpus, asked), 1, MOST_THREADS);
}

/* OpenMP ends the process if it cannot create a thread, so first test how many the system grants.
 * Close to the limit, take only half of those, and leave the rest to the host. */
static int team_size(int threads)
{
    if (threads > team.asked) {
        int known = MAX(team.granted, 1);
        int spare = platform_spare_threads(threads - known);
        team.granted = known + spare == threads ? threads : known + spare / 2;
        team.asked = threads;
    }
    return MIN(threads, team.granted);
}

static bool must_run_serially(double nanos)
{
    double since = platform_seconds() - team.stalled_at;
    /* libgomp's threads do not survive a fork, and it would wait for them for ever. */
    return (nanos < SHORT_LOOP_NANOS && since >= 0 && since < team.pause) ||
           omp_get_active_level() >= omp_get_max_active_levels() || platform_forked();
}

static void update_backoff(double lost, double now)
{
    if (lost < LEAST_STALL) {
        team.backoff *= BACKOFF_DECAY;
        return;
    }
    team.stalled_at = now;
    team.pause = team.backoff * MIN(lost, MOST_STALL);
    team.backoff = CLAMP(2 * team.backoff, 2, MOST_BACKOFF);
}

void openmp_run(int threads, double nanos, team_task *task, void *job)
{
    threads = must_run_serially(nanos) ? 1 : team_size(threads);
    if (threads == 1) {
        task(job, 0);
        return;
    }
    double start = platform_seconds();
    double work_start = 0;
    double work_end = 0;
#pragma omp parallel num_threads(threads) reduction(max : work_end)
    {
        int worker = omp_get_thread_num();
        if (worker == 0)
            work_start = platform_seconds();
        work_end = task(job, worker) || worker == 0 ? platform_seconds() : 0;
    }
    double end = platform_seconds();
    update_backoff((end - start) - (work_end - work_start), end);
}

/* OpenBLAS's OpenMP build waits for ever for threads that it planned on and did not get. OpenMP
 * keeps this count for each thread, so no other thread sees it change. */
int parallel_enter_blas(void)
{
    int hosts_count = omp_get_max_threads();
    if (!platform_forked() && !omp_get_dynamic() && omp_get_thread_limit() >= hosts_count)
        return 0;
    omp_set_num_threads(1);
    return hosts_count;
}

void parallel_leave_blas(const int *guard)
{
    if (*guard)
        omp_set_num_threads(*guard);
}
#else
int parallel_default_threads(void)
{
    int cpus = platform_cpus(0);
    return CLAMP(cpus, 1, MOST_THREADS);
}

void openmp_run(int threads, double nanos, team_task *task, void *job)
{
    (void)threads, (void)nanos;
    task(job, 0);
}

int parallel_enter_blas(void)
{
    return 0;
}

void parallel_leave_blas(const int *guard)
{
    (void)guard;
}
#endif
