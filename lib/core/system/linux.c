/* Linux, with glibc or musl. */
#include "core/platform.h"
#include "core/system/linux_cgroup.h"
#include "core/system/posix.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, PAGE = 1 << 16 };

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

/* Rounds up to whole huge pages if the last one is over a quarter full, since its small pages would
 * then cost more to fault in. */
int64_t platform_padded_size(int64_t bytes)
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

/* glibc has gettid() only from 2.30. */
int64_t system_thread_id(void)
{
    return syscall(SYS_gettid);
}

bool system_knows_thread(int64_t id)
{
    cpu_set_t unused;
    return !sched_getaffinity((pid_t)id, sizeof unused, &unused);
}

int system_sync(int file)
{
    return fsync(file);
}

const char *system_error_text(int number, locale_t locale)
{
    return strerror_l(number, locale);
}
