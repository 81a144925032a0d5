/* Columns of cells, lists of texts, and the numbering of distinct names. */
#ifndef CLI_INPUT_LEXICON_H
#define CLI_INPUT_LEXICON_H

#include "reader.h"

/* Each cell is one word, of its offset from `base` and its length. */
typedef struct cells {
    const char *base;
    uint64_t *places;
    int64_t stride;
} cells;

enum { CELL_LENGTH_BITS = 28 };

static inline void cells_put(const cells *list, int64_t index, int64_t offset, int64_t length)
{
    list->places[index * list->stride] = (uint64_t)offset << CELL_LENGTH_BITS | (uint64_t)length;
}

static inline span cells_at(const cells *list, int64_t index)
{
    uint64_t place = list->places[index * list->stride];
    return (span){list->base + (place >> CELL_LENGTH_BITS),
                  (int64_t)(place & ((1U << CELL_LENGTH_BITS) - 1))};
}

spectral_texts *cells_texts(const reader *r, const cells *list, int64_t count);
/* The same, for texts that reader_release() of the slot is to free early. */
spectral_texts **cells_texts_in_slot(const reader *r, const cells *list, int64_t count);

/* Texts on their way to a handle. All zero is empty. */
typedef struct text_list {
    char *bytes;
    int64_t *offsets;
    int64_t count;
} text_list;

void text_list_add(const reader *r, text_list *list, span text);
/* Makes the last text longer. */
void text_list_extend(const reader *r, text_list *list, span text);
spectral_texts *text_list_finish(const reader *r, text_list *list);

static inline span texts_span(const spectral_texts *texts, int64_t index)
{
    return (span){spectral_texts_at(texts, index), spectral_texts_length(texts, index)};
}

/* Distinct names, numbered from 0 as they come. They are borrowed. All zero is empty. The command
 * has this table of its own because the library's are not public. */
typedef struct lexicon {
    span *names;
    int64_t count;
    struct lexicon_slot *slots;
    int bits;
} lexicon;

int32_t lexicon_add(const reader *r, lexicon *known, span name);
/* -1 if the name is not there. */
int32_t lexicon_find(const lexicon *known, span name);
void lexicon_add_cells(const reader *r, lexicon *known, const cells *list, int64_t count,
                       int32_t *codes);
void lexicon_release(const reader *r, lexicon *known);
spectral_texts *lexicon_texts(const reader *r, const lexicon *known);

/* What is left of a name when differences that do not count are taken out. */
typedef span spelling_key(const reader *r, span name);
/* The way that accents are stored, and the ".0" of a whole number. */
span key_of_name(const reader *r, span name);
/* Also letter case, letter width and a closing period. */
span key_of_category(const reader *r, span name);
/* Also blanks, underscores, hyphens and periods. */
span key_of_heading(const reader *r, span name);

/* Gives names with one key one code, and the first one's spelling. With `drop_missing`, those that
 * stand for no value get -1. Afterwards only `names` and `count` are of use. */
void lexicon_merge(const reader *r, lexicon *known, spelling_key *key, bool drop_missing,
                   int32_t *codes, int64_t count);

/* Of the first two names that differ only in letter case, width or a closing period. */
void lexicon_warn_of_misspellings(const reader *r, const lexicon *known, const char *noun);

/* Such as "NaN", for names that are not empty. */
void lexicon_warn_of_odd_id(const reader *r, const lexicon *known);

/* A column of classes or groups. Warns of names that may be misspellings of each other. */
input_labels cells_labels(const reader *r, const cells *list, int64_t count, spelling_key *key);

#endif
