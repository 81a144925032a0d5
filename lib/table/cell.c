#include "table/cell.h"

#include "core/platform.h"

#include <spectral/table.h>
#include <utf8proc.h>
#include <xxhash.h>

/* A longer name is compared byte for byte, since ordering its accents could take quadratic time. */
enum { MOST_FOLDED_BYTES = KEY_BYTES / 4 - 1 };
enum { LONGEST_GAP = 9, LONGEST_NAME = 40, QUOTED_BYTES = 48 };

static char lower_case(char byte)
{
    return (char)(byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte);
}

int64_t cell_take_digits(cell *text)
{
    int64_t count = 0;
    while (count < text->length && is_decimal_digit(text->at[count]))
        count++;
    *text = cell_after(*text, count);
    return count;
}

cell cell_trim(cell text)
{
    while (text.length > 0 && (is_white(*text.at) || cell_starts(text, "\u00a0")))
        text = cell_after(text, is_white(*text.at) ? 1 : 2);
    while (text.length > 0 && (is_white(text.at[text.length - 1]) || cell_ends(text, "\u00a0")))
        text.length -= is_white(text.at[text.length - 1]) ? 1 : 2;
    return text;
}

bool cell_among(cell text, const char *words)
{
    for (;; words++) {
        int64_t same = 0;
        while (same < text.length && words[same] && words[same] != '|' &&
               words[same] == lower_case(text.at[same]))
            same++;
        words += same;
        if (same == text.length && (!*words || *words == '|'))
            return true;
        while (*words && *words != '|')
            words++;
        if (!*words)
            return false;
    }
}

bool cell_is_utf8(cell text)
{
    while (text.length > 0) {
        int32_t point = 0;
        int64_t size =
            *text.at & 0x80 ? utf8proc_iterate((const uint8_t *)text.at, text.length, &point) : 1;
        if (size < 0)
            return false;
        text = cell_after(text, size);
    }
    return true;
}

bool cell_is_missing(cell text)
{
    return !text.length || (text.length <= 4 && cell_among(text, "na|n/a|#n/a|<na>|nan|null|\\n"));
}

bool cell_is_gap(cell text)
{
    if (text.length > LONGEST_GAP || (text.length && is_decimal_digit(text.at[text.length - 1])))
        return false;
    return cell_is_missing(text) ||
           cell_among(text, "?|-|--|.|\u2013|\u2014|-nan|n.a.|none|nil|missing|unknown|#na|#nv|"
                            "#div/0!|#value!|#ref!|#name?|#num!|#null!");
}

int32_t spectral_cell_gap(const char *bytes, int64_t length)
{
    if (!bytes || length <= 0)
        return 2;
    cell text = {bytes, length};
    return cell_is_gap(text) ? 1 + cell_is_missing(text) : 0;
}

bool cell_is_phrase(cell text)
{
    int64_t words = 1;
    for (int64_t i = 1; i < MIN(text.length, LONGEST_NAME); i++)
        words += is_white(text.at[i - 1]) && !is_white(text.at[i]);
    return words > 2 || text.length > LONGEST_NAME;
}

/* No valid UTF-8 starts as this key does. */
static cell key_by_hash(cell name, spelling_key *room)
{
    uint64_t words[] = {UINT64_MAX, XXH3_64bits(name.at, (size_t)name.length),
                        (uint64_t)name.length};
    memcpy(room->bytes, words, sizeof words);
    return (cell){room->bytes, sizeof words};
}

/* NFKC with case folding. */
static cell fold_unicode(cell name, spelling_key *room)
{
    const utf8proc_option_t how = UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE;
    int32_t points[MOST_FOLDED_BYTES];
    int64_t count =
        utf8proc_decompose((const uint8_t *)name.at, name.length, points, COUNT_OF(points), how);
    if (count < 0 || count > COUNT_OF(points))
        return key_by_hash(name, room);
    count = utf8proc_normalize_utf32(points, count, how);
    int64_t length = 0;
    for (int64_t i = 0; i < count; i++)
        length += utf8proc_encode_char(points[i], (uint8_t *)room->bytes + length);
    return (cell){room->bytes, length};
}

