#include "core/system/descriptor.h"

#include "core/platform.h"
#include "core/random.h"

#include <errno.h>
#include <sys/stat.h>

/* Transfers are cut into pieces, between which a call can be cancelled. */
enum { PIECE = 8 << 20, FIRST_READ = 1 << 16 };

spectral_status refuse_file(spectral_context *ctx, const char *action, const char *path)
{
    return fail(ctx, SPECTRAL_ERR_IO, "cannot %s \"%.250s\": %s", action, path,
                platform_error_text(errno));
}

spectral_status descriptor_read(pool *owner, int file, const char *path, char **bytes,
                                int64_t *size)
{
    spectral_context *ctx = owner->ctx;
    struct stat facts;
    if (file < 0 || fstat(file, &facts))
        return refuse_file(ctx, "read", path);
    *bytes = NULL;
    *size = 0;
    for (int64_t room = 0;;) {
        if (*size == room) {
            room = room ? 2 * room : MAX(facts.st_size + 1, FIRST_READ);
            *bytes = pool_resize(owner, *bytes, room, 1);
        }
        spectral_status status = *bytes ? checkpoint(ctx) : SPECTRAL_ERR_MEMORY;
        if (status)
            return status;
        ssize_t got = read(file, *bytes + *size, (size_t)MIN(room - *size, PIECE));
        if (got == 0)
            return SPECTRAL_OK;
        if (got < 0 && errno != EINTR)
            return refuse_file(ctx, "read", path);
        *size += MAX(got, 0);
    }
}

spectral_status descriptor_write(spectral_context *ctx, int file, const file_contents *contents)
{
    for (int64_t done = 0; done < contents->size;) {
        spectral_status status = checkpoint(ctx);
        if (status)
            return status;
        ssize_t put =
            write(file, contents->bytes + done, (size_t)MIN(contents->size - done, PIECE));
        if (put < 0 && errno != EINTR)
            return refuse_file(ctx, "write", contents->path);
        done += MAX(put, 0);
    }
    return SPECTRAL_OK;
}

void temporary_name(int attempt, char name[MESSAGE_SIZE])
{
    uint64_t owner = (uint64_t)getpid() * MOST_TEMPORARY_NAMES + (uint64_t)attempt;
    random_stream names = random_open(owner, (uint64_t)(platform_seconds() * 1e9));
    write_message(name, ".spectral-%016" PRIx64 ".tmp", random_bits(&names));
}
