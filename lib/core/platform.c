#include "core/platform.h"

#include "core/cgroup.h"

#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, PAGE = 1 << 16 };

static pid_t loading_process;
static locale_t c_locale;

/* Early, since in a static link the host's own constructors may call the library. */
__attribute__((constructor(101))) static void on_load(void)
{
    loading_process = getpid();
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

spectral_vector_path platform_vector_path(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return SPECTRAL_VECTOR_PORTABLE;
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512cd"))
        return SPECTRAL_VECTOR_AVX2;
    return SPECTRAL_VECTOR_AVX512;
#else
    return SPECTRAL_VECTOR_PORTABLE;
#endif
}

static pthread_once_t limits_once = PTHREAD_ONCE_INIT;
static cgroup_limits limits;

static void read_limits(void)
{
    limits = cgroup_read_limits();
    int64_t machine = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (machine > 0 && machine < limits.bytes)
        limits.bytes = machine;
}

int platform_cpus(int known)
{
    cpu_set_t allowed;
    int64_t cpus = known;
    if (!known)
        cpus = sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN)
                                                              : CPU_COUNT(&allowed);
    pthread_once(&limits_once, read_limits);
    return (int)(cpus < limits.cpus ? cpus : limits.cpus);
}

int64_t platform_memory(void)
{
    pthread_once(&limits_once, read_limits);
    return limits.bytes;
}

typedef struct trial_thread {
    pthread_t thread;
    pthread_mutex_t *gate;
    pid_t task;
} trial_thread;

static void *wait_at_gate(void *argument)
{
    trial_thread *self = argument;
    self->task = (pid_t)syscall(SYS_gettid); /* glibc has gettid() only from 2.30 */
    pthread_mutex_lock(self->gate);
    pthread_mutex_unlock(self->gate);
    return NULL;
}

/* A thread that was joined counts against the limits for as long as the kernel knows its id. */
static void await_removal(pid_t task, double deadline)
{
    cpu_set_t unused;
    while (!sched_getaffinity(task, sizeof unused, &unused) && platform_seconds() < deadline)
        sched_yield();
}

int platform_spare_threads(int count)
{
    trial_thread trials[1024];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    int started = 0;
    pthread_mutex_lock(&gate);
    for (; started < count; started++) {
        trials[started].gate = &gate;
        if (pthread_create(&trials[started].thread, NULL, wait_at_gate, &trials[started]))
            break;
    }
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++)
        pthread_join(trials[i].thread, NULL);
    double deadline = platform_seconds() + 0.01;
    for (int i = 0; i < started; i++)
        await_removal(trials[i].task, deadline);
    return started;
}

bool platform_forked(void)
{
    return getpid() != loading_process;
}

double platform_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A tail of a quarter of a huge page already costs more in small faults than a whole one. */
int64_t platform_quickest_size(int64_t bytes)
{
    int64_t tail = bytes % HUGE_PAGE;
    return tail > HUGE_PAGE / 4 ? bytes + HUGE_PAGE - tail : bytes;
}

static size_t mapped_size(int64_t bytes)
{
    return ((size_t)bytes + PAGE - 1) / PAGE * PAGE;
}

void *platform_map(int64_t bytes)
{
    size_t size = mapped_size(bytes);
    char *wide =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (wide == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)wide % HUGE_PAGE;
    if (before)
        munmap(wide, before);
    munmap(wide + before + size, HUGE_PAGE - before);
    madvise(wide + before, size, MADV_HUGEPAGE);
    return wide + before;
}

void platform_unmap(void *memory, int64_t bytes)
{
    munmap(memory, mapped_size(bytes));
}

void platform_format(char *text, size_t size, const char *format, va_list arguments)
{
    locale_t host = uselocale(c_locale);
    (void)vsnprintf(text, size, format, arguments);
    uselocale(host);
}

double platform_parse_real(const char *text, char **end)
{
    return strtod_l(text, end, c_locale);
}

const char *platform_error_text(int number)
{
    return strerror_l(number, c_locale);
}
