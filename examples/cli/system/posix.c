/* What Linux and macOS share. */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system/system.h"

#ifndef MAP_POPULATE
#define MAP_POPULATE 0
#endif

const char system_folder_separators[] = "/";

void system_start(void)
{
}

bool system_is_terminal(int descriptor)
{
    return isatty(descriptor);
}

/* macOS refuses more than INT_MAX bytes at once. */
int64_t system_write(int descriptor, const void *bytes, int64_t size)
{
    return write(descriptor, bytes, (size_t)(size < INT_MAX ? size : INT_MAX));
}

void system_catch_stops(void (*handler)(int number))
{
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof stops / sizeof *stops; i++) {
        struct sigaction action;
        if (!sigaction(stops[i], NULL, &action) && action.sa_handler != SIG_IGN)
            sigaction(stops[i], &(struct sigaction){.sa_handler = handler}, NULL);
    }
    /* A limit on file size then fails the write, instead of killing in the midst of it. */
    (void)signal(SIGXFSZ, SIG_IGN);
}

void system_end_by_stop(int number)
{
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

void system_survive_closed_pipes(void)
{
    (void)signal(SIGPIPE, SIG_IGN);
}

path_kind system_path_kind(const char *path)
{
    struct stat facts;
    if (stat(path, &facts))
        return PATH_UNREACHABLE;
    return S_ISREG(facts.st_mode) ? PATH_FILE : S_ISDIR(facts.st_mode) ? PATH_FOLDER : PATH_DEVICE;
}

bool system_same_file(const char *path, const char *other)
{
    struct stat mine;
    struct stat theirs;
    if (stat(path, &mine) || (other ? stat(other, &theirs) : fstat(STDIN_FILENO, &theirs)))
        return false;
    return mine.st_dev == theirs.st_dev && mine.st_ino == theirs.st_ino;
}

bool system_may_write(const char *path)
{
    return !access(path, W_OK);
}

bool system_real_path(const char *path, char real[SYSTEM_PATH_SIZE])
{
    _Static_assert(SYSTEM_PATH_SIZE >= PATH_MAX, "realpath() may write PATH_MAX bytes");
    return realpath(path, real);
}

bool system_link(const char *path, const char *new_path)
{
    return !link(path, new_path);
}

bool system_rename(const char *path, const char *new_path)
{
    return !rename(path, new_path);
}

int system_open(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool system_is_whole_file(int descriptor)
{
    struct stat facts;
    return !fstat(descriptor, &facts) && S_ISREG(facts.st_mode) && !lseek(descriptor, 0, SEEK_CUR);
}

FILE *system_temporary_file(void)
{
    return tmpfile();
}

const char *system_map(int descriptor, int64_t size)
{
    const char *bytes = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

/* The file lies over zeroed pages that reach past its end, and these give the closing NUL. */
const char *system_map_text(int descriptor, int64_t size, bool all_at_once)
{
    char *bytes = mmap(NULL, (size_t)size + 1, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (bytes == MAP_FAILED)
        return NULL;
    int flags = MAP_PRIVATE | MAP_FIXED | (all_at_once ? MAP_POPULATE : 0);
    if (mmap(bytes, (size_t)size, PROT_READ, flags, descriptor, 0) != MAP_FAILED)
        return bytes;
    system_unmap(bytes, size + 1);
    return NULL;
}

void system_unmap(const char *bytes, int64_t size)
{
    munmap((void *)bytes, (size_t)size);
}

void system_forget_pages(const char *bytes, int64_t size)
{
    madvise((void *)bytes, (size_t)size, MADV_DONTNEED);
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) || limit.rlim_cur != RLIM_INFINITY;
}

bool system_limits_address_space(void)
{
    return is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
}

const char *system_library_error(void)
{
    return dlerror();
}

void *system_function(void *library, const char *name)
{
    return dlsym(library ? library : RTLD_DEFAULT, name);
}
