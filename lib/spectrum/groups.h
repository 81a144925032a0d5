#ifndef SPECTRUM_GROUPS_H
#define SPECTRUM_GROUPS_H

#include "core/random.h"
#include "data/texts.h"
#include "graph/graph.h"

#include <spectral/groups.h>

/* Some rows of one group, or some vertices of its graph. */
typedef struct sample {
    const int32_t *rows;
    int64_t count;
    int32_t group;
} sample;

typedef struct sample_list {
    sample *items;
    int64_t count;
} sample_list;

struct spectral_groups {
    handle handle;
    int32_t input;
    sample_list members;
    const spectral_texts *names; /* NULL if the numbers are the names */

    /* One of these. */
    const spectral_texts *documents;
    const spectral_matrix *points;
    const spectral_graph **graphs;

    /* If not NULL, all `graphs` are one sparse graph, in which each group is a run of vertices
     * that no edge leaves. This has the first of each. Samples number vertices from there. */
    const int64_t *first_vertex;
    /* Of labelled graphs. Its rows are the graphs, and it has none of the data above. */
    const spectral_groups *classes;
};

/* `count` groups without members or data. */
spectral_status groups_open(spectral_context *ctx, int32_t input, int64_t count,
                            const spectral_texts *names, spectral_groups **out);

/* Groups of `rows` rows, as the public header describes `membership` and `names`, without data.
 * The members' rows lie end to end in one array. */
spectral_status groups_by_membership(spectral_context *ctx, int32_t input, int64_t rows,
                                     const int32_t *membership, const spectral_texts *names,
                                     spectral_groups **out);

/* A name for a message, in quotes and cut short, or the index if there are no names. */
typedef struct quoted_name {
    char text[MESSAGE_SIZE];
} quoted_name;
quoted_name quote_name(const spectral_texts *names, int64_t index);

static inline quoted_name group_name(const spectral_groups *groups, int64_t group)
{
    return quote_name(groups->names, group);
}

/* "document", "row", "vertex" or "graph", in the number that suits `count`. */
const char *member_noun(const spectral_groups *groups, int64_t count);

/* Room for `capacity` samples; the count starts at 0. `items` is NULL on SPECTRAL_ERR_MEMORY. */
static inline sample_list sample_list_open(pool *owner, int64_t capacity)
{
    return (sample_list){pool_array(owner, capacity, sizeof(sample)), 0};
}

/* `count` elements, of which the first `kept` are copied from `old` and the rest are zero. */
void *pool_extend(pool *owner, const void *old, int64_t kept, int64_t count, int64_t size);

/* The samples' places in the list, by rising size; those of `largest` or more rows count as equal.
 * NULL is SPECTRAL_ERR_MEMORY. */
int32_t *samples_by_size(pool *owner, sample_list samples, int64_t largest);

/* Appends `draws` random samples of `size` of the rows of `from`. Without replacement they are
 * dealt like cards, so that every row is used about as often. */
spectral_status samples_draw(pool *owner, const sample *from, int64_t size, int64_t draws,
                             bool with_replacement, random_stream *stream, sample_list *to);

#endif
