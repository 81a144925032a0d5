/* The extensions of Linux's C libraries that the command uses, for the systems that lack them. */
#ifndef CLI_SYSTEM_LIBC_H
#define CLI_SYSTEM_LIBC_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* To gcc on Windows, "printf" means Microsoft's formats, which lack some of C99's. */
#ifdef __clang__
#define FORMAT_CHECKED(at, first) __attribute__((format(printf, at, first)))
#else
#define FORMAT_CHECKED(at, first) __attribute__((format(gnu_printf, at, first)))
#endif

#ifdef _WIN32
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define howmany(count, unit) (((count) + (unit)-1) / (unit))

static inline void *memmem(const void *bytes, size_t size, const void *sought, size_t sought_size)
{
    for (size_t at = 0; at + sought_size <= size; at++)
        if (!memcmp((const char *)bytes + at, sought, sought_size))
            return (char *)bytes + at;
    return NULL;
}

/* mingw-w64's strtod() rounds some numbers just under a power of two up to it. Rounding first to
 * long double errs only from a value halfway between two doubles. */
static inline double strtod_through_long(const char *text, char **end)
{
    long double wide = strtold(text, end);
    long double mirrored = wide + (wide - (double)wide);
    return mirrored != wide && (double)mirrored == mirrored ? strtod(text, end) : (double)wide;
}
#define strtod strtod_through_long
#else
#include <sys/param.h>
#endif

#ifdef __linux__
#include <endian.h>
#else
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Windows and macOS are little-endian");
#ifndef le64toh
#define le16toh(number) ((uint16_t)(number))
#define le32toh(number) ((uint32_t)(number))
#define le64toh(number) ((uint64_t)(number))
#endif

static inline void *memrchr(const void *bytes, int sought, size_t size)
{
    while (size-- > 0)
        if (((const unsigned char *)bytes)[size] == (unsigned char)sought)
            return (char *)bytes + size;
    return NULL;
}
#endif

#endif
