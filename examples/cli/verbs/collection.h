/* The classes of a collection of graphs, which was read with both --group and --label. */
#ifndef CLI_VERBS_COLLECTION_H
#define CLI_VERBS_COLLECTION_H

#include "verbs/grouping.h"

/* Each graph's code among the labels; -1 if it has none. */
const int32_t *graph_labels(const grouping *data);

/* The graphs with those labels. */
const spectral_groups *labelled_graphs(command *cmd, const grouping *data);

#endif
