/* OpenBLAS starts a thread for each core while it is loaded, before main(). Each spins on a CPU
 * that ours need, and maps 128 MiB; under `ulimit -v` it tries that for ever, and exit() waits for
 * it. So the command has it start with one thread, and gives it more only for --solver lapack. */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "frame/frame.h"

static const char THREADS_VARIABLE[] = "OPENBLAS_NUM_THREADS";

/* Takes the place of the C library's, since no code of a program runs early enough for setenv():
 * the C library sets up the environment after .preinit_array, and other libraries start before the
 * program's constructors. */
char *getenv(const char *name)
{
    static char one[] = "1";
    return strcmp(name, THREADS_VARIABLE) ? secure_getenv(name) : one;
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) || limit.rlim_cur != RLIM_INFINITY;
}

static int threads_for_lapack(const command *cmd)
{
    if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA))
        return 1;
    const char *setting = secure_getenv(THREADS_VARIABLE);
    long asked = setting ? strtol(setting, NULL, 10) : 0;
    int allowed = spectral_context_threads(cmd->ctx);
    return asked > 0 && asked < allowed ? (int)asked : allowed;
}

/* Another BLAS has neither function. OpenBLAS's OpenMP build ignores the variable, so it may start
 * with too many. */
void set_blas_threads(const command *cmd)
{
    void (*set_threads)(int) = (void (*)(int))dlsym(RTLD_DEFAULT, "openblas_set_num_threads");
    int (*get_threads)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "openblas_get_num_threads");
    if (!set_threads || !get_threads)
        return;
    if (flag_is(cmd, "solver", "lapack"))
        set_threads(threads_for_lapack(cmd));
    else if (get_threads() > spectral_context_threads(cmd->ctx))
        set_threads(spectral_context_threads(cmd->ctx));
}
