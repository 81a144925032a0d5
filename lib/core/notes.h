/* Notes name what the library chose. A later note replaces an earlier one of the same name. Names
 * are string literals in lower case with underscores. */
#ifndef CORE_NOTES_H
#define CORE_NOTES_H

#include "core/memory.h"

#include <stdarg.h>
#include <stdbool.h>

enum { MESSAGE_SIZE = 384 };

typedef struct note {
    spectral_note_kind kind;
    const char *name;
    double number;
    char text[MESSAGE_SIZE];
} note;

struct spectral_notes {
    int count, capacity;
    bool warned_while_muted;
    note *entry;
};

/* Makes room for more notes in the context. False is SPECTRAL_ERR_MEMORY. */
bool notes_grow(spectral_context *ctx);
/* NULL is SPECTRAL_ERR_MEMORY. */
const spectral_notes *notes_copy(pool *owner, const spectral_notes *notes);

__attribute__((format(printf, 3, 4))) void note_text(spectral_context *ctx, const char *name,
                                                     const char *format, ...);
void note_number(spectral_context *ctx, const char *name, double number);
void note_seconds(spectral_context *ctx, const char *stage, double seconds);
__attribute__((format(printf, 2, 3))) void warn(spectral_context *ctx, const char *format, ...);

/* A warning that is given even between mute_begin() and mute_end(), because it affects the result.
 * While muted, only the first such warning of a call is given. */
void warn_even_if_muted(spectral_context *ctx, const char *message);

/* Formats without the locale. A message that is too long is cut between two characters. */
__attribute__((format(printf, 2, 0))) void format_message(char message[MESSAGE_SIZE],
                                                          const char *format, va_list arguments);
__attribute__((format(printf, 2, 3))) void write_message(char message[MESSAGE_SIZE],
                                                         const char *format, ...);

#endif
