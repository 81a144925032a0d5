/* macOS. This file also builds on Linux, where it is tested. */
#include <dlfcn.h>
#include <stdlib.h>

#include "system/system.h"

const bool system_ignores_case = true; /* as its file systems do by default */
const char system_library_variable[] = "DYLD_LIBRARY_PATH";

/* There are no transparent huge pages. */
void system_prefer_huge_pages(void *memory, int64_t size)
{
    (void)memory, (void)size;
}

void *system_open_library(const char *name, int version)
{
    char file[SYSTEM_PATH_SIZE];
    if (version < 0)
        (void)snprintf(file, sizeof file, "lib%s.dylib", name);
    else
        (void)snprintf(file, sizeof file, "lib%s.%d.dylib", name, version);
    return dlopen(file, RTLD_NOW);
}

const char *system_blas_threads_setting(void)
{
    return getenv("OPENBLAS_NUM_THREADS");
}
