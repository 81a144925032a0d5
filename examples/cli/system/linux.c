/* Linux, with glibc or musl. */
#include <dlfcn.h>
#include <sys/mman.h>

#include "system/system.h"

const bool system_ignores_case = false;
const char system_library_variable[] = "LD_LIBRARY_PATH";

void system_prefer_huge_pages(void *memory, int64_t size)
{
    enum { HUGE_PAGE = 2 << 20 };
    int64_t lead = (int64_t)(-(uintptr_t)memory % HUGE_PAGE);
    if (size >= lead + HUGE_PAGE)
        madvise((char *)memory + lead, (size_t)(size - lead) / HUGE_PAGE * HUGE_PAGE,
                MADV_HUGEPAGE);
}

void *system_open_library(const char *name, int version)
{
    char file[SYSTEM_PATH_SIZE];
    if (version < 0)
        (void)snprintf(file, sizeof file, "lib%s.so", name);
    else
        (void)snprintf(file, sizeof file, "lib%s.so.%d", name, version);
    return dlopen(file, RTLD_NOW);
}