static cell fold(cell name, spelling_key *room)
{
    if (name.length > MOST_FOLDED_BYTES)
        return key_by_hash(name, room);
    for (int64_t i = 0; i < name.length; i++) {
        if (name.at[i] & 0x80)
            return fold_unicode(name, room);
        room->bytes[i] = lower_case(name.at[i]);
    }
    return (cell){room->bytes, name.length};
}

/* Whether a name is a whole number in the form of a real one: "12.0", NumPy's "1.200e+01" or R's
 * "1e+05". "1e5" may be a code. */
static bool is_whole_real(cell name, double *value)
{
    char text[64];
    cell size = name;
    cell_take(&size, "-");
    if (size.length < 3 || name.length >= (int64_t)sizeof text || !is_decimal_digit(*size.at) ||
        !is_decimal_digit(size.at[size.length - 1]) ||
        !(cell_holds(size, '.') || cell_holds(size, '+')))
        return false;
    memcpy(text, name.at, (size_t)name.length);
    text[name.length] = '\0';
    char *end = NULL;
    *value = platform_parse_real(text, &end);
    return end == text + name.length && !text[strspn(text, "0123456789+-.eE")] &&
           fabs(*value) < 1e15 && *value == floor(*value);
}

cell category_spelling(cell name, spelling_key *room)
{
    double value = 0;
    if (is_whole_real(name, &value)) {
        write_message(room->bytes, "%" PRId64, (int64_t)value);
        return cell_of(room->bytes);
    }
    cell key = fold(name, room);
    key.length -= cell_ends(key, ".");
    return key;
}

cell heading_spelling(cell name, spelling_key *room)
{
    cell folded = fold(name, room);
    int64_t length = 0;
    for (int64_t i = 0; i < folded.length; i++) {
        char byte = folded.at[i];
        if (!is_white(byte) && !strchr(folded.length > 1 ? "_-.#" : "_-.", byte))
            room->bytes[length++] = byte;
    }
    return (cell){room->bytes, length};
}

quotation quote_cell(cell text)
{
    quotation quoted = {"\""};
    int64_t length = MIN(text.length, QUOTED_BYTES);
    while (length > 0 && length < text.length && (text.at[length] & 0xC0) == 0x80)
        length--;
    bool valid = cell_is_utf8((cell){text.at, length});
    for (int64_t i = 0; i < length; i++) {
        char byte = text.at[i];
        quoted.text[i + 1] = (char)(is_white(byte) ? ' ' : !valid && byte & 0x80 ? '?' : byte);
    }
    const char *end = length < text.length ? "...\"" : "\"";
    memcpy(quoted.text + 1 + length, end, strlen(end) + 1);
    return quoted;
}

static void *make_room(text_builder *list, void *array, int64_t *room, int64_t count, int64_t size)
{
    if (list->status || count <= *room)
        return array;
    void *grown = pool_resize(list->owner, array, 2 * count + 64, size);
    if (!grown) {
        list->status = SPECTRAL_ERR_MEMORY;
        return array;
    }
    *room = 2 * count + 64;
    return grown;
}

void text_builder_extend(text_builder *list, cell text)
{
    if (list->status || text.length == 0)
        return;
    int64_t *end = &list->offsets[list->count];
    list->bytes = make_room(list, list->bytes, &list->byte_room, *end + text.length, 1);
    if (list->status)
        return;
    memcpy(list->bytes + *end, text.at, (size_t)text.length);
    *end += text.length;
}

void text_builder_add(text_builder *list, cell text)
{
    list->offsets =
        make_room(list, list->offsets, &list->offset_room, list->count + 2, sizeof(int64_t));
    if (!list->status)
        list->status = checkpoint_at(list->owner->ctx, list->count);
    if (list->status)
        return;
    list->offsets[0] = 0;
    list->offsets[list->count + 1] = list->offsets[list->count];
    list->count++;
    text_builder_extend(list, text);
}

spectral_status text_builder_finish(text_builder *list, spectral_texts **out)
{
    if (list->status)
        return list->status;
    spectral_status status =
        spectral_texts_create(list->owner->ctx, list->count, list->bytes ? list->bytes : "",
                              list->offsets ? list->offsets : &(int64_t){0}, out);
    pool_drop(list->bytes);
    pool_drop(list->offsets);
    *list = (text_builder){.owner = list->owner};
    return status;
}
