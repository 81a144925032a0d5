#include "core/notes.h"

#include "core/context.h"
#include "core/numbers.h"

enum { FIRST_CAPACITY = 64 };

static int64_t find(const spectral_notes *notes, const char *name, bool seconds)
{
    for (int i = 0; i < notes->count; i++) {
        const note *entry = &notes->entry[i];
        if ((entry->kind == SPECTRAL_NOTE_SECONDS) == seconds && !strcmp(entry->name, name))
            return i;
    }
    return -1;
}

bool notes_grow(spectral_context *ctx)
{
    spectral_notes *notes = &ctx->notes;
    int capacity = MAX(2 * notes->capacity, FIRST_CAPACITY);
    note *entries = pool_resize(&ctx->pool, notes->entry, capacity, sizeof *entries);
    if (!entries)
        return false;
    notes->entry = entries;
    notes->capacity = capacity;
    return true;
}

const spectral_notes *notes_copy(pool *owner, const spectral_notes *notes)
{
    spectral_notes *copy = pool_copy(owner, notes, 1, sizeof *notes);
    if (!copy)
        return NULL;
    copy->capacity = notes->count;
    copy->entry = pool_copy(owner, notes->entry, notes->count, sizeof *notes->entry);
    return copy->entry ? copy : NULL;
}

/* The last slot is reserved for the warning that the list could not grow. */
static bool make_room(spectral_context *ctx)
{
    spectral_notes *notes = &ctx->notes;
    if (notes->count + 1 < notes->capacity)
        return true;
    if (notes->count == notes->capacity)
        return false;
    if (notes_grow(ctx))
        return true;
    notes->entry[notes->count++] =
        (note){SPECTRAL_NOTE_WARNING, "warning", NAN, "there was no memory for further notes"};
    return false;
}

/* The note to write into, or NULL if none is to be made. */
static note *note_to_write(spectral_context *ctx, spectral_note_kind kind, const char *name)
{
    spectral_notes *notes = &ctx->notes;
    if (ctx->muted)
        return NULL;
    int64_t index =
        kind == SPECTRAL_NOTE_WARNING ? -1 : find(notes, name, kind == SPECTRAL_NOTE_SECONDS);
    if (index < 0) {
        if (!make_room(ctx))
            return NULL;
        index = notes->count++;
        notes->entry[index].number = 0;
    }
    note *entry = &notes->entry[index];
    entry->kind = kind;
    entry->name = name;
    return entry;
}

void note_text(spectral_context *ctx, const char *name, const char *format, ...)
{
    note *entry = note_to_write(ctx, SPECTRAL_NOTE_TEXT, name);
    if (!entry)
        return;
    va_list arguments;
    va_start(arguments, format);
    format_message(entry->text, format, arguments);
    va_end(arguments);
    entry->number = NAN;
}

void note_number(spectral_context *ctx, const char *name, double number)
{
    note *entry = note_to_write(ctx, SPECTRAL_NOTE_NUMBER, name);
    if (!entry)
        return;
    entry->number = number;
    write_message(entry->text, "%.*g", number == floor(number) ? 15 : 6, number);
}

void note_seconds(spectral_context *ctx, const char *stage, double seconds)
{
    note *entry = note_to_write(ctx, SPECTRAL_NOTE_SECONDS, stage);
    if (!entry)
        return;
    entry->number += seconds;
    /* Skip printf for tiny times: it would take as long as predicting one row. */
    if (entry->number < 0.0004)
        memcpy(entry->text, "0.000", sizeof "0.000");
    else
        write_message(entry->text, "%.3f", entry->number);
}

void warn(spectral_context *ctx, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_message(message, format, arguments);
    va_end(arguments);

    note *entry = note_to_write(ctx, SPECTRAL_NOTE_WARNING, "warning");
    if (entry) {
        entry->number = NAN;
        memcpy(entry->text, message, sizeof message);
    }
    if (ctx->warning && !ctx->muted)
        ctx->warning(ctx->warning_user, message);
}

void warn_even_if_muted(spectral_context *ctx, const char *message)
{
    int muted = ctx->muted;
    if (muted && ctx->notes.warned_while_muted)
        return;
    ctx->notes.warned_while_muted = true;
    ctx->muted = 0;
    warn(ctx, "%s", message);
    ctx->muted = muted;
}

static const note *note_at(const spectral_notes *notes, int64_t index)
{
    static const note none = {.name = "", .number = NAN};
    return index >= 0 && index < notes->count ? &notes->entry[index] : &none;
}

int64_t spectral_notes_count(const spectral_notes *notes)
{
    return notes->count;
}

int64_t spectral_notes_find(const spectral_notes *notes, const char *name)
{
    return name ? find(notes, name, false) : -1;
}

spectral_note_kind spectral_notes_kind(const spectral_notes *notes, int64_t index)
{
    return note_at(notes, index)->kind;
}

const char *spectral_notes_name(const spectral_notes *notes, int64_t index)
{
    return note_at(notes, index)->name;
}

const char *spectral_notes_text(const spectral_notes *notes, int64_t index)
{
    return note_at(notes, index)->text;
}

double spectral_notes_number(const spectral_notes *notes, int64_t index)
{
    return note_at(notes, index)->number;
}
