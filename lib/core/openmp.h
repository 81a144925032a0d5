/* The library's use of OpenMP, with guards against forks, thread limits and busy CPUs. */
#ifndef CORE_OPENMP_H
#define CORE_OPENMP_H

#include <stdbool.h>

/* Takes work from `job` until none is left, and says whether it got any. */
typedef bool team_task(void *job, int worker);

/* Runs `task` on at most `threads` threads, of which worker 0 is the calling one. `nanos` is the
 * work's rough time. */
void openmp_run(int threads, double nanos, team_task *task, void *job);

#endif
