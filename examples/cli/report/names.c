/* Names and colours, for every format of report. */
#include <utf8proc.h>

#include "report/state.h"
#include "system/libc.h"

const char *spaced(const char *name)
{
    char *words = text_of("%s", name);
    for (char *at = words; (at = strchr(at, '_'));)
        *at = ' ';
    return words;
}

const char *colour_of(int64_t group)
{
    /* The first seven stay apart for readers with a colour deficiency. */
    static const char *const colours[] = {"#2f6fba", "#e8871e", "#1b9e77", "#c8453c", "#8e63b8",
                                          "#5bb8e0", "#d9b92b", "#d977b0", "#8a5a3c", "#7fae3d",
                                          "#274060", "#f2a58e", "#0f6b63", "#b5a3dd", "#8c1d40",
                                          "#9ad1b0", "#5c6b1f", "#e84fd0", "#4b2e83", "#c9a66b"};
    return group < 0 ? "#98a1ad" : colours[group % COUNT_OF(colours)];
}

const char *name_at(const char *const *names, int64_t index)
{
    return names ? names[index] : text_of("%" PRId64, index);
}

const char *const *strings_of(const spectral_texts *texts)
{
    if (!texts)
        return NULL;
    const char **strings = allocate(spectral_texts_count(texts), sizeof *strings);
    for (int64_t i = 0; i < spectral_texts_count(texts); i++)
        strings[i] = spectral_texts_at(texts, i);
    return strings;
}

int character_length(const char *text)
{
    int32_t point = 0;
    return (int)MAX(utf8proc_iterate((const uint8_t *)text, (ssize_t)strnlen(text, 4), &point), 0);
}
