/* macOS. This file also builds on Linux, where it is tested. */
#include "core/platform.h"
#include "core/system/posix.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A process cannot be bound to some of the CPUs. */
int platform_cpus(int known)
{
    return known ? known : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

int64_t platform_memory(void)
{
    int64_t bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return bytes > 0 ? bytes : INT64_MAX;
}

/* There are no transparent huge pages. */
int64_t platform_padded_size(int64_t bytes)
{
    return bytes;
}

void *platform_map(int64_t bytes)
{
    void *memory = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void platform_unmap(void *memory, int64_t bytes)
{
    munmap(memory, (size_t)bytes);
}

/* A thread counts as gone once it is joined. */
int64_t system_thread_id(void)
{
    return 0;
}

bool system_knows_thread(int64_t id)
{
    (void)id;
    return false;
}

/* fsync() leaves the bytes in the drive's cache, but it is all that some file systems have. */
int system_sync(int file)
{
#ifdef F_FULLFSYNC
    if (!fcntl(file, F_FULLFSYNC))
        return 0;
#endif
    return fsync(file);
}

/* There is no strerror_l(), and the texts are not translated. */
const char *system_error_text(int number, locale_t locale)
{
    (void)locale;
    return strerror(number);
}
