/* Whole files. With core/platform.h, this is all that depends on the operating system. */
#ifndef CORE_FILE_H
#define CORE_FILE_H

#include "core/memory.h"

spectral_status file_read(pool *owner, const char *path, char **bytes, int64_t *size);

/* As spectral_bytes_write() describes it. */
spectral_status file_write(spectral_context *ctx, const char *path, const char *bytes,
                           int64_t size);

#endif
