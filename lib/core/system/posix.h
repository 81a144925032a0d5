/* What the code that Linux and macOS share asks of each. */
#ifndef CORE_SYSTEM_POSIX_H
#define CORE_SYSTEM_POSIX_H

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

/* A thread that was joined counts against the limits for as long as the kernel knows its id. */
int64_t system_thread_id(void);
bool system_knows_thread(int64_t id);

/* Waits until a file's bytes are on the medium. Returns as fsync() does. */
int system_sync(int file);

const char *system_error_text(int number, locale_t locale);

#endif
