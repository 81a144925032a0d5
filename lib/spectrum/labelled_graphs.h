/* Training graphs with their classes, in an order of which every beginning is a stratified sample.
 */
#ifndef SPECTRUM_LABELLED_GRAPHS_H
#define SPECTRUM_LABELLED_GRAPHS_H

#include "spectrum/groups.h"

/* The order begins with so many graphs of each class, however small it is. */
enum { FIRST_OF_EACH_CLASS = 8 };

typedef struct labelled_graphs {
    sample_list graphs;
    int32_t *labels;
    int64_t class_count;
} labelled_graphs;

/* The graphs of these classes, which are among those of `groups`, shuffled within each class. */
spectral_status labelled_graphs_list(pool *owner, const spectral_groups *groups,
                                     sample_list classes, uint64_t seed, labelled_graphs *out);

/* How many items have each label. NULL is SPECTRAL_ERR_MEMORY. */
int64_t *count_labels(pool *owner, const int32_t *labels, int64_t count, int64_t class_count);

/* Lists the items' places in stratified order. Those of one class keep their order. */
spectral_status stratify(pool *owner, const int32_t *labels, int64_t count, int64_t class_count,
                         int32_t **order);

#endif
