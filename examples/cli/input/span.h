/* Pieces of a text that stays where it is. */
#ifndef CLI_INPUT_SPAN_H
#define CLI_INPUT_SPAN_H

#include <stdbool.h>
#include <stdint.h>

#include "system/libc.h"

typedef struct span {
    const char *at;
    int64_t length;
} span;

/* Once quotes are taken off, these stand between cells and for a line break inside one. UTF-8 has
 * neither byte. */
#define CELL_BREAK ((char)0xff)
#define INNER_NEWLINE ((char)0xfe)

static inline span span_of(const char *string)
{
    return (span){string, (int64_t)strlen(string)};
}

static inline span span_between(const char *begin, const char *end)
{
    return (span){begin, end - begin};
}

static inline const char *span_end(span text)
{
    return text.at + text.length;
}

static inline span span_after(span text, int64_t count)
{
    return (span){text.at + count, text.length - count};
}

static inline const char *span_find(span text, char byte)
{
    return memchr(text.at, byte, (size_t)text.length);
}

static inline int64_t span_count(span text, char byte)
{
    int64_t count = 0;
    for (int64_t i = 0; i < text.length; i++)
        count += text.at[i] == byte;
    return count;
}

static inline bool span_equal(span a, span b)
{
    return a.length == b.length && memcmp(a.at, b.at, (size_t)a.length) == 0;
}

static inline bool span_starts(span text, const char *prefix)
{
    span start = span_of(prefix);
    return text.length >= start.length && span_equal((span){text.at, start.length}, start);
}

static inline bool span_ends(span text, const char *suffix)
{
    int64_t rest = text.length - (int64_t)strlen(suffix);
    return rest >= 0 && span_starts(span_after(text, rest), suffix);
}

/* Takes the prefix off, if it is there. */
static inline bool span_take(span *text, const char *prefix)
{
    bool found = span_starts(*text, prefix);
    if (found)
        *text = span_after(*text, (int64_t)strlen(prefix));
    return found;
}

static inline bool span_take_last(span *text, const char *suffix)
{
    bool found = span_ends(*text, suffix);
    if (found)
        text->length -= (int64_t)strlen(suffix);
    return found;
}

/* Whether the text is one of "a|b|c", in any letter case. */
static inline bool span_among(span text, const char *words)
{
    for (const char *end = words;; words = ++end) {
        while (*end && *end != '|')
            end++;
        if (end - words == text.length && strncasecmp(text.at, words, (size_t)text.length) == 0)
            return true;
        if (!*end)
            return false;
    }
}

static inline bool is_blank(char byte)
{
    return (unsigned char)byte <= ' ';
}

static inline bool is_digit(char byte)
{
    return (unsigned char)(byte - '0') < 10;
}

static inline bool is_letter(char byte)
{
    return (unsigned char)((byte | ' ') - 'a') < 26;
}

/* Without the blanks, control characters and no-break spaces around it. */
static inline span span_trim(span text)
{
    do
        while (text.length && is_blank(*text.at))
            text = span_after(text, 1);
    while (span_take(&text, "\u00a0"));
    do
        while (text.length && is_blank(text.at[text.length - 1]))
            text.length--;
    while (span_take_last(&text, "\u00a0"));
    return text;
}

/* Takes the first line off the text, and returns it without its line end. */
static inline span span_take_line(span *text)
{
    const char *newline = span_find(*text, '\n');
    span line = newline ? span_between(text->at, newline) : *text;
    *text = span_after(*text, line.length + (newline != NULL));
    span_take_last(&line, "\r");
    return line;
}

/* Takes whole lines off the text, of at least so many bytes if it has them. */
static inline span span_take_lines(span *text, int64_t bytes)
{
    const char *start = text->at;
    *text = span_after(*text, bytes < text->length ? bytes : text->length);
    span_take_line(text);
    return span_between(start, text->at);
}

/* Takes the first run of bytes that are not blank off the text. */
static inline span span_take_word(span *text)
{
    const char *begin = text->at, *end = span_end(*text);
    while (begin < end && is_blank(*begin))
        begin++;
    const char *stop = begin;
    while (stop < end && !is_blank(*stop))
        stop++;
    *text = span_between(stop, end);
    return span_between(begin, stop);
}

#endif
