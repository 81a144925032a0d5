/* Formatting messages, and the text of the last error. */
#include "core/context.h"
#include "core/platform.h"

#include <string.h>

void format_message(char message[MESSAGE_SIZE], const char *format, va_list arguments)
{
    platform_format(message, MESSAGE_SIZE, format, arguments);
    size_t end = strlen(message);
    if (end < MESSAGE_SIZE - 1)
        return;
    do
        end--;
    while (end > 0 && (message[end] & 0xC0) == 0x80);
    message[end] = '\0';
}

void write_message(char message[MESSAGE_SIZE], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_message(message, format, arguments);
    va_end(arguments);
}

void set_error(spectral_context *ctx, const char *format, ...)
{
    /* Through a copy, so that a new message can quote the old one. */
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_message(message, format, arguments);
    va_end(arguments);
    memcpy(ctx->error, message, sizeof message);
}
