/* The part of core/file.h that all systems share: whole transfers on an open descriptor. */
#ifndef CORE_SYSTEM_DESCRIPTOR_H
#define CORE_SYSTEM_DESCRIPTOR_H

#include "core/core.h"

#include <unistd.h>

static inline void close_descriptor(const int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
}
#define CLOSED __attribute__((cleanup(close_descriptor)))

/* `errno` says why. */
spectral_status refuse_file(spectral_context *ctx, const char *action, const char *path);

/* `file` is what opening `path` gave. If it is negative, `errno` says why. */
spectral_status descriptor_read(pool *owner, int file, const char *path, char **bytes,
                                int64_t *size);

typedef struct file_contents {
    const char *path; /* as the caller spelled it */
    const char *bytes;
    int64_t size;
} file_contents;

spectral_status descriptor_write(spectral_context *ctx, int file, const file_contents *contents);

/* A name that is unlikely to be taken, for a file that is to replace another. */
enum { MOST_TEMPORARY_NAMES = 100 };
void temporary_name(int attempt, char name[MESSAGE_SIZE]);

#endif
