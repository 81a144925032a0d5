#include <dirent.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "support/folder.h"
#include "system/system.h"

int threads_in_process(void)
{
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

double resident_bytes(void)
{
    char line[256] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(file);
    assert_non_null(fgets(line, sizeof line, file));
    assert_false(fclose(file));
    return strtod(line + strcspn(line, " "), NULL) * (double)sysconf(_SC_PAGESIZE);
}

static atomic_bool leaping;
static atomic_long leaps;

void leap_clock(bool on)
{
    atomic_store_explicit(&leaping, on, memory_order_relaxed);
}

/* Takes the place of the C library's, for libspectral too. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): those names are reserved */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!atomic_load_explicit(&leaping, memory_order_relaxed))
        return (int)syscall(SYS_clock_gettime, clock, time);
    *time = (struct timespec){1 + atomic_fetch_add_explicit(&leaps, 1, memory_order_relaxed), 0};
    return 0;
}

/* localedef compiles German from Debian's package "locales". musl always has a point. */
bool use_decimal_comma(void)
{
#ifdef __GLIBC__
    char folder[4096];
    enter_empty_folder();
    assert_int_equal(system("localedef -i de_DE -f ISO-8859-1 ./comma"), 0);
    assert_false(setenv("LOCPATH", getcwd(folder, sizeof folder), 1));
    assert_non_null(setlocale(LC_ALL, "comma"));
    return true;
#else
    return false;
#endif
}
