/* Everything that depends on the operating system or the CPU, but for files (core/file.h). Each
 * system has its own files in core/system. */
#ifndef CORE_PLATFORM_H
#define CORE_PLATFORM_H

#include <spectral/context.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

spectral_vector_path platform_vector_path(void);

/* The CPUs and the bytes that this process may use, within its cgroup or job. `known` is the
 * CPUs' count before those limits, or 0 for this thread's affinity. */
int platform_cpus(int known);
int64_t platform_memory(void);

/* How many of `count` more threads, at most 1024, the system grants at once. They are gone again on
 * return. */
int platform_spare_threads(int count);

/* Whether this process is a fork of the one that loaded the library. */
bool platform_forked(void);

double platform_seconds(void);

/* Zeroed pages straight from the system, in huge pages where it has them. NULL on failure. */
void *platform_map(int64_t bytes);
void platform_unmap(void *memory, int64_t bytes);
/* A size of at least `bytes` to map. All of it may become resident. */
int64_t platform_padded_size(int64_t bytes);

/* vsnprintf and strtod as in the "C" locale, whatever the host's is. */
__attribute__((format(printf, 3, 0))) void platform_format(char *text, size_t size,
                                                           const char *format, va_list arguments);
double platform_parse_real(const char *text, char **end);

/* What an `errno` means, in English whatever the locale. */
const char *platform_error_text(int number);

#endif
