#include "core/option_table.h"

#include "core/context.h"
#include "core/numbers.h"

#include <spectral/spectral.h>

#define AUTO NAN
#define INT(key, name, least, most, fallback, help) \
    {key, name, SPECTRAL_OPTION_INT, least, most, fallback, NULL, help},
#define REAL(key, name, least, most, fallback, help) \
    {key, name, SPECTRAL_OPTION_REAL, least, most, fallback, NULL, help},
#define FLAG(key, name, fallback, help) \
    {key, name, SPECTRAL_OPTION_FLAG, NAN, NAN, fallback, NULL, help},
/* The names are those of the values 1, 2, 3, ... */
#define CHOICE(key, name, fallback, help, ...) \
    {key,                                      \
     name,                                     \
     SPECTRAL_OPTION_CHOICE,                   \
     NAN,                                      \
     NAN,                                      \
     fallback,                                 \
     (const char *const[]){__VA_ARGS__, NULL}, \
     help},
#define MATRIX(key, name, help) {key, name, SPECTRAL_OPTION_MATRIX, NAN, NAN, NAN, NULL, help},
#define TEXTS(key, name, help) {key, name, SPECTRAL_OPTION_TEXTS, NAN, NAN, NAN, NULL, help},

const option_row option_rows[] = {
#include "core/options/general.inc"

#include "core/options/text.inc"

#include "core/options/kmeans.inc"

#include "core/options/neighbors.inc"

#include "core/options/graph.inc"

#include "core/options/laplacian.inc"

#include "core/options/eigen.inc"

#include "core/options/linkage.inc"

#include "core/options/classifier.inc"

#include "core/options/baselines.inc"

#include "core/options/cluster.inc"

#include "core/options/chunked.inc"

#include "core/options/items.inc"

#include "core/options/ratings.inc"

#include "core/options/generate.inc"
};
const int option_count = COUNT_OF(option_rows);
_Static_assert(COUNT_OF(option_rows) <= MOST_OPTIONS, "raise MOST_OPTIONS");

int option_index(spectral_option key)
{
    for (int i = 0; i < option_count; i++)
        if (option_rows[i].key == key)
            return i;
    return -1;
}

static const option_row *row_of(spectral_option key)
{
    static const option_row none = {.least = NAN, .most = NAN, .fallback = NAN};
    int index = option_index(key);
    return index < 0 ? &none : &option_rows[index];
}

spectral_option spectral_option_at(int64_t index)
{
    return index >= 0 && index < option_count ? option_rows[index].key : 0;
}

spectral_option spectral_option_find(const char *name)
{
    for (int i = 0; name && i < option_count; i++)
        if (!strcmp(option_rows[i].name, name))
            return option_rows[i].key;
    return 0;
}

const char *spectral_option_name(spectral_option key)
{
    return row_of(key)->name;
}

const char *spectral_option_topic(spectral_option key)
{
    static const char *const names[TOPIC_COUNT] = {
        "general", "text",       "kmeans",  "neighbors", "graph",   "laplacian", "eigen",
        "linkage", "classifier", "cluster", "items",     "ratings", "generate"};
    return row_of(key)->name ? names[key / KEYS_IN_TOPIC] : NULL;
}

spectral_option_kind spectral_option_type(spectral_option key)
{
    return row_of(key)->type;
}

const char *spectral_option_help(spectral_option key)
{
    return row_of(key)->help;
}

const char *spectral_option_choice(spectral_option key, int64_t value)
{
    const char *const *choices = row_of(key)->choices;
    for (int i = 0; choices && choices[i]; i++)
        if (i + 1 == value)
            return choices[i];
    return NULL;
}

double spectral_option_default(spectral_option key)
{
    return row_of(key)->fallback;
}

double spectral_option_least(spectral_option key)
{
    return row_of(key)->least;
}

double spectral_option_most(spectral_option key)
{
    return row_of(key)->most;
}
