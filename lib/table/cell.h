/* The strings in a table: what stands for no value, and which spellings count as one. */
#ifndef TABLE_CELL_H
#define TABLE_CELL_H

#include "data/texts.h"

/* Borrowed bytes, of which none past the end may be read. `at` is NULL for a null. */
typedef struct cell {
    const char *at;
    int64_t length;
} cell;

static inline cell cell_of(const char *string)
{
    return (cell){string, (int64_t)strlen(string)};
}

static inline cell text_cell(const spectral_texts *texts, int64_t index)
{
    return (cell){text_at(texts, index), text_length(texts, index)};
}

static inline cell cell_after(cell text, int64_t count)
{
    return (cell){text.at + count, text.length - count};
}

static inline bool cells_equal(cell a, cell b)
{
    return a.length == b.length && !memcmp(a.at, b.at, (size_t)a.length);
}

static inline bool cell_holds(cell text, char byte)
{
    return memchr(text.at, byte, (size_t)text.length) != NULL;
}

static inline bool cell_starts(cell text, const char *prefix)
{
    cell start = cell_of(prefix);
    return text.length >= start.length && cells_equal((cell){text.at, start.length}, start);
}

static inline bool cell_ends(cell text, const char *suffix)
{
    cell end = cell_of(suffix);
    return text.length >= end.length &&
           cells_equal(cell_after(text, text.length - end.length), end);
}

/* Takes the prefix off, if it is there. */
static inline bool cell_take(cell *text, const char *prefix)
{
    if (!cell_starts(*text, prefix))
        return false;
    *text = cell_after(*text, (int64_t)strlen(prefix));
    return true;
}

static inline bool is_decimal_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool is_white(char byte)
{
    return (unsigned char)byte <= ' ';
}

/* Takes the digits off the start, and returns how many there were. */
int64_t cell_take_digits(cell *text);

/* Without the blanks, control characters and no-break spaces around it. */
cell cell_trim(cell text);

/* Whether the text is one of "a|b|c", which are in lower case, in any letter case. */
bool cell_among(cell text, const char *words);

bool cell_is_utf8(cell text);

/* No value, in a column of any kind. */
bool cell_is_missing(cell text);
/* No value, among numbers or dates. */
bool cell_is_gap(cell text);

/* Whether it has three words or more, or is too long for a name. */
bool cell_is_phrase(cell text);

/* What is left of a name when differences that do not count are taken out. */
enum { KEY_BYTES = 1024 };
typedef struct spelling_key {
    char bytes[KEY_BYTES];
} spelling_key;
/* Letter case and width, the storage of accents, a whole number's ".0", and a closing period. */
cell category_spelling(cell name, spelling_key *room);
/* Letter case and width, the storage of accents, blanks, underscores, hyphens and periods. */
cell heading_spelling(cell name, spelling_key *room);

/* The start of a text in quotes, safe to show. */
typedef struct quotation {
    char text[64];
} quotation;
quotation quote_cell(cell text);

/* Texts on their way to a handle. Start it as {owner}. After a failure it does nothing more. */
typedef struct text_builder {
    pool *owner;
    spectral_status status;
    char *bytes;
    int64_t *offsets;
    int64_t count;
    int64_t byte_room;
    int64_t offset_room;
} text_builder;

void text_builder_add(text_builder *list, cell text);
/* Makes the last text longer. */
void text_builder_extend(text_builder *list, cell text);
spectral_status text_builder_finish(text_builder *list, spectral_texts **out);

#endif
