/* Text that grows, and lasts until the command ends. */
#ifndef CLI_BUFFER_H
#define CLI_BUFFER_H

#include <stdarg.h>

#include "command.h"

/* Starts as {0}. */
typedef struct buffer {
    char *bytes;
    int64_t size, room;
    void **home; /* the pointer that is freed at exit; buffer_grow() updates it */
} buffer;

void buffer_grow(buffer *text, int64_t more);

/* The end of the text, with room for `more` bytes. Add what was written there to `size`. */
static inline char *buffer_room(buffer *text, int64_t more)
{
    if (!text->bytes || text->room - text->size <= more)
        buffer_grow(text, more);
    return text->bytes + text->size;
}

/* These leave a NUL after the text. */
void put_bytes(buffer *text, const void *bytes, int64_t size);
void put(buffer *text, const char *string);
PRINTF(2) void put_format(buffer *text, const char *format, ...);
FORMAT_CHECKED(2, 0) void put_arguments(buffer *text, const char *format, va_list arguments);

/* Both return the end of what they wrote, and may touch NUMBER_ROOM bytes. A real gets the fewest
 * digits that read back exactly. */
enum { NUMBER_ROOM = 48 };
char *format_int(char *at, int64_t value);
char *format_real(char *at, double value);
/* A number from 0 to 1, to three decimals. */
char *format_share(char *at, double value);

#endif
