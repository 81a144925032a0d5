/** @file
 * What a computation chose, warned of and spent its time on.
 */
#ifndef SPECTRAL_NOTES_H
#define SPECTRAL_NOTES_H

#include <spectral/base.h>

SPECTRAL_BEGIN_DECLS

/** A list of named notes, in the order of their making. It belongs to a context or a result. */
typedef struct spectral_notes spectral_notes;

/** What a note holds. */
typedef int32_t spectral_note_kind;
/** Values of #spectral_note_kind. */
enum {
    SPECTRAL_NOTE_TEXT = 1,    /**< A choice or a finding in words. */
    SPECTRAL_NOTE_NUMBER = 2,  /**< A choice or a finding that is a number. */
    SPECTRAL_NOTE_SECONDS = 3, /**< The time that the stage of this name took. */
    SPECTRAL_NOTE_WARNING = 4  /**< A warning; its name is "warning". */
};

/** How many notes there are. */
SPECTRAL_API int64_t spectral_notes_count(const spectral_notes *notes);

/** The index of the text or number with this name, or -1. */
SPECTRAL_API int64_t spectral_notes_find(const spectral_notes *notes, const char *name);

/** A note's kind; 0 if there is no such note. */
SPECTRAL_API spectral_note_kind spectral_notes_kind(const spectral_notes *notes, int64_t index);

/** A note's name; empty if there is no such note. */
SPECTRAL_API const char *spectral_notes_name(const spectral_notes *notes, int64_t index);

/** A note's value as text, whatever its kind; empty if there is no such note. */
SPECTRAL_API const char *spectral_notes_text(const spectral_notes *notes, int64_t index);

/** A note's number or seconds; NaN if it has none. */
SPECTRAL_API double spectral_notes_number(const spectral_notes *notes, int64_t index);

SPECTRAL_END_DECLS
#endif
