/* Has OpenBLAS start with one thread; frame/blas_threads.c says why. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "system/system.h"

static const char THREADS_VARIABLE[] = "OPENBLAS_NUM_THREADS";

/* musl's secure_getenv() would call getenv() again. */
static char *find_variable(const char *name)
{
    size_t length = strlen(name);
    for (char **entry = environ; entry && *entry; entry++)
        if (!strncmp(*entry, name, length) && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

/* Takes the place of the C library's, since no code of a program runs early enough for setenv():
 * the C library sets up the environment after .preinit_array, and other libraries start before the
 * program's constructors. */
char *getenv(const char *name)
{
    static char one[] = "1";
    return strcmp(name, THREADS_VARIABLE) ? find_variable(name) : one;
}

const char *system_blas_threads_setting(void)
{
    return find_variable(THREADS_VARIABLE);
}
