/* Windows: numbers as text. msvcrt.dll has no locale for one thread, and its functions that take a
 * locale predate C99. So the host's locale is used, and its decimal mark is exchanged for a point.
 */
#include "core/platform.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_FORMAT = 1024, LONGEST_NUMBER = 1024 };

/* How many bytes the first `length` of a format print. */
__attribute__((format(printf, 1, 0))) static size_t printed_length(const char *format,
                                                                   size_t length, va_list arguments)
{
    char start[LONGEST_FORMAT];
    memcpy(start, format, length);
    start[length] = '\0';
    va_list copy;
    va_copy(copy, arguments);
    int count = vsnprintf(NULL, 0, start, copy);
    va_end(copy);
    return (size_t)count;
}

/* Puts a point for the first mark in text[begin, end), and returns how many bytes that saves. */
static size_t restore_point(char *text, size_t begin, size_t end, const char *mark)
{
    char *found = begin < strlen(text) ? strstr(text + begin, mark) : NULL;
    if (!found || found >= text + end)
        return 0;
    const char *rest = found + strlen(mark);
    *found = '.';
    memmove(found + 1, rest, strlen(rest) + 1);
    return strlen(mark) - 1;
}

/* Only what a floating-point conversion printed is changed, never a comma among the words. */
void platform_format(char *text, size_t size, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    (void)vsnprintf(text, size, format, copy);
    va_end(copy);
    const char *mark = localeconv()->decimal_point;
    if (!strcmp(mark, ".") || strlen(format) >= LONGEST_FORMAT)
        return;
    size_t saved = 0;
    for (const char *percent = strchr(format, '%'); percent;) {
        const char *conversion = percent + 1 + strspn(percent + 1, "-+ #0123456789.*hljztL");
        if (strchr("aAeEfFgG", *conversion)) {
            size_t begin = printed_length(format, (size_t)(percent - format), arguments);
            size_t end = printed_length(format, (size_t)(conversion + 1 - format), arguments);
            saved += restore_point(text, begin - saved, end - saved, mark);
        }
        percent = strchr(conversion + 1, '%');
    }
}

/* The number ends at the host's mark at the latest, and its point becomes that mark. */
double platform_parse_real(const char *text, char **end)
{
    const char *mark = localeconv()->decimal_point;
    if (!strcmp(mark, "."))
        return strtod(text, end);
    const char *foreign = strstr(text, mark);
    size_t length = strnlen(text, LONGEST_NUMBER);
    if (foreign && foreign < text + length)
        length = (size_t)(foreign - text);
    const char *point = memchr(text, '.', length);
    size_t whole = point ? (size_t)(point - text) : length;
    char local[2 * LONGEST_NUMBER];
    (void)snprintf(local, sizeof local, "%.*s%s%.*s", (int)whole, text, point ? mark : "",
                   point ? (int)(length - whole - 1) : 0, point ? point + 1 : "");
    char *local_end = NULL;
    double number = strtod(local, &local_end);
    size_t used = (size_t)(local_end - local);
    *end = (char *)text + (used > whole ? used + 1 - strlen(mark) : used);
    return number;
}

/* The C runtime's texts are not translated. */
const char *platform_error_text(int number)
{
    return strerror(number);
}
