/* The functions of POSIX that the tests use and Windows lacks. Each test's file includes this. */
#ifndef TESTS_SYSTEM_WINDOWS_LIBC_H
#define TESTS_SYSTEM_WINDOWS_LIBC_H

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../examples/cli/system/libc.h"

/* It would be the root of the drive. */
#undef P_tmpdir
#define P_tmpdir "."

#define mkdir(path, mode) mkdir(path)
#define pipe(ends) _pipe(ends, 1 << 16, O_BINARY)
#define setenv(name, value, overwrite) _putenv_s(name, value)

static inline char *mkdtemp(char *pattern)
{
    int file = mkstemp(pattern);
    return file < 0 || close(file) || unlink(pattern) || mkdir(pattern, 0700) ? NULL : pattern;
}

#define stpcpy copy_and_find_end /* gcc has a built-in of that name, which calls the C library */
static inline char *stpcpy(char *to, const char *from)
{
    return (char *)memcpy(to, from, strlen(from) + 1) + strlen(from);
}

static inline char *strsep(char **rest, const char *separators)
{
    char *field = *rest;
    *rest = field ? strpbrk(field, separators) : NULL;
    if (*rest)
        *(*rest)++ = '\0';
    return field;
}

#endif
