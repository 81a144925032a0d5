/* OpenBLAS starts a thread for each core while it is loaded, before main(). Each spins on a CPU
 * that ours need, and maps 128 MiB; under `ulimit -v` it tries that for ever, and exit() waits for
 * it. So on Linux the command has it start with one thread, and gives it more only for --solver
 * lapack. */
#include <stdlib.h>

#include "frame/frame.h"
#include "system/system.h"

static int threads_for_lapack(const command *cmd)
{
    if (system_limits_address_space())
        return 1;
    const char *setting = system_blas_threads_setting();
    long asked = setting ? strtol(setting, NULL, 10) : 0;
    int allowed = spectral_context_threads(cmd->ctx);
    return asked > 0 && asked < allowed ? (int)asked : allowed;
}

/* Another BLAS has neither function. OpenBLAS's OpenMP build ignores the variable, so it may start
 * with too many. */
void set_blas_threads(const command *cmd)
{
    void (*set_threads)(int) = (void (*)(int))system_function(NULL, "openblas_set_num_threads");
    int (*get_threads)(void) = (int (*)(void))system_function(NULL, "openblas_get_num_threads");
    if (!set_threads || !get_threads)
        return;
    if (flag_is(cmd, "solver", "lapack"))
        set_threads(threads_for_lapack(cmd));
    else if (get_threads() > spectral_context_threads(cmd->ctx))
        set_threads(spectral_context_threads(cmd->ctx));
}
