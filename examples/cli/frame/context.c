/* Sets up the library's context as the common flags say. */
#include <stdlib.h>
#include <unistd.h>

#include "frame/frame.h"
#include "system/system.h"

static int64_t parse_size(const command *cmd, const char *text)
{
    static const char units[] = "kmgt";
    char *end = NULL;
    double bytes = strtod(text, &end);
    const char *unit = *end ? strchr(units, *end | ' ') : NULL;
    if (unit) {
        bytes = ldexp(bytes, 10 * (int)(unit + 1 - units));
        end += 1 + (end[1] == 'i');
    }
    end += *end == 'B' || *end == 'b';
    if (*end || !(bytes >= 1 && bytes < 0x1p62))
        die_of_usage(cmd, "--memory-limit takes a size such as 500M or 4G, not \"%s\"", text);
    return (int64_t)bytes;
}

static void on_warning(void *user, const char *message)
{
    warn_user(user, "%s", message);
}

void configure_context(command *cmd)
{
    must(cmd, spectral_context_set_threads(cmd->ctx, (int)flag_int(cmd, "threads", 1, 1024, 0)));
    set_blas_threads(cmd);
    if (flag_text(cmd, "memory-limit")) {
        cmd->reading.memory_limit = parse_size(cmd, flag_text(cmd, "memory-limit"));
        must(cmd, spectral_context_set_memory_limit(cmd->ctx, cmd->reading.memory_limit));
    }
    spectral_context_set_warning(cmd->ctx, on_warning, cmd);

    const char *terminal = getenv("TERM");
    if (system_is_terminal(STDERR_FILENO) && !flag_on(cmd, "quiet") &&
        !(terminal && !strcmp(terminal, "dumb")))
        watch_progress(cmd);
}
