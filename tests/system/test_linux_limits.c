/* The default limits, under made-up files of /proc and /sys. The library reads them once, so each
 * test asks a new process, before this one has made a context. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/folder.h"

enum { MEBIBYTE = 1 << 20, CONTEXT_BYTES = 1 << 16 };

static bool redirecting;

/* Takes the place of the C library's. While it redirects, absolute paths start in this folder. */
int redirected_open(const char *path, int flags, mode_t mode) __asm__("open");
int redirected_open(const char *path, int flags, mode_t mode)
{
    return openat(AT_FDCWD, path + (redirecting && *path == '/'), flags, mode);
}

static void write_file(const char *path, const char *text)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *folder = strndup(path, (size_t)(slash - path));
        (void)mkdir(folder, 0700);
        free(folder);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

typedef struct defaults {
    int64_t threads, bytes;
} defaults;

static defaults defaults_of_a_new_process(void)
{
    defaults found = {0};
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        redirecting = true;
        spectral_context *own = NULL;
        if (!spectral_context_create(&own))
            found =
                (defaults){spectral_context_threads(own), spectral_context_memory_available(own)};
        _exit(write(ends[1], &found, sizeof found) < 0);
    }
    close(ends[1]);
    assert_int_equal(read(ends[0], &found, sizeof found), sizeof found);
    close(ends[0]);
    assert_int_equal(waitpid(child, NULL, 0), child);
    return found;
}

static void expect_limits(int64_t threads, int64_t mebibytes)
{
    defaults found = defaults_of_a_new_process();
    assert_int_equal(found.threads, threads);
    assert_in_range(found.bytes, mebibytes * MEBIBYTE - CONTEXT_BYTES, mebibytes * MEBIBYTE);
}

TEST(a_slurm_job_limits_its_tasks_in_version_1)
{
    enter_empty_folder();
    write_file("proc/self/cgroup", "9:cpuset:/other\n"
                                   "5:memory:/slurm/job_7/step_0/task_0\n"
                                   "3:cpu,cpuacct:/slurm/job_7/step_0\n"
                                   "0::/\n");
    write_file("proc/self/mountinfo",
               "36 27 0:32 / /cg rw - tmpfs tmpfs rw,mode=755\n"
               "37 36 0:33 / /cg/cpu,cpuacct rw shared:8 - cgroup cgroup rw,cpu,cpuacct\n"
               "40 36 0:36 / /cg/memory rw shared:9 - cgroup cgroup rw,memory\n");
    write_file("cg/memory/memory.limit_in_bytes", "9223372036854771712\n");
    write_file("cg/memory/slurm/job_7/memory.limit_in_bytes", "67108864\n");
    write_file("cg/memory/slurm/job_7/step_0/memory.limit_in_bytes", "134217728\n");
    write_file("cg/memory/slurm/job_8/memory.limit_in_bytes", "1048576\n");
    write_file("cg/cpu,cpuacct/slurm/job_7/cpu.cfs_quota_us", "50000\n");
    write_file("cg/cpu,cpuacct/slurm/job_7/cpu.cfs_period_us", "100000\n");
    write_file("cg/cpu,cpuacct/slurm/job_7/step_0/cpu.cfs_quota_us", "-1\n");
    write_file("cg/cpu,cpuacct/slurm/job_7/step_0/cpu.cfs_period_us", "100000\n");
    expect_limits(1, 64);
}

TEST(a_slurm_job_limits_its_tasks_in_version_2)
{
    enter_empty_folder();
    write_file("proc/self/cgroup", "0::/job_7/step_0\n");
    write_file("proc/self/mountinfo", "46 36 0:42 / /all\\040groups rw - cgroup2 cgroup2 rw\n");
    write_file("all groups/job_7/memory.max", "33554432\n");
    write_file("all groups/job_7/cpu.max", "100000 100000\n");
    write_file("all groups/job_7/step_0/memory.max", "max\n");
    write_file("all groups/job_7/step_0/cpu.max", "max 100000\n");
    expect_limits(1, 32);
}

TEST(a_container_has_the_limit_of_a_group_that_it_cannot_see)
{
    enter_empty_folder();
    int64_t threads = defaults_of_a_new_process().threads;
    write_file("proc/self/cgroup", "5:memory:/pod/box\n");
    write_file("proc/self/mountinfo", "40 36 0:36 /pod/box /own ro - cgroup cgroup rw,memory\n"
                                      "41 36 0:36 /pod/bo /other ro - cgroup cgroup rw,memory\n");
    write_file("own/memory.limit_in_bytes", "134217728\n");
    write_file("other/memory.limit_in_bytes", "1048576\n");
    expect_limits(threads, 128);
    write_file("own/memory.stat", "cache 4096\nhierarchical_memory_limit 16777216\nswap 0\n");
    expect_limits(threads, 16);
}

TEST(handles_use_up_the_available_memory)
{
    assert_ok(spectral_context_set_memory_limit(ctx, MEBIBYTE));
    int64_t before = spectral_context_memory_available(ctx);
    assert_in_range(before, MEBIBYTE - CONTEXT_BYTES, MEBIBYTE);
    dense_matrix(1000, 10, test_array(10000, sizeof(double)));
    assert_in_range(before - spectral_context_memory_available(ctx), 80000, 82000);
    assert_ok(spectral_context_set_memory_limit(ctx, 1));
    assert_int_equal(spectral_context_memory_available(ctx), 0);
}

#define CASE_WITHOUT_CONTEXT(name) cmocka_unit_test_teardown(name, close_fixture)

SUITE(CASE_WITHOUT_CONTEXT(a_slurm_job_limits_its_tasks_in_version_1),
      CASE_WITHOUT_CONTEXT(a_slurm_job_limits_its_tasks_in_version_2),
      CASE_WITHOUT_CONTEXT(a_container_has_the_limit_of_a_group_that_it_cannot_see),
      CASE(handles_use_up_the_available_memory))
