/* The one table of options. It drives validation, lookup, the command's flags and the manual. */
#ifndef CORE_OPTION_TABLE_H
#define CORE_OPTION_TABLE_H

#include <spectral/options.h>

typedef struct option_row {
    spectral_option key;
    const char *name;
    spectral_option_kind type;
    double least;
    double most;
    double fallback; /* NaN: chosen from the data */
    const char *const *choices;
    const char *help;
} option_row;

/* A key divided by KEYS_IN_TOPIC is its topic. */
typedef enum option_topic {
    TOPIC_GENERAL,
    TOPIC_TEXT,
    TOPIC_KMEANS,
    TOPIC_NEIGHBORS,
    TOPIC_GRAPH,
    TOPIC_LAPLACIAN,
    TOPIC_EIGEN,
    TOPIC_LINKAGE,
    TOPIC_CLASSIFIER,
    TOPIC_CLUSTER,
    TOPIC_ITEMS,
    TOPIC_RATINGS,
    TOPIC_GENERATE,
    TOPIC_COUNT
} option_topic;
enum { KEYS_IN_TOPIC = 100 };

extern const option_row option_rows[];
extern const int option_count;

/* The key's place in the table, or -1. */
int option_index(spectral_option key);

#endif
